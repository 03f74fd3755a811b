// A block travels in pieces. Each is a strided pattern that pairs bytes on the far side (DRAM, in
// its unfolding) with bytes on the near side (a bank, in pack order).
#pragma once

#include <vector>

#include "sim/arch/config.h"
#include "sim/program/view.h"

namespace packsim {

struct Piece {
  struct Axis {
    Index count = 1;
    Bytes far_stride = 0;
    Bytes near_stride = 0;

    bool operator==(const Axis&) const = default;
  };
  static constexpr int kAxes = 6;

  Address far = 0;
  Address near = 0;
  int rank = 0;
  std::array<Axis, kAxes> axes{};  // the one with the shortest far stride first
  // So many of those are one run on the far side, even with gaps. The gaps travel to staging too.
  int bridged = 0;

  Bytes bytes() const;
  // From a side's first byte to its last.
  Bytes far_span() const;
  Bytes near_span() const { return reversed().far_span(); }
  // The same bytes, with the far side's runs packed from address 0 on: the piece as it lies in
  // staging.
  Piece staged() const;
  Bytes staged_bytes() const { return staged().far_span(); }

  struct Run {
    Bytes bytes = 1;
    int axes = 0;  // that it covers
  };
  Run run() const;
  // With the two sides changed round.
  Piece reversed() const;
  // With its axes sorted again, as a reversed piece needs before its runs are asked for.
  Piece in_far_order() const;

  // Calls visit(far, near) for every combination of the axes from `first` on, in far order.
  template <class Visit>
  void for_each_from(int first, Visit visit) const {
    std::array<Index, kAxes> at{};
    Address far_at = far;
    Address near_at = near;
    for (int axis = first;;) {
      visit(far_at, near_at);
      for (axis = first; axis < rank && ++at[axis] == axes[axis].count; ++axis) {
        at[axis] = 0;
        far_at -= (axes[axis].count - 1) * axes[axis].far_stride;
        near_at -= (axes[axis].count - 1) * axes[axis].near_stride;
      }
      if (axis >= rank) return;
      far_at += axes[axis].far_stride;
      near_at += axes[axis].near_stride;
    }
  }

  // Calls visit(address, bytes) for each run of consecutive far bytes.
  template <class Visit>
  void for_each_run(Visit visit) const {
    const Run each = run();
    for_each_from(each.axes,
                  [&](Address address, Address /*near*/) { visit(address, each.bytes); });
  }
};

// The box as a few patterns of any size. Its element (0,0,0,0) is at `near`, and there its
// bytes lie `plane` apart.
std::vector<Piece> patterns(const View& view, const Box& box, Address near,
                            const Dims& near_strides, Bytes plane = 1);

}  // namespace packsim
