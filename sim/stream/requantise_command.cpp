#include "sim/stream/requantise_command.h"

#include <bit>

#include "commands/fields.h"
#include "sim/program/requantiser_plan.h"

namespace packsim {

RequantiseFields requantise_command(const Config& config, const RtlAddresses& addresses,
                                    const Requantise& action) {
  const RequantiserShape shape = requantiser_shape(config);
  const RequantiserPlan plan = plan_requantiser(config, shape, action);
  // Plain sums are scaled by 1.
  const OutputStage finish =
      action.keeps_sums() ? OutputStage::of({Type::int32}, Activation::none) : action.finish;
  const Multiplier factor = action.keeps_sums() ? Multiplier{1, 0} : action.to_output;
  const Bytes sum_pitch = action.sum_row() * size_of(Type::int32);
  const Bytes result_pitch = action.result_row() * size_of(finish.type);
  const auto in_rtl = [&](Address address) { return addresses.of({.address = address}); };
  const auto strips = [&](Index columns, Index rows) {
    return StripsFields{.columns = columns,
                        .rows = rows,
                        .sum_jump = rows * sum_pitch,
                        .result_jump = rows * result_pitch};
  };

  return {.ports = ports_of(config, action),
          .has_biases = action.bias.has_value(),
          .has_factors = action.multipliers.has_value(),
          .has_planes = action.planes,
          .beat_cycles = shape.beat_cycles,
          .rows = action.rows,
          .columns = action.columns,
          .narrow_columns = plan.narrow_columns,
          .sums = in_rtl(action.sums),
          .high_sums = in_rtl(action.sums + (action.planes ? action.rows * sum_pitch : 0)),
          .biases = in_rtl(action.bias.value_or(0)),
          .factors = in_rtl(action.multipliers.value_or(0)),
          .results = in_rtl(action.results),
          .sum_pitch = sum_pitch,
          .result_pitch = result_pitch,
          .wide = strips(plan.wide_columns, 1),
          .narrow = strips(shape.run, plan.narrow_rows),
          .factor = {.mantissa = factor.mantissa, .shift = factor.shift},
          .finish = {.size = std::countr_zero(static_cast<unsigned>(size_of(finish.type))),
                     .zero_point = finish.zero_point,
                     .low = finish.low,
                     .high = finish.high,
                     .low_lsbs = finish.low - finish.zero_point,
                     .high_lsbs = finish.high - finish.zero_point}};
}

}  // namespace packsim
