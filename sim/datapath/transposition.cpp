#include "sim/datapath/transposition.h"

#include <algorithm>
#include <cstring>

#include "sim/arch/transposer_shape.h"

namespace packsim {
namespace {

using Vector = Byte __attribute__((vector_size(16)));

// From here on far is the source and near the destination.

// Byte i of each of kSize source rows goes to to[i]. Interleaving the first half of the rows with
// the second, once for each bit of a row's number, does that.
template <int kSize>
void transpose_tile(const Byte* from, Bytes from_stride, Byte* const* to, Index column) {
  std::array<Vector, kSize> rows{};
#pragma GCC unroll 16
  for (int i = 0; i < kSize; ++i) std::memcpy(&rows[i], from + i * from_stride, kSize);
#pragma GCC unroll 4
  for (int done = 1; done < kSize; done *= 2) {
    std::array<Vector, kSize> next;
#pragma GCC unroll 8
    for (int i = 0; i < kSize / 2; ++i) {
      const Vector a = rows[i];
      const Vector b = rows[i + kSize / 2];
      next[2 * i] =
          __builtin_shufflevector(a, b, 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
      const Vector low = next[2 * i];
      next[2 * i + 1] = kSize == 16 ? __builtin_shufflevector(a, b, 8, 24, 9, 25, 10, 26, 11, 27,
                                                              12, 28, 13, 29, 14, 30, 15, 31)
                                    : __builtin_shufflevector(low, low, 8, 9, 10, 11, 12, 13, 14,
                                                              15, 8, 9, 10, 11, 12, 13, 14, 15);
    }
    rows = next;
  }
#pragma GCC unroll 16
  for (int i = 0; i < kSize; ++i) std::memcpy(to[i] + column, &rows[i], kSize);
}

// The source runs along `inner` and then `outer`, the destination along `across`. A last tile that
// is not full overlaps the one before.
template <int kSize>
void transpose(Piece::Axis inner, Piece::Axis outer, Piece::Axis across, const Byte* from,
               Byte* to) {
  const Index run = inner.count * outer.count;
  for (Index done = 0; done < run; done += kSize) {
    const Index first = std::min(done, run - kSize);
    std::array<Byte*, kSize> rows;
    Index i = first % inner.count;
    Index j = first / inner.count;
    for (Byte*& row : rows) {
      row = to + i * inner.near_stride + j * outer.near_stride;
      if (++i == inner.count) i = 0, ++j;
    }
    for (Index columns = 0; columns < across.count; columns += kSize) {
      const Index column = std::min(columns, across.count - kSize);
      transpose_tile<kSize>(from + first + column * across.far_stride, across.far_stride,
                            rows.data(), column);
    }
  }
}

void copy_plane(Piece::Axis a, Piece::Axis b, const Byte* from, Byte* to) {
  const bool runs = a.far_stride == 1 && a.near_stride == 1;
  if (runs && a.count == 8) {  // a pack's channels, by far the commonest run
    for (Index j = 0; j < b.count; ++j)
      std::memcpy(to + j * b.near_stride, from + j * b.far_stride, 8);
  } else if (runs) {
    for (Index j = 0; j < b.count; ++j)
      std::memcpy(to + j * b.near_stride, from + j * b.far_stride, a.count);
  } else {
    for (Index i = 0; i < a.count; ++i, from += a.far_stride, to += a.near_stride) {
      for (Index j = 0; j < b.count; ++j) to[j * b.near_stride] = from[j * b.far_stride];
    }
  }
}

void copy(Piece piece, const Byte* from, Byte* to) {
  while (piece.rank < 3) piece.axes[piece.rank++] = Piece::Axis{};
  const auto bring_forward = [&](int place, auto key) {
    Piece::Axis* const first = &piece.axes[place];
    std::iter_swap(first, std::ranges::min_element(first, piece.axes.data() + piece.rank, {},
                                                   [&](const Piece::Axis& a) {
                                                     return a.count > 1 ? key(a) : INT64_MAX;
                                                   }));
  };
  const Piece::Axis& inner = piece.axes[0];
  const Piece::Axis& across = piece.axes[1];
  const Piece::Axis& next = piece.axes[2];
  bring_forward(0, [](const Piece::Axis& a) { return a.far_stride; });
  const bool runs = inner.near_stride == 1;
  // Runs go along their longest axis, which makes the fewest planes.
  bring_forward(1, [&](const Piece::Axis& a) { return runs ? -a.count : a.near_stride; });
  bring_forward(2, [](const Piece::Axis& a) { return a.far_stride; });
  const bool joins = next.far_stride == inner.count;
  const Piece::Axis outer = joins ? next : Piece::Axis{};
  const Index side = std::min(inner.count * outer.count, across.count);
  if (inner.far_stride == 1 && across.near_stride == 1 && side >= 8) {
    piece.for_each_from(joins ? 3 : 2, [&](Address source, Address destination) {
      (side >= 16 ? transpose<16> : transpose<8>)(inner, outer, across, from + source,
                                                  to + destination);
    });
  } else {
    piece.for_each_from(2, [&](Address source, Address destination) {
      copy_plane(inner, across, from + source, to + destination);
    });
  }
}

}  // namespace

void copy_to_near(const Piece& piece, const Byte* far, Byte* near) { copy(piece, far, near); }

void copy_to_far(const Piece& piece, const Byte* near, Byte* far) {
  copy(piece.reversed(), near, far);
}

Turn::Turn(const Transfer& transfer, const Train& of_transfer, Index number, Byte* room)
    : train(of_transfer), staging(room) {
  const bool load = transfer.route == Transfer::Route::load;
  (load ? target : source) = transfer.block.buffer;
  if (transfer.route == Transfer::Route::forward) {
    target = Buffer::input;
  } else {
    train.first = train.first.staged();
    for (Piece::Axis& loop : train.loops) loop.far_stride = 0;
  }
  if (!load) train = train.reversed();
  piece = train.piece(number);
}

Bytes Turn::staging_room(const Config& config) const {
  return round_up(staged_bytes(), config.has_macros() ? transposer_shape(config).macros.word : 1);
}

PortSet Turn::source_ports(const Config& config) const {
  return source ? ports_of(config, {*source, train.first.far}, train.far_span(), Direction::read)
                : 0;
}

PortSet Turn::target_ports(const Config& config) const {
  if (!target) return 0;
  return ports_of(config, {*target, train.first.near}, train.reversed().far_span(),
                  Direction::write);
}

void apply(const Turn& turn, Buffers& buffers) {
  copy(turn.piece, turn.side(turn.source, buffers), turn.side(turn.target, buffers));
}

}  // namespace packsim
