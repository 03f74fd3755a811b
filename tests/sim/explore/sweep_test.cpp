// Sweeps, through the real program.
#include <nlohmann/json.hpp>

#include "models/tensor/errors.h"
#include "sim/system/process.h"
#include "sim/system/workers.h"
#include "tests/support/csv.h"
#include "tests/support/folder.h"
#include "tests/support/runs.h"

namespace packsim {
namespace {

constexpr const char* kSpace = R"(workloads: [net.yaml, article]
config: tiny
vary:
  engine.array: [[2, 2], [4, 4], [0, 1]]
  dram: {model: [fixed, hbm2]}
  params.batch: [1, 3]
limits: {cycles: 40000}
)";

class Sweeps : public testing::Test, protected Folder {
 protected:
  Sweeps() {
    write("net.yaml",
          "params: {batch: 1}\nlayers: [{op: conv, input: {shape: [$batch,8,12,12]}, filters: 9, "
          "kernel: 3}]");
    write("s.yaml", kSpace);
  }
  Exit sweep(const std::string& folder, std::vector<std::string> more = {},
             const std::string& prelude = "") const {
    more.insert(more.begin(), {"sweep", "s.yaml", "-o", folder});
    return packsim(more, prelude);
  }
  std::string results(const std::string& folder, const std::vector<std::string>& more = {}) const {
    const Exit exit = sweep(folder, more);
    EXPECT_EQ(exit.status, 0) << exit.err;
    return read(folder + "/results.csv");
  }
};

bool dominates(const CsvRecord& a, const CsvRecord& b) {
  int better = 0;
  for (const char* objective : {"cycles", "energy_pj", "area_mm2"}) {
    if (std::stod(a.at(objective)) > std::stod(b.at(objective))) return false;
    better += a.at(objective) != b.at(objective) ? 1 : 0;
  }
  return better > 0;
}

TEST_F(Sweeps, EachRowEqualsASingleRunAndTheFrontIsWhatNothingDominates) {
  const std::string text = results("out", {"--check-front"});
  EXPECT_TRUE(
      text.starts_with("workload,engine.array,dram.model,params.batch,status,cycles,macs,"
                       "utilization,energy_pj,area_mm2,pareto,check,values\n"));
  const std::vector<CsvRecord> rows = read_csv(text);
  ASSERT_EQ(rows.size(), 36U);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const CsvRecord& row = rows[i];
    SCOPED_TRACE(i);
    const bool beaten =
        row.at("status") != "ok" || std::ranges::any_of(rows, [&](const CsvRecord& other) {
          return other.at("workload") == row.at("workload") && other.at("status") == "ok" &&
                 dominates(other, row);
        });
    EXPECT_EQ(row.at("pareto"), beaten ? "false" : "true");
    EXPECT_TRUE(beaten || row.at("check") == "passed");
    EXPECT_EQ(row.at("status").starts_with("illegal: "), i % 12 >= 8);
    if (i % 12 >= 8) continue;
    const Cycles cycles = std::stoll(row.at("cycles"));
    EXPECT_EQ(row.at("status") == "ok", cycles <= 40000);
    if (row.at("workload") == "all") {
      EXPECT_EQ(cycles,
                std::stoll(rows[i - 12].at("cycles")) + std::stoll(rows[i - 24].at("cycles")));
      continue;
    }
    const auto run = nlohmann::json::parse(
        packsim({"run", row.at("workload"), "-c", "tiny", "--timing-only", "--json", "-", "--set",
                 "engine.array=" + row.at("engine.array"), "--set",
                 "dram.model=" + row.at("dram.model"), "--param",
                 "batch=" + row.at("params.batch")})
            .out);
    EXPECT_EQ(run["total"]["cycles"], cycles);
    EXPECT_EQ(run["total"]["energy_pj"], std::stod(row.at("energy_pj")));
    EXPECT_EQ(run["hardware"]["area_mm2"], std::stod(row.at("area_mm2")));
  }
}

TEST_F(Sweeps, AFrontHasSeveralClocksAndChannelsButNoClockThatIsOutOfReach) {
  write(
      "s.yaml",
      "workloads: [resnet18]\nvary: {clock_mhz: [500, 750, 1000, 2000], dram.channels: [1, 2, 4]}");
  std::set<std::string> clocks;
  std::set<std::string> channels;
  for (const CsvRecord& row : read_csv(results("out"))) {
    EXPECT_EQ(row.at("status").starts_with("over the limit: clock_mhz is above 1153"),
              row.at("clock_mhz") == "2000");
    EXPECT_GT(std::stod(row.at("seconds")), 0);
    if (row.at("pareto") == "false") continue;
    clocks.insert(row.at("clock_mhz"));
    channels.insert(row.at("dram.channels"));
  }
  EXPECT_GT(clocks.size(), 1U);
  EXPECT_GT(channels.size(), 1U);
  EXPECT_FALSE(clocks.contains("2000"));
}

TEST_F(Sweeps, ALimitMayBeAMinimum) {
  const std::string space = "workloads: [net.yaml]\nvary: {params.batch: [1, 2, 3]}\n";
  write("s.yaml", space + "limits: {macs: {min: 100000, max: 150000}}");
  const std::vector<CsvRecord> rows = read_csv(results("out"));
  EXPECT_EQ(rows.at(0).at("status"), "under the limit: macs is below 100000");
  EXPECT_EQ(rows.at(0).at("pareto"), "false");
  EXPECT_EQ(rows.at(1).at("pareto"), "true");
  EXPECT_EQ(rows.at(2).at("status"), "over the limit: macs is above 150000");

  for (const auto& [limit, cause] : {std::pair{"{min: 2, max: 1}", "no point can meet"},
                                     {"{}", "give min, max or both"},
                                     {"{least: 1}", "unknown key 'least'"}}) {
    write("s.yaml", space + "limits: {macs: " + limit + "}");
    const Exit exit = sweep("out");
    EXPECT_EQ(exit.status, 2);
    EXPECT_TRUE(contains(exit.err, "s.yaml:3"));
    EXPECT_TRUE(contains(exit.err, cause));
  }
}

TEST_F(Sweeps, KilledHalfwayItResumesToTheSameResults) {
  const Exit killed = sweep(
      "b", {"-j", "1"},
      R"sh("$@" & until [ "$(find b/points/?/ -type f 2>/dev/null | wc -l)" -ge 6 ]; do sleep 0.01; done; kill -9 $!; wait $!; exit)sh");
  EXPECT_EQ(killed.status, 137);
  const Exit resumed = sweep("b");
  EXPECT_LT(std::stoi(resumed.err), 16);
  EXPECT_EQ(read("b/results.csv"), results("a"));
}

TEST_F(Sweeps, AResultIsReusedOnlyWhileItsInputsStayTheSame) {
  write("lengths.txt", "5\n9\n");
  write("process.yaml", packsim({"show", "45nm"}).out);
  write("s.yaml",
        "workloads: [encoder]\nvary: {technology: [process.yaml], params: {lengths: [lengths.txt], "
        "batch: [1, 2]}}");
  const auto runs = [&] { return std::stoi(sweep("out").err); };
  EXPECT_EQ(runs(), 2);
  EXPECT_EQ(runs(), 0);
  write("lengths.txt", "5\n8\n");
  EXPECT_EQ(runs(), 1);
  std::string process = read("process.yaml");
  write("process.yaml", process.replace(process.find("1300"), 4, "1400"));
  EXPECT_EQ(runs(), 2);
}

TEST_F(Sweeps, AFrontIsCheckedAgainWhenTheGroupsOfItsWeightsChange) {
  save("w.npy", {1, 32}, std::vector(32, 3));
  save("m.npy", {1, 1}, {1});
  save("z.npy", {1, 1}, {0});
  write("net.yaml",
        "layers: [{op: linear, features: 1, input: {shape: [1,32], scale: 1}, "
        "output: {type: int32}, weights: {type: int4, scale: 1, file: w.npy, "
        "groups: {multipliers: {file: m.npy}, zero_points: {file: z.npy}}}}]");
  write("s.yaml", "{workloads: [net.yaml], config: tiny, vary: {engines: [1]}}");
  const auto runs = [&] { return std::stoi(sweep("out", {"--check-front"}).err); };
  EXPECT_EQ(runs(), 2);
  EXPECT_EQ(runs(), 0);
  save("m.npy", {1, 1}, {9});
  EXPECT_EQ(runs(), 2);
  save("z.npy", {1, 1}, {1});
  EXPECT_EQ(runs(), 2);
}

// Its results are another program's, so they are run again, and its files are left as they are.
TEST_F(Sweeps, AFolderOfTheFirstReleaseStillOpens) {
  write("s.yaml", "workloads: [article]\nconfig: tiny\nvary: {engines: [0, 1]}");
  const std::string record =
      "final\n6588 589824 16128 1 0 96 589824 6.588e-06 3799730.66 0.9335 0\n\nend\n";
  std::filesystem::create_directories(path("old/points/d"));
  write("old/points/format.yaml", "version: 1\n");
  write("old/points/d/d22674526e6d4ac2", record);
  write("old/results.csv", "workload,engines,status\n");
  EXPECT_EQ(results("old"), results("new"));
  EXPECT_EQ(read("old/points/d/d22674526e6d4ac2"), record);

  write("old/points/format.yaml", "version: 2\n");
  EXPECT_EQ(sweep("old").status, 2);
}

TEST_F(Sweeps, ABlankFormatFileIsWrittenAgainAndADamagedOneNamesItsMend) {
  const std::string text = results("out");
  for (const std::string& blank : {std::string(), std::string(11, '\0')}) {
    write("out/points/format.yaml", blank);
    EXPECT_TRUE(sweep("out").err.starts_with("0 simulations"));
    EXPECT_EQ(read("out/points/format.yaml"), "version: 1\n");
    EXPECT_EQ(read("out/results.csv"), text);
  }
  write("out/points/format.yaml", "vers");
  const Exit exit = sweep("out");
  EXPECT_EQ(exit.status, 2);
  EXPECT_TRUE(contains(exit.err, "format.yaml is damaged; delete it"));
  std::filesystem::remove(path("out/points/format.yaml"));
  EXPECT_TRUE(sweep("out").err.starts_with("0 simulations"));
}

TEST_F(Sweeps, AFullDiskIsExit3AndKeepsTheFinishedPoints) {
  const Exit exit = sweep("out", {}, "ulimit -f 1");
  EXPECT_EQ(exit.status, 3);
  EXPECT_TRUE(contains(exit.err, "cannot write"));
  EXPECT_FALSE(std::filesystem::exists(path("out/results.csv")));
  EXPECT_TRUE(sweep("out").err.starts_with("0 simulations"));
}

TEST_F(Sweeps, ASearchSpendsItsBudgetOnTheSamePointsWithAnyNumberOfProcesses) {
  write("s.yaml",
        "workloads: [net.yaml]\nconfig: tiny\nsearch: {budget: 14, seed: 5}\nvary: {engine.lanes: "
        "[1,2,3,4,5,6], engine.taps: [1,2,3,4,5,6], engines: [1,2,3]}");
  const std::string text = results("a", {"-j", "1"});
  EXPECT_EQ(read_csv(text).size(), 14U);
  EXPECT_EQ(results("b", {"-j", "3"}), text);
}

TEST_F(Sweeps, AFileThatNoPointCouldMendIsRefusedWithItsLine) {
  for (const auto& [text, message] :
       {std::pair{"workloads: [article]\nvary: {engine.lane: [1]}",
                  "s.yaml:2:8: 'engine.lane' is no config key, and no parameter of a workload; did "
                  "you mean 'engine.lanes'?"},
        {"workloads: [article]\nvary: {engines: []}", "s.yaml:2:17"},
        {"workloads: [artikle]\nvary: {engines: [1]}", "s.yaml:1:13"},
        {"workloads: [article]\nvary: {engines: [1]}\nobjectives: [speed]", "s.yaml:3:14"}}) {
    write("s.yaml", text);
    const Exit exit = sweep("out");
    EXPECT_EQ(exit.status, 2);
    EXPECT_TRUE(contains(exit.err, message));
    EXPECT_FALSE(std::filesystem::exists(path("out")));
  }
}

TEST(PointRecords, ReadBackExactlyAndADamagedOneIsMissing) {
  const Measures measures{.cycles = INT64_MAX - 1, .seconds = 0.1 + 0.2, .extrapolated = true};
  const std::string text = PointResult{measures}.text();
  const Measures back = PointResult::parse(text).value().measures.value();
  EXPECT_EQ(std::tuple(back.cycles, back.seconds, back.extrapolated),
            std::tuple(INT64_MAX - 1, 0.1 + 0.2, true));
  const PointResult crash{.problem = "a \"b\"\nend\n", .final = false};
  EXPECT_EQ(PointResult::parse(crash.text()).value().problem, crash.problem);
  EXPECT_FALSE(PointResult::parse(crash.text()).value().final);
  for (const std::string& damaged :
       {text.substr(0, text.size() / 2), std::string("{}"), std::string("[]")})
    EXPECT_FALSE(PointResult::parse(damaged)) << damaged;
}

TEST(Workers, AFaultOfPacksimIsToldFromBadInput) {
  std::vector<Answer> answers;
  Workers workers(1);
  const auto keep = [&](const Answer& answer) { answers.push_back(answer); };
  workers.submit([]() -> std::string { throw std::logic_error("a bug"); }, keep);
  workers.submit([]() -> std::string { throw InputError("a typo"); }, keep);
  workers.wait_for_all();
  EXPECT_TRUE(answers.at(0).internal_error);
  EXPECT_FALSE(answers.at(1).internal_error);
}

TEST(Workers, ACrashEndsOnlyItsOwnTask) {
  std::vector<Answer> answers;
  Workers workers(1);
  const auto keep = [&](const Answer& answer) { answers.push_back(answer); };
  workers.submit([]() -> std::string { std::abort(); }, keep);
  workers.submit([] { return std::string(100000, 'x'); }, keep);
  workers.wait_for_all();
  EXPECT_EQ(answers.at(0).death, "Aborted");
  EXPECT_EQ(answers.at(1).text.size(), 100000U);
}

TEST_F(Sweeps, OnSlurmGivesTheLocalResultsAlsoAfterACancelledTask) {
  const std::string odd = R"x(it's a "$(dir)" 100%a)x";
  const std::string with_slurm = PACKSIM_SOURCE "/tests/support/with_slurm.sh";
  const Outcome outcome = run_process({with_slurm, "bash", "-c", R"sh(
      "$0" sweep s.yaml -o "$1" --slurm --slurm-tasks 3 -- --hold &
      until job=$(squeue --noheader --format=%F | head -1) && [ -n "$job" ]; do sleep 0.1; done
      scancel "${job}_1" && scontrol release "$job"
      wait $!; echo "first: $?"
      "$0" sweep s.yaml -o "$1" --slurm --slurm-tasks 1; echo "second: $?")sh",
                                       PACKSIM_PROGRAM, odd},
                                      path())
                              .value();
  if (outcome.output.starts_with("skipped")) GTEST_SKIP() << outcome.output;
  for (const char* part :
       {"ended without 3 of its points", "first: 3", "0 simulations ran here", "second: 0"})
    ASSERT_TRUE(contains(outcome.output, part));
  EXPECT_EQ(read(odd + "/results.csv"), results("local"));
}

// The node has two CPUs.
TEST_F(Sweeps, OnSlurmATaskUsesAllItsCpusAndAFailedOneGivesItsCause) {
  write("tracing/sbatch",
        "#!/bin/sh\nsed -i '1a set -x' job.sh\nPATH=${PATH#*:} exec sbatch \"$@\"");
  const std::string with_slurm = PACKSIM_SOURCE "/tests/support/with_slurm.sh";
  const Outcome outcome = run_process({with_slurm, "bash", "-c", R"sh(
      submit() { "$0" sweep s.yaml -o "$1" --slurm --slurm-tasks 1 -- "${@:2}" 2>"$1.txt"; }
      chmod +x tracing/sbatch
      PATH=$PWD/tracing:$PATH submit whole --exclusive
      submit refused --parsable --partition=none
      submit failed --parsable --hold &
      until job=$(squeue --noheader --format=%F --states=PD) && [ -n "$job" ]; do sleep 0.1; done
      rm s.yaml && scontrol release "$job"
      wait)sh",
                                       PACKSIM_PROGRAM},
                                      path())
                              .value();
  if (outcome.output.starts_with("skipped")) GTEST_SKIP() << outcome.output;
  EXPECT_TRUE(contains(read("whole/slurm/1/0.log"), " -j 2 "));
  EXPECT_TRUE(contains(read("refused.txt"), "sbatch did not take the job"));
  EXPECT_TRUE(contains(read("failed.txt"), "the job array ended without"));
  EXPECT_TRUE(contains(read("failed.txt"), "task 0 says: packsim: cannot read"));
}

}  // namespace
}  // namespace packsim
