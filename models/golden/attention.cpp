// Attention, a query and a head at a time.
#include <cmath>

#include "models/golden/dot.h"
#include "models/tensor/exponential.h"
#include "models/tensor/interruption.h"

namespace packsim::golden {

// The row of an absent token attends like any other, and none attends to it.
void compute(const Attention& op, const Call& call, Tensor& output) {
  const Ragged& queries = *call.sequences;
  const Ragged& keys = op.key_batch(queries);
  const Ragged& stored = op.stored_keys(queries);
  const Index hidden = output.shape()[1];
  const Index size = hidden / op.heads;
  const Index key_width = call.inputs[1].shape()[1];
  const Centred q = centred(call.inputs[0]);
  const Centred k = centred(call.inputs[1]);
  const Centred v = swap_last_axes(call.inputs[2], stored.rows(), key_width);  // [key_width, rows]
  const Exponential exponential(call.inputs[0].scale() * call.inputs[1].scale() /
                                std::sqrt(static_cast<double>(size)));
  const Multiplier to_output = Multiplier::of(call.inputs[2].scale() / call.output_scale);

  std::vector<std::int32_t> scores(keys.longest());
  Centred weights(keys.longest());
  for (Index row = 0; row < queries.rows(); ++row) {
    interruption_point();
    const Index sequence = queries.sequence_at(row);
    const Index first = stored.slot(sequence).first;
    const Index later_queries = queries.slot(sequence).first + queries.length(sequence) - 1 - row;
    const Index seen = keys.length(sequence) - (op.causal ? std::max<Index>(later_queries, 0) : 0);
    for (Index head = 0; head < op.heads; ++head) {
      const Index own = row * hidden + head * size;
      const Index shared = head / op.sharers() * size;
      std::int64_t top = INT32_MIN;
      for (Index j = 0; j < seen; ++j) {
        scores[j] =
            static_cast<std::int32_t>(dot(&q[own], &k[(first + j) * key_width + shared], size));
        top = std::max<std::int64_t>(top, scores[j]);
      }
      std::int64_t total = 0;
      for (Index j = 0; j < seen; ++j) {
        weights[j] = static_cast<std::int16_t>(exponential.weight(top - scores[j]));
        total += weights[j];
      }
      const Multiplier to_mean = to_output.divided_by(std::max<std::int64_t>(total, 1));
      for (Index c = 0; c < size; ++c) {
        const std::uint32_t sum =
            dot(weights.data(), v.data() + (shared + c) * stored.rows() + first, seen);
        output.set(own + c, call.finish(static_cast<std::int32_t>(sum), to_mean));
      }
    }
  }
}

}  // namespace packsim::golden
