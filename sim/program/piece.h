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

  Bytes bytes() const;
  // From a side's first byte to its last.
  Bytes far_span() const;
  Bytes near_span() const { return reversed().far_span(); }
  // The same bytes, with the far side packed from address 0 on: the piece as it lies in staging.
  Piece staged() const;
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
    Bytes run = 1;
    int inner = 0;
    while (inner < rank && axes[inner].far_stride == run) run *= axes[inner++].count;
    for_each_from(inner, [&](Address address, Address /*near*/) { visit(address, run); });
  }
};

// The box as a few patterns of any size. Its element (0,0,0,0) is at `near`, and there its
// bytes lie `plane` apart.
std::vector<Piece> patterns(const View& view, const Box& box, Address near,
                            const Dims& near_strides, Bytes plane = 1);

// Hands out patterns in pieces of at most kPieceBytes, which are as long on the far side as they
// can be. Where the sides are consecutive along different axes, the transposer turns squares of
// `tile` bytes a side, so a piece then takes whole tiles along the near side's axis too.
class PieceCursor {
 public:
  explicit PieceCursor(std::vector<Piece> patterns, Index tile = 1);

  bool done() const { return pattern_ == patterns_.size(); }
  const Piece& current() const { return current_; }
  void advance();

 private:
  void begin_pattern();
  void cut();

  std::vector<Piece> patterns_;
  Index tile_;
  std::size_t pattern_ = 0;
  std::array<Index, Piece::kAxes> portions_{};  // of each axis, in a full piece
  std::array<Index, Piece::kAxes> at_{};
  Piece current_;
};

}  // namespace packsim
