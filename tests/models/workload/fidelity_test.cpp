#include "tests/support/folder.h"
#include "tests/support/runs.h"

namespace packsim {
namespace {

class Fidelities : public testing::Test, protected Folder {
 protected:
  Fidelities() {
    save("x.npy", {2, 2}, {1, -2, 3});
    write("net.yaml", kLayers);
  }
  Workload with(const std::string& keys) const {
    return load_workload(write("net.yaml", kLayers + keys));
  }

  static constexpr const char* kLayers = R"(layers:
  - {name: a, op: linear, input: {file: x.npy}, features: 2, weights: {file: x.npy}, output: {scale: 1}}
  - {name: b, op: linear, features: 2, weights: {file: x.npy}, output: {scale: 1}}
)";
  static constexpr const char* kGeneratedLayer = "  - {name: c, op: linear, features: 2}\n";
};

TEST_F(Fidelities, TheWorstCauseDecidesAndTheKeyOnlyMakesItWorse) {
  for (const auto& [keys, wanted] : std::initializer_list<std::pair<std::string, Fidelity>>{
           {"", Fidelity::given},
           {"guessed_scales: []", Fidelity::given},
           {"guessed_scales: [t]\nvalues: given", Fidelity::approximate},
           {"skipped: [{name: n, op: Erf}]", Fidelity::approximate},
           {"values: approximate", Fidelity::approximate},
           {"values: generated", Fidelity::generated},
           {kGeneratedLayer + std::string("values: given"), Fidelity::generated}})
    EXPECT_EQ(fidelity_of(with(keys)), wanted) << keys;
  EXPECT_TRUE(contains(refusal([&] { with("values: exact"); }), "net.yaml:4:9: 'exact' is no"));
}

TEST_F(Fidelities, OnlyTheChosenLayersCount) {
  const auto part = [&](const std::string& layer) {
    return fidelity_of(*session().load_workload({.source = path("net.yaml"), .layers = {layer}}));
  };
  with(kGeneratedLayer);
  EXPECT_EQ(part("a"), Fidelity::given);
  EXPECT_EQ(part("b"), Fidelity::generated);
  with("guessed_scales: [t]");
  EXPECT_EQ(part("a"), Fidelity::approximate);
}

TEST_F(Fidelities, GuessedScalesAreNamedOnceUnlessTheValuesAreGenerated) {
  Workload workload = with("");
  workload.layers[1].guessed_scale = true;
  EXPECT_EQ(fidelity_of(workload), Fidelity::approximate);
  EXPECT_EQ(guessed_scales_of(workload), Settings{"b"});
  workload.guessed_scales = {"t", "b", "u", "v", "w", "x", "y"};
  EXPECT_EQ(guessed_scales_of(workload), workload.guessed_scales);
  EXPECT_TRUE(notes_of(workload).at(0).ends_with(": t, b, u, v, w and 2 more"));
  workload.best_fidelity = Fidelity::generated;
  EXPECT_TRUE(guessed_scales_of(workload).empty());
  EXPECT_TRUE(notes_of(workload).empty());
}

TEST_F(Fidelities, ASnapshotKeepsTheVerdict) {
  for (const char* keys : {"", "guessed_scales: [t]", kGeneratedLayer}) {
    const Workload original = with(keys);
    ASSERT_EQ(packsim({"run", "net.yaml", "-c", "tiny", "--save-tensors", "t"}).status, 0);
    const Workload saved = load_workload(path("t/workload.yaml"));
    EXPECT_EQ(fidelity_of(saved), fidelity_of(original));
    EXPECT_EQ(guessed_scales_of(saved), guessed_scales_of(original));
  }
}

}  // namespace
}  // namespace packsim
