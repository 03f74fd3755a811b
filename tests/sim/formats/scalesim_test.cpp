#include "models/workload/count.h"
#include "tests/support/folder.h"
#include "tests/support/runs.h"

namespace packsim {
namespace {

Macs macs_of(const Workload& workload) {
  Count total;
  for (const Layer& layer : workload.layers) total += count(workload, layer);
  return total.macs;
}

Workload topology(const std::string& text) { return load_workload(Folder().write("t.csv", text)); }

TEST(Topology, OutputSizesRoundUpAndDPIsALayerForEachChannel) {
  const Workload workload = topology("a,10,9,3,3,2,4,2\nb_DP,4,4,3,3,5,2,1\nc_dw,4,4,3,3,5,2,1\n");
  EXPECT_EQ(workload.output(workload.layers[0]).shape, (Shape{1, 4, 5, 4}));
  EXPECT_EQ(workload.output(workload.layers[1]).shape, (Shape{1, 10, 2, 2}));
  EXPECT_EQ(workload.output(workload.layers[2]).shape, (Shape{1, 2, 2, 2}));
  EXPECT_EQ(macs_of(workload), 20 * 9 * 2 * 4 + 2 * 4 * 9 * 5 * 2);
  checked(workload, tiny());
}

TEST(Topology, AnUntidyFileReadsLikeACleanOne) {
  for (const char* text :
       {"x,3,4,5\nx,3,4,5",
        "\xef\xbb\xbfMy net,,,\r\nLayer,M,N,K,\r\n,,,\r\n\r\nx,\xc2\xa0"
        "3, 4 ,5,#a, b\r\n# c\r\n\"x\",3.0,4,5,1:1,\r\n",
        "Layer\tM\tK\tN\nx\t3\t5\t4\t\n\tx\t3\t5\t4\n", "x;3;4;5\nx;3;4;5;;\n"}) {
    SCOPED_TRACE(text);
    const Workload workload = topology(text);
    EXPECT_EQ(macs_of(workload), 120);
    EXPECT_EQ(workload.layers.at(1).name, "x_2");
    EXPECT_EQ(workload.output(workload.layers[1]).shape, (Shape{3, 4}));
    EXPECT_TRUE(workload.notes.empty());
  }
}

TEST(Topology, ABatchCountsAndSparsityGetsAWarning) {
  const Workload workload =
      topology("name,H,W,R,S,C,F,stride,Batch Size,Sparsity\na,3,3,3,3,1,1,1,7,2:4\n");
  EXPECT_EQ(macs_of(workload), 63);
  EXPECT_TRUE(contains(workload.notes.at(0), "t.csv:2:19: sparsity is not modelled"));
}

TEST(Topology, ALetterOrAMissingSizeIsRefusedByLineAndColumn) {
  EXPECT_TRUE(
      contains(refusal([] { topology("a, 1, B, 1, 1, H, H, 1,\n"); }), "t.csv:1:7: 'width'"));
  EXPECT_TRUE(contains(refusal([] { topology("a,#REF!,5,1,1,2,2,1\n"); }), "t.csv:1:3: 'height'"));
  EXPECT_TRUE(contains(refusal([] { topology("a,5,5,1,1,2,2,1\nb,5,5,1,1,2,2\n"); }),
                       "t.csv:2:13: 'stride'"));
}

TEST(ScaleSimsFiles, ImportedRunAsTheOriginalsDo) {
  const Folder folder;
  folder.write("t.csv", "$a,9,9,3,3,4,5,2\n");
  folder.write("c.cfg",
               "[architecture_presets]\r\nArrayHeight: 6\nArrayWidth = 4\nIfmapSramSzkB: "
               "2\nFilterSramSzkB: 3\nOfmapSramSzkB: 5\nDataflow : OS\nBandwidth : "
               "10\n[run_presets]\nInterfaceBandwidth: USER ");
  const Config config = load_config(folder.path("c.cfg"));
  EXPECT_EQ(config.engine.array, (std::array<Index, 2>{6, 4}));
  EXPECT_FALSE(config.engine.overlap);
  EXPECT_EQ(config.buffer_kib.values, (std::array<Index, 3>{2, 3, 20}));
  EXPECT_EQ(config.peak_dram_bytes_per_cycle(), 10);
  EXPECT_EQ(folder.packsim({"import", "t.csv", "-o", "w.yaml"}).status, 0);
  EXPECT_EQ(folder.packsim({"import", "c.cfg", "-o", "h.yaml"}).status, 0);
  const Exit original = folder.packsim({"run", "t.csv", "-c", "c.cfg", "--json", "-"});
  EXPECT_EQ(original.status, 0);
  EXPECT_EQ(folder.packsim({"run", "w.yaml", "-c", "h.yaml", "--json", "-"}).out, original.out);
}

TEST(ScaleSimsFiles, AllThatItShipsAreRead) {
  const std::string folder = reference_file("scalesim");
  if (folder.empty()) GTEST_SKIP() << "SCALE-Sim's files are not beside this checkout";
  EXPECT_EQ(macs_of(load_workload(folder + "/topologies/conv_nets_Resnet18.csv")), 1'471'181'568);
  for (const auto& file : std::filesystem::directory_iterator(folder + "/topologies")) {
    if (file.path().stem() == "rnn_eval_LSTM_template") {
      EXPECT_TRUE(contains(refusal([&] { load_workload(file.path()); }), ".csv:2:18: "));
    } else {
      EXPECT_GT(macs_of(load_workload(file.path())), 0);
    }
  }
  for (const auto& file : std::filesystem::directory_iterator(folder + "/configs"))
    checked(load_workload("article"), load_config(file.path()));
}

}  // namespace
}  // namespace packsim
