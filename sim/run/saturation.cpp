#include "sim/run/saturation.h"

#include <fmt/format.h>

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

Index count_wide(const Tensor& results, std::int32_t a, std::int32_t b) {
  Index count = 0;
  for (Index i = 0; i < results.size(); ++i)
    count += results.at(i) == a || results.at(i) == b ? 1 : 0;
  return count;
}

}  // namespace

void Saturation::measure(const Layer& layer, const Tensor& results) {
  const Quantization& q = workload_.output(layer).quantization;
  if (size_of(q.type) > 2) return;
  const std::int32_t low = q.zero_point == lowest(q.type) ? highest(q.type) : lowest(q.type);
  const std::int32_t high = q.zero_point == highest(q.type) ? lowest(q.type) : highest(q.type);
  const Index count = is_wide(q.type)
                          ? count_wide(results, low, high)
                          : count_either(results.data(), results.size(), static_cast<Byte>(low),
                                         static_cast<Byte>(high));
  shares_[&layer - workload_.layers.data()] =
      to_real(count) / to_real(std::max<Index>(results.size(), 1));
}

bool Saturation::must_not_clip(const Step& step) const {
  const Operand& output = workload_.output(step);
  const bool scaled = output.is(Type::int16) || (output.bound > 0 && !output.scale_is_implied);
  return users_values_ && output.wide() && scaled && output.quantization.zero_point == 0 &&
         !workload_.view_offset(step);
}

void Saturation::look_for_clipping(const Step& step, const Tensor& results) {
  if (count_wide(results, lowest(results.type()), highest(results.type())) > 0)
    clipped_.push_back(workload_.output(step).name);
}

void Saturation::add_to(Result& result) const {
  if (!clipped_.empty()) {
    result.add_note(fmt::format(
        "wide results reached the end of their type, and may be far off, in {}{}; widen those "
        "scales, or calibrate on inputs like these",
        clipped_[0], clipped_.size() > 1 ? fmt::format(" and {} more", clipped_.size() - 1) : ""));
  }
  for (std::size_t i = 0; i < shares_.size(); ++i) result.layers[i].saturated = shares_[i];
}

}  // namespace packsim
