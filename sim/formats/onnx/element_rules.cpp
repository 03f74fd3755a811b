#include "sim/formats/onnx/element_rules.h"

namespace packsim::onnx_import {

Element element::of_first_input(const Op& /*op*/, const std::vector<Value>& inputs,
                                std::size_t /*output*/) {
  return inputs.at(0).element;
}

Element element::of_second_input(const Op& /*op*/, const std::vector<Value>& inputs,
                                 std::size_t /*output*/) {
  return inputs.at(1).element;
}

Element element::then_indices(const Op& /*op*/, const std::vector<Value>& inputs,
                              std::size_t output) {
  return output == 0 ? inputs.at(0).element : Element::int64;
}

Element element::indices(const Op& /*op*/, const std::vector<Value>& /*inputs*/,
                         std::size_t /*output*/) {
  return Element::int64;
}

Element element::boolean(const Op& /*op*/, const std::vector<Value>& /*inputs*/,
                         std::size_t /*output*/) {
  return Element::boolean;
}

Element element::of_zero_point(const Op& op, const std::vector<Value>& inputs,
                               std::size_t /*output*/) {
  if (op.has_input(2)) return inputs[2].element;
  return op.flag("output_dtype") ? element_numbered(op.integer("output_dtype", 0)) : Element::uint8;
}

Element element::of_sums(const Op& op, const std::vector<Value>& inputs, std::size_t /*output*/) {
  return op.flag("sums") ? Element::int32 : inputs.at(0).element;
}

Element element::of_attribute(const Op& op, const std::vector<Value>& /*inputs*/,
                              std::size_t /*output*/) {
  if (op.attributes.contains("value")) return op.attributes.at("value").tensor.element;
  const bool whole = op.attributes.contains("value_int") || op.attributes.contains("value_ints");
  return whole ? Element::int64 : Element::float32;
}

Element element::cast_to(const Op& op, const std::vector<Value>& /*inputs*/,
                         std::size_t /*output*/) {
  return element_numbered(op.integer("to", 0));
}

}  // namespace packsim::onnx_import
