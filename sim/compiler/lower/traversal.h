// One pass over the elements of a shape, in blocks: load a block of each input, combine, store.
#pragma once

#include "sim/compiler/emit/step_context.h"

namespace packsim {

struct Traversal {
  // How it reaches one tensor.
  struct Path {
    View view;  // along the last four axes
    Dims origin{};
    Dims step{1, 1, 1, 1};  // 0 where it is broadcast
    Shape outer_strides;    // in elements
  };

  Shape outer;  // the axes before the last four
  Dims extent{};
  std::vector<Path> paths;           // the inputs, then the output
  std::optional<Combine> combine;    // absent if the values stay as they are
  std::optional<Triangle> triangle;  // on the last two axes; no input is read outside it
};

// A row-major tensor along a traversal's axes. Strides count elements, are 0 where it is
// broadcast, and may be negative.
struct StridedTensor {
  OperandId id = 0;
  Shape strides;
  Index offset = 0;
};
// The last `kept` axes stay as they are; the others may be joined.
Traversal strided_traversal(const Layout& layout, const Shape& shape,
                            const std::vector<StridedTensor>& tensors, std::size_t kept = 0);

// The strides of a row-major tensor that is broadcast to `rank` axes.
Shape broadcast_strides(const Shape& own, std::size_t rank);

// A map is [N,C,H,W], and its view (N,H,W,C).
inline constexpr std::array kViewAxisOf{0, 3, 1, 2};

// Where a part lies in the output, along one of its axes.
struct Shift {
  std::size_t axis = 0;
  Index elements = 0;
};
// Over `shape`, from these inputs, which are broadcast to it, to the step's output.
Traversal traversal_over(const StepContext& c, const Shape& shape, std::vector<OperandId> inputs,
                         Shift shift = {});

// The blocks go round the engines.
Lowering lower_traversals(StepContext c, std::vector<Traversal> traversals);

}  // namespace packsim
