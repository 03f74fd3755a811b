// The types of ONNX's elements.
#pragma once

#include <optional>
#include <string_view>

#include "models/tensor/type.h"

namespace packsim::onnx_import {

// Numbered as ONNX's DataType. Any other number is a type that packsim does not read.
enum class Element {
  unknown = 0,
  float32 = 1,
  uint8 = 2,
  int8 = 3,
  uint16 = 4,
  int16 = 5,
  int32 = 6,
  int64 = 7,
  boolean = 9,
  float16 = 10,
  float64 = 11,
  uint32 = 12,
  uint64 = 13,
  bfloat16 = 16,
};

Element element_numbered(Index number);
std::string_view name_of(Element element);

constexpr bool is_real(Element e) {
  return e == Element::float32 || e == Element::float64 || e == Element::float16 ||
         e == Element::bfloat16;
}
constexpr bool is_byte(Element e) { return e == Element::int8 || e == Element::uint8; }
// Of an element that `is_byte`, or is a boolean.
constexpr Type byte_type(Element e) { return e == Element::int8 ? Type::int8 : Type::uint8; }

// The lowest and the highest value of an integer type of up to 32 bits.
std::optional<std::pair<double, double>> range_of(Element element);

// What is left of a number in this type: an integer is truncated, and wraps round. Half precision
// is kept as single.
double as_element(Element element, double number);

}  // namespace packsim::onnx_import
