#include "sim/program/records.h"

#include "sim/arch/core_shape.h"
#include "sim/program/field_widths.h"

namespace packsim {

RecordSizes::RecordSizes(const Config& config, const RtlSizes& sizes)
    : word_(bus_shape(config).program_word()), field_bits_(sizes.field_bits) {}

Bytes RecordSizes::with_header(Index body_bits) const {
  return round_up(bits_of<HeaderFields>(field_bits_) + body_bits, 8 * word_) / 8;
}

Bytes RecordSizes::train() const { return with_header(bits_of<TrainFields>(field_bits_)); }
Bytes RecordSizes::product() const { return with_header(bits_of<ProductFields>(field_bits_)); }
Bytes RecordSizes::requantise() const {
  return with_header(bits_of<RequantiseFields>(field_bits_));
}
Bytes RecordSizes::rows() const { return with_header(bits_of<RowsFields>(field_bits_)); }

Bytes RecordSizes::sweep(Index steps) const {
  const Index unused = static_cast<Index>(std::tuple_size_v<decltype(SweepFields::step)>) - steps;
  return with_header(bits_of<SweepFields>(field_bits_) - unused * bits_of<StepFields>(field_bits_));
}

}  // namespace packsim
