#include "sim/explore/measures.h"

#include <fmt/format.h>

#include "sim/explore/comparison.h"
#include "sim/run/energy.h"

namespace packsim {
namespace {

double over(double a, double b) { return b > 0 ? a / b : 0; }

}  // namespace

Measures Measures::of(const Result& result) {
  const Figures& f = result.total;
  return {f.cycles,
          f.macs,
          packsim::dram_bytes(f),
          result.frames,
          result.tokens(),
          result.config.mac_units(),
          f.multiplies,
          f.seconds(result.config),
          sum_of(packsim::energy_pj(f, result.config)),
          sum_of(packsim::area_mm2(result.config)),
          result.extrapolated()};
}

Measures& Measures::operator+=(const Measures& o) {
  *this = {
      cycles + o.cycles,       macs + o.macs, dram_bytes + o.dram_bytes,     frames + o.frames,
      tokens + o.tokens,       o.mac_units,   multiplies + o.multiplies,     seconds + o.seconds,
      energy_pj + o.energy_pj, o.area_mm2,    extrapolated || o.extrapolated};
  return *this;
}

std::string Metric::text(const Measures& measures) const {
  return count != nullptr ? std::to_string(measures.*count) : fmt::format("{}", of(measures));
}

std::span<const Metric> metrics() {
  using M = const Measures&;
  static const std::vector<Metric> kAll{
      {"cycles", false, [](M m) { return to_real(m.cycles); }, &Measures::cycles},
      {"macs", false, [](M m) { return to_real(m.macs); }, &Measures::macs},
      {"utilization", true,
       [](M m) { return over(m.multiplies / to_real(m.mac_units), to_real(m.cycles)); }},
      {"energy_pj", false, [](M m) { return m.energy_pj; }},
      {"area_mm2", false, [](M m) { return m.area_mm2; }},
      {"seconds", false, [](M m) { return m.seconds; }},
      {"dram_bytes", false, [](M m) { return to_real(m.dram_bytes); }, &Measures::dram_bytes},
      {"watts", false, [](M m) { return over(m.energy_pj / 1e12, m.seconds); }},
      {"tops_per_watt", true, [](M m) { return tops_per_watt(m.macs, m.energy_pj); }},
      {"frames_per_second", true, [](M m) { return over(to_real(m.frames), m.seconds); }},
      {"tokens_per_second", true, [](M m) { return over(to_real(m.tokens), m.seconds); }}};
  return kAll;
}

}  // namespace packsim
