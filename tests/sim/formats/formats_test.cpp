#include "sim/document/yaml.h"
#include "sim/formats/npy.h"
#include "tests/support/folder.h"
#include "tests/support/runs.h"

namespace packsim {
namespace {

using Cases = std::initializer_list<std::pair<const char*, const char*>>;

TEST(Yaml, WhatTheLibraryWouldLetPassIsRefusedWithItsLine) {
  for (const auto& [text, message] :
       Cases{{"name: a\nseed: 1\nName: b",
              "test.yaml:3:1: the key 'Name' is given twice, first on line 1; keep one"},
             {"name: a\n---\nname: b", "test.yaml:3:1: a second document begins here"},
             {"seed: 1\nname: \"a\nlayers: []\n", "test.yaml:2:7: this quote is not closed"},
             {",", "test.yaml:1:1: a comma stands on its own"},
             {"layers: [{op: gelu,\n , name: a}]", "test.yaml:2:2: a key is missing here"},
             {"layers: &a\n  - *a", "test.yaml:2:5: this alias is inside what it names"},
             {"layers: [\n  {op: gelu", "this is no valid YAML"},
             {"layers:\n  - op: gelu\n\tname: a", "this line has a tab"},
             {"", "test.yaml:1:1: the document must be a map"},
             {"skipped: oops\nlayers: [{op: gelu, input: {shape: [4]}}]",
              "test.yaml:1:10: 'skipped' must be a list"},
             {"version: 2\nfuture: 1", "test.yaml:1:10: this is format version 2"}}) {
    EXPECT_TRUE(contains(refusal([source = text] { document(source); }), message));
  }
  EXPECT_TRUE(contains(refusal([] { document(std::string(1000, '[')); }), "nest over 64 deep"));
  std::string bomb = "a0: &a0 [x, x]\n";
  for (int i = 1; i < 40; ++i) bomb += fmt::format("a{0}: &a{0} [*a{1}, *a{1}]\n", i, i - 1);
  EXPECT_TRUE(contains(refusal([&] { document(bomb); }), "aliases expand to over"));
}

TEST(Yaml, WholeNumbersAreReadAsPeopleMeanThem) {
  for (const auto& [text, value] : {std::pair{"010", 10},
                                    {"08", 8},
                                    {"1e3", 1000},
                                    {"1_000", 1000},
                                    {"64.0", 64},
                                    {"+5", 5},
                                    {"'7'", 7}}) {
    EXPECT_EQ(parse_yaml(text, "n").integer(0, 9999), value) << text;
  }
  for (const char* text : {"1.5", "nan", "1e99", "99999999999999999999", "12 3", "_1", "--1"}) {
    EXPECT_TRUE(contains(refusal([&] { parse_yaml(text, "n").integer(0, 9999); }),
                         "a whole number from 0 to 9999"))
        << text;
  }
}

TEST(Workloads, AnUntidyFileReadsLikeACleanOne) {
  const Folder folder;
  const std::string clean =
      "layers:\n- {name: \xc3\xa9, op: conv, input: {shape: [1,2,5,5]}, filters: 4, kernel: 3}\n- "
      "{op: conv, filters: 2, kernel: 3}\n";
  const std::string untidy =
      "\xef\xbb\xbf---\r\nLayers:\r\n- {name: \xc3\xa9, <<: &c {OP: Conv, kernel: 3, filters: 2}, "
      "input: {shape: [1,2,5,5]}, filters: 4.0}\r\n- *c\r\n---\r\n";
  std::string utf16 = "\xff\xfe";
  for (const char c : clean) {
    if (c != '\xc3') utf16 += {c == '\xa9' ? '\xe9' : c, '\0'};
  }
  const auto outputs = checked(document(clean), tiny()).outputs;
  EXPECT_TRUE(checked(load_workload(folder.write("untidy.yaml", untidy)), tiny()).outputs ==
              outputs);
  EXPECT_TRUE(checked(load_workload(folder.write("utf16.yaml", utf16)), tiny()).outputs == outputs);
}

TEST(Workloads, BadLayersAreRefusedWithPlaceCauseAndMend) {
  for (const auto& [keys, message] : Cases{
           {"op: conv, filters: 4, kernel: 3, strides: 2",
            "test.yaml:3:39: unknown key 'strides'; did you mean 'stride'?"},
           {"op: conv, filters: many, kernel: 3",
            "test.yaml:3:25: 'filters' must be a whole number from 1 to 2147483647, but is 'many'"},
           {"op: conv, kernel: 3", "test.yaml:3:5: the key 'filters' is missing; add it"},
           {"op: conv, filters: 4, kernel: 11, padding: 1",
            "test.yaml:3:28: layer 'conv1': the kernel spans 11 rows, but the padded input has 10 "
            "rows"},
           {"op: conv, filters: 4, kernel: 1, groups: 4",
            "4 groups must divide both the 6 input channels and the 4 filters"},
           {"op: conv, filters: 2, kernel: 1, weights: {scale: [1,2,3]}", "3 scales for 2 filters"},
           {"op: conv, filters: 2, kernel: 1, weights: {zero_point: 200}",
            "zero_point 200 is no int8 value; use -128 to 127"},
           {"op: conv, filters: 2, kernel: 1, bias: {scale: 3}", "leave its scale out"},
           {"op: conv, filters: 2, kernel: 1, activation: relu, output: {type: int32}",
            "remove the activation"},
           {"op: conv, filters: 2000000000, kernel: 1, padding: 90000", "is too large"},
           {"op: covn", "'covn' is no choice of 'op'"},
           {"op: gelu, name: x", "a layer on line 2 is already named 'x'"},
           {"op: gelu, input: y", "no earlier layer is named 'y'; did you mean 'x'?"},
           {"op: gelu, input: {shape: [$n]}", "the workload has no parameter 'n'"},
           {"op: lrn, size: 3, output: {type: int16}", "this layer gives only 8 bits"},
           {"op: gelu, output: {type: int64}", "only indices are int64"},
           {"op: gelu, output: {scale: 0}", "'scale' must be a number from"},
           {"op: relu", "relu is an activation"},
           {"op: gelu, input: [1, 8]", "write input: {shape: [...]}"},
           {"op: add, input: x", "takes 2 of layer names or tensors, but has 1"},
           {"op: add, input: [x, {shape: [3]}]", "[1,6,8,8] and [3] do not broadcast"},
           {"op: matmul, input: [x, {shape: [3,3]}]", "has 8 columns but [3,3] has 3 rows"},
           {"op: concat, input: [x, {shape: [1,2,8,7]}]", "cannot be joined on axis 1"},
           {"op: reshape, shape: [5,-1]", "cannot hold the 384 elements"},
           {"op: transpose, axes: [0,1,1,2]", "name each of 0 to 3 once"},
           {"op: maxpool, kernel: 2, padding: 2", "a window would hold padding alone"},
           {"op: avgpool, kernel: global, stride: 2", "remove 'stride'"},
           {"op: layernorm, affine: false, bias: true", "without affine there are no weights"},
           {"op: encoder, lengths: [2], heads: 1, ffn: 4",
            "the lengths add up to 2 tokens, but the input is [1,6,8,8]"},
           {"op: encoder, input: {shape: [2,10]}, lengths: [2], heads: 3, ffn: 4",
            "hidden size 10 is not divisible by 3 heads"},
           {"op: encoder, lengths: [2,-1], heads: 1, ffn: 4",
            "'lengths' must be a whole number from 0 to 32768, but is '-1'"},
           {"op: encoder, lengths: [0], heads: 1, ffn: 4", "the batch has no tokens"},
           {"op: encoder, input: {}, lengths: [2], heads: 1, hidden: 4, ffn: 4, outputs: {q: "
            "{type: int32}}",
            "part attention: 'encoder1/q' is int32; this layer takes only int8 and uint8"},
           {"op: vgemm, sizes: [[2,3,4]], output: 7", "'output' must be a map"},
           {"op: linear, features: 2, output: {type: int32}}\n  - {op: linear, features: 2",
            "'linear1' is int32; this layer takes only int8, uint8 and int16"}}) {
    const std::string text = fmt::format(
        "layers:\n  - {{name: x, op: gelu, input: {{shape: [1,6,8,8]}}}}\n  - {{{}}}\n", keys);
    EXPECT_TRUE(contains(refusal([&] { document(text); }), message));
  }
}

TEST(Workloads, FilesAreRelativeToTheWorkloadAndMustMatchIt) {
  const Folder folder;
  folder.save("net/w.npy", {2, 3}, {1});
  folder.save("net/b.npy", {2}, {1});
  folder.write("net/cut.npy", folder.read("net/w.npy").substr(0, 130));
  std::string floats = folder.read("net/w.npy");
  folder.write("net/f.npy", floats.replace(floats.find("|i1"), 3, "<f4"));
  const auto load = [&](const std::string& keys) {
    return load_workload(folder.write(
        "net/n.yaml",
        "layers:\n- {op: linear, input: {shape: [3]}, features: 2,\n   " + keys + "}"));
  };
  EXPECT_EQ(load("weights: {file: w.npy}").operands[1].quantization.scale, 1);
  for (const auto& [keys, message] : Cases{
           {"weights: {file: gone.npy}", "gone.npy: No such file or directory"},
           {"weights: {file: b.npy}", "b.npy is [2], but this layer needs [2,3]"},
           {"weights: {file: w.npy, type: uint8}",
            "w.npy holds int8, but type is uint8; files are never cast"},
           {"weights: {file: f.npy}", "f.npy holds float32 values"},
           {"weights: {file: cut.npy}", "cut.npy has 2 bytes of data, but its shape [2,3] needs 6"},
           {"weights: {file: n.yaml}", "n.yaml is no .npy file"},
           {"bias: {file: b.npy}", "b.npy is int8; it must be int32"}}) {
    const std::string found = refusal([&, given = keys] { load(given); });
    EXPECT_TRUE(contains(found, "n.yaml:3:"));
    EXPECT_TRUE(contains(found, message));
  }
}

TEST(Npy, FortranOrderBigEndianAndVersion2ReadLikeThePlainFile) {
  const std::string header = "{'descr': '>i4', 'fortran_order': True, 'shape': (2, 3), }\n";
  std::string bytes = std::string("\x93NUMPY\x02\0", 8) + static_cast<char>(header.size()) +
                      std::string(3, '\0') + header;
  for (const int value : {1, 4, 2, 5, 3, 6}) bytes += {'\0', '\0', '\1', static_cast<char>(value)};
  const Folder folder;
  EXPECT_EQ(elements(read_npy(session().reader().files, folder.write("x.npy", bytes))),
            (std::vector{257, 258, 259, 260, 261, 262}));
}

TEST(Lengths, AFileMayHaveAHeaderBlankLinesAndCommas) {
  const Folder folder;
  const auto tokens = [&](const std::string& text, const std::string& batch = "2") {
    return load_workload("encoder",
                         {"lengths=" + folder.write("l.txt", text), "skip=1", "batch=" + batch})
        .steps.back()
        .sequences->tokens();
  };
  for (const char* text : {"1\n20\n300\n4000\n", "\xef\xbb\xbflength\r\n1\r\n\r\n20,\r\n\"300\"",
                           "1, 20, 300", "# tokens\n1\n2e1\n300.0 # last", "#length\n1\n20\n300",
                           "长度\n1\n20\n300", "Länge\n1\n20\n300", "Длина\n1\n20\n300"}) {
    EXPECT_EQ(tokens(text), 320) << text;
  }
  EXPECT_TRUE(
      contains(refusal([&] { tokens("1\n2\n3\n", "3"); }), "has 3 lengths, but 4 are needed"));
  EXPECT_TRUE(contains(refusal([&] { tokens("1\n2\nthree\n"); }),
                       "l.txt:3:1: 'lengths' must be a whole number"));
  EXPECT_TRUE(contains(refusal([&] { tokens("id,length\n0,5\n1,7\n"); }),
                       "l.txt:2:1: this line has several values"));
  for (const char* text :
       {"length\nNaN\n1\n2\n3", "1\n#N/A\n2\n3", "id,length\n1,2,3", "1,200", "about 5\n1\n2\n3",
        "#N/A\n1\n2\n3", "#DIV/0!\n1\n2\n3", "#5\n1\n2\n3", "５\n1\n2\n3", "−5\n1\n2\n3"}) {
    EXPECT_TRUE(contains(refusal([&] { tokens(text); }), "l.txt:")) << text;
  }
  EXPECT_TRUE(contains(refusal([] { load_workload("encoder", {"lengths=sqad"}); }),
                       "did you mean 'squad'?"));
}

TEST(Configs, KeysComeFromTheSettingsThenTheFileThenItsBaseThenPack2304) {
  const Folder folder;
  folder.write("sub/base.yaml", "base: tiny\nclock_mhz: 500\nengines: 2");
  const Config config =
      load_config(folder.write("mine.yaml", "base: sub/base.yaml\nengines: 3\nengine: {lanes: 5}"),
                  {"engine.taps=4"});
  EXPECT_EQ(config.name, "mine");
  EXPECT_EQ(config.mac_units(), 3 * 4 * 5 * 4 * 4);
  EXPECT_EQ(config.clock_mhz, 500);
  EXPECT_EQ(config.dram.device.rfc, 560);
}

TEST(Configs, PortsLeftOutFollowTheEngine) {
  EXPECT_EQ(pack2304().ports.values, (std::array<Bytes, 3>{144, 72, 128}));
  EXPECT_EQ(pack2304({"engine.lanes=1", "ports.weight_bytes=9"}).ports.values,
            (std::array<Bytes, 3>{72, 9, 32}));
}

TEST(Configs, BadOnesAreRefusedWithPlaceCauseAndMend) {
  const Folder folder;
  for (const auto& [text, message] :
       Cases{{"engine:\n  lane: 2", "c.yaml:2:3: unknown key 'engine.lane'; did you mean 'lanes'?"},
             {"lanes: 2", "did you mean 'engine.lanes'?"},
             {"engine: {array: 8}", "'array' must be a list of 2 whole numbers"},
             {"engine: 4", "'engine' must be a map"},
             {"engine: {winograd: true, tile: [3, 3]}",
              "c.yaml:1:32: there is no Winograd for a tile of [3, 3]"},
             {"buffers: {weight_kib: 1}",
              "c.yaml:1:23: one pack needs 576 bytes of the weight buffer, but a bank has 512; set "
              "buffers.weight_kib to at least 2"},
             {"buffers: {input_macros: 24}",
              "c.yaml:1:25: an address's low bits choose its macro, so there cannot be 24; use 16 "
              "or 32"},
             {"engine: {array: [512, 512]}", "c.yaml:1:17: one pack needs 2359296 bytes"},
             {"buffers: {input_kib: 1638400}", "must be a whole number from 1 to 1048576"},
             {"dram: {model: ddr4}",
              "c.yaml:1:15: 'ddr4' is neither a file nor a shipped DRAM device"},
             {"base: c.yaml", "this config is its own base"},
             {"layers: []", "this is a workload"}}) {
    const std::string path = folder.write("c.yaml", text);
    EXPECT_TRUE(contains(refusal([&] { load_config(path); }), message));
  }
  EXPECT_TRUE(
      contains(refusal([] { pack2304({"engines=0"}); }), "--set engines=0: 'engines' must be"));
  EXPECT_TRUE(contains(refusal([] { pack2304({"engines"}); }), "write it as NAME=VALUE"));
}

}  // namespace
}  // namespace packsim
