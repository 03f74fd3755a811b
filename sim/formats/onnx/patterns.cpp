#include "sim/formats/onnx/patterns.h"

#include <cmath>
#include <set>
#include <utility>

#include "sim/formats/onnx/attributes.h"
#include "sim/formats/onnx/operators.h"

namespace packsim::onnx_import {
namespace {

// Calls match(one operand, the other) both ways round, until it returns true.
bool either_way(const Op& op,
                const std::function<bool(const std::string&, const std::string&)>& match) {
  return op.inputs.size() == 2 &&
         (match(op.inputs[0], op.inputs[1]) || match(op.inputs[1], op.inputs[0]));
}

// What the value is one over the root of; empty if it is not.
std::string under_inverse_root(const Graph& graph, const std::string& value) {
  const Op& op = node_behind(graph, value);
  if (op.type == "Pow" && graph.scalar(op.inputs.at(1)) == -0.5) return op.inputs[0];
  const bool inverts =
      op.type == "Reciprocal" || (op.type == "Div" && graph.scalar(op.inputs[0]) == 1);
  if (!inverts || node_behind(graph, op.inputs.back()).type != "Sqrt") return "";
  return graph.maker(op.inputs.back()).inputs[0];
}

// x / sqrt(mean(x^2) + epsilon), where `radicand` is that sum. x may be a tensor less its mean.
bool define_norm(Rewriter& r, const Op& op, const std::string& x, const std::string& radicand) {
  const Graph& graph = r.graph();
  const Op& sum = node_behind(graph, radicand);
  return sum.type == "Add" &&
         either_way(sum, [&](const std::string& variance, const std::string& constant) {
           const Op& mean = node_behind(graph, variance);
           const double epsilon = graph.scalar(constant).value_or(-1);
           if (mean.type != "ReduceMean" || !mean.flag("keepdims", true) ||
               !(epsilon >= 0 && epsilon <= 1e6))
             return false;
           const Op& square = node_behind(graph, mean.inputs[0]);
           const bool squares = (square.type == "Pow" && graph.scalar(square.inputs.at(1)) == 2) ||
                                (square.type == "Mul" && square.inputs[0] == square.inputs.at(1));
           const Op& centring = node_behind(graph, x);
           const auto is_x = [&](const std::string& value) {
             return value == x || (centring.type == "Sub" && graph.maker(value).type == "Sub" &&
                                   graph.maker(value).inputs == centring.inputs);
           };
           if (!squares || !is_x(square.inputs[0]) || graph.output_shape(op) != r.shape(x) ||
               graph.shape(mean, 0) != r.shape(x))
             return false;
           const std::vector<bool> along = reduced_axes(graph, mean);
           const Op& centre =
               node_behind(graph, centring.type == "Sub" ? centring.inputs.at(1) : "");
           const bool centred = centre.type == "ReduceMean" && centre.flag("keepdims", true) &&
                                centre.inputs[0] == centring.inputs[0] &&
                                reduced_axes(graph, centre) == along;
           const Shape order = with_last(along);
           const Index reduced = std::ranges::count(along, true);
           if (reduced == 0) return false;
           const std::string norm =
               r.op(centred ? "LayerNormalization" : "RMSNormalization",
                    {r.transpose(centred ? centring.inputs[0] : x, order)},
                    {{"axis", Attribute::of(-reduced)}, {"epsilon", Attribute::of(epsilon)}});
           return r.define(op, r.transpose(norm, inverse_of(order)));
         });
}

bool decomposed_norm(Rewriter& r, const Op& op) {
  if (op.type == "Div") {
    const Op& root = node_behind(r.graph(), op.inputs.at(1));
    return root.type == "Sqrt" && define_norm(r, op, op.inputs[0], root.inputs[0]);
  }
  return op.type == "Mul" && either_way(op, [&](const std::string& x, const std::string& factor) {
           return define_norm(r, op, x, under_inverse_root(r.graph(), factor));
         });
}

// The operand of a reduction of this type that keeps its axes; empty if the value is none.
std::string reduced_by(const Graph& graph, const std::string& value, std::string_view type) {
  const Op& op = node_behind(graph, value);
  return op.type == type && op.flag("keepdims", true) ? op.inputs[0] : "";
}

// exp(z) / sum(exp(z)), or z - log(sum(exp(z))), where z may be a tensor less its maximum.
bool decomposed_softmax(Rewriter& r, const Op& op) {
  const Graph& graph = r.graph();
  if (!op.is({"Div", "Sub"})) return false;
  const bool log = op.type == "Sub";
  if (log && node_behind(graph, op.inputs.at(1)).type != "Log") return false;
  const std::string& total = log ? graph.maker(op.inputs[1]).inputs[0] : op.inputs.at(1);
  const std::string powers = reduced_by(graph, total, "ReduceSum");
  const Op& exponential = node_behind(graph, powers);
  if (exponential.type != "Exp" || op.inputs[0] != (log ? exponential.inputs[0] : powers))
    return false;
  const std::vector<bool> along = reduced_axes(graph, graph.maker(total));
  if (std::ranges::count(along, true) != 1) return false;
  const Op& lowering = node_behind(graph, exponential.inputs[0]);
  const bool lowered =
      lowering.type == "Sub" &&
      reduced_by(graph, lowering.inputs.at(1), "ReduceMax") == lowering.inputs[0] &&
      reduced_axes(graph, graph.maker(lowering.inputs[1])) == along;
  // Older opsets mean other rows by any axis but the last.
  Shape order = all_axes(along.size());
  Index axis = std::ranges::find(along, true) - along.begin();
  if (graph.opset < 13) std::swap(order[std::exchange(axis, -1)], order.back());
  const std::string x = r.transpose((lowered ? lowering : exponential).inputs[0], order);
  return r.define(
      op, r.transpose(r.op(log ? "LogSoftmax" : "Softmax", {x}, {{"axis", Attribute::of(axis)}}),
                      order));
}

// PyTorch's group norm: an instance norm between two reshapes.
bool grouped_norm(Rewriter& r, const Op& op) {
  const Graph& graph = r.graph();
  const Op& norm = node_behind(graph, op.type == "Reshape" ? op.inputs[0] : "");
  if (norm.type != "GroupNormalization" || r.readers(op.inputs[0]) != 1) return false;
  const Op& grouping = node_behind(graph, norm.inputs[0]);
  const Shape& shape = graph.output_shape(op);
  const Shape& grouped = graph.output_shape(norm);
  if (grouping.type != "Reshape" || graph.shape(grouping, 0) != shape || shape.size() < 2 ||
      grouped[0] != shape[0] || grouped[1] != norm.integer("num_groups", 0) ||
      shape[1] % grouped[1] != 0)
    return false;
  return r.define(op,
                  r.like(norm, {grouping.inputs[0], norm.input_or_none(1), norm.input_or_none(2)}));
}

// Whether the value is this half of the last axis of x.
bool is_half_of(const Graph& graph, const std::string& value, const std::string& x, Index which) {
  const Op& slice = node_behind(graph, value);
  if (slice.type != "Slice" || slice.inputs[0] != x) return false;
  Shape half = graph.shape(x);
  half.back() /= 2;
  const std::vector<AxisCut> cuts = cuts_of(graph, slice);
  return graph.shape(value) == half && cuts.back().first == which * half.back() &&
         std::ranges::all_of(cuts, [](const AxisCut& cut) { return cut.step == 1; });
}

bool has_equal_halves(const Value& table, Index length) {
  if (is_data(table) || !table.numbers || table.shape.value().empty() ||
      table.shape.value().back() != length)
    return false;
  const Numbers numbers = table.numbers();
  for (auto row = numbers.begin(); row != numbers.end(); row += length) {
    if (!std::equal(row, row + length / 2, row + length / 2)) return false;
  }
  return true;
}

// x * cos + (-second half of x, first half) * sin
bool half_rotation(Rewriter& r, const Op& op) {
  const Graph& graph = r.graph();
  return op.type == "Add" &&
         either_way(op, [&](const std::string& straight, const std::string& across) {
           if (node_behind(graph, straight).type != "Mul" ||
               node_behind(graph, across).type != "Mul")
             return false;
           return either_way(graph.maker(straight), [&](const std::string& x,
                                                        const std::string& cosines) {
             return either_way(graph.maker(across), [&](const std::string& swapped,
                                                        const std::string& sines) {
               const Op& halves = node_behind(graph, swapped);
               const Shape& shape = r.shape(x);
               if (halves.type != "Concat" || halves.inputs.size() != 2 || shape.empty() ||
                   r.shape(swapped) != shape || graph.output_shape(op) != shape)
                 return false;
               const Op& negation = node_behind(graph, halves.inputs[0]);
               if (negation.type != "Neg" || !is_half_of(graph, negation.inputs[0], x, 1) ||
                   !is_half_of(graph, halves.inputs[1], x, 0) ||
                   r.shape(cosines) != r.shape(sines) ||
                   !has_equal_halves(r.value(cosines), shape.back()) ||
                   !has_equal_halves(r.value(sines), shape.back()))
                 return false;
               const Range half{0, shape.back() / 2};
               return r.define(
                   op,
                   r.op("packsim.Rotary",
                        {x, r.concat({r.slice(cosines, -1, half), r.slice(sines, -1, half)}, -1)}));
             });
           });
         });
}

// A Pad whose value is what its reader pads with anyway, perhaps before quantisers.
bool fold_padding(Rewriter& r, const Op& op) {
  const Graph& graph = r.graph();
  if (!op.is({"Conv", "AveragePool", "MaxPool"}) || op.has_output(1) || op.flag("ceil_mode"))
    return false;
  if (auto_pad_of(op).starts_with("SAME")) return false;
  std::vector<Op> between;  // from the Pad on
  std::string x = op.inputs[0];
  for (; quantization_of(graph, node_behind(graph, x)); x = between.front().inputs[0])
    between.insert(between.begin(), graph.maker(x));
  const Op& padding = node_behind(graph, x);
  if (padding.type != "Pad") return false;
  const Pad pad = pad_of(graph, padding);
  Numbers value{pad.value};
  for (const Op& step : between) {
    value = on_each(find_operator(step.type)->scalar, step, graph.output(step).element,
                    {value, graph.input(step, 1).numbers(),
                     step.has_input(2) ? graph.input(step, 2).numbers() : Numbers()},
                    1);
  }
  const std::size_t rank = pad.pads.size() / 2;
  Shape pads = op.integers("pads", Shape(2 * (rank - 2)));
  const bool counts =
      op.type != "AveragePool" || op.flag("count_include_pad") || pads == Shape(pads.size());
  const bool same_value = op.type == "MaxPool" ? value[0] < -1e30 : value[0] == 0;
  if (pad.mode != Pad::Mode::constant || !counts || !same_value) return false;
  for (std::size_t i = 0; i < pad.pads.size(); ++i) {
    if (i % rank < 2 && pad.pads[i] != 0) return false;
    if (i % rank < 2) continue;
    const Index both = pads.at(i / rank * (rank - 2) + i % rank - 2) += pad.pads[i];
    if (op.type != "Conv" && both >= op.integers("kernel_shape").at(i % rank - 2)) return false;
  }
  Op reader = op;
  reader.inputs[0] = padding.inputs[0];
  for (Op step : between) {
    step.inputs[0] = reader.inputs[0];
    reader.inputs[0] = r.like(step, step.inputs);
  }
  reader.attributes.erase("auto_pad");
  reader.attributes["pads"] = Attribute::of(pads);
  if (op.type == "AveragePool") reader.attributes["count_include_pad"] = Attribute::of(1.0);
  return r.define(op, r.like(reader, reader.inputs));
}

// A Where is each branch times 1 or 0, and their sum; unless all its data follows from one tensor,
// and so a table can do it.
class SelectionByArithmetic {
 public:
  explicit SelectionByArithmetic(Rewriter& r) : r_(r) {}

  bool operator()(const Op& op) {
    const OperatorRow* row = find_operator(op.type);
    if (row == nullptr || row->scalar == nullptr) return false;
    std::set<std::string> roots;
    for (const std::string& input : op.inputs) {
      if (!input.empty() && !r_.graph().scalar(input))
        roots.insert(roots_.contains(input) ? roots_.at(input) : input);
    }
    if (roots.size() == 1) roots_[op.outputs[0]] = *roots.begin();
    if (op.type != "Where" || roots.size() == 1) return false;
    const std::string sum = r_.plus(term(op, 1), term(op, 2));
    return r_.define(op, r_.cast(sum, r_.graph().output(op).element));
  }

 private:
  std::string term(const Op& op, std::size_t branch) {
    const auto only_there = [&](const std::string& value) {
      const std::string zero = r_.scalar(0);
      return r_.op("Where", {op.inputs[0], branch == 1 ? value : zero, branch == 1 ? zero : value});
    };
    const std::string x = r_.cast(op.inputs.at(branch), Element::float32);
    const bool no_data = !is_data(r_.value(x)) && !is_data(r_.value(op.inputs[0]));
    return no_data || r_.graph().scalar(x) ? only_there(x)
                                           : r_.op("Mul", {x, only_there(r_.scalar(1))});
  }

  Rewriter& r_;
  std::map<std::string, std::string> roots_;
};

// The masks that are added to a softmax's input need not be infinite, and then int32 holds the sum.
std::string with_bounded_masks(Rewriter& r, const std::string& scores, int depth) {
  Graph& graph = r.graph();
  const Op op = node_behind(graph, scores);
  if (!op.is({"Add", "Reshape"}) || depth == 0 || r.readers(scores) != 1) return scores;
  std::vector<std::string> inputs = op.inputs;
  for (std::string& input : std::span(inputs).first(data_inputs(op))) {
    const Value& value = r.value(input);
    if (is_data(value) || !value.has_numbers()) {
      input = with_bounded_masks(r, input, depth - 1);
      continue;
    }
    const Numbers mask = value.numbers();
    if (mask.empty() || std::ranges::min(mask) >= 2 * kMasked) continue;
    // Floats lose the scores of a row that is all masked, or give NaN.
    const Index length = value.shape.value().empty() ? 1 : value.shape.value().back();
    for (auto row = mask.begin(); row != mask.end(); row += length) {
      if (*std::max_element(row, row + length) < 2 * kMasked)
        graph.departs(op, "a row that is masked throughout counts as not masked");
    }
    input = r.op("Max", {input, r.scalar(2 * kMasked)});
  }
  return inputs == op.inputs ? scores : r.like(op, inputs);
}

bool bound_masks(Rewriter& r, const Op& op) {
  if (op.type != "Softmax") return false;
  const std::string scores = with_bounded_masks(r, op.inputs[0], 4);
  return scores != op.inputs[0] && r.define(op, r.like(op, {scores}));
}

}  // namespace

void recognise_patterns(Rewriter& r, bool ragged) {
  r.rewrite([&](const Op& op) {
    return decomposed_norm(r, op) || decomposed_softmax(r, op) || grouped_norm(r, op) ||
           half_rotation(r, op) || fold_padding(r, op);
  });
  r.rewrite([&](const Op& op) { return absorb_affine(r, op); });
  if (!r.graph().keeps_values()) r.rewrite(AttentionPattern(r, ragged));
  // Transposes and reshapes that have become neighbours join as they are made again.
  r.rewrite([&](const Op& op) {
    return op.is({"Reshape", "Transpose"}) && r.define(op, r.like(op, op.inputs));
  });
  r.rewrite(TransposeCancelling(r));
  r.rewrite(SelectionByArithmetic(r));
  if (r.graph().keeps_values()) r.rewrite([&](const Op& op) { return bound_masks(r, op); });
}

}  // namespace packsim::onnx_import
