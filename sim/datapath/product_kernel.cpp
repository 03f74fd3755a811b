// The values of a Product. Operands are widened to int16 with their zero points removed. Highway
// compiles this file once for each instruction set.
#include "sim/datapath/dispatch.h"
#include "sim/datapath/masks.h"
#include "sim/datapath/points.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/datapath/product_kernel.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "sim/datapath/int16_tile.h"
#include "sim/datapath/pack_vectors.h"

HWY_BEFORE_NAMESPACE();
namespace packsim::HWY_NAMESPACE {
namespace {

// Kept between calls, so that a block costs no allocation.
struct Scratch {
  std::vector<std::int16_t> input;    // [point][pairs * 2], then a point of zeros
  std::vector<std::int16_t> weights;  // [tap][pair][filter of one panel][2]
};

// What each filter's weights lose beyond the zero point of the Source.
std::vector<std::int16_t> own_zero_points(const Product& p, const Byte* stored) {
  std::vector<std::int16_t> own(p.windows.groups * p.filters);
  if (stored != nullptr)
    std::transform(stored, stored + own.size(), own.begin(), Centring(p.weights));
  return own;
}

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
void widen_panel(const Product& p, const Byte* weights,
                 const std::int16_t* HWY_RESTRICT zero_points, Index filters,
                 std::int16_t* HWY_RESTRICT to) {
  const Index channels = p.windows.channels;
  const Index pitch = p.resolved(p.weight_strides).row;
  const Centring centred(p.weights);
  for (Index tap = 0; tap < p.windows.taps(); ++tap) {
    for (Index c = 0; c < channels; c += 2, to += 2 * kPanel) {
      const Byte* HWY_RESTRICT even = weights + (tap * channels + c) * pitch;
      // After an odd last channel the input is 0, so any weight will do.
      const Byte* HWY_RESTRICT odd = c + 1 < channels ? even + pitch : even;
      for (Index f = 0; f < filters; ++f) {
        to[2 * f] = static_cast<std::int16_t>(centred(even[f]) - zero_points[f]);
        to[2 * f + 1] = static_cast<std::int16_t>(centred(odd[f]) - zero_points[f]);
      }
    }
  }
}

void clear_sums(const Product& p, std::int32_t* sums) {
  const Windows& w = p.windows;
  if (p.sum_strides.row == 0)
    return void(std::fill_n(sums, w.positions() * w.groups * p.filters, 0));
  for (Index position = 0; position < w.positions(); ++position, sums += p.sum_strides.row) {
    for (Index g = 0; g < w.groups; ++g) std::fill_n(sums + g * p.sum_strides.group, p.filters, 0);
  }
}

void multiply_dense(const Product& p, const Byte* input, const Byte* weights,
                    const std::int16_t* zero_points, std::int32_t* sums) {
  static thread_local Scratch scratch;
  const Windows& w = p.windows;
  const Index width = round_up(w.channels, 2);
  const Index positions = w.positions();
  scratch.input.resize((points_of(w) + 1) * width);
  scratch.weights.resize(w.taps() * width * kPanel);
  Points points(w, kTileRows, width);

  std::array<std::int32_t, kTileRows * kPanel> tile{};
  const Product::Strides strides = p.resolved(p.sum_strides);
  for (Index group = 0; group < w.groups; ++group) {
    widen_input(p, input + group * w.channels, width, scratch);
    for (Index first = 0; first < p.filters; first += kPanel) {
      const Index filters = std::min(kPanel, p.filters - first);
      widen_panel(p, weights + group * p.resolved(p.weight_strides).group + first,
                  zero_points + group * p.filters + first, filters, scratch.weights.data());
      for (Index top = 0; top < positions; top += kTileRows) {
        const Range rows = block_of(top / kTileRows, kTileRows, positions);
        const Index depth = round_up(needed_channels(p, rows, {first, filters}), 2);
        if (depth == 0) continue;
        multiply_tile(scratch.input.data(), points.of_tile(top), scratch.weights.data(), w.taps(),
                      depth, tile.data());
        for (Index row = 0; row < rows.count; ++row) {
          std::int32_t* HWY_RESTRICT to =
              sums + (top + row) * strides.row + group * strides.group + first;
          for (Index f = 0; f < filters; ++f) to[f] += tile[row * kPanel + f];
        }
      }
    }
  }
}

// One channel and one filter to a group: the vector runs along the groups, a pack of them at a
// time.
void multiply_depthwise(const Product& p, const Byte* input, const Byte* weights,
                        const std::int16_t* zero_points, std::int32_t* sums) {
  const Windows& w = p.windows;
  std::vector<std::int32_t> widened(w.taps() * w.groups);
  std::transform(weights, weights + widened.size(), widened.begin(), Centring(p.weights));
  for (Index i = 0; i < std::ssize(widened) && p.zero_points; ++i)
    widened[i] -= zero_points[i % w.groups];
  fold_windows(w, p.input, input, sums, p.resolved(p.sum_strides).row,
               [all = widened.data(), groups = w.groups](auto tag, auto sum, auto values, Index tap,
                                                         Index group) HWY_ATTR {
                 return hn::Add(sum, hn::Mul(values, hn::LoadU(tag, all + tap * groups + group)));
               });
}

}  // namespace

// Sums wrap: this file is built with -fwrapv.
void multiply(const ProductOperands& operands) {
  const Product& p = operands.product;
  const bool depthwise = p.windows.channels == 1 && p.filters == 1 && !p.mask &&
                         p.weight_strides.row == 0 && p.resolved(p.sum_strides).group == 1;
#if HWY_TARGET == HWY_AVX3 || HWY_TARGET == HWY_AVX2
  const bool vnni =
      instructions() == Instructions::avx2_vnni || instructions() == Instructions::avx512_vnni;
  if (vnni && p.winograd_tile == 0 && !depthwise && !p.zero_points)
    return multiply_by_vnni(operands);
#endif
  if (!p.accumulate) clear_sums(p, operands.sums);
  if (p.winograd_tile != 0) return add_winograd_product(operands);
  (depthwise ? multiply_depthwise : multiply_dense)(p, operands.input, operands.weights,
                                                    own_zero_points(p, operands.zero_points).data(),
                                                    operands.sums);
}

}  // namespace packsim::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace packsim {

void apply(const Product& action, Buffers& buffers) {
  const ProductOperands operands(action, buffers);
  if (!action.has_planes()) return PACKSIM_DISPATCH(multiply)(operands);
  for (const bool high : {false, true}) PACKSIM_DISPATCH(multiply)(operands.plane(high));
}

}  // namespace packsim
#endif
