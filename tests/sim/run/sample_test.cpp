#include "tests/support/csv.h"
#include "tests/support/folder.h"
#include "tests/support/runs.h"

namespace packsim {
namespace {

const Settings kSmallBuffers{"buffers.input_kib=8", "buffers.weight_kib=8",
                             "buffers.accumulator_kib=8"};

Result sampled(const Plan& plan, RunOptions::Mode mode = RunOptions::Mode::timing_only) {
  return run(plan, {.mode = mode, .most_effort = 1000});
}

TEST(Sample, GivesTheWholeRunsFiguresWithin3Percent) {
  const Workload workload = layers(
      "{op: conv, input: {shape: [8, 24, 93, 101]}, filters: 200, kernel: 3, padding: 1},"
      "{op: maxpool, kernel: 3, stride: 1},"
      "{op: linear, input: {shape: [150000, 40]}, features: 70, bias: true},"
      "{op: linear, input: {shape: [8, 8]}, features: 8}");
  for (const char* engines : {"engines=1", "engines=3"}) {
    Settings settings = kSmallBuffers;
    settings.emplace_back(engines);
    const Config config = pack2304(settings);
    const Plan plan(workload, config);
    const Result whole = run(plan, {.mode = RunOptions::Mode::timing_only});
    const Result part = sampled(plan);
    expect_consistent(part);
    EXPECT_FALSE(whole.extrapolated());
    EXPECT_TRUE(part.layers[0].extrapolated);
    EXPECT_FALSE(part.layers[3].extrapolated);
    for (std::size_t i = 0; i < 3; ++i) {
      const Figures& a = whole.layers[i].figures;
      const Figures& b = part.layers[i].figures;
      EXPECT_EQ(a.macs, b.macs);
      EXPECT_NEAR(b.cycles, a.cycles, 0.03 * a.cycles) << engines << ", layer " << i;
      EXPECT_NEAR(b.issued_macs, a.issued_macs, 0.02 * a.issued_macs);
      EXPECT_NEAR(b.dram.read_bytes, a.dram.read_bytes, 0.02 * a.dram.read_bytes);
    }
  }
}

TEST(Sample, IsNeverTakenOfARunWithValuesNorOfATriangle) {
  const Config config = pack2304(kSmallBuffers);
  const Workload dense = layers("{op: linear, input: {shape: [150000, 40]}, features: 70}");
  EXPECT_TRUE(sampled(Plan(dense, config)).extrapolated());
  const Result checked = sampled(Plan(dense, config), RunOptions::Mode::check);
  EXPECT_FALSE(checked.extrapolated() || checked.mismatch);
  const Workload triangle =
      layers("{op: trmm, input: [{shape: [1200, 1200]}, {shape: [1200, 4000]}]}");
  EXPECT_FALSE(sampled(Plan(triangle, config)).extrapolated());
}

TEST(Sample, IsOwnedUpToByARunAndByASweep) {
  const Folder folder;
  folder.write("big.yaml",
               "params: {n: 1}\nlayers: [{op: linear, input: {shape: [$n, 64]}, features: 2048}]");
  folder.write("s.yaml", "{workloads: [big.yaml], vary: {params.n: [8, 400000000]}}");
  const Exit sweep = folder.packsim({"sweep", "s.yaml", "-o", "out"});
  EXPECT_TRUE(contains(sweep.err, "timed from a sample"));
  const std::vector<CsvRecord> rows = read_csv(folder.read("out/results.csv"));
  EXPECT_EQ(rows.at(0).at("extrapolated"), "false");
  EXPECT_EQ(rows.at(1).at("extrapolated"), "true");
  const Exit run =
      folder.packsim({"run", "big.yaml", "--param", "n=400000000", "--timing-only", "--json", "-"});
  EXPECT_TRUE(contains(run.err, "--exact"));
  EXPECT_TRUE(contains(run.out, "\"extrapolated\": true"));
  EXPECT_TRUE(contains(run.out, "\"cycles\": " + rows.at(1).at("cycles")));
}

}  // namespace
}  // namespace packsim
