#include "models/golden/dot.h"

#include "models/tensor/cloned.h"

namespace packsim::golden {

PACKSIM_CLONED std::uint32_t dot(const std::int16_t* a, const std::int16_t* b, Index count) {
  std::int32_t sum = 0;  // this file is built with -fwrapv
  for (Index i = 0; i < count; ++i) sum += a[i] * b[i];
  return sum;
}

// A product has at most 25 bits, so 64 of them add up in 32, which is much quicker than in 64.
PACKSIM_CLONED std::int64_t dot(const std::int32_t* a, const std::int16_t* b, Index count) {
  constexpr Index kRun = 64;
  std::int64_t sum = 0;
  Index at = 0;
  for (; at + kRun <= count; at += kRun) {
    std::int32_t part = 0;
    for (Index i = 0; i < kRun; ++i) part += a[at + i] * b[at + i];
    sum += part;
  }
  for (; at < count; ++at) sum += std::int64_t{a[at]} * b[at];
  return sum;
}

}  // namespace packsim::golden
