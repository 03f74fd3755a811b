#include "sim/datapath/transposition.h"

#include <algorithm>
#include <cstring>

#include "models/tensor/type.h"

namespace packsim {
namespace {

// Transposes 8x8 bytes by swapping ever smaller quarters. Assumes a little-endian host.
void transpose_tile(const Byte* from, Bytes from_stride, Byte* to, Bytes to_stride) {
  std::array<std::uint64_t, 8> row{};
  for (int i = 0; i < 8; ++i) row[i] = read_as<std::uint64_t>(from + i * from_stride);
  const auto swap_quarters = [&](int size, std::uint64_t low) {
    for (int i = 0; i < 8; ++i) {
      if ((i & size) != 0) continue;
      const std::uint64_t difference = ((row[i] >> (8 * size)) ^ row[i + size]) & low;
      row[i] ^= difference << (8 * size);
      row[i + size] ^= difference;
    }
  };
  swap_quarters(4, 0x00000000ffffffffULL);
  swap_quarters(2, 0x0000ffff0000ffffULL);
  swap_quarters(1, 0x00ff00ff00ff00ffULL);
  for (int i = 0; i < 8; ++i) write_as(to + i * to_stride, 0, row[i]);
}

// From here on far is the source and near the destination.
void copy_plane(const Piece::Axis& a, const Piece::Axis& b, const Byte* from, Byte* to) {
  if (a.far_stride == 1 && a.near_stride == 1) {
    for (Index j = 0; j < b.count; ++j, from += b.far_stride, to += b.near_stride) {
      if (a.count == 8) {  // a pack's channels, by far the commonest run
        std::memcpy(to, from, 8);
      } else {
        std::memcpy(to, from, a.count);
      }
    }
    return;
  }
  const bool tiled = a.far_stride == 1 && b.near_stride == 1;
  const Index a_tiled = tiled ? a.count / 8 * 8 : 0;
  const Index b_tiled = tiled ? b.count / 8 * 8 : 0;
  for (Index j = 0; j < b_tiled; j += 8) {
    for (Index i = 0; i < a_tiled; i += 8) {
      transpose_tile(from + i + j * b.far_stride, b.far_stride, to + i * a.near_stride + j,
                     a.near_stride);
    }
  }
  for (Index i = 0; i < a.count; ++i) {
    const Byte* source = from + i * a.far_stride;
    Byte* destination = to + i * a.near_stride;
    const Piece::Axis along = b;  // a copy, which the byte stores cannot alias
    for (Index j = i < a_tiled ? b_tiled : 0; j < along.count; ++j) {
      destination[j * along.near_stride] = source[j * along.far_stride];
    }
  }
}

// Brings the source's fastest axis to the front, and the destination's behind it.
void copy(Piece piece, const Byte* from, Byte* to) {
  if (piece.rank == 1) piece.axes[piece.rank++] = Piece::Axis{};
  const auto bring_forward = [&](int place, Bytes Piece::Axis::*stride) {
    Piece::Axis* const first = &piece.axes[place];
    std::iter_swap(first, std::min_element(first, piece.axes.data() + piece.rank,
                                           [&](const Piece::Axis& a, const Piece::Axis& b) {
                                             return a.count > 1 && a.*stride < b.*stride;
                                           }));
  };
  bring_forward(0, &Piece::Axis::far_stride);
  bring_forward(1, &Piece::Axis::near_stride);
  piece.for_each_from(2, [&](Address source, Address destination) {
    copy_plane(piece.axes[0], piece.axes[1], from + source, to + destination);
  });
}

}  // namespace

void copy_to_near(const Piece& piece, const Byte* far, Byte* near) { copy(piece, far, near); }

void copy_to_far(const Piece& piece, const Byte* near, Byte* far) {
  copy(piece.reversed(), near, far);
}

Turn::Turn(const Transfer& transfer, const Piece& part, Byte* room) : staging(room) {
  const bool load = transfer.route == Transfer::Route::load;
  const bool forward = transfer.route == Transfer::Route::forward;
  piece = forward ? part : part.staged();
  if (!load) piece = piece.reversed();
  (load ? target : source) = transfer.block.buffer;
  if (forward) target = Buffer::input;
}

void apply(const Turn& turn, Buffers& buffers) {
  copy(turn.piece, turn.side(turn.source, buffers), turn.side(turn.target, buffers));
}

}  // namespace packsim
