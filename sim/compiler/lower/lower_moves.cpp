// Steps that only move elements. Each is one traversal, or one for each regular part.
#include "sim/compiler/emit/arithmetic.h"
#include "sim/compiler/lower/lowerings.h"
#include "sim/compiler/lower/traversal.h"

namespace packsim {
namespace {

// The DMA fetches an element once, so the vector unit makes its copies.
Traversal repeating(const StepContext& c, Traversal traversal) {
  const Traversal::Path& input = traversal.paths[0];
  for (int a = 0; a < 4; ++a) {
    if (traversal.extent[a] > 1 && (input.view.extent[a] == 1 || input.step[a] == 0))
      traversal.combine = rescaling(c.workload, c.step, 0);
  }
  return traversal;
}

bool on_storage_blocks(const StepContext& c) {
  return c.layout[c.step.inputs[0]].stored.blocked() || c.layout[c.step.output].stored.blocked();
}

// Over one run of each axis. With `fill` the input is not read.
Traversal traversal_of_runs(const StepContext& c, const std::vector<Run>& runs,
                            const std::optional<Combine>& fill = {}) {
  Traversal traversal;
  if (on_storage_blocks(c)) {
    traversal.paths = {{c.layout[c.step.inputs[0]].stored}, {c.layout[c.step.output].stored}};
    for (std::size_t axis = 0; axis < 4; ++axis) {
      const int a = kViewAxisOf[axis];
      traversal.extent[a] = runs[axis].count;
      traversal.paths[0].origin[a] = runs[axis].input;
      traversal.paths[0].step[a] = runs[axis].step;
      traversal.paths[1].origin[a] = runs[axis].output;
    }
  } else {
    Shape shape;
    StridedTensor from{c.step.inputs[0], row_major_strides(c.input().shape)};
    StridedTensor to{c.step.output, row_major_strides(c.output().shape)};
    for (std::size_t axis = 0; axis < runs.size(); ++axis) {
      shape.push_back(runs[axis].count);
      from.offset += runs[axis].input * from.strides[axis];
      from.strides[axis] *= runs[axis].step;
      to.offset += runs[axis].output * to.strides[axis];
    }
    traversal =
        strided_traversal(c.layout, shape, fill ? std::vector{to, to} : std::vector{from, to});
  }
  if (!fill) return repeating(c, traversal);
  traversal.paths.erase(traversal.paths.begin());
  traversal.combine = fill;
  return traversal;
}

// Storage blocks cannot be walked backwards, so there such a run goes an index at a time.
std::vector<Run> only_forwards(const std::vector<Run>& runs) {
  std::vector<Run> all;
  for (const Run& run : runs) {
    if (run.step >= 0) all.push_back(run);
    for (Index i = 0; run.step < 0 && i < run.count; ++i)
      all.push_back({run.output + i, 1, run.input + i * run.step});
  }
  return all;
}

// One for each way to choose a run of every axis.
std::vector<Traversal> copies_of_runs(const StepContext& c, RunsByAxis by_axis) {
  Shape choices;
  for (std::vector<Run>& runs : by_axis) {
    if (on_storage_blocks(c)) runs = only_forwards(runs);
    choices.push_back(std::ssize(runs));
  }
  std::vector<Traversal> all;
  for (Index i = 0; i < element_count(choices); ++i) {
    const Shape chosen = coordinates(choices, i);
    std::vector<Run> runs;
    for (std::size_t axis = 0; axis < chosen.size(); ++axis)
      runs.push_back(by_axis[axis][chosen[axis]]);
    all.push_back(traversal_of_runs(c, runs));
  }
  return all;
}

// Along (image, channel, y, row of a block, x, column of a block), the spread tensor is row-major.
Lowering lower_shuffle(const PixelShuffle& op, const StepContext& c, OperandId deep,
                       OperandId spread) {
  const Shape& size = c.workload.operands[deep].shape;
  const Index b = op.block;
  const Shape shape{size[0], size[1] / (b * b), size[2], b, size[3], b};
  const Index map = size[2] * size[3];
  const Index channel = op.channel_first ? b * b * map : map;
  const Index column = op.channel_first ? map : shape[1] * map;
  std::vector<StridedTensor> tensors{
      {deep, {size[1] * map, channel, size[3], b * column, 1, column}},
      {spread, row_major_strides(shape)}};
  if (deep == c.step.output) std::swap(tensors[0], tensors[1]);
  return lower_traversals(c, {strided_traversal(c.layout, shape, tensors)});
}

}  // namespace

Lowering lower(const Transpose& op, StepContext c) {
  const Shape& shape = c.output().shape;
  const Shape input_strides = row_major_strides(c.input().shape);
  StridedTensor from{.id = c.step.inputs[0]};
  for (const Index axis : op.permutation(shape.size())) from.strides.push_back(input_strides[axis]);
  const StridedTensor to{c.step.output, row_major_strides(shape)};
  return lower_traversals(c, {strided_traversal(c.layout, shape, {from, to})});
}

Lowering lower(const Slice& op, StepContext c) {
  if (c.workload.view_offset(c.step)) return {};
  return lower_traversals(c, copies_of_runs(c, op.runs(c.input().shape)));
}

Lowering lower(const Gather& op, StepContext c) {
  return lower_traversals(c, copies_of_runs(c, op.runs(c.input().shape)));
}

// Constant padding is filled in slabs, each of which leaves out the padding of the axes before.
Lowering lower(const Pad& op, StepContext c) {
  const Shape& input = c.input().shape;
  std::vector<Traversal> all = copies_of_runs(c, op.runs(input));
  std::vector<Run> slab;
  for (const Index extent : c.output().shape) slab.push_back({.count = extent});
  const Combine fill =
      filling(c.output().quantization.type, op.stored_value(c.output().quantization));
  for (std::size_t axis = 0; axis < input.size() && op.mode == Pad::Mode::constant; ++axis) {
    const Index before = op.pads[axis];
    for (const Run& padding :
         {Run{0, before}, Run{before + input[axis], op.pads[axis + input.size()]}}) {
      slab[axis] = padding;
      if (padding.count > 0) all.push_back(traversal_of_runs(c, slab, fill));
    }
    slab[axis] = {before, input[axis]};
  }
  return lower_traversals(c, std::move(all));
}

Lowering lower(const Expand& /*op*/, StepContext c) {
  return lower_traversals(c, {repeating(c, traversal_over(c, c.output().shape, c.step.inputs))});
}

// Each axis becomes two: the copy, and the place within it.
Lowering lower(const Tile& op, StepContext c) {
  const Shape& input = c.input().shape;
  const Shape own = row_major_strides(input);
  Shape shape;
  Shape strides;
  for (std::size_t axis = 0; axis < input.size(); ++axis) {
    shape.insert(shape.end(), {op.repeats[axis], input[axis]});
    strides.insert(strides.end(), {0, own[axis]});
  }
  const Traversal all = strided_traversal(
      c.layout, shape, {{c.step.inputs[0], strides}, {c.step.output, row_major_strides(shape)}});
  return lower_traversals(c, {repeating(c, all)});
}

Lowering lower(const DepthToSpace& op, StepContext c) {
  return lower_shuffle(op, c, c.step.inputs[0], c.step.output);
}
Lowering lower(const SpaceToDepth& op, StepContext c) {
  return lower_shuffle(op, c, c.step.output, c.step.inputs[0]);
}

// For each kernel element: the planes that it meets, and the padding before and after them.
Lowering lower(const DepthWindows& op, StepContext c) {
  const Shape& in = c.input().shape;
  const Slide& d = op.depth;
  const Index plane = in[3] * in[4];
  const Shape to = row_major_strides({in[0], d.output, in[1], d.kernel, plane});
  const Shape from{in[1] * d.input * plane, d.stride * plane, d.input * plane, 1};
  std::vector<Traversal> all;
  for (Index k = 0; k < d.kernel; ++k) {
    const auto first_at = [&](Index input) {
      return std::min(ceil_div(std::max<Index>(input - d.source(0, k), 0), d.stride), d.output);
    };
    const Range inside = Range::between(first_at(0), first_at(d.input));
    for (const Range part :
         {inside, Range{0, inside.first}, Range::between(inside.end(), d.output)}) {
      if (part.count == 0) continue;
      std::vector<StridedTensor> tensors;
      if (part == inside)
        tensors.push_back({c.step.inputs[0], from, d.source(part.first, k) * plane});
      tensors.push_back({c.step.output, {to[0], to[1], to[2], 1}, part.first * to[1] + k * to[3]});
      all.push_back(strided_traversal(c.layout, {in[0], part.count, in[1], plane}, tensors));
      if (part != inside)
        all.back().combine =
            filling(c.output().quantization.type, c.output().quantization.zero_point);
    }
  }
  return lower_traversals(c, std::move(all));
}

}  // namespace packsim
