// The window that a convolution or a pool slides over feature maps.
#pragma once

#include <array>

#include "models/ops/common/keys.h"
#include "models/tensor/random_choices.h"
#include "models/tensor/shape.h"
#include "models/tensor/slide.h"

namespace packsim {

// Pairs are [height, width].
struct Window {
  std::array<Index, 2> kernel{1, 1};
  std::array<Index, 2> stride{1, 1};
  std::array<Index, 2> dilation{1, 1};
  std::array<Index, 4> padding{};  // top, left, bottom, right
  bool same = false;               // ONNX's SAME_UPPER, in place of `padding`
  bool ceil = false;               // round the output size up
  bool global = false;             // the kernel is the whole map

  // Only for an input of [N,C,D,H,W].
  struct Depth {
    Index kernel = 1;
    Index stride = 1;
    Index dilation = 1;
    std::array<Index, 2> padding{};
  };
  Depth depth;
  ListedAxes listed;

  key::Pair kernel_key() { return {&kernel, &depth.kernel, &listed}; }
  key::Pair stride_key() { return {&stride, &depth.stride, &listed}; }
  key::Pair dilation_key() { return {&dilation, &depth.dilation, &listed}; }

  // The elements from the kernel's first to its last, along one axis.
  Index reach(int axis) const { return (kernel[axis] - 1) * dilation[axis] + 1; }
  // The padding of both ends together that gives one output for each stride of the input.
  Index same_padding(int axis, Index input) const;
};

// The window's walk down the rows and along the columns of an [N,C,H,W] input. Throws a KeyError
// for any other input, or one that the window does not fit.
std::array<Slide, 2> slides(const Window& window, const Shape& input);

// The same for [N,C,D,H,W]: depth, rows and columns.
std::array<Slide, 3> volume_slides(const Window& window, const Shape& input);

// The kernel elements that meet the input and not its padding, averaged over the outputs.
double mean_taps(const Slide& slide);

// One that fits the input. In a pool, no window holds padding alone.
Window random_window(RandomChoices& random, const Shape& input, bool pool);

}  // namespace packsim
