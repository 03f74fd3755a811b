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

// Each of these gives the arithmetic of a Combine. Its caller fills in each block's extents and
// addresses.

// Brings one input of the step to its output's scale.
inline Combine rescaling(const Workload& workload, const Step& step, std::size_t input) {
  const Operand& a = workload.input(step, input);
  const double ratio = a.quantization.scale / workload.output(step).quantization.scale;
  return {.kind = Combine::Kind::rescale,
          .operands = {source_of(a)},
          .scales = {.to_output = Multiplier::of(ratio)},
          .finish = finish_of(workload, step)};
}

inline Combine addition(const Workload& workload, const Step& step) {
  const Operand& a = workload.input(step, 0);
  const Operand& b = workload.input(step, 1);
  return {.kind = Combine::Kind::add,
          .operands = {source_of(a), source_of(b)},
          .scales = Addition::of(a.quantization.scale, b.quantization.scale,
                                 workload.output(step).quantization.scale),
          .finish = finish_of(workload, step)};
}

inline Combine multiplication(const Workload& workload, const Step& step) {
  const Operand& a = workload.input(step, 0);
  const Operand& b = workload.input(step, 1);
  const double ratio =
      a.quantization.scale * b.quantization.scale / workload.output(step).quantization.scale;
  return {.kind = Combine::Kind::multiply,
          .operands = {source_of(a), source_of(b)},
          .scales = {.to_output = Multiplier::of(ratio)},
          .finish = finish_of(workload, step)};
}

}  // namespace packsim
