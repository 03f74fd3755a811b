#include "sim/run/energy.h"

#include "sim/arch/clock_limit.h"
#include "sim/arch/dram_prices.h"
#include "sim/arch/logic.h"
#include "sim/arch/sram.h"

namespace packsim {
namespace {

// Each of these is gates times the cycles in which they work.
struct LogicWork {
  double macs = 0;
  double transforms = 0;
  double gather = 0;
  double crossbars = 0;
};

LogicWork logic_work(const Counters& c, const Config& config, const Logic& logic) {
  const Events& e = c.events;
  const ArrayLogic& arrays = logic.arrays;
  const double steps = to_real(c.issued_macs) / to_real(config.engine.mac_units());
  LogicWork work{
      .macs = to_real(c.issued_macs) * arrays.cell + steps * arrays.edges,
      .transforms =
          to_real(e.winograd_issues) * (arrays.input_transforms + arrays.output_transforms) +
          to_real(e.winograd_beats) * arrays.weight_transforms,
      .gather = to_real(e.issues) * logic.control + to_real(e.int4_beats) * logic.expanders,
      .crossbars = to_real(e.turned_bytes) * logic.transposer.crossed +
                   to_real(e.vector_elements) * logic.requantiser.crossed};
  const PerBuffer<Index> all{{e.input_beats, e.weight_beats, e.sum_beats}};
  const PerBuffer<Index> winograd{{e.winograd_issues, e.winograd_beats, e.winograd_issues}};
  for (const Buffer b : kBuffers) {
    const OperandLogic& operand = logic.operands[b];
    const double beats =
        to_real(winograd[b]) + to_real(all[b] - winograd[b]) * operand.direct_share;
    work.gather += beats * operand.gather;
    work.crossbars += beats * operand.crossbars;
  }
  return work;
}

// A byte passes the switch once, on its way in or out.
double shared_buffer_pj(const Counters& c, const Config& config, double gate) {
  if (!config.shared_buffer.present()) return 0;
  const Sram sram = shared_sram(config);
  return to_real(c.shared_buffer.read_bytes + c.shared_buffer.write_bytes) *
         (sram.byte_pj(config.technology) + gate * shared_switch_gates(config) / to_real(sram.row));
}

// Of all that switches on the chip, at the technology's nominal supply.
Shares switching_pj(const Counters& c, const Config& config) {
  const Technology& t = config.technology;
  const Logic logic = logic_of(config);
  const LogicWork work = logic_work(c, config, logic);
  // A plain cell takes the table's multiply and add, and other logic the same for each gate.
  const double gate = (t.int8_multiply + t.int32_add) / logic.arrays.plain_cell;
  const auto buffer = [&](Buffer b) {
    const Sram sram = buffer_sram(config, b);
    return to_real(c.buffers[b].read_bytes + c.buffers[b].write_bytes) *
           (sram.byte_pj(t) + gate * logic.switches[b] / to_real(sram.row));
  };
  // Each byte goes in and out of staging, and of a bank of the transposer.
  const double turn = 2 * staging_sram(config).byte_pj(t) + 2 * transposer_sram(config).byte_pj(t) +
                      gate * logic.transposer.own / to_real(config.transposer_bytes);
  return {{"macs", gate * work.macs},
          {"transforms", gate * work.transforms},
          {"gather", gate * work.gather},
          {"crossbars", gate * work.crossbars},
          {"input_buffer", buffer(Buffer::input)},
          {"weight_buffer", buffer(Buffer::weight)},
          {"accumulator_buffer", buffer(Buffer::accumulator)},
          {"transposer", to_real(c.events.turned_bytes) * turn},
          {"vector", to_real(c.events.vector_elements) * t.int32_add +
                         to_real(c.events.vector_multiplies) * t.int32_multiply},
          {"shared_buffer", shared_buffer_pj(c, config, gate)}};
}

}  // namespace

Shares energy_pj(const Counters& c, const Config& config) {
  const Technology& t = config.technology;
  const double supply = supply_volts(config) / t.nominal_volts;
  Shares all = switching_pj(c, config);
  for (Share& share : all) share.value *= supply * supply;

  const DramPrices dram = dram_prices(config);
  // Each byte goes in and out of a queue of the controller, which is on the chip's supply.
  const double byte = dram.byte_pj + 2 * dram.queues.byte_pj(t) * supply * supply;
  const double picoseconds = to_real(c.cycles) * 1e6 / config.clock_mhz;
  all.push_back({"dram", to_real(c.dram.read_bytes + c.dram.write_bytes) * byte});
  all.push_back({"dram_idle", dram.channels * dram.idle_mw / 1000 * picoseconds});
  all.push_back({"leakage", leakage_watts(config) * picoseconds});
  return all;
}

}  // namespace packsim
