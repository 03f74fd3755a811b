// The shipped workloads, and the figures that the documentation promises.
#include <cmath>

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>
#include "tests/support/folder.h"
#include "tests/support/runs.h"

namespace packsim {
namespace {

void expect_alive(const std::string& name, const Tensor& output) {
  std::map<int, double> shares;
  for (Index i = 0; i < output.size(); ++i)
    shares[output.at(i)] += 1 / static_cast<double>(output.size());
  EXPECT_GE(shares.size(), 32U) << name;
  for (const auto& [value, share] : shares) EXPECT_LE(share, 0.7) << name << " at " << value;
  EXPECT_LT(shares[lowest(output.type())] + shares[highest(output.type())], 0.05) << name;
}

struct Network {
  const char* name;
  Macs macs;
  double utilization;
};

class Shipped : public testing::TestWithParam<Network> {};

TEST_P(Shipped, EqualsTheGoldenModelOnDataThatStaysAlive) {
  Workload workload = load_workload(GetParam().name);
  const Result first = checked(workload, pack2304());
  EXPECT_EQ(first.total.macs, GetParam().macs);
  EXPECT_GE(first.total.utilization(first.config), GetParam().utilization);
  EXPECT_TRUE(timed(workload, pack2304()).total == first.total);
  for (const auto& [name, output] : first.outputs) expect_alive(name, output);

  workload.operands[0].generator.value().stream = RandomStream(2);
  const std::string& last = workload.layers.back().name;
  EXPECT_FALSE(checked(workload, pack2304()).outputs.at(last) == first.outputs.at(last));
}

INSTANTIATE_TEST_SUITE_P(Network, Shipped,
                         testing::Values(Network{"resnet50", 4'089'184'256, 0.82},
                                         Network{"resnet18", 1'814'073'344, 0.88},
                                         Network{"mobilenet_v2", 300'774'272, 0.31},
                                         Network{"vgg16", 15'470'264'320, 0.65},
                                         Network{"alexnet", 714'188'480, 0.18}),
                         [](const auto& test) { return test.param.name; });

Bytes dram_bytes(const Result& result) {
  return result.total.dram.read_bytes + result.total.dram.write_bytes;
}

TEST(OnChip, MobileNetV2MovesAtMost7MB) {
  EXPECT_LE(dram_bytes(timed(load_workload("mobilenet_v2"), pack2304())), 7'000'000);
}

TEST(OnChip, TheMatrixEngineFusesToo) {
  const Workload workload = load_workload("mobilenet_v2");
  const Result fused = checked(workload, load_config("matrix48"));
  const Result apart = timed(workload, load_config("matrix48", {"fuse_layers=false"}));
  EXPECT_TRUE(std::ranges::any_of(fused.layers, [](const Entry& e) { return !e.chain.empty(); }));
  EXPECT_LT(fused.total.cycles, apart.total.cycles);
}

TEST(OnChip, ResNet50OnFourEnginesWith4MiBSharedReaches52PercentAndMovesAtMost28MBOfTensors) {
  const Result result =
      checked(load_workload("resnet50"), load_config("pack9216", {"shared_buffer.kib=4096"}));
  EXPECT_GE(result.total.utilization(result.config), 0.52);
  EXPECT_LE(dram_bytes(result) - result.total.dram.command_bytes, 28'000'000);
}

TEST(OnChip, DenseNet121Reaches60Percent) {
  const std::string file = reference_file("zoo/densenet121.onnx.xz");
  if (file.empty()) GTEST_SKIP() << "the zoo is not beside this checkout";
  const Folder folder;
  std::filesystem::copy_file(file, folder.path("model.onnx.xz"));
  const Exit exit = folder.packsim({"run", "model.onnx", "--json", "-"}, "unxz model.onnx.xz;");
  ASSERT_EQ(exit.status, 0) << exit.err;
  const nlohmann::json report = nlohmann::json::parse(exit.out);
  EXPECT_EQ(report["check"], "passed");
  EXPECT_GE(report["total"]["utilization"], 0.6);
}

TEST(Encoder, OnTheFirst32SquadLengthsEqualsTheGoldenModel) {
  const std::string file = reference_file("lengths/squad.txt");
  if (file.empty()) GTEST_SKIP() << "the reference lengths are not beside this checkout";
  const Workload workload = load_workload("encoder", {"lengths=" + file});
  const Ragged& batch = *workload.steps.back().sequences;
  const Result result = checked(workload, pack2304());
  EXPECT_EQ(batch.sequences(), 32);
  EXPECT_EQ(result.total.macs, 3'145'728 * batch.tokens() + 1024 * batch.pairs());
  expect_alive("encoder", result.outputs.at("encoder"));
}

TEST(Encoder, ASequencesOutputDoesNotDependOnItsNeighbours) {
  const auto second = [](Index before, Index after) {
    const Workload workload =
        load_workload("encoder", {fmt::format("lengths=[{},23,{}]", before, after), "batch=3"});
    const std::vector<int> all = elements(checked(workload, pack2304()).outputs.at("encoder"));
    return std::vector<int>(all.begin() + before * 512, all.end() - after * 512);
  };
  EXPECT_EQ(second(0, 0), second(70, 5));
}

TEST(Encoder, TokensStayDistinctThroughTwelveLayers) {
  const std::vector<std::string> stack(
      12, "{op: encoder, hidden: 64, heads: 2, ffn: 128, lengths: [40], bias: true}");
  const Tensor last = checked(layers(fmt::format("{}", fmt::join(stack, ", "))), pack2304())
                          .outputs.at("encoder11");
  int distance = 0;
  for (Index i = 64; i < last.size(); ++i) distance += std::abs(last.at(i) - last.at(i - 64));
  EXPECT_GE(distance / (last.size() - 64), 10);
}

Workload square_conv(Index size, Index channels, Index kernel) {
  return layers(fmt::format(
      "{{op: conv, input: {{shape: [1,{0},{1},{1}]}}, filters: {0}, kernel: {2}, padding: same}}",
      channels, size, kernel));
}

TEST(Figures, OnePackOperationIssuesIn4CyclesOn2304Units) {
  const Result result =
      timed(layers("{op: conv, input: {shape: [1,8,6,6]}, filters: 8, kernel: 3}"),
            pack2304({"dram.model=ideal"}));
  EXPECT_EQ(result.config.mac_units(), 2304);
  EXPECT_EQ(result.total.packs, 1);
  EXPECT_EQ(result.total.breakdown[Cause::compute], 4);
}

// In even blocks. The mapper's own may be uneven, to end sooner.
TEST(Figures, TheArticlesExampleIs64PacksIn64ComputeCyclesOn9216Units) {
  const Result result = checked(layers("{op: conv, input: {shape: [1,16,18,18]}, filters: 16, "
                                       "kernel: 3}"),
                                load_config("pack9216", {"dram.model=ideal"}));
  EXPECT_EQ(result.total.packs, 64);
  EXPECT_EQ(result.total.breakdown[Cause::compute], 64);
}

TEST(Figures, ALarge3x3LayerReaches98PercentWithIdealDram) {
  const Result result = timed(square_conv(56, 256, 3), pack2304({"dram.model=ideal"}));
  std::cout << result.total.utilization(result.config) << '\n';
  EXPECT_GE(result.total.utilization(result.config), 0.98);
}

TEST(Figures, DoubleBufferingRemoves84PercentOfTheOtherCycles) {
  const auto other_cycles = [](bool on) {
    const Figures total = timed(square_conv(56, 128, 3),
                                pack2304({"dram.model=fixed", "transposer.bytes_per_cycle=32",
                                          fmt::format("buffers.double_buffered={}", on)}))
                              .total;
    return static_cast<double>(total.cycles - total.breakdown[Cause::compute]);
  };
  std::cout << other_cycles(true) << " against " << other_cycles(false) << '\n';
  EXPECT_LE(other_cycles(true), 0.16 * other_cycles(false));
}

TEST(Figures, FourEnginesRunABatchOf8AtLeast3Point5TimesFaster) {
  const Workload workload = load_workload("resnet50", {"batch=8"});
  const auto cycles = [&](const char* config) {
    return static_cast<double>(
        timed(workload, load_config(config, {"dram={model: hbm2, channels: 8}"})).total.cycles);
  };
  const double speedup = cycles("pack2304") / cycles("pack9216");
  std::cout << speedup << '\n';
  EXPECT_GE(speedup, 3.5);
}

TEST(Figures, NoLayerBeatsTheBandwidthOfItsDram) {
  const Figures total =
      timed(square_conv(7, 1024, 1), pack2304({"dram={model: fixed, bytes_per_cycle: 10}"})).total;
  EXPECT_GE(total.dram.read_bytes, 1'098'752);
  EXPECT_GE(total.cycles, 109'876);
  EXPECT_EQ(total.compulsory_bytes, 1'098'752 + 50'176);
}

TEST(Figures, ATensorThatALayerTakesTwiceIsCompulsoryOnce) {
  const auto compulsory = [](const std::string& layer) {
    const Workload workload = layers("{op: softmax, name: x, input: {shape: [10, 16]}}, " + layer);
    return timed(workload, pack2304()).layers.back().figures.compulsory_bytes;
  };
  EXPECT_EQ(compulsory("{op: concat, input: [x, x], axis: 0}"), 160 + 320);
  EXPECT_EQ(compulsory("{op: mul, input: [x, x]}"), 160 + 160);
  EXPECT_EQ(compulsory("{op: mul, input: [x, {shape: [10, 16]}]}"), 320 + 160);
}

TEST(Figures, WasteShowsInIssuedMacsAndNeverInMacs) {
  const Workload pinned = layers(
      "{op: conv, input: {shape: [1,2048,7,7]}, filters: 2048, kernel: 3, padding: 1, mapping: "
      "{lanes: positions}}");
  const Figures total = timed(pinned, pack2304()).total;
  EXPECT_EQ(total.macs, 1'849'688'064);
  EXPECT_EQ(total.issued_macs, total.macs / 7 * 8);

  const Result row =
      checked(layers("{op: matmul, input: [{shape: [1,768]}, {shape: [768,256]}]}"), pack2304());
  EXPECT_LT(row.total.utilization(row.config), 1.0 / 32);
}

}  // namespace
}  // namespace packsim
