// Convolutions and matrix products.
#include "models/golden/dot.h"
#include "models/operand/groups.h"
#include "models/tensor/interruption.h"

namespace packsim::golden {
namespace {

// From weights less the one zero point, to each filter's less its own.
Centred by_filter(Centred w, const Operand& weights) {
  const std::vector<std::int32_t>& own = weights.filter_zero_points;
  for (std::size_t i = 0; i < w.size() && !own.empty(); ++i) {
    w[i] = static_cast<std::int16_t>(w[i] + weights.quantization.zero_point -
                                     own[i / (w.size() / own.size())]);
  }
  return w;
}

// From the nibbles of int4 weights to the weights. Any others stay as they are.
Centred expanded(Centred w, const Operand& weights) {
  if (!weights.groups) return w;
  const WeightGroups groups = group_values(weights);
  const Index channels = weights.shape[1];
  Index group = 0;
  for (Index row = 0; row < std::ssize(w); row += channels) {
    for (Index first = 0; first < channels; first += groups.size, ++group) {
      const std::int32_t zero_point = groups.zero_points->at(group);
      const std::int32_t multiplier = groups.multipliers->at(group);
      for (Index i = row + first; i < row + std::min(first + groups.size, channels); ++i)
        w[i] = static_cast<std::int16_t>((w[i] - zero_point) * multiplier);
    }
  }
  return w;
}

// From the sum of one filter to its stored element.
class Finish {
 public:
  Finish(const Call& call, const Argument& weights, Index filters) : call_(call) {
    for (Index f = 0; f < filters; ++f) {
      to_output_.push_back(
          Multiplier::of(call.inputs[0].scale() * weights.operand.scale(f) / call.output_scale));
    }
  }
  std::int32_t operator()(std::uint32_t products, Index filter) const {
    const auto sum = static_cast<std::int32_t>(products + (call_.bias ? (*call_.bias)[filter] : 0));
    return call_.plain_sums ? sum : call_.finish(sum, to_output_[filter]);
  }
  // Of an int16 input.
  std::int32_t operator()(std::int64_t products, Index filter) const {
    return call_.finish(products + (call_.bias ? (*call_.bias)[filter] : 0), to_output_[filter]);
  }

 private:
  const Call& call_;
  std::vector<Multiplier> to_output_;
};

// Each of these three takes its first input as `Inputs`.

template <class Inputs>
void convolve(const Conv& op, const Call& call, Tensor& output) {
  const Shape& in = call.inputs[0].shape();
  const auto [rows, columns] = slides(op.window, in);
  const Index channels = in[1] / op.groups;
  const Index kernel = rows.kernel * columns.kernel;
  const auto x = swap_last_axes<Inputs>(call.inputs[0], in[1], in[2] * in[3]);  // [N,H,W,C]
  const Centred w = by_filter(swap_last_axes(call.weights.value(), channels, kernel),
                              call.weights.value().operand);  // [F,R,S,C/groups]
  const Finish finish(call, call.weights.value(), op.filters);

  const Index positions = rows.output * columns.output;
  const Index group_filters = op.filters / op.groups;
  Inputs window(kernel * channels);  // [R,S,C/groups]
  for (Index n = 0; n < in[0]; ++n) {
    for (Index position = 0; position < positions; ++position) {
      if (position % columns.output == 0) interruption_point();
      const Index top = position / columns.output * rows.stride - rows.pad_before;
      const Index left = position % columns.output * columns.stride - columns.pad_before;
      for (Index group = 0; group < op.groups; ++group) {
        auto next = window.begin();
        for (Index r = 0; r < rows.kernel; ++r) {
          for (Index s = 0; s < columns.kernel; ++s) {
            const Index iy = top + r * rows.dilation;
            const Index ix = left + s * columns.dilation;
            const bool padding = iy < 0 || iy >= in[2] || ix < 0 || ix >= in[3];
            const Index first = ((n * in[2] + iy) * in[3] + ix) * in[1] + group * channels;
            next =
                padding ? std::fill_n(next, channels, 0) : std::copy_n(&x[first], channels, next);
          }
        }
        for (Index f = group * group_filters; f < (group + 1) * group_filters; ++f) {
          const auto sum = dot(window.data(), &w[f * window.size()], std::ssize(window));
          output.set((n * op.filters + f) * positions + position, finish(sum, f));
        }
      }
    }
  }
}

template <class Inputs>
void multiply_by_weights(const Linear& op, const Call& call, Tensor& output) {
  const Index k = call.inputs[0].shape().back();
  const auto x = centred<Inputs>(call.inputs[0]);
  const Operand& weights = call.weights.value().operand;
  const Centred w = expanded(by_filter(centred(call.weights.value()), weights), weights);
  const Finish finish(call, call.weights.value(), op.features);
  for (Index row = 0; row < output.size() / op.features; ++row) {
    interruption_point();
    for (Index f = 0; f < op.features; ++f) {
      output.set(row * op.features + f, finish(dot(&x[row * k], &w[f * k], k), f));
    }
  }
}

template <class Inputs>
void multiply_inputs(const Call& call, Tensor& output) {
  const MatmulShape size = matmul_shape(call.inputs[0].shape(), call.inputs[1].shape());
  const auto a = centred<Inputs>(call.inputs[0]);
  const Centred b = swap_last_axes(call.inputs[1], size.k, size.n);
  const Finish finish(call, call.inputs[1], 1);
  Index next = 0;
  for (Index i = 0; i < element_count(size.batch); ++i) {
    const Index a_row = broadcast_index(size.batch, i, size.a_batch) * size.m;
    const Index b_row = broadcast_index(size.batch, i, size.b_batch) * size.n;
    for (Index m = 0; m < size.m; ++m) {
      interruption_point();
      for (Index n = 0; n < size.n; ++n) {
        output.set(next++,
                   finish(dot(&a[(a_row + m) * size.k], &b[(b_row + n) * size.k], size.k), 0));
      }
    }
  }
}

}  // namespace

void compute(const Conv& op, const Call& call, Tensor& output) {
  (call.inputs[0].operand.wide() ? convolve<WideCentred> : convolve<Centred>)(op, call, output);
}

void compute(const Linear& op, const Call& call, Tensor& output) {
  if (call.inputs[0].operand.wide()) return multiply_by_weights<WideCentred>(op, call, output);
  multiply_by_weights<Centred>(op, call, output);
}

void compute(const Matmul& /*op*/, const Call& call, Tensor& output) {
  if (call.inputs[0].operand.wide()) return multiply_inputs<WideCentred>(call, output);
  multiply_inputs<Centred>(call, output);
}

void compute(const Trmm& op, const Call& call, Tensor& output) {
  const Argument& a = call.inputs[0];
  Tensor cleared = a.values;
  for (Index i = 0; i < cleared.size(); ++i) {
    if (!inside(op.diagonal, a.shape(), i)) cleared.set(i, a.operand.quantization.zero_point);
  }
  compute(Matmul{},
          {.inputs = {{a.operand, cleared}, call.inputs[1]},
           .output_scale = call.output_scale,
           .finish = call.finish,
           .plain_sums = call.plain_sums},
          output);
}

void compute(const Vgemm& op, const Call& call, Tensor& output) {
  const Centred a = centred(call.inputs[0]);
  const Finish finish(call, call.inputs[1], 1);
  Index a_first = 0;
  Index b_first = 0;
  Index next = 0;
  for (const auto& [rows, depth, columns] : op.sizes) {
    Centred b(columns * depth);  // [columns, depth]
    for (Index i = 0; i < depth * columns; ++i) {
      b[i % columns * depth + i / columns] = static_cast<std::int16_t>(call.inputs[1][b_first + i]);
    }
    for (Index m = 0; m < rows; ++m) {
      interruption_point();
      for (Index n = 0; n < columns; ++n) {
        output.set(next++, finish(dot(&a[a_first + m * depth], &b[n * depth], depth), 0));
      }
    }
    a_first += rows * depth;
    b_first += depth * columns;
  }
}

}  // namespace packsim::golden
