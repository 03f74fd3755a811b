#include <nlohmann/json.hpp>

#include "models/tensor/errors.h"
#include "models/workload/selection.h"
#include "sim/cosim/macros/unit_driver.h"
#include "sim/cosim/verilation.h"
#include "sim/formats/shipped.h"
#include "sim/stream/command_bits.h"
#include "sim/stream/product_command.h"
#include "sim/system/files.h"
#include "sim/system/process.h"
#include "sim/system/temporary_folder.h"
#include "tests/support/extremes.h"
#include "tests/support/folder.h"
#include "tests/support/random_cases.h"
#include "tests/support/runs.h"

namespace packsim {
namespace {

std::string test_config(const std::string& name) {
  return name.starts_with("pack") || name == "tiny" ? name
                                                    : PACKSIM_SOURCE "/tests/rtl/" + name + ".yaml";
}

// Every command must take the model's cycles. Returns by what share the whole run differs.
double expect_rtl_agrees(const Workload& workload, const Config& config) {
  const Result rtl =
      checked(workload, config,
              {.rtl = RtlBench{.library = session().build_rtl(config), .exact_cycles = true}});
  EXPECT_EQ(rtl.total.model_cycles, timed(workload, config).total.cycles);
  const double error = std::abs(
      static_cast<double>(rtl.total.model_cycles) / static_cast<double>(rtl.total.cycles) - 1);
  EXPECT_LE(error, 0.01);
  return error;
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

TEST_P(Rtl, RunsADecoderLayerWithInt16InputsAndInt4Weights) {
  const Workload workload = layers(
      "{op: decoder, lengths: [1, 9, 1], past: [40, 0, 7], vocabulary: 70, hidden: 96, heads: 6, "
      "kv_heads: 2, ffn: 160, weight_type: int4}");
  const Step& up = *std::ranges::find(workload.steps, "up", &Step::name);
  ASSERT_TRUE(workload.input(up).is(Type::int16) && workload.operands[*up.weights].groups);
  expect_rtl_agrees(workload, load_config(GetParam()));
}

TEST_P(Rtl, AgreesWithFusionAndTheSharedBufferOnOrOff) {
  const auto network = [](bool tiles) {
    return layers(fmt::format(
        "{{name: a, op: conv, input: {{shape: [1,6,14,9]}}, filters: 20, kernel: 1, {0}}}, "
        "{{op: conv, filters: 20, groups: 20, kernel: 3, padding: 1, bias: true, {0}}}, "
        "{{name: b, op: conv, filters: 6, kernel: 1}}, "
        "{{name: c, op: conv, filters: 9, kernel: 3, padding: 1, mapping: {{result: dram}}}}, "
        "{{op: concat, input: [b, c], axis: 1}}, "
        "{{op: conv, filters: 8, kernel: 3, {0}}}, {{op: maxpool, kernel: 2}}",
        tiles ? "mapping: {result: tiles}" : "mapping: {}"));
  };
  for (const bool fused : {false, true}) {
    for (const char* shared : {"shared_buffer.kib=0", "shared_buffer.kib=64"}) {
      SCOPED_TRACE(fmt::format("fused: {}, {}", fused, shared));
      const Config config =
          load_config(GetParam(), {"engines=2", fmt::format("fuse_layers={}", fused), shared});
      const Workload workload = network(fused);
      expect_rtl_agrees(workload, config);
      EXPECT_EQ(timed(workload, config).total.shared_buffer.read_bytes > 0,
                config.shared_buffer.kib > 0);
    }
  }
}

// PACKSIM_SEEDS raises their number.
TEST_P(Rtl, WholeLayersWithDdr4TakeTheModelsCycles) {
  const char* wanted = std::getenv("PACKSIM_SEEDS");
  const int count = wanted != nullptr ? std::stoi(wanted) : 10;
  double sum = 0;
  double worst = 0;
  int layers_run = 0;
  for (int seed = 0; layers_run < count; ++seed) {
    RandomCases random(seed);
    const Config config =
        load_config(GetParam(), {fmt::format("engines={}", random.pick({1, 1, 1, 2}))});
    const Workload network = layers(random.network());
    for (std::size_t i = 0; i < network.layers.size(); ++i) {
      const Workload layer = select_layers(network, {i});
      if (timed(layer, config).total.macs == 0) continue;
      const double error = expect_rtl_agrees(layer, config);
      sum += error;
      worst = std::max(worst, error);
      ++layers_run;
    }
  }
  std::cout << fmt::format("{} layers: {:.4f}% on average, {:.4f}% at worst\n", layers_run,
                           100 * sum / layers_run, 100 * worst);
  EXPECT_LE(sum / layers_run, 0.002);
}

INSTANTIATE_TEST_SUITE_P(On, Rtl, testing::Values("pack2304", "tiny"),
                         [](const auto& test) { return test.param; });

TEST(BundleRtl, ReadsKeysAndValuesFromTwoBanksWhoseSizeIsNoPowerOfTwo) {
  expect_rtl_agrees(
      layers("{op: attention, lengths: [37], key_lengths: [59], heads: 1, hidden: 28}"),
      pack2304({"buffers.input_kib=2", "buffers.weight_kib=5", "buffers.accumulator_kib=5",
                "dram.model=ideal"}));
}

TEST(WinogradRtl, EqualsDirectConvolutionOnExtremeValuesOver4096Channels) {
  const Folder folder;
  for (const char* config : {"pack576w", "winograd2"}) {
    for (const std::string& layer : extreme_winograd_layers(folder))
      expect_rtl_agrees(layers(layer), load_config(test_config(config)));
  }
}

class VerifyRtl : public testing::TestWithParam<const char*> {};

TEST_P(VerifyRtl, PassesOnEverySmallConfigAndHitsTheWholePlan) {
  std::vector<std::string> words{"verify", "--json", "-", "--junit", "junit.xml"};
  words.insert(words.end(), {"--set", fmt::format("buffers.sram={}", GetParam())});
  for (const char* name : {"tiny", "odd", "single", "winograd2", "winograd4"})
    words.insert(words.end(), {"-c", test_config(name)});
  const Folder folder;
  const Exit exit = folder.packsim(words);
  ASSERT_EQ(exit.status, 0) << exit.err;
  const auto report = nlohmann::json::parse(exit.out);
  EXPECT_EQ(report["passed"], 100);
  EXPECT_EQ(report["coverage"]["plan"]["missed"].dump(), "[]");
  for (const auto& seed : report["seeds"]) {
    EXPECT_GE(seed["commands"], 50);
    EXPECT_FALSE(seed.contains("skipped")) << seed;
  }
  EXPECT_TRUE(contains(folder.read("junit.xml"), R"(<testsuites tests="100" failures="0">)"));
  const std::string plan = read_text(PACKSIM_SOURCE "/docs/verification.md");
  for (const auto& point : report["coverage"]["plan"]["counts"].items())
    EXPECT_TRUE(plan.find("`" + point.key().substr(point.key().find('.') + 1) + "`") !=
                std::string::npos)
        << point.key() << " is not in the documented plan";
}

INSTANTIATE_TEST_SUITE_P(On, VerifyRtl, testing::Values("macros", "ideal"),
                         [](const auto& test) { return test.param; });

// No small config has slots that Winograd leaves empty.
TEST(MacroRtl, WinogradPassesOnAnEngineWithMoreTapsThanPoints) {
  const Exit exit =
      Folder().packsim({"verify", "-c", test_config("winograd4"), "--set", "engine.taps=17",
                        "--set", "engine.tile=[2,2]", "--seeds", "6"});
  EXPECT_EQ(exit.status, 0) << exit.out << exit.err;
}

// Three taps of a line, a whole row of macros apart, are three words of one macro.
TEST(MacroRtl, ABadPitchFailsTheAssertionUnlessTheCommandIsPlannedForIt) {
  const Config config = tiny();
  const Bytes row = config.macros(Buffer::input).row();
  EngineTop top(config, RtlModel({.library = session().build_rtl(config)}), nullptr);
  UnitDriver driver(top, "product");
  const auto run = [&](Bytes planned_pitch, Bytes pitch) {
    const Product product{
        .windows = {.columns = {.input = 3, .kernel = 3}, .channels = 4, .pitch = planned_pitch},
        .input = {{Buffer::input}},
        .weights = {{Buffer::weight}},
        .by_filter = {{.tap = 4, .filter = 12}}};
    ProductFields fields = product_commands(config, top.addresses(), {&product, 1})[0];
    fields.reduction.input_x_step = pitch;
    fields.first.high = 3 * pitch;
    return driver.run(product, {packed(fields, top.addresses().sizes())}, 100);
  };
  EXPECT_EQ(run(row, row), run(row + 4, row + 4) + 2);
  try {
    run(row + 4, row);
    ADD_FAILURE() << "three words met in a macro unnoticed";
  } catch (const CheckError& error) {
    EXPECT_TRUE(contains(error.what(), "NoTwoWordsMeetInAMacro"));
  }
}

TEST(MacroRtl, AgreesWithOneBankAndWithTheFewestMacros) {
  const Config config = tiny({"buffers.double_buffered=false", "buffers.input_macros=2",
                              "buffers.weight_macros=2", "buffers.accumulator_macros=2"});
  expect_rtl_agrees(
      layers("{op: conv, input: {shape: [2,9,9,11]}, filters: 13, kernel: 3, bias: true}, "
             "{op: attention, lengths: [11,3], heads: 2, hidden: 8, mask: causal}"),
      config);
}

TEST(ReleasedRtl, PassesRunAndVerifyOnIdealSram) {
  const Folder folder;
  const std::optional<Outcome> copied = run_process(
      {"sh", "-c", R"(git -C "$0" archive -o "$PWD/rtl.tar" b692e2f rtl && tar xf rtl.tar)",
       PACKSIM_SOURCE},
      folder.path());
  if (!copied || !copied->succeeded) GTEST_SKIP() << "this checkout has no history";
  for (std::vector<std::string> words : {std::vector<std::string>{"run", "article", "--rtl"},
                                         std::vector<std::string>{"verify", "--seeds", "4"}}) {
    words.insert(words.end(), {"-c", "tiny", "--rtl-dir", "rtl"});
    const Exit exit = folder.packsim(words);
    EXPECT_EQ(exit.status, 0) << exit.err;
    EXPECT_TRUE(contains(exit.err, "rtl has only pack_top"));
  }
}

TEST(Vectors, ReplayOnThePlainBenchWhichNoticesAWrongByte) {
  const Folder folder;
  folder.write("w.yaml",
               "layers: [{op: conv, input: {shape: [1,5,7,7]}, filters: 9, kernel: 3, bias: true}, "
               "{op: attention, lengths: [11,3], heads: 2, hidden: 8, mask: causal}]");
  ASSERT_EQ(folder.packsim({"run", "w.yaml", "-c", test_config("single"), "--vectors", "."}).status,
            0);
  const std::string rtl = (session().reader().shipped.folder() / "rtl");
  const TemporaryFolder objects;
  const Outcome built =
      run_process({"verilator", "--binary", "--timing", "-y", rtl, "parameters.svh",
                   rtl + "/pack_pkg.sv", rtl + "/bench/replay.sv", "--Mdir", objects.path(), "-o",
                   "replay", "-MAKEFLAGS", "OPT_FAST=-O0 OPT_GLOBAL=-O0"},
                  folder.path())
          .value();
  ASSERT_TRUE(built.succeeded) << built.output;
  const auto replay = [&] {
    return run_process({objects.path() / "replay"}, folder.path()).value().output;
  };
  EXPECT_TRUE(contains(replay(), "PASSED"));
  std::string expected = folder.read("expected.hex");
  char& digit = expected[expected.find("\n0 0 0") - 1];
  digit = digit == '0' ? '1' : '0';
  folder.write("expected.hex", expected);
  EXPECT_TRUE(contains(replay(), "command 1, space"));
}

TEST(Verilation, AMatrixEngineHasNoRtl) {
  EXPECT_TRUE(contains(refusal([] { session().build_rtl(load_config("matrix48")); }),
                       "only pack engines have RTL"));
}

// Makes a copy of the RTL in which `from` has become `to`.
void edit(const Folder& folder, const std::string& file, const std::string& from,
          const std::string& to) {
  std::filesystem::copy(std::filesystem::canonical(session().reader().shipped.folder() / "rtl"),
                        folder.path("rtl"), std::filesystem::copy_options::recursive);
  std::string text = folder.read("rtl/" + file);
  folder.write("rtl/" + file, text.replace(text.find(from), from.size(), to));
}

Exit run_edited(const Folder& folder, const std::string& file, const std::string& from,
                const std::string& to) {
  edit(folder, file, from, to);
  return folder.packsim(
      {"run", "article", "-c", "tiny", "--rtl", "--rtl-dir", "rtl", "--json", "report.json"});
}

TEST(EditedRtl, VerifyShrinksAFailureAndLeavesItsWaveform) {
  const Folder folder;
  edit(folder, "product/slot_cursor.sv", "{length, lengths_q[",
       "{depth_q == 2 ? L'(0) : length, lengths_q[");
  const std::vector<std::string> words{"verify",  "-c", test_config("single"), "--rtl-dir", "rtl",
                                       "--seeds", "1"};
  const Exit exit = folder.packsim(words);
  EXPECT_EQ(exit.status, 1);
  for (const char* part : {"FAILED seed 1, layer conv0, [0,0,0,0]: expected",
                           "--rtl-dir rtl --first-seed 1 --seeds 1\n"})
    EXPECT_TRUE(contains(exit.err, part));
  EXPECT_GT(folder.read("packsim-failures/single-seed1.fst").size(), 1000U);
  const std::string small = folder.path("packsim-failures/single-seed1.yaml");
  EXPECT_LE(timed(load_workload(small), tiny()).total.macs, 100) << read_text(small);
  std::vector<std::string> replay = words;
  replay.insert(replay.end(), {"--workload", small, "--fail-fast"});
  EXPECT_EQ(folder.packsim(replay).status, 1);
}

TEST(Verilation, TwoRunsThatBuildAtOnceLeaveOneWholeLibrary) {
  const Folder folder;
  const Exit exit =
      folder.packsim({"run", "article", "-c", test_config("single"), "--rtl", "--timing-only"},
                     R"(export PACKSIM_CACHE=cache; "$@" & "$@" && wait $! || exit)");
  EXPECT_EQ(exit.status, 0) << exit.err;
  EXPECT_EQ(folder.names().size(), 2U);
}

TEST(EditedRtl, AFaultInAMultiplierIsExit1AndNamesTheFirstWrongElement) {
  const Folder folder;
  const Exit exit =
      run_edited(folder, "array/pack_cell.sv", "input_i * weight;", "input_i * (weight | 9'sd4);");
  EXPECT_EQ(exit.status, 1);
  EXPECT_TRUE(contains(exit.err, "seed 1, layer conv, [0,0,0,"));
  EXPECT_TRUE(contains(exit.out, "check:  FAILED"));
  EXPECT_TRUE(contains(folder.read("report.json"), R"("check": "failed")"));
}

TEST(EditedRtl, ALongerPipelineChangesTheCyclesButNotTheModels) {
  const Folder folder;
  const Exit exit =
      run_edited(folder, "product/product_unit.sv", ".DEPTH(TO_WRITE),", ".DEPTH(TO_WRITE + 50),");
  const std::string model = std::to_string(timed(load_workload("article"), tiny()).total.cycles);
  EXPECT_EQ(exit.status, 0);
  EXPECT_TRUE(contains(folder.read("report.json"), "\"model_cycles\": " + model + ","));
  EXPECT_FALSE(contains(folder.read("report.json"), "\"cycles\": " + model + ","));
}

TEST(EditedRtl, AHangIsExit1) {
  const Exit exit =
      run_edited(Folder(), "product/product_unit.sv", ".data_i(finished)", ".data_i(1'b0)");
  EXPECT_EQ(exit.status, 1);
  EXPECT_TRUE(contains(exit.err, "the RTL hangs"));
}

TEST(EditedRtl, AFailedAssertionIsExit1AndIsNamed) {
  const Exit exit =
      run_edited(Folder(), "product/product_unit.sv", ".DEPTH(TO_WRITE),", ".DEPTH(TO_WRITE - 2),");
  EXPECT_EQ(exit.status, 1);
  EXPECT_TRUE(contains(exit.err, "DoneComesAfterTheLastWrite"));
  EXPECT_EQ(exit.out, "");
}

TEST(EditedRtl, OneThatDoesNotCompileShowsVerilatorsMessage) {
  const Exit exit = run_edited(Folder(), "array/pack_cell.sv", "endmodule", "oops");
  EXPECT_EQ(exit.status, 2);
  EXPECT_TRUE(contains(exit.err, "pack_cell.sv:"));
}

TEST(Verilation, AMissingVerilatorIsExit3WithThePackageToInstall) {
  const Exit exit = Folder().packsim({"run", "article", "--rtl"}, "export PATH=/nowhere");
  EXPECT_EQ(exit.status, 3);
  EXPECT_TRUE(contains(exit.err, "install the package 'verilator'"));
}

TEST(Verilation, TheSameSourcesAreBuiltOnce) {
  const std::filesystem::path library = session().build_rtl(tiny());
  const auto built = std::filesystem::last_write_time(library);
  EXPECT_EQ(session().build_rtl(tiny({"clock_mhz=500"})), library);
  EXPECT_TRUE(std::filesystem::last_write_time(library) == built);
}

}  // namespace
}  // namespace packsim
