#include "sim/stream/piece_command.h"

#include <map>

#include "sim/stream/command_bits.h"
#include "tests/support/pieces.h"
#include "tests/support/runs.h"

namespace packsim {
namespace {

// Does a move as rtl/commands/piece.svh describes it, with additions alone. Gives the address that
// each written byte was read from.
std::map<Address, Address> counted_through(const MoveFields& move, Address read, Address written) {
  const auto& loops = move.loop;
  std::vector<Index> counts(loops.size());
  std::map<Address, Address> origins;
  for (;;) {
    const Bytes bytes = counts[0] == loops[0].last ? move.last_bytes : move.bytes;
    const Index rows = counts[1] == loops[1].last ? move.last_rows : move.rows;
    for (Index row = 0; row < rows; ++row) {
      for (Bytes byte = 0; byte < bytes; ++byte) {
        const Bytes offset =
            move.turned ? byte * move.write_pitch + row : row * move.write_pitch + byte;
        origins[written + offset] = read + row * move.read_pitch + byte;
      }
    }
    std::size_t loop = 0;
    for (; loop < loops.size() && counts[loop] == loops[loop].last; ++loop) counts[loop] = 0;
    if (loop == loops.size()) return origins;
    ++counts[loop];
    read += loops[loop].read_jump;
    written += loops[loop].write_jump;
  }
}

Turn turn_between(Turn::Space source, Turn::Space target, const Piece& piece) {
  Turn turn(Transfer{}, piece, nullptr);
  turn.train = {piece};
  turn.piece = piece;
  turn.source = source;
  turn.target = target;
  return turn;
}

TEST(PieceCommand, ItsJumpsBringEveryByteToItsPlace) {
  std::mt19937 random(2);
  for (const Config& config : {pack2304(), tiny(), tiny({"transposer.bytes_per_cycle=3"})}) {
    const RtlAddresses addresses(config, rtl_sizes(config));
    const Bytes bank = std::min(config.bank_bytes(Buffer::input), results_section(config));
    for (int trial = 0; trial < 100 && !HasFailure(); ++trial) {
      const Piece piece = scattered_piece(random);
      if (std::max(piece.far + piece.far_span(), piece.near + piece.near_span()) > bank) continue;
      const PieceFields command = piece_command(
          config, addresses, turn_between(Buffer::accumulator, Buffer::input, piece), 0);
      EXPECT_NO_THROW(packed(command, addresses.sizes()));

      const auto in_bank = counted_through(command.fill, command.fill.address, 0);
      const auto in_target = counted_through(command.drain, 0, command.drain.address);
      EXPECT_EQ(std::ssize(in_target), piece.bytes());
      piece.for_each_from(0, [&](Address far, Address near) {
        EXPECT_EQ(in_bank.at(in_target.at(addresses.of({Buffer::input, near}))),
                  addresses.of({Buffer::accumulator, far}));
      });
    }
  }
}

TEST(PieceCommand, NamesThePortsOfBuffersAndNoneForStaging) {
  const Config config = tiny();
  const RtlAddresses addresses(config, rtl_sizes(config));
  Piece piece{.near = config.bank_bytes(Buffer::weight), .rank = 1, .axes = {{{64, 1, 1}}}};
  const PieceFields load =
      piece_command(config, addresses, turn_between({}, Buffer::weight, piece), 40);
  EXPECT_EQ(std::tuple(load.fill.ports, load.fill.address, load.drain.ports),
            std::tuple(0, 40, 0b1000));

  // Its last byte is in the second section.
  piece.far = results_section(config) - 63;
  piece.near = 0;
  const PieceFields store =
      piece_command(config, addresses, turn_between(Buffer::accumulator, {}, piece), 80);
  EXPECT_EQ(std::tuple(store.fill.ports, store.drain.ports, store.drain.address),
            std::tuple(0b110000, 0, 80));
}

}  // namespace
}  // namespace packsim
