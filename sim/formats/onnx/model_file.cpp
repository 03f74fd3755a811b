// From protobuf to a Graph. libonnx only parses: its checker rejects models newer than itself, and
// its shape inference goes wrong on them.
#include <fmt/format.h>
#include <onnx/onnx_pb.h>

#include <bit>
#include <cmath>

#include "models/tensor/errors.h"
#include "sim/document/spelling.h"
#include "sim/formats/npy.h"
#include "sim/formats/onnx/graph.h"
#include "sim/system/files.h"

namespace packsim::onnx_import {
namespace {

namespace fs = std::filesystem;
using Proto = onnx::TensorProto;

double from_half(std::uint16_t bits) {
  const int exponent = bits >> 10 & 31;
  const double size = exponent == 31 ? INFINITY
                                     : std::ldexp((bits & 1023) + (exponent > 0 ? 1024 : 0),
                                                  std::max(exponent, 1) - 25);
  return bits >> 15 != 0 ? -size : size;
}

struct Encoding {
  Element element;
  Bytes size;
  double (*read)(const Byte*, Index);
};

template <class T>
Encoding plain(Element element) {
  return {element, sizeof(T),
          [](const Byte* bytes, Index i) { return static_cast<double>(read_as<T>(bytes, i)); }};
}

Encoding encoding_of(int type) {
  switch (type) {
    case Proto::FLOAT: return plain<float>(Element::real);
    case Proto::DOUBLE: return plain<double>(Element::real);
    case Proto::FLOAT16:
      return {Element::real, 2,
              [](const Byte* b, Index i) { return from_half(read_as<std::uint16_t>(b, i)); }};
    case Proto::BFLOAT16:
      return {Element::real, 2, [](const Byte* b, Index i) -> double {
                return std::bit_cast<float>(std::uint32_t{read_as<std::uint16_t>(b, i)} << 16);
              }};
    case Proto::INT8: return plain<std::int8_t>(Element::int8);
    case Proto::UINT8: return plain<std::uint8_t>(Element::uint8);
    case Proto::INT32: return plain<std::int32_t>(Element::int32);
    case Proto::BOOL: return plain<std::uint8_t>(Element::other);
    case Proto::INT16: return plain<std::int16_t>(Element::other);
    case Proto::UINT16: return plain<std::uint16_t>(Element::other);
    case Proto::INT64: return plain<std::int64_t>(Element::other);
    default: return {Element::other, 0, nullptr};
  }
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

Numbers decode(const Proto& tensor, const Origin& file, Index count) {
  const Encoding encoding = encoding_of(tensor.data_type());
  const auto refuse = [&](const char* why) {
    return InputError(
        fmt::format("{}: the tensor '{}' {}", file.path.string(), tensor.name(), why));
  };
  if (encoding.read == nullptr)
    throw refuse("has a type that packsim does not read; use floats or 8-bit integers");
  Numbers numbers(tensor.float_data().begin(), tensor.float_data().end());
  numbers.insert(numbers.end(), tensor.double_data().begin(), tensor.double_data().end());
  numbers.insert(numbers.end(), tensor.int64_data().begin(), tensor.int64_data().end());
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
  return numbers;
}

// `owner` keeps the tensor alive.
Value value_of(const Proto& tensor, const std::shared_ptr<const void>& owner, const Origin& file) {
  const Shape shape(tensor.dims().begin(), tensor.dims().end());
  try {
    return {shape, encoding_of(tensor.data_type()).element,
            [&tensor, owner, file, count = checked_count(shape)] {
              return decode(tensor, file, count);
            },
            true};
  } catch (const std::out_of_range&) {
    throw InputError(fmt::format("{}: the tensor '{}' has the impossible shape {}; save it again",
                                 file.path.string(), tensor.name(), to_text(shape)));
  }
}

Declared declared_by(const onnx::ValueInfoProto& info) {
  const onnx::TypeProto_Tensor& type = info.type().tensor_type();
  Declared declared{info.name(), encoding_of(type.elem_type()).element};
  if (!type.has_shape()) return declared;
  auto& dimensions = declared.dimensions.emplace();
  for (const auto& d : type.shape().dim()) {
    const bool known = d.has_dim_value() && d.dim_value() > 0;
    const std::string unnamed = fmt::format("{}_{}", info.name(), dimensions.size());
    dimensions.emplace_back(known ? d.dim_value() : 0, known                   ? ""
                                                       : d.dim_param().empty() ? unnamed
                                                                               : d.dim_param());
  }
  return declared;
}

Op op_of(const onnx::NodeProto& node, const std::shared_ptr<const void>& owner,
         const Origin& file) {
  const bool usual =
      node.domain().empty() || node.domain() == "ai.onnx" || node.domain() == "com.microsoft";
  Op op{usual ? node.op_type() : node.domain() + "." + node.op_type(),
        node.name(),
        {node.input().begin(), node.input().end()},
        {node.output().begin(), node.output().end()}};
  if (op.outputs.empty()) op.outputs.emplace_back();
  if (op.name.empty()) op.name = op.outputs[0].empty() ? op.type : op.outputs[0];
  for (const onnx::AttributeProto& a : node.attribute()) {
    Attribute& attribute =
        op.attributes[a.name()] = {{a.floats().begin(), a.floats().end()}, a.s()};
    attribute.numbers.insert(attribute.numbers.end(), a.ints().begin(), a.ints().end());
    if (a.has_f() || a.type() == onnx::AttributeProto::FLOAT) attribute.numbers = {a.f()};
    if (a.has_i() || a.type() == onnx::AttributeProto::INT)
      attribute.numbers = {static_cast<double>(a.i())};
    if (a.has_t()) attribute.tensor = value_of(a.t(), owner, file);
  }
  if (op.type == "Cast")
    op.attributes["to"].tensor.element =
        encoding_of(static_cast<int>(op.attributes["to"].numbers.empty() ? 0 : op.integer("to", 0)))
            .element;
  return op;
}

template <class Message>
std::shared_ptr<Message> parsed(const Origin& file, const char* kind) {
#if GOOGLE_PROTOBUF_VERSION < 4022000  // later ones have no such class
  const google::protobuf::LogSilencer quiet;
#endif
  auto message = std::make_shared<Message>();
  if (!message->ParseFromString(file.files.bytes(file.path)))
    throw InputError(fmt::format("{} is no ONNX {}, or is cut short; export or download it again",
                                 file.path.string(), kind));
  return message;
}

}  // namespace

Graph read_model(ReadContext& context, const fs::path& path) {
  const Origin file{context.files, path};
  const auto model = parsed<onnx::ModelProto>(file, "model");
  const onnx::GraphProto& proto = model->graph();
  if (proto.node().empty())
    throw InputError(path.string() + " has no graph; export or download it again");
  Graph graph{path.string(), context.names};
  for (const auto& set : model->opset_import()) {
    if (set.domain().empty() || set.domain() == "ai.onnx") graph.opset = set.version();
  }
  for (const Proto& tensor : proto.initializer())
    graph.values[tensor.name()] = value_of(tensor, model, file);
  for (const auto& input : proto.input()) {
    if (!graph.values.contains(input.name())) graph.inputs.push_back(declared_by(input));
  }
  for (const auto& info : proto.value_info()) graph.hints.push_back(declared_by(info));
  for (const auto& output : proto.output()) {
    graph.hints.push_back(declared_by(output));
    graph.outputs.push_back(output.name());
  }
  for (const onnx::NodeProto& node : proto.node()) graph.ops.push_back(op_of(node, model, file));
  return graph;
}

Value read_value(InputFiles& files, const fs::path& path) {
  if (lower_case(path.extension().string()) == ".pb") {
    const auto tensor = parsed<Proto>({files, path}, "tensor");
    return value_of(*tensor, tensor, {files, path});
  }
  const auto array = std::make_shared<NpyNumbers>(read_npy_numbers(files, path));
  const std::map<std::string, Element> kinds{{"f4", Element::real},  {"f8", Element::real},
                                             {"i1", Element::int8},  {"u1", Element::uint8},
                                             {"i4", Element::int32}, {"i8", Element::other}};
  return {array->shape, kinds.at(array->kind), [array] { return array->numbers; }};
}

}  // namespace packsim::onnx_import
