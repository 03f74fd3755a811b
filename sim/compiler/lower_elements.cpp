// Steps that map or move single elements: load a block of each input, combine, store.
#include <algorithm>

#include "models/workload/shapes.h"
#include "sim/compiler/arithmetic.h"
#include "sim/compiler/lowerings.h"

namespace packsim {
namespace {

// How a sweep reaches one tensor. The view holds its last four axes.
struct Port {
  View view;
  Dims origin{};
  Shape outer_strides;  // in bytes
};

// One pass over a shape: the whole step, or one input of a concatenation.
struct Sweep {
  Shape outer;
  Dims extent{};
  std::vector<Port> ports;           // the inputs, then the output
  std::optional<Combine> combine;    // absent if the values stay as they are
  std::optional<Triangle> triangle;  // on the last two axes
};

// A row-major tensor along a sweep's axes: strides in elements, 0 where it is broadcast.
struct Strided {
  OperandId id = 0;
  Shape strides;
  Index offset = 0;
};

// Drops axes of size 1, and joins neighbours that every tensor walks as one.
Sweep strided_sweep(const Shape& shape, const std::vector<Strided>& tensors, const Layout& layout) {
  Shape joined(4, 1);
  std::vector<Shape> strides(tensors.size(), Shape(4, 0));
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] == 1) continue;
    bool join = true;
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
  Sweep sweep{.outer = Shape(joined.begin(), joined.end() - 4)};
  std::copy(joined.end() - 4, joined.end(), sweep.extent.begin());
  for (std::size_t t = 0; t < tensors.size(); ++t) {
    Dims inner{};
    std::copy(strides[t].end() - 4, strides[t].end(), inner.begin());
    Dims extent = sweep.extent;
    for (int a = 0; a < 4; ++a) extent[a] = inner[a] == 0 ? 1 : extent[a];
    sweep.ports.push_back({.view = layout.strided(tensors[t].id, extent, inner, tensors[t].offset),
                           .outer_strides = Shape(strides[t].begin(), strides[t].end() - 4)});
  }
  return sweep;
}

// The sweep over `shape` from these inputs to the output, `shift` elements along its `axis`.
Sweep make_sweep(const Workload& workload, const Layout& layout, const Shape& shape,
                 std::vector<OperandId> tensors, std::size_t axis = 0, Index shift = 0) {
  if (std::any_of(tensors.begin(), tensors.end(),
                  [&](OperandId id) { return layout[id].stored.blocked(); })) {
    Sweep sweep{.extent = {shape[0], shape[2], shape[3], shape[1]}};
    for (const OperandId id : tensors) sweep.ports.push_back({.view = layout[id].stored});
    constexpr std::array kViewAxis{0, 3, 1, 2};
    sweep.ports.back().origin[kViewAxis[axis]] = shift;
    return sweep;
  }
  std::vector<Strided> strided;
  for (const OperandId id : tensors) {
    const Shape own = with_rank(workload.operands[id].shape, shape.size());
    Shape strides = row_major_strides(own);
    for (std::size_t a = 0; a < own.size(); ++a) strides[a] = own[a] == 1 ? 0 : strides[a];
    strided.push_back({id, strides});
  }
  strided.back().offset = shift * strided.back().strides[axis];
  return strided_sweep(shape, strided, layout);
}

std::vector<Sweep> sweeps_of(const Workload& workload, const Step& step, const Layout& layout) {
  const Operand& output = workload.output(step);
  std::vector<Sweep> sweeps;
  if (const auto* transpose = std::get_if<Transpose>(&step.op)) {
    const Shape source = row_major_strides(workload.input(step).shape);
    Shape strides;
    for (const Index axis : permutation(*transpose, source.size())) strides.push_back(source[axis]);
    sweeps.push_back(strided_sweep(
        output.shape, {{step.inputs[0], strides}, {step.output, row_major_strides(output.shape)}},
        layout));
  } else if (const auto triangle = triangle_of(step.op, output.shape)) {
    const Index area = triangle->rows() * triangle->columns();
    Sweep& sweep = sweeps.emplace_back(Sweep{
        .extent = {1, element_count(output.shape) / area, triangle->rows(), triangle->columns()},
        .combine = combine_of(workload, step),
        .triangle = triangle});
    for (const OperandId id : {step.inputs[0], step.inputs[1], step.output}) {
      sweep.ports.push_back({layout.strided(id, sweep.extent, dense_strides(sweep.extent, 1))});
    }
  } else if (const auto* concat = std::get_if<Concat>(&step.op)) {
    const std::size_t axis = resolve_axis(concat->axis, output.shape.size());
    Index shift = 0;
    for (std::size_t i = 0; i < step.inputs.size(); ++i) {
      const Operand& input = workload.input(step, i);
      sweeps.push_back(
          make_sweep(workload, layout, input.shape, {step.inputs[i], step.output}, axis, shift));
      if (input.quantization != output.quantization || step.activation != Activation::none) {
        sweeps.back().combine = combine_of(workload, step, i);
      }
      shift += input.shape[axis];
    }
  } else {
    std::vector<OperandId> tensors = step.inputs;
    tensors.push_back(step.output);
    sweeps.push_back(make_sweep(workload, layout, output.shape, tensors));
    sweeps.back().combine = combine_of(workload, step);
  }
  return sweeps;
}

// Starts from what gives every tensor long runs in DRAM, and grows by multiples of that.
Dims choose_block(const Config& config, const Sweep& sweep) {
  Dims block{1, 1, 1, 1};
  for (const Port& port : sweep.ports) {
    for (int a = 0; a < 4; ++a) {
      const Index run = port.view.stride[a] == 1 ? 64 : 1;
      const Index grain = port.view.blocked() ? port.view.block[a] : run;
      block[a] = std::min(std::max(block[a], grain), sweep.extent[a]);
    }
  }
  Index room = streaming_block(config, volume(sweep.extent) * element_count(sweep.outer));
  room = std::max(room, volume(block));
  for (const Buffer buffer : kBuffers) room = std::min(room, config.bank_bytes(buffer));
  while (volume(block) > room) {
    Index& longest = *std::max_element(block.begin(), block.end());
    longest = ceil_div(longest, 2);
  }
  for (int a = 3; a >= 0; --a) {
    // Blocks that span a triangle's rows would all touch it.
    const Index most = sweep.triangle && a == 3 ? std::max<Index>(block[a], 128) : sweep.extent[a];
    block[a] = std::min({block[a] * (room / volume(block)), most, sweep.extent[a]});
  }
  return block;
}

void emit_block(const Sweep& sweep, const Shape& outer, const Box& box, int engine,
                Emitter& emitter) {
  const auto reach = [&](const Port& port) {
    std::pair<View, Box> part{port.view, box};
    for (std::size_t a = 0; a < outer.size(); ++a)
      part.first.base += outer[a] * port.outer_strides[a];
    for (int a = 0; a < 4; ++a) {
      const bool broadcast = port.view.extent[a] == 1;
      part.second.origin[a] = broadcast ? 0 : box.origin[a] + port.origin[a];
      part.second.extent[a] = broadcast ? 1 : box.extent[a];
    }
    return part;
  };
  const Address results = emitter.banks(engine, Buffer::accumulator).turn();
  if (sweep.combine) {
    Combine combine = *sweep.combine;
    bool touches = true;
    if (sweep.triangle) {
      const Triangle part =
          sweep.triangle->block({box.origin[2], box.extent[2]}, {box.origin[3], box.extent[3]});
      combine.diagonal = part.diagonal();
      touches = part.count() > 0;
    }
    for (std::size_t side = 0; touches && side + 1 < sweep.ports.size(); ++side) {
      const auto [view, part] = reach(sweep.ports[side]);
      const Place place{kBuffers[side], emitter.banks(engine, kBuffers[side]).turn()};
      emitter.load(engine, view, part, place);
      combine.operands[side].place = place;
      combine.extents[side] = part.extent;
    }
    combine.extent = box.extent;
    combine.results = results;
    emitter.emit(engine, combine);
  } else {
    const auto [view, part] = reach(sweep.ports[0]);
    emitter.load(engine, view, part, {.address = results});
  }
  const auto [view, part] = reach(sweep.ports.back());
  emitter.store(engine, results, view, part);
}

}  // namespace

Lowering lower_elements(const Workload& workload, const Step& step, const Layout& layout,
                        Emitter& emitter) {
  const std::vector<Sweep> sweeps = sweeps_of(workload, step, layout);
  Index turn = 0;
  for (const Sweep& sweep : sweeps) {
    const Dims block = choose_block(emitter.config(), sweep);
    Shape blocks = sweep.outer;
    for (int a = 0; a < 4; ++a) blocks.push_back(ceil_div(sweep.extent[a], block[a]));
    for (Index i = 0; i < element_count(blocks); ++i) {
      Shape at = coordinates(blocks, i);
      Box box;
      for (int a = 0; a < 4; ++a) {
        box.origin[a] = at[sweep.outer.size() + a] * block[a];
        box.extent[a] = std::min(block[a], sweep.extent[a] - box.origin[a]);
      }
      at.resize(sweep.outer.size());
      emit_block(sweep, at, box, static_cast<int>(turn++ % emitter.config().engines), emitter);
      co_yield Pause{};
    }
  }
}

}  // namespace packsim
