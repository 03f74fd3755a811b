// An output as its user gets it: in its own shape and type.
#pragma once

#include <functional>

#include "models/workload/workload.h"

namespace packsim {

struct OutputArray {
  std::string_view description;  // NumPy's, such as "<f4"
  Shape shape;
  std::vector<Byte> bytes;
};

// The stored values, as they are.
OutputArray stored_array(const Tensor& tensor);
// From the result of the output's layer. Throws an InputError for an integer that the output's type
// cannot hold.
OutputArray output_array(const Workload& workload, const Output& output, const Tensor& result);
// A function to call with each layer's result. It hands `take` the outputs that come from that
// layer.
std::function<void(const Layer&, const Tensor&)> output_array_sink(
    const Workload& workload, std::function<void(const Output&, OutputArray)> take);

}  // namespace packsim
