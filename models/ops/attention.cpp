#include "models/ops/attention.h"

#include <fmt/format.h>

#include "models/tensor/errors.h"

namespace packsim {

Triangle Attention::pairs(const Ragged& queries, Index sequence) const {
  const Ragged& all_keys = key_batch(queries);
  const Index past = all_keys.length(sequence) - queries.length(sequence);
  return {queries.slot(sequence).count,
          all_keys.slot(sequence).count,
          {Side::lower, causal ? past : INT64_MAX}};
}

Shape Attention::shape(const InputShapes& inputs) const {
  const Shape& q = inputs[0];
  if (q[1] % heads != 0) {
    throw KeyError("heads", fmt::format("hidden size {} is not divisible by {} heads; choose a "
                                        "divisor",
                                        q[1], heads));
  }
  if (heads % key_heads() != 0) {
    throw KeyError("kv_heads", fmt::format("{} heads cannot share {} kv_heads evenly; choose a "
                                           "divisor of the heads",
                                           heads, kv_heads));
  }
  const Index head_size = q[1] / heads;
  if (const Index width = key_heads() * head_size; inputs[1][1] != width || inputs[2][1] != width) {
    throw KeyError("input", fmt::format("k and v must have {} columns, for {} heads of {}, but "
                                        "have {} and {}; change them, or kv_heads",
                                        width, key_heads(), head_size, inputs[1][1], inputs[2][1]));
  }
  return q;
}

// Each pair of tokens that attends costs `hidden` MACs in Q K^T, and as many in P V.
Work Attention::work(const InputShapes& inputs, const Shape& output) const {
  const auto macs = [&](Wide query_count, Wide key_count) {
    const Wide masked = causal ? query_count * (query_count - 1) / 2 : 0;
    return 2 * (query_count * key_count - masked) * output[1];
  };
  const Ragged& queries = *inputs.sequences;
  const Ragged& all_keys = key_batch(queries);
  Wide exact = 0;
  Index keys_read = 0;
  for (Index s = 0; s < queries.sequences(); ++s) {
    exact += macs(queries.length(s), all_keys.length(s));
    keys_read += pairs(queries, s).columns_of({0, queries.slot(s).count}).count;
  }
  return {.macs = exact,
          .padded_macs = queries.sequences() * macs(queries.longest(), all_keys.longest()),
          .elements_read = element_count(output) + 2 * keys_read * inputs[1][1]};
}

// An average of v's rows never leaves v's range. How much narrower it is depends on the lengths,
// which no scale may do, so a typical figure stands in.
ScaledOutput Attention::scales(ScaleRule& rule) {
  constexpr double kRowsAveraged = 4;
  const Operand& v = rule.input(2);
  return rule.fit_any_width(expected_mean(v.expected, kRowsAveraged), v.largest(), v.quantization);
}

}  // namespace packsim
