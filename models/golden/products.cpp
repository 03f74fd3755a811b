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

// From the sums of a product to its stored elements.
class Finish {
 public:
  Finish(const Call& call, const Argument& weights, Index filters)
      : stage_(call.finish), plain_sums_(call.plain_sums) {
    for (Index f = 0; f < filters; ++f) {
      bias_.push_back(call.bias ? (*call.bias)[f] : 0);
      to_output_.push_back(
          Multiplier::of(call.inputs[0].scale() * weights.operand.scale(f) / call.output_scale));
    }
  }
  std::int32_t operator()(std::uint32_t products, Index filter) const {
    const auto sum = static_cast<std::int32_t>(products + bias_[filter]);
    return plain_sums_ ? sum : stage_(sum, to_output_[filter]);
  }
  // Of an int16 input.
  std::int32_t operator()(std::int64_t products, Index filter) const {
    return stage_(products + bias_[filter], to_output_[filter]);
  }

 private:
  Finishing stage_;
  bool plain_sums_;
  std::vector<std::int32_t> bias_;
  std::vector<Multiplier> to_output_;
};

// Products go through their first input a band of rows at a time, so that the band stays in the
// host's cache while the weights pass by.
Index band_of_rows(Index length) { return std::clamp<Index>((1 << 18) / (length + 1), 4, 64); }

// Calls store(a's row, b's row, their dot) for all pairs of rows, in that order.
template <class Element, class Store>
void for_each_dot(Rows<Element> a, Rows<std::int16_t> b, Index length, Store store) {
  const Index band = band_of_rows(length);
  for (Index first = 0; first < a.count; first += band) {
    interruption_point();
    const Index count = std::min(band, a.count - first);
    const auto sums = dots(Rows{a.first + first * length, count}, b, length);
    for (Index i = 0; i < count; ++i) {
      for (Index j = 0; j < b.count; ++j) store(first + i, j, sums[i * b.count + j]);
    }
  }
}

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
  const Index length = kernel * channels;
  const Index band = std::min(band_of_rows(length), positions);
  Inputs windows(band * length);  // [position,R,S,C/groups]
  for (Index n = 0; n < in[0]; ++n) {
    for (Index first = 0; first < positions; first += band) {
      interruption_point();
      const Index count = std::min(band, positions - first);
      for (Index group = 0; group < op.groups; ++group) {
        auto next = windows.begin();
        for (Index position = first; position < first + count; ++position) {
          const Index top = position / columns.output * rows.stride - rows.pad_before;
          const Index left = position % columns.output * columns.stride - columns.pad_before;
          for (Index r = 0; r < rows.kernel; ++r) {
            for (Index s = 0; s < columns.kernel; ++s) {
              const Index iy = top + r * rows.dilation;
              const Index ix = left + s * columns.dilation;
              const bool padding = iy < 0 || iy >= in[2] || ix < 0 || ix >= in[3];
              const Index point = ((n * in[2] + iy) * in[3] + ix) * in[1] + group * channels;
              next =
                  padding ? std::fill_n(next, channels, 0) : std::copy_n(&x[point], channels, next);
            }
          }
        }
        const Index first_filter = group * group_filters;
        const auto sums =
            dots(Rows{windows.data(), count}, {&w[first_filter * length], group_filters}, length);
        for (Index f = 0; f < group_filters; ++f) {
          const Index filter = first_filter + f;
          for (Index i = 0; i < count; ++i) {
            output.set((n * op.filters + filter) * positions + first + i,
                       finish(sums[i * group_filters + f], filter));
          }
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
  for_each_dot(
      Rows{x.data(), output.size() / op.features}, {w.data(), op.features}, k,
      [&](Index row, Index f, auto sum) { output.set(row * op.features + f, finish(sum, f)); });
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
    for_each_dot(Rows{&a[a_row * size.k], size.m}, {&b[b_row * size.k], size.n}, size.k,
                 [&](Index /*m*/, Index /*n*/, auto sum) { output.set(next++, finish(sum, 0)); });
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
    for_each_dot(Rows{a.data() + a_first, rows}, {b.data(), columns}, depth,
                 [&](Index /*m*/, Index /*n*/, auto sum) { output.set(next++, finish(sum, 0)); });
    a_first += rows * depth;
    b_first += depth * columns;
  }
}

}  // namespace packsim::golden
