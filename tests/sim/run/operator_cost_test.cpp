// What views, tables and transposed convolutions cost.
#include "tests/support/runs.h"

namespace packsim {
namespace {

TEST(OperatorCost, AContiguousSliceIsAViewAndMovesNoBytes) {
  const auto figures_of = [](const std::string& keys) {
    const Result result =
        checked(layers("{op: linear, features: 64, input: {shape: [4,30,16]}}, {op: slice, " +
                       keys + "}, {op: linear, features: 8}"),
                pack2304());
    return result.layers[1].figures;
  };
  for (const char* keys : {"starts: [1], ends: [3]", "starts: [2,5], ends: [3,20]",
                           "starts: [3,7,9], ends: [4,8,40]"}) {
    const Figures view = figures_of(keys);
    EXPECT_EQ(view.cycles, 0) << keys;
    EXPECT_EQ(view.dram.read_bytes + view.dram.write_bytes, 0) << keys;
  }
  EXPECT_GE(figures_of("starts: [1,5], ends: [3,20]").dram.write_bytes, 2 * 15 * 64);
}

TEST(OperatorCost, AFusedTableCostsItsLoadAndLittleMore) {
  for (const Config& config : {pack2304(), tiny()}) {
    const auto total_with = [&](const std::string& activation) {
      const std::string layer = fmt::format(
          "{{op: conv, input: {{shape: [1,32,28,28]}}, filters: 64, kernel: 3, padding: 1, "
          "activation: {}, mapping: {{y: 2, x: 28, z: {}, w: 32, keep: weights}}}}",
          activation, config.name == "tiny" ? 16 : 64);
      return timed(layers(layer), config).total;
    };
    const Figures relu = total_with("relu");
    const Figures silu = total_with("silu");
    EXPECT_EQ(tensor_reads(silu) - tensor_reads(relu), Bytes{sizeof(TableEntries)});
    EXPECT_EQ(silu.dram.write_bytes, relu.dram.write_bytes);
    // The lanes take two entries a cycle, mostly while the engine works on its first block.
    constexpr Cycles kLoad = kTableEntries / 2;
    constexpr auto kVector = static_cast<int>(Busy::vector);
    EXPECT_GE(silu.busy[kVector] - relu.busy[kVector], kLoad) << config.name;
    // The last block's steps hide behind nothing.
    EXPECT_LE(silu.cycles, relu.cycles + relu.cycles / 25) << config.name;
  }
}

// Rehearsals would take most of the time.
Figures total_of_stride_two(const Config& config, const std::string& op, Index kernel,
                            Index channels, Index side) {
  const Workload workload =
      layers(fmt::format("{{op: {0}, input: {{shape: [1,{1},{2},{2}]}}, filters: {1}, "
                         "kernel: {3}, stride: 2, padding: same}}",
                         op, channels, side, kernel));
  return run(Plan(workload, config), {.mode = RunOptions::Mode::timing_only}).total;
}

// A column of the array adds to one sum in an issue, so each output takes whole columns, however
// few its terms. A thin layer cannot avoid that: its outputs have a quarter of its mirror's terms.
TEST(OperatorCost, ATransposedConvolutionIssuesLittleMoreThanItsMirrorOrTheLeastThatItCan) {
  constexpr Index kSide = 8;
  for (const char* name : {"pack2304", "tiny", "pack576w"}) {
    const Config config = load_config(name);
    for (const Index kernel : {2, 3, 4}) {
      for (const Index channels : {16, 32, 64, 128}) {
        SCOPED_TRACE(fmt::format("{}, kernel {}, {} channels", name, kernel, channels));
        const Figures mirror = total_of_stride_two(config, "conv", kernel, channels, 2 * kSide);
        const Figures own = total_of_stride_two(config, "conv_transpose", kernel, channels, kSide);
        EXPECT_EQ(own.macs, mirror.macs);
        Macs least = 0;
        for (const Index rows : {kernel / 2, (kernel + 1) / 2}) {
          for (const Index columns : {kernel / 2, (kernel + 1) / 2})
            least += kSide * kSide * channels *
                     round_up(channels * rows * columns, config.engine.depth());
        }
        const Macs allowed = mirror.issued_macs * 13 / 10;
        EXPECT_LE(own.issued_macs, channels < 64 ? std::max(allowed, least) : allowed);
      }
    }
  }
}

}  // namespace
}  // namespace packsim
