#include <map>
#include <random>

#include "sim/program/turn_cost.h"
#include "sim/program/turn_plan.h"
#include "tests/support/pieces.h"
#include "tests/support/runs.h"

namespace packsim {
namespace {

Piece piece_with(const std::vector<Piece::Axis>& axes, Address far = 0, Address near = 0) {
  Piece piece{.far = far, .near = near, .rank = static_cast<int>(axes.size())};
  std::ranges::copy(axes, piece.axes.begin());
  return piece;
}

using BeatPair = std::pair<Cycles, Cycles>;

BeatPair beats_on_pack2304(std::optional<Buffer> source, std::optional<Buffer> target,
                           const std::vector<Piece::Axis>& axes) {
  static const Config config = pack2304();
  const TurnCost cost = turn_cost(config, {piece_with(axes)}, source, target);
  return {cost.fill, cost.drain};
}

TEST(TransposerTime, OneBankFillsWhileTheOtherDrains) {
  for (const auto& [sram, latency] : {std::pair{"ideal", 3}, {"macros", 11}}) {
    TransposerClock banks(pack2304({std::string("buffers.sram=") + sram}));
    EXPECT_EQ(banks.latency(), latency);
    EXPECT_EQ(banks.turn(0, {10, 10}), 10 + 10 + latency);
    EXPECT_EQ(banks.turn(0, {1, 2}), 22 + latency);
    // The first bank is free only after 20 beats.
    EXPECT_EQ(banks.turn(0, {10, 5}), 20 + 10 + 5 + latency);
  }
}

TEST(TransposerTime, OnlyMacrosChargeForABadPitch) {
  const Piece piece = piece_with({{8, 1, 1}, {256, 8, 256}});
  EXPECT_EQ(turn_cost(pack2304(), {piece}, {}, Buffer::input).conflict, 256 - 32);
  const TurnCost ideal = turn_cost(pack2304({"buffers.sram=ideal"}), {piece}, {}, Buffer::input);
  EXPECT_EQ(std::tuple(ideal.fill, ideal.drain, ideal.conflict), std::tuple(32, 32, 0));
}

TEST(TurnPlan, CommonTrafficRunsAtTheFullRate) {
  const BeatPair full{32, 32};
  // A storage block into a map, out of the results, and from the results into a map.
  EXPECT_EQ(beats_on_pack2304({}, Buffer::input, {{8, 1, 1}, {16, 8, 72}, {16, 128, 1304}}), full);
  EXPECT_EQ(beats_on_pack2304(Buffer::accumulator, {}, {{8, 1, 1}, {64, 96, 8}, {4, 8, 512}}),
            full);
  EXPECT_EQ(beats_on_pack2304(Buffer::accumulator, Buffer::input, {{32, 1, 1}, {64, 32, 40}}),
            full);
  // Rows of weights, short and long.
  EXPECT_EQ(beats_on_pack2304({}, Buffer::weight, {{32, 1, 1}, {64, 32, 40}}), full);
  EXPECT_EQ(beats_on_pack2304({}, Buffer::weight, {{512, 1, 1}, {4, 512, 520}}), full);
  // Transpositions, of which one side has the worst pitch there is.
  EXPECT_EQ(beats_on_pack2304({}, Buffer::weight, {{128, 1, 72}, {16, 128, 1}}), full);
  EXPECT_EQ(beats_on_pack2304(Buffer::accumulator, {}, {{128, 32, 1}, {16, 1, 128}}), full);
}

TEST(TurnPlan, AHaloColumnIsWalkedDownwards) {
  EXPECT_EQ(beats_on_pack2304({}, Buffer::input, {{8, 1, 1}, {16, 8, 1304}, {8, 128, 8}}),
            BeatPair(16, 16));
}

TEST(TurnPlan, AnOddNumberOfWordsIsAGoodPitch) {
  const Config config = pack2304();
  const auto beats_of_8_runs = [](Buffer buffer, Bytes pitch) {
    return beats_on_pack2304({}, buffer, {{8, 1, 1}, {8, 8, pitch}}).second;
  };
  for (const Buffer buffer : kBuffers) {
    const Bytes word = config.macros(buffer).word;
    for (Index words = 1; words < 100; words += 2)
      EXPECT_EQ(beats_of_8_runs(buffer, words * word), 1);
    EXPECT_EQ(beats_of_8_runs(buffer, config.macros(buffer).row()), 8);
  }
  // An odd number of runs is not enough, as the accumulators' words are wider.
  EXPECT_EQ(beats_of_8_runs(Buffer::accumulator, 264), 4);
}

// The words that one beat has asked of the macros.
class AskedWords {
 public:
  explicit AskedWords(const MacroSet& macros) : macros_(macros) {}
  bool add(Address address) {
    const Index word = address / macros_.word;
    return words_.try_emplace(word % macros_.count, word).first->second == word;
  }

 private:
  MacroSet macros_;
  std::map<Index, Index> words_;
};

// Follows a move byte by byte. Gives the address that each written byte was read from.
std::map<Address, Address> replayed(const Move& move, const MacroSet& from, Address far,
                                    const MacroSet& to, Address near) {
  std::map<Address, Address> origins;
  for (Cycles beat = 0; beat < move.beats(); ++beat) {
    Piece part{.far = far, .near = near, .rank = Piece::kAxes, .axes = move.axes};
    Index rest = beat;
    for (int axis = 0; axis < Piece::kAxes; rest /= move.steps(axis++)) {
      const Index first = rest % move.steps(axis) * move.portion(axis);
      part.far += first * move.axes[axis].far_stride;
      part.near += first * move.axes[axis].near_stride;
      part.axes[axis].count = std::min(move.portion(axis), move.axes[axis].count - first);
    }
    AskedWords read(from);
    AskedWords written(to);
    part.for_each_from(0, [&](Address source, Address target) {
      EXPECT_TRUE(read.add(source) && written.add(target)) << "two words meet in a macro";
      EXPECT_TRUE(origins.emplace(target, source).second);
    });
  }
  return origins;
}

void expect_to_fit_the_slots(const Move& move, const TransposerShape& shape) {
  if (move.turned) {
    EXPECT_LE(std::max(move.bytes, move.rows), shape.tile_side());
    EXPECT_EQ(move.slots_log2, 0);
  }
  const Index runs = ceil_div(move.bytes, shape.run);
  EXPECT_LE(runs, 1 << move.slots_log2);
  EXPECT_LE(((move.rows - 1) << move.slots_log2) + runs, shape.slots);
  if (move.bytes == 1) return;
  EXPECT_EQ(move.axes[0].far_stride, 1);
  EXPECT_EQ(move.axes[move.turned ? 1 : 0].near_stride, 1);
}

TEST(TurnPlan, EveryByteArrivesAndNoTwoWordsMeet) {
  std::mt19937 random(1);
  for (const Config& config :
       {pack2304(), tiny(), load_config("matrix48"), tiny({"transposer.bytes_per_cycle=1"}),
        pack2304({"transposer.bytes_per_cycle=7"}), pack2304({"transposer.bytes_per_cycle=50"}),
        pack2304({"transposer.bytes_per_cycle=9000"}), pack2304({"engine.array=[32, 1]"}),
        pack2304({"buffers.input_macros=2", "buffers.accumulator_macros=4"})}) {
    const TransposerShape shape = transposer_shape(config);
    for (int trial = 0; trial < 150 && !HasFailure(); ++trial) {
      const Piece piece = scattered_piece(random);
      const TurnEnd source = turn_end(config, Buffer::accumulator, piece.far);
      const TurnEnd target = turn_end(config, Buffer::input, piece.near);
      const TurnPlan plan = plan_turn(shape, piece, source, target);
      expect_to_fit_the_slots(plan.fill, shape);
      expect_to_fit_the_slots(plan.drain, shape);

      const auto in_bank = replayed(plan.fill, source.macros, piece.far, shape.macros, 0);
      const auto in_target = replayed(plan.drain, shape.macros, 0, target.macros, piece.near);
      EXPECT_LT(in_bank.rbegin()->first, kPieceBankBytes);
      EXPECT_EQ(std::ssize(in_target), piece.bytes());
      piece.for_each_from(
          0, [&](Address far, Address near) { EXPECT_EQ(in_bank.at(in_target.at(near)), far); });

      const TurnCost cost = turn_cost(config, {piece}, Buffer::accumulator, Buffer::input);
      EXPECT_EQ(BeatPair(cost.fill, cost.drain), BeatPair(plan.fill.beats(), plan.drain.beats()));
      EXPECT_GE(cost.conflict, 0);
    }
  }
}

}  // namespace
}  // namespace packsim
