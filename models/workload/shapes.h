// Shape inference. Whatever is impossible throws a KeyError that names the key to change.
#pragma once

#include <array>
#include <vector>

#include "models/tensor/slide.h"
#include "models/workload/operation.h"

namespace packsim {

inline constexpr std::size_t kMostAxes = 8;
inline constexpr Index kLongestAxis = INT32_MAX;
inline constexpr Index kMostElements = Index{1} << 40;

// Refuses a tensor beyond the limits above, blaming `key`.
void check_size(const Shape& shape, const std::string& key);

// `sequences` is null unless the step is ragged.
Shape output_shape(const Operation& op, const std::vector<Shape>& inputs, const Ragged* sequences);
// The elements of all first operands, second operands and results.
std::array<Index, 3> flat_sizes(const Vgemm& op);
// For Conv and Linear.
Shape weight_shape(const Operation& op, const Shape& input);

// The window's walk down the rows and along the columns of an [N,C,H,W] input.
std::array<Slide, 2> slides(const Window& window, const Shape& input);

// A matmul as `batch` products of [m,k] by [k,n]; a_batch and b_batch have batch's rank.
struct MatmulShape {
  Shape batch, a_batch, b_batch;
  Index m = 1, k = 1, n = 1;
};
MatmulShape matmul_shape(const Shape& a, const Shape& b);

// In [0, rank), given an axis that may count from the end.
std::size_t resolve_axis(Index axis, std::size_t rank);
// The input axis that each output axis takes.
Shape permutation(const Transpose& op, std::size_t rank);

}  // namespace packsim
