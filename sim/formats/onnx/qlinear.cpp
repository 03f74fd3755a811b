#include <utility>
#include "sim/formats/onnx/patterns.h"

namespace packsim::onnx_import {
namespace {

// Where a quantised operator has its operands. Each is followed by its scale and zero point.
struct Form {
  const char* plain;
  std::vector<std::size_t> operands;
  std::size_t output_scale;
  std::size_t bias = 0;  // none if 0
};

class Expansion {
 public:
  Expansion(Graph& graph, Op op) : graph_(graph), op_(std::move(op)), plain_(op_) {
    plain_.inputs.clear();
  }

  void scaled(const Form& form) {
    plain_.type = form.plain;
    for (const std::size_t i : form.operands) dequantise(input(i), input(i + 1), input(i + 2));
    if (form.bias != 0) plain_.inputs.push_back(input(form.bias));
    plain_.outputs = {op_.outputs[0] + " (real)"};
    graph_.ops.push_back(plain_);
    graph_.ops.push_back(
        {"QuantizeLinear",
         op_.name,
         {plain_.outputs[0], input(form.output_scale), input(form.output_scale + 1)},
         op_.outputs});
  }

  void integer(const char* plain) {
    plain_.type = plain;
    plain_.attributes["sums"] = {{1}};
    graph_.values["(one)"] = {Shape{}, Element::real, [] { return Numbers{1}; }, true};
    for (const std::size_t i : {0, 1}) dequantise(input(i), "(one)", input(i + 2));
    graph_.ops.push_back(plain_);
  }

 private:
  std::string input(std::size_t i) const { return op_.has_input(i) ? op_.inputs[i] : ""; }

  void dequantise(const std::string& x, const std::string& scale, const std::string& zero_point) {
    const bool by_column =
        plain_.type == "MatMul" || (plain_.type == "Gemm" && op_.integer("transB", 0) == 0);
    plain_.inputs.push_back(op_.outputs[0] + " (operand " + std::to_string(plain_.inputs.size()) +
                            ")");
    graph_.ops.push_back({"DequantizeLinear",
                          op_.name,
                          {x, scale, zero_point},
                          {plain_.inputs.back()},
                          {{"axis", {{by_column ? -1.0 : 0.0}}}}});
  }

  Graph& graph_;
  Op op_;
  Op plain_;
};

}  // namespace

bool expand_quantised(Graph& graph) {
  // All but the first two are ONNX Runtime's.
  static const std::map<std::string, Form> kForms{
      {"QLinearConv", {"Conv", {0, 3}, 6, 8}},
      {"QLinearMatMul", {"MatMul", {0, 3}, 6}},
      {"QGemm", {"Gemm", {0, 3}, 7, 6}},
      {"QLinearAdd", {"Add", {0, 3}, 6}},
      {"QLinearMul", {"Mul", {0, 3}, 6}},
      {"QLinearAveragePool", {"AveragePool", {0}, 3}},
      {"QLinearGlobalAveragePool", {"GlobalAveragePool", {0}, 3}}};
  for (const Op& op : std::exchange(graph.ops, {})) {
    if (kForms.contains(op.type)) {
      Expansion(graph, op).scaled(kForms.at(op.type));
    } else if (op.is({"ConvInteger", "MatMulInteger"})) {
      Expansion(graph, op).integer(op.type == "ConvInteger" ? "Conv" : "MatMul");
    } else {
      graph.ops.push_back(op);
    }
  }
  return std::ranges::any_of(graph.ops, [](const Op& op) {
    return op.is({"QuantizeLinear", "DequantizeLinear"});
  });
}

}  // namespace packsim::onnx_import
