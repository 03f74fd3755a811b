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

}  // namespace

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
