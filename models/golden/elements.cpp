// Operations that map or combine single elements.
#include "models/golden/operations.h"
#include "models/tensor/axes.h"

namespace packsim::golden {
namespace {

template <class Combine>
void combine(const Call& call, Multiplier to_output, Tensor& output, Combine both) {
  const Argument& a = call.inputs[0];
  const Argument& b = call.inputs[1];
  const bool alike = a.shape() == b.shape();
  for (Index i = 0; i < output.size(); ++i) {
    const std::int64_t value = both(a[alike ? i : broadcast_index(output.shape(), i, a.shape())],
                                    b[alike ? i : broadcast_index(output.shape(), i, b.shape())]);
    output.set(i, call.finish(value, to_output));
  }
}

// Of two inputs that are first brought to one unit.
template <class Combine>
void combine_aligned(const Call& call, Tensor& output, Combine both) {
  const auto align = Alignment::of(call.inputs[0].scale(), call.inputs[1].scale(),
                                   call.output_scale, output.type());
  combine(call, align.to_output, output,
          [&](std::int64_t a, std::int64_t b) { return both(align.a(a), align.b(b)); });
}

void clear_outside(const Diagonal& diagonal, const Call& call, Tensor& output) {
  for (Index i = 0; i < output.size(); ++i) {
    if (!inside(diagonal, output.shape(), i)) output.set(i, call.finish(0, {}));
  }
}

}  // namespace

Index broadcast_index(const Shape& result, Index index, const Shape& operand) {
  if (result == operand) return index;
  Index found = 0;
  Index stride = 1;
  for (std::size_t back = 1; back <= operand.size(); ++back) {
    const Index extent = operand[operand.size() - back];
    if (extent > 1) found += index % extent * stride;
    index /= result[result.size() - back];
    stride *= extent;
  }
  return found;
}

void compute(const Add& /*op*/, const Call& call, Tensor& output) {
  if (call.inputs[0].operand.wide() || call.inputs[1].operand.wide() || is_wide(output.type()))
    return combine_aligned(call, output, std::plus<>());
  const auto add = Addition::of(call.inputs[0].scale(), call.inputs[1].scale(), call.output_scale);
  combine(call, add.to_output, output,
          [&](std::int64_t a, std::int64_t b) { return a * add.weight_a + b * add.weight_b; });
}

void compute(const Mul& /*op*/, const Call& call, Tensor& output) {
  const double ratio = call.inputs[0].scale() * call.inputs[1].scale() / call.output_scale;
  combine(call, Multiplier::of(ratio), output,
          [](std::int64_t a, std::int64_t b) { return a * b; });
}

void compute(const Sub& /*op*/, const Call& call, Tensor& output) {
  combine_aligned(call, output, std::minus<>());
}

void compute(const Max& /*op*/, const Call& call, Tensor& output) {
  combine_aligned(call, output, [](std::int64_t a, std::int64_t b) { return std::max(a, b); });
}

void compute(const Min& /*op*/, const Call& call, Tensor& output) {
  combine_aligned(call, output, [](std::int64_t a, std::int64_t b) { return std::min(a, b); });
}

void compute(const Prelu& /*op*/, const Call& call, Tensor& output) {
  const double scale = call.inputs[0].scale();
  const auto align =
      Alignment::of(scale, scale * call.inputs[1].scale(), call.output_scale, output.type());
  combine(call, align.to_output, output, [&](std::int64_t x, std::int64_t slope) {
    return x < 0 ? align.b(x * slope) : align.a(x);
  });
}

void compute(const Div& /*op*/, const Call& call, Tensor& output) {
  const Argument& a = call.inputs[0];
  const Argument& b = call.inputs[1];
  const Multiplier to_output = Multiplier::of(a.scale() / b.scale() / call.output_scale);
  for (Index i = 0; i < output.size(); ++i) {
    const std::int64_t dividend = a[broadcast_index(output.shape(), i, a.shape())];
    const std::int32_t divisor = b[broadcast_index(output.shape(), i, b.shape())];
    output.set(i,
               call.finish(divisor < 0 ? -dividend : dividend, reciprocal_of(divisor, to_output)));
  }
}

void compute(const Rotate& op, const Call& call, Tensor& output) {
  const Argument& x = call.inputs[0];
  const Argument& turns = call.inputs[1];
  const Multiplier to_output = Multiplier::of(x.scale() * turns.scale() / call.output_scale);
  const Index pairs = turns.shape().back() / 2;
  Shape one_head = output.shape();
  one_head.back() = 2 * pairs;
  for (Index head = 0; head < output.size(); head += 2 * pairs) {
    const Index row = head / output.shape().back();
    const Index own_turns = broadcast_index(one_head, row * 2 * pairs, turns.shape());
    for (Index pair = 0; pair < pairs; ++pair) {
      const Index one = head + (op.interleaved ? 2 * pair : pair);
      const Index other = one + (op.interleaved ? 1 : pairs);
      const std::int64_t cosine = turns[own_turns + one - head];
      const std::int64_t sine = turns[own_turns + other - head];
      output.set(one, call.finish(x[one] * cosine - x[other] * sine, to_output));
      output.set(other, call.finish(x[other] * cosine + x[one] * sine, to_output));
    }
  }
}

void compute(const Tradd& op, const Call& call, Tensor& output) {
  compute(Add{}, call, output);
  clear_outside(op.diagonal, call, output);
}

void compute(const Trmul& op, const Call& call, Tensor& output) {
  compute(Mul{}, call, output);
  clear_outside(op.diagonal, call, output);
}

void compute(const Rescale& /*op*/, const Call& call, Tensor& output) {
  const Argument& x = call.inputs[0];
  const Multiplier to_output = Multiplier::of(x.scale() / call.output_scale);
  for (Index i = 0; i < output.size(); ++i) output.set(i, call.finish(x[i], to_output));
}

// In both, the step's activation does the work.
void compute(const Function& /*op*/, const Call& call, Tensor& output) {
  compute(Rescale{}, call, output);
}

void compute(const Gelu& /*op*/, const Call& call, Tensor& output) {
  compute(Rescale{}, call, output);
}

void compute(const Concat& op, const Call& call, Tensor& output) {
  const Shape& shape = output.shape();
  const auto axis = static_cast<Index>(resolve_axis(op.axis, shape.size()));
  const Index outer = element_count(Shape(shape.begin(), shape.begin() + axis));
  Index start = 0;
  for (const Argument& x : call.inputs) {
    const Multiplier to_output = Multiplier::of(x.scale() / call.output_scale);
    const Index run = x.values.size() / outer;
    for (Index o = 0; o < outer; ++o) {
      for (Index i = 0; i < run; ++i) {
        output.set(o * (output.size() / outer) + start + i, call.finish(x[o * run + i], to_output));
      }
    }
    start += run;
  }
}

}  // namespace packsim::golden
