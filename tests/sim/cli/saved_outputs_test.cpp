// A workload's `outputs`, and --save-outputs.
#include "sim/formats/npy.h"
#include "tests/support/folder.h"
#include "tests/support/runs.h"

namespace packsim {
namespace {

class SavedOutputs : public testing::Test, protected Folder {
 protected:
  using Array = std::tuple<std::string, Shape, std::vector<double>>;

  SavedOutputs() { save("x.npy", {1, 4}, {-128, 0, 3, 127}); }
  Exit run_with(const std::string& outputs, Settings more = {}) const {
    write("net.yaml", outputs + R"(
layers:
  - {name: a, op: flatten, input: {file: x.npy, scale: 0.5, zero_point: 3}}
  - {name: b, op: reshape, shape: [4, 1]}
  - {name: c, op: linear, input: a, features: 1, weights: {range: [1, 1], scale: 2}, output: {type: int32}}
)");
    more.insert(more.begin(), {"run", "net.yaml", "-c", "tiny", "--save-outputs", "o"});
    return packsim(more);
  }
  Array array(const std::string& name) const {
    const NpyNumbers found = read_npy_numbers(session().reader().files, path("o/" + name + ".npy"));
    return {found.kind, found.shape, found.numbers};
  }
  Settings output_names(const std::string& file) const {
    Settings all;
    for (const Output& output : outputs_of(load_workload(path(file)))) all.push_back(output.name);
    return all;
  }
};

TEST_F(SavedOutputs, AreByDefaultTheLayersThatNothingReads) {
  ASSERT_EQ(run_with("").status, 0);
  EXPECT_EQ(names(), (Settings{"net.yaml", "o", "o/b.npy", "o/c.npy", "x.npy"}));
  EXPECT_EQ(array("b"), (Array{"i1", {4, 1}, {-128, 0, 3, 127}}));
  EXPECT_EQ(array("c"), (Array{"i4", {1, 1}, {-10}}));
}

TEST_F(SavedOutputs, HaveTheirOwnNamesShapesAndTypes) {
  const Exit exit = run_with(R"(outputs:
  - a
  - {name: /y, layer: a, shape: [2, 2], type: float32}
  - {name: half, layer: a, type: float16}
  - {name: wide, layer: a, type: int64}
  - {name: mask, layer: a, type: bool}
  - {name: c, shape: [], type: float64}
  - {name: boxes, host: true})",
                             {"--save-tensors", "t"});
  ASSERT_EQ(exit.status, 0) << exit.err;
  EXPECT_EQ(array("a"), (Array{"i1", {1, 4}, {-128, 0, 3, 127}}));
  EXPECT_EQ(array("%2Fy"), (Array{"f4", {2, 2}, {-65.5, -1.5, 0, 62}}));
  EXPECT_EQ(array("half"), (Array{"f2", {1, 4}, {-65.5, -1.5, 0, 62}}));
  EXPECT_EQ(array("wide"), (Array{"i8", {1, 4}, {-128, 0, 3, 127}}));
  EXPECT_EQ(array("mask"), (Array{"b1", {1, 4}, {1, 0, 1, 1}}));
  EXPECT_EQ(array("c"), (Array{"f8", {}, {-10}}));
  EXPECT_TRUE(contains(exit.err, "the output 'boxes' is not saved"));
  for (const char* absent : {"o/b.npy", "o/boxes.npy"})
    EXPECT_FALSE(std::filesystem::exists(path(absent)));

  write("shown.yaml", packsim({"show", "net.yaml"}).out);
  for (const std::string copy : {"shown.yaml", "t/workload.yaml"}) {
    EXPECT_EQ(output_names(copy), output_names("net.yaml"));
    ASSERT_EQ(packsim({"run", copy, "-c", "tiny", "--save-outputs", "again"}).status, 0);
    for (const std::string file : {"/%2Fy.npy", "/c.npy"})
      EXPECT_EQ(read("again" + file), read("o" + file));
  }
}

TEST_F(SavedOutputs, OfSomeLayersAreTheirOwnAndThoseThatAreThenUnread) {
  const std::string outputs = "outputs: [{name: y, layer: c, shape: []}, {name: h, host: true}]";
  ASSERT_EQ(run_with(outputs, {"--layers", "a", "--save-tensors", "t"}).status, 0);
  EXPECT_EQ(output_names("t/workload.yaml"), Settings{"a"});
  ASSERT_EQ(run_with(outputs, {"--layers", "a,c", "--save-tensors", "t"}).status, 0);
  EXPECT_EQ(output_names("t/workload.yaml"), Settings{"y"});
  EXPECT_EQ(array("y"), (Array{"i4", {}, {-10}}));
}

TEST_F(SavedOutputs, SumsAreDequantisedFilterByFilter) {
  write("net.yaml", R"(outputs: [{name: c, type: float32}, {name: l, type: float32}]
layers:
  - {name: c, op: conv, input: {shape: [2, 1, 1, 2], range: [3, 3], scale: 0.5}, filters: 2, kernel: 1,
     weights: {range: [1, 1], scale: [2, 4]}, output: {type: int32}}
  - {name: l, op: linear, input: {shape: [2, 1], range: [3, 3], scale: 0.5}, features: 2,
     weights: {range: [1, 1], scale: [2, 4]}, output: {type: int32}})");
  ASSERT_EQ(packsim({"run", "net.yaml", "-c", "tiny", "--save-outputs", "o"}).status, 0);
  EXPECT_EQ(array("c"), (Array{"f4", {2, 2, 1, 2}, {3, 3, 6, 6, 3, 3, 6, 6}}));
  EXPECT_EQ(array("l"), (Array{"f4", {2, 2}, {3, 6, 3, 6}}));
}

TEST_F(SavedOutputs, BadInputIsRefusedWithItsPlaceAndLeavesNoFile) {
  for (const auto& [outputs, more, message] :
       std::initializer_list<std::tuple<std::string, Settings, std::string>>{
           {"[]", {}, "net.yaml:1:10: 'outputs' must be a list of one or more"},
           {"[[a]]", {}, "net.yaml:1:11: an output must be a layer's name"},
           {"[d]", {}, "net.yaml:1:11: no layer is named 'd'"},
           {"[a, {name: a, layer: b}]", {}, "line 1 is already named 'a'"},
           {"[{type: int8}]", {}, "the key 'layer' is missing"},
           {"[{layer: a, shape: [3]}]", {}, "[3] has 3 elements, but layer 'a' gives [1,4]"},
           {"[{layer: a, type: float}]", {}, "'float' is no choice of 'type'"},
           {"[{name: y, layer: a, host: true}]", {}, "remove 'layer', or 'host'"},
           {"[b, {layer: a, type: uint8}]", {}, "1:14: output 'a': element [0,0] is -128"},
           {"[a]", {"--timing-only"}, "excludes"},
           {"[a]", {"--save-tensors", "o"}, "two outputs go to o/a.npy"},
           {"[a]", {"--shape", "x=1,4"}, "--shape is for ONNX models"}}) {
    const Exit exit = run_with("outputs: " + outputs, more);
    EXPECT_EQ(exit.status, 2) << outputs;
    EXPECT_TRUE(contains(exit.err, message));
    EXPECT_EQ(names(), (Settings{"net.yaml", "x.npy"}));
  }
}

}  // namespace
}  // namespace packsim
