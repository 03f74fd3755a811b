// NumPy's .npy files.
#pragma once

#include <filesystem>
#include <string>

#include "models/tensor/tensor.h"
#include "sim/system/files.h"

namespace packsim {

// Of int8, uint8, int16 or int32, with any header version, byte order and axis order. Throws an
// InputError that names the file.
Tensor read_npy(InputFiles& files, const std::filesystem::path& path);
// Of those types, or of float16, float32, float64, bool, uint16 or int64. A scalar has an
// empty shape.
struct NpyNumbers {
  std::string kind;  // such as "f4" or "b1"
  Shape shape;
  std::vector<double> numbers;
};
NpyNumbers read_npy_numbers(InputFiles& files, const std::filesystem::path& path);
// What goes before the tensor's bytes in its file.
std::string npy_header(const Tensor& tensor);
// The same for any array. A description is NumPy's name of a type, such as "<f4".
std::string npy_header(std::string_view description, const Shape& shape);
std::string_view npy_description(Type type);

}  // namespace packsim
