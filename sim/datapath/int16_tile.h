// A tile of an int16 product, multiplied in pairs into int32, which is exact on every instruction
// set. A kernel includes this once for each of those, which is why Highway's toggle guards it.
#if defined(PACKSIM_INT16_TILE) == defined(HWY_TARGET_TOGGLE)
#ifdef PACKSIM_INT16_TILE
#undef PACKSIM_INT16_TILE
#else
#define PACKSIM_INT16_TILE
#endif

#include <hwy/highway.h>

#include <algorithm>
#include <cstring>

#include "models/tensor/units.h"

HWY_BEFORE_NAMESPACE();
namespace packsim::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

// The sums stay in registers: this many rows by kPanel filters. A row's inputs for a tap are
// `width` elements at input + offsets[tap][row], and the weights are [tap][pair][filter][2].
inline constexpr Index kTileRows = HWY_TARGET <= HWY_AVX3 ? 8 : 6;

#if HWY_TARGET == HWY_SCALAR || HWY_HAVE_SCALABLE

inline constexpr Index kPanel = 8;

inline void multiply_tile(const std::int16_t* input, const Index* offsets,
                          const std::int16_t* weights, Index taps, Index width,
                          std::int32_t* tile) {
  std::fill_n(tile, kTileRows * kPanel, 0);
  for (Index tap = 0; tap < taps; ++tap, offsets += kTileRows) {
    for (Index c = 0; c < width; c += 2, weights += 2 * kPanel) {
      for (Index row = 0; row < kTileRows; ++row) {
        for (Index f = 0; f < kPanel; ++f) {
          tile[row * kPanel + f] += input[offsets[row] + c] * weights[2 * f] +
                                    input[offsets[row] + c + 1] * weights[2 * f + 1];
        }
      }
    }
  }
}

#else

inline constexpr hn::ScalableTag<std::int32_t> kSums;
inline constexpr hn::Repartition<std::int16_t, decltype(kSums)> kPairs;
inline constexpr Index kSumLanes = hn::MaxLanes(kSums);
inline constexpr Index kPanel = 2 * kSumLanes;

inline void multiply_tile(const std::int16_t* input, const Index* offsets,
                          const std::int16_t* weights, Index taps, Index width,
                          std::int32_t* tile) {
  // Some instruction sets need a second register for each sum; on x86 it folds away.
  // std::array would not be compiled for this instruction set, and could not construct them.
  hn::Vec<decltype(kSums)> sums[2 * kTileRows];
  hn::Vec<decltype(kSums)> spare[2 * kTileRows];
  HWY_UNROLL(16)
  for (Index i = 0; i < 2 * kTileRows; ++i) sums[i] = spare[i] = hn::Zero(kSums);
  for (Index tap = 0; tap < taps; ++tap, offsets += kTileRows) {
    for (Index c = 0; c < width; c += 2, weights += 2 * kPanel) {
      const auto left = hn::LoadU(kPairs, weights);
      const auto right = hn::LoadU(kPairs, weights + kPanel);
      HWY_UNROLL(8)
      for (Index row = 0; row < kTileRows; ++row) {
        std::int32_t pair = 0;
        std::memcpy(&pair, input + offsets[row] + c, sizeof pair);
        const auto x = hn::BitCast(kPairs, hn::Set(kSums, pair));
        const Index i = 2 * row;
        sums[i] = hn::ReorderWidenMulAccumulate(kSums, x, left, sums[i], spare[i]);
        sums[i + 1] = hn::ReorderWidenMulAccumulate(kSums, x, right, sums[i + 1], spare[i + 1]);
      }
    }
  }
  HWY_UNROLL(16)
  for (Index i = 0; i < 2 * kTileRows; ++i) {
    hn::StoreU(hn::RearrangeToOddPlusEven(sums[i], spare[i]), kSums, tile + i * kSumLanes);
  }
}

#endif

}  // namespace packsim::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
