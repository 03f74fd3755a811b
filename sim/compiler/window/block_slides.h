// From the slide of a whole layer to that of one block.
#pragma once

#include "models/tensor/range.h"
#include "models/tensor/slide.h"
#include "sim/program/view.h"

namespace packsim {

// The slide of these outputs and kernel elements, still over the whole input.
inline Slide narrowed(Slide s, Range outputs, Range kernel) {
  s.pad_before = -s.source(outputs.first, kernel.first);
  s.output = outputs.count;
  s.kernel = kernel.count;
  return s;
}

// Sets `axis` of the box to the input that the slide reads, and returns the slide over that.
inline Slide crop(Slide s, Box& box, int axis) {
  const Index start = s.source(0, 0);
  const Index end = std::min(s.source(s.output - 1, s.kernel - 1) + 1, s.input);
  const Index step = s.kernel == 1 ? s.stride : 1;
  s.pad_before = ceil_div(std::max<Index>(-start, 0), step);
  box.origin[axis] = start + s.pad_before * step;
  box.step[axis] = step;
  box.extent[axis] = ceil_div(std::max<Index>(end - box.origin[axis], 0), step);
  s.input = box.extent[axis];
  s.stride /= step;
  return s;
}

// The slide whose input is all that counts towards a mean.
inline Slide counted(Slide s, bool count_padding, Range outputs) {
  if (count_padding) {
    s.input += s.pad_before + s.pad_after;
    s.pad_before = 0;
  }
  return narrowed(s, outputs, {0, s.kernel});
}

}  // namespace packsim
