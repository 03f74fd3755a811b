// The vector unit's commands that take little of a run's time, an element at a time.
#include "sim/datapath/kernels.h"

namespace packsim {
namespace {

// One operand of a Combine, less its zero point.
class ElementReader {
 public:
  ElementReader(const Combine& c, int side, Buffers& buffers)
      : source_(c.operands[side]),
        bytes_(buffers.at(source_.place)),
        strides_(dense_strides(c.extents[side], 1)) {
    for (int axis = 0; axis < 4; ++axis) {
      if (c.extents[side][axis] == 1) strides_[axis] = 0;
    }
  }

  std::int64_t operator[](const Dims& at) const {
    const Index i =
        at[0] * strides_[0] + at[1] * strides_[1] + at[2] * strides_[2] + at[3] * strides_[3];
    return std::int64_t{read_element(source_.type, bytes_, i)} - source_.zero_point;
  }

 private:
  Source source_;
  const Byte* bytes_;
  Dims strides_;
};

// A result before its output stage, and the factor to that.
std::pair<std::int64_t, Multiplier> combined(const Combine& c, const ElementReader& a,
                                             const ElementReader& b, const Dims& at) {
  const Multiplier to_output = c.scales.to_output;
  const Alignment& align = c.alignment;
  switch (c.kind) {
    case Combine::Kind::fill: break;
    case Combine::Kind::rescale: return {a[at], to_output};
    case Combine::Kind::add:
      return {a[at] * c.scales.weight_a + b[at] * c.scales.weight_b, to_output};
    case Combine::Kind::multiply: return {a[at] * b[at], to_output};
    case Combine::Kind::divide:
      return {b[at] < 0 ? -a[at] : a[at],
              reciprocal_of(static_cast<std::int32_t>(b[at]), to_output)};
    case Combine::Kind::rotate: {
      const Dims one{at[0], at[1], 0, at[3]};
      const Dims other{at[0], at[1], 1, at[3]};
      return {a[at] * b[one] + (at[2] == 0 ? -a[other] : a[one]) * b[other], to_output};
    }
    case Combine::Kind::wide_add: return {align.a(a[at]) + align.b(b[at]), align.to_output};
    case Combine::Kind::subtract: return {align.a(a[at]) - align.b(b[at]), align.to_output};
    case Combine::Kind::maximum: return {std::max(align.a(a[at]), align.b(b[at])), align.to_output};
    case Combine::Kind::minimum: return {std::min(align.a(a[at]), align.b(b[at])), align.to_output};
    case Combine::Kind::prelu:
      return {a[at] < 0 ? align.b(a[at] * b[at]) : align.a(a[at]), align.to_output};
  }
  return {};
}

Index held_taps(const Slide& slide, Index output) {
  Index count = 0;
  for (Index k = 0; k < slide.kernel; ++k) count += slide.holds(slide.source(output, k)) ? 1 : 0;
  return count;
}

// Takes one channel of the window at a position into its state.
std::int32_t fold_window(const PoolWindows& p, const Byte* input, Index position, Index channel,
                         std::int32_t state) {
  const Windows& w = p.windows;
  const Index line = position / w.columns.output;
  for (Index tap = 0; tap < w.taps(); ++tap) {
    const Index y = w.rows.source(line % w.rows.output, tap / w.columns.kernel);
    const Index x = w.columns.source(position % w.columns.output, tap % w.columns.kernel);
    if (!w.rows.holds(y) || !w.columns.holds(x)) continue;
    const Byte* point = input + (line / w.rows.output * w.rows.input + y) * w.line() + x * w.pitch;
    const std::int32_t value = read_element(p.input.type, point, channel) - p.input.zero_point;
    state = p.average ? state + value : std::max(state, value);
  }
  return state;
}

}  // namespace

Index divisor_of(const PoolWindows& pool, Index position) {
  const Patch patch = pool.windows.patch();
  return std::max<Index>(held_taps(pool.divisor[0], position / patch.columns % patch.rows) *
                             held_taps(pool.divisor[1], position % patch.columns) * pool.planes,
                         1);
}

void pool_by_elements(const PoolWindows& action, Buffers& buffers) {
  const Index channels = action.windows.groups;
  const Source& input = action.input;
  const std::int32_t empty = action.average ? 0 : lowest(input.type) - input.zero_point;
  std::int32_t* const partial = buffers.sums(action.partial);
  for (Index i = 0; i < action.windows.positions() * channels; ++i) {
    const std::int32_t state = fold_window(action, buffers.at(input.place), i / channels,
                                           i % channels, action.first ? empty : partial[i]);
    if (!action.last) {
      partial[i] = state;
      continue;
    }
    const Index count = action.average ? divisor_of(action, i / channels) : 1;
    const auto& to = action.rescaling;
    write_element(action.result_type(), buffers.accumulators(action.results), i,
                  to ? to->finish(state, to->to_output.divided_by(count))
                     : static_cast<std::int32_t>(divide_rounded(state, count)) + input.zero_point);
  }
}

// Without planes, a sum and its bias wrap.
void requantise_by_elements(const Requantise& action, Buffers& buffers) {
  const Type type = action.finish.type;
  for (Index row = 0; row < action.rows; ++row) {
    const std::int32_t* low = buffers.sums(action.sums) + row * action.sum_row();
    Byte* results =
        buffers.accumulators(action.results + row * action.result_row() * size_of(type));
    for (Index c = 0; c < action.columns; ++c) {
      std::int64_t sum = low[c];
      if (action.bias) sum += read_as<std::int32_t>(buffers.accumulators(*action.bias), c);
      sum = action.planes ? sum + 256 * std::int64_t{low[action.rows * action.sum_row() + c]}
                          : static_cast<std::int32_t>(sum);
      const Multiplier to_output =
          action.multipliers ? read_as<Multiplier>(buffers.accumulators(*action.multipliers), c)
                             : action.to_output;
      write_element(type, results, c, action.finish(sum, to_output, &buffers.table()));
    }
  }
}

void combine_by_elements(const Combine& action, Buffers& buffers) {
  const ElementReader a(action, 0, buffers);
  const ElementReader b(action, 1, buffers);
  Byte* const results = buffers.accumulators(action.results);
  const Dims& extent = action.extent;
  Index next = 0;
  for (Index line = 0; line < volume(extent) / extent[3]; ++line) {
    Dims at{line / extent[2] / extent[1], line / extent[2] % extent[1], line % extent[2], 0};
    for (; at[3] < extent[3]; ++at[3]) {
      const auto [value, to_output] = combined(action, a, b, at);
      write_element(action.finish.type, results, next++,
                    action.finish(value, to_output, &buffers.table()));
    }
  }
}

void apply(const Resample& action, Buffers& buffers) {
  const Centring centred(action.input);
  const Index channels = action.to.extent[3];
  const Byte* const block = buffers.at(action.input.place);
  const auto position = [&](Index y, Index x) {
    return block +
           ((y - action.from.origin[1]) * action.from.extent[2] + x - action.from.origin[2]) *
               channels;
  };
  Byte* result = buffers.accumulators(action.results);
  for (Index y = action.to.origin[1]; y <= action.to.last(1); ++y) {
    const Sampling::Neighbours row = action.samplings[0].at(y);
    for (Index x = action.to.origin[2]; x <= action.to.last(2); ++x) {
      const Sampling::Neighbours column = action.samplings[1].at(x);
      const std::array corners{
          position(row.first, column.first), position(row.second, column.first),
          position(row.first, column.second), position(row.second, column.second)};
      for (Index c = 0; c < channels; ++c) {
        const std::int64_t left =
            Sampling::blend(centred(corners[0][c]), centred(corners[1][c]), row.weight);
        const std::int64_t right =
            Sampling::blend(centred(corners[2][c]), centred(corners[3][c]), row.weight);
        *result++ = static_cast<Byte>(
            action.finish(Sampling::blend(left, right, column.weight), action.to_output));
      }
    }
  }
}

void apply(const LocalResponse& action, Buffers& buffers) {
  const Centring centred(action.input);
  Byte* result = buffers.accumulators(action.results);
  for (Index position = 0; position < action.positions; ++position) {
    const Byte* const line = buffers.at(action.input.place) + position * action.held;
    for (Index own = action.channels.first; own < action.channels.end(); ++own) {
      const Range window =
          Range{own + action.window.first, action.window.count}.within({0, action.held});
      std::int64_t energy = 0;
      for (Index c = window.first; c < window.end(); ++c)
        energy += centred(line[c]) * centred(line[c]);
      *result++ = static_cast<Byte>(
          action.finish(centred(line[own]) * action.damping(energy), action.damping.to_output()));
    }
  }
}

}  // namespace packsim
