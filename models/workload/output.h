// A result that a workload hands to its user, and so must reach DRAM.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "models/tensor/shape.h"

namespace packsim {

// The floats are dequantised. The others are the stored integers; a boolean is any but 0, and
// uint16 is an int16 plus 32,768.
enum class OutputType {
  float16,
  float32,
  float64,
  int8,
  uint8,
  int16,
  uint16,
  int32,
  int64,
  boolean
};
inline constexpr std::array<std::string_view, 10> kOutputTypeNames{
    "float16", "float32", "float64", "int8", "uint8", "int16", "uint16", "int32", "int64", "bool"};

constexpr std::string_view name_of(OutputType type) {
  return kOutputTypeNames[static_cast<int>(type)];
}
constexpr bool is_dequantised(OutputType type) { return type <= OutputType::float64; }

struct Output {
  std::string name;
  std::optional<std::size_t> layer;  // its index; none if only the host could compute the output
  Shape shape;                       // of as many elements as the layer's; empty for a scalar
  std::optional<OutputType> type;    // none for the layer's own
  std::string origin;                // "file:line:column: output 'name'", to begin a message with
};

}  // namespace packsim
