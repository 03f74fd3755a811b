#include "sim/program/piece.h"

#include <algorithm>

namespace packsim {
namespace {

// Orders the axes by far stride, and joins those that are contiguous on both sides.
Piece pattern(Address far, Address near, const std::array<Piece::Axis, Piece::kAxes>& axes) {
  std::array<Piece::Axis, Piece::kAxes> sorted{};
  int count = 0;
  for (const Piece::Axis& axis : axes) {
    if (axis.count == 1) continue;
    int place = count++;
    for (; place > 0 && sorted[place - 1].far_stride > axis.far_stride; --place) {
      sorted[place] = sorted[place - 1];
    }
    sorted[place] = axis;
  }
  Piece piece{.far = far, .near = near, .rank = 1, .axes = {{{1, 1, 1}}}};
  for (int i = 0; i < count; ++i) {
    Piece::Axis& inner = piece.axes[piece.rank - 1];
    if (sorted[i].far_stride == inner.count * inner.far_stride &&
        sorted[i].near_stride == inner.count * inner.near_stride) {
      inner.count *= sorted[i].count;
    } else if (inner.count == 1) {
      inner = sorted[i];
    } else {
      piece.axes[piece.rank++] = sorted[i];
    }
  }
  return piece;
}

// The part of a box, along one axis, that lies in one storage block.
struct Stretch {
  Index first = 0;   // within the box
  Index count = 0;   // elements of the box
  Index origin = 0;  // of the storage block
  Index size = 0;    // of the storage block, clipped
  Index offset = 0;  // within the storage block
};

Stretch stretch_at(const View& view, const Box& box, int axis, Index first) {
  const Index at = box.origin[axis] + first * box.step[axis];
  const Index offset = at % view.block[axis];
  const Index size = std::min(view.block[axis], view.extent[axis] - (at - offset));
  return {.first = first,
          .count = std::min(box.extent[axis] - first, ceil_div(size - offset, box.step[axis])),
          .origin = at - offset,
          .size = size,
          .offset = offset};
}

// The pattern of `blocks` storage blocks that neighbour each other along the last axis.
Piece block_pattern(const View& view, const Box& box, const std::array<Stretch, 4>& s, Index blocks,
                    Address near, const Dims& near_strides, Bytes plane) {
  const Dims outer = dense_strides(view.extent, view.element);
  const Dims inner = dense_strides({s[0].size, s[1].size, s[2].size, s[3].size}, view.element);
  std::array<Piece::Axis, Piece::kAxes> axes{};
  Address far = view.base;
  Index cross_section = 1;
  for (int a = 0; a < 4; ++a) {
    far += cross_section * s[a].origin * outer[a] + s[a].offset * inner[a];
    near += s[a].first * near_strides[a];
    cross_section *= s[a].size;
    axes[a] = {s[a].count, inner[a] * box.step[a], near_strides[a]};
  }
  axes[4] = {blocks, cross_section * view.element, s[3].count * near_strides[3]};
  axes[5] = {view.element, 1, plane};
  return pattern(far, near, axes);
}

}  // namespace

Bytes Piece::bytes() const {
  Bytes total = 1;
  for (int axis = 0; axis < rank; ++axis) total *= axes[axis].count;
  return total;
}

Bytes Piece::far_span() const {
  Bytes span = 1;
  for (int axis = 0; axis < rank; ++axis) span += (axes[axis].count - 1) * axes[axis].far_stride;
  return span;
}

Piece::Run Piece::run() const {
  Run run;
  for (; run.axes < rank && (run.axes < bridged || axes[run.axes].far_stride == run.bytes);
       ++run.axes)
    run.bytes += (axes[run.axes].count - 1) * axes[run.axes].far_stride;
  return run;
}

Piece Piece::staged() const {
  Piece packed = *this;
  packed.far = 0;
  auto [stride, axis] = run();
  for (; axis < rank; ++axis) {
    packed.axes[axis].far_stride = stride;
    stride *= axes[axis].count;
  }
  return packed;
}

Piece Piece::reversed() const {
  Piece other = *this;
  other.bridged = 0;
  std::swap(other.far, other.near);
  for (Axis& axis : other.axes) std::swap(axis.far_stride, axis.near_stride);
  return other;
}

Piece Piece::in_far_order() const {
  std::array<Axis, kAxes> used{};
  std::copy_n(axes.begin(), rank, used.begin());
  return pattern(far, near, used);
}

std::vector<Piece> patterns(const View& view, const Box& box, Address near,
                            const Dims& near_strides, Bytes plane) {
  if (!view.blocked()) {
    std::array<Piece::Axis, Piece::kAxes> axes{};
    Address far = view.base;
    for (int a = 0; a < 4; ++a) {
      far += box.origin[a] * view.stride[a];
      axes[a] = {box.extent[a], view.stride[a] * box.step[a], near_strides[a]};
    }
    axes[4] = {view.element, 1, plane};
    return {pattern(far, near, axes)};
  }
  std::vector<Piece> all;
  std::array<Stretch, 4> s;
  const auto enter = [&](int axis, Index first) {
    if (first == box.extent[axis]) return false;
    s[axis] = stretch_at(view, box, axis, first);
    return true;
  };
  for (Index n = 0; enter(0, n); n += s[0].count) {
    for (Index y = 0; enter(1, y); y += s[1].count) {
      for (Index x = 0; enter(2, x); x += s[2].count) {
        for (Index c = 0; enter(3, c);) {
          const bool whole = s[3].count == view.block[3] && box.step[3] == 1;
          const Index blocks = whole ? (box.extent[3] - c) / s[3].count : 1;
          all.push_back(block_pattern(view, box, s, blocks, near, near_strides, plane));
          c += blocks * s[3].count;
        }
      }
    }
  }
  return all;
}

}  // namespace packsim
