// Operations in which an output depends on a window or a row of the input.
#include "models/golden/operations.h"
#include "models/tensor/exponential.h"
#include "models/tensor/normalisation.h"

namespace packsim::golden {
namespace {

void pool(const Pool& op, bool average, const Call& call, Tensor& output) {
  const Argument& x = call.inputs[0];
  const Shape& in = x.shape();
  const auto [rows, columns] = slides(op.window, in);
  Index next = 0;
  for (Index map = 0; map < in[0] * in[1]; ++map) {
    for (Index oy = 0; oy < rows.output; ++oy) {
      for (Index ox = 0; ox < columns.output; ++ox) {
        std::int32_t top = call.finish.low - call.finish.zero_point;
        std::int64_t sum = 0;
        Index count = 0;
        for (Index r = 0; r < rows.kernel; ++r) {
          for (Index s = 0; s < columns.kernel; ++s) {
            const Index iy = oy * rows.stride + r * rows.dilation - rows.pad_before;
            const Index ix = ox * columns.stride + s * columns.dilation - columns.pad_before;
            if (iy >= 0 && iy < in[2] && ix >= 0 && ix < in[3]) {
              const std::int32_t value = x[(map * in[2] + iy) * in[3] + ix];
              top = std::max(top, value);
              sum += value;
              ++count;
            } else if (op.count_padding && iy < in[2] + rows.pad_after &&
                       ix < in[3] + columns.pad_after) {
              ++count;
            }
          }
        }
        const std::int64_t value = average ? divide_rounded(sum, std::max<Index>(count, 1)) : top;
        output.set(next++, static_cast<std::int32_t>(value) + call.finish.zero_point);
      }
    }
  }
}

// Unless it is `centred`, a row's mean counts as 0.
void norm(double epsilon, bool centred, const Call& call, Tensor& output) {
  const Argument& x = call.inputs[0];
  const Index length = x.shape().back();
  const Normalisation normalise(length, epsilon,
                                {.input = x.scale(),
                                 .weight = call.weights ? call.weights->scale() : 1,
                                 .bias = call.bias ? call.bias->scale() : 1,
                                 .output = call.output_scale});
  for (Index first = 0; first < output.size(); first += length) {
    std::int64_t sum = 0;
    std::int64_t squares = 0;
    for (Index i = first; i < first + length; ++i) {
      sum += x[i];
      squares += std::int64_t{x[i]} * x[i];
    }
    const Normalisation::Row row = normalise.row(centred ? sum : 0, squares);
    for (Index i = 0; i < length; ++i) {
      const std::int64_t value = normalise(row, x[first + i], call.weights ? (*call.weights)[i] : 1,
                                           call.bias ? (*call.bias)[i] : 0);
      output.set(first + i, call.finish(value, Normalisation::kToOutput));
    }
  }
}

}  // namespace

void compute(const MaxPool& op, const Call& call, Tensor& output) { pool(op, false, call, output); }
void compute(const AvgPool& op, const Call& call, Tensor& output) { pool(op, true, call, output); }

void compute(const Softmax& /*op*/, const Call& call, Tensor& output) {
  const Argument& x = call.inputs[0];
  const Index length = x.shape().back();
  const Exponential exponential(x.scale());
  for (Index row = 0; row < output.size(); row += length) {
    std::int32_t top = x[row];
    for (Index i = row; i < row + length; ++i) top = std::max(top, x[i]);
    std::int64_t total = 0;
    for (Index i = row; i < row + length; ++i) total += exponential(top - x[i]);
    const Multiplier to_share = Multiplier::of(1 / call.output_scale).divided_by(total);
    for (Index i = row; i < row + length; ++i) {
      output.set(i, call.finish(exponential(top - x[i]), to_share));
    }
  }
}

void compute(const LayerNorm& op, const Call& call, Tensor& output) {
  norm(op.epsilon, true, call, output);
}

void compute(const RmsNorm& op, const Call& call, Tensor& output) {
  norm(op.epsilon, false, call, output);
}

}  // namespace packsim::golden
