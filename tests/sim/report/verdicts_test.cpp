// What the reports say of values, saturation and the host.
#include <nlohmann/json.hpp>
#include <sstream>

#include "tests/support/csv.h"
#include "tests/support/folder.h"
#include "tests/support/runs.h"

namespace packsim {
namespace {

class Verdicts : public testing::Test, protected Folder {
 protected:
  Verdicts() {
    save("x.npy", {1, 4}, {1, 2, 3, 100});
    write("net.yaml", R"(guessed_scales: [t]
layers:
  - {name: a, op: rescale, input: {file: x.npy}, output: {scale: 0.5}}
  - {name: b, op: rescale, output: {scale: 1}})");
  }
  template <class Found>
  static std::string text(ReportFormat format, const Found& found) {
    std::ostringstream out;
    session().report(out, format, found);
    return out.str();
  }
};

TEST_F(Verdicts, EveryCommandGivesTheValuesAndNamesTheGuesses) {
  for (Settings words : {Settings{"run"}, {"count"}, {"compare", "-c", "tiny", "-c", "tiny"}}) {
    words.insert(words.end(), {"net.yaml", "--json", "r.json"});
    const Exit exit = packsim(words);
    const auto json = nlohmann::json::parse(read("r.json"));
    EXPECT_EQ(json["values"], "approximate");
    EXPECT_EQ(json["guessed_scales"], Settings{"t"});
    EXPECT_TRUE(contains(exit.out, "\nvalues: approximate: a scale was guessed"));
    for (const std::string& stream : {exit.out, exit.err})
      EXPECT_TRUE(contains(stream, "may clip or blur the values: t\n"));
  }
}

TEST_F(Verdicts, TheCheckSaysWhatItComparesAndSaturationIsOwnedUpTo) {
  const Result result = checked(load_workload(path("net.yaml")), tiny());
  EXPECT_TRUE(contains(text(ReportFormat::table, result),
                       "note:   saturated results: 25.0% in a\n"
                       "check:  passed: every layer equals the golden model (the simulated "
                       "hardware against packsim's own integer model, not against yours)\n"
                       "values: approximate"));
  const auto json = nlohmann::json::parse(text(ReportFormat::json, result));
  EXPECT_EQ(json["check"], "passed");
  EXPECT_EQ(json["layers"][0]["saturated"], 0.25);
  EXPECT_EQ(read_csv(text(ReportFormat::csv, result))[1]["saturated"], "0.0");
}

TEST_F(Verdicts, ALayerOfTheHostIsMarked) {
  Workload workload = load_workload(path("net.yaml"));
  workload.layers[1].op = "host";
  const Result result = timed(workload, tiny());
  const auto expect_marked = [](const auto& found) {
    const auto json = nlohmann::json::parse(text(ReportFormat::json, found));
    EXPECT_FALSE(json["layers"][0].contains("host"));
    EXPECT_EQ(json["layers"][1]["host"], true);
    EXPECT_TRUE(contains(text(ReportFormat::table, found), "(host)"));
  };
  expect_marked(workload);
  expect_marked(result);
  expect_marked(Comparison({result, result}));
}

}  // namespace
}  // namespace packsim
