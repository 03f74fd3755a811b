#include "sim/formats/onnx/element.h"

#include <array>
#include <cmath>
#include <limits>

namespace packsim::onnx_import {
namespace {

constexpr std::array<std::string_view, 23> kElementNames{
    "unknown",  "float32", "uint8",   "int8",    "uint16", "int16",  "int32", "int64",
    "",         "bool",    "float16", "float64", "uint32", "uint64", "",      "",
    "bfloat16", "",        "",        "",        "",       "uint4",  "int4"};

}  // namespace

Element element_numbered(Index number) {
  const bool known =
      number > 0 && number < std::ssize(kElementNames) && !kElementNames[number].empty();
  return known ? static_cast<Element>(number) : Element::unknown;
}

std::string_view name_of(Element element) { return kElementNames[static_cast<int>(element)]; }

std::optional<std::pair<double, double>> range_of(Element element) {
  switch (element) {
    case Element::int4: return std::pair(-8, 7);
    case Element::uint4: return std::pair(0, 15);
    case Element::int8: return std::pair(INT8_MIN, INT8_MAX);
    case Element::uint8: return std::pair(0, UINT8_MAX);
    case Element::int16: return std::pair(INT16_MIN, INT16_MAX);
    case Element::uint16: return std::pair(0, UINT16_MAX);
    case Element::int32: return std::pair(INT32_MIN, INT32_MAX);
    case Element::uint32: return std::pair(0, UINT32_MAX);
    default: return std::nullopt;
  }
}

double as_element(Element element, double number) {
  if (element == Element::float64) return number;
  if (is_real(element)) {
    const bool overflows = std::abs(number) > std::numeric_limits<float>::max();
    return overflows ? std::copysign(INFINITY, number) : static_cast<float>(number);
  }
  if (element == Element::boolean) return number != 0 ? 1 : 0;
  const double whole = std::isfinite(number) ? std::trunc(number) : 0;
  const auto range = range_of(element);
  if (!range) return whole;
  const double size = range->second - range->first + 1;
  return whole - size * std::floor((whole - range->first) / size);
}

std::vector<double> nibbles_of(const std::vector<double>& bytes, Element element, Index count) {
  std::vector<double> all(count);
  for (Index i = 0; i < count; ++i)
    all[i] = as_element(element, std::floor(bytes.at(i / 2) / (i % 2 == 0 ? 1 : 16)));
  return all;
}

}  // namespace packsim::onnx_import
