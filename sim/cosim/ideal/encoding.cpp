#include "sim/cosim/ideal/encoding.h"

#include <fmt/format.h>

#include <bit>

#include "models/tensor/errors.h"
#include "sim/program/schedule.h"

namespace packsim {
namespace {

constexpr int kPieceBits = std::countr_zero(static_cast<unsigned>(kPieceBytes));

struct Fields {
  int index_bits;
  Bits bits;

  explicit Fields(int width) : index_bits(width) {}
  void append(std::int64_t value, int width) { bits.append(value, width); }
  void flags(std::initializer_list<bool> all) {
    for (const bool flag : all) append(flag ? 1 : 0, 1);
  }
  void check(Index value) const {
    if (std::abs(value) < Index{1} << (index_bits - 1)) return;
    throw InputError(fmt::format(
        "a block reaches {} elements, which the RTL's {}-bit indices cannot hold; they grow with "
        "the largest buffer, so raise that, or lower the layer's stride, dilation or padding",
        std::abs(value), index_bits));
  }
  void indices(std::initializer_list<Index> all) {
    for (const Index value : all) {
      check(value);
      append(value, index_bits);
    }
  }
  void slide(const Slide& s) {
    check(s.source(s.output - 1, s.kernel - 1));
    indices({s.input, s.output, s.kernel, s.output == 1 ? 1 : s.stride,
             s.kernel == 1 ? 1 : s.dilation, s.pad_before});
  }
  void operand(const Source& source, Bytes beat) {
    flags({source.type == Type::int8});
    append(source.zero_point, 8);
    indices({beat, source.place.address});
  }

  using Axes = std::array<Piece::Axis, Piece::kAxes>;
  void jumps(const Axes& axes, Bytes Piece::Axis::*stride, int width) {
    for (int a = Piece::kAxes - 1; a >= 0; --a) {
      Bytes jump = axes[a].*stride;
      for (int faster = 0; faster < a; ++faster)
        jump -= (axes[faster].count - 1) * (axes[faster].*stride);
      append(jump, width);
    }
  }
  // Of the far side.
  void pattern(Turn::Space space, const Piece& piece) {
    append(code_of(space), 2);
    indices({piece.far});
    for (int a = Piece::kAxes - 1; a >= 0; --a) append(piece.axes[a].count - 1, kPieceBits);
    jumps(piece.axes, &Piece::Axis::far_stride, index_bits);
  }
};

}  // namespace

int index_bits(const Config& config) {
  const EngineConfig& engine = config.engine;
  // No beat has more bytes than 72 for each row or column.
  Bytes largest =
      std::max(kPieceBytes, 72 * engine.lanes * std::max(engine.depth(), engine.columns()));
  for (const Buffer buffer : kBuffers)
    largest = std::max({largest, config.buffer_bytes(buffer), config.ports[buffer]});
  return static_cast<int>(std::bit_width(static_cast<std::uint64_t>(largest - 1))) + 2;
}

std::vector<RtlParameter> pack_top_parameters(const Config& config) {
  const EngineConfig& engine = config.engine;
  return {{"INDEX_BITS", index_bits(config), true},
          {"PIECE_BYTES", kPieceBytes, true},
          {"ROWS", engine.rows()},
          {"COLUMNS", engine.columns()},
          {"TAPS", engine.taps},
          {"LANES", engine.lanes},
          {"TILE", engine.winograd_tile()},
          {"AHEAD", engine.transforms_ahead() ? 1 : 0},
          {"INPUT_PORT_BYTES", config.ports[Buffer::input]},
          {"WEIGHT_PORT_BYTES", config.ports[Buffer::weight]},
          {"ACCUMULATOR_PORT_BYTES", config.ports[Buffer::accumulator]},
          {"TRANSPOSER_BYTES", std::min(config.turn_rate(), kPieceBytes)},
          {"REQUANTISER_LANES", config.requantiser_lanes()}};
}

Bits encode(const Config& config, int index_bits, const Product& p, bool last) {
  const Schedule s = schedule_of(config, p);
  const Windows& w = p.windows;
  const Diagonal diagonal = p.mask ? p.triangle().diagonal() : Diagonal{};
  const Product::Strides weights = p.resolved(p.weight_strides);
  const Product::Strides sums = p.resolved(p.sum_strides);
  Fields f(index_bits);
  f.flags({last, p.accumulate, p.winograd_tile != 0, p.filter_lanes, p.fused_groups,
           p.mask && p.mask->axis == Axis::channels, p.mask && p.mask->axis == Axis::filters,
           diagonal.side == Side::upper});
  f.indices({diagonal.offset, w.images});
  f.slide(w.rows);
  f.slide(w.columns);
  f.indices({w.groups, s.groups_per_set, w.channels, p.filters});
  f.operand(p.input, s.beat_bytes[Buffer::input]);
  f.indices({w.pitch});
  f.operand(p.weights, s.beat_bytes[Buffer::weight]);
  f.indices({weights.row, weights.group, s.beat_bytes[Buffer::accumulator], p.sums / 4, sums.row,
             sums.group});
  return f.bits;
}

Bits encode(int index_bits, const Requantise& r) {
  Fields f(index_bits);
  f.flags({r.bias.has_value(), r.multipliers.has_value(), r.finish.type == Type::int32});
  f.indices({r.rows, r.columns, r.sums, r.bias.value_or(0), r.multipliers.value_or(0), r.results});
  f.append(r.to_output.mantissa, 31);
  f.append(r.to_output.shift, 7);
  for (const std::int32_t value : {r.finish.zero_point, r.finish.low, r.finish.high})
    f.append(value, 9);
  return f.bits;
}

Bits encode(int index_bits, const Turn& turn) {
  // The bank holds the piece as staging would hold its source.
  const Piece source = turn.piece.in_far_order();
  const Piece target = source.staged().reversed().in_far_order();
  Fields f(index_bits);
  f.pattern(turn.source, source);
  f.pattern(turn.target, target);
  f.jumps(target.axes, &Piece::Axis::near_stride, kPieceBits);
  return f.bits;
}

}  // namespace packsim
