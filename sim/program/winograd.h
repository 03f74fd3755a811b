// Winograd's F(4x4,3x3) and F(2x2,3x3) in integers (the matrices are Lavin and Gray's, "Fast
// Algorithms for Convolutional Neural Networks", 2016).
//
//   output = A (sum over channels of (G kernel G^T) .* (B tile B^T)) A^T
//
// Each row of G is scaled to integers, and the factors are moved into A. That leaves the output
// 2^shift * odd times too large. With sums wrapped at 32 + shift bits, a shift and a multiplication
// by the inverse of `odd` modulo 2^32 give the direct int32 sum, bit for bit.
#pragma once

#include <array>

#include "models/tensor/units.h"

namespace packsim {

struct WinogradForm {
  static constexpr Index kLongestSide = 6;
  using Matrix = std::array<std::array<std::int8_t, kLongestSide>, kLongestSide>;

  Index tile = 0;  // outputs along each axis
  Matrix input;    // side x side
  Matrix weights;  // side x 3
  Matrix output;   // tile x side
  int shift = 0;
  std::uint32_t inverse = 1;

  constexpr Index side() const { return tile + 2; }
  constexpr Index points() const { return side() * side(); }
};

// clang-format off
inline constexpr WinogradForm kWinograd4{
    .tile = 4,
    .input = {{{4,  0, -5,  0, 1, 0},
               {0, -4, -4,  1, 1, 0},
               {0,  4, -4, -1, 1, 0},
               {0, -2, -1,  2, 1, 0},
               {0,  2, -1, -2, 1, 0},
               {0,  4,  0, -5, 0, 1}}},
    .weights = {{{1, 0, 0}, {1, 1, 1}, {1, -1, 1}, {1, 2, 4}, {1, -2, 4}, {0, 0, 1}}},
    .output = {{{6, -4, -4, 1,  1,  0},
                {0, -4,  4, 2, -2,  0},
                {0, -4, -4, 4,  4,  0},
                {0, -4,  4, 8, -8, 24}}},
    .shift = 6,
    .inverse = 0x38e38e39};  // of 9

inline constexpr WinogradForm kWinograd2{
    .tile = 2,
    .input = {{{1, 0, -1, 0}, {0, 1, 1, 0}, {0, -1, 1, 0}, {0, 1, 0, -1}}},
    .weights = {{{1, 0, 0}, {1, 1, 1}, {1, -1, 1}, {0, 0, 1}}},
    .output = {{{2, 1, 1, 0}, {0, 1, -1, -2}}},
    .shift = 2,
    .inverse = 1};
// clang-format on

constexpr const WinogradForm& winograd_form(Index tile) {
  return tile == 4 ? kWinograd4 : kWinograd2;
}

}  // namespace packsim
