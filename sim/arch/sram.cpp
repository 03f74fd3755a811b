#include "sim/arch/sram.h"

#include <cmath>

#include "sim/arch/transposer_shape.h"

namespace packsim {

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

Sram norm_table_sram(const Config& config) {
  constexpr Bytes kColumn = 2 + 4;  // a weight and a bias
  return {.bank_bytes = kNormTableColumns * kColumn, .row = config.vector_elements * kColumn};
}

}  // namespace packsim
