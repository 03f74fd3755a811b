// Sweeps over an ONNX model that has an operator which nothing can run.
#include <google/protobuf/text_format.h>
#include <onnx/onnx_pb.h>

#include "tests/support/csv.h"
#include "tests/support/folder.h"
#include "tests/support/runs.h"

namespace packsim {
namespace {

class ModelSweeps : public testing::Test, protected Folder {
 protected:
  ModelSweeps() {
    const std::string type =
        "type {tensor_type {elem_type: 1 shape {dim {dim_value: 1} dim {dim_value: 4}}}}";
    onnx::ModelProto model;
    EXPECT_TRUE(google::protobuf::TextFormat::ParseFromString(
        "opset_import {version: 17} graph {input {name: 'Pixels' " + type + "} output {name: 'y' " +
            type +
            "} node {op_type: 'Softmax' input: 'Pixels' output: 's'}"
            "  node {op_type: 'Frobnicate' input: 's' output: 'y'}}",
        &model));
    write("m.onnx", model.SerializeAsString());
    write("net.yaml", "layers: [{op: gelu, input: {shape: [4]}}]");
  }
  Exit sweep(const std::string& keys, const std::string& workloads = "m.onnx, net.yaml") const {
    write("s.yaml", "workloads: [" + workloads + "]\nconfig: tiny\nvary: {engines: [1]}\n" + keys);
    return packsim({"sweep", "s.yaml", "-o", "out"});
  }
};

TEST_F(ModelSweeps, ARefusalKeepsItsLinesAndAdvisesTheKey) {
  const Exit exit = sweep("");
  EXPECT_TRUE(contains(exit.out, "\n    Frobnicate"));
  EXPECT_TRUE(contains(exit.out, "'skip_unsupported: true'"));
  for (const char* wrong : {"\\x0a", "--skip-unsupported"}) EXPECT_FALSE(contains(exit.out, wrong));
}

TEST_F(ModelSweeps, NotesAndValuesReachEveryReportAlsoFromTheFolder) {
  for (const char* simulations : {"2 simulations", "0 simulations"}) {
    const Exit exit = sweep("skip_unsupported: true\nshapes: {Pixels: [1, 4]}");
    ASSERT_TRUE(exit.err.starts_with(simulations)) << exit.err << exit.out;
    const std::string page = read("out/report.html");
    for (const std::string& text : {exit.out, exit.err, page})
      EXPECT_TRUE(contains(text, "m.onnx: left out, and so not counted: 1 Frobnicate"));
    for (const std::string& text : {exit.out, page})
      EXPECT_TRUE(contains(text, "net.yaml: generated: "));
    EXPECT_TRUE(contains(page, "Pixels=1,4"));
    EXPECT_TRUE(contains(page, " --skip-unsupported\""));
    const std::vector<CsvRecord> rows = read_csv(read("out/results.csv"));
    for (const CsvRecord& row : rows) {
      EXPECT_EQ(row.at("values"), "generated");
      EXPECT_EQ(static_cast<bool>(contains(row.at("notes"), "1 Frobnicate")),
                row.at("workload") != "net.yaml");
    }
  }
}

TEST_F(ModelSweeps, BadShapesAreRefusedWithTheirLine) {
  EXPECT_TRUE(contains(sweep("shapes: [1, 4]").err, "s.yaml:4:9: 'shapes' must be a map"));
  EXPECT_TRUE(contains(sweep("shapes: {x: [1, 0]}").err, "s.yaml:4:17"));
  EXPECT_TRUE(contains(sweep("shapes: {x: [1]}", "net.yaml").err, "no workload is one"));
}

TEST(PointRecords, ThoseWithoutValuesOrNotesStillRead) {
  const PointResult old = PointResult::parse(PointResult{Measures{}}.text()).value();
  EXPECT_TRUE(old.measures && !old.fidelity && old.notes.empty());
}

}  // namespace
}  // namespace packsim
