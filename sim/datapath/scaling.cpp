// 32 bits times a mantissa fit in 63, so the usual case needs no 128-bit arithmetic.
#include "sim/datapath/scaling.h"

#include <utility>
#include <vector>

#include "sim/datapath/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/datapath/scaling.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace packsim::HWY_NAMESPACE {
namespace {

bool is_usual(Multiplier m) { return m.shift >= 1 && m.shift <= 62; }

HWY_INLINE std::int64_t scaled(std::int32_t value, Multiplier m) {
  return shift_rounded(std::int64_t{value} * m.mantissa, m.shift);
}

}  // namespace

void scale_run(std::int64_t* HWY_RESTRICT values, Index count, Multiplier multiplier) {
  std::int64_t magnitudes = 0;
  for (Index i = 0; i < count; ++i) magnitudes |= values[i] < 0 ? -values[i] : values[i];
  // From a shift of 15 on, no result needs holding to 2^47.
  if (magnitudes >> 31 == 0 && is_usual(multiplier) && multiplier.shift >= 15) {
    for (Index i = 0; i < count; ++i)
      values[i] = scaled(static_cast<std::int32_t>(values[i]), multiplier);
  } else {
    for (Index i = 0; i < count; ++i) values[i] = multiplier(values[i]);
  }
}

void finish_run(const std::int32_t* HWY_RESTRICT values, Index count, Multiplier to_output,
                const OutputStage& finish, Byte* HWY_RESTRICT results) {
  if (!is_usual(to_output)) {
    for (Index i = 0; i < count; ++i) results[i] = static_cast<Byte>(finish(values[i], to_output));
    return;
  }
  const std::int64_t low = finish.low - finish.zero_point;
  const std::int64_t high = finish.high - finish.zero_point;
  const auto zero_point = static_cast<Byte>(finish.zero_point);
  for (Index i = 0; i < count; ++i) {
    std::int64_t lsbs = scaled(values[i], to_output);
    lsbs = lsbs < low ? low : lsbs;
    lsbs = lsbs > high ? high : lsbs;
    results[i] = static_cast<Byte>(static_cast<Byte>(lsbs) + zero_point);
  }
}

}  // namespace packsim::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace packsim {
namespace {

// GELU sees a value in 1/256 of an output LSB. A layer meets each of those many times, so its
// results are remembered.
void finish_by_gelu(std::span<const std::int32_t> values, Multiplier to_output,
                    const OutputStage& finish, Byte* results) {
  constexpr Index kReach = 1 << 17;
  constexpr Multiplier kFromFine{.mantissa = 1, .shift = 8};
  struct Known {
    OutputStage stage;
    std::vector<std::int16_t> results;  // -1 where not
  };
  // A product and the addition that is fused with it take turns.
  static thread_local std::array<Known, 2> known;
  if (known[0].stage != finish) std::swap(known[0], known[1]);
  if (std::exchange(known[0].stage, finish) != finish) known[0].results.assign(2 * kReach, -1);
  std::int16_t* const table = &known[0].results[kReach];
  std::vector<std::int64_t> fine(values.size());
  std::ranges::transform(values, fine.begin(), [](std::int64_t value) { return 256 * value; });
  scale_all(fine, to_output);
  for (const std::int64_t lsbs : fine) {
    std::int16_t beyond = -1;
    std::int16_t& result = lsbs >= -kReach && lsbs < kReach ? table[lsbs] : beyond;
    if (result < 0) result = static_cast<Byte>(finish(lsbs, kFromFine));
    *results++ = static_cast<Byte>(result);
  }
}

}  // namespace

void scale_all(std::span<std::int64_t> values, Multiplier multiplier) {
  PACKSIM_DISPATCH(scale_run)(values.data(), std::ssize(values), multiplier);
}

void finish_all(std::span<const std::int32_t> values, Multiplier to_output,
                const OutputStage& finish, Byte* results, const TableEntries* table) {
  if (is_wide(finish.type)) {
    for (Index i = 0; const std::int32_t value : values)
      write_element(finish.type, results, i++, finish(value, to_output, table));
    return;
  }
  if (finish.table) {
    std::vector<std::int64_t> units(values.begin(), values.end());
    scale_all(units, to_output);
    for (const std::int64_t place : units)
      *results++ = static_cast<Byte>(finish.look_up(place, *table));
    return;
  }
  if (finish.gelu) return finish_by_gelu(values, to_output, finish, results);
  PACKSIM_DISPATCH(finish_run)(values.data(), std::ssize(values), to_output, finish, results);
}

}  // namespace packsim
#endif
