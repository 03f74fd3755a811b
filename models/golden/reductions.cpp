// Operations in which an output depends on a window or a row of the input.
#include "models/golden/operations.h"
#include "models/tensor/axes.h"
#include "models/tensor/exponential.h"
#include "models/tensor/normalisation.h"
#include "models/tensor/square_root.h"

namespace packsim::golden {
namespace {

// The elements of one window, and how many count towards its mean.
struct WindowSum {
  std::int32_t top;
  std::int64_t sum = 0;
  Index count = 0;
};

// `first` is the index of the map or volume, and `at` the output's coordinates in it.
WindowSum window_sum(const Argument& x, const std::array<Slide, 3>& slides, bool count_padding,
                     Index first, const std::array<Index, 3>& at) {
  const auto& [depth, rows, columns] = slides;
  const Quantization& q = x.operand.quantization;
  WindowSum window{.top = lowest(q.type) - q.zero_point};
  for (Index k = 0; k < depth.kernel; ++k) {
    const Index iz = at[0] * depth.stride + k * depth.dilation - depth.pad_before;
    for (Index r = 0; r < rows.kernel; ++r) {
      const Index iy = at[1] * rows.stride + r * rows.dilation - rows.pad_before;
      for (Index s = 0; s < columns.kernel; ++s) {
        const Index ix = at[2] * columns.stride + s * columns.dilation - columns.pad_before;
        if (depth.holds(iz) && rows.holds(iy) && columns.holds(ix)) {
          const std::int32_t value = x[first + (iz * rows.input + iy) * columns.input + ix];
          window.top = std::max(window.top, value);
          window.sum += value;
          ++window.count;
        } else if (count_padding && iz < depth.input + depth.pad_after &&
                   iy < rows.input + rows.pad_after && ix < columns.input + columns.pad_after) {
          ++window.count;
        }
      }
    }
  }
  return window;
}

void pool_maps(const Pool& op, bool average, const Call& call, Tensor& output) {
  const auto [rows, columns] = slides(op.window, call.inputs[0].shape());
  compute(VolumePool{{Slide{}, rows, columns}, average, op.count_padding}, call, output);
}

// Calls visit(row's number, indices of its elements) for each row along the reduced axes.
template <class Visit>
void for_each_reduced_row(const Shape& shape, const std::vector<bool>& reduced, Visit visit) {
  const Shape strides = row_major_strides(shape);
  std::array<Shape, 2> offsets{Shape{0}, Shape{0}};  // of the rows, and within one
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    Shape& own = offsets[reduced[axis] ? 1 : 0];
    Shape more;
    for (const Index offset : own) {
      for (Index i = 0; i < shape[axis]; ++i) more.push_back(offset + i * strides[axis]);
    }
    own = std::move(more);
  }
  Shape row(offsets[1].size());
  for (Index r = 0; r < std::ssize(offsets[0]); ++r) {
    for (std::size_t i = 0; i < row.size(); ++i) row[i] = offsets[0][r] + offsets[1][i];
    visit(r, row);
  }
}

void find_extreme(const ArgExtreme& op, std::int64_t sign, const Call& call, Tensor& output) {
  const Argument& x = call.inputs[0];
  for_each_reduced_row(x.shape(), named_axes({op.axis}, x.shape().size()),
                       [&](Index r, const Shape& row) {
                         Index best = 0;
                         for (Index i = 1; i < std::ssize(row); ++i) {
                           const std::int64_t lead = sign * x[row[i]] - sign * x[row[best]];
                           if (lead > 0 || (lead == 0 && op.last_of_equals)) best = i;
                         }
                         write_integer(output.type(), output.data(), r, best);
                       });
}

// `length` elements are normalised together. Element i has weight and bias i / run, counted round
// and round.
struct NormRows {
  Index length = 1;
  Index run = 1;
  Index parameters = 1;
};

NormRows last_axis(const Call& call) {
  return {call.inputs[0].shape().back(), 1, call.inputs[0].shape().back()};
}

NormRows channel_groups(const Call& call, Index groups) {
  const Shape& in = call.inputs[0].shape();
  const Index image = element_count(in) / in[0];
  return {image / groups, image / in[1], in[1]};
}

// Unless it is `centred`, a row's mean counts as 0.
void norm(const NormRows& rows, double epsilon, bool centred, const Call& call, Tensor& output) {
  const Argument& x = call.inputs[0];
  const Index length = rows.length;
  const Normalisation normalise(x.values.type(), length, epsilon,
                                {.input = x.scale(),
                                 .weight = call.weights ? call.weights->scale() : 1,
                                 .bias = call.bias ? call.bias->scale() : 1,
                                 .output = call.output_scale});
  for (Index first = 0; first < output.size(); first += length) {
    std::int64_t sum = 0;
    Wide squares = 0;
    for (Index i = first; i < first + length; ++i) {
      sum += x[i];
      squares += std::int64_t{x[i]} * x[i];
    }
    const Normalisation::Row row = normalise.row(centred ? sum : 0, squares);
    const Index first_parameter = first / rows.run % rows.parameters;
    for (Index i = 0; i < length; ++i) {
      const Index own = first_parameter + (rows.run == 1 ? i : i / rows.run);
      const std::int64_t value =
          normalise(row, x[first + i], call.weights ? (*call.weights)[own] : 1,
                    call.bias ? (*call.bias)[own] : 0);
      output.set(first + i, call.finish(value, Normalisation::kToOutput));
    }
  }
}

}  // namespace

void compute(const MaxPool& op, const Call& call, Tensor& output) {
  pool_maps(op, false, call, output);
}
void compute(const AvgPool& op, const Call& call, Tensor& output) {
  pool_maps(op, true, call, output);
}

void compute(const VolumePool& op, const Call& call, Tensor& output) {
  const Argument& x = call.inputs[0];
  const auto& [depth, rows, columns] = op.slides;
  const bool rescales = x.operand.quantization !=
                        Quantization{output.type(), call.output_scale, call.finish.zero_point};
  const Multiplier to_output = Multiplier::of(x.scale() / call.output_scale);
  Index next = 0;
  for (Index first = 0; first < x.values.size();
       first += depth.input * rows.input * columns.input) {
    for (Index oz = 0; oz < depth.output; ++oz) {
      for (Index oy = 0; oy < rows.output; ++oy) {
        for (Index ox = 0; ox < columns.output; ++ox) {
          const WindowSum window = window_sum(x, op.slides, op.count_padding, first, {oz, oy, ox});
          const Index count = std::max<Index>(window.count, 1);
          const std::int64_t value = op.average ? divide_rounded(window.sum, count) : window.top;
          output.set(next++, rescales ? call.finish(window.sum, to_output.divided_by(count))
                                      : static_cast<std::int32_t>(value) + call.finish.zero_point);
        }
      }
    }
  }
}

void compute(const Softmax& op, const Call& call, Tensor& output) {
  const Argument& x = call.inputs[0];
  const Exponential exponential(x.scale());
  for_each_reduced_row(
      x.shape(), named_axes({op.axis}, x.shape().size()), [&](Index /*r*/, const Shape& row) {
        std::int64_t top = x[row[0]];
        for (const Index i : row) top = std::max<std::int64_t>(top, x[i]);
        std::int64_t total = 0;
        for (const Index i : row) total += exponential(top - x[i]);
        const Multiplier to_output = op.log
                                         ? log_share_to_output(call.output_scale)
                                         : Multiplier::of(1 / call.output_scale).divided_by(total);
        for (const Index i : row) {
          const std::int64_t below = top - x[i];
          output.set(i,
                     call.finish(op.log ? log_share(exponential, below, total) : exponential(below),
                                 to_output));
        }
      });
}

void compute(const Reduce& op, const Call& call, Tensor& output) {
  const Argument& x = call.inputs[0];
  const Multiplier to_output =
      Multiplier::of(op.unit(x.scale(), x.values.size() / output.size()) / call.output_scale);
  for_each_reduced_row(x.shape(), op.reduced(x.shape().size()), [&](Index r, const Shape& row) {
    const bool picks = op.kind == Reduce::Kind::max || op.kind == Reduce::Kind::min;
    std::int64_t result = picks ? x[row[0]] : 0;
    for (const Index i : row) {
      const std::int64_t value = x[i];
      switch (op.kind) {
        case Reduce::Kind::sum:
        case Reduce::Kind::mean: result += value; break;
        case Reduce::Kind::max: result = std::max(result, value); break;
        case Reduce::Kind::min: result = std::min(result, value); break;
        case Reduce::Kind::l1: result += std::abs(value); break;
        case Reduce::Kind::l2:
        case Reduce::Kind::sum_square: result += value * value; break;
      }
    }
    if (op.kind == Reduce::Kind::l2)
      result = static_cast<std::int64_t>(square_root(Wide{result} << 2 * Reduce::kRootBits));
    output.set(r, call.finish(result, to_output));
  });
}

void compute(const ArgMax& op, const Call& call, Tensor& output) {
  find_extreme(op, 1, call, output);
}
void compute(const ArgMin& op, const Call& call, Tensor& output) {
  find_extreme(op, -1, call, output);
}

void compute(const LayerNorm& op, const Call& call, Tensor& output) {
  norm(last_axis(call), op.epsilon, true, call, output);
}

void compute(const RmsNorm& op, const Call& call, Tensor& output) {
  norm(last_axis(call), op.epsilon, false, call, output);
}

void compute(const GroupNorm& op, const Call& call, Tensor& output) {
  norm(channel_groups(call, op.groups), op.epsilon, true, call, output);
}

void compute(const InstanceNorm& op, const Call& call, Tensor& output) {
  norm(channel_groups(call, output.shape()[1]), op.epsilon, true, call, output);
}

void compute(const Lrn& op, const Call& call, Tensor& output) {
  const Argument& x = call.inputs[0];
  const Index channels = x.shape()[1];
  const Index map = x.shape()[2] * x.shape()[3];
  const ResponseDamping damping = op.damping(x.scale(), call.output_scale);
  for (Index i = 0; i < output.size(); ++i) {
    const Index own = i / map % channels;
    std::int64_t energy = 0;
    for (Index c = std::max<Index>(own - op.before(), 0);
         c < std::min(own - op.before() + op.size, channels); ++c) {
      const std::int64_t neighbour = x[i + (c - own) * map];
      energy += neighbour * neighbour;
    }
    output.set(i, call.finish(x[i] * damping(energy), damping.to_output()));
  }
}

}  // namespace packsim::golden
