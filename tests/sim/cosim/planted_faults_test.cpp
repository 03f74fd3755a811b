// Faults that few values show, and then only in the last bit. All are planted in one copy of the
// RTL, each behind a switch that an environment variable sets, so that Verilator builds it once for
// each config.
#include <nlohmann/json.hpp>

#include "sim/formats/shipped.h"
#include "sim/system/files.h"
#include "tests/support/folder.h"
#include "tests/support/runs.h"

namespace packsim {
namespace {

struct PlantedFault {
  const char* name;
  const char* file;  // anywhere under rtl/
  const char* from;
  const char* to;    // PLANTED is true if this fault is switched on
  const char* kind;  // of the command that the scoreboard must blame
  const char* config = "tiny";
  // A workload that meets it. These operands reach from -228 to 127.
  const char* layer =
      "{op: linear, features: 128, input: {shape: [256,48], range: [-128,127]}, "
      "weights: {zero_point: 100, range: [-128,127]}}";
};

constexpr std::array<PlantedFault, 7> kPlantedFaults{{
    {"Cell", "pack_cell.sv", "sum_i + product",
     "sum_i + product + SUM_BITS'(PLANTED && input_i == 77 && weight == -3)", "product"},
    {"AdderTree", "adder_tree.sv", "node[2*n+1] + node[2*n+2]",
     "node[2*n+1] + node[2*n+2] + BITS'(PLANTED && node[2*n+1] == 1234)", "product"},
    {"OperandEdge", "operand_edge.sv", "value - zero_point",
     "value - zero_point + 9'(PLANTED && value - zero_point == -9'd201)", "product"},
    {"Accumulator", "sum_scatter.sv", "(overwrite ? '0 : old_sums[AT+:32])",
     "(overwrite ? '0 : old_sums[AT+:32] + 32'(PLANTED && old_sums[AT+:14] == 14'd4321))",
     "product"},
    {"Requantiser", "scaling_lane.sv", "32'(up)",
     "32'(up) + 32'(PLANTED && whole_q == 13 && half_q)", "requantisation"},
    {"Transposer", "turn_mover.sv", "    if (turned_q) begin",
     "    if (PLANTED && FILLS && write_data_o[40+:8] == 8'd23 && write_addresses_o[5:4] == 2'd1) "
     "write_data_o[40] = 1'b0;\n    if (turned_q) begin",
     "piece"},
    {"WinogradTransform", "transform_pass.sv", "sum_q <= partial[FROM]",
     "sum_q <= partial[FROM] + BITS'(PLANTED && r == 1 && c == 2 && partial[FROM] == BITS'(177))",
     "product", PACKSIM_SOURCE "/tests/rtl/winograd2.yaml",
     "{op: conv, algorithm: winograd, kernel: 3, filters: 4, input: {shape: [1,16,34,34], range: "
     "[-128,127]}}"},
}};

const PlantedFault& planted(std::string_view name) {
  return *std::ranges::find(kPlantedFaults, name, &PlantedFault::name);
}

void replace_once(std::string& text, const std::string& from, const std::string& to) {
  const std::size_t at = text.find(from);
  if (at == std::string::npos) throw std::runtime_error("there is no '" + from + "' to replace");
  text.replace(at, from.size(), to);
}

class FaultyRtl : public testing::Test {
 protected:
  FaultyRtl() {
    std::filesystem::copy(std::filesystem::canonical(session().reader().shipped.folder() / "rtl"),
                          folder.path("rtl"), std::filesystem::copy_options::recursive);
    change("engine_pkg.sv", "endpackage",
           R"sv(int fault = $c32("std::atoi(std::getenv(\"PACKSIM_FAULT\"))"); endpackage)sv");
    for (const PlantedFault& fault : kPlantedFaults) {
      std::string to = fault.to;
      replace_once(to, "PLANTED", fmt::format("engine_pkg::fault == {}", switch_of(fault)));
      change(fault.file, fault.from, to);
    }
  }

  Exit packsim_with(const PlantedFault& fault, std::vector<std::string> words) const {
    words.insert(words.end(), {"-c", fault.config, "--rtl-dir", "rtl"});
    return folder.packsim(
        words, fmt::format("export PACKSIM_FAULT={}", switched_on ? switch_of(fault) : 0));
  }
  Exit run_with(const PlantedFault& fault, const std::string& layers,
                std::vector<std::string> words = {}) const {
    folder.write("w.yaml", fmt::format("layers: [{}]", layers));
    words.insert(words.begin(), {"run", "w.yaml", "--rtl", "--json", "report.json"});
    return packsim_with(fault, words);
  }
  nlohmann::json report() const { return nlohmann::json::parse(folder.read("report.json")); }

  bool switched_on = true;
  const Folder folder;

 private:
  static Index switch_of(const PlantedFault& fault) { return &fault - kPlantedFaults.data() + 1; }
  void change(const std::string& file, const std::string& from, const std::string& to) const {
    for (const auto& entry : std::filesystem::recursive_directory_iterator(folder.path("rtl"))) {
      if (entry.path().filename() != file) continue;
      std::string text = read_text(entry.path());
      replace_once(text, from, to);
      write_whole_file(entry.path(), text);
      return;
    }
    throw std::runtime_error("the RTL has no " + file);
  }
};

class PlantedInRtl : public FaultyRtl, public testing::WithParamInterface<std::size_t> {
 protected:
  const PlantedFault& fault = kPlantedFaults[GetParam()];
};

TEST_P(PlantedInRtl, FailsVerify) {
  const Exit exit = packsim_with(fault, {"verify", "--fail-fast"});
  EXPECT_EQ(exit.status, 1) << exit.err;
  EXPECT_TRUE(contains(exit.err, fmt::format(", {} of e0.", fault.kind)));
}

TEST_P(PlantedInRtl, FailsARunThatMeetsItAndPassesWithoutIt) {
  const Exit exit = run_with(fault, fault.layer);
  ASSERT_EQ(exit.status, 1) << exit.err;
  EXPECT_EQ(report()["wrong_command"]["kind"], fault.kind);
  switched_on = false;
  EXPECT_EQ(run_with(fault, fault.layer).status, 0);
  EXPECT_FALSE(report().contains("wrong_command"));
}

INSTANTIATE_TEST_SUITE_P(Fault, PlantedInRtl, testing::Range<std::size_t>(0, kPlantedFaults.size()),
                         [](const auto& test) { return kPlantedFaults[test.param].name; });

// In the second layer, 77 x -3 gives -230 for -231, and a tenth of either rounds to -23.
constexpr const char* kRoundsTheFaultAway =
    "{name: sound, op: linear, features: 1, input: {shape: [1,1], range: [1,9]}}, "
    "{name: hit, op: linear, features: 1, input: {shape: [1,1], scale: 1, range: [77,77]}, "
    "weights: {scale: 1, range: [-3,-3]}, output: {scale: 10}}";

TEST_F(FaultyRtl, AWrongSumFailsARunWhoseTensorsAllEqualTheGoldenModels) {
  const Exit exit = run_with(planted("Cell"), kRoundsTheFaultAway, {"--program", "program.txt"});
  ASSERT_EQ(exit.status, 1) << exit.err;
  EXPECT_EQ(report()["check"], "failed");
  EXPECT_FALSE(report().contains("mismatch"));

  nlohmann::json wrong = report()["wrong_command"];
  const Address address = wrong["address"];
  wrong.erase("address");
  EXPECT_EQ(wrong, nlohmann::json::parse(R"json(
      {"layer": "hit", "command": "e0.compute#2", "kind": "product", "engine": 0,
       "buffer": "accumulator", "expected": -231, "got": -230})json"));
  const std::string program = folder.read("program.txt");
  const std::size_t line = program.find("\ne0.compute#2 ") + 1;
  EXPECT_TRUE(contains(program.substr(line, program.find('\n', line) - line),
                       fmt::format("writes accumulator@{}+4", address)));

  const std::string message = fmt::format(
      "seed 1, layer hit, product of e0.compute#2, byte {} of the accumulator buffer (the sum of "
      "position 0, group 0, filter 0): expected -231, got -230\n",
      address);
  EXPECT_TRUE(contains(exit.err, message));
  EXPECT_TRUE(contains(exit.out, "check:  FAILED: " + message));
}

TEST_F(FaultyRtl, TheArticlesLayerMeetsTheFaultyCell) {
  const Exit exit = packsim_with(planted("Cell"), {"run", "article", "--rtl"});
  EXPECT_EQ(exit.status, 1);
  EXPECT_TRUE(contains(exit.err, "layer conv, product of e0.compute#"));
}

TEST_F(FaultyRtl, ARunWithoutTheCheckHasNoScoreboard) {
  for (const char* flag : {"--no-check", "--timing-only"}) {
    EXPECT_EQ(run_with(planted("Cell"), kRoundsTheFaultAway, {flag}).status, 0);
    EXPECT_EQ(report()["check"], "skipped");
  }
}

// The second layer's weights are loaded while the engines still work on the first.
TEST_F(FaultyRtl, AWrongPieceThatRunsAheadIsBlamedOnItsOwnLayer) {
  for (const char* engines : {"engines=1", "engines=2"}) {
    const Exit exit = run_with(
        planted("Transposer"),
        "{name: sound, op: conv, kernel: 3, filters: 8, input: {shape: [1,8,8,8], range: [0,0]}, "
        "weights: {range: [0,0]}}, "
        "{name: hit, op: conv, kernel: 3, filters: 8, weights: {range: [23,23]}}",
        {"--set", engines});
    ASSERT_EQ(exit.status, 1) << exit.err;
    EXPECT_EQ(report()["wrong_command"]["layer"], "hit");
    EXPECT_TRUE(contains(report()["wrong_command"]["command"], ".load_weight#"));
    EXPECT_TRUE(contains(exit.err, " of the weight buffer: expected 23, got 22"));
  }
}

}  // namespace
}  // namespace packsim
