// When DRAM finishes each request. Plain C++: the module in dram.h gives it a socket and a clock.
#pragma once

#include <limits>
#include <memory>
#include <vector>

#include "sim/arch/config.h"

namespace packsim {

struct DramRequest {
  Address address = 0;
  Bytes bytes = 0;
  bool write = false;

  // Filled in by the timing.
  Picoseconds done = 0;
  Bytes bus_bytes = 0;
  Index bursts = 0;
  Index row_misses = 0;
  int runs_left = 0;
  DramRequest* next_rider = nullptr;
};

class DramTiming {
 public:
  static constexpr Picoseconds kIdle = std::numeric_limits<Picoseconds>::max();

  virtual ~DramTiming() = default;
  // The request must stay where it is until `advance` hands it back. Both calls return when
  // `advance` is next due, as far as their own work goes.
  virtual Picoseconds accept(DramRequest& request, Picoseconds now) = 0;
  // Appends the requests whose finishing time, now or later, has become certain.
  virtual Picoseconds advance(Picoseconds now, std::vector<DramRequest*>& scheduled) = 0;
};

std::unique_ptr<DramTiming> make_dram_timing(const Config& config, Picoseconds cycle);

}  // namespace packsim
