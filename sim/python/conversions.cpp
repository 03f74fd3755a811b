#include "sim/python/conversions.h"

#include <fmt/format.h>

#include <set>

#include "models/tensor/errors.h"
#include "models/tensor/limits.h"
#include "sim/document/compose.h"
#include "sim/document/spelling.h"
#include "sim/document/yaml.h"

namespace packsim::python {
namespace {

constexpr const char* kOddBytes = "surrogateescape";

std::vector<std::string> texts_of(nb::handle texts) {
  std::vector<std::string> all;
  for (const nb::handle text : texts) all.push_back(text_of(text));
  return all;
}

// An `Array` has its elements as they are if a Tensor can hold them, and else as float64.
std::variant<Tensor, NpyNumbers> array_of(nb::handle array, const Where& where) {
  const std::string kind = text_of(array.attr("kind"));
  const auto bytes = nb::cast<nb::bytes>(array.attr("data"));
  Shape shape;
  for (const nb::handle size : array.attr("shape")) shape.push_back(nb::cast<Index>(size));
  try {
    check_size(shape, "");
  } catch (const InputError& error) {
    where.fail(error.what());
  }
  for (const Type type : {Type::int8, Type::uint8, Type::int16, Type::int32, Type::int64}) {
    if (!npy_description(type).ends_with(kind)) continue;
    Tensor tensor(shape, type);
    std::copy_n(static_cast<const Byte*>(bytes.data()), tensor.byte_count(), tensor.data());
    return tensor;
  }
  const auto* numbers = static_cast<const double*>(bytes.data());
  return NpyNumbers{kind, shape, {numbers, numbers + element_count(shape)}};
}

Node file_of(nb::handle array, const Where& where) {
  auto values = array_of(array, where);
  auto* tensor = std::get_if<Tensor>(&values);
  if (tensor == nullptr || tensor->type() == Type::int64)
    where.fail("a tensor holds stored values; give an array of int8, uint8, int16 or int32");
  return {.kind = Node::Kind::scalar,
          .scalar = "the array",
          .where = where,
          .tensor = std::make_shared<const Tensor>(std::move(*tensor))};
}

Node document_of(nb::handle value, const std::string& place) {
  Node node{.where = {std::make_shared<std::string>(place)}};
  if (nb::isinstance<nb::str>(value)) {
    node.kind = Node::Kind::scalar;
    node.scalar = text_of(value);
  } else if (nb::isinstance<nb::list>(value)) {
    node.kind = Node::Kind::list;
    for (const nb::handle item : value)
      node.items.push_back(document_of(item, fmt::format("{}[{}]", place, node.items.size())));
  } else if (nb::isinstance<nb::dict>(value)) {
    node.kind = Node::Kind::map;
    std::set<std::string> keys;
    for (const auto [key, given] : nb::borrow<nb::dict>(value)) {
      const std::string name = text_of(key);
      Node& item =
          node.items.emplace_back(document_of(given, fmt::format("{}['{}']", place, name)));
      set_key(item, lower_case(name));
      item.written_key = name;
      if (!keys.insert(item.key).second)
        item.fail(fmt::format("the key '{}' is given twice; keep one", item.key));
    }
  } else if (!value.is_none()) {
    node = file_of(value, node.where);
  }
  node.key_where = node.where;
  return node;
}

}  // namespace

std::string text_of(nb::handle text) {
  try {
    const auto bytes = nb::cast<nb::bytes>(text.attr("encode")("utf-8", kOddBytes));
    std::string plain(bytes.c_str(), bytes.size());
    if (plain.find('\0') == std::string::npos) return plain;
  } catch (const nb::python_error& error) {
    if (!error.matches(PyExc_UnicodeEncodeError)) throw;
  }
  throw InputError(fmt::format("{} has a null character or a lone surrogate; remove it",
                               nb::repr(text).c_str()));
}

nb::str python_text(std::string_view text) {
  return nb::cast<nb::str>(nb::bytes(text.data(), text.size()).attr("decode")("utf-8", kOddBytes));
}

nb::list python_texts(const std::vector<std::string>& texts) {
  nb::list all;
  for (const std::string& text : texts) all.append(python_text(text));
  return all;
}

NameOrDocument source_of(nb::handle source, const std::string& name) {
  if (nb::isinstance<nb::str>(source)) return text_of(source);
  return document_of(source, name);
}

WorkloadRequest workload_request_of(nb::handle workload) {
  const auto model = nb::cast<nb::bytes>(workload.attr("model"));
  WorkloadRequest request{.source = source_of(workload.attr("source"), "workload"),
                          .parameters = texts_of(workload.attr("parameters")),
                          .shapes = texts_of(workload.attr("shapes")),
                          .skip_unsupported = nb::cast<bool>(workload.attr("skip_unsupported")),
                          .layers = texts_of(workload.attr("layers")),
                          .model_bytes = {model.c_str(), model.size()}};
  for (const auto [name, array] : nb::cast<nb::dict>(workload.attr("tensors"))) {
    const Where where{std::make_shared<std::string>(fmt::format("the tensor '{}'", text_of(name)))};
    request.tensors[text_of(name)] = array_of(array, where);
  }
  return request;
}

ConfigRequest config_request_of(nb::handle config) {
  return {source_of(config.attr("source"), "config"), texts_of(config.attr("settings"))};
}

nb::dict python_arrays(const std::map<std::string, OutputArray>& arrays) {
  nb::dict all;
  for (const auto& [name, array] : arrays) {
    nb::list shape;
    for (const Index size : array.shape) shape.append(size);
    all[python_text(name)] = nb::make_tuple(python_text(array.description), shape,
                                            nb::bytearray(array.bytes.data(), array.bytes.size()));
  }
  return all;
}

}  // namespace packsim::python
