// The largest tensors that a workload may have.
#pragma once

#include "models/tensor/shape.h"

namespace packsim {

inline constexpr std::size_t kMostAxes = 8;
inline constexpr Index kLongestAxis = INT32_MAX;
inline constexpr Index kMostElements = Index{1} << 40;
// The sums of either byte of an int16 input then stay within int32, with their part of the bias.
inline constexpr Index kMostTermsOfInt16 = 32768;
// Attention's sums of 255 * 255 a token stay within int32 up to this length.
inline constexpr Index kLongestSequence = 32768;

// Throws a KeyError that blames `key` if the shape is empty or beyond these limits.
void check_size(const Shape& shape, const std::string& key);

}  // namespace packsim
