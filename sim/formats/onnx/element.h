// The types of ONNX's elements.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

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
  uint4 = 21,
  int4 = 22,
};

Element element_numbered(Index number);
std::string_view name_of(Element element);

constexpr bool is_real(Element e) {
  return e == Element::float32 || e == Element::float64 || e == Element::float16 ||
         e == Element::bfloat16;
}
constexpr bool is_byte(Element e) { return e == Element::int8 || e == Element::uint8; }
constexpr bool is_nibble(Element e) { return e == Element::int4 || e == Element::uint4; }
constexpr bool has_16_bits(Element e) { return e == Element::int16 || e == Element::uint16; }
// How a tensor stores the integers of an element of up to 16 bits, or booleans.
constexpr Quantization as_stored(Element e) {
  if (has_16_bits(e)) return {Type::int16, 1, e == Element::uint16 ? INT16_MIN : 0};
  return {e == Element::int8 || e == Element::int4 ? Type::int8 : Type::uint8};
}

// The lowest and the highest value of an integer type of up to 32 bits.
std::optional<std::pair<double, double>> range_of(Element element);

// What is left of a number in this type: an integer is truncated, and wraps round. Half precision
// is kept as single.
double as_element(Element element, double number);
// The first so many halves of these bytes, the low one of each first.
std::vector<double> nibbles_of(const std::vector<double>& bytes, Element element, Index count);

}  // namespace packsim::onnx_import
