#include "sim/run/saturation.h"

namespace packsim {
namespace {

// The inner loop has a fixed length and a count of one byte, so that it is vectorised at -O2.
Index count_either(const Byte* bytes, Index size, Byte a, Byte b) {
  constexpr Index kStretch = 128;
  const auto hit = [=](Byte value) { return static_cast<Byte>(value == a || value == b); };
  Index count = 0;
  Index at = 0;
  for (; at + kStretch <= size; at += kStretch) {
    Byte hits = 0;
    for (Index i = 0; i < kStretch; ++i) hits += hit(bytes[at + i]);
    count += hits;
  }
  for (; at < size; ++at) count += hit(bytes[at]);
  return count;
}

}  // namespace

void Saturation::measure(const Layer& layer, const Tensor& results) {
  const Quantization& q = workload_.output(layer).quantization;
  if (size_of(q.type) != 1) return;
  const std::int32_t low = lowest(q.type);
  const std::int32_t high = highest(q.type);
  const Index count = count_either(results.data(), results.size(),
                                   static_cast<Byte>(q.zero_point == low ? high : low),
                                   static_cast<Byte>(q.zero_point == high ? low : high));
  shares_[&layer - workload_.layers.data()] =
      to_real(count) / to_real(std::max<Index>(results.size(), 1));
}

void Saturation::add_to(Result& result) const {
  for (std::size_t i = 0; i < shares_.size(); ++i) result.layers[i].saturated = shares_[i];
}

}  // namespace packsim
