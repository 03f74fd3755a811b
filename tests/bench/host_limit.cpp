// The host's limit: MACs a second of an exact int16 matrix product on one core, without VNNI, with
// its operands in the first-level cache and its sums in registers.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <vector>

#include "models/tensor/random.h"
#include "sim/datapath/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tests/bench/host_limit.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace packsim::HWY_NAMESPACE {

#if HWY_TARGET == HWY_SCALAR || HWY_HAVE_SCALABLE

double host_limit() { return 0; }

#else

namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Clock = std::chrono::steady_clock;

constexpr Index kPairs = 64;
constexpr Index kRepeats = 4000;
constexpr hn::ScalableTag<std::int32_t> kSums;
constexpr hn::Repartition<std::int16_t, decltype(kSums)> kOperands;
constexpr Index kLanes = hn::MaxLanes(kSums);

// a is [pair][row][2], b is [pair][column][2], and c is their product, kRepeats times over.
template <Index kRows, Index kVectors>
HWY_NOINLINE void multiply(const std::int16_t* a, const std::int16_t* b, std::int32_t* c) {
  hn::Vec<decltype(kSums)> sums[kRows * kVectors];
  hn::Vec<decltype(kSums)> spare[kRows * kVectors];
  HWY_UNROLL(32)
  for (Index i = 0; i < kRows * kVectors; ++i) sums[i] = spare[i] = hn::Zero(kSums);
  for (Index step = 0; step < kRepeats * kPairs; ++step) {
    const Index pair = step & (kPairs - 1);
    HWY_UNROLL(32)
    for (Index i = 0; i < kRows * kVectors; ++i) {
      std::int32_t both = 0;
      hwy::CopyBytes<4>(a + 2 * (pair * kRows + i / kVectors), &both);
      sums[i] = hn::ReorderWidenMulAccumulate(
          kSums, hn::BitCast(kOperands, hn::Set(kSums, both)),
          hn::Load(kOperands, b + 2 * kLanes * (pair * kVectors + i % kVectors)), sums[i],
          spare[i]);
    }
  }
  HWY_UNROLL(32)
  for (Index i = 0; i < kRows * kVectors; ++i)
    hn::StoreU(hn::RearrangeToOddPlusEven(sums[i], spare[i]), kSums, c + i * kLanes);
}

// The best of many short trials; 0 if the product is wrong.
template <Index kRows, Index kVectors>
double rate() {
  constexpr Index kColumns = kVectors * kLanes;
  HWY_ALIGN std::int16_t b[2 * kPairs * kColumns];
  std::vector<std::int16_t> a(2 * kPairs * kRows);
  std::vector<std::int32_t> c(kRows * kColumns);
  Index drawn = 0;
  const auto draw = [&] {
    return static_cast<std::int16_t>(RandomStream().word(drawn++) % 511 - 255);
  };
  std::ranges::generate(a, draw);
  std::ranges::generate(b, draw);
  std::chrono::duration<double> best(1e9);
  for (int trial = 0; trial < 100; ++trial) {
    const Clock::time_point start = Clock::now();
    multiply<kRows, kVectors>(a.data(), b, c.data());
    best = std::min<std::chrono::duration<double> >(best, Clock::now() - start);
  }
  for (Index i = 0; i < kRows * kColumns; ++i) {
    std::int64_t sum = 0;
    for (Index k = 0; k < 2 * kPairs; ++k) {
      sum += std::int64_t{a[2 * (k / 2 * kRows + i / kColumns) + k % 2]} *
             b[2 * (k / 2 * kColumns + i % kColumns) + k % 2];
    }
    if (static_cast<std::int32_t>(sum * kRepeats) != c[i]) return 0;
  }
  return 2.0 * kPairs * kRows * kColumns * kRepeats / best.count();
}

}  // namespace

// The tiles that suit 16 and 32 registers.
double host_limit() {
  const std::initializer_list<double> rates{rate<4, 2>(), rate<6, 2>(), rate<8, 2>(), rate<4, 4>(),
                                            rate<6, 4>()};
  return std::min(rates) > 0 ? std::max(rates) : 0;
}

#endif

}  // namespace packsim::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
int main() {
  using namespace packsim;
  const double limit = PACKSIM_DISPATCH(host_limit)();
  std::printf("%.0f\n", limit);
  if (limit == 0) std::fputs("no exact vector kernel runs here; it needs AVX2 or NEON\n", stderr);
  return limit > 0 ? 0 : 1;
}
#endif
