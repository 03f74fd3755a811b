#include "sim/formats/onnx/patterns.h"

#include <set>

#include "sim/formats/onnx/shapes.h"

namespace packsim::onnx_import {
namespace {

// Matches backwards from an operator, through the graph as it was read.
class Matcher {
 public:
  explicit Matcher(Graph& graph) : graph_(graph), read_(graph.ops) {
    for (const Op& op : read_) {
      const auto known = [&](const std::string& name) {
        return name.empty() || graph.values.at(name).shape;
      };
      if (std::ranges::all_of(op.inputs, known) && known(op.outputs[0])) {
        for (const std::string& output : op.outputs) makers_[output] = &op;
      }
    }
  }

  void rewrite(bool quantised) {
    graph_.ops.clear();
    for (const Op& op : read_) {
      bool matched = false;
      graph_.guard(op, [&] {
        try {
          if (&maker(op.outputs[0]) == &op)
            matched = layer_norm(op) || gelu(op, quantised) ||
                      (!quantised && (lookup(op) || attention(op)));
        } catch (const Unsupported&) {
          // The operator that has the problem is refused in its own turn.
        }
      });
      if (!matched) graph_.ops.push_back(op);
    }
  }

 private:
  const Op& maker(const std::string& name) const {
    static const Op kNone;
    const auto found = makers_.find(name);
    return found != makers_.end() && !constant(name) ? *found->second : kNone;
  }
  const Op& maker(const Op& op, std::size_t i) const {
    return maker(op.has_input(i) ? op.inputs[i] : "");
  }
  bool constant(const std::string& name) const { return graph_.values.at(name).constant; }
  bool scalar(const std::string& name) const {
    return constant(name) && element_count(shape(name)) == 1;
  }
  const Shape& shape(const std::string& name) const { return graph_.values.at(name).shape.value(); }
  // The input of a binary operator that is no constant.
  const std::string& variable(const Op& op) const {
    return op.inputs.at(constant(op.inputs.at(0)) ? 1 : 0);
  }
  const std::string& fixed(const Op& op) const {
    return op.inputs.at(constant(op.inputs.at(0)) ? 0 : 1);
  }

  // Back through scalar factors, and through these operators.
  std::string behind(std::string name, std::initializer_list<std::string_view> types = {}) const {
    for (;;) {
      const Op& op = maker(name);
      if (op.is({"Mul", "Div"}) && scalar(fixed(op))) {
        name = variable(op);
      } else if (op.is(types) || op.is({"Cast", "Identity", "Dropout"})) {
        name = op.inputs.at(0);
      } else {
        return name;
      }
    }
  }

  bool replace(const Op& op, const char* type, std::vector<std::string> inputs,
               std::map<std::string, Attribute> attributes = {}) {
    graph_.ops.push_back({type, op.name, std::move(inputs), op.outputs, std::move(attributes)});
    return true;
  }

  bool is_row_mean(const Op& op) const {
    if (op.type != "ReduceMean") return false;
    const std::vector<bool> axes = reduced_axes(graph_, op);
    return std::ranges::count(axes, true) == 1 && axes.back();
  }

  // (x - mean(x)) / sqrt(mean((x - mean(x))^2) + epsilon)
  bool layer_norm(const Op& op) {
    const Op& centred = maker(op, 0);
    const Op& sum = maker(maker(op, 1), 0);
    if (op.type != "Div" || centred.type != "Sub" || maker(op, 1).type != "Sqrt" ||
        sum.type != "Add" || !scalar(fixed(sum)))
      return false;
    const Op& variance = maker(variable(sum));
    const Op& squares = maker(variance, 0);
    const std::string& x = centred.inputs.at(0);
    if (!is_row_mean(variance) || !is_row_mean(maker(centred, 1)) ||
        maker(centred, 1).inputs[0] != x || !squares.is({"Pow", "Mul"}) ||
        maker(behind(squares.inputs.at(0))).inputs != centred.inputs)
      return false;
    return replace(op, "LayerNormalization", {x},
                   {{"epsilon", {graph_.values.at(fixed(sum)).numbers()}}});
  }

  // x (1 + erf(x / sqrt 2)) / 2, or its tanh form, with the half anywhere. A float model keeps no
  // scalar factor, but a quantised one would need its place, and so is left alone.
  bool gelu(const Op& op, bool quantised) {
    if (op.type != "Mul" || quantised) return false;
    for (const std::size_t side : {0, 1}) {
      const std::string x = behind(op.inputs.at(side));
      const Op& sum = maker(behind(op.inputs.at(1 - side)));
      if (sum.type != "Add" || !scalar(fixed(sum))) continue;
      const Op& curve = maker(variable(sum));
      if (!curve.is({"Erf", "Tanh"})) continue;
      const std::string inner = behind(curve.inputs.at(0));
      if (curve.type == "Erf" ? inner == x : std::ranges::count(maker(inner).inputs, x) > 0)
        return replace(op, "Gelu", {x});
    }
    return false;
  }

  bool lookup(const Op& op) {
    return op.type == "Gather" && constant(op.inputs.at(0)) &&
           graph_.input(op, 0).element == Element::real && replace(op, "Lookup", {});
  }

  struct Projection {
    const Op* product = nullptr;
    bool bias = false;
  };
  // The linear layer that Q, K or V is cut from.
  Projection projection_of(const std::string& name) const {
    const Op* op = &maker(
        behind(name, {"Reshape", "Transpose", "Squeeze", "Unsqueeze", "Gather", "Slice", "Split"}));
    const bool added = op->type == "Add" && constant(fixed(*op));
    if (added) op = &maker(behind(variable(*op), {"Reshape"}));
    if (!op->is({"MatMul", "Gemm"}) || !constant(op->inputs.at(1)) || op->integer("transA", 0) != 0)
      return {};
    return {op, added || op->has_input(2)};
  }

  // Whether a constant mask treats a later key otherwise than the query's own.
  bool hides_the_future(const std::string& mask) const {
    const Shape& sizes = shape(mask);
    if (!constant(mask) || sizes.size() < 2 || sizes.back() < 2 ||
        sizes[sizes.size() - 2] != sizes.back())
      return false;
    const Numbers numbers = graph_.values.at(mask).numbers();
    return numbers.at(1) != numbers.at(0) && numbers.at(sizes.back()) == numbers.at(0);
  }

  // The product behind a softmax's input, through up to `masks` masks.
  const Op* scores_of(const std::string& name, int masks, bool& causal) const {
    const Op& op = maker(behind(name, {"Reshape"}));
    if (op.type == "MatMul") return &op;
    for (std::size_t i = 0; i < op.inputs.size() && masks > 0 && op.is({"Add", "Where"}); ++i) {
      if (const Op* product = scores_of(op.inputs[i], masks - 1, causal)) {
        for (const std::string& other : op.inputs) causal = causal || hides_the_future(other);
        return product;
      }
    }
    return nullptr;
  }

  bool attention(const Op& op) {
    if (op.type != "MatMul") return false;
    const Op* softmax = &maker(behind(op.inputs.at(0), {"Reshape"}));
    // An exporter's guard against rows that are all masked.
    if (softmax->type == "Where") softmax = &maker(*softmax, 2);
    bool causal = false;
    const Op* scores =
        softmax->type == "Softmax" ? scores_of(softmax->inputs.at(0), 3, causal) : nullptr;
    if (scores == nullptr) return false;
    const std::array operands{scores->inputs.at(0), scores->inputs.at(1), op.inputs.at(1)};
    const Shape& q = shape(operands[0]);
    const Index count = element_count(q);
    if (q.size() < 2 || count == 0 || shape(operands[1]).back() != q[q.size() - 2]) return false;
    std::array<Projection, 3> parts;
    Index tokens = 0;
    for (std::size_t i = 0; i < 3; ++i) {
      parts[i] = projection_of(operands[i]);
      if (parts[i].product == nullptr || element_count(shape(operands[i])) != count) return false;
      const Shape& x = shape(parts[i].product->inputs[0]);
      const Index rows = element_count(x) / std::max<Index>(x.at(x.size() - 1), 1);
      if (rows == 0 || (i > 0 && rows != tokens)) return false;
      tokens = rows;
    }
    const Index hidden = count / tokens;
    if (tokens % q[q.size() - 2] != 0 || hidden * tokens != count || hidden % q.back() != 0)
      return false;

    std::vector<std::string> inputs;
    for (std::size_t i = 0; i < 3; ++i) {
      inputs.push_back(op.outputs[0] + " (" + "qkv"[i] + ")");
      graph_.values[inputs.back()] = {Shape{tokens, hidden}};
      graph_.ops.push_back({"Projection",
                            op.name + "." + "qkv" [i],
                            { parts[i].product->inputs[0] },
                            {inputs.back()},
                            {{"bias", {{parts[i].bias ? 1.0 : 0.0}}}}});
    }
    const auto number = [](Index n) { return Attribute{{static_cast<double>(n)}}; };
    return replace(op, "SelfAttention", inputs,
                   {{"heads", number(hidden / q.back())},
                    {"length", number(q[q.size() - 2])},
                    {"causal", number(causal ? 1 : 0)}});
  }

  Graph& graph_;
  const std::vector<Op> read_;
  std::map<std::string, const Op*> makers_;  // whose shapes are all known
};

void remove_dead(Graph& graph) {
  std::set<std::string> needed(graph.outputs.begin(), graph.outputs.end());
  std::vector<Op> live;
  for (auto op = graph.ops.rbegin(); op != graph.ops.rend(); ++op) {
    const auto wanted = [&](const std::string& name) {
      return !name.empty() && needed.contains(name) && !graph.values.at(name).constant;
    };
    if (std::ranges::none_of(op->outputs, wanted)) continue;
    needed.insert(op->inputs.begin(), op->inputs.end());
    live.push_back(std::move(*op));
  }
  graph.ops.assign(std::make_move_iterator(live.rbegin()), std::make_move_iterator(live.rend()));
}

}  // namespace

void recognise_patterns(Graph& graph, bool quantised) {
  Matcher(graph).rewrite(quantised);
  remove_dead(graph);
}

}  // namespace packsim::onnx_import
