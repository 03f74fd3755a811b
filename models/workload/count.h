// What a workload needs in plain mathematics, on any hardware.
#pragma once

#include "models/workload/workload.h"

namespace packsim {

inline constexpr Macs kMostMacs = Macs{1} << 56;

struct Count {
  Macs macs = 0;
  Macs padded_macs = 0;  // if every sequence were as long as its batch's longest
  Bytes input_bytes = 0;
  Bytes weight_bytes = 0;  // with biases
  Bytes output_bytes = 0;

  Count& operator+=(const Count& other);
};

// MACs beyond kMostMacs are returned as kMostMacs + 1.
Count count(const Workload& workload, const Step& step);
// The bytes are those that enter and leave the layer, not those between its steps.
Count count(const Workload& workload, const Layer& layer);

}  // namespace packsim
