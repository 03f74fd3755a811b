#include "models/ops/common/window.h"

#include <fmt/format.h>

#include <algorithm>

#include "models/tensor/errors.h"

namespace packsim {
namespace {

// `things` are what a message calls the elements along the axis.
Slide slide_along(const Window& window, int axis, Index input, const char* things) {
  if (window.global) return {.input = input, .kernel = input};
  Slide s{.input = input,
          .kernel = window.kernel[axis],
          .stride = window.stride[axis],
          .dilation = window.dilation[axis],
          .pad_before = window.padding[axis],
          .pad_after = window.padding[axis + 2]};
  if (window.same) {
    const Index pad = window.same_padding(axis, input);
    s.pad_before = pad / 2;
    s.pad_after = pad - s.pad_before;
  }
  const Index reach = window.reach(axis);
  const Index padded = input + s.pad_before + s.pad_after;
  if (reach > padded) {
    throw KeyError("kernel", fmt::format("the kernel spans {0} {1}, but the padded input has {2} "
                                         "{1}; use a smaller kernel or more padding",
                                         reach, things, padded));
  }
  s.output = (padded - reach + (window.ceil ? s.stride - 1 : 0)) / s.stride + 1;
  // Rounding up adds no window that would start beyond the input.
  if (window.ceil && s.source(s.output - 1, 0) >= input) --s.output;
  return s;
}

}  // namespace

Index Window::same_padding(int axis, Index input) const {
  const Index outputs = ceil_div(input, stride[axis]);
  return std::max<Index>((outputs - 1) * stride[axis] + reach(axis) - input, 0);
}

std::array<Slide, 2> slides(const Window& window, const Shape& input) {
  if (input.size() != 4) {
    throw KeyError(
        "input",
        fmt::format("the input must be [N,C,H,W] or [N,C,D,H,W], but is {}; reshape it first",
                    to_text(input)));
  }
  if (window.listed.three)
    throw KeyError("kernel", "the input has no depth; give sizes as [height, width]");
  return {slide_along(window, 0, input[2], "rows"), slide_along(window, 1, input[3], "columns")};
}

std::array<Slide, 3> volume_slides(const Window& window, const Shape& input) {
  if (window.listed.two)
    throw KeyError("kernel", "the input has a depth; give sizes as [depth, height, width]");
  Window deep = window;
  deep.kernel[0] = window.depth.kernel;
  deep.stride[0] = window.depth.stride;
  deep.dilation[0] = window.depth.dilation;
  deep.padding = {window.depth.padding[0], 0, window.depth.padding[1], 0};
  return {slide_along(deep, 0, input[2], "planes"), slide_along(window, 0, input[3], "rows"),
          slide_along(window, 1, input[4], "columns")};
}

double mean_taps(const Slide& slide) {
  constexpr Index kSamples = 64;
  const Index samples = std::min(slide.output, kSamples);
  double taps = 0;
  for (Index i = 0; i < samples; ++i) {
    const Index start = slide.source((2 * i + 1) * slide.output / (2 * samples), 0);
    const Index first = ceil_div(std::max<Index>(-start, 0), slide.dilation);
    const Index end =
        std::min(slide.kernel, ceil_div(std::max<Index>(slide.input - start, 0), slide.dilation));
    taps += static_cast<double>(std::max<Index>(end - first, 0));
  }
  return std::max(taps / static_cast<double>(samples), 1.0);
}

Window random_window(RandomChoices& random, const Shape& input, bool pool) {
  if (input.size() == 5) {
    Window w = random_window(random, {1, 1, input[3], input[4]}, pool);
    const Window deep = random_window(random, {1, 1, input[2], 1}, pool);
    w.depth = {
        deep.kernel[0], deep.stride[0], deep.dilation[0], {deep.padding[0], deep.padding[2]}};
    w.listed.three = true;
    return w;
  }
  Window w{.same = random.chance(15)};
  for (int axis = 0; axis < 2; ++axis) {
    w.kernel[axis] = random.pick<Index>({1, 1, 2, 3, 3, 3, 5, 7});
    w.stride[axis] = random.pick<Index>({1, 1, 1, 2, 3});
    w.dilation[axis] = random.pick<Index>({1, 1, 1, 2, 3});
    Index& before = w.padding[axis];
    Index& after = w.padding[axis + 2];
    for (Index* pad : {&before, &after})
      *pad = random.chance(50) ? random.between(0, pool ? w.reach(axis) - 1 : 4) : 0;
    if (w.reach(axis) > input[2 + axis] + before + after) before = after = w.reach(axis) - 1;
  }
  return w;
}

}  // namespace packsim
