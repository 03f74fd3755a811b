#include "sim/compiler/window/window_task.h"

#include "sim/compiler/emit/arithmetic.h"
#include "sim/program/schedule.h"

namespace packsim {
namespace {

View without_address(View view) {
  view.tensor = 0;
  view.base = 0;
  return view;
}

WindowTask begin_task(const TaskContext& c) {
  WindowTask task{.sequences = c.step.sequences,
                  .fused_tokens = c.step.techniques.fused_tokens,
                  .input_values = source_of(c.workload.input(c.step))};
  task.shape.by_filter = takes_weights_by_filter(c.config);
  if (!c.step.weights) return task;
  const Operand& weights = c.workload.operands[*c.step.weights];
  Shape stored = weights.shape;
  if (weights.groups) task.shape.weight_group = weights.groups->size;
  stored[1] = task.shape.weight_channels(stored[1]);
  task.weights =
      c.layout.as_filters(*c.step.weights, stored, task.shape.in_weight_order(Dims{2, 3, 1, 0}));
  task.shape.packed_weights = c.config.dram.blocked() && !c.step.shares_parameters;
  task.shape.zero_points = !weights.filter_zero_points.empty();
  return task;
}

WindowTask end_task(WindowTask task, const TaskContext& c) {
  task.shape.input = without_address(task.input);
  task.shape.weights = without_address(task.weights);
  task.shape.output = without_address(task.output);
  task.final_result = logical_view(c.layout, c.step.output, task.output);
  task.kept_strides = plain_kept_strides(c.config, task.output.extent);
  return task;
}

void set_maps(WindowTask& task, const Window& window, const TaskContext& c) {
  const Shape& input = c.workload.input(c.step).shape;
  const auto [rows, columns] = slides(window, input);
  task.on_maps = true;
  task.shape.images = input[0];
  task.shape.rows = rows;
  task.shape.columns = columns;
  task.input = c.layout[c.step.inputs[0]].stored;
  task.output = c.layout[c.step.output].stored;
}

// A matrix is a map of one row, with a column for each of its rows.
void set_matrices(WindowTask& task, Index images, const MatmulShape& size, const TaskContext& c) {
  task.shape.images = images;
  task.shape.columns = {.input = size.m, .output = size.m};
  task.shape.channels = size.k;
  task.shape.filters = size.n;
  task.input = c.layout.matrix(c.step.inputs[0], size.m, size.k);
  task.output = c.layout.matrix(c.step.output, size.m, size.n);
  task.output.extent[0] = images;
  if (images > 1) task.output.stride[0] = size.m * task.output.stride[2];
}

// Each product of the batch is an image, with weights of its own.
void set_batch_of_matrices(WindowTask& task, const MatmulShape& size, const TaskContext& c) {
  set_matrices(task, element_count(size.batch), size, c);
  task.shape.weights_per_image = true;
  task.offsets = [size, element = task.input.element](Index image) {
    const Shape at = coordinates(size.batch, image);
    Index a = 0;
    Index b = 0;
    for (std::size_t axis = 0; axis < at.size(); ++axis) {
      a = a * size.a_batch[axis] + at[axis] % size.a_batch[axis];
      b = b * size.b_batch[axis] + at[axis] % size.b_batch[axis];
    }
    return std::array{a * size.m * size.k * element, b * size.k * size.n};
  };
}

void offer_winograd(WindowTask& task, const TaskContext& c) {
  WindowShape& shape = task.shape;
  shape.input = without_address(task.input);
  if (!winograd_obstacle(c.config, shape).empty()) return;
  shape.winograd_tile = c.config.engine.winograd_tile();
  if (!c.config.engine.transforms_ahead()) return;
  shape.transformed_ahead = true;
  task.transformed = transformed_weights(shape);
  const View room = c.layout.add_table(c.step.weights.value(), volume(task.transformed.extent), 2);
  task.transformed.tensor = room.tensor;
  task.transformed.base = room.base;
}

void set_requantisation(WindowTask& task, const TaskContext& c) {
  const Workload& workload = c.workload;
  const Step& step = c.step;
  const OperandId id = step.weights ? *step.weights : step.inputs[1];
  const Operand& weights = workload.operands[id];
  const Index filters = task.shape.groups * task.shape.filters;
  const auto to_output = [&](Index filter) {
    return Multiplier::of(workload.input(step).quantization.scale * weights.scale(filter) /
                          workload.result_scale(step));
  };
  task.weight_values = source_of(weights);
  task.requantise = requantising(workload, step);
  task.requantise.to_output = to_output(0);
  if (step.bias) {
    task.shape.bias = true;
    task.bias = c.layout.matrix(*step.bias, 1, filters);
  }
  if (!weights.filter_scales.empty() && !task.requantise.keeps_sums()) {
    task.shape.multipliers = true;
    task.multipliers = c.layout.add_table(id, filters, sizeof(Multiplier));
    std::vector<Byte>& table = task.tables[task.multipliers.base];
    table.resize(filters * sizeof(Multiplier));
    for (Index filter = 0; filter < filters; ++filter)
      write_as(table.data(), filter, to_output(filter));
  }
  if (task.shape.zero_points) {
    task.zero_points = c.layout.add_table(id, filters, 1);
    task.tables[task.zero_points.base].assign(weights.filter_zero_points.begin(),
                                              weights.filter_zero_points.end());
  }
}

WindowTask product_of_inputs(std::optional<Diagonal> diagonal, const TaskContext& c) {
  WindowTask task = begin_task(c);
  MatmulShape size =
      matmul_shape(c.workload.input(c.step, 0).shape, c.workload.input(c.step, 1).shape);
  task.weights = task.shape.in_weight_order(c.layout.matrix(c.step.inputs[1], size.k, size.n));
  task.shape.diagonal = diagonal;
  // Matrices that share the second input are one tall matrix, unless each is a triangle.
  if (element_count(diagonal ? size.batch : size.b_batch) == 1) {
    size.m *= element_count(size.batch);
    set_matrices(task, 1, size, c);
  } else {
    set_batch_of_matrices(task, size, c);
  }
  set_requantisation(task, c);
  return end_task(task, c);
}

WindowTask pool_task(const Pool& op, bool average, const TaskContext& c) {
  WindowTask task = begin_task(c);
  set_maps(task, op.window, c);
  task.shape.pool = true;
  task.shape.groups = c.workload.input(c.step).shape[1];
  task.average = average;
  task.count_padding = op.count_padding;
  task.rescaling = pool_rescaling(c.workload, c.step);
  return end_task(task, c);
}

}  // namespace

WindowTask window_task(const Conv& op, const TaskContext& c) {
  WindowTask task = begin_task(c);
  set_maps(task, op.window, c);
  task.shape.groups = op.groups;
  task.shape.channels = c.workload.input(c.step).shape[1] / op.groups;
  task.shape.filters = op.filters / op.groups;
  offer_winograd(task, c);
  set_requantisation(task, c);
  return end_task(task, c);
}

WindowTask window_task(const Linear& op, const TaskContext& c) {
  WindowTask task = begin_task(c);
  const Shape& input = c.workload.input(c.step).shape;
  const Index rows = element_count(input) / input.back();
  set_matrices(task, 1, {.m = rows, .k = input.back(), .n = op.features}, c);
  set_requantisation(task, c);
  return end_task(task, c);
}

WindowTask window_task(const Matmul& /*op*/, const TaskContext& c) {
  return product_of_inputs(std::nullopt, c);
}

WindowTask window_task(const Trmm& op, const TaskContext& c) {
  return product_of_inputs(op.triangle_of(c.workload.input(c.step).shape).diagonal(), c);
}

WindowTask window_task(const MaxPool& op, const TaskContext& c) { return pool_task(op, false, c); }

WindowTask window_task(const AvgPool& op, const TaskContext& c) { return pool_task(op, true, c); }

View logical_view(const Layout& layout, OperandId id, const View& stored) {
  View view = stored.blocked() ? layout[id].logical : without_address(stored);
  view.tensor = static_cast<Index>(id);
  return view;
}

View fetched_weights(const WindowTask& task) {
  View view = uses_transformed_weights(task.shape, task.mapping) ? task.transformed : task.weights;
  if (task.shape.packed_weights) view.block = weight_block(task.shape, task.mapping);
  return view;
}

void fuse_addition(WindowTask& task, const Workload& workload, const Step& step, const Step& add,
                   const Layout& layout) {
  const auto view_of = [&](OperandId id) {
    if (task.on_maps) return layout[id].stored;
    Dims elements = task.output.stride;
    for (Index& stride : elements) stride /= task.output.element;
    return layout.strided(id, task.output.extent, elements);
  };
  task.residual_side = add.inputs[0] == step.output ? 1 : 0;
  task.residual = view_of(add.inputs[task.residual_side]);
  task.output = view_of(add.output);
  task.addition = addition(workload, add);
  task.unfused_result = task.final_result;
  task.final_result = logical_view(layout, add.output, task.output);
  task.shape.residual = true;
  task.shape.output = without_address(task.output);
}

}  // namespace packsim
