#include "sim/arch/sram.h"

#include <cmath>

#include "sim/arch/core_shape.h"
#include "sim/arch/transposer_shape.h"

namespace packsim {
namespace {

// So many of rtl/memory/table_macro.sv.
Sram table_macros(Index count, Index rows, Bytes row) {
  return {.banks = count, .bank_bytes = rows * row, .row = row, .two_port = true};
}

}  // namespace

double Sram::size(const Technology& technology) const {
  const double periphery = to_real(sections * row) * technology.periphery_rows;
  return 8 * to_real(banks) * (to_real(bank_bytes) + periphery) *
         (two_port ? technology.two_port_area : 1);
}

// A power law through the two nearest sizes of the table. It takes the bank's size and not a
// macro's, since the byte has to cross the bank. Wires grow with the root of the area.
double Sram::byte_pj(const Technology& technology) const {
  const double kib = to_real(bank_bytes) / kKiB;
  const double exponent = kib < 32 ? std::log2(technology.sram_32kib / technology.sram_8kib) / 2
                                   : std::log2(technology.sram_1mib / technology.sram_32kib) / 5;
  return technology.sram_32kib * std::pow(kib / 32, exponent) / 8 *
         (two_port ? std::sqrt(technology.two_port_area) : 1);
}

Sram buffer_sram(const Config& config, Buffer buffer) {
  const bool sums = buffer == Buffer::accumulator;
  return {.banks = config.banks(),
          .bank_bytes = config.bank_bytes(buffer),
          .sections = sums ? 2 : 1,
          .row = config.macros(buffer).row(),
          .two_port = sums};
}

Sram transposer_sram(const Config& config) {
  return {.banks = 2, .bank_bytes = kPieceBankBytes, .row = transposer_shape(config).macros.row()};
}

Sram staging_sram(const Config& config) {
  return {.banks = 2,
          .bank_bytes = config.staging_kib * kKiB,
          .row = transposer_shape(config).macros.row(),
          .two_port = true};
}

Sram shared_sram(const Config& config) {
  constexpr Index kDeepestMacro = 2048;  // in rows; that from which a technology's bit is taken
  const SharedBufferConfig& shared = config.shared_buffer;
  return {.bank_bytes = shared.bytes(),
          .sections = ceil_div(shared.bytes(), kDeepestMacro * shared.bytes_per_cycle),
          .row = shared.bytes_per_cycle};
}

std::vector<Sram> vector_srams(const Config& config) {
  constexpr Bytes kItemRegisters = 3 * 8 + 5;
  constexpr Bytes kOfARow = 10 + 8 + 5;  // its total, scalar and factor
  const Index lanes = config.vector_elements;
  return {table_macros(lanes, kGroupItems + 1, kItemRegisters), table_macros(2 * lanes, 128, 2),
          table_macros(1, kTableRows, kOfARow)};
}

std::vector<Sram> sequencer_srams(const Config& config) {
  constexpr Index kQueues = 6;
  constexpr Index kQueuesOfTransfers = 4;
  constexpr Bytes kOfACommand = 5;
  const BusShape bus = bus_shape(config);
  return {table_macros(1, kQueueBytes / bus.bytes, bus.bytes),
          table_macros(kQueues, kQueueBytes / bus.program_word(), bus.program_word()),
          table_macros(kQueuesOfTransfers, bus.pieces, kOfACommand)};
}

std::vector<Sram> dma_srams(const Config& config) {
  constexpr Bytes kOfAPiece = 150;  // most of it a load's command for the transposer
  constexpr Bytes kOfARead = 3;
  constexpr Index kBeats = 8;
  const BusShape bus = bus_shape(config);
  return {table_macros(1, bus.pieces, kOfAPiece), table_macros(1, bus.read_ids, kOfARead),
          table_macros(1, kBeats, bus.bytes * 9 / 8)};
}

}  // namespace packsim
