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
  return OutputStage::of(workload.output(step).quantization, step.activation, step.table.get());
}

// Of a product, without its factor and its block.
inline Requantise requantising(const Workload& workload, const Step& step) {
  return {.finish = finish_of(workload, step),
          .scales_int32 = !workload.output(step).scale_is_implied,
          .planes = workload.input(step).wide()};
}

// Each of these gives the arithmetic of a Combine. Its caller fills in each block's extents and
// addresses.

// Brings one input of the step to its output's scale.
inline Combine rescaling(const Workload& workload, const Step& step, std::size_t input) {
  const Operand& a = workload.input(step, input);
  const double ratio = a.quantization.scale / workload.result_scale(step);
  return {.kind = Combine::Kind::rescale,
          .operands = {source_of(a)},
          .scales = {.to_output = Multiplier::of(ratio)},
          .finish = finish_of(workload, step)};
}

// Whether an input of a concatenation needs that.
inline bool changes_values(const Workload& workload, const Step& step, std::size_t input) {
  return workload.input(step, input).quantization != workload.output(step).quantization ||
         step.activation != Activation::none;
}

// Of a kind that first brings its operands to one unit.
inline Combine aligned(Combine::Kind kind, const Workload& workload, const Step& step) {
  const Operand& a = workload.input(step, 0);
  const Operand& b = workload.input(step, 1);
  const double second =
      b.quantization.scale * (kind == Combine::Kind::prelu ? a.quantization.scale : 1);
  return {.kind = kind,
          .operands = {source_of(a), source_of(b)},
          .alignment = Alignment::of(a.quantization.scale, second, workload.result_scale(step),
                                     workload.output(step).quantization.type),
          .finish = finish_of(workload, step)};
}

inline bool touches_wide(const Workload& workload, const Step& step) {
  return workload.output(step).wide() || std::ranges::any_of(step.inputs, [&](OperandId id) {
           return workload.operands[id].wide();
         });
}

inline Combine addition(const Workload& workload, const Step& step) {
  if (touches_wide(workload, step)) return aligned(Combine::Kind::wide_add, workload, step);
  const Operand& a = workload.input(step, 0);
  const Operand& b = workload.input(step, 1);
  return {.kind = Combine::Kind::add,
          .operands = {source_of(a), source_of(b)},
          .scales =
              Addition::of(a.quantization.scale, b.quantization.scale, workload.result_scale(step)),
          .finish = finish_of(workload, step)};
}

inline Combine multiplication(const Workload& workload, const Step& step) {
  const Operand& a = workload.input(step, 0);
  const Operand& b = workload.input(step, 1);
  const double ratio = a.quantization.scale * b.quantization.scale / workload.result_scale(step);
  return {.kind = Combine::Kind::multiply,
          .operands = {source_of(a), source_of(b)},
          .scales = {.to_output = Multiplier::of(ratio)},
          .finish = finish_of(workload, step)};
}

inline Combine division(const Workload& workload, const Step& step) {
  Combine combine = multiplication(workload, step);
  combine.kind = Combine::Kind::divide;
  combine.scales.to_output =
      Multiplier::of(workload.input(step, 0).quantization.scale /
                     workload.input(step, 1).quantization.scale / workload.result_scale(step));
  return combine;
}

inline Combine filling(Type type, std::int32_t stored) {
  return {.kind = Combine::Kind::fill, .finish = {.type = type, .low = stored, .high = stored}};
}

// Of a pool's mean, unless its output has its input's scale.
inline std::optional<PoolWindows::Rescaling> pool_rescaling(const Workload& workload,
                                                            const Step& step) {
  if (workload.input(step).quantization == workload.output(step).quantization) return std::nullopt;
  const Combine combine = rescaling(workload, step, 0);
  return PoolWindows::Rescaling{combine.scales.to_output, combine.finish};
}

// Of a norm, without its block and its parameters.
inline RowNormalise normalising(const Workload& workload, const Step& step, Index length,
                                double epsilon) {
  const auto scale = [&](std::optional<OperandId> id) {
    return id ? workload.operands[*id].quantization.scale : 1;
  };
  RowNormalise action;
  action.normalisation = {workload.input(step).quantization.type,
                          length,
                          epsilon,
                          {.input = scale(step.inputs[0]),
                           .weight = scale(step.weights),
                           .bias = scale(step.bias),
                           .output = workload.result_scale(step)}};
  action.finish = finish_of(workload, step);
  return action;
}

}  // namespace packsim
