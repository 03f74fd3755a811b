#include "models/workload/count.h"

#include <set>

#include "models/workload/shapes.h"

namespace packsim {
namespace {

Macs bounded(Wide macs) { return static_cast<Macs>(std::min<Wide>(macs, kMostMacs + 1)); }

// The products that go into one output element.
Index reduction(const Workload& workload, const Step& step) {
  if (is_any<Linear, Matmul>(step.op)) return workload.input(step).shape.back();
  if (!is_any<Conv>(step.op)) return 0;
  const Shape weights = weight_shape(step.op, workload.input(step).shape);
  return element_count(weights) / weights[0];
}

// The MACs that a step needs, and that it would need padded to its largest member.
std::array<Wide, 2> macs_of(const Workload& workload, const Step& step) {
  const Shape& output = workload.output(step).shape;
  if (const auto* vgemm = std::get_if<Vgemm>(&step.op)) {
    Wide macs = 0;
    std::array<Index, 3> largest{};
    for (const auto& [m, k, n] : vgemm->sizes) {
      macs += Wide{m * k} * n;
      largest = {std::max(largest[0], m), std::max(largest[1], k), std::max(largest[2], n)};
    }
    return {macs, Wide{largest[0] * largest[1]} * largest[2] * std::ssize(vgemm->sizes)};
  }
  if (is_any<Trmm>(step.op)) {
    const Triangle triangle = triangle_of(step.op, workload.input(step).shape).value();
    const Wide macs = triangle.count() * (element_count(output) / triangle.rows());
    return {macs, macs};
  }
  const Wide dense = Wide{element_count(output)} * reduction(workload, step);
  if (!step.sequences) return {dense, dense};

  const Ragged& batch = *step.sequences;
  const Wide padded_tokens = Wide{batch.sequences()} * batch.longest();
  const auto* attention = std::get_if<Attention>(&step.op);
  if (attention == nullptr)
    return {dense / output[0] * batch.tokens(), dense / output[0] * padded_tokens};
  const auto both_products = [&](Wide tokens, Wide pairs) {
    return output[1] * (attention->causal ? pairs + tokens : 2 * pairs);
  };
  return {both_products(batch.tokens(), batch.pairs()),
          both_products(padded_tokens, padded_tokens * batch.longest())};
}

}  // namespace

Count& Count::operator+=(const Count& other) {
  macs += other.macs;
  padded_macs += other.padded_macs;
  input_bytes += other.input_bytes;
  weight_bytes += other.weight_bytes;
  output_bytes += other.output_bytes;
  return *this;
}

Count count(const Workload& workload, const Step& step) {
  const Operand& output = workload.output(step);
  Count total{.output_bytes = output.bytes()};
  for (const OperandId id : step.inputs) total.input_bytes += workload.operands[id].bytes();
  for (const auto& id : {step.weights, step.bias}) {
    if (id) total.weight_bytes += workload.operands[*id].bytes();
  }
  const auto [macs, padded_macs] = macs_of(workload, step);
  total.macs = bounded(macs);
  total.padded_macs = bounded(padded_macs);
  return total;
}

Count count(const Workload& workload, const Layer& layer) {
  Count total;
  std::set<OperandId> seen;
  for (std::size_t i = layer.first_step; i < layer.end_step; ++i) {
    const Step& step = workload.steps[i];
    if (is_any<Offsets>(step.op)) continue;
    Count part = count(workload, step);
    part.input_bytes = 0;
    for (const OperandId id : step.inputs) {
      if (seen.insert(id).second) part.input_bytes += workload.operands[id].bytes();
    }
    seen.insert(step.output);
    total += part;
  }
  total.output_bytes = workload.output(layer).bytes();
  return total;
}

}  // namespace packsim
