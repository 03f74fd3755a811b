// Steps on rows, each as the list of its passes.
#include "models/tensor/axes.h"
#include "sim/compiler/emit/arithmetic.h"
#include "sim/compiler/lower/lowerings.h"
#include "sim/compiler/lower/matrix_box.h"
#include "sim/compiler/lower/row_passes.h"

namespace packsim {
namespace {

RowAxes along_axis(const StepContext& c, Index axis) {
  return row_axes(c.input().shape, named_axes({axis}, c.input().shape.size()));
}

RowNormalise on_block(const RowNormalise& common, const RowBlock& b,
                      const RowParameters& parameters) {
  return {b.rows,          common.normalisation, parameters.weights,
          parameters.bias, common.finish,        b.results};
}

RowMoments moments_for_a_norm(const RowBlock& b, bool centred) {
  return {b.rows, b.begins_rows(), centred, false, b.rows.source.type == Type::int32};
}

Lowering lower_norm(const StepContext& c, double epsilon, bool centred) {
  const Index length = c.input().shape.back();
  const auto moments = [=](const RowBlock& b) { return moments_for_a_norm(b, centred); };
  const auto normalise =
      [c, length, common = normalising(c.workload, c.step, length, epsilon)](const RowBlock& b) {
        const Box box = columns_box(1, b.columns);
        return on_block(common, b, load_row_parameters(c, b, {1, length}, box));
      };
  return lower_row_passes(c, {along_axis(c, -1), {moments, normalise}});
}

// A row is one group of one image. A block stays within an image, so its groups follow each other.
Lowering lower_channel_norm(const StepContext& c, double epsilon, Index groups) {
  const Shape& shape = c.input().shape;
  const Index channels = shape[1] / groups;
  const Index map = element_count(shape) / shape[0] / shape[1];
  const RowAxes axes{.rows = {{shape[0], shape[1] * map}, {}, {groups, channels * map}},
                     .columns = {{channels, map}, {map, 1}}};
  const auto moments = [](const RowBlock& b) { return moments_for_a_norm(b, true); };
  const auto normalise = [=, common = normalising(c.workload, c.step, channels * map, epsilon)](
                             const RowBlock& b) {
    const Box box{.origin = {0, 0, b.first_row % groups, b.columns.first / map},
                  .extent = {1, 1, b.rows.rows, b.columns.count / b.run}};
    RowNormalise action = on_block(common, b, load_row_parameters(c, b, {groups, channels}, box));
    action.run = b.run;
    return action;
  };
  return lower_row_passes(
      c, {.axes = axes, .passes = {moments, normalise}, .parameters_by_run = true});
}

Lowering lower_extreme_index(const ArgExtreme& op, bool smallest, const StepContext& c) {
  const auto find = [=](const RowBlock& b) {
    return RowMaximum{b.rows, b.begins_rows(), smallest, b.columns.first, op.last_of_equals};
  };
  const auto summary = [=](const RowBlock& b) {
    return RowResults{b.rows.rows, b.rows.state,      RowResults::Of::index,
                      {},          {.type = op.type}, b.results};
  };
  return lower_row_passes(c, {along_axis(c, op.axis), {find}, summary});
}

}  // namespace

Lowering lower(const Softmax& op, StepContext c) {
  const Exponential exponential(c.input().quantization.scale);
  const double scale = c.output().quantization.scale;
  const Multiplier to_output = op.log ? log_share_to_output(scale) : Multiplier::of(1 / scale);
  const OutputStage finish = finish_of(c.workload, c.step);
  const auto maximum = [](const RowBlock& b) { return RowMaximum{b.rows, b.begins_rows()}; };
  const auto total = [=](const RowBlock& b) { return RowExponentials{b.rows, exponential}; };
  const auto shares = [=](const RowBlock& b) {
    return RowShares{b.rows, exponential, to_output, finish, b.results, op.log};
  };
  return lower_row_passes(c, {along_axis(c, op.axis), {maximum, total, shares}});
}

Lowering lower(const LayerNorm& op, StepContext c) { return lower_norm(c, op.epsilon, true); }
Lowering lower(const RmsNorm& op, StepContext c) { return lower_norm(c, op.epsilon, false); }
Lowering lower(const GroupNorm& op, StepContext c) {
  return lower_channel_norm(c, op.epsilon, op.groups);
}
Lowering lower(const InstanceNorm& op, StepContext c) {
  return lower_channel_norm(c, op.epsilon, c.input().shape[1]);
}

Lowering lower(const Reduce& op, StepContext c) {
  using enum Reduce::Kind;
  static_assert(Reduce::kRootBits == RowResults::kRootBits);
  const Shape& shape = c.input().shape;
  const auto gather = [kind = op.kind](const RowBlock& b) -> Action {
    if (kind == max || kind == min) return RowMaximum{b.rows, b.begins_rows(), kind == min};
    return RowMoments{b.rows, b.begins_rows(), true, kind == l1};
  };
  RowResults::Of of = RowResults::Of::first;
  if (op.kind == sum_square) of = RowResults::Of::second;
  if (op.kind == l2) of = RowResults::Of::root_of_second;
  const double unit =
      op.unit(c.input().quantization.scale, element_count(shape) / element_count(c.output().shape));
  const Multiplier to_output = Multiplier::of(unit / c.workload.result_scale(c.step));
  const auto summary = [=](const RowBlock& b) {
    return RowResults{b.rows.rows, b.rows.state, of, to_output, finish_of(c.workload, c.step),
                      b.results};
  };
  return lower_row_passes(c, {row_axes(shape, op.reduced(shape.size())), {gather}, summary});
}

Lowering lower(const ArgMax& op, StepContext c) { return lower_extreme_index(op, false, c); }
Lowering lower(const ArgMin& op, StepContext c) { return lower_extreme_index(op, true, c); }

}  // namespace packsim
