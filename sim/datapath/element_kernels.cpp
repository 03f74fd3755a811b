// Requantisation, elementwise operations and pools. Highway compiles this file once for each
// instruction set, and the compiler vectorises the plain loops for it.
#include <algorithm>
#include <vector>

#include "sim/datapath/dispatch.h"
#include "sim/datapath/kernels.h"
#include "sim/datapath/scaling.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/datapath/element_kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "sim/datapath/pack_vectors.h"

HWY_BEFORE_NAMESPACE();
namespace packsim::HWY_NAMESPACE {
namespace {

constexpr Index kChunk = 1024;

// `count` elements of a Combine, of which each operand is either a run or one element.
void combine_run(const Combine& c, std::array<const Byte*, 2> from, std::array<bool, 2> runs,
                 Index count, Byte* results, const TableEntries& table) {
  std::array<std::array<std::int32_t, kChunk>, 2> values;
  auto& [a, b] = values;
  for (Index done = 0; done < count; done += kChunk) {
    const Index size = std::min(kChunk, count - done);
    for (int side = 0; side < c.operand_count(); ++side) {
      const Centring centred(c.operands[side]);
      if (runs[side]) {
        for (Index i = 0; i < size; ++i) values[side][i] = centred(from[side][done + i]);
      } else {
        std::fill_n(values[side].begin(), size, centred(*from[side]));
      }
    }
    if (c.kind == Combine::Kind::add) {
      for (Index i = 0; i < size; ++i) a[i] = a[i] * c.scales.weight_a + b[i] * c.scales.weight_b;
    } else if (c.kind == Combine::Kind::multiply) {
      for (Index i = 0; i < size; ++i) a[i] *= b[i];
    }
    finish_all(std::span(a).first(size), c.scales.to_output, c.finish, results + done, &table);
  }
}

void combine_triangle(const Combine& c, std::array<const Byte*, 2> from, Byte* results,
                      const TableEntries& table) {
  const Triangle triangle(c.extent[2], c.extent[3], c.diagonal.value());
  std::fill_n(results, volume(c.extent), static_cast<Byte>(c.finish(0, {}, &table)));
  for (Index line = 0; line < volume(c.extent) / c.extent[3]; ++line) {
    const Range held = triangle.columns_of({line % c.extent[2], 1});
    const Index at = line * c.extent[3] + held.first;
    combine_run(c, {from[0] + at, from[1] + at}, {true, true}, held.count, results + at, table);
  }
}

}  // namespace

// Sums wrap: this file is built with -fwrapv.
void requantise(const Requantise& r, Buffers& buffers) {
  const Index columns = r.columns;
  std::vector<std::int32_t> bias(columns);
  if (r.bias) std::memcpy(bias.data(), buffers.accumulators(*r.bias), 4 * columns);
  const Index rows_at_once = ceil_div(kChunk, columns);
  const Bytes size = size_of(r.finish.type);
  std::vector<std::int32_t> values(rows_at_once * columns);
  std::vector<Byte> finished(rows_at_once * columns * size);
  for (Index top = 0; top < r.rows; top += rows_at_once) {
    const Index rows = std::min(rows_at_once, r.rows - top);
    const Index count = rows * columns;
    for (Index row = 0; row < rows; ++row) {
      const std::int32_t* sums = buffers.sums(r.sums) + (top + row) * r.sum_row();
      for (Index c = 0; c < columns; ++c) values[row * columns + c] = sums[c] + bias[c];
    }
    Byte* const results = finished.data();
    if (r.keeps_sums()) {
      std::memcpy(results, values.data(), 4 * count);
    } else if (r.multipliers) {
      const Byte* table = buffers.accumulators(*r.multipliers);
      for (Index row = 0; row < count; row += columns) {
        for (Index c = 0; c < columns; ++c)
          results[row + c] = static_cast<Byte>(
              r.finish(values[row + c], read_as<Multiplier>(table, c), &buffers.table()));
      }
    } else {
      finish_all(std::span(values).first(count), r.to_output, r.finish, results, &buffers.table());
    }
    for (Index row = 0; row < rows; ++row) {
      std::memcpy(buffers.accumulators(r.results + (top + row) * r.result_row() * size),
                  results + row * columns * size, columns * size);
    }
  }
}

void combine(const Combine& c, Buffers& buffers) {
  const std::array<const Byte*, 2> base{buffers.at(c.operands[0].place),
                                        buffers.at(c.operands[1].place)};
  Byte* results = buffers.accumulators(c.results);
  if (c.diagonal) return combine_triangle(c, base, results, buffers.table());
  const bool unary = c.kind == Combine::Kind::rescale;
  if (c.extents[0] == c.extent && (unary || c.extents[1] == c.extent)) {
    return combine_run(c, base, {true, true}, volume(c.extent), results, buffers.table());
  }
  for (Index line = 0; line < volume(c.extent) / c.extent[3]; ++line) {
    const std::array<Index, 3> at{line / c.extent[2] / c.extent[1],
                                  line / c.extent[2] % c.extent[1], line % c.extent[2]};
    std::array<const Byte*, 2> from = base;
    for (int side = 0; side < 2; ++side) {
      const Dims strides = dense_strides(c.extents[side], 1);
      for (int a = 0; a < 3; ++a) from[side] += c.extents[side][a] > 1 ? at[a] * strides[a] : 0;
    }
    combine_run(c, from, {c.extents[0][3] > 1, c.extents[1][3] > 1}, c.extent[3],
                results + line * c.extent[3], buffers.table());
  }
}

void pool(const PoolWindows& p, Buffers& buffers) {
  const Index channels = p.windows.groups;
  const std::int32_t zero_point = p.input.zero_point;
  std::vector<std::int32_t> states(p.windows.positions() * channels,
                                   p.average ? 0 : lowest(p.input.type) - zero_point);
  if (!p.first) std::copy_n(buffers.sums(p.partial), states.size(), states.begin());
  fold_windows(
      p.windows, p.input, buffers.at(p.input.place), states.data(), channels,
      [average = p.average](auto /*tag*/, auto state, auto values, Index /*tap*/, Index /*channel*/)
          HWY_ATTR { return average ? hn::Add(state, values) : hn::Max(state, values); });
  if (!p.last) return void(std::ranges::copy(states, buffers.sums(p.partial)));
  const Patch patch = p.windows.patch();
  for (Index i = 0; p.average && i < patch.positions(); ++i) {
    const Index count = divisor_of(p, i);
    const std::span<std::int32_t> sums = std::span(states).subspan(i * channels, channels);
    if (const auto& to = p.rescaling) {
      finish_all(sums, to->to_output.divided_by(count), to->finish,
                 buffers.accumulators(p.results) + i * channels);
    } else {
      for (std::int32_t& sum : sums) sum = static_cast<std::int32_t>(divide_rounded(sum, count));
    }
  }
  if (p.rescaling) return;
  std::transform(states.begin(), states.end(), buffers.accumulators(p.results),
                 [=](std::int32_t value) { return static_cast<Byte>(value + zero_point); });
}

}  // namespace packsim::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace packsim {

void apply(const Requantise& action, Buffers& buffers) {
  if (action.planes || (is_wide(action.finish.type) && !action.keeps_sums()))
    return requantise_by_elements(action, buffers);
  PACKSIM_DISPATCH(requantise)(action, buffers);
}
void apply(const Combine& action, Buffers& buffers) {
  using enum Combine::Kind;
  const bool usual = action.kind == rescale || action.kind == add || action.kind == multiply;
  if (!usual || action.reads_wide() || is_wide(action.finish.type))
    return combine_by_elements(action, buffers);
  PACKSIM_DISPATCH(combine)(action, buffers);
}
void apply(const PoolWindows& action, Buffers& buffers) {
  if (is_wide(action.input.type) || is_wide(action.result_type()))
    return pool_by_elements(action, buffers);
  PACKSIM_DISPATCH(pool)(action, buffers);
}

}  // namespace packsim
#endif
