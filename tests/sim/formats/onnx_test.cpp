// Small models, and ONNX's own operator tests. scripts/check_onnx.py has the
// real exports.
#include <google/protobuf/text_format.h>
#include <onnx/onnx_pb.h>

#include <regex>
#include <set>

#include "sim/formats/onnx/graph.h"
#include "tests/support/folder.h"
#include "tests/support/runs.h"

namespace packsim {
namespace {

namespace fs = std::filesystem;

// Each line is "output = Type(inputs) attributes", with the attributes in protobuf's text form.
class Model {
 public:
  Model& input(const std::string& name, const std::vector<std::string>& dimensions) {
    onnx::ValueInfoProto& info = *proto_.mutable_graph()->add_input();
    info.set_name(name);
    onnx::TypeProto_Tensor& type = *info.mutable_type()->mutable_tensor_type();
    type.set_elem_type(onnx::TensorProto::FLOAT);
    for (const std::string& d : dimensions) {
      auto& dimension = *type.mutable_shape()->add_dim();
      std::isdigit(d[0]) != 0 ? dimension.set_dim_value(std::stol(d)) : dimension.set_dim_param(d);
    }
    return *this;
  }
  Model& constant(const std::string& name, const Shape& shape,
                  const std::string& data = "data_type: 1") {
    parse(fmt::format("name: '{}' dims: {} {}", name, to_text(shape), data),
          *proto_.mutable_graph()->add_initializer());
    return *this;
  }
  Model& integers(const std::string& name, const Shape& values) {
    return constant(name, {std::ssize(values)}, "data_type: 7 int64_data: " + to_text(values));
  }
  Model& ops(const std::string& lines) {
    const std::regex form(R"((\w+) = (\w+)\((.*)\)(.*))");
    for (std::sregex_iterator line(lines.begin(), lines.end(), form);
         line != std::sregex_iterator(); ++line) {
      const std::string inputs = std::regex_replace(line->str(3), std::regex("\\w+"), "'$&'");
      const std::string attributes =
          std::regex_replace(line->str(4), std::regex(R"(\{(\w+))"), "attribute {name: '$1'");
      parse(fmt::format("output: '{}' op_type: '{}' input: [{}] {}", line->str(1), line->str(2),
                        inputs, attributes),
            *proto_.mutable_graph()->add_node());
    }
    return *this;
  }
  std::string save(const Folder& folder) {
    proto_.add_opset_import()->set_version(17);
    proto_.mutable_graph()->add_output()->set_name(proto_.graph().node().rbegin()->output(0));
    return folder.write("m.onnx", proto_.SerializeAsString());
  }

 private:
  static void parse(const std::string& text, google::protobuf::Message& message) {
    ASSERT_TRUE(google::protobuf::TextFormat::ParseFromString(text, &message)) << text;
  }

  onnx::ModelProto proto_;
};

class Onnx : public testing::Test, protected Folder {
 protected:
  static std::vector<std::string> ops_of(const Workload& workload) {
    std::vector<std::string> ops;
    for (const Layer& layer : workload.layers) ops.push_back(layer.op);
    return ops;
  }
};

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

TEST_F(Onnx, AllUnsupportedOperatorsAreNamedAtOnceAndCanBeSkipped) {
  Model()
      .input("x", {"2", "3"})
      .ops("a = Sigmoid(x)\nb = Softmax(a)\nc = Elu(b)\ny = Add(b, c)")
      .save(*this);
  const Exit refused = packsim({"run", "m.onnx"});
  EXPECT_EQ(refused.status, 2);
  for (const char* part : {"Sigmoid: node 'a'", "Elu: node 'c'"})
    EXPECT_TRUE(contains(refused.err, part));
  EXPECT_TRUE(contains(packsim({"run", "m.onnx", "--skip-unsupported"}).out,
                       "not counted: 1 Elu, 1 Sigmoid"));
}

TEST_F(Onnx, ADecomposedEncoderBecomesRagged) {
  const std::string file = Model()
                               .input("x", {"b", "s", "8"})
                               .constant("w", {8, 8})
                               .constant("v", {8})
                               .constant("k", {}, "data_type: 1 float_data: 0.5")
                               .integers("first", {0})
                               .integers("two", {2})
                               .integers("heads", {2, 4})
                               .ops(R"(
      shape = Shape(x)
      front = Slice(shape, first, two)
      split = Concat(front, heads) {axis i: 0}
      p = MatMul(x, w)
      r = Reshape(p, split)
      q = Transpose(r) {perm ints: [0,2,1,3]}
      kt = Transpose(r) {perm ints: [0,2,3,1]}
      s = MatMul(q, kt)
      scaled = Div(s, k)
      weights = Softmax(scaled)
      mixed = MatMul(weights, q)
      back = Transpose(mixed) {perm ints: [0,2,1,3]}
      a = Reshape(back, shape)
      h = Add(a, x)
      mean = ReduceMean(h) {axes ints: [-1]}
      centred = Sub(h, mean)
      squares = Pow(centred, k)
      variance = ReduceMean(squares) {axes ints: [-1]}
      safe = Add(variance, k)
      deviation = Sqrt(safe)
      normal = Div(centred, deviation)
      gained = Mul(normal, v)
      n = Add(gained, v)
      inner = Div(n, k)
      curve = Erf(inner)
      gate = Add(curve, k)
      twice = Mul(n, gate)
      y = Mul(twice, k))")
                               .save(*this);
  const Workload workload = load_workload(file, {"lengths=[3,1,6]"});
  EXPECT_EQ(ops_of(workload), (std::vector<std::string>{"reshape", "linear", "linear", "linear",
                                                        "attention", "add", "layernorm", "gelu"}));
  EXPECT_EQ(checked(workload, tiny()).total.macs, 3 * 10 * 64 + 2 * 8 * (9 + 1 + 36));
  EXPECT_EQ(checked(load_workload(file, {"b=2", "s=5"}), tiny()).total.macs,
            3 * 10 * 64 + 2 * 8 * 50);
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
  Workload load(const std::string& lines) {
    return load_workload(
        Model()
            .input("free", {"1", "64"})
            .constant("stored", {1, 2}, "data_type: 3 int32_data: [1, 2]")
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
            .integers("pads", {0, 1, 0, -1})
            .ops(
                "x = DequantizeLinear(stored, one, zero)\nsame = DequantizeLinear(w, one, zero)\n" +
                lines)
            .save(*this));
  }
  std::vector<int> result(const std::string& lines) {
    const Workload workload = load(lines);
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
      y = QuantizeLinear(m, two, zero))");
  EXPECT_GE(std::ranges::min(squares), 0);
  EXPECT_GT(std::ranges::max(squares), 0);
}

TEST_F(QuantisedOnnx, WhatWouldChangeValuesUnseenIsRefused) {
  const std::string rest = "\ng = MatMul(p, same)\ny = QuantizeLinear(g, one, zero)";
  EXPECT_TRUE(contains(refusal([&] { load("p = Pad(x, pads)" + rest); }), "moves the elements"));
  EXPECT_TRUE(contains(
      refusal([&] {
        load("q = QuantizeLinear(real, one, zero)\np = DequantizeLinear(q, two, zero)" + rest);
      }),
      "another scale"));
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
  EXPECT_TRUE(contains(refusal([&] {
                         outputs({.source = model, .tensors = {{"x", RealTensor{{5, 5}, {1}}}}});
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
    if (name.find("argmax") != std::string::npos || name.find("pool_3d_") != std::string::npos) {
      EXPECT_TRUE(contains(refusal([&] { session().load_workload(request); }), "Pool "));
      continue;
    }
    const Workload workload = *session().load_workload(request);
    const Tensor output = checked(workload, tiny()).outputs.at(workload.layers.back().name);
    const onnx_import::Value expected = onnx_import::read_value(
        session().reader().files, test.path() / "test_data_set_0/output_0.pb");
    EXPECT_EQ(output.shape(), expected.shape.value());
    if (expected.element == onnx_import::Element::real) continue;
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
