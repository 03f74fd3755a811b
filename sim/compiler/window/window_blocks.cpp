#include "sim/compiler/window/window_blocks.h"

#include <algorithm>

#include "sim/compiler/window/block_slides.h"

namespace packsim {

WindowBlocks::WindowBlocks(const WindowTask& task, const Pitches& pitches, Emitter& emitter)
    : task_(task),
      shape_(task.shape),
      pitches_(pitches),
      emitter_(emitter),
      weights_(fetched_weights(task)),
      product_(full_block(shape_, task.mapping)) {}

Range WindowBlocks::filters_of(const Portion& p) const {
  return {p.groups.first * shape_.filters + p.z.first, p.groups.count * p.z.count};
}

Box WindowBlocks::output_box(const Portion& p) const {
  const Range filters = filters_of(p);
  return {.origin = {p.batch.first, p.y.first, p.x.first, filters.first},
          .extent = {p.batch.count, p.y.count, p.x.count, filters.count}};
}

// A block of results with the padding of its rows.
Dims WindowBlocks::padded_results(const Box& box) const {
  Dims extent = box.extent;
  extent[3] = std::max(extent[3], pitches_.outputs.result_row);
  return extent;
}

Dims WindowBlocks::result_strides(const Box& box) const {
  return dense_strides(padded_results(box), task_.output.element);
}

Windows WindowBlocks::windows_of(const Portion& portion, const Reduction& part) const {
  return {.images = portion.batch.count,
          .rows = narrowed(shape_.rows, portion.y, part.kernel_y),
          .columns = narrowed(shape_.columns, portion.x, part.kernel_x),
          .groups = portion.groups.count,
          .channels = part.w.count};
}

// The kernel's rows and columns as they lie in the bank.
std::pair<Index, Index> WindowBlocks::stored_kernel(const Reduction& part) const {
  if (!product_.weights_transformed) return {part.kernel_y.count, part.kernel_x.count};
  return {shape_.winograd_tile + 2, shape_.winograd_tile + 2};
}

Product::ByFilter WindowBlocks::weight_pitches(const Portion& portion,
                                               const Reduction& part) const {
  const auto [rows, columns] = stored_kernel(part);
  return pitches_.weights.of(rows * columns, shape_.weight_channels(part.w.count), portion.z.count);
}

std::optional<Probe> WindowBlocks::final_probe(const Box& box, Address results) const {
  if (shape_.result_to_dram && !task_.join) return std::nullopt;
  return Probe{task_.final_result, box, results, result_strides(box)};
}

void WindowBlocks::load_weights(const Portion& portion, const Reduction& part, WeightPlaces to,
                                int copies, int engine_interval) const {
  const Range filters = filters_of(portion);
  const auto [rows, columns] = stored_kernel(part);
  const Dims origin{part.kernel_y.first, part.kernel_x.first, shape_.weight_channels(part.w.first),
                    filters.first};
  const Dims extent{rows, columns, shape_.weight_channels(part.w.count), filters.count};
  Transfer load{.view = weights_,
                .box = {shape_.in_weight_order(origin), shape_.in_weight_order(extent)},
                .block = {Buffer::weight, to.weights},
                .copies = copies,
                .engine_interval = engine_interval};
  if (shape_.by_filter) {
    const Product::ByFilter pitch = weight_pitches(portion, part);
    const Bytes size = weights_.element;
    load.strides = {pitch.filter * size, columns * pitch.tap * size, pitch.tap * size, size};
  } else if (const Index row = pitches_.weights.row; row != 0) {
    // In the order of a filter in DRAM, so that its weights are one long run.
    load.strides = {columns * row, row, rows * columns * row, 1};
  }
  if (task_.offsets) load.view.base += task_.offsets(portion.batch.first)[1];
  emitter_.emit(portion.engine, load);
  if (!shape_.zero_points) return;
  load.view = task_.zero_points;
  load.box = {.origin = {0, 0, 0, filters.first}, .extent = {1, 1, 1, filters.count}};
  load.block.address = to.zero_points;
  load.strides = {};
  emitter_.emit(portion.engine, load);
}

void WindowBlocks::load_parameters(int engine, Range filters, const ResultPlaces& to) const {
  const Box box{.origin = {0, 0, 0, filters.first}, .extent = {1, 1, 1, filters.count}};
  if (shape_.bias) emitter_.load(engine, task_.bias, box, {.address = to.bias});
  if (shape_.multipliers)
    emitter_.load(engine, task_.multipliers, box, {.address = to.multipliers});
}

void WindowBlocks::multiply(const Portion& portion, const PlacedInput& input, const Reduction& part,
                            Range channels, WeightPlaces weights, Address sums,
                            bool accumulate) const {
  Product product = product_;
  product.windows = input.windows;
  product.windows.images *= shape_.planes();
  product.filters = portion.z.count;
  product.input = input.source;
  product.sums = sums;
  product.sum_strides = {pitches_.outputs.sum_row, portion.z.count};
  product.accumulate = accumulate;
  if (shape_.diagonal) {
    const Triangle triangle = shape_.triangle().block(portion.x, channels);
    if (triangle.count() < portion.x.count * channels.count)
      product.mask = {Axis::channels, triangle.diagonal()};
  }

  product.weights = product.weights_transformed ? Source{.type = Type::uint8} : task_.weight_values;
  product.weights.place = {Buffer::weight, weights.weights};
  const Index skipped_channels = channels.first - part.w.first;
  if (shape_.by_filter) {
    product.by_filter = weight_pitches(portion, part);
    product.weights.place.address += skipped_channels;
  } else if (const Index row = pitches_.weights.row; row != 0) {
    product.weight_tap = row;
    product.weight_strides = {input.windows.taps() * row, portion.z.count};
    product.weights.place.address += skipped_channels * row;
  } else {
    product.weights.place.address += skipped_channels * portion.z.count;
  }
  if (shape_.zero_points) product.zero_points = weights.zero_points;
  emit_by_sequences(portion, product, {.kept = input.kept});
}

// On a ragged batch without fused_tokens, each sequence's rows are a command of their own.
void WindowBlocks::emit_by_sequences(const Portion& portion, const Product& product,
                                     const Remarks& remarks) const {
  if (!task_.sequences) return emitter_.emit(portion.engine, product, remarks);
  const Ragged& batch = *task_.sequences;
  for (Range rows{portion.x.first, 0}; rows.end() < portion.x.end();) {
    rows = task_.fused_tokens ? portion.x
                              : batch.slot(batch.sequence_at(rows.end())).within(portion.x);
    const auto emit = [&](Product part) {
      part.windows.columns =
          narrowed(part.windows.columns, {rows.first - portion.x.first, rows.count}, {0, 1});
      part.sums += 4 * (rows.first - portion.x.first) * part.resolved(part.sum_strides).row;
      part.tokens = {.real = part.windows.images * batch.tokens_in(rows)};
      emitter_.emit(portion.engine, part, remarks);
    };
    // The sums of a command's two planes follow each other, which those of some rows do not.
    if (rows == portion.x || !product.has_planes()) {
      emit(product);
    } else {
      for (const bool high : {false, true}) emit(product.plane(high));
    }
  }
}

void WindowBlocks::pool(const Portion& portion, const PlacedInput& input,
                        const ResultPlaces& places, bool first, bool last) const {
  emitter_.emit(portion.engine,
                PoolWindows{.windows = input.windows,
                            .input = input.source,
                            .average = task_.average,
                            .first = first,
                            .last = last,
                            .partial = places.sums,
                            .divisor = {counted(shape_.rows, task_.count_padding, portion.y),
                                        counted(shape_.columns, task_.count_padding, portion.x)},
                            .results = places.results,
                            .rescaling = task_.rescaling},
                {.probe = last ? final_probe(output_box(portion), places.results) : std::nullopt,
                 .kept = input.kept});
}

void WindowBlocks::requantise(int engine, const Box& box, const ResultPlaces& places) const {
  Requantise r = task_.requantise;
  r.columns = box.extent[3];
  r.rows = volume(box.extent) / r.columns;
  r.sums = places.sums;
  if (shape_.bias) r.bias = places.bias;
  if (shape_.multipliers) r.multipliers = places.multipliers;
  r.results = places.results;
  r.sum_pitch = pitches_.outputs.sum_row;
  r.result_pitch = pitches_.outputs.result_row;
  if (!shape_.residual) return emitter_.emit(engine, r, {final_probe(box, r.results)});

  const Place residual{.address = places.residual};
  emitter_.load(engine, task_.residual, box, residual, result_strides(box));
  emitter_.emit(engine, r, {Probe{task_.unfused_result, box, r.results, result_strides(box)}});
  // The addition streams through the rows' padding too.
  Combine add = task_.addition;
  add.extent = padded_results(box);
  add.extents = {add.extent, add.extent};
  add.operands[task_.residual_side].place = residual;
  add.operands[1 - task_.residual_side].place = {.address = r.results};
  add.results = r.results;
  emitter_.emit(engine, add, {final_probe(box, r.results)});
}

void WindowBlocks::store(int engine, const Box& box, Address results) const {
  if (!task_.join) return emitter_.store(engine, results, task_.output, box, result_strides(box));
  if (std::optional<Combine> rescale = task_.join->rescaling) {
    rescale->extent = rescale->extents[0] = padded_results(box);
    rescale->operands[0].place = {.address = results};
    rescale->results = results;
    emitter_.emit(engine, *rescale);
  }
  Box in_whole = box;
  for (int axis = 0; axis < 4; ++axis) in_whole.origin[axis] += task_.join->origin[axis];
  emitter_.store(engine, results, task_.join->whole, in_whole, result_strides(box));
}

}  // namespace packsim
