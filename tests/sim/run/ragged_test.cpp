// Ragged batches: their values, and the figures of docs/ragged.md.
#include <fstream>

#include "models/operand/values.h"
#include "models/workload/count.h"
#include "models/workload/lengths.h"
#include "tests/support/folder.h"
#include "tests/support/runs.h"

namespace packsim {
namespace {

Tensor output_of(const std::string& keys, const Config& config = pack2304()) {
  return checked(layers("{name: y, " + keys + "}"), config).outputs.at("y");
}

TEST(Ragged, NeitherPaddingNorAnyTechniqueChangesAValue) {
  for (const char* mask : {"none", "causal"}) {
    const std::string keys = fmt::format(
        "op: encoder, lengths: [37,0,1,71,13,2], hidden: 48, heads: 3, ffn: 64, mask: {}", mask);
    const Tensor plain = output_of(keys);
    EXPECT_TRUE(output_of(keys + ", batching: padded") == plain);
    for (const TechniqueKey& technique : kTechniqueKeys) {
      EXPECT_TRUE(output_of(fmt::format("{}, techniques: {{{}: false}}", keys, technique.key),
                            load_config("pack9216")) == plain)
          << technique.key;
    }
  }
}

TEST(Ragged, ASequenceOf8192TokensKeepsItsScoresOnChip) {
  const Result result = checked(
      layers("{op: attention, lengths: [0,1,8192,251], heads: 1, hidden: 16, mask: causal}"),
      pack2304({"dram.model=fixed"}));
  EXPECT_EQ(result.layers[0].steps.back().figures.dram.write_bytes, (1 + 8192 + 251) * 16);
}

TEST(Causal, ALaterTokenChangesNoEarlierOutput) {
  const Folder folder;
  const auto run_with = [&](int last) {
    std::vector<int> x(Index{90} * 16);
    for (Index i = 0; i < std::ssize(x); ++i) x[i] = static_cast<int>(i * i % 251) - 125;
    x[Index{60} * 16] = last;
    return elements(output_of(fmt::format(
        R"(op: encoder, input: {{file: "{}", scale: 0.02}}, lengths: [90], heads: 2, ffn: 32, mask: causal, norm: pre)",
        folder.save("x.npy", {90, 16}, x))));
  };
  const std::vector<int> a = run_with(127);
  const std::vector<int> b = run_with(-128);
  EXPECT_EQ((std::mismatch(a.begin(), a.end(), b.begin()).first - a.begin()) / 16, 60);
}

TEST(Encoder, EachCopyHasItsOwnWeightsAndAPartTakesItsFile) {
  const Folder folder;
  const Workload workload = layers(fmt::format(
      R"({{op: encoder, lengths: [3], hidden: 4, heads: 1, ffn: 8, repeat: 2, weights: [{{}}, {{k: {{file: "{}", scale: 0.5}}}}], outputs: {{v: {{scale: 0.25}}}}}})",
      folder.save("k.npy", {4, 4}, {7})));
  const auto step = [&](const char* name) -> const Step& {
    return *std::ranges::find(workload.steps, name, &Step::name);
  };
  const auto weights = [&](const char* name) -> const Operand& {
    return workload.operands[step(name).weights.value()];
  };
  EXPECT_FALSE(*values_of(weights("0/q")) == *values_of(weights("1/q")));
  EXPECT_EQ(elements(*values_of(weights("1/k"))), std::vector<int>(16, 7));
  EXPECT_EQ(weights("1/k").quantization.scale, 0.5);
  EXPECT_EQ(workload.output(step("1/v")).quantization.scale, 0.25);
  checked(workload, tiny());
}

TEST(Ragged, BadLengthsAndHeadsAreRefusedByName) {
  const auto refused = [](const std::string& keys) {
    return refusal([&] { layers("{op: encoder, ffn: 8, " + keys + "}"); });
  };
  EXPECT_TRUE(contains(refused("lengths: [3,-1], hidden: 8, heads: 2"), "'lengths'"));
  EXPECT_TRUE(contains(refused("lengths: [3], hidden: 8, heads: 3"), "heads"));
}

TEST(Ragged, TheShippedTransformersEqualTheGoldenModel) {
  for (const char* name : {"bert_base", "gpt2"})
    checked(load_workload(name, {"lengths=[9,2,30]", "batch=3"}), pack2304());
}

class DataSets : public testing::Test {
 protected:
  void SetUp() override {
    if (reference_file("lengths/ratios.csv").empty())
      GTEST_SKIP() << "the reference lengths are not beside this checkout";
  }
  static std::string file(const std::string& set) {
    return reference_file("lengths/" + set + ".txt");
  }
  static Figures encoder(const std::string& set, Settings parameters = {},
                         const Config& config = pack2304()) {
    parameters.push_back("lengths=" + file(set));
    return timed(load_workload("encoder", parameters), config).total;
  }
  static double ratio(Index a, Index b) { return static_cast<double>(a) / static_cast<double>(b); }
};

TEST_F(DataSets, TheMacsAreThoseOfCorasFigure2) {
  std::ifstream table(reference_file("lengths/ratios.csv"));
  std::string line;
  int rows = 0;
  for (std::getline(table, line); std::getline(table, line); ++rows) {
    std::ranges::replace(line, ',', ' ');
    std::string set;
    Index batch = 0;
    Macs padded = 0;
    Macs ragged = 0;
    std::istringstream(line) >> set >> batch >> padded >> ragged;
    for (Index i = 0; i < 10; ++i) {
      const Workload workload =
          load_workload("encoder", {"lengths=" + file(set), fmt::format("batch={}", batch),
                                    fmt::format("skip={}", i * batch)});
      const Count size = count(workload, workload.layers[0]);
      padded -= size.padded_macs;
      ragged -= size.macs;
    }
    EXPECT_EQ(padded, 0) << line;
    EXPECT_EQ(ragged, 0) << line;
  }
  EXPECT_EQ(rows, 24);
}

TEST_F(DataSets, RaggedWorkIsWellUtilisedAndSavesCyclesInStepWithItsMacs) {
  for (const DataSet& set : kDataSets) {
    SCOPED_TRACE(set.name);
    const Figures ragged = encoder(std::string(set.name));
    const Figures padded = encoder(std::string(set.name), {"batching=padded"});
    EXPECT_GE(ragged.utilization(pack2304()), 0.81);
    EXPECT_GE(ratio(padded.padded_macs, 2304 * padded.cycles), 0.81);
    EXPECT_GE(ratio(padded.cycles, ragged.cycles), 0.95 * ratio(ragged.padded_macs, ragged.macs));
    EXPECT_LT(ratio(ragged.token_padding_macs, ragged.macs), 0.01);
  }
}

TEST_F(DataSets, WithoutTailFusionColaWastesMoreAndTakesLonger) {
  const Figures fused = encoder("cola");
  const Figures apart = encoder("cola", {"fuse_tails=false"});
  EXPECT_GT(apart.token_padding_macs, fused.token_padding_macs);
  EXPECT_GT(apart.cycles, fused.cycles);
}

// The vector unit, which a mask spares less, keeps step with the engine.
TEST_F(DataSets, CausalAttentionOnRaceIsAboutOneAndAHalfTimesFaster) {
  const auto cycles = [](const char* mask, const char* sram) {
    const Workload workload = layers(fmt::format(
        R"({{op: attention, lengths: {{file: "{}", count: 128}}, heads: 8, hidden: 512, mask: {}}})",
        file("race"), mask));
    return timed(workload, pack2304({sram})).total.cycles;
  };
  for (const auto& [sram, least] :
       {std::pair{"buffers.sram=ideal", 1.5}, {"buffers.sram=macros", 1.45}}) {
    const double speedup = ratio(cycles("none", sram), cycles("causal", sram));
    std::cout << sram << ": " << speedup << '\n';
    EXPECT_GE(speedup, least);
  }
}

TEST_F(DataSets, FourEnginesRunSquad3Point6TimesFaster) {
  const auto cycles = [](const char* config) {
    return encoder("squad", {}, load_config(config, {"dram={model: hbm2, channels: 8}"})).cycles;
  };
  const double speedup = ratio(cycles("pack2304"), cycles("pack9216"));
  std::cout << speedup << '\n';
  EXPECT_GE(speedup, 3.6);
}

}  // namespace
}  // namespace packsim
