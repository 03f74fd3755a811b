// Steps on the rows of the last axis, each as the list of its passes.
#include "sim/compiler/emit/arithmetic.h"
#include "sim/compiler/lower/lowerings.h"
#include "sim/compiler/lower/row_passes.h"

namespace packsim {
namespace {

Normalisation::Scales norm_scales(const StepContext& c) {
  const auto scale = [&](std::optional<OperandId> id) {
    return id ? c.workload.operands[*id].quantization.scale : 1;
  };
  return {.input = scale(c.step.inputs[0]),
          .weight = scale(c.step.weights),
          .bias = scale(c.step.bias),
          .output = scale(c.step.output)};
}

Lowering lower_norm(const StepContext& c, double epsilon, bool centred) {
  const Normalisation normalisation(c.input().shape.back(), epsilon, norm_scales(c));
  const auto moments = [=](const RowBlock& b) {
    return RowMoments{b.rows, b.begins_rows(), centred};
  };
  const auto normalise = [c, normalisation](const RowBlock& b) {
    const auto [weights, bias] = load_row_parameters(c, b);
    return RowNormalise{b.rows,   normalisation, weights, bias, finish_of(c.workload, c.step),
                        b.results};
  };
  return lower_row_passes(c, {moments, normalise});
}

}  // namespace

Lowering lower(const Softmax& /*op*/, StepContext c) {
  const Exponential exponential(c.input().quantization.scale);
  const Multiplier to_output = Multiplier::of(1 / c.output().quantization.scale);
  const OutputStage finish = finish_of(c.workload, c.step);
  const auto maximum = [](const RowBlock& b) { return RowMaximum{b.rows, b.begins_rows()}; };
  const auto total = [=](const RowBlock& b) { return RowExponentials{b.rows, exponential}; };
  const auto shares = [=](const RowBlock& b) {
    return RowShares{b.rows, exponential, to_output, finish, b.results};
  };
  return lower_row_passes(c, {maximum, total, shares});
}

Lowering lower(const LayerNorm& op, StepContext c) { return lower_norm(c, op.epsilon, true); }

Lowering lower(const RmsNorm& op, StepContext c) { return lower_norm(c, op.epsilon, false); }

}  // namespace packsim
