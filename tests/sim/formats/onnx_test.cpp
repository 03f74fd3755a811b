// Small models, and ONNX's own operator tests. tests/onnx compares values with ONNX Runtime, and
// scripts/check_onnx has the real exports.
#include <regex>
#include <set>

#include <nlohmann/json.hpp>

#include "sim/formats/onnx/model_file.h"
#include "tests/support/onnx_model.h"

namespace packsim {
namespace {

namespace fs = std::filesystem;

TEST_F(Onnx, ABatchedProductAndASamePaddedDilationHaveTheirSizes) {
  const std::string product = Model()
                                  .input("a", {"1", "12", "256", "64"})
                                  .input("b", {"1", "12", "64", "256"})
                                  .ops("y = MatMul(a, b)")
                                  .save(*this);
  EXPECT_EQ(timed(load_workload(product), pack2304()).total.macs, 50'331'648);
  const Workload conv =
      load_workload(Model()
                        .input("x", {"1", "1", "22", "27"})
                        .constant("w", {1, 1, 3, 3})
                        .ops("y = Conv(x, w) {dilations ints: [2,2]} {auto_pad s: 'SAME_UPPER'}")
                        .save(*this));
  EXPECT_EQ(conv.output(conv.layers.back()).shape, (Shape{1, 1, 22, 27}));
}

TEST_F(Onnx, ASymbolicBatchIsNamedAndBatchNormAndReluJoinTheirConvolution) {
  const std::string file = Model()
                               .input("x", {"N", "2", "9"})
                               .constant("w", {4, 2, 3})
                               .constant("c", {4})
                               .ops(R"(
      a = Conv(x, w)
      b = BatchNormalization(a, c, c, c, c)
      y = Relu(b))")
                               .save(*this);
  EXPECT_TRUE(contains(refusal([&] { load_workload(file); }), "--param N=SIZE"));
  const Workload workload = load_workload(file, {"N=5"});
  EXPECT_EQ(ops_of(workload), (std::vector<std::string>{"conv", "reshape"}));
  EXPECT_TRUE(workload.steps[0].bias && workload.steps[0].activation == Activation::relu);
  EXPECT_EQ(checked(workload, tiny()).outputs.at(workload.layers[1].name).shape(),
            (Shape{5, 4, 7}));
}

TEST_F(Onnx, NodesThatWereLayersInTheFirstReleaseStillAre) {
  const Workload workload = load(Model().input("x", {"1", "6", "1", "1"}).ops(R"(
      a = Concat(x) {axis i: 1}
      b = Mul(a, a)
      y = Transpose(b) {perm ints: [0,2,3,1]})"));
  EXPECT_EQ(ops_of(workload), (Words{"concat", "mul", "transpose"}));
}

TEST_F(Onnx, OnlyTheTrueBlockersAreNamedAllAtOnceAndCanBeSkipped) {
  Model()
      .input("x", {"2", "3"})
      .input("power", {"2", "3"})
      .ops("a = Pow(x, power)\nb = Erf(a)\nc = Elu(b) {slope f: 2}\ny = Add(b, c)")
      .save(*this);
  const Exit refused = packsim({"run", "m.onnx"});
  EXPECT_EQ(refused.status, 2);
  for (const char* part : {"node 'a'", "'slope'", "node 'c'"})
    EXPECT_TRUE(contains(refused.err, part));
  EXPECT_FALSE(contains(refused.err, "Erf"));
  EXPECT_TRUE(
      contains(packsim({"run", "m.onnx", "--skip-unsupported"}).out, "not counted: 1 Elu, 1 Pow"));
}

TEST_F(Onnx, WhatFollowsANodeOfUnknownShapeIsNoBlocker) {
  const std::string message =
      refusal_of(Model().input("x", {"2", "4"}).constant("w", {4, 4}).ops(R"(
      a = Mystery(x)
      size = Shape(a)
      b = Reshape(a, size)
      y = MatMul(b, w))"));
  EXPECT_TRUE(contains(message, "Mystery: node 'a'"));
  EXPECT_FALSE(contains(message, "MatMul"));
}

TEST_F(Onnx, StandardisedWeightsAreAConstant) {
  const Workload workload =
      load(Model().input("x", {"2", "4"}).constant("w", {4, 4}).constant("v", {4}).ops(R"(
      standard = BatchNormalization(w, v, v, v, v) {training_mode i: 1}
      y = MatMul(x, standard))"));
  EXPECT_EQ(ops_of(workload), Words{"linear"});
}

TEST_F(Onnx, ASkippedNodeLeavesNoStrayPass) {
  Model()
      .input("x", {"1", "4", "6", "6"})
      .constant("w", {4, 4, 1, 1})
      .ops("a = Conv(x, w)\nb = Sigmoid(a) {slope f: 2}\nc = Mul(a, b)\ny = Conv(c, w)")
      .save(*this);
  EXPECT_EQ(ops_of(*session().load_workload({.source = path("m.onnx"), .skip_unsupported = true})),
            (Words{"conv", "conv"}));
}

TEST_F(Onnx, AnOutputThatALayerReadsIsStoredToo) {
  const Result result = checked(load(Model()
                                         .input("x", {"1", "4", "8", "8"})
                                         .constant("w", {4, 4, 1, 1})
                                         .ops("a = Conv(x, w)\nb = Conv(a, w)")
                                         .output("a")),
                                pack2304());
  ASSERT_EQ(result.layers.size(), 2U);
  for (const auto& layer : result.layers) EXPECT_GE(layer.figures.dram.write_bytes, 4 * 8 * 8);
}

TEST_F(Onnx, NodesRunInTheOrderOfTheirInputsAndACycleIsRefused) {
  const Model model = Model().input("x", {"2", "4"}).constant("w", {4, 4});
  EXPECT_EQ(ops_of(load(Model(model).ops("b = Softmax(a)\na = MatMul(x, w)\ny = MatMul(b, w)"))),
            (Words{"linear", "softmax", "linear"}));
  EXPECT_TRUE(
      contains(refusal_of(Model(model).ops("a = Add(x, y)\ny = Relu(a)")), "its own result"));
}

TEST_F(Onnx, TheHostsWorkIsMarkedAndNotRefused) {
  const Workload workload = load(Model()
                                     .input("x", {"2", "4"})
                                     .constant("w", {4, 4})
                                     .integers("k", {2})
                                     .ops("a = MatMul(x, w)\ny = NonZero(a)"));
  EXPECT_EQ(ops_of(workload), (Words{"linear", "host"}));
  EXPECT_TRUE(contains(packsim({"run", "m.onnx"}).err, "left to the host"));
}

TEST_F(Onnx, AConstantThatIsTooLargeToFoldIsRefused) {
  EXPECT_TRUE(
      contains(refusal_of(Model().input("x", {"2", "4"}).integers("size", {40'000, 40'000}).ops(R"(
      huge = ConstantOfShape(size)
      top = ReduceMax(huge) {keepdims i: 0}
      y = Add(x, top))")),
               "too large to fold quickly"));
}

// x = (1, 2), and the filters are (2, 3) / 2 and (4, -1) / 4 once their zero points are gone.
TEST_F(Onnx, AQuantisedModelRunsItsOwnWeightsInlineOutsideOrImported) {
  write("w.bin", std::string("??\x03\x04\x06\x01", 6));
  std::set<std::string> reports;
  for (const char* data : {"int32_data: [3,4,6,1]",
                           "data_location: EXTERNAL external_data {key: 'location' value: 'w.bin'} "
                           "external_data {key: 'offset' value: '2'}"}) {
    Model()
        .constant("w", {2, 2}, std::string("data_type: 3 ") + data)
        .constant("x", {1, 2}, "data_type: 1 float_data: [1, 2]")
        .constant("half", {}, "data_type: 1 float_data: 0.5")
        .constant("zero", {}, "data_type: 3 int32_data: 0")
        .constant("scales", {2}, "data_type: 1 float_data: [0.5, 0.25]")
        .constant("zeros", {2}, "data_type: 3 int32_data: [1, 2]")
        .constant("b", {2}, "data_type: 1 float_data: [1, -3]")
        .ops(R"(
        q = QuantizeLinear(x, half, zero)
        a = DequantizeLinear(q, half, zero)
        f = DequantizeLinear(w, scales, zeros) {axis i: 0}
        g = Gemm(a, f, b) {transB i: 1}
        y = QuantizeLinear(g, half, zero))")
        .save(*this);
    EXPECT_EQ(elements(checked(load_workload(path("m.onnx")), tiny()).outputs.at("g")),
              (std::vector{10, -5}));
    EXPECT_EQ(packsim({"import", "m.onnx", "-o", "m.yaml"}).status, 0);
    for (const char* file : {"m.onnx", "m.yaml"})
      reports.insert(packsim({"run", file, "--json", "-"}).out);
  }
  EXPECT_EQ(reports.size(), 1U);
}

// The filters are (255, 0) and (-255, -5) once their zero points are gone: no one zero point holds
// both.
TEST_F(Onnx, WeightsKeepZeroPointsThatAreFarApart) {
  Model()
      .constant("x", {1, 2, 1, 1}, "data_type: 2 int32_data: [1, 2]")
      .constant("w", {2, 2, 1, 1}, "data_type: 2 int32_data: [255, 0, 0, 250]")
      .constant("zero", {}, "data_type: 2 int32_data: 0")
      .constant("zeros", {2}, "data_type: 2 int32_data: [0, 255]")
      .ops("y = ConvInteger(x, w, zero, zeros)")
      .save(*this);
  EXPECT_EQ(packsim({"import", "m.onnx", "-o", "m.yaml"}).status, 0);
  EXPECT_EQ(packsim({"run", "m.yaml", "--save-tensors", "saved"}).status, 0);
  for (const char* file : {"m.onnx", "m.yaml", "saved/workload.yaml"})
    EXPECT_EQ(elements(checked(load_workload(path(file)), tiny()).outputs.at("y")),
              (std::vector{255, -265}));
  const Exit exit = packsim({"run", "m.onnx", "-c", "tiny", "--vectors", "v"});
  EXPECT_EQ(exit.status, 2);
  EXPECT_TRUE(contains(exit.err, "one zero point for all filters"));
}

// x = (1, 2), `same` is the identity, and y is in steps of 1.
class QuantisedOnnx : public Onnx {
 protected:
  Workload with(const std::string& lines, Model model = {}) {
    return load_workload(
        model.constant("stored", {1, 2}, "data_type: 3 int32_data: [1, 2]")
            .constant("w", {2, 2}, "data_type: 3 int32_data: [1, 0, 0, 1]")
            .constant("real", {1, 2}, "data_type: 1 float_data: [1, 2]")
            .constant("one", {}, "data_type: 1 float_data: 1")
            .constant("two", {}, "data_type: 1 float_data: 2")
            .constant("zero", {}, "data_type: 3 int32_data: 0")
            .constant("b", {2}, "data_type: 2 int32_data: [128, 138]")
            .constant("middle", {}, "data_type: 2 int32_data: 128")
            .constant("scales", {2}, "data_type: 1 float_data: [1, 2]")
            .constant("zeros", {2}, "data_type: 3 int32_data: [0, 0]")
            .constant("none", {2}, "data_type: 6 int32_data: [0, 0]")
            .constant("edge", {2}, "data_type: 6 int32_data: [2147483647, -2147483647]")
            .constant("minus", {2, 2}, "data_type: 3 int32_data: [100, -100, 100, -100]")
            .scalar("tiny", 0x1p-28)
            .integers("pads", {0, 1, 0, -1})
            .ops(
                "x = DequantizeLinear(stored, one, zero)\nsame = DequantizeLinear(w, one, zero)\n" +
                lines)
            .save(*this));
  }
  std::vector<int> result(const std::string& lines, const Model& model = {}) {
    const Workload workload = with(lines, model);
    return elements(checked(workload, tiny()).outputs.at(workload.layers.back().name));
  }
};

TEST_F(QuantisedOnnx, ABiasLosesItsZeroPointAndAGemmTakesScalesByColumn) {
  EXPECT_EQ(result("c = DequantizeLinear(b, one, middle)\ng = Gemm(x, same, c)\ny = "
                   "QuantizeLinear(g, one, zero)"),
            (std::vector{1, 12}));
  EXPECT_EQ(result("y = QGemm(stored, one, zero, w, scales, zeros, none, one, zero) {transB i: 0}"),
            (std::vector{1, 4}));
}

TEST_F(QuantisedOnnx, EveryReaderOfAGeneratedInputSeesTheSameValues) {
  const std::vector<int> squares = result(R"(
      q = QuantizeLinear(free, one, zero)
      d = DequantizeLinear(q, one, zero)
      m = Mul(d, d)
      y = QuantizeLinear(m, two, zero))",
                                          Model().input("free", {"1", "64"}));
  EXPECT_GE(std::ranges::min(squares), 0);
  EXPECT_GT(std::ranges::max(squares), 0);
}

TEST_F(QuantisedOnnx, MovesAndNewScalesChangeTheValuesAsTheyShould) {
  const std::string rest = "\ng = MatMul(p, same)\ny = QuantizeLinear(g, one, zero)";
  EXPECT_EQ(result("p = Pad(x, pads)" + rest), (std::vector{0, 1}));
  EXPECT_EQ(
      result("q = QuantizeLinear(real, one, zero)\np = DequantizeLinear(q, two, zero)" + rest),
      (std::vector{2, 4}));
}

TEST_F(QuantisedOnnx, ListsOfTensorsBecomeSlicesAndConcatenations) {
  EXPECT_EQ(result(R"(
      parts = SplitToSequence(x) {axis i: 1} {keepdims i: 0}
      last = SequenceAt(parts, end)
      more = SequenceInsert(parts, last, start)
      all = ConcatFromSequence(more) {axis i: 1} {new_axis i: 1}
      y = QuantizeLinear(all, one, zero))",
                   Model().integers("end", {-1}).integers("start", {0})),
            (std::vector{2, 1, 2}));
}

// The bias is 8, and the products add 300 of its 2^31 LSBs.
TEST_F(QuantisedOnnx, ABiasAtTheEdgeOfInt32DoesNotWrapRound) {
  EXPECT_EQ(result(R"(
      f = DequantizeLinear(minus, tiny, zero)
      c = DequantizeLinear(edge, tiny)
      g = Gemm(x, f, c)
      y = QuantizeLinear(g, one, zero))"),
            (std::vector{8, -8}));
}

TEST_F(QuantisedOnnx, AScaleThatTheModelLacksIsNamedAndTheValuesAreApproximate) {
  const auto report_of = [&](const std::string& between) {
    with("first = MatMul(x, same)\n" + between +
         "\ng = MatMul(p, same)\ny = QuantizeLinear(g, one, zero)");
    return nlohmann::json::parse(packsim({"run", "m.onnx", "--json", "-"}).out);
  };
  const nlohmann::json guessed = report_of("p = Relu(first)");
  EXPECT_EQ(guessed["values"], "approximate");
  EXPECT_EQ(guessed["guessed_scales"], nlohmann::json::array({"first"}));
  EXPECT_EQ(
      report_of(
          "q = QuantizeLinear(first, one, zero)\np = DequantizeLinear(q, one, zero)")["values"],
      "given");
}

TEST_F(Onnx, AnInputFromMemoryGivesWhatItsFileGives) {
  const fs::path test = "/usr/share/libonnx-testdata/data/node/test_maxpool_2d_uint8";
  if (!fs::exists(test)) GTEST_SKIP() << "libonnx-testdata is not installed";
  const std::string model = test / "model.onnx";
  Tensor x({1, 1, 5, 5}, Type::uint8);
  for (int i = 0; i < x.size(); ++i) x.set(i, i * 37 % 251);
  const auto outputs = [](const WorkloadRequest& request) {
    return checked(*session().load_workload(request), tiny()).outputs;
  };
  const auto from_memory = outputs({.source = model, .tensors = {{"x", x}}});
  EXPECT_TRUE(from_memory == outputs({.source = model, .inputs = {save("x.npy", x)}}));
  EXPECT_FALSE(from_memory == outputs({.source = model}));
  EXPECT_TRUE(contains(refusal([&] {
                         outputs({.source = model, .tensors = {{"y", x}}});
                       }),
                       "the tensor 'y': the model has no input 'y'"));
  EXPECT_TRUE(
      contains(refusal([&] {
                 outputs({.source = model, .tensors = {{"x", NpyNumbers{"f8", {5, 5}, {1}}}}});
               }),
               "it has 1 values, but its shape is [5,5]"));
}

TEST_F(Onnx, ItsOwnOperatorTestsGiveTheirIntegersAndTheirShapes) {
  const fs::path tests = "/usr/share/libonnx-testdata/data/node";
  if (!fs::exists(tests)) GTEST_SKIP() << "libonnx-testdata is not installed";
  const std::regex wanted(
      "test_(basic_|qlinear|global)?(conv|convinteger|gemm|matmul|matmulinteger|maxpool|"
      "averagepool)(_.*)?");
  int exact = 0;
  for (const auto& test : fs::directory_iterator(tests)) {
    const std::string name = test.path().filename();
    if (!std::regex_match(name, wanted)) continue;
    SCOPED_TRACE(name);
    const fs::path model = test.path() / "model.onnx";
    WorkloadRequest request{model.string()};
    for (const auto& input : onnx_import::read_model(session().reader(), model).inputs)
      request.inputs.push_back(fmt::format("{}={}/test_data_set_0/input_{}.pb", input.name,
                                           test.path().string(), request.inputs.size()));
    if (name.find("argmax") != std::string::npos) {
      EXPECT_TRUE(contains(refusal([&] { session().load_workload(request); }), "Pool "));
      continue;
    }
    const Workload workload = *session().load_workload(request);
    const Tensor output = checked(workload, tiny()).outputs.at(workload.layers.back().name);
    const onnx_import::Value expected = onnx_import::read_value(
        session().reader().files, test.path() / "test_data_set_0/output_0.pb");
    EXPECT_EQ(output.shape(), expected.shape.value());
    if (is_real(expected.element)) continue;
    // The operator saturates, but ONNX 1.17's results for int8 have wrapped round: -236 is 20.
    const bool may_wrap = name.starts_with("test_qlinearmatmul") && output.type() == Type::int8;
    EXPECT_TRUE(
        std::ranges::equal(elements(output), expected.numbers(), [&](int ours, double theirs) {
          return ours == theirs || (may_wrap && (ours == INT8_MIN || ours == INT8_MAX));
        }));
    ++exact;
  }
  EXPECT_GE(exact, 8);  // ONNX 1.12 has that many, and later ones more
}

}  // namespace
}  // namespace packsim
