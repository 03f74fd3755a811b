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

const std::string kSides = "Layer name,IFMAP Height,IFMAP Width,Filter Height,Filter Width,";

// Of the first layer.
Shape output_of(const Workload& workload) { return workload.output(workload.layers[0]).shape; }

TEST(Headings, FiltersMayComeBeforeChannels) {
  const Workload workload = topology(kSides + "Num Filter,Channels,Strides\nc,56,56,3,3,32,16,1\n");
  EXPECT_EQ(output_of(workload), (Shape{1, 32, 54, 54}));
  EXPECT_TRUE(workload.notes.empty());
}

TEST(Headings, EachAxisMayHaveItsOwnStride) {
  const Workload workload =
      topology(kSides + "Channels,Num filter,Stride height,Stride width\ns,21,40,3,5,4,8,2,1\n");
  EXPECT_EQ(output_of(workload), (Shape{1, 8, 10, 36}));
  EXPECT_EQ(macs_of(workload), 172'800);
}

TEST(Headings, WithAColumnOfPaddingSizesRoundDown) {
  const std::string header = kSides + "Channels,Num Filter,Padding,Strides\n";
  EXPECT_EQ(output_of(topology(header + "c,56,56,3,3,16,32,1,2\n")), (Shape{1, 32, 28, 28}));
  EXPECT_EQ(output_of(topology(header + "c,56,56,3,3,16,32,0,2\n")), (Shape{1, 32, 27, 27}));
  EXPECT_EQ(output_of(topology(header + "c,56,56,5,5,16,32,SAME,1\n")), (Shape{1, 32, 56, 56}));
}

TEST(Headings, ABatchOfProductsSharesItsWeightsAndHeadsDoNot) {
  const Workload batch = topology("Layer,batch,M,N,K\nqk,12,128,128,64\n");
  EXPECT_EQ(macs_of(batch), 12'582'912);
  EXPECT_EQ(batch.layers[0].op, "linear");
  const Workload heads = topology("B,num_heads,M,N,K\n2,6,128,128,64\n");
  EXPECT_EQ(macs_of(heads), 12'582'912);
  EXPECT_EQ(heads.layers[0].op, "matmul");
}

TEST(Headings, AnIndexIsNoSize) {
  for (const char* text :
       {",Layer,M,N,K\n0,1,256,128,2048", "\tLayer\tM\tN\tK\n0\t1\t256\t128\t2048",
        "Unnamed: 0,Layer,M,N,K\n0,1,256,128,2048", "#,Layer,M,N,K\n0,1,256,128,2048",
        "Layer,No.,K,M,N\n1,7,2048,256,128", "M,N,K\n1,256,128,2048", "L,M,N,K\n1,256,128,2048"}) {
    SCOPED_TRACE(text);
    const Workload workload = topology(text);
    EXPECT_EQ(macs_of(workload), 67'108'864);
    EXPECT_EQ(output_of(workload), (Shape{256, 128}));
    EXPECT_EQ(workload.layers[0].name, "1");
    EXPECT_TRUE(workload.notes.empty());
  }
}

TEST(Headings, AProductsSizesHaveManySpellings) {
  for (const char* text :
       {"K;N;M\n5;4;3", "# M,K,N\n3,5,4", "M,K,N,Name\n3,5,4,x", "K,M,N\nx,5,3,4",
        "Layer,K (inner),M (rows),N (cols)\nx,5,3,4",
        "op,in_features,out_features,seq_len\nx,5,4,3", "Layer,M,K,N # sizes\nx,3,5,4",
        "Layer,M,N,K\n\"1\",\"x\",3,4,5", "# batch, height, width\nx,3,4,5"}) {
    SCOPED_TRACE(text);
    const Workload workload = topology(text);
    EXPECT_EQ(output_of(workload), (Shape{3, 4}));
    EXPECT_EQ(macs_of(workload), 60);
    EXPECT_TRUE(workload.notes.empty());
  }
}

TEST(Headings, AConvolutionsSizesHaveManySpellings) {
  for (const char* text :
       {"name,in_channels,out_channels,in_h,in_w,kernel_h,kernel_w,stride\nx,4,8,21,41,3,5,2",
        "Cout,Cin,Kw,Kh,W,H,S\n8,4,5,3,41,21,2",
        "Layer,# Filters,# Channels,Input Width (px),Input Height "
        "[px],R,S,Strides\nx,8,4,41,21,3,5,2",
        "id,NumFilters,InputChannels,IfmapHeight,IfmapWidth,KernelSize,StrideY,StrideX\n0,8,4,21,"
        "41,3x5,2,2",
        "Layer,Channels (out),Channels (in),Input size,Kernel,Stride\nx,8,4,21×41,\"(3, 5)\",[2 2]",
        "Layer,N,C,K,H,W,R,S,U\nx,1,4,8,21,41,3,5,2",
        ",IFMAP,,Filter,,,,\nLayer,Height,Width,Height,Width,Channels,Filters,Stride\nx,21,41,3,5,"
        "4,8,2",
        "Layer,IFMAP Width,IFMAP Width,Filter Height,Filter Width,Channels,Num "
        "Filter,Strides\nx,21,41,3,5,4,8,2",
        "Layer,H,W,R,S,C,K\nx,21,41,3,5,4,8,2", "Layer,K,C,H,W,R,S\nx,8,4,12,23,3,5"}) {
    SCOPED_TRACE(text);
    const Workload workload = topology(text);
    EXPECT_EQ(output_of(workload), (Shape{1, 8, 10, 19}));
    EXPECT_EQ(macs_of(workload), 8 * 10 * 19 * 4 * 15);
    EXPECT_TRUE(workload.notes.empty());
  }
}

TEST(Headings, DilationGroupsAndEachEdgesPaddingCount) {
  const Workload workload = topology(
      "batch,groups,dilation,pad_top,pad_bottom,pad_left,pad_right,name,H,W,k,Cin,Cout\n"
      "3,2,2,1,0,2,3,a_DP,9,9,3,4,6\n");
  EXPECT_EQ(output_of(workload), (Shape{3, 6, 6, 10}));
  EXPECT_EQ(macs_of(workload), 3 * 6 * 6 * 10 * 2 * 9);
  checked(workload, tiny());
}

TEST(Headings, ATableMayHaveConvolutionsAndProducts) {
  const Workload workload =
      topology("name,H,W,R,S,C,Filters,M,N,K\nc,4,4,3,3,2,5\np,,,,,,,3,4,5\n");
  EXPECT_EQ(macs_of(workload), 4 * 18 * 5 + 60);
}

TEST(Headings, UnknownOnesInScaleSimsOrderAreReadByPlaceWithANote) {
  const Workload workload =
      topology("Schicht,Höhe,Breite,FH,FB,Kanäle,Filter,Schritt\nx,21,41,3,5,4,8,2\n");
  EXPECT_EQ(output_of(workload), (Shape{1, 8, 10, 19}));
  EXPECT_TRUE(contains(workload.notes.at(0), "t.csv:1:9: the heading 'Höhe' is not known"));
}

TEST(Headings, WhatStaysAmbiguousIsRefusedWithItsPlaceAndCause) {
  for (const auto& [text, message] :
       {std::pair{"Layer,H,W,C,F,K,Stride\nx,9,9,4,3,5,1",
                  "t.csv:1:13: the heading 'F' may mean the kernel size or the filters"},
        {"Layer,H,W,R,S,Channels,Channels,Stride\nx,9,9,3,3,4,5,1",
         "t.csv:1:24: 'Channels' and 'Channels' both give the channels"},
        {"Layer,M,M,K\nx,3,4,5", "t.csv:1:9: 'M' and 'M' both give the M"},
        {"Layer,batch,M,N\nx,3,4,5", "t.csv:1:1: no heading gives the K"},
        {"Layer,W,H,R,S,Tiefe,Filters\nx,9,9,3,3,4,5",
         "t.csv:1:15: no heading gives the channels, and 'Tiefe' is not known"},
        {"Layer,W,H,R,S,C,Filters,Schritt\nx,9,9,3,3,4,5,2",
         "t.csv:1:25: no heading gives the stride"},
        {"Layer,H,W,R,S,C,Filters,Stride H\nx,9,9,3,3,4,5,2", "no heading gives the stride width"},
        {"Layer,H,W,R,S,C,Filters,Stride,Output padding\nx,9,9,3,3,4,5,2,1",
         "t.csv:1:32: the heading 'Output padding' is unclear"},
        {"Layer,OFMAP Height,OFMAP Width,R,S,C,Filters,Stride\nx,9,9,3,3,4,5,2",
         "no heading gives the input size"},
        {"M,N,K\n3,4,5\nK,N,M\n3,4,5",
         "t.csv:3:3: this row has no numbers, and is not the header"}}) {
    const std::string contents = text;
    EXPECT_TRUE(contains(refusal([&] { topology(contents); }), message));
  }
}

// An 8 x 72 array, but for the keys that `lines` has.
Config presets(const std::string& lines) {
  std::string text = lines;
  for (const std::string line : {"ArrayHeight: 8", "ArrayWidth: 72", "IfmapSramSzkB: 64",
                                 "FilterSramSzkB: 64", "OfmapSramSzkB: 64", "Dataflow: os"}) {
    if (lines.find(line.substr(0, 10)) == std::string::npos) text += "\n" + line;
  }
  return load_config(Folder().write("c.cfg", text));
}

TEST(Presets, AListGivesItsFirstNumberAndANote) {
  const Config user = presets("Bandwidth: 10,20,30\nInterfaceBandwidth: USER");
  EXPECT_EQ(user.peak_dram_bytes_per_cycle(), 10);
  EXPECT_TRUE(contains(user.notes.at(0), "c.cfg:1:1: 'Bandwidth' is a list"));
  const Config old = presets("ArrayHeight: 8,16\nOfmapSramSz: 32, 64");
  EXPECT_EQ(old.engine.rows(), 8);
  EXPECT_EQ(old.buffer_kib[Buffer::accumulator], 128);
  EXPECT_TRUE(
      contains(old.notes.at(0), "'ArrayHeight' is a list, and only its first value, 8, is used"));
}

TEST(Presets, ABadValueIsRefusedUnderTheFilesOwnKey) {
  for (const std::string line : {"ArrayHeight: many", "ArrayWidth: 0", "IfmapSramSzkB: 1,024",
                                 "Dataflow: rs", "Bandwidth: fast\nInterfaceBandwidth: USER"}) {
    const std::string message = refusal([&] { presets(line); });
    EXPECT_TRUE(contains(message, "c.cfg:1:1: "));
    EXPECT_TRUE(contains(message, "'" + line.substr(0, line.find(':')) + "'"));
  }
}

// The first commands are fetched, and the last results are requantised and stored.
constexpr Cycles kStartAndEnd = 50;

TEST(Presets, CalcIsFreeOfStalls) {
  const Config config = presets("InterfaceBandwidth: CALC");
  const Cycles cycles = checked(topology("fc,1,1,1,1,256,72,1"), config).total.cycles;
  EXPECT_GE(cycles, 334);
  EXPECT_LE(cycles, 334 + kStartAndEnd);
  EXPECT_TRUE(contains(refusal([] { pack2304({"transposer.ideal=true"}); }), "buffers.sram"));
}

TEST(Presets, UserSaysThatItsOneBusIsNotScaleSimsThree) {
  const Config config =
      presets("Bandwidth: 10\nInterfaceBandwidth: USER\nIfmapSRAMBankBandwidth: 99");
  ASSERT_EQ(config.notes.size(), 1);
  EXPECT_TRUE(contains(config.notes[0], "share one bus of 10 bytes a cycle"));
  EXPECT_TRUE(contains(config.notes[0], "IfmapSRAMBankBandwidth (99) and FilterSRAMBankBandwidth"));
}

TEST(Presets, NoTransposerIsNarrowerThanUsersBus) {
  const Config config = presets("Bandwidth: 512\nInterfaceBandwidth: USER");
  EXPECT_LT(timed(topology("fc,1,1,1,1,256,72,1"), config).total.cycles,
            334 + 18'688 / 512 + kStartAndEnd);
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
