#include "sim/report/limit.h"

#include <algorithm>

namespace packsim {

std::string limit_of(const Figures& figures, const Config& config) {
  if (figures.cycles == 0) return "nothing";
  if (figures.utilization(config) >= 0.9) return "compute";
  const double dram_load = figures.dram_bytes_per_cycle() / config.peak_dram_bytes_per_cycle();
  // With DRAM this busy, removing any other wait would only leave more waiting for it.
  if (dram_load >= 0.8) return "DRAM bandwidth";
  const Breakdown& spent = figures.breakdown;
  const Cycles bound = figures.compute_bound(config);
  const Cycles issuing = std::min(figures.issued_macs / config.mac_units(), spent[Cause::compute]);
  // The busiest engine issues for longer than the average one if others idle, or its ports stall.
  const bool uneven = config.engines > 1 &&
                      figures.issued_macs < figures.breakdown[Cause::compute] *
                                                config.engine.mac_units() * (config.engines - 1);
  const std::array<std::pair<Cycles, const char*>, 8> losses{{
      {issuing - bound, "idle multipliers"},
      {spent[Cause::compute] - issuing, uneven ? "idle engines" : "buffer ports"},
      {spent[Cause::weight_load], "weight port"},
      {spent[Cause::fill_drain], "fill and drain"},
      {spent[Cause::transpose], "transposer"},
      {spent[Cause::dram], dram_load >= 0.5 ? "DRAM bandwidth" : "waiting for DRAM"},
      {spent[Cause::vector], "vector unit"},
      {spent[Cause::control], config.engines > 1 ? "other engines" : "command issue"},
  }};
  return std::max_element(losses.begin(), losses.end(),
                          [](auto& a, auto& b) { return a.first < b.first; })
      ->second;
}

}  // namespace packsim
