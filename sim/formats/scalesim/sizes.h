// The sizes that a topology can give a layer, and sets of them.
#pragma once

#include <array>
#include <bit>
#include <cstdint>

namespace packsim::scalesim {

// Each is one bit of a set. Those of a map come first, a vertical one and then its horizontal twin.
using Sizes = std::uint32_t;
enum Size : Sizes {
  kHeight = 1 << 0,
  kWidth = 1 << 1,
  kKernelHeight = 1 << 2,
  kKernelWidth = 1 << 3,
  kStrideHeight = 1 << 4,
  kStrideWidth = 1 << 5,
  kDilationHeight = 1 << 6,
  kDilationWidth = 1 << 7,
  kTop = 1 << 8,
  kLeft = 1 << 9,
  kBottom = 1 << 10,
  kRight = 1 << 11,
  kChannels = 1 << 12,
  kFilters = 1 << 13,
  kGroups = 1 << 14,
  kBatch = 1 << 15,
  kHeads = 1 << 16,
  kM = 1 << 17,
  kN = 1 << 18,
  kK = 1 << 19,
};

inline constexpr Sizes kMap = kHeight | kWidth;
inline constexpr Sizes kKernel = kKernelHeight | kKernelWidth;
inline constexpr Sizes kStride = kStrideHeight | kStrideWidth;
inline constexpr Sizes kDilation = kDilationHeight | kDilationWidth;
inline constexpr Sizes kPadding = kTop | kLeft | kBottom | kRight;
inline constexpr Sizes kVertical =
    kHeight | kKernelHeight | kStrideHeight | kDilationHeight | kTop | kBottom;
inline constexpr Sizes kHorizontal = kVertical << 1;

// For a message. A set that has no name of its own gets that of its first size.
inline const char* name_of_sizes(Sizes sizes) {
  constexpr std::array kNames{"height",
                              "width",
                              "kernel height",
                              "kernel width",
                              "stride height",
                              "stride width",
                              "dilation height",
                              "dilation width",
                              "top padding",
                              "left padding",
                              "bottom padding",
                              "right padding",
                              "channels",
                              "filters",
                              "groups",
                              "batch",
                              "heads",
                              "M",
                              "N",
                              "K"};
  switch (sizes) {
    case kMap: return "input size";
    case kKernel: return "kernel size";
    case kStride: return "stride";
    case kDilation: return "dilation";
    case kPadding: return "padding";
    default: return kNames.at(std::countr_zero(sizes));
  }
}

}  // namespace packsim::scalesim
