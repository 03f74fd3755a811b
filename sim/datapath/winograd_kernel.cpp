// The values of a Winograd product, by Winograd's method. The loops are plain, and run along the
// filters or channels; Highway compiles this file once for each instruction set.
//
// The hardware wraps its sums at 32 + shift bits. Here they wrap at 32, which leaves a result
// modulo 2^(32 - shift): exact for as many channels as cannot add up to more than that holds.
#include <algorithm>
#include <vector>

#include "sim/datapath/dispatch.h"
#include "sim/datapath/kernels.h"
#include "sim/program/winograd.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/datapath/winograd_kernel.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace packsim::HWY_NAMESPACE {
namespace {

constexpr Index kChannels = 56;  // 56 x 9 x 255 x 255 < 2^25
constexpr Index kLanes = 64;
constexpr Index kMostPoints = WinogradForm::kLongestSide * WinogradForm::kLongestSide;

// A square of points, each with a value for every lane.
using Lanes = std::array<std::int32_t, kLanes>;
using Square = std::array<Lanes, kMostPoints>;

// square = M square M^T, from `from` x `from` points to `to` x `to`. This file is built with
// -fwrapv.
void transform(const WinogradForm::Matrix& m, Index from, Index to, Square& square) {
  const auto pass = [&](const Square& x, Index columns, Square& transposed) HWY_ATTR {
    for (Index c = 0; c < columns; ++c) {
      for (Index r = 0; r < to; ++r) {
        Lanes sum{};
        for (Index k = 0; k < from; ++k) {
          if (m[r][k] == 0) continue;
          for (Index lane = 0; lane < kLanes; ++lane)
            sum[lane] += m[r][k] * x[k * columns + c][lane];
        }
        transposed[c * to + r] = sum;
      }
    }
  };
  Square half;
  pass(square, from, half);
  pass(half, to, square);
}

// Some channels and filters of one group.
struct Part {
  Index group = 0;
  Index channel = 0, channels = 0;
  Index filter = 0, filters = 0;
};

// [channel][point][filter]
void transformed_weights(const Product& p, const Byte* weights, const Part& part,
                         std::vector<Square>& out) {
  const WinogradForm& form = winograd_form(p.winograd_tile);
  const Centring centred(p.weights);
  for (Index c = 0; c < part.channels; ++c) {
    for (Index point = 0; point < (p.weights_transformed ? form.points() : 9); ++point) {
      const Index first =
          ((point * p.windows.channels + part.channel + c) * p.windows.groups + part.group) *
              p.filters +
          part.filter;
      for (Index f = 0; f < part.filters; ++f) {
        out[c][point][f] = p.weights_transformed ? read_as<std::int16_t>(weights, first + f)
                                                 : centred(weights[first + f]);
      }
    }
    if (!p.weights_transformed) transform(form.weights, 3, form.side(), out[c]);
  }
}

// Adds the part's share to the tile whose first output is `corner`: (image, y, x).
void multiply_tile(const Product& p, const Byte* input, const std::vector<Square>& weights,
                   const Part& part, const std::array<Index, 3>& corner, std::int32_t* sums) {
  const WinogradForm& form = winograd_form(p.winograd_tile);
  const Windows& w = p.windows;
  const Centring centred(p.input);
  const auto [image, top, left] = corner;
  Square tile{};
  for (Index q = 0; q < form.points(); ++q) {
    const Index point = point_of(w, image, top, left, q / form.side(), q % form.side());
    if (point < 0) continue;
    const Byte* from = input + point * w.pitch + part.group * w.channels + part.channel;
    for (Index c = 0; c < part.channels; ++c) tile[q][c] = centred(from[c]);
  }
  transform(form.input, form.side(), form.side(), tile);
  for (Index q = 0; q < form.points(); ++q) {
    Lanes sum{};
    for (Index c = 0; c < part.channels; ++c) {
      for (Index f = 0; f < kLanes; ++f) sum[f] += tile[q][c] * weights[c][q][f];
    }
    tile[q] = sum;
  }
  transform(form.output, form.side(), form.tile, tile);

  const auto inverse = static_cast<std::int32_t>(form.inverse);
  for (Index y = top; y < std::min(top + form.tile, w.rows.output); ++y) {
    for (Index x = left; x < std::min(left + form.tile, w.columns.output); ++x) {
      const Lanes& scaled = tile[(y - top) * form.tile + x - left];
      const Index position = (image * w.rows.output + y) * w.columns.output + x;
      std::int32_t* HWY_RESTRICT to =
          sums + (position * w.groups + part.group) * p.filters + part.filter;
      for (Index f = 0; f < part.filters; ++f) to[f] += (scaled[f] * inverse) >> form.shift;
    }
  }
}

}  // namespace

void add_tiles(const Product& p, Buffers& buffers) {
  const Windows& w = p.windows;
  const Index tile_rows = ceil_div(w.rows.output, p.winograd_tile);
  const Index tile_columns = ceil_div(w.columns.output, p.winograd_tile);
  std::vector<Square> weights(std::min(kChannels, w.channels));
  for (Part part; part.group < w.groups; ++part.group) {
    for (part.channel = 0; part.channel < w.channels; part.channel += kChannels) {
      for (part.filter = 0; part.filter < p.filters; part.filter += kLanes) {
        part.channels = std::min(kChannels, w.channels - part.channel);
        part.filters = std::min(kLanes, p.filters - part.filter);
        transformed_weights(p, buffers.at(p.weights.place), part, weights);
        for (Index i = 0; i < w.images * tile_rows * tile_columns; ++i) {
          multiply_tile(
              p, buffers.at(p.input.place), weights, part,
              {i / tile_columns / tile_rows, i / tile_columns % tile_rows * p.winograd_tile,
               i % tile_columns * p.winograd_tile},
              buffers.sums(p.sums));
        }
      }
    }
  }
}

void transform_kernels(const WinogradForm& form, const Tensor& weights, std::int32_t zero_point,
                       Byte* out) {
  const Index filters = weights.shape()[0];
  const Index channels = weights.shape()[1];
  Square square{};
  for (Index c = 0; c < channels; ++c) {
    for (Index first = 0; first < filters; first += kLanes) {
      const Index count = std::min(kLanes, filters - first);
      for (Index i = 0; i < 9 * count; ++i) {
        square[i % 9][i / 9] =
            weights.at(((first + i / 9) * channels + c) * 9 + i % 9) - zero_point;
      }
      transform(form.weights, 3, form.side(), square);
      for (Index q = 0; q < form.points(); ++q) {
        for (Index f = 0; f < count; ++f) {
          write_as(out, (q * channels + c) * filters + first + f,
                   static_cast<std::int16_t>(square[q][f]));
        }
      }
    }
  }
}

}  // namespace packsim::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace packsim {

void add_winograd_product(const Product& action, Buffers& buffers) {
  PACKSIM_DISPATCH(add_tiles)(action, buffers);
}

void transform_weights(Index tile, const Tensor& weights, std::int32_t zero_point, Byte* out) {
  PACKSIM_DISPATCH(transform_kernels)(winograd_form(tile), weights, zero_point, out);
}

}  // namespace packsim
#endif
