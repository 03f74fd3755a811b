#include "sim/cosim/parameters.h"

#include <fmt/format.h>

#include "models/tensor/errors.h"
#include "sim/cosim/ideal/encoding.h"
#include "sim/stream/core_sizes.h"

namespace packsim {
namespace {

std::vector<RtlParameter> engine_top_parameters(const Config& config) {
  std::vector<RtlParameter> all;
  for (const CoreSize& size : core_sizes(config)) all.push_back({size.name, size.value, true});
  return all;
}

}  // namespace

std::string RtlParameter::option() const {
  return fmt::format("-{}{}={}", macro ? 'D' : 'G', name, value);
}

void check_has_rtl(const Config& config) {
  // Verilating takes minutes and gigabytes beyond this.
  constexpr Index kMostRtlUnits = 1 << 16;
  const EngineConfig& engine = config.engine;
  if (engine.matrix()) {
    throw InputError(
        fmt::format("{} has a matrix engine, and only pack engines have RTL; choose another config",
                    config.name));
  }
  if (engine.mac_units() > kMostRtlUnits) {
    throw InputError(
        fmt::format("the RTL is built for engines of up to {} MAC units, and this one has {}; "
                    "choose a smaller one",
                    kMostRtlUnits, engine.mac_units()));
  }
}

std::vector<RtlParameter> top_parameters(const Config& config) {
  check_has_rtl(config);
  return config.has_macros() ? engine_top_parameters(config) : pack_top_parameters(config);
}

std::vector<RtlParameter> all_rtl_parameters(const Config& config) {
  std::vector<RtlParameter> all = top_parameters(config);
  if (config.has_macros()) {
    const std::vector<RtlParameter> first = pack_top_parameters(config);
    all.insert(all.begin(), first.begin(), first.end());
  }
  return all;
}

}  // namespace packsim
