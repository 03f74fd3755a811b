// The values of a direct Product on VNNI, which adds four products of an unsigned and a signed byte
// to an int32, exactly. Highway compiles this file for AVX2 and for AVX-512; its version 1.0.3 has
// no such operation, so that one instruction is written out.
//
// With inputs a - A and weights b - B, where a is unsigned and b signed,
//   sum (a - A)(b - B) = sum a b - A sum b - B sum (a - A).
#include "sim/datapath/dispatch.h"
#include "sim/datapath/masks.h"
#include "sim/datapath/points.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/datapath/vnni_kernel.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#if HWY_TARGET == HWY_AVX3 || HWY_TARGET == HWY_AVX2
HWY_BEFORE_NAMESPACE();
namespace packsim::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::ScalableTag<std::int32_t> kSums;
constexpr hn::Repartition<std::uint16_t, decltype(kSums)> kPairs;
constexpr hn::Repartition<Byte, decltype(kSums)> kBytes;
using Words = hn::Vec<decltype(kSums)>;
using Octets = hn::Vec<decltype(kBytes)>;

// A panel is the filters whose weights for one channel fill a vector.
constexpr Index kLanes = hn::MaxLanes(kSums);
constexpr Index kVectors = 4;
constexpr Index kPanel = kVectors * kLanes;
// A tile's sums stay in registers, of which AVX2 has half as many.
constexpr Index kRows = 6;
constexpr Index kTileVectors = HWY_TARGET == HWY_AVX3 ? 4 : 2;

// A word for each of a panel's filters: its sum, or its weights for four channels.
struct alignas(kPanel) Quads {
  std::array<std::int32_t, kPanel> words;
};

struct Tile {
  const Byte* points = nullptr;
  const Index* offsets = nullptr;  // [tap][row]
  const Quads* weights = nullptr;  // [tap][quad]
  Index taps = 0;
  Index quads = 0;                          // of a tap
  const Quads* of_filters = nullptr;        // - A sum b
  std::array<std::int32_t, kRows> of_rows;  // - B sum (a - A)
  std::int32_t* sums = nullptr;
  Index row_stride = 0;
  Range filters;  // of the panel
  bool accumulate = false;
};

// Kept between calls, so that a block costs no allocation.
struct Scratch {
  std::vector<Byte> points;          // [point][width], and then a point of padding
  std::vector<std::int32_t> totals;  // sum (a - A) of each point, at its offset / 4
  std::vector<Quads> weights;
};

template <class T>
void grow(std::vector<T>& scratch, Index size) {
  scratch.resize(std::max<Index>(std::ssize(scratch), size));
}

// As assembly also because GCC 12, given the intrinsic, copies every sum to another register and
// back.
HWY_INLINE void add_products(Words& sums, Words inputs, Words weights) {
#if HWY_TARGET == HWY_AVX3
  asm("vpdpbusd %2, %1, %0" : "+v"(sums.raw) : "v"(inputs.raw), "v"(weights.raw));
#else
  asm("%{vex%} vpdpbusd %2, %1, %0" : "+x"(sums.raw) : "x"(inputs.raw), "x"(weights.raw));
#endif
}

// Reads no more than `count` bytes. The other lanes are 0.
HWY_INLINE Octets load_first(Index count, const Byte* from) {
  if (count >= kPanel) return hn::LoadU(kBytes, from);
#if HWY_TARGET == HWY_AVX3
  return hn::MaskedLoad(hn::FirstN(kBytes, count), kBytes, from);
#else
  std::array<Byte, kPanel> whole{};
  std::copy_n(from, count, whole.begin());
  return hn::LoadU(kBytes, whole.data());
#endif
}

// The channels that fill up a point's last quad meet weights of 0.
void copy_inputs(const Product& p, const Byte* from, Index width, Byte* points) {
  const Index count = points_of(p.windows);
  const Index channels = p.windows.channels;
  const Index pitch = p.windows.pitch;
  const Centring centring(p.input);
  const Octets flip = hn::Set(kBytes, static_cast<Byte>(centring.flip));
  for (Index point = 0; point < count; ++point, from += pitch) {
    for (Index c = 0; c < channels; c += kPanel) {
      hn::StoreU(hn::Xor(load_first(channels - c, from + c), flip), kBytes,
                 points + point * width + c);
    }
  }
  std::fill_n(points + count * width, width, centring.offset);
  mask_inputs(p, points, width, static_cast<Byte>(centring.offset));
}

void total_points(const Product& p, Index width, Scratch& scratch) {
  const Index channels = p.windows.channels;
  const std::int32_t offset = Centring(p.input).offset;
  grow(scratch.totals, std::ssize(scratch.points) / 4);
  for (Index at = 0; at <= points_of(p.windows) * width; at += width) {
    const Byte* point = &scratch.points[at];
    std::int32_t total = 0;
    for (Index c = 0; c < channels; ++c) total += point[c];
    scratch.totals[at / 4] = total - offset * static_cast<std::int32_t>(channels);
  }
}

// Returns - A sum b.
Quads pack_panel(const Product& p, const Byte* weights, Index filters, Quads* to) {
  const Index channels = p.windows.channels;
  const Index pitch = p.resolved(p.weight_strides).row;
  const Octets flip = hn::Set(kBytes, p.weights.type == Type::uint8 ? 128 : 0);
  const Words offset =
      hn::BitCast(kSums, hn::Set(kBytes, static_cast<Byte>(Centring(p.input).offset)));
  // Interleaving stays within 16 bytes of a vector, so the filters are dealt out to those first.
  std::array<std::int32_t, kLanes> order{};
  for (int i = 0; i < kLanes; ++i) order[i] = i % 4 * static_cast<int>(kLanes / 4) + i / 4;
  const auto dealt = hn::SetTableIndices(kSums, order.data());
  // std::array would not be compiled for this instruction set, and could not construct vectors.
  Words sums[kVectors];
  for (Words& sum : sums) sum = hn::Zero(kSums);
  for (Index tap = 0; tap < p.windows.taps(); ++tap, weights += channels * pitch) {
    for (Index c = 0; c < channels; c += 4, ++to) {
      Octets row[4];
      HWY_UNROLL(4)
      for (Index i = 0; i < 4; ++i) {
        const Octets bytes = c + i < channels
                                 ? hn::Xor(load_first(filters, weights + (c + i) * pitch), flip)
                                 : hn::Zero(kBytes);
        row[i] = hn::BitCast(kBytes, hn::TableLookupLanes(hn::BitCast(kSums, bytes), dealt));
      }
      const auto low01 = hn::ZipLower(kPairs, row[0], row[1]);
      const auto high01 = hn::ZipUpper(kPairs, row[0], row[1]);
      const auto low23 = hn::ZipLower(kPairs, row[2], row[3]);
      const auto high23 = hn::ZipUpper(kPairs, row[2], row[3]);
      const Words quads[kVectors] = {
          hn::BitCast(kSums, hn::InterleaveLower(kPairs, low01, low23)),
          hn::BitCast(kSums, hn::InterleaveUpper(kPairs, low01, low23)),
          hn::BitCast(kSums, hn::InterleaveLower(kPairs, high01, high23)),
          hn::BitCast(kSums, hn::InterleaveUpper(kPairs, high01, high23))};
      HWY_UNROLL(4)
      for (Index v = 0; v < kVectors; ++v) {
        hn::Store(quads[v], kSums, &to->words[v * kLanes]);
        add_products(sums[v], offset, quads[v]);
      }
    }
  }
  Quads negated;
  HWY_UNROLL(4)
  for (Index v = 0; v < kVectors; ++v)
    hn::Store(hn::Neg(sums[v]), kSums, &negated.words[v * kLanes]);
  return negated;
}

template <Index kHigh, Index kWide>
void multiply_tile(const Tile& t) {
  const Range filters = t.filters;
  Words sums[kHigh * kWide];
  HWY_UNROLL(24)
  for (Index i = 0; i < kHigh * kWide; ++i) {
    sums[i] = hn::Add(hn::Load(kSums, &t.of_filters->words[filters.first + i % kWide * kLanes]),
                      hn::Set(kSums, t.of_rows[i / kWide]));
  }
  for (Index tap = 0; tap < t.taps; ++tap) {
    const Quads* weights = t.weights + tap * t.quads;
    const Byte* points[kHigh];
    HWY_UNROLL(6)
    for (Index row = 0; row < kHigh; ++row) points[row] = t.points + t.offsets[tap * kRows + row];
    Index quad = 0;
    do {
      HWY_UNROLL(6)
      for (Index row = 0; row < kHigh; ++row) {
        const Words inputs = hn::Set(kSums, read_as<std::int32_t>(points[row], quad));
        HWY_UNROLL(4)
        for (Index v = 0; v < kWide; ++v) {
          add_products(sums[row * kWide + v], inputs,
                       hn::Load(kSums, &weights[quad].words[filters.first + v * kLanes]));
        }
      }
    } while (++quad < t.quads);
  }
  std::int32_t* const first = t.sums + filters.first;
  const Index stride = t.row_stride;
  const bool accumulate = t.accumulate;
  const auto last_lanes = hn::FirstN(kSums, filters.count - (kWide - 1) * kLanes);
  HWY_UNROLL(24)
  for (Index i = 0; i < kHigh * kWide; ++i) {
    std::int32_t* to = first + i / kWide * stride + i % kWide * kLanes;
    if (i % kWide + 1 < kWide) {
      hn::StoreU(accumulate ? hn::Add(sums[i], hn::LoadU(kSums, to)) : sums[i], kSums, to);
    } else {
      if (accumulate) sums[i] = hn::Add(sums[i], hn::MaskedLoad(last_lanes, kSums, to));
      hn::BlendedStore(sums[i], last_lanes, kSums, to);
    }
  }
}

// By (rows - 1) * kTileVectors + vectors - 1.
constexpr auto kTiles = []<Index... kSize>(std::integer_sequence<Index, kSize...>) {
  return std::array{&multiply_tile<kSize / kTileVectors + 1, kSize % kTileVectors + 1>...};
}
(std::make_integer_sequence<Index, kRows * kTileVectors>());

}  // namespace

// Sums wrap: this file is built with -fwrapv.
void multiply_in_quads(const ProductOperands& operands) {
  static thread_local Scratch scratch;
  const Product& p = operands.product;
  const Windows& w = p.windows;
  const Index width = round_up(w.channels, 4);
  const Index positions = w.positions();
  grow(scratch.points, (points_of(w) + 1) * width + kPanel);
  grow(scratch.weights, w.taps() * width / 4);
  Points points(w, kRows, width);
  const std::int32_t weight_offset = Centring(p.weights).offset - 128;
  const Product::Strides strides = p.resolved(p.sum_strides);
  Tile tile{.points = scratch.points.data(),
            .weights = scratch.weights.data(),
            .taps = w.taps(),
            .quads = width / 4,
            .of_rows = {},
            .row_stride = strides.row,
            .accumulate = p.accumulate};
  for (Index group = 0; group < w.groups; ++group) {
    copy_inputs(p, operands.input + group * w.channels, width, scratch.points.data());
    if (weight_offset != 0) total_points(p, width, scratch);
    const Byte* weights = operands.weights + group * p.resolved(p.weight_strides).group;
    for (Index first = 0; first < p.filters; first += kPanel) {
      const Range filters{first, std::min(kPanel, p.filters - first)};
      const Quads of_filters =
          pack_panel(p, weights + first, filters.count, scratch.weights.data());
      tile.of_filters = &of_filters;
      for (Index top = 0; top < positions; top += kRows) {
        const Range rows{top, std::min(kRows, positions - top)};
        // Over the channels no quad may be skipped: a masked input is A, which `of_filters`
        // cancels.
        if (p.mask && p.mask->axis == Axis::filters && needed_channels(p, rows, filters) == 0)
          continue;
        tile.offsets = points.of_tile(top);
        tile.of_rows = {};
        for (Index i = 0; weight_offset != 0 && i < tile.taps * kRows; ++i)
          tile.of_rows[i % kRows] -= weight_offset * scratch.totals[tile.offsets[i] / 4];
        tile.sums = operands.sums + top * strides.row + group * strides.group + first;
        for (Index part = 0; part * kTileVectors * kLanes < filters.count; ++part) {
          tile.filters = block_of(part, kTileVectors * kLanes, filters.count);
          kTiles[(rows.count - 1) * kTileVectors + (tile.filters.count - 1) / kLanes](tile);
        }
      }
    }
  }
}

}  // namespace packsim::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#if HWY_ONCE && defined(__x86_64__)
namespace packsim {

void multiply_by_vnni(const ProductOperands& operands) {
  const bool wide = instructions() == Instructions::avx512_vnni;
  (wide ? HWY_CHOOSE_AVX3(multiply_in_quads) : HWY_CHOOSE_AVX2(multiply_in_quads))(operands);
}

}  // namespace packsim
#endif
