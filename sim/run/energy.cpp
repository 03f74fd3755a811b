#include "sim/run/energy.h"

#include <cmath>

#include "sim/program/piece.h"

namespace packsim {
namespace {

// For a byte of a bank of this size: a power law through the two nearest sizes of the table.
double sram_pj(const Technology& t, Bytes size) {
  const double kib = to_real(size) / kKiB;
  const double exponent = kib < 32 ? std::log2(t.sram_32kib / t.sram_8kib) / 2
                                   : std::log2(t.sram_1mib / t.sram_32kib) / 5;
  return t.sram_32kib * std::pow(kib / 32, exponent) / 8;
}

}  // namespace

Shares energy_pj(const Counters& c, const Config& config) {
  const Technology& t = config.technology;
  const Logic logic(config);
  // A plain cell takes the table's multiply and add, and other logic the same for each gate.
  const double gate = (t.int8_multiply + t.int32_add) / logic.plain_cell;
  const Events& e = c.events;
  const double slots = to_real(c.issued_macs) / to_real(config.engine.mac_units());
  const auto buffer = [&](Buffer b) {
    return to_real(c.buffers[b].read_bytes + c.buffers[b].write_bytes) *
           (sram_pj(t, config.bank_bytes(b)) + gate * logic.port_byte[b]);
  };
  // Each byte goes in and out of staging, and of a bank of the transposer.
  const double turn = 2 * sram_pj(t, config.staging_kib * kKiB) + 2 * sram_pj(t, kPieceBytes) +
                      gate * logic.transposer_byte;
  const bool stacked = config.dram.has_device() && config.dram.device.kind == "hbm";
  return {{"macs", gate * (to_real(c.issued_macs) * logic.cell + slots * logic.edges)},
          {"transforms",
           gate * (to_real(e.winograd_issues) * (logic.input_transforms + logic.output_transforms) +
                   to_real(e.winograd_beats) * logic.weight_transforms)},
          {"gather", gate * (to_real(e.issues) * logic.input_gather +
                             to_real(e.weight_beats) * logic.weight_gather)},
          {"input_buffer", buffer(Buffer::input)},
          {"weight_buffer", buffer(Buffer::weight)},
          {"accumulator_buffer", buffer(Buffer::accumulator)},
          {"transposer", to_real(e.turned_bytes) * turn},
          {"vector", to_real(e.vector_elements) * t.int32_add +
                         to_real(e.vector_multiplies) * t.int32_multiply},
          {"dram", to_real(c.dram.read_bytes + c.dram.write_bytes) * (stacked ? t.hbm : t.ddr) / 8},
          {"leakage", leakage_watts(config) * to_real(c.cycles) * 1e6 / config.clock_mhz}};
}

}  // namespace packsim
