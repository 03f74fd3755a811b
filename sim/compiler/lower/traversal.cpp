#include "sim/compiler/lower/traversal.h"

#include <algorithm>

namespace packsim {
namespace {

// Starts from what gives every tensor long runs in DRAM, and grows by multiples of that.
Dims choose_block(const Config& config, const Traversal& traversal) {
  constexpr Index kLongRun = 64;
  // Blocks that span a triangle's rows would all touch it.
  constexpr Index kWidestInTriangle = 128;
  // Both elements of a pair go into one block.
  const Index pair = traversal.combine && traversal.combine->kind == Combine::Kind::rotate ? 2 : 1;
  Dims extent = traversal.extent;
  extent[2] /= pair;
  Dims block{1, 1, 1, 1};
  Bytes widest = pair;
  for (const Traversal::Path& path : traversal.paths) {
    widest = std::max(widest, pair * path.view.element);
    for (int a = 0; a < 4; ++a) {
      const Index run = path.view.stride[a] == path.view.element ? kLongRun : 1;
      const Index grain = path.view.blocked() ? path.view.block[a] : run;
      block[a] = std::min(std::max(block[a], grain), extent[a]);
    }
  }
  Index room =
      streaming_block(config, volume(extent) * element_count(traversal.outer) * widest) / widest;
  room = std::max(room, volume(block));
  for (const Buffer buffer : kBuffers) room = std::min(room, config.bank_bytes(buffer) / widest);
  while (volume(block) > room) {
    Index& longest = *std::max_element(block.begin(), block.end());
    longest = ceil_div(longest, 2);
  }
  for (int a = 3; a >= 0; --a) {
    const Index most =
        traversal.triangle && a == 3 ? std::max(block[a], kWidestInTriangle) : extent[a];
    block[a] = std::min({block[a] * (room / volume(block)), most, extent[a]});
  }
  block[2] *= pair;
  return block;
}

// What one block of a traversal is of one tensor.
std::pair<View, Box> part_along(const Traversal::Path& path, const Shape& outer, const Box& block) {
  View view = path.view;
  for (std::size_t a = 0; a < outer.size(); ++a)
    view.base += outer[a] * path.outer_strides[a] * view.element;
  Box box = block;
  for (int a = 0; a < 4; ++a) {
    const bool broadcast = view.extent[a] == 1 || path.step[a] == 0;
    box.origin[a] = path.origin[a] + (broadcast ? 0 : block.origin[a] * path.step[a]);
    box.extent[a] = broadcast ? 1 : block.extent[a];
    box.step[a] = broadcast ? 1 : path.step[a];
  }
  return {view, box};
}

void emit_block(const Traversal& traversal, const Shape& outer, const Box& block, int engine,
                Emitter& emitter) {
  const Address results = emitter.banks(engine, Buffer::accumulator).turn();
  if (traversal.combine) {
    Combine combine = *traversal.combine;
    bool reads = true;
    if (traversal.triangle) {
      const Triangle part = traversal.triangle->block({block.origin[2], block.extent[2]},
                                                      {block.origin[3], block.extent[3]});
      combine.diagonal = part.diagonal();
      reads = part.count() > 0;
    }
    // The first input goes to the input buffer, and a second to the weight buffer.
    for (std::size_t side = 0; reads && side + 1 < traversal.paths.size(); ++side) {
      const auto [view, box] = part_along(traversal.paths[side], outer, block);
      const Place place{kBuffers[side], emitter.banks(engine, kBuffers[side]).turn()};
      emitter.load(engine, view, box, place);
      combine.operands[side].place = place;
      combine.extents[side] = box.extent;
    }
    combine.extent = block.extent;
    combine.results = results;
    emitter.emit(engine, combine);
  } else {
    const auto [view, box] = part_along(traversal.paths[0], outer, block);
    emitter.load(engine, view, box, {.address = results});
  }
  const auto [view, box] = part_along(traversal.paths.back(), outer, block);
  emitter.store(engine, results, view, box);
}

}  // namespace

// Drops axes of size 1, and joins neighbours that every tensor walks as one. The DMA only counts
// upwards, so an axis that some tensor walks backwards becomes an outer one.
Traversal strided_traversal(const Layout& layout, const Shape& shape,
                            const std::vector<StridedTensor>& tensors, std::size_t kept) {
  Shape joined;
  std::vector<Shape> strides(tensors.size());
  const auto is_backwards = [&](std::size_t axis) {
    return std::ranges::any_of(tensors,
                               [&](const StridedTensor& t) { return t.strides[axis] < 0; });
  };
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (!is_backwards(axis)) continue;
    joined.push_back(shape[axis]);
    for (std::size_t t = 0; t < tensors.size(); ++t) strides[t].push_back(tensors[t].strides[axis]);
  }
  joined.resize(joined.size() + 4, 1);
  for (Shape& own : strides) own.resize(joined.size(), 0);
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    bool join = axis + kept < shape.size();
    if ((join && shape[axis] == 1) || is_backwards(axis)) continue;
    for (std::size_t t = 0; t < tensors.size(); ++t) {
      join = join && strides[t].back() == tensors[t].strides[axis] * shape[axis];
    }
    if (!join) joined.push_back(1);
    joined.back() *= shape[axis];
    for (std::size_t t = 0; t < tensors.size(); ++t) {
      strides[t].resize(joined.size());
      strides[t].back() = tensors[t].strides[axis];
    }
  }
  Traversal traversal{.outer = Shape(joined.begin(), joined.end() - 4)};
  std::copy(joined.end() - 4, joined.end(), traversal.extent.begin());
  for (std::size_t t = 0; t < tensors.size(); ++t) {
    Dims inner{};
    std::copy(strides[t].end() - 4, strides[t].end(), inner.begin());
    Dims extent = traversal.extent;
    for (int a = 0; a < 4; ++a) extent[a] = inner[a] == 0 ? 1 : extent[a];
    traversal.paths.push_back(
        {.view = layout.strided(tensors[t].id, extent, inner, tensors[t].offset),
         .outer_strides = Shape(strides[t].begin(), strides[t].end() - 4)});
  }
  return traversal;
}

Shape broadcast_strides(const Shape& own, std::size_t rank) {
  const Shape shape = with_rank(own, rank);
  Shape strides = row_major_strides(shape);
  for (std::size_t a = 0; a < shape.size(); ++a) strides[a] = shape[a] == 1 ? 0 : strides[a];
  return strides;
}

Traversal traversal_over(const StepContext& c, const Shape& shape, std::vector<OperandId> inputs,
                         Shift shift) {
  std::vector<OperandId> tensors = std::move(inputs);
  tensors.push_back(c.step.output);
  if (std::ranges::any_of(tensors, [&](OperandId id) { return c.layout[id].stored.blocked(); })) {
    Traversal traversal{.extent = {shape[0], shape[2], shape[3], shape[1]}};
    for (const OperandId id : tensors) traversal.paths.push_back({.view = c.layout[id].stored});
    traversal.paths.back().origin[kViewAxisOf[shift.axis]] = shift.elements;
    return traversal;
  }
  std::vector<StridedTensor> strided;
  strided.reserve(tensors.size());
  for (const OperandId id : tensors)
    strided.push_back({id, broadcast_strides(c.workload.operands[id].shape, shape.size())});
  strided.back().offset = shift.elements * strided.back().strides[shift.axis];
  return strided_traversal(c.layout, shape, strided);
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): a coroutine outlives its arguments
Lowering lower_traversals(StepContext c, std::vector<Traversal> traversals) {
  Index turn = 0;
  for (const Traversal& traversal : traversals) {
    const Dims block = choose_block(c.config(), traversal);
    Shape blocks = traversal.outer;
    for (int a = 0; a < 4; ++a) blocks.push_back(ceil_div(traversal.extent[a], block[a]));
    for (Index i = 0; i < element_count(blocks); ++i) {
      Shape at = coordinates(blocks, i);
      Box box;
      for (int a = 0; a < 4; ++a) {
        box.origin[a] = at[traversal.outer.size() + a] * block[a];
        box.extent[a] = std::min(block[a], traversal.extent[a] - box.origin[a]);
      }
      at.resize(traversal.outer.size());
      emit_block(traversal, at, box, static_cast<int>(turn++ % c.config().engines), c.emitter);
      co_yield Pause{};
    }
  }
}

}  // namespace packsim
