// NumPy's .npy files of int8, uint8 and int32.
#pragma once

#include <filesystem>
#include <string>

#include "models/tensor/tensor.h"

namespace packsim {

// Any header version, byte order and axis order. Throws an InputError that names the file.
Tensor read_npy(const std::filesystem::path& path);
// All elements of a float32 or float64 array.
std::vector<double> read_npy_reals(const std::filesystem::path& path);
// What goes before the tensor's bytes in its file.
std::string npy_header(const Tensor& tensor);

}  // namespace packsim
