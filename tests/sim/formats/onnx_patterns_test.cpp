// Nodes are fused only where all operands and attributes fit.
#include "tests/support/onnx_model.h"

namespace packsim {
namespace {

class OnnxPatterns : public Onnx {
 protected:
  // x is [b,s,8], and two heads attend to it. `mask` makes `masked` of `scaled`.
  static Model attention(const std::string& b, const std::string& s, const std::string& mask) {
    Model model;
    model.input("x", {b, s, "8"}).constant("w", {8, 8}).constant("v", {8}).scalar("two", 2);
    model.integers("first", {0}).integers("second", {2}).integers("heads", {2, 4});
    return model.ops(R"(
      shape = Shape(x)
      front = Slice(shape, first, second)
      split = Concat(front, heads) {axis i: 0})" +
                     attention_of("x", mask));
  }

  // Its result is `in` with "_a" appended.
  static std::string attention_of(const std::string& in, const std::string& mask) {
    return fmt::format(R"(
      {0}_q = MatMul({0}, w)
      {0}_k = MatMul({0}, w)
      {0}_v = MatMul({0}, w)
      {0}_qr = Reshape({0}_q, split)
      {0}_kr = Reshape({0}_k, split)
      {0}_vr = Reshape({0}_v, split)
      {0}_qt = Transpose({0}_qr) {{perm ints: [0,2,1,3]}}
      {0}_kt = Transpose({0}_kr) {{perm ints: [0,2,3,1]}}
      {0}_vt = Transpose({0}_vr) {{perm ints: [0,2,1,3]}}
      {0}_s = MatMul({0}_qt, {0}_kt)
      {0}_scaled = Div({0}_s, two)
      {0}_masked = {1}
      {0}_shares = Softmax({0}_masked)
      {0}_mixed = MatMul({0}_shares, {0}_vt)
      {0}_back = Transpose({0}_mixed) {{perm ints: [0,2,1,3]}}
      {0}_a = Reshape({0}_back, shape)
)",
                       in, mask.empty() ? "Identity(" + in + "_scaled)" : mask);
  }

  static std::string norm_of(const std::string& in, const std::string& power) {
    return fmt::format(R"(
      mean = ReduceMean({0}) {{axes ints: [-1]}}
      centred = Sub({0}, mean)
      squares = Pow(centred, {1})
      variance = ReduceMean(squares) {{axes ints: [-1]}}
      safe = Add(variance, small)
      deviation = Sqrt(safe)
      normal = Div(centred, deviation)
      gained = Mul(normal, v)
      n = Add(gained, v)
)",
                       in, power);
  }

  static bool has(const Workload& workload, const std::string& op) {
    return std::ranges::count(ops_of(workload), op) > 0;
  }
};

TEST_F(OnnxPatterns, ADecomposedEncoderBecomesRagged) {
  Model model = attention("b", "s", "");
  model.scalar("small", 1e-5).scalar("root", 1.41421356).scalar("one", 1).scalar("half", 0.5);
  const std::string file = model
                               .ops("h = Add(x_a, x)" + norm_of("h", "two") + R"(
      inner = Div(n, root)
      curve = Erf(inner)
      gate = Add(curve, one)
      twice = Mul(n, gate)
      y = Mul(twice, half))")
                               .save(*this);
  const Workload workload = load_workload(file, {"lengths=[3,1,6]"});
  EXPECT_EQ(ops_of(workload), (Words{"reshape", "linear", "linear", "linear", "attention", "add",
                                     "layernorm", "gelu"}));
  EXPECT_EQ(checked(workload, tiny()).total.macs, 3 * 10 * 64 + 2 * 8 * (9 + 1 + 36));
  EXPECT_EQ(checked(load_workload(file, {"b=2", "s=5"}), tiny()).total.macs,
            3 * 10 * 64 + 2 * 8 * 50);
}

TEST_F(OnnxPatterns, AttentionCanFollowAttentionAndALinearLayer) {
  const Workload workload =
      load(attention("2", "5", "").ops("h = MatMul(x_a, w)" + attention_of("h", "")));
  EXPECT_EQ(std::ranges::count(ops_of(workload), "attention"), 2);
  EXPECT_EQ(checked(workload, tiny()).total.macs, 7 * 10 * 64 + 2 * 2 * 8 * 50);
}

TEST_F(OnnxPatterns, OnlyAMaskOfTheWholeUpperTriangleIsCausal) {
  const auto macs_with = [&](const std::string& mask) {
    Model model = attention("1", "2", "Add(x_scaled, mask)");
    model.constant("mask", {2, 2}, "data_type: 1 float_data: " + mask);
    return checked(load(model), tiny()).total.macs - Index{3} * 2 * 64;
  };
  EXPECT_EQ(macs_with("[0, -1e9, 0, 0]"), 2 * 8 * 3);
  EXPECT_EQ(macs_with("[0, -1e9, 0, -1e9]"), 2 * 8 * 4);
  EXPECT_EQ(macs_with("[0, -3, 0, 0]"), 2 * 8 * 4);
}

TEST_F(OnnxPatterns, ATermThatIsComputedIsNoMask) {
  const Workload workload = load(attention("1", "4", "Add(x_scaled, relative)")
                                     .constant("positions", {4, 4})
                                     .ops("relative = MatMul(x_qt, positions)\ny = Relu(x_a)"));
  EXPECT_FALSE(has(workload, "attention"));
  EXPECT_EQ(checked(workload, tiny()).total.macs, 3 * 4 * 64 + 3 * 8 * 16);
}

TEST_F(OnnxPatterns, ANormNeedsASquare) {
  Model model;
  model.input("x", {"3", "8"}).constant("v", {8}).scalar("small", 1e-5);
  model.scalar("two", 2).scalar("four", 4);
  EXPECT_EQ(ops_of(load(Model(model).ops(norm_of("x", "two")))), Words{"layernorm"});
  EXPECT_FALSE(has(load(Model(model).ops(norm_of("x", "four"))), "layernorm"));
}

TEST_F(OnnxPatterns, AChainOfFunctionsAndAPadJoinTheirConvolution) {
  const Workload workload = load(Model()
                                     .input("x", {"1", "4", "6", "6"})
                                     .constant("w", {4, 4, 3, 3})
                                     .integers("pads", {0, 0, 1, 1, 0, 0, 1, 1})
                                     .ops(R"(
      a = Conv(x, w)
      s = Sigmoid(a)
      b = Mul(a, s)
      p = Pad(b, pads)
      c = Conv(p, w)
      t = Tanh(c)
      y = Abs(t))"));
  ASSERT_EQ(ops_of(workload), (Words{"conv", "conv"}));
  EXPECT_EQ(workload.steps[0].activation, Activation::silu);
  EXPECT_EQ(workload.steps[1].activation, Activation::table);
  EXPECT_EQ(checked(workload, tiny()).total.macs, 2 * 16 * 4 * 36);
}

TEST_F(OnnxPatterns, ChannelsLastNeedsNoTransposeBetweenConvolutions) {
  const Workload workload = load(Model()
                                     .input("x", {"1", "6", "6", "4"})
                                     .constant("w", {4, 4, 1, 1})
                                     .constant("v", {4})
                                     .ops(R"(
      a = Transpose(x) {perm ints: [0,3,1,2]}
      b = Conv(a, w)
      c = Transpose(b) {perm ints: [0,2,3,1]}
      d = Relu(c)
      e = Transpose(d) {perm ints: [0,3,1,2]}
      y = Conv(e, w))"));
  EXPECT_EQ(ops_of(workload), (Words{"transpose", "conv", "conv"}));
}

TEST_F(OnnxPatterns, ATransposeStaysWhereItsInputIsNeededAsItIs) {
  const Workload workload = load(Model()
                                     .input("x", {"1", "6", "6", "4"})
                                     .constant("w", {4, 4, 1, 1})
                                     .ops(R"(
      a = Transpose(x) {perm ints: [0,3,1,2]}
      b = Tanh(a)
      c = Conv(b, w)
      y = Transpose(b) {perm ints: [0,2,3,1]})")
                                     .output("c"));
  EXPECT_EQ(ops_of(workload), (Words{"transpose", "tanh", "conv", "transpose"}));
}

TEST_F(OnnxPatterns, OnGeneratedValuesGeluByTanhIsGelu) {
  Model model = Model().input("x", {"2", "4"}).constant("w", {4, 4});
  model.scalar("three", 3).scalar("k", 0.044715).scalar("root", 0.79788456);
  model.scalar("one", 1).scalar("half", 0.5).ops(R"(
      a = MatMul(x, w)
      cube = Pow(a, three)
      bend = Mul(cube, k)
      sum = Add(a, bend)
      inner = Mul(sum, root)
      curve = Tanh(inner)
      gate = Add(curve, one)
      halved = Mul(a, half)
      y = Mul(halved, gate))");
  EXPECT_EQ(load(model).steps.back().activation, Activation::gelu);
}

}  // namespace
}  // namespace packsim
