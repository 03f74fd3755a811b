// An estimate of the chip's logic and SRAM. docs/energy.md has the method and its limits.
#pragma once

#include <vector>

#include "sim/arch/config.h"

namespace packsim {

struct Share {
  const char* part;
  double value;
};
using Shares = std::vector<Share>;
double sum_of(const Shares& shares);

// Of one engine, in gates of four transistors, scaled from the synthesis of rtl/.
struct Logic {
  explicit Logic(const Config& config);

  double plain_cell;  // of an engine without Winograd
  double cell;        // with its share of the array's skew
  double edges;       // zero points, adder trees, deskew and accumulators
  double input_transforms = 0;
  double weight_transforms = 0;
  double output_transforms = 0;
  double input_gather;  // with the walker
  double weight_gather;
  double transposer_byte;  // of its width
  double vector_lane;
  PerBuffer<double> port_byte;  // the switch between a port and its buffer's columns
};

// Of the whole chip.
Shares area_mm2(const Config& config);
double leakage_watts(const Config& config);

}  // namespace packsim
