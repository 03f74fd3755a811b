// From protobuf to a Graph. libonnx only parses: its checker rejects models newer than itself, and
// its shape inference goes wrong on them.
#include "sim/formats/onnx/model_file.h"

#include <fmt/format.h>
#include <google/protobuf/unknown_field_set.h>
#include <onnx/onnx_pb.h>

#include <bit>
#include <cmath>

#include "models/tensor/errors.h"
#include "sim/document/spelling.h"
#include "sim/formats/float16.h"

namespace packsim::onnx_import {
namespace {

namespace fs = std::filesystem;
using Proto = onnx::TensorProto;

struct Encoding {
  Bytes size;
  double (*read)(const Byte*, Index);
};

template <class T>
Encoding plain() {
  return {sizeof(T),
          [](const Byte* bytes, Index i) { return static_cast<double>(read_as<T>(bytes, i)); }};
}

Encoding encoding_of(Element element) {
  switch (element) {
    case Element::float32: return plain<float>();
    case Element::float64: return plain<double>();
    case Element::float16:
      return {2, [](const Byte* b, Index i) { return from_float16(read_as<std::uint16_t>(b, i)); }};
    case Element::bfloat16:
      return {2, [](const Byte* b, Index i) -> double {
                return std::bit_cast<float>(std::uint32_t{read_as<std::uint16_t>(b, i)} << 16);
              }};
    case Element::int8: return plain<std::int8_t>();
    case Element::int4:  // two in each of these
    case Element::uint4:
    case Element::uint8:
    case Element::boolean: return plain<std::uint8_t>();
    case Element::int16: return plain<std::int16_t>();
    case Element::uint16: return plain<std::uint16_t>();
    case Element::int32: return plain<std::int32_t>();
    case Element::uint32: return plain<std::uint32_t>();
    case Element::int64: return plain<std::int64_t>();
    case Element::uint64: return plain<std::uint64_t>();
    case Element::unknown: break;
  }
  return {0, nullptr};
}

// The file that a tensor is in, or beside.
struct Origin {
  InputFiles& files;
  fs::path path;
};

std::string external_bytes(const Proto& tensor, const Origin& model, Bytes size) {
  std::map<std::string, std::string> keys{{"offset", "0"}};
  for (const auto& entry : tensor.external_data()) keys[entry.key()] = entry.value();
  const fs::path location = fs::path(keys["location"]).lexically_normal();
  if (location.empty() || location.is_absolute() || *location.begin() == "..") {
    throw InputError(fmt::format(
        "{}: the data of '{}' is at '{}', outside the model's folder; save the model again",
        model.path.string(), tensor.name(), keys["location"]));
  }
  return model.files.bytes(model.path.parent_path() / location,
                           {parse_integer(keys["offset"]).value_or(-1), size});
}

Numbers decode(const Proto& tensor, const Origin& file, Index elements) {
  const Element element = element_numbered(tensor.data_type());
  const Encoding encoding = encoding_of(element);
  const Index count = is_nibble(element) ? ceil_div(elements, 2) : elements;
  const auto refuse = [&](const char* why) {
    return InputError(
        fmt::format("{}: the tensor '{}' {}", file.path.string(), tensor.name(), why));
  };
  if (encoding.read == nullptr)
    throw refuse("has a type that packsim does not read; use floats or 8-bit integers");
  Numbers numbers(tensor.float_data().begin(), tensor.float_data().end());
  numbers.insert(numbers.end(), tensor.double_data().begin(), tensor.double_data().end());
  numbers.insert(numbers.end(), tensor.int64_data().begin(), tensor.int64_data().end());
  numbers.insert(numbers.end(), tensor.uint64_data().begin(), tensor.uint64_data().end());
  for (const std::int32_t& word : tensor.int32_data())
    numbers.push_back(encoding.size <= 4 ? encoding.read(reinterpret_cast<const Byte*>(&word), 0)
                                         : word);
  const std::string outside = tensor.data_location() == Proto::EXTERNAL
                                  ? external_bytes(tensor, file, count * encoding.size)
                                  : "";
  const std::string& raw = outside.empty() ? tensor.raw_data() : outside;
  for (Index i = 0; i < std::ssize(raw) / encoding.size; ++i)
    numbers.push_back(encoding.read(reinterpret_cast<const Byte*>(raw.data()), i));
  if (std::ssize(numbers) != count)
    throw refuse("does not have the elements of its shape; save it again");
  return is_nibble(element) ? nibbles_of(numbers, element, elements) : numbers;
}

// `owner` keeps the tensor alive.
Value value_of(const Proto& tensor, const std::shared_ptr<const void>& owner, const Origin& file) {
  const Shape shape(tensor.dims().begin(), tensor.dims().end());
  try {
    return {shape, element_numbered(tensor.data_type()),
            [&tensor, owner, file, count = checked_count(shape)] {
              return decode(tensor, file, count);
            },
            Known::constant};
  } catch (const std::out_of_range&) {
    throw InputError(fmt::format("{}: the tensor '{}' has the impossible shape {}; save it again",
                                 file.path.string(), tensor.name(), to_text(shape)));
  }
}

Declared declared_by(const onnx::ValueInfoProto& info) {
  const onnx::TypeProto_Tensor& type = info.type().tensor_type();
  Declared declared{info.name(), element_numbered(type.elem_type())};
  if (!type.has_shape()) return declared;
  auto& dimensions = declared.dimensions.emplace();
  for (const auto& d : type.shape().dim()) {
    const bool known = d.has_dim_value() && d.dim_value() > 0;
    // Neither "?" nor a missing name says that two dimensions are one.
    const std::string unnamed = fmt::format("{}_{}", info.name(), dimensions.size());
    dimensions.emplace_back(known ? d.dim_value() : 0,
                            known                                           ? ""
                            : d.dim_param().empty() || d.dim_param() == "?" ? unnamed
                                                                            : d.dim_param());
  }
  return declared;
}

// ONNX Runtime's nodes go by their plain names, but for those that ONNX has in another form.
std::string type_of(const std::string& domain, const std::string& name) {
  const bool twin = name == "Attention" || name == "RotaryEmbedding";
  const bool plain = domain.empty() || domain == "ai.onnx" || (domain == "com.microsoft" && !twin);
  return plain ? name : domain + "." + name;
}

class ModelReader {
 public:
  ModelReader(std::shared_ptr<const void> owner, const Origin& file, Graph& graph)
      : owner_(std::move(owner)), file_(file), graph_(graph) {}

  Value tensor(const Proto& proto) {
    Value value = value_of(proto, owner_, file_);
    // A header may claim any size, but only so many bytes are there.
    const bool outside = proto.data_location() == Proto::EXTERNAL;
    graph_.stored_elements += std::min<Index>(
        value.count(),
        outside ? INT32_MAX : proto.ByteSizeLong() * (is_nibble(value.element) ? 2 : 1));
    return value;
  }

  Op op(const onnx::NodeProto& node) {
    Op op{type_of(node.domain(), node.op_type()),
          node.name(),
          {node.input().begin(), node.input().end()},
          {node.output().begin(), node.output().end()}};
    if (op.outputs.empty()) op.outputs.emplace_back();
    if (op.name.empty()) op.name = op.outputs[0].empty() ? op.type : op.outputs[0];
    for (const onnx::AttributeProto& a : node.attribute()) op.attributes[a.name()] = attribute(a);
    return op;
  }

  Body function(const onnx::FunctionProto& proto) {
    Body body{{proto.input().begin(), proto.input().end()},
              {proto.output().begin(), proto.output().end()}};
    for (const onnx::NodeProto& node : proto.node()) body.ops.push_back(op(node));
    // The attributes' defaults are field 11, which an older libonnx does not know by name.
    constexpr int kDefaults = 11;
    google::protobuf::UnknownFieldSet fields;
    fields.ParseFromString(proto.SerializeAsString());
    for (int i = 0; i < fields.field_count(); ++i) {
      const google::protobuf::UnknownField& field = fields.field(i);
      if (field.number() != kDefaults ||
          field.type() != google::protobuf::UnknownField::TYPE_LENGTH_DELIMITED)
        continue;
      const auto usual = std::make_shared<onnx::AttributeProto>();
      if (usual->ParseFromString(std::string(field.length_delimited())))
        body.defaults[usual->name()] = ModelReader(usual, file_, graph_).attribute(*usual);
    }
    return body;
  }

 private:
  Attribute attribute(const onnx::AttributeProto& a) {
    Attribute read{.numbers = {a.floats().begin(), a.floats().end()},
                   .texts = {a.strings().begin(), a.strings().end()},
                   .reference = a.ref_attr_name()};
    read.numbers.insert(read.numbers.end(), a.ints().begin(), a.ints().end());
    if (a.has_f() || a.type() == onnx::AttributeProto::FLOAT) read.numbers = {a.f()};
    if (a.has_i() || a.type() == onnx::AttributeProto::INT)
      read.numbers = {static_cast<double>(a.i())};
    if (a.has_s() || a.type() == onnx::AttributeProto::STRING) read.texts = {a.s()};
    if (a.has_t()) read.tensor = tensor(a.t());
    if (a.has_g()) read.body = std::make_shared<Body>(branch(a.g()));
    return read;
  }

  Body branch(const onnx::GraphProto& proto) {
    Body body;
    for (const auto& input : proto.input()) body.inputs.push_back(input.name());
    for (const auto& output : proto.output()) body.outputs.push_back(output.name());
    for (const Proto& given : proto.initializer())
      body.ops.push_back(
          {"Constant", given.name(), {}, {given.name()}, {{"value", {.tensor = tensor(given)}}}});
    for (const onnx::NodeProto& node : proto.node()) body.ops.push_back(op(node));
    return body;
  }

  std::shared_ptr<const void> owner_;
  const Origin& file_;
  Graph& graph_;
};

template <class Message>
std::shared_ptr<Message> parsed(std::string_view bytes, const fs::path& path, const char* kind) {
#if GOOGLE_PROTOBUF_VERSION < 4022000  // later ones have no such class
  const google::protobuf::LogSilencer quiet;
#endif
  auto message = std::make_shared<Message>();
  if (std::ssize(bytes) >= kLargestFile ||
      !message->ParseFromArray(bytes.data(), static_cast<int>(bytes.size())))
    throw InputError(fmt::format("{} is no ONNX {}, or is cut short; export or download it again",
                                 path.string(), kind));
  return message;
}

}  // namespace

Graph read_model(ReadContext& context, const fs::path& path, std::string_view bytes) {
  const Origin file{context.files, path};
  const auto model = bytes.empty()
                         ? parsed<onnx::ModelProto>(context.files.bytes(path), path, "model")
                         : parsed<onnx::ModelProto>(bytes, path, "model");
  const onnx::GraphProto& proto = model->graph();
  if (proto.node().empty())
    throw InputError(path.string() + " has no graph; export or download it again");
  Graph graph{path.string(), context.names};
  for (const auto& set : model->opset_import()) {
    if (set.domain().empty() || set.domain() == "ai.onnx") graph.opset = set.version();
  }
  ModelReader reader(model, file, graph);
  for (const Proto& tensor : proto.initializer())
    graph.values[tensor.name()] = reader.tensor(tensor);
  for (const onnx::FunctionProto& function : model->functions())
    graph.functions[type_of(function.domain(), function.name())] = reader.function(function);
  for (const auto& input : proto.input()) {
    if (!graph.values.contains(input.name())) graph.inputs.push_back(declared_by(input));
  }
  for (const auto& info : proto.value_info()) graph.hints.push_back(declared_by(info));
  for (const auto& output : proto.output()) {
    graph.hints.push_back(declared_by(output));
    graph.outputs.push_back({output.name(), graph.hints.back().element, output.name()});
  }
  for (const onnx::NodeProto& node : proto.node()) graph.ops.push_back(reader.op(node));
  return graph;
}

Value read_value(InputFiles& files, const fs::path& path) {
  if (lower_case(path.extension().string()) == ".pb") {
    const auto tensor = parsed<Proto>(files.bytes(path), path, "tensor");
    return value_of(*tensor, tensor, {files, path});
  }
  return value_of(read_npy_numbers(files, path));
}

Value value_of(NpyNumbers numbers) {
  const auto array = std::make_shared<NpyNumbers>(std::move(numbers));
  const std::map<std::string, Element> kinds{{"f2", Element::float16}, {"f4", Element::float32},
                                             {"f8", Element::float64}, {"i1", Element::int8},
                                             {"u1", Element::uint8},   {"i2", Element::int16},
                                             {"u2", Element::uint16},  {"i4", Element::int32},
                                             {"i8", Element::int64},   {"b1", Element::boolean}};
  return {array->shape, kinds.at(array->kind), [array] { return array->numbers; }};
}

}  // namespace packsim::onnx_import
