// Element types, and ONNX's convention for what an element means: scale * (stored - zero point).
#pragma once

#include <array>
#include <cstring>
#include <string_view>

#include "models/tensor/units.h"

namespace packsim {

// Only indices are int64.
enum class Type { int8, uint8, int16, int32, int64 };
inline constexpr std::array<std::string_view, 5> kTypeNames{"int8", "uint8", "int16", "int32",
                                                            "int64"};

constexpr std::string_view name_of(Type type) { return kTypeNames[static_cast<int>(type)]; }
constexpr Bytes size_of(Type type) { return std::array{1, 1, 2, 4, 8}[static_cast<int>(type)]; }
constexpr bool is_wide(Type type) { return size_of(type) > 1; }
// Of a type that arithmetic is done on.
constexpr std::int32_t lowest(Type type) {
  if (type == Type::int32) return INT32_MIN;
  if (type == Type::int16) return INT16_MIN;
  return type == Type::int8 ? INT8_MIN : 0;
}
constexpr std::int32_t highest(Type type) {
  if (type == Type::int32) return INT32_MAX;
  if (type == Type::int16) return INT16_MAX;
  return type == Type::int8 ? INT8_MAX : UINT8_MAX;
}

struct Quantization {
  Type type = Type::int8;
  double scale = 1;
  std::int32_t zero_point = 0;

  bool operator==(const Quantization&) const = default;
};

// Element i of an array of T that need not be aligned.
template <class T>
T read_as(const Byte* array, Index i = 0) {
  T value;
  std::memcpy(&value, array + i * sizeof(T), sizeof(T));
  return value;
}
template <class T>
void write_as(Byte* array, Index i, const T& value) {
  std::memcpy(array + i * sizeof(T), &value, sizeof(T));
}

// Of a type that arithmetic is done on.
inline std::int32_t read_element(Type type, const Byte* array, Index i) {
  if (type == Type::int32) return read_as<std::int32_t>(array, i);
  if (type == Type::int16) return read_as<std::int16_t>(array, i);
  return type == Type::int8 ? static_cast<std::int8_t>(array[i]) : array[i];
}
inline void write_element(Type type, Byte* array, Index i, std::int32_t value) {
  if (type == Type::int32) {
    write_as(array, i, value);
  } else if (type == Type::int16) {
    write_as(array, i, static_cast<std::int16_t>(value));
  } else {
    array[i] = static_cast<Byte>(value);
  }
}

// Of any type.
inline std::int64_t read_integer(Type type, const Byte* array, Index i) {
  return type == Type::int64 ? read_as<std::int64_t>(array, i) : read_element(type, array, i);
}
inline void write_integer(Type type, Byte* array, Index i, std::int64_t value) {
  if (type == Type::int64) return write_as(array, i, value);
  write_element(type, array, i, static_cast<std::int32_t>(value));
}

}  // namespace packsim
