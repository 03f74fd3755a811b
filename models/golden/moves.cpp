// Operations in which an output is an element of the input, or a blend of a few.
#include "models/golden/operations.h"
#include "models/tensor/axes.h"

namespace packsim::golden {
namespace {

void copy(const Call& call, Tensor& output) {
  for (Index i = 0; i < output.size(); ++i) output.set(i, call.inputs[0].values.at(i));
}

// source(at, from) sets the input's coordinates for those of an output. Outside the input lies
// `padding`.
template <class Source>
void pick(const Argument& x, Tensor& output, Source source, std::int32_t padding = 0) {
  const Shape& shape = output.shape();
  Shape at(shape.size());
  Shape from(x.shape().size());
  for (Index i = 0; i < output.size(); ++i) {
    source(at, from);
    Index index = 0;
    bool inside = true;
    for (std::size_t axis = 0; axis < from.size(); ++axis) {
      inside = inside && from[axis] >= 0 && from[axis] < x.shape()[axis];
      index = index * x.shape()[axis] + from[axis];
    }
    output.set(i, inside ? x.values.at(index) : padding);
    for (std::size_t axis = at.size(); axis-- > 0 && ++at[axis] == shape[axis];) at[axis] = 0;
  }
}

}  // namespace

void compute(const Flatten& /*op*/, const Call& call, Tensor& output) { copy(call, output); }
void compute(const Reshape& /*op*/, const Call& call, Tensor& output) { copy(call, output); }

void compute(const Transpose& op, const Call& call, Tensor& output) {
  const Shape order = op.permutation(output.shape().size());
  pick(call.inputs[0], output, [&](const Shape& at, Shape& from) {
    for (std::size_t axis = 0; axis < at.size(); ++axis) from[order[axis]] = at[axis];
  });
}

void compute(const Slice& op, const Call& call, Tensor& output) {
  const std::vector<AxisCut> cuts = op.cuts(call.inputs[0].shape());
  pick(call.inputs[0], output, [&](const Shape& at, Shape& from) {
    for (std::size_t axis = 0; axis < at.size(); ++axis)
      from[axis] = cuts[axis].first + at[axis] * cuts[axis].step;
  });
}

void compute(const Gather& op, const Call& call, Tensor& output) {
  const std::size_t axis = resolve_axis(op.axis, output.shape().size());
  pick(call.inputs[0], output, [&](const Shape& at, Shape& from) {
    from = at;
    from[axis] = op.indices[at[axis]];
    if (from[axis] < 0) from[axis] += call.inputs[0].shape()[axis];
  });
}

void compute(const Pad& op, const Call& call, Tensor& output) {
  const Argument& x = call.inputs[0];
  const auto source = [&](const Shape& at, Shape& from) {
    for (std::size_t axis = 0; axis < at.size(); ++axis) {
      const Index size = x.shape()[axis];
      Index& i = from[axis] = at[axis] - op.pads[axis];
      if (op.mode == Pad::Mode::edge) i = std::clamp<Index>(i, 0, size - 1);
      if (op.mode == Pad::Mode::reflect) i = i < size ? std::abs(i) : 2 * (size - 1) - i;
      if (op.mode == Pad::Mode::wrap) i = (i + size) % size;
    }
  };
  pick(x, output, source, op.stored_value(x.operand.quantization));
}

void compute(const Expand& /*op*/, const Call& call, Tensor& output) {
  const Argument& x = call.inputs[0];
  for (Index i = 0; i < output.size(); ++i)
    output.set(i, x.values.at(broadcast_index(output.shape(), i, x.shape())));
}

void compute(const Tile& /*op*/, const Call& call, Tensor& output) {
  pick(call.inputs[0], output, [&](const Shape& at, Shape& from) {
    for (std::size_t axis = 0; axis < at.size(); ++axis)
      from[axis] = at[axis] % call.inputs[0].shape()[axis];
  });
}

void compute(const DepthToSpace& op, const Call& call, Tensor& output) {
  const Index b = op.block;
  pick(call.inputs[0], output, [&](const Shape& at, Shape& from) {
    const Index in_block = at[2] % b * b + at[3] % b;
    const Index channel =
        op.channel_first ? at[1] * b * b + in_block : in_block * output.shape()[1] + at[1];
    from = {at[0], channel, at[2] / b, at[3] / b};
  });
}

void compute(const SpaceToDepth& op, const Call& call, Tensor& output) {
  const Index b = op.block;
  const Index channels = call.inputs[0].shape()[1];
  pick(call.inputs[0], output, [&](const Shape& at, Shape& from) {
    const Index in_block = op.channel_first ? at[1] % (b * b) : at[1] / channels;
    const Index channel = op.channel_first ? at[1] / (b * b) : at[1] % channels;
    from = {at[0], channel, at[2] * b + in_block / b, at[3] * b + in_block % b};
  });
}

void compute(const DepthWindows& op, const Call& call, Tensor& output) {
  const Slide& d = op.depth;
  const auto source = [&](const Shape& at, Shape& from) {
    from = {at[0] / d.output, at[1] / d.kernel, d.source(at[0] % d.output, at[1] % d.kernel), at[2],
            at[3]};
  };
  pick(call.inputs[0], output, source, call.finish.zero_point);
}

void compute(const Interleave& op, const Call& call, Tensor& output) {
  const Index rows = std::ssize(op.skipped[0]);
  const Index columns = std::ssize(op.skipped[1]);
  Index next = 0;
  for (Index map = 0; map < output.shape()[0] * output.shape()[1]; ++map) {
    for (Index y = 0; y < op.size[0]; ++y) {
      for (Index x = 0; x < op.size[1]; ++x) {
        const Argument& phase = call.inputs[y % rows * columns + x % columns];
        const Index row = map * phase.shape()[2] + op.skipped[0][y % rows] + y / rows;
        output.set(next++, phase.values.at(row * phase.shape()[3] + op.skipped[1][x % columns] +
                                           x / columns));
      }
    }
  }
}

void compute(const Embedding& op, const Call& call, Tensor& output) {
  const Argument& table = call.weights.value();
  Index next = 0;
  for (const Index row : op.indices) {
    const Multiplier to_output = Multiplier::of(table.operand.scale(row) / call.output_scale);
    for (Index i = 0; i < op.features; ++i)
      output.set(next++, call.finish(table[row * op.features + i], to_output));
  }
}

// The nearest is a blend whose neighbours are one.
void compute(const Resize& op, const Call& call, Tensor& output) {
  const Argument& x = call.inputs[0];
  const Shape& in = x.shape();
  const Shape& out = output.shape();
  const auto [rows, columns] = op.samplings(in, out);
  const Multiplier to_output =
      Multiplier::of(x.scale() / call.output_scale / (1 << 2 * Sampling::kWeightBits));
  Index next = 0;
  for (Index map = 0; map < in[0] * in[1]; ++map) {
    for (Index oy = 0; oy < out[2]; ++oy) {
      const Sampling::Neighbours down = rows.at(oy);
      const Index top = (map * in[2] + down.first) * in[3];
      const Index bottom = (map * in[2] + down.second) * in[3];
      for (Index ox = 0; ox < out[3]; ++ox) {
        const auto [left, right, weight] = columns.at(ox);
        const std::int64_t above = Sampling::blend(x[top + left], x[top + right], weight);
        const std::int64_t below = Sampling::blend(x[bottom + left], x[bottom + right], weight);
        output.set(next++, call.finish(Sampling::blend(above, below, down.weight), to_output));
      }
    }
  }
}

}  // namespace packsim::golden
