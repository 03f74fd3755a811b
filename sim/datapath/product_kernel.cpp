// The values of a Product. Operands are widened to int16 with their zero points removed, and
// multiplied in pairs into int32, which is exact on every instruction set. Highway compiles this
// file once for each of those.
#include "sim/datapath/dense_product.h"
#include "sim/datapath/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/datapath/product_kernel.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace packsim::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// A tile of sums stays in registers: this many positions by two vectors of filters.
constexpr Index kTileRows = HWY_TARGET <= HWY_AVX3 ? 8 : 6;

// Kept between calls, so that a block costs no allocation.
struct Scratch {
  std::vector<std::int16_t> input;    // [point][pairs * 2], then a point of zeros
  std::vector<std::int16_t> weights;  // [tap][pair][filter of one panel][2]
};

void widen_input(const Product& p, const Byte* input, Index width, Scratch& scratch) {
  const Windows& w = p.windows;
  const Index points = points_of(w);
  const Index channels = w.channels;
  const Centring centred(p.input);
  for (Index point = 0; point < points; ++point) {
    const Byte* HWY_RESTRICT from = input + point * w.pitch;
    std::int16_t* HWY_RESTRICT to = &scratch.input[point * width];
    to[width - 1] = 0;
    for (Index c = 0; c < channels; ++c) to[c] = centred(from[c]);
  }
  mask_inputs<std::int16_t>(p, scratch.input.data(), width, 0);
  std::fill_n(&scratch.input[points * width], width, 0);
}

// Lanes beyond `filters` keep whatever they held; their sums are never stored.
void widen_panel(const Product& p, const Byte* weights, Index filters, Index panel,
                 std::int16_t* HWY_RESTRICT to) {
  const Index channels = p.windows.channels;
  const Index pitch = p.resolved(p.weight_strides).row;
  const Centring centred(p.weights);
  for (Index tap = 0; tap < p.windows.taps(); ++tap) {
    for (Index c = 0; c < channels; c += 2, to += 2 * panel) {
      const Byte* HWY_RESTRICT even = weights + (tap * channels + c) * pitch;
      // After an odd last channel the input is 0, so any weight will do.
      const Byte* HWY_RESTRICT odd = c + 1 < channels ? even + pitch : even;
      for (Index f = 0; f < filters; ++f) {
        to[2 * f] = centred(even[f]);
        to[2 * f + 1] = centred(odd[f]);
      }
    }
  }
}

#if HWY_TARGET == HWY_SCALAR || HWY_HAVE_SCALABLE

constexpr Index kPanel = 8;

void multiply_tile(const std::int16_t* input, const Index* offsets, const std::int16_t* weights,
                   Index taps, Index width, std::int32_t* tile) {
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

constexpr hn::ScalableTag<std::int32_t> kSums;
constexpr hn::Repartition<std::int16_t, decltype(kSums)> kPairs;
constexpr Index kLanes = hn::MaxLanes(kSums);
constexpr Index kPanel = 2 * kLanes;

void multiply_tile(const std::int16_t* input, const Index* offsets, const std::int16_t* weights,
                   Index taps, Index width, std::int32_t* tile) {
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
    hn::StoreU(hn::RearrangeToOddPlusEven(sums[i], spare[i]), kSums, tile + i * kLanes);
  }
}

#endif

void clear_sums(const Product& p, std::int32_t* sums) {
  const Windows& w = p.windows;
  if (p.sum_strides.row == 0)
    return void(std::fill_n(sums, w.positions() * w.groups * p.filters, 0));
  for (Index position = 0; position < w.positions(); ++position, sums += p.sum_strides.row) {
    for (Index g = 0; g < w.groups; ++g) std::fill_n(sums + g * p.sum_strides.group, p.filters, 0);
  }
}

void multiply_dense(const Product& p, const Byte* input, const Byte* weights, std::int32_t* sums) {
  static thread_local Scratch scratch;
  const Windows& w = p.windows;
  const Index width = round_up(w.channels, 2);
  const Index positions = w.positions();
  scratch.input.resize((points_of(w) + 1) * width);
  scratch.weights.resize(w.taps() * width * kPanel);
  const Index* offsets = locate_points(w, kTileRows, width);

  std::array<std::int32_t, kTileRows * kPanel> tile{};
  const Product::Strides strides = p.resolved(p.sum_strides);
  for (Index group = 0; group < w.groups; ++group) {
    widen_input(p, input + group * w.channels, width, scratch);
    for (Index first = 0; first < p.filters; first += kPanel) {
      const Index filters = std::min(kPanel, p.filters - first);
      widen_panel(p, weights + group * p.resolved(p.weight_strides).group + first, filters, kPanel,
                  scratch.weights.data());
      for (Index top = 0; top < positions; top += kTileRows) {
        const Range rows = block_of(top / kTileRows, kTileRows, positions);
        const Index depth = round_up(needed_channels(p, rows, {first, filters}), 2);
        if (depth == 0) continue;
        multiply_tile(scratch.input.data(), &offsets[top * w.taps()], scratch.weights.data(),
                      w.taps(), depth, tile.data());
        for (Index row = 0; row < rows.count; ++row) {
          std::int32_t* HWY_RESTRICT to =
              sums + (top + row) * strides.row + group * strides.group + first;
          for (Index f = 0; f < filters; ++f) to[f] += tile[row * kPanel + f];
        }
      }
    }
  }
}

// One channel and one filter to a group: the vector runs along the groups.
void multiply_depthwise(const Product& p, const Byte* input, const Byte* weights,
                        std::int32_t* sums) {
  const Windows& w = p.windows;
  const Index groups = w.groups;
  const Centring centred_input(p.input);
  const Centring centred_weight(p.weights);
  for_each_position(w, [&](Index image, Index y, Index x) HWY_ATTR {
    for (Index r = 0; r < w.rows.kernel; ++r) {
      for (Index s = 0; s < w.columns.kernel; ++s) {
        const Index point = point_of(w, image, y, x, r, s);
        if (point < 0) continue;
        const Byte* HWY_RESTRICT a = input + point * w.pitch;
        const Byte* HWY_RESTRICT b = weights + (r * w.columns.kernel + s) * groups;
        std::int32_t* HWY_RESTRICT to = sums;
        for (Index g = 0; g < groups; ++g) to[g] += centred_input(a[g]) * centred_weight(b[g]);
      }
    }
    sums += groups;
  });
}

}  // namespace

// Sums wrap: this file is built with -fwrapv.
void multiply(const Product& p, Buffers& buffers) {
  const bool depthwise = p.windows.channels == 1 && p.filters == 1 && !p.mask &&
                         p.weight_strides.row == 0 && p.sum_strides.row == 0;
#if HWY_TARGET == HWY_AVX3
  if (instructions() == Instructions::vnni && p.winograd_tile == 0 && !depthwise)
    return multiply_by_vnni(p, buffers);
#endif
  std::int32_t* sums = buffers.sums(p.sums);
  if (!p.accumulate) clear_sums(p, sums);
  if (p.winograd_tile != 0) return add_winograd_product(p, buffers);
  (depthwise ? multiply_depthwise : multiply_dense)(p, buffers.at(p.input.place),
                                                    buffers.at(p.weights.place), sums);
}

}  // namespace packsim::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace packsim {

void apply(const Product& action, Buffers& buffers) { PACKSIM_DISPATCH(multiply)(action, buffers); }

}  // namespace packsim
#endif
