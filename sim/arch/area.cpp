#include "sim/arch/area.h"

#include "sim/arch/clock_limit.h"
#include "sim/arch/dram_prices.h"
#include "sim/arch/logic.h"
#include "sim/arch/sram.h"

namespace packsim {
namespace {

struct Contents {
  const char* part;
  double gates;
  double bits = 0;  // of SRAM, as Sram::size counts them
};

// Of one engine.
std::vector<Contents> contents_of(const Config& config) {
  const Technology& t = config.technology;
  const Logic logic = logic_of(config);
  const ArrayLogic& arrays = logic.arrays;
  double gather = logic.control + logic.expanders;
  double crossbars =
      logic.transposer.crossbars + logic.requantiser.crossbars + logic.vector.crossbars;
  for (const OperandLogic& operand : logic.operands.values) {
    gather += operand.gather;
    crossbars += operand.crossbars;
  }
  const auto buffer = [&](const char* part, Buffer b) {
    return Contents{part, logic.switches[b], buffer_sram(config, b).size(t)};
  };
  const auto size_of_all = [&](const std::vector<Sram>& srams) {
    double size = 0;
    for (const Sram& sram : srams) size += sram.size(t);
    return size;
  };
  return {
      {"macs", to_real(config.engine.mac_units()) * arrays.cell + arrays.edges},
      {"transforms", arrays.input_transforms + arrays.weight_transforms + arrays.output_transforms},
      {"gather", gather},
      {"crossbars", crossbars},
      buffer("input_buffer", Buffer::input),
      buffer("weight_buffer", Buffer::weight),
      buffer("accumulator_buffer", Buffer::accumulator),
      {"transposer", logic.transposer.own,
       transposer_sram(config).size(t) + staging_sram(config).size(t)},
      {"requantiser", logic.requantiser.own},
      {"vector", logic.vector.own, size_of_all(vector_srams(config))},
      {"sequencer", logic.sequencer, size_of_all(sequencer_srams(config))},
      {"dma", logic.dma, size_of_all(dma_srams(config))}};
}

// The parts of all engines, and then those that they share. `pin` weighs a mm2 of DRAM's pins.
Shares weighed(const Config& config, double gate, double bit, double pin) {
  const Technology& t = config.technology;
  Shares all;
  for (const auto& [part, gates, bits] : contents_of(config))
    all.push_back({part, to_real(config.engines) * (gates * gate + bits * bit)});
  all.push_back(
      {"shared_buffer", shared_switch_gates(config) * gate + shared_sram(config).size(t) * bit});
  const DramPrices dram = dram_prices(config);
  all.push_back({"dram_channels", dram.channels * (dram.gates * gate + dram.queues.size(t) * bit +
                                                   dram.pins_mm2 * pin)});
  return all;
}

}  // namespace

double sum_of(const Shares& shares) {
  double sum = 0;
  for (const Share& share : shares) sum += share.value;
  return sum;
}

Shares area_mm2(const Config& config) {
  const Technology& t = config.technology;
  return weighed(config, t.gate_um2 / 1e6, t.sram_bit_um2 / 1e6, 1);
}

// The current is taken as constant, so the power follows the supply.
double leakage_watts(const Config& config) {
  const Technology& t = config.technology;
  return sum_of(weighed(config, t.gate_nw / 1e9, t.sram_bit_nw / 1e9, 0)) * supply_volts(config) /
         t.nominal_volts;
}

}  // namespace packsim
