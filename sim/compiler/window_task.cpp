#include "sim/compiler/window_task.h"

#include "models/workload/shapes.h"
#include "sim/compiler/arithmetic.h"

namespace packsim {
namespace {

View without_address(View view) {
  view.tensor = 0;
  view.base = 0;
  return view;
}

// The operand's Tensor along the axes of `stored`, its view in DRAM.
View logical_view(const Layout& layout, OperandId id, const View& stored) {
  View view = stored.blocked() ? layout[id].logical : without_address(stored);
  view.tensor = static_cast<Index>(id);
  return view;
}

void set_maps(WindowTask& task, const Window& window, const Workload& workload, const Step& step,
              const Layout& layout) {
  const Shape& input = workload.input(step).shape;
  const auto [rows, columns] = slides(window, input);
  task.job.images = input[0];
  task.job.rows = rows;
  task.job.columns = columns;
  task.input = layout[step.inputs[0]].stored;
  task.output = layout[step.output].stored;
}

void set_matrices(WindowTask& task, Index images, const MatmulShape& size, const Step& step,
                  const Layout& layout) {
  task.job.images = images;
  task.job.columns = {.input = size.m, .output = size.m};
  task.job.channels = size.k;
  task.job.filters = size.n;
  task.input = layout.matrix(step.inputs[0], size.m, size.k);
  task.output = layout.matrix(step.output, size.m, size.n);
  task.output.extent[0] = images;
  if (images > 1) task.output.stride[0] = size.m * task.output.stride[2];
}

void set_matmul(WindowTask& task, const Workload& workload, const Step& step,
                const Layout& layout) {
  MatmulShape size = matmul_shape(workload.input(step).shape, workload.input(step, 1).shape);
  task.weights = layout.matrix(step.inputs[1], size.k, size.n);
  if (const auto triangle = triangle_of(step.op, workload.input(step).shape))
    task.job.diagonal = triangle->diagonal();
  if (element_count(task.job.diagonal ? size.batch : size.b_batch) == 1) {
    size.m *= element_count(size.batch);
    return set_matrices(task, 1, size, step, layout);
  }
  set_matrices(task, element_count(size.batch), size, step, layout);
  task.job.weights_per_image = true;
  task.offsets = [size](Index image) {
    const Shape at = coordinates(size.batch, image);
    Index a = 0;
    Index b = 0;
    for (std::size_t axis = 0; axis < at.size(); ++axis) {
      a = a * size.a_batch[axis] + at[axis] % size.a_batch[axis];
      b = b * size.b_batch[axis] + at[axis] % size.b_batch[axis];
    }
    return std::array{a * size.m * size.k, b * size.k * size.n};
  };
}

void set_requantisation(WindowTask& task, const Workload& workload, const Step& step,
                        Layout& layout) {
  const OperandId id = step.weights ? *step.weights : step.inputs[1];
  const Operand& weights = workload.operands[id];
  const Quantization& output = workload.output(step).quantization;
  const Index filters = task.job.groups * task.job.filters;
  const auto to_steps = [&](Index filter) {
    return Multiplier::of(workload.input(step).quantization.scale * weights.scale(filter) /
                          output.scale);
  };
  task.weight_values = source_of(weights);
  task.requantise = {.to_steps = to_steps(0), .finish = finish_of(workload, step)};
  if (step.bias) {
    task.job.bias = true;
    task.bias = layout.matrix(*step.bias, 1, filters);
  }
  if (!weights.filter_scales.empty() && output.type != Type::int32) {
    task.job.multipliers = true;
    task.multipliers = layout.add_table(id, filters, sizeof(Multiplier));
    std::vector<Byte>& table = task.tables[task.multipliers.base];
    table.resize(filters * sizeof(Multiplier));
    for (Index filter = 0; filter < filters; ++filter)
      write_as(table.data(), filter, to_steps(filter));
  }
  if (task.job.zero_points) {
    task.zero_points = layout.add_table(id, filters, 1);
    task.tables[task.zero_points.base].assign(weights.filter_zero_points.begin(),
                                              weights.filter_zero_points.end());
  }
}

}  // namespace

WindowTask make_window_task(const Workload& workload, const Step& step, Layout& layout,
                            const Config& config) {
  WindowTask task{.sequences = step.sequences,
                  .fused_tokens = step.techniques.fused_tokens,
                  .input_values = source_of(workload.input(step))};
  Job& job = task.job;
  job.zero_points = step.weights && !workload.operands[*step.weights].filter_zero_points.empty();
  const Shape& input = workload.input(step).shape;
  if (const auto* conv = std::get_if<Conv>(&step.op)) {
    set_maps(task, conv->window, workload, step, layout);
    job.groups = conv->groups;
    job.channels = input[1] / conv->groups;
    job.filters = conv->filters / conv->groups;
    if (winograd_obstacle(config, job).empty()) job.winograd_tile = config.engine.winograd_tile();
    if (job.winograd_tile != 0 && config.engine.transforms_ahead()) {
      job.transformed_ahead = true;
      task.transformed = transformed_weights(job);
      const View room = layout.add_table(step.weights.value(), volume(task.transformed.extent), 2);
      task.transformed.tensor = room.tensor;
      task.transformed.base = room.base;
    }
  } else if (const auto* pool = std::get_if<Pool>(&step.op)) {
    set_maps(task, pool->window, workload, step, layout);
    job.pool = true;
    job.groups = input[1];
    task.average = pool->average;
    task.count_padding = pool->count_padding;
  } else if (const auto* linear = std::get_if<Linear>(&step.op)) {
    const Index rows = element_count(input) / input.back();
    set_matrices(task, 1, {.m = rows, .k = input.back(), .n = linear->features}, step, layout);
  } else {
    set_matmul(task, workload, step, layout);
  }
  if (step.weights) {
    task.weights = layout[*step.weights].stored;
    job.packed_weights = config.dram.blocked();
  }
  if (!job.pool) set_requantisation(task, workload, step, layout);
  job.input = without_address(task.input);
  job.weights = without_address(task.weights);
  job.output = without_address(task.output);
  task.final_result = logical_view(layout, step.output, task.output);
  return task;
}

View fetched_weights(const WindowTask& task) {
  View view = uses_transformed_weights(task.job, task.mapping) ? task.transformed : task.weights;
  if (task.job.packed_weights) view.block = weight_block(task.job, task.mapping);
  return view;
}

void fuse_addition(WindowTask& task, const Workload& workload, const Step& step, const Step& add,
                   const Layout& layout) {
  const auto view_of = [&](OperandId id) {
    if (is_any<Conv>(step.op)) return layout[id].stored;
    return layout.strided(id, task.output.extent, task.output.stride);
  };
  task.residual_side = add.inputs[0] == step.output ? 1 : 0;
  task.residual = view_of(add.inputs[task.residual_side]);
  task.output = view_of(add.output);
  task.addition = combine_of(workload, add);
  task.unfused_result = task.final_result;
  task.final_result = logical_view(layout, add.output, task.output);
  task.job.residual = true;
  task.job.output = without_address(task.output);
}

}  // namespace packsim
