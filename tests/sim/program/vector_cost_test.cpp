// pack2304 has 64 lanes, 32 of them for requantising. Its ports are 144, 72 and 128 bytes wide; its
// inputs lie in 32 macros of 8 bytes, and its sums in 16 of 32. So a beat of the lanes has up to
// 128, 64 and 128 bytes. The tests of the core hold these cycles to the RTL.
#include "sim/program/vector_cost.h"

#include "sim/program/requantiser_plan.h"
#include "sim/program/vector/sweep_cycles.h"
#include "tests/support/runs.h"

namespace packsim {
namespace {

Config on_ideal_memory(Settings settings = {}) {
  settings.emplace_back("buffers.sram=ideal");
  return pack2304(settings);
}

Cycles requantise_beats(const Config& config, const Requantise& action) {
  return vector_cost(config, action).cycles - requantise_latency(config);
}

Cycles beyond_the_pipeline(const Config& config, const Action& action) {
  return vector_cost(config, action).cycles - sweep_latency();
}

Rows rows_of(Index rows, Index columns, Buffer buffer = Buffer::input, Type type = Type::int8) {
  return {.source = {{buffer, 0}, type}, .rows = rows, .columns = columns};
}

// 3x3 windows with 8x8 outputs.
PoolWindows pool_of(Index channels, Index pitch, Index stride = 1) {
  const Slide slide{.input = 7 * stride + 3, .output = 8, .kernel = 3, .stride = stride};
  return {.windows = {.rows = slide, .columns = slide, .groups = channels, .pitch = pitch},
          .input = {{Buffer::input, 0}}};
}

Combine addition_of(const Dims& extent, const Dims& second) {
  return {.kind = Combine::Kind::add,
          .extent = extent,
          .operands = {Source{{Buffer::input, 0}}, Source{{Buffer::weight, 0}}},
          .extents = {extent, second}};
}

TEST(VectorCost, MacrosLengthenTheRequantisersPipeline) {
  EXPECT_EQ(requantise_latency(on_ideal_memory()), 6);
  EXPECT_EQ(requantise_latency(pack2304()), 12);
}

TEST(VectorCost, RequantisingIsTheSlowerOfWidthAndPort) {
  for (const std::string sram : {"buffers.sram=ideal", "buffers.sram=macros"}) {
    const Requantise block{.rows = 100, .columns = 32};
    EXPECT_EQ(requantise_beats(pack2304({sram}), block), 100);
    EXPECT_EQ(requantise_beats(pack2304({sram, "vector.elements_per_cycle=8"}), block), 400);
    EXPECT_EQ(requantise_beats(pack2304({sram, "ports.accumulator_bytes=3"}), block), 6400);
    // A strip of 32 columns and one of 8, four rows to a beat; each reads its biases first.
    EXPECT_EQ(requantise_beats(pack2304({sram}), {.rows = 100, .columns = 40, .bias = 0}),
              101 + 26);
  }
}

TEST(VectorCost, TheRequantisersSlotsAreEqual) {
  const auto shape = [](int lanes) {
    const RequantiserShape s =
        requantiser_shape(pack2304({fmt::format("vector.elements_per_cycle={}", lanes)}));
    return std::pair{s.slots, s.run};
  };
  EXPECT_EQ(shape(64), (std::pair<Index, Index>{4, 8}));
  EXPECT_EQ(shape(17), (std::pair<Index, Index>{2, 8}));
  EXPECT_EQ(shape(10), (std::pair<Index, Index>{2, 5}));
  EXPECT_EQ(shape(3), (std::pair<Index, Index>{1, 3}));
}

TEST(VectorCost, ANarrowStripTakesOnlyRowsThatDoNotCollide) {
  const Config config = pack2304();
  const auto conflict = [&](Index sum_pitch, Index result_pitch) {
    const Requantise block{
        .rows = 100, .columns = 8, .sum_pitch = sum_pitch, .result_pitch = result_pitch};
    return vector_cost(config, block).conflict;
  };
  EXPECT_EQ(conflict(8, 8), 0);
  EXPECT_EQ(conflict(136, 136), 0);
  EXPECT_EQ(conflict(64, 8), 50 - 25);    // every second row is in one macro
  EXPECT_EQ(conflict(128, 8), 100 - 25);  // every row is
  EXPECT_EQ(conflict(8, 512), 100 - 25);
  // One column fills a lane of each slot.
  EXPECT_EQ(requantise_beats(config, {.rows = 100, .columns = 1}), 25);
  EXPECT_EQ(requantise_beats(config, {.rows = 1, .columns = 1000}), 32);
}

TEST(VectorCost, FewMacrosNarrowTheRequantisersStrips) {
  // Four macros give 97 consecutive bytes: 3 runs of sums, or every second of 3 runs of
  // multipliers.
  const Config config = pack2304({"buffers.accumulator_macros=4"});
  EXPECT_EQ(requantise_beats(config, {.rows = 10, .columns = 96}), 4 * 10);
  EXPECT_EQ(requantise_beats(config, {.rows = 10, .columns = 96, .multipliers = 0}), 6 * 12);
}

SweepFields sweep_of(Index items, Index steps) {
  SweepFields sweep;
  sweep.loop[0].last = items - 1;
  sweep.last_step = steps - 1;
  return sweep;
}

TEST(SweepCycles, AStepThatWaitsFillsItsGroupUp) {
  SweepFields sweep = sweep_of(35, 2);
  EXPECT_EQ(beat_cycles(sweep), 70);
  sweep.step[0].load.waits = true;
  EXPECT_EQ(beat_cycles(sweep), 3 * 16 + 35);
  // Groups go on across the outer loops, unless there are leading steps.
  sweep.loop[1].last = 15;
  EXPECT_EQ(beat_cycles(sweep), 16 * 70);
  sweep.leading = 1;
  EXPECT_EQ(beat_cycles(sweep), 16 * (16 + 35));
}

TEST(SweepCycles, AnItemTakesABeatForEachPartOrTap) {
  SweepFields sweep = sweep_of(10, 1);
  sweep.step[0].load.last_part = 3;
  EXPECT_EQ(beat_cycles(sweep), 40);
  sweep.step[0].load.folds = true;
  sweep.taps.last_x = sweep.taps.last_y = 2;
  EXPECT_EQ(beat_cycles(sweep), 90);
}

TEST(SweepCycles, ATotalPassesATreeOverTheLanes) {
  SweepFields sweep = sweep_of(10, 1);
  EXPECT_EQ(record_cycles({.lanes = 64}, sweep), 10 + 20);
  sweep.step[0].tail.targets.total = true;
  EXPECT_EQ(record_cycles({.lanes = 64}, sweep), 10 + 20 + 6 + 1);
}

TEST(SweepCycles, RowsShareTheStagesOfADivisionOrARoot) {
  const auto for_a_further_row = [](const Config& config, RowCode kind) {
    const VectorShape shape = vector_shape(config);
    return record_cycles(shape, RowsFields{.kind = kind, .last = 1}) -
           record_cycles(shape, RowsFields{.kind = kind});
  };
  EXPECT_EQ(for_a_further_row(pack2304(), RowCode::share), 1);
  EXPECT_EQ(for_a_further_row(pack2304(), RowCode::deviation), 8);
  EXPECT_EQ(for_a_further_row(tiny(), RowCode::share), 8);
  EXPECT_EQ(for_a_further_row(tiny(), RowCode::deviation), 64);
}

TEST(VectorCost, AnAdditionHasAStepForEachOperand) {
  const Combine sum = addition_of({1, 1, 96, 64}, {1, 1, 96, 64});
  EXPECT_EQ(beyond_the_pipeline(pack2304(), sum), 2 * 96);
  // Four macros give 25 bytes from any address, so a beat has 16.
  const Config few = pack2304({"buffers.input_macros=4"});
  EXPECT_EQ(beyond_the_pipeline(few, sum), (4 + 1) * 96);
  EXPECT_EQ(vector_cost(few, sum).conflict, 3 * 96);
}

TEST(VectorCost, APoolTakesABeatForEachTapOfARunOfChannels) {
  EXPECT_EQ(beyond_the_pipeline(pack2304(), pool_of(64, 72)), 64 * 9);
  EXPECT_EQ(beyond_the_pipeline(pack2304(), pool_of(128, 136, 2)), 2 * 64 * 9);
  EXPECT_LE(least_pool_time(pack2304(), 64 * 9, 64),
            vector_cost(pack2304(), pool_of(64, 72)).cycles);
}

TEST(VectorCost, AMaskSavesTheBeatsBeyondIt) {
  Rows scores = rows_of(256, 256, Buffer::accumulator, Type::int32);
  const Cycles whole = vector_cost(pack2304(), RowMaximum{scores}).cycles;
  scores.diagonal = Diagonal{};
  EXPECT_LT(vector_cost(pack2304(), RowMaximum{scores}).cycles, whole);
}

TEST(VectorCost, ADivisionCountsAsTwoMultiplies) {
  EXPECT_EQ(vector_cost(pack2304(), RowShares{rows_of(100, 4)}).multiplies, 400 + 2 * 100);
}

}  // namespace
}  // namespace packsim
