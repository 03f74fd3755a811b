// NumPy's .npy files of int8, uint8 and int32.
#pragma once

#include <filesystem>
#include <string>

#include "models/tensor/tensor.h"
#include "sim/system/files.h"

namespace packsim {

// Any header version, byte order and axis order. Throws an InputError that names the file.
Tensor read_npy(InputFiles& files, const std::filesystem::path& path);
// Of those types, or of float32, float64 or int64.
struct NpyNumbers {
  std::string kind;  // such as "f4"
  Shape shape;
  std::vector<double> numbers;
};
NpyNumbers read_npy_numbers(InputFiles& files, const std::filesystem::path& path);
// What goes before the tensor's bytes in its file.
std::string npy_header(const Tensor& tensor);

}  // namespace packsim
