#include "sim/formats/files.h"
#include "tests/support/dice.h"
#include "tests/support/extremes.h"
#include "tests/support/folder.h"
#include "tests/support/runs.h"

namespace packsim {
namespace {

const RunOptions& with_rtl() {
  static const RunOptions kOptions{.rtl =
                                       RtlSources{data_folder() / "rtl", data_folder() / "shim"}};
  return kOptions;
}

void expect_rtl_agrees(const Workload& workload, const Config& config) {
  const Simulation rtl = checked(workload, config, with_rtl());
  const Result model = timed(workload, config);
  EXPECT_EQ(rtl.total.model_cycles, model.total.cycles);
  for (std::size_t i = 0; i < model.layers.size(); ++i) {
    EXPECT_EQ(rtl.layers[i].figures.breakdown.cycles, model.layers[i].figures.breakdown.cycles)
        << model.layers[i].name;
  }
}

class Rtl : public testing::TestWithParam<const char*> {};

TEST_P(Rtl, GivesTheGoldenTensorsInTheModelsCycles) {
  for (const char* layer :
       {"op: conv, input: {shape: [2,19,13,11], zero_point: 7}, filters: 37, kernel: 3, padding: "
        "1, bias: true",
        "op: conv, input: {shape: [1,20,9,9]}, filters: 20, groups: 20, kernel: 3, stride: 2",
        "op: matmul, input: [{shape: [45,150], type: uint8, zero_point: 200}, {shape: [150,41], "
        "zero_point: -77}]",
        "op: encoder, lengths: [7,0,19,1], hidden: 32, heads: 2, ffn: 48, bias: true"}) {
    SCOPED_TRACE(layer);
    expect_rtl_agrees(layers(fmt::format("{{{}}}", layer)), load_config(GetParam()));
  }
}

INSTANTIATE_TEST_SUITE_P(On, Rtl, testing::Values("pack2304", "tiny"),
                         [](const auto& test) { return test.param; });

class OddRtl : public testing::TestWithParam<const char*> {};

TEST_P(OddRtl, AgreesWithTheModelOnRandomNetworks) {
  for (int seed = 0; seed < 25 && !HasFailure(); ++seed) {
    Dice dice(seed);
    const std::string network = dice.network();
    Settings settings =
        dice.memory_system({std::string("engine=") + GetParam(), "engine.tile=[1,1]"});
    settings.emplace_back("ports={input_bytes: 7, weight_bytes: 5, accumulator_bytes: 20}");
    SCOPED_TRACE(fmt::format("seed {}\nlayers: [{}]\n--set '{}'", seed, network,
                             fmt::join(settings, "' --set '")));
    expect_rtl_agrees(layers(network), pack2304(settings));
  }
}

// In the first, one sum is added to in consecutive cycles, which needs the forwarding.
INSTANTIATE_TEST_SUITE_P(Geometry, OddRtl,
                         testing::Values("{array: [1,1], taps: 1, lanes: 1}",
                                         "{array: [5,3], taps: 2, lanes: 3}",
                                         "{array: [2,7], taps: 5, lanes: 1}"));

class WinogradRtl : public testing::TestWithParam<const char*> {};

TEST_P(WinogradRtl, EqualsDirectConvolutionInTheModelsCycles) {
  const Settings engine{"engine={lanes: 1, winograd: true}", std::string("engine=") + GetParam()};
  for (int seed = 0; seed < 12 && !HasFailure(); ++seed) {
    Dice dice(seed);
    const std::string network = seed % 4 == 3 ? dice.network() : dice.winograd_layer();
    const Settings settings = dice.memory_system(engine);
    SCOPED_TRACE(fmt::format("seed {}\nlayers: [{}]\n--set '{}'", seed, network,
                             fmt::join(settings, "' --set '")));
    expect_rtl_agrees(layers(network), pack2304(settings));
  }
  const Folder folder;
  for (const std::string& layer : extreme_winograd_layers(folder))
    expect_rtl_agrees(layers(layer), pack2304(engine));
}

// The first is pack576w.
INSTANTIATE_TEST_SUITE_P(Geometry, WinogradRtl,
                         testing::Values("{}", "{array: [3,2], taps: 5, lanes: 2, tile: [2,2]}",
                                         "{array: [2,1], taps: 37, weight_transform: ahead}"));

TEST(Verilation, AMatrixEngineHasNoRtl) {
  EXPECT_TRUE(contains(refusal([] { verilate(load_config("matrix48"), with_rtl().rtl.value()); }),
                       "only pack engines have RTL"));
}

// Runs a small layer on a copy of the RTL in which `from` has become `to`.
Exit run_edited(const Folder& folder, const std::string& file, const std::string& from,
                const std::string& to) {
  std::filesystem::copy(std::filesystem::canonical(data_folder() / "rtl"), folder.path("rtl"));
  std::string text = folder.read("rtl/" + file);
  folder.write("rtl/" + file, text.replace(text.find(from), from.size(), to));
  return folder.packsim(
      {"run", "article", "-c", "tiny", "--rtl", "--rtl-dir", "rtl", "--json", "report.json"},
      "export PACKSIM_CACHE=cache");
}

TEST(EditedRtl, AFaultInAMultiplierIsExit1AndNamesTheFirstWrongElement) {
  const Folder folder;
  const Exit exit =
      run_edited(folder, "pack_cell.sv", "input_i * weight;", "input_i * (weight | 9'sd4);");
  EXPECT_EQ(exit.status, 1);
  EXPECT_TRUE(contains(exit.err, "seed 1, layer conv, [0,0,0,"));
  EXPECT_TRUE(contains(exit.out, "check:  FAILED"));
  EXPECT_TRUE(contains(folder.read("report.json"), R"("check": "failed")"));
}

TEST(EditedRtl, ALongerPipelineChangesTheCyclesButNotTheModels) {
  const Folder folder;
  const Exit exit =
      run_edited(folder, "pack_engine.sv", ".DEPTH(LATENCY),", ".DEPTH(LATENCY + 50),");
  const std::string model = std::to_string(timed(load_workload("article"), tiny()).total.cycles);
  EXPECT_EQ(exit.status, 0);
  EXPECT_TRUE(contains(folder.read("report.json"), "\"model_cycles\": " + model + ","));
  EXPECT_FALSE(contains(folder.read("report.json"), "\"cycles\": " + model + ","));
}

TEST(EditedRtl, AHangIsExit1) {
  const Exit exit = run_edited(Folder(), "pack_engine.sv", ".data_i(last_step)", ".data_i(1'b0)");
  EXPECT_EQ(exit.status, 1);
  EXPECT_TRUE(contains(exit.err, "the RTL hangs"));
}

TEST(EditedRtl, AFailedAssertionIsExit1AndIsNamed) {
  const Exit exit =
      run_edited(Folder(), "pack_engine.sv", ".DEPTH(LATENCY),", ".DEPTH(LATENCY - 2),");
  EXPECT_EQ(exit.status, 1);
  EXPECT_TRUE(contains(exit.err, "DoneComesAfterTheLastWrite"));
  EXPECT_EQ(exit.out, "");
}

TEST(EditedRtl, OneThatDoesNotCompileShowsVerilatorsMessage) {
  const Exit exit = run_edited(Folder(), "pack_cell.sv", "endmodule", "oops");
  EXPECT_EQ(exit.status, 2);
  EXPECT_TRUE(contains(exit.err, "pack_cell.sv:"));
}

TEST(Verilation, AMissingVerilatorIsExit3WithThePackageToInstall) {
  const Exit exit = Folder().packsim({"run", "article", "--rtl"}, "export PATH=/nowhere");
  EXPECT_EQ(exit.status, 3);
  EXPECT_TRUE(contains(exit.err, "install the package 'verilator'"));
}

TEST(Verilation, TheSameSourcesAreBuiltOnce) {
  const std::filesystem::path library = verilate(tiny(), with_rtl().rtl.value());
  const auto built = std::filesystem::last_write_time(library);
  EXPECT_EQ(verilate(tiny({"buffers.input_kib=64"}), with_rtl().rtl.value()), library);
  EXPECT_TRUE(std::filesystem::last_write_time(library) == built);
}

}  // namespace
}  // namespace packsim
