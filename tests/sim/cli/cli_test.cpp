// The program as a user runs it.
#include <csignal>
#include <nlohmann/json.hpp>

#include "sim/formats/npy.h"
#include "sim/formats/shipped.h"
#include "tests/support/folder.h"
#include "tests/support/runs.h"

namespace packsim {
namespace {

using Json = nlohmann::json;
using Words = std::vector<std::string>;

class Cli : public testing::Test, protected Folder {
 protected:
  Cli() {
    write("net.yaml", R"(params: {batch: 1}
layers:
  - {name: '=1+1', op: conv, input: {shape: [$batch, 8, 12, 12]}, filters: 16, kernel: 3, padding: 1}
  - {name: ../x, op: conv, filters: 16, kernel: 1}
  - {name: 'a,"b"', op: add, input: ['=1+1', ../x]}
  - {op: maxpool, kernel: 2}
)");
  }
  Json report(Words arguments) const {
    arguments.insert(arguments.end(), {"--json", "-"});
    const Exit exit = packsim(arguments);
    EXPECT_EQ(exit.status, 0) << exit.err;
    return Json::parse(exit.out);
  }
};

TEST_F(Cli, TheTableGivesEachLayerAndTheVerdict) {
  const Exit exit = packsim({"run", "article"});
  EXPECT_EQ(exit.status, 0);
  EXPECT_EQ(exit.err, "");
  for (const char* part :
       {"conv   conv  1x16x16x16  589,824", "main wait", "every layer equals the golden model"}) {
    EXPECT_TRUE(contains(exit.out, part));
  }
}

TEST_F(Cli, EachWhatIfEqualsARunWithThatSetting) {
  for (const char* config : {"tiny", "matrix48"}) {
    const Words run{"run", "net.yaml", "-c", config, "--set", "shared_buffer.kib=64"};
    const auto with = [&](const Words& more) {
      Words all = run;
      all.insert(all.end(), more.begin(), more.end());
      return all;
    };
    const Json json = report(with({"--what-if"}));
    EXPECT_EQ(json["what_if"].size(), 18U);
    EXPECT_TRUE(json["total"]["buffers"].contains("shared"));
    for (const Json& row : json["what_if"]) {
      const std::string setting = row["key"].get<std::string>() + "=" + row["value"].dump();
      const Json alone = report(with({"--timing-only", "--set", setting}));
      EXPECT_EQ(row["cycles"], alone["total"]["cycles"]) << setting;
      EXPECT_EQ(row["energy_pj"], alone["total"]["energy_pj"]) << setting;
      EXPECT_EQ(row["area_mm2"], alone["hardware"]["area_mm2"]) << setting;
    }
    const std::string table = packsim(with({"--what-if"})).out;
    for (const char* part : {"what if", "shared_buffer.bytes_per_cycle", "shared: "})
      EXPECT_TRUE(contains(table, part));
  }
  EXPECT_FALSE(report({"run", "net.yaml"}).contains("what_if"));
}

TEST_F(Cli, AResourceThatCannotBeDoubledGetsANote) {
  const Json json = report({"run", "article", "--what-if", "--set", "dram.channels=256"});
  EXPECT_TRUE(contains(json["notes"][0], "dram.channels cannot be doubled"));
  for (const Json& row : json["what_if"]) EXPECT_NE(row["key"], "dram.channels");
}

TEST_F(Cli, WhatIfRefusesAConfigThatCanBeReadOnlyOnce) {
  const Exit exit = packsim({"run", "article", "--what-if", "-c", "pipe"}, "mkfifo pipe");
  EXPECT_EQ(exit.status, 2);
  EXPECT_TRUE(contains(exit.err, "pipe is no regular file"));
}

TEST_F(Cli, TheDramTraceHasEachBurstInTheDevicesClocks) {
  write("fc.yaml", "layers: [{op: linear, input: {shape: [16, 512]}, features: 256}]");
  const Json total = report({"run", "fc.yaml", "--dram-trace", "t", "--trace", "p"})["total"];
  std::map<std::string, Bytes> moved;
  Index last = 0;
  std::istringstream lines(read("t"));
  for (std::string address, kind, clock; lines >> address >> kind >> clock;) {
    EXPECT_TRUE(address.starts_with("0x"));
    EXPECT_EQ(std::stoll(address, nullptr, 16) % 64, 0);
    EXPECT_GE(std::stoll(clock), last);
    last = std::stoll(clock);
    moved[kind] += 64;
  }
  EXPECT_EQ(moved, (std::map<std::string, Bytes>{{"READ", total["dram"]["read_bytes"]},
                                                 {"WRITE", total["dram"]["write_bytes"]}}));
  EXPECT_NEAR(to_real(last) * 0.625, total["cycles"].get<double>(), 200);

  write("old", "kept");
  EXPECT_EQ(packsim({"run", "fc.yaml", "--dram-trace", "old"}, "ulimit -f 1").status, 3);
  EXPECT_EQ(read("old"), "kept");
  EXPECT_EQ(packsim({"run", "fc.yaml", "--dram-trace", "fc.yaml"}).status, 2);
}

TEST_F(Cli, APoolThatHidesBehindItsChainIsShownAsFused) {
  const std::string table = packsim({"run", "resnet50", "--timing-only"}).out;
  const std::size_t row = table.find("\nmaxpool") + 1;
  EXPECT_TRUE(table.substr(row, table.find('\n', row) - row).ends_with("(fused)")) << table;
}

TEST_F(Cli, TheLayersOfTheJsonReportAddUpToItsTotal) {
  const Json json = report({"run", "net.yaml", "--param", "batch=2"});
  EXPECT_EQ(json["check"], "passed");
  EXPECT_EQ(json["workload"], "net");
  EXPECT_EQ(json["hardware"]["mac_units"], 2304);
  EXPECT_EQ(json["resolved_config"]["ports"]["input_bytes"], 144);
  EXPECT_EQ(json["layers"][3]["name"], "maxpool3");
  EXPECT_EQ(json["layers"][3]["output"]["shape"], Json({2, 16, 6, 6}));
  EXPECT_FALSE(json["total"].contains("model_cycles"));
  for (const char* field :
       {"/macs", "/issued_macs", "/packs", "/cycles", "/breakdown/dram", "/dram/read_bytes",
        "/dram/row_hits", "/buffers/weight/write_bytes", "/bounds/dram_bytes"}) {
    Index sum = 0;
    for (const Json& layer : json["layers"])
      sum += layer.at(Json::json_pointer(field)).get<Index>();
    EXPECT_EQ(json["total"].at(Json::json_pointer(field)), sum) << field;
    EXPECT_GT(sum, 0) << field;
  }
}

TEST_F(Cli, EveryModeAndEveryRunGivesTheSameFigures) {
  Json full = report({"run", "net.yaml"});
  EXPECT_EQ(report({"run", "net.yaml"}), full);
  full["check"] = "skipped";
  EXPECT_EQ(report({"run", "net.yaml", "--no-check"}), full);
  for (Json& layer : full["layers"]) layer.erase("saturated");
  EXPECT_EQ(report({"run", "net.yaml", "--timing-only"}), full);
}

TEST_F(Cli, AnEncoderReportsItsSteps) {
  const Json layer =
      report({"run", "encoder", "--param", "lengths=cola", "--timing-only"})["layers"][0];
  EXPECT_EQ(layer["steps"].size(), 12U);
  EXPECT_EQ(layer["steps"][4]["op"], "attention");
  EXPECT_GT(layer["padded_macs"], layer["macs"]);
}

TEST_F(Cli, TheReportedConfigAndMappingsReproduceTheRun) {
  const Json first = report({"run", "net.yaml", "-c", "tiny", "--set", "engines=2"});
  std::string pinned = read("net.yaml");
  std::size_t at = 0;
  for (const Json& layer : first["layers"]) {
    at = pinned.find("- {", at) + 3;
    if (layer.contains("mapping")) pinned.insert(at, "mapping: " + layer["mapping"].dump() + ", ");
  }
  write("net.yaml", pinned);
  EXPECT_EQ(report({"run", "net.yaml", "-c", write("c.json", first["resolved_config"].dump())}),
            first);
}

TEST_F(Cli, WhatShowPrintsRunsLikeTheOriginal) {
  write("w.yaml", packsim({"show", "net.yaml", "--param", "batch=3"}).out);
  write("c.yaml", packsim({"show", "tiny", "--set", "dram.model=hbm2"}).out);
  EXPECT_EQ(report({"run", "w.yaml", "-c", "c.yaml"})["layers"],
            report({"run", "net.yaml", "--param", "batch=3", "-c", "tiny", "--set",
                    "dram.model=hbm2"})["layers"]);
}

TEST_F(Cli, ListNamesEveryShippedFileAndShowReadsIt) {
  const std::string list = packsim({"list"}).out;
  for (const char* folder : {"workloads", "configs", "configs/dram"}) {
    for (const std::string& name : session().reader().shipped.names(folder)) {
      EXPECT_TRUE(contains(list, "  " + name + "  "));
      EXPECT_TRUE(packsim({"show", name}).out.starts_with("version: 1\n")) << name;
    }
  }
}

TEST_F(Cli, AConfigMayComeThroughAPipe) {
  const Exit exit = packsim({"run", "article", "-c", "/dev/stdin"}, "exec < <(echo 'base: tiny')");
  EXPECT_EQ(exit.status, 0) << exit.err;
  EXPECT_TRUE(contains(exit.out, "96 MAC units"));
}

TEST_F(Cli, CountNeedsNoHardware) {
  EXPECT_EQ(report({"count", "article"})["total"], Json({{"macs", 589824},
                                                         {"padded_macs", 589824},
                                                         {"input_bytes", 5184},
                                                         {"weight_bytes", 2304},
                                                         {"output_bytes", 4096}}));
  EXPECT_TRUE(contains(packsim({"count", "resnet50"}).out, "4,089,184,256"));
}

TEST_F(Cli, LayersRunsOnlyThose) {
  const Json json = report({"run", "net.yaml", "--layers", "maxpool3,../x", "--layers", "a,\"b\""});
  EXPECT_EQ(json["layers"].size(), 3U);
  EXPECT_EQ(json["total"]["macs"], 16 * 16 * 144);
}

TEST_F(Cli, NamesStayTextInCsvAndInFileNames) {
  const Exit exit = packsim({"run", "net.yaml", "--csv", "-", "--save-tensors", "out/t"});
  EXPECT_TRUE(exit.out.starts_with("name,op,output.shape,"));
  for (const char* row : {"\n'=1+1,conv,\"[1,16,12,12]\",", "\n\"a,\"\"b\"\"\",add,", "\ntotal,,"})
    EXPECT_TRUE(contains(exit.out, row));
  EXPECT_EQ(names(),
            (Words{"net.yaml", "out", "out/t", "out/t/%2E.%2Fx.npy", "out/t/%3D1%2B1.npy",
                   "out/t/a%2C%22b%22.npy", "out/t/maxpool3.npy", "out/t/operands",
                   "out/t/operands/%2E.%2Fx.weights.npy", "out/t/operands/%3D1%2B1.input.npy",
                   "out/t/operands/%3D1%2B1.weights.npy", "out/t/workload.yaml"}));
  EXPECT_TRUE(read_npy(session().reader().files, path("out/t/%2E.%2Fx.npy")) ==
              checked(load_workload(path("net.yaml")), tiny()).outputs.at("../x"));
}

TEST_F(Cli, ProgramListsEveryCommandWithWhatItWaitsFor) {
  write("p.yaml",
        "layers: [{op: conv, input: {shape: [1,8,6,6]}, filters: 8, kernel: 3, mapping: {y: 4, x: "
        "4, z: 8, w: 8}}]");
  const std::string listing = packsim({"run", "p.yaml", "--program", "-"}).out;
  EXPECT_EQ(std::count(listing.begin(), listing.end(), '\n'), 6);
  for (const char* part : {"load conv0/input0[0:1,0:6,0:6,0:8]", "1 passes of 4 steps, 53 cycles",
                           "after e0.load_input#1 e0.load_weight#1"}) {
    EXPECT_TRUE(contains(listing, part));
  }
}

TEST_F(Cli, CompareShowsTheArticlesExampleAndWhyTheLargeArrayLoses) {
  const Words words{"compare", "article", "-c", "pack9216", "-c", "matrix96"};
  const Json json = report(words);
  EXPECT_EQ(json["runs"][0]["total"]["packs"], 64);
  EXPECT_EQ(json["runs"][1]["check"], "passed");
  EXPECT_GT(json["total"]["on"]["matrix96"]["ratio"], 1);
  EXPECT_EQ(json["differences"][0]["slower"], "matrix96");
  for (const char* reason : {"16 filters on 96 columns", "fill and drain"})
    EXPECT_TRUE(contains(packsim(words).out, reason));
}

TEST_F(Cli, CompareGivesEachConfigTheFiguresOfItsOwnRun) {
  const Json json = report({"compare", "net.yaml", "-c", "tiny", "-c", "matrix48", "-c", "tiny"});
  EXPECT_EQ(json["runs"][0], report({"run", "net.yaml", "-c", "tiny"}));
  EXPECT_EQ(json["runs"][2], json["runs"][0]);
  EXPECT_EQ(json["total"]["on"]["tiny#2"]["ratio"], 1);
  EXPECT_TRUE(packsim({"compare", "net.yaml", "-c", "tiny", "-c", "matrix48", "--csv", "-"})
                  .out.starts_with("name,op,on.tiny.cycles,on.tiny.ratio,"));
  EXPECT_EQ(packsim({"compare", "net.yaml", "-c", "tiny"}).status, 2);
  EXPECT_TRUE(contains(packsim({"compre"}).err, "did you mean 'compare'?"));
}

TEST_F(Cli, BadInputIsExit2AndLeavesEveryFileAsItWas) {
  write("old.json", "old");
  write(
      "pin.yaml",
      "layers: [{op: linear, input: {shape: [9000,9]}, features: 99, mapping: {x: 9000, z: 99}}]");
  const Words before = names();
  for (const auto& [arguments, message] : std::initializer_list<std::pair<Words, const char*>>{
           {{"resnet5"}, "did you mean 'resnet50'?"},
           {{"net.yaml", "--param", "bach=2"}, "did you mean 'batch'?"},
           {{"net.yaml", "--param", "batch=0"}, "--param batch=0: "},
           {{"net.yaml", "--layers", "pool"}, "has no layer 'pool'"},
           {{"net.yaml", "--csv", "no/such.csv"}, "its folder does not exist"},
           {{"net.yaml", "--csv", "./old.json"}, "two outputs go to"},
           {{"net.yaml", "--csv", "net.yaml"}, "it is an input of this command"},
           {{"tiny"}, "'tiny' is a config, not a workload"},
           {{"net.yaml", "--timing-only"}, "excludes"},
           {{"net.yaml", "--frobnicate"}, "--frobnicate"},
           {{"pin.yaml"}, "pin.yaml:1:10: layer 'linear0': the mapping needs"},
           {{"net.yaml", "--param", "batch=400000000"}, "--timing-only gives the cycles"}}) {
    Words words{"run", "--json", "old.json", "--save-tensors", "new/folder"};
    words.insert(words.end(), arguments.begin(), arguments.end());
    const Exit exit = packsim(words);
    EXPECT_EQ(exit.status, 2) << message;
    EXPECT_TRUE(contains(exit.err, message));
    EXPECT_EQ(exit.out, "");
    EXPECT_EQ(names(), before);
    EXPECT_EQ(read("old.json"), "old");
  }
}

TEST_F(Cli, AFullDiskIsExit3AndLeavesNoPartialFile) {
  for (const char* flag : {"--json", "--html", "--trace", "--program", "--dram-trace"}) {
    const Exit exit = packsim({"run", "net.yaml", flag, "r"}, "ulimit -f 1");
    EXPECT_EQ(exit.status, 3);
    EXPECT_TRUE(contains(exit.err, "cannot write r: File too large"));
    EXPECT_EQ(names(), Words{"net.yaml"});
    EXPECT_TRUE(contains(packsim({"run", "net.yaml", flag, "/dev/full"}).err,
                         "cannot write /dev/full: No space left on device"));
  }
}

TEST_F(Cli, ATableThatCannotBeWrittenLeavesTheOldFiles) {
  for (Words command : {Words{"run", "net.yaml"}, Words{"count", "net.yaml"},
                        Words{"compare", "net.yaml", "-c", "tiny", "-c", "pack2304"}}) {
    write("old.json", "old");
    command.insert(command.end(), {"--json", "old.json"});
    const Exit exit = packsim(command, "exec >/dev/full");
    EXPECT_EQ(exit.status, 3);
    EXPECT_TRUE(contains(exit.err, "cannot write standard output: No space left on device"));
    EXPECT_EQ(read("old.json"), "old");
    EXPECT_EQ(names(), (Words{"net.yaml", "old.json"}));
  }
}

TEST_F(Cli, AReaderOfTheTableThatLeavesEarlyCostsNoFile) {
  const Exit exit = packsim({"run", "net.yaml", "--json", "r.json"}, "exec > >(true); wait $!");
  EXPECT_EQ(exit.status, 128 + SIGPIPE);
  EXPECT_EQ(exit.err, "");
  EXPECT_EQ(Json::parse(read("r.json"))["check"], "passed");
}

TEST_F(Cli, AReportToARedirectedStreamIsAppended) {
  write("log", "kept\n");
  packsim({"run", "net.yaml", "--csv", "/dev/stdout"}, "exec >>log");
  packsim({"run", "net.yaml", "--json", "/dev/stderr"}, "exec 2>>log");
  EXPECT_TRUE(read("log").starts_with("kept\nname,"));
  EXPECT_TRUE(contains(read("log"), "packsim_version"));
}

TEST_F(Cli, ASignalLeavesNoPartialFile) {
  const Exit exit = packsim(
      {"run", "vgg16", "--param", "batch=8", "--trace", "t.json", "--save-tensors", "new/folder"},
      "me=$BASHPID; (while kill -0 $me && ! ls new/folder/.packsim-*; do sleep 0.05; done; kill "
      "$me) &>/dev/null &");
  EXPECT_EQ(exit.status, 128 + SIGTERM);
  EXPECT_EQ(names(), Words{"net.yaml"});
}

// No stack of 4 GB fits in 3 GB of addresses.
TEST_F(Cli, TheCheckGoesOnWhereNoThreadCanStart) {
#ifdef __SANITIZE_ADDRESS__
  GTEST_SKIP() << "ASan needs terabytes of addresses";
#endif
  const Exit exit =
      packsim({"run", "resnet18", "--layers", "conv1"}, "ulimit -s 4000000; ulimit -v 3000000");
  EXPECT_EQ(exit.status, 0) << exit.err;
  EXPECT_TRUE(contains(exit.out, "check:  passed"));
}

}  // namespace
}  // namespace packsim
