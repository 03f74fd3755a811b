// What a sweep keeps of a run, and the metrics that follow from it.
#pragma once

#include <span>
#include <string>

#include "sim/run/result.h"

namespace packsim {

struct Measures {
  Cycles cycles = 0;
  Macs macs = 0;
  Bytes dram_bytes = 0;
  Index frames = 0;
  Index tokens = 0;
  Index mac_units = 0;
  double multiplies = 0;
  double seconds = 0;
  double energy_pj = 0;
  double area_mm2 = 0;
  bool extrapolated = false;

  static Measures of(const Result& result);
  // Another workload on the same hardware.
  Measures& operator+=(const Measures& other);
};

struct Metric {
  const char* name;
  bool maximised;
  double (*of)(const Measures&);
  Index Measures::*count = nullptr;  // if it is a whole number, which a double may not hold

  // Lower is better.
  double cost(const Measures& measures) const { return maximised ? -of(measures) : of(measures); }
  std::string text(const Measures& measures) const;
};
// Every results.csv has the first kUsualMetrics.
inline constexpr std::size_t kUsualMetrics = 5;
std::span<const Metric> metrics();

}  // namespace packsim
