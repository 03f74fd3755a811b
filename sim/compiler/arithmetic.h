// From the scales of a workload to the integer parameters of commands.
#pragma once

#include "models/workload/workload.h"
#include "sim/program/actions.h"

namespace packsim {

inline Source source_of(const Operand& operand, Place place = {}) {
  return {place, operand.quantization.type, operand.quantization.zero_point};
}

inline Source at(Source source, Place place) {
  source.place = place;
  return source;
}

inline OutputStage finish_of(const Workload& workload, const Step& step) {
  return OutputStage::of(workload.output(step).quantization, step.activation);
}

// For a sum or an elementwise product; for any other step, the rescaling of its input number
// `input`.
inline Combine combine_of(const Workload& workload, const Step& step, std::size_t input = 0) {
  const double output = workload.output(step).quantization.scale;
  const double a = workload.input(step, input).quantization.scale;
  Combine combine{.operands = {source_of(workload.input(step, input))},
                  .scales = {.to_steps = Multiplier::of(a / output)},
                  .finish = finish_of(workload, step)};
  if (!is_any<Add, Mul, Tradd, Trmul>(step.op)) return combine;
  const double b = workload.input(step, 1).quantization.scale;
  combine.operands[1] = source_of(workload.input(step, 1));
  combine.kind = is_any<Add, Tradd>(step.op) ? Combine::Kind::add : Combine::Kind::multiply;
  combine.scales = is_any<Add, Tradd>(step.op)
                       ? Addition::of(a, b, output)
                       : Addition{.to_steps = Multiplier::of(a * b / output)};
  return combine;
}

}  // namespace packsim
