#include "sim/compiler/window/block_layout.h"

#include <algorithm>

#include "sim/program/macros.h"
#include "sim/program/sections.h"

namespace packsim {
namespace {

// A pool reads, and the transposer writes, runs of neighbouring positions.
Pitches::Input plain_input_pitches(const Config& config, Index channels) {
  if (!config.has_macros()) return {};
  return {.position = odd_words(channels, config.macros(Buffer::input).word)};
}

bool fits_an_input_bank(const Config& config, const Pitches::Input& pitches, const Dims& extent) {
  return extent[0] * pitches.strides(extent)[0] <= config.bank_bytes(Buffer::input);
}

// Unless DRAM has a position's results together, a store reads a short run of each of several.
Index result_pitch(const Config& config, const WindowShape& shape, Index filters) {
  const View& output = shape.output;
  const bool in_rows = !output.blocked() && output.stride[3] == output.element;
  if (shape.pool || in_rows) return 0;
  const Bytes run = std::max(config.macros(Buffer::input).word, output.element);
  const Bytes dense = filters * output.element;
  const Index wanted = ceil_div(config.transposer_bytes, run);
  const MacroSet macros = config.macros(Buffer::accumulator);
  if (run > macros.word || runs_at_once(macros, dense, run, run | dense, wanted) == wanted)
    return 0;
  return odd_words(dense, run) / output.element;
}

// If DRAM has each filter's weights together and the engine wants each channel's, the transposer
// writes a few filters into each of several rows at once.
Index turned_weight_row(const Config& config, const WindowShape& shape, Index filters) {
  const bool turned =
      !shape.by_filter && !shape.packed_weights && shape.weights.stride[3] != shape.weights.element;
  return turned ? odd_words(filters, config.macros(Buffer::weight).word) : 0;
}

}  // namespace

BlockBytes::BlockBytes(const WindowShape& shape, const Mapping& m, const Pitches& pitches) {
  const Index filters = m.groups * m.z;
  const Index positions = m.batch * m.y * m.x;
  const Pitches::Outputs& rows = pitches.outputs;
  const Index outputs = positions * std::max(rows.result_row, filters);
  const bool whole_window = m.kernel_y == shape.rows.kernel && m.kernel_x == shape.columns.kernel;
  const Bytes sums = shape.pool && whole_window
                         ? 0
                         : 4 * shape.planes() * positions * std::max(rows.sum_row, filters);
  multipliers = rows.results != 0 ? rows.results : sums;
  bias = multipliers + filters * shape.multiplier_bytes();
  results = bias + filters * shape.bias_bytes();
  // The transposer moves whole words of a padded block.
  if (rows.results != 0) results = round_up(results, rows.alignment);
  residual = results + outputs * shape.output.element;
  bank[Buffer::accumulator] = residual + (shape.residual ? outputs * shape.output.element : 0);
  // The sums must stay in their own section.
  if (sums > multipliers) bank[Buffer::accumulator] = INT64_MAX;
  if (!shape.input_on_chip) {
    bank[Buffer::input] = shape.planes() * m.batch * input_span(shape.rows, m.y, m.kernel_y) *
                          pitches.input.line(input_span(shape.columns, m.x, m.kernel_x),
                                             stored_channels(shape, m.groups * m.w));
  }
  if (shape.pool) return;
  zero_points =
      std::max({volume(weight_block(shape, m)), filters * pitches.weights.filter,
                m.kernel_y * m.kernel_x * shape.weight_channels(m.w) * pitches.weights.row}) *
      (uses_transformed_weights(shape, m) ? 2 : 1);
  bank[Buffer::weight] = zero_points + (shape.zero_points ? filters : 0);
}

bool BlockBytes::fits(const Config& config) const {
  return std::all_of(kBuffers.begin(), kBuffers.end(),
                     [&](Buffer buffer) { return bank[buffer] <= config.bank_bytes(buffer); });
}

Pitches padded_pitches(const Config& config, const WindowShape& shape, const Mapping& m) {
  if (!config.has_macros()) return {};
  const Index channels = stored_channels(shape, m.groups * m.w);
  Pitches pitches;
  if (shape.pool) {
    pitches.input = plain_input_pitches(config, channels);
  } else {
    pitches = pitches_for(config, full_block(shape, m), channels, !shape.packed_weights);
    pitches.weights.row = turned_weight_row(config, shape, m.groups * m.z);
    pitches.outputs.results = results_section(config);
    pitches.outputs.alignment = config.macros(Buffer::accumulator).word;
  }
  pitches.outputs.result_row = result_pitch(config, shape, m.groups * m.z);
  const Dims whole_input{shape.images, shape.rows.input, shape.columns.input, channels};
  if (shape.input_on_chip && !fits_an_input_bank(config, pitches.input, whole_input))
    pitches.input = {};
  return pitches;
}

Pitches pitches_of(const Config& config, const WindowShape& shape, const Mapping& m) {
  Pitches pitches = padded_pitches(config, shape, m);
  const auto overflows = [&](Buffer buffer) {
    return BlockBytes(shape, m, pitches).bank[buffer] > config.bank_bytes(buffer);
  };
  if (overflows(Buffer::input)) pitches.input = {};
  if (overflows(Buffer::weight)) pitches.weights = {};
  // Sharing a section costs less than a conflict in every beat.
  if (overflows(Buffer::accumulator)) pitches.outputs.results = 0;
  if (overflows(Buffer::accumulator)) pitches.outputs = {};
  return pitches;
}

Dims plain_kept_strides(const Config& config, const Dims& extent) {
  const Pitches::Input padded = plain_input_pitches(config, extent[3]);
  return (fits_an_input_bank(config, padded, extent) ? padded : Pitches::Input{}).strides(extent);
}

}  // namespace packsim
