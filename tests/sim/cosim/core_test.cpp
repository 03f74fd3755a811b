// The whole core in RTL, as a user runs it.
#include <nlohmann/json.hpp>

#include "sim/system/files.h"
#include "tests/support/folder.h"
#include "tests/support/function_tables.h"
#include "tests/support/runs.h"

namespace packsim {
namespace {

nlohmann::json report_of(const Folder& folder, std::vector<std::string> arguments) {
  arguments.insert(arguments.end(), {"--json", "-"});
  const Exit exit = folder.packsim(arguments);
  EXPECT_EQ(exit.status, 0) << exit.err;
  return nlohmann::json::parse(exit.out);
}

TEST(CoreRtl, RunsEveryOperatorInTheModelsCycles) {
  const Folder folder;
  const std::vector<std::string> run{"run", PACKSIM_SOURCE "/tests/fuzz/operators.yaml", "-c",
                                     "tiny"};
  std::vector<std::string> on_core = run;
  on_core.emplace_back("--rtl-core");
  const nlohmann::json model = report_of(folder, run)["total"];
  const nlohmann::json core = report_of(folder, on_core)["total"];
  const double cycles = core["cycles"];
  EXPECT_EQ(core["model_cycles"], model["cycles"]);
  EXPECT_NEAR(model["cycles"], cycles, 0.02 * cycles);
  EXPECT_EQ(core["breakdown"]["compute"], model["breakdown"]["compute"]);
  for (const auto& [cause, counted] : core["breakdown"].items())
    EXPECT_NEAR(model["breakdown"][cause], counted, 0.05 * cycles) << cause;
}

TEST(CoreRtl, PassesItsRegressionAndCoversItsDocumentedPlan) {
  const std::string odd = PACKSIM_SOURCE "/tests/rtl/odd.yaml";
  const nlohmann::json report = report_of(Folder(), {"verify", "--core", "-c", "tiny", "-c", odd});
  EXPECT_EQ(report["passed"], 40);
  EXPECT_EQ(report["coverage"]["plan"]["missed"].dump(), "[]");
  for (const auto& seed : report["seeds"]) EXPECT_FALSE(seed.contains("skipped")) << seed;
  const std::string plan = read_text(PACKSIM_SOURCE "/docs/verification.md");
  for (const auto& point : report["coverage"]["plan"]["counts"].items())
    EXPECT_TRUE(contains(plan, "`" + point.key().substr(point.key().find('.') + 1) + "`"));
}

TEST(CoreRtl, TakesSeveralWordsOfTheProgramFromABeat) {
  const std::string wide = PACKSIM_SOURCE "/tests/rtl/core/wide.yaml";
  EXPECT_TRUE(contains(Folder().packsim({"show", wide, "--rtl"}).out, "BUS_BYTES=64"));
  EXPECT_EQ(report_of(Folder(), {"verify", "--core", "-c", wide, "--seeds", "6"})["passed"], 6);
}

TEST(Core, IsRefusedByNameForWhatItDoesNotHave) {
  const Folder folder;
  for (const auto& [setting, name] : {std::pair{"engines=2", "2 engines"},
                                      {"engine.kind=matrix", "a matrix engine"},
                                      {"shared_buffer.kib=64", "a shared buffer"},
                                      {"buffers.sram=ideal", "ideal SRAM"}}) {
    for (std::vector<std::string> words : {std::vector<std::string>{"run", "article", "--rtl-core"},
                                           {"compile", "article", "-o", "image"},
                                           {"verify", "--core"}}) {
      words.insert(words.end(), {"-c", "tiny", "--set", setting});
      const Exit exit = folder.packsim(words);
      EXPECT_EQ(exit.status, 2) << words[0] << ' ' << setting;
      EXPECT_TRUE(contains(exit.err, name)) << words[0];
    }
  }
  EXPECT_TRUE(folder.names().empty());
}

TEST(Core, ItsImageHasTheInputsAndTheProgramWhereTheManifestSays) {
  const Folder folder;
  folder.save("x.npy", {2, 3}, {1, -2, 3, -4, 5, -6});
  folder.write("relu.yaml",
               "layers: [{name: y, op: rescale, activation: relu, output: {scale: 1}, input: "
               "{file: x.npy, scale: 1}}]");
  const Exit exit = folder.packsim({"compile", "relu.yaml", "-c", "tiny", "-o", "image"});
  ASSERT_EQ(exit.status, 0) << exit.err;

  const auto manifest = nlohmann::json::parse(folder.read("image/manifest.json"));
  const std::string memory = folder.read("image/memory.bin");
  const auto& program = manifest["program"];
  EXPECT_EQ(manifest["version"], 1);
  EXPECT_EQ(memory.size(), manifest["memory_bytes"]);
  EXPECT_EQ(memory.size(),
            program["address"].get<std::size_t>() + program["bytes"].get<std::size_t>());
  EXPECT_EQ(memory.substr(manifest["inputs"][0]["address"], 6), "\x01\xfe\x03\xfc\x05\xfa");
  EXPECT_EQ(folder.read("image/" + manifest["outputs"][0]["expected"].get<std::string>()),
            std::string("\x01\0\x03\0\x05\0", 6));
}

TEST(Core, TheLanesTablesAreThoseOfTheGoldenArithmetic) {
  const std::string wanted = function_tables_source();
  const std::string path = PACKSIM_SOURCE "/rtl/lanes/function_tables.svh";
  if (read_text(path) == wanted) return;
  const std::string fresh = testing::TempDir() + "function_tables.svh";
  write_whole_file(fresh, wanted);
  ADD_FAILURE() << path << " is out of date; copy " << fresh << " there";
}

}  // namespace
}  // namespace packsim
