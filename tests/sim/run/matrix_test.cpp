#include <fstream>
#include <sstream>

#include "tests/support/folder.h"
#include "tests/support/runs.h"

namespace packsim {
namespace {

// As SCALE-Sim assumes, the buffers serve any pattern, unless `sram` says otherwise.
Breakdown product_on(Index m, Index k, Index n, const std::string& engine,
                     const std::string& sram = "ideal") {
  const Config config =
      load_config("matrix48", {"engine=" + engine, "dram.model=ideal",
                               "buffers={input_kib: 8192, weight_kib: 8192, accumulator_kib: 8192}",
                               "buffers.sram=" + sram});
  const std::string mapping =
      config.engine.overlap ? fmt::format(", mapping: {{x: {}, w: {}, z: {}}}", m, k, n) : "";
  return checked(layers(fmt::format("{{op: linear, input: {{shape: [{}, {}]}}, features: {}{}}}", m,
                                    k, n, mapping)),
                 config)
      .total.breakdown;
}

std::array<Cycles, 3> engine_cycles(const Breakdown& b) {
  return {b[Cause::compute], b[Cause::weight_load], b[Cause::fill_drain]};
}

TEST(Matrix, WithoutOverlapEveryFoldLoadsAndDrainsAndWithItOnlyTheFirstAndLast) {
  // 20 x 10 by 10 x 7, on 4 rows and 3 columns, which drain in 5 cycles.
  using Three = std::array<Cycles, 3>;
  const auto on = [](const char* dataflow, bool overlap) {
    return engine_cycles(product_on(
        20, 10, 7, fmt::format("{{array: [4,3], dataflow: {}, overlap: {}}}", dataflow, overlap)));
  };
  EXPECT_EQ(on("ws", false), (Three{9 * 20, 9 * 4, 9 * 5}));
  EXPECT_EQ(on("is", false), (Three{21 * 7, 21 * 4, 21 * 5}));
  EXPECT_EQ(on("os", false), (Three{15 * 10, 0, 15 * 5}));
  EXPECT_EQ(on("ws", true), (Three{9 * 20, 4, 5}));
  EXPECT_EQ(on("is", true), (Three{21 * 7, 4, 5}));
  EXPECT_EQ(on("os", true), (Three{15 * 10, 0, 5}));
}

TEST(Matrix, OnMacrosACommandPassesTheCrossbarsOnce) {
  using Three = std::array<Cycles, 3>;
  const auto on = [](const char* engine) {
    return engine_cycles(product_on(20, 10, 7, engine, "macros"));
  };
  EXPECT_EQ(on("{array: [4,3], dataflow: ws, overlap: false}"), (Three{9 * 20, 9 * 4, 9 * 5 + 9}));
  EXPECT_EQ(on("{array: [4,3], dataflow: ws}"), (Three{9 * 20, 4, 5 + 9}));
}

TEST(Matrix, OverlapHidesNoMoreThanAFoldLasts) {
  // Folds of 2 steps cannot hide 8 rows of weights, or of sums.
  EXPECT_EQ(product_on(2, 24, 3, "{array: [8,3], dataflow: ws}")[Cause::weight_load], 8 + 2 * 6);
  EXPECT_EQ(product_on(24, 2, 3, "{array: [8,3], dataflow: os}")[Cause::fill_drain], 9 + 2 * 6);
}

TEST(Matrix, Im2colIsFormedOnChipSoDramSeesEachInputOnce) {
  const Workload workload = layers(
      "{op: conv, input: {shape: [1,16,18,18]}, filters: 16, kernel: 3, mapping: {y: 16, x: 16, z: "
      "16}}");
  const Figures total = checked(workload, load_config("matrix48", {"dram.model=fixed"})).total;
  EXPECT_EQ(tensor_reads(total), 16 * 18 * 18 + 16 * 16 * 9);
  EXPECT_EQ(total.buffers[Buffer::input].read_bytes, 16 * 16 * 16 * 9);
}

std::vector<std::string> cells_of(const std::string& line) {
  std::vector<std::string> cells;
  std::istringstream stream(line.substr(0, line.find('\r')));
  for (std::string cell; std::getline(stream, cell, ',');) cells.push_back(cell);
  return cells;
}

TEST(Matrix, WithoutOverlapTakesScaleSimsCyclesOnEveryReferenceRow) {
  std::ifstream file(reference_file("scalesim/cycles.csv"));
  std::string line;
  if (!std::getline(file, line)) GTEST_SKIP() << "SCALE-Sim's cycles are not beside this checkout";
  const std::vector<std::string> columns = cells_of(line);
  int rows = 0;
  for (; std::getline(file, line); ++rows) {
    std::map<std::string, std::string> row;
    for (const std::string& cell : cells_of(line)) row.emplace(columns.at(row.size()), cell);
    const auto [compute, load, drain] = engine_cycles(
        product_on(std::stol(row.at("M")), std::stol(row.at("K")), std::stol(row.at("N")),
                   fmt::format("{{array: [{}, {}], dataflow: {}, overlap: false}}", row.at("rows"),
                               row.at("cols"), row.at("dataflow"))));
    EXPECT_EQ(compute + load + drain, std::stol(row.at("total_cycles")) + 1) << line;
  }
  EXPECT_EQ(rows, 264);
}

}  // namespace
}  // namespace packsim
