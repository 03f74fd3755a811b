// What buffers of real macros cost whole layers and networks.
#include "sim/explore/comparison.h"
#include "sim/run/limit.h"
#include "tests/support/runs.h"

namespace packsim {
namespace {

TEST(Macros, TheNetworksKeepTheirUtilisation) {
  const Config config = pack2304();
  for (const auto& [name, least] :
       {std::pair{"resnet50", 0.79}, {"resnet18", 0.84}, {"encoder", 0.82}, {"mobilenet_v2", 0.27}})
    EXPECT_GE(timed(load_workload(name), config).total.utilization(config), least) << name;
}

TEST(Macros, TooFewOfThemAreSlowAndTheReportSaysWhy) {
  const Workload network = load_workload("resnet18");
  const Cycles enough = timed(network, pack2304()).total.cycles;
  const Config config = pack2304({"buffers.input_macros=4"});
  const Result result = timed(network, config);
  const Figures& few = result.total;
  EXPECT_GT(few.cycles, enough * 3 / 2);
  EXPECT_NEAR(few.conflict_cycles(), few.cycles - enough, 0.1 * to_real(few.cycles));
  EXPECT_EQ(limit_of(result), "macro conflicts");
}

// Both have the same ports, so wider ones would not help.
TEST(Macros, AComparisonBlamesThemAndNotThePorts) {
  const Workload layer =
      layers("{op: conv, input: {shape: [1,64,28,28]}, filters: 64, kernel: 3, padding: 1}");
  const Comparison comparison(
      {timed(layer, pack2304()), timed(layer, pack2304({"buffers.input_macros=4"}))});
  const Difference difference = comparison.total_difference(1);
  ASSERT_EQ(difference.causes.size(), 1);
  EXPECT_EQ(difference.causes[0].cause, "macro conflicts");
  EXPECT_GT(difference.causes[0].cycles, difference.cycles * 3 / 4);
}

// Dense, the rows that the transposer writes at once would all begin in one macro.
TEST(Macros, TheMatrixEnginesRowsArePaddedForWeightsThatMustBeTurned) {
  const Workload layer =
      layers("{op: conv, input: {shape: [1,256,7,7]}, filters: 256, kernel: 3, padding: 1}");
  const auto cycles = [&](const char* sram) {
    return checked(layer, load_config("matrix48", {"dram.layout=planar", sram})).total.cycles;
  };
  EXPECT_LT(cycles("buffers.sram=macros"), cycles("buffers.sram=ideal") * 105 / 100);
}

TEST(Macros, TheMatrixEnginePaysToo) {
  const Workload network = load_workload("resnet18");
  for (const char* flow : {"engine.dataflow=ws", "engine.dataflow=is", "engine.dataflow=os"}) {
    const Figures few =
        timed(network, load_config("matrix48", {flow, "buffers.input_macros=2"})).total;
    EXPECT_GT(few.cycles, timed(network, load_config("matrix48", {flow})).total.cycles * 3 / 2)
        << flow;
    EXPECT_GT(few.conflict_cycles(), few.cycles / 4) << flow;
  }
}

TEST(Macros, IdealSramHasNoConflicts) {
  const Config config = pack2304({"buffers.sram=ideal", "buffers.input_macros=4"});
  EXPECT_EQ(timed(load_workload("mobilenet_v2"), config).total.conflict_cycles(), 0);
}

// Dense, 256 channels would put all nine taps into one macro.
TEST(Macros, PitchesKeepTheUsualWindowsFreeOfConflicts) {
  const Config config = pack2304({"dram.model=ideal"});
  for (const char* window :
       {"kernel: 1", "kernel: 3", "kernel: 3, stride: 2", "kernel: 5", "kernel: 7, stride: 2",
        "kernel: 3, dilation: 2", "kernel: 3, dilation: 4", "kernel: 3, dilation: 8",
        "kernel: 3, dilation: 12", "kernel: 3, dilation: 16"}) {
    const Figures f =
        timed(layers(fmt::format("{{op: conv, input: {{shape: [1,256,56,56]}}, filters: 128, {}}}",
                                 window)),
              config)
            .total;
    EXPECT_LT(f.conflict_cycles(), f.cycles / 20) << window;
  }
}

// AlexNet's first layer. A line of 11 x 3 bytes is 5 slots, so 55 take 7 passes where 363 bytes
// took 6.
TEST(Macros, ALineOfNarrowTapsStaysOneRunThoughItsWeightsCollide) {
  const Workload layer = layers(
      "{op: conv, input: {shape: [1,3,224,224]}, filters: 64, kernel: 11, stride: 4, padding: 2, "
      "mapping: {w: 3, z: 64, kernel_y: 11, kernel_x: 11, lanes: filters}}");
  EXPECT_EQ(checked(layer, pack2304()).total.issued_macs, Macs{55} * 55 * 2 * 7 * 2304);
}

TEST(Macros, AttentionKeepsItsUnitsInDifferentBanks) {
  const Figures f =
      timed(layers("{op: attention, lengths: [400, 380, 300], heads: 8, hidden: 512}"), pack2304())
          .total;
  EXPECT_LT(f.conflict_cycles(), f.cycles / 100);
}

// In blocks, the keys would be fetched twice for every few queries.
TEST(Macros, AttentionFetchesItsKeysOnceWithSmallAccumulators) {
  const Workload layer = layers("{op: attention, lengths: [128, 200, 64], heads: 4, hidden: 256}");
  const Figures f = checked(layer, pack2304({"buffers.accumulator_kib=32"})).total;
  const Bytes each_of_q_k_and_v = Bytes{128 + 200 + 64} * 256;
  EXPECT_LT(tensor_reads(f), 4 * each_of_q_k_and_v);
}

// The input block is 16 x 32 positions of 256 channels: all 128 KiB of a bank, with no room to pad.
TEST(Macros, APinnedBlockThatFillsItsBankRunsWithConflicts) {
  const Workload layer = layers(
      "{op: conv, input: {shape: [1,256,16,32]}, filters: 32, kernel: 3, "
      "mapping: {y: 14, x: 30, w: 256, z: 32, kernel_y: 3, kernel_x: 3}}");
  const Figures f = checked(layer, pack2304()).total;
  EXPECT_EQ(f.buffers[Buffer::input].peak_bytes, 128 * kKiB);
  // An issue's nine taps take nine cycles.
  EXPECT_GE(f.conflict_cycles(), 8 * 14 * 30 * 32);
}

}  // namespace
}  // namespace packsim
