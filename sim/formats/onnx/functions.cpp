// The part of Draft that turns a function of one tensor into a layer.
#include <cmath>

#include "sim/formats/onnx/attributes.h"
#include "sim/formats/onnx/draft.h"
#include "sim/formats/onnx/function_forms.h"
#include "sim/formats/onnx/leaves.h"
#include "sim/formats/onnx/operators.h"

namespace packsim::onnx_import {
namespace {

// For data without a scale, which packsim expects to have a deviation near 1.
constexpr TableAxis kUsualAxis{1.0 / 16, 128, true};

bool is_stored_as_it_is(const Value& value) {
  return is_byte(value.element) || value.element == Element::boolean;
}

bool is_16_bit_quantiser(const Graph& graph, const Op& op) {
  const std::optional<Quantization> q = quantization_of(graph, op);
  return q && q->type == Type::int16;
}

bool has_a_table_entry_for_each(const Source& source) {
  return source.meaning && !source.has_16_bits();
}

TableAxis axis_over(const Quantization& wide) {
  const Quantization bytes = in_8_bits(wide);
  return {bytes.scale, bytes.zero_point - lowest(bytes.type), true};
}

// From the lowest stored value on.
Numbers all_values_of(const Quantization& q) {
  Numbers all;
  for (int stored = lowest(q.type); stored <= highest(q.type); ++stored)
    all.push_back(as_element(Element::float32, q.scale * (stored - q.zero_point)));
  return all;
}

bool lie_on(const Numbers& values, const Quantization& q) {
  return std::ranges::all_of(values, [&](double value) {
    const double stored = value / q.scale + q.zero_point;
    return std::abs(stored - std::nearbyint(stored)) < 1e-3 && stored > lowest(q.type) - 0.5 &&
           stored < highest(q.type) + 0.5;
  });
}

// That gives the stored values these meanings, from the lowest on.
std::optional<Quantization> as_meaning(const Numbers& values, Type type) {
  const auto zero = std::ranges::find(values, 0.0);
  if (zero == values.end()) return std::nullopt;
  const double scale = zero + 1 != values.end() ? zero[1] : -zero[-1];
  const Quantization q{type, scale,
                       static_cast<std::int32_t>(lowest(type) + (zero - values.begin()))};
  const auto is_close = [&](double a, double b) { return std::abs(a - b) < 1e-3 * scale; };
  return scale >= 1e-30 && scale <= 1e30 && std::ranges::equal(values, all_values_of(q), is_close)
             ? std::optional(q)
             : std::nullopt;
}

// Eight bits for these values, and whether they hold them exactly.
std::pair<Quantization, bool> grid_for(const Numbers& values, const Quantization& of_input) {
  if (lie_on(values, of_input)) return {of_input, true};
  double low = 0;
  double high = 0;
  for (const double value : values) {
    if (std::isfinite(value)) low = std::min(low, value);
    if (std::isfinite(value)) high = std::max(high, value);
  }
  const double scale = std::clamp((high - low) / 255, 1e-29, 1e29);
  const Quantization spanning{
      Type::int8, scale,
      static_cast<std::int32_t>(std::clamp(std::nearbyint(INT8_MIN - low / scale), -128.0, 127.0))};
  return {spanning, lie_on(values, spanning)};
}

bool needs_no_table_of_results(const Node& activation, bool wide) {
  const auto name = std::ranges::find(kActivationNames, activation.scalar);
  if (name == kActivationNames.end()) return false;
  const auto named = static_cast<Activation>(name - kActivationNames.begin());
  // The gate of hardswish has corners, which an interpolated table cuts.
  return !runs_as_table(named) || (wide && is_gated(named) && named != Activation::hardswish);
}

// One that needs no table, if it gives the table's values. Null stands for none at all.
std::optional<Node> as_plain_activation(const SampledFunction& table, const Quantization& output) {
  for (const Activation activation :
       {Activation::none, Activation::relu, Activation::relu6, Activation::gelu}) {
    const RealFunction function = function_of(activation, 0, 0);
    bool agrees = true;
    for (int i = 0; i < kTableEntries && agrees; ++i) {
      const double steps = std::clamp<double>(function(table.axis.input(i)) / output.scale,
                                              lowest(output.type) - output.zero_point,
                                              highest(output.type) - output.zero_point);
      agrees = std::abs(steps - table.values[i] / output.scale) < 0.5001;
    }
    if (agrees)
      return activation == Activation::none
                 ? Node()
                 : node_of(kActivationNames[static_cast<int>(activation)]);
  }
  return std::nullopt;
}

}  // namespace

// One number that is known before the run, and is no data.
bool Draft::is_setting(const Op& op, std::size_t input) const {
  if (!op.has_input(input) || (op.type == "Reshape" && input > 0)) return true;
  const Value& value = graph_.input(op, input);
  return value.has_numbers() && value.count() == 1 && (!is_data(value) || input >= data_inputs(op));
}

bool Draft::is_within_a_function(const Op& square) const {
  const auto goes_on = [&](const Op& reader) {
    const OperatorRow* row = find_operator(reader.type);
    if (row == nullptr || row->scalar == nullptr || reader.is({"Relu", "Clip"}) ||
        std::ranges::count(reader.inputs, square.outputs[0]) == 0)
      return false;
    for (std::size_t i = 0; i < reader.inputs.size(); ++i) {
      const std::string& input = reader.inputs[i];
      if (!is_setting(reader, i) && input != square.outputs[0] && input != square.inputs[0] &&
          !deferred_.contains(input))
        return false;
    }
    return true;
  };
  return deferred_.contains(square.inputs[0]) || std::ranges::any_of(graph_.ops, goes_on);
}

bool Draft::defer(const Op& op) {
  constexpr int kLongestChain = 300;
  // A tensor's sum with itself is a layer like any other sum, and so is its square, unless that is
  // part of a longer function.
  if (op.is({"Add", "Mul"}) && op.inputs[0] == op.inputs.at(1) &&
      (op.type == "Add" || wanted(op.outputs[0]) || !is_within_a_function(op)))
    return false;
  std::set<std::string> anchors;
  int depth = 1;
  for (std::size_t i = 0; i < op.inputs.size(); ++i) {
    if (is_setting(op, i)) continue;
    if (i >= data_inputs(op) || graph_.input(op, i).count() != graph_.output(op).count())
      return false;
    anchors.insert(anchor_of(op.inputs[i]));
    if (deferred_.contains(op.inputs[i]))
      depth = std::max(depth, deferred_.at(op.inputs[i]).depth + 1);
  }
  if (anchors.size() != 1) return false;
  if (depth > kLongestChain)
    throw Unsupported("at the end of a chain of over 300 elementwise nodes");
  const std::string& value = op.outputs[0];
  deferred_[value] = {*anchors.begin(), depth};
  // The first stated scale ends the layer before. What follows is a function of its 8 bits. 16 bits
  // are too many for a table of each, so what follows those is a function of the floats.
  if (is_16_bit_quantiser(graph_, op) ||
      (op.type == "QuantizeLinear" && quantization_of(graph_, op) &&
       !has_a_table_entry_for_each(source(*anchors.begin())))) {
    source(value);
    deferred_.erase(value);
  }
  return true;
}

void Draft::pass_over(const Op& op) {
  passed_over_.insert(op.outputs[0]);
  deferred_[op.outputs[0]] = {anchor_of(op.inputs[0])};
}

// A value between the anchor and this one that has a layer already, and that all of this one
// follows from. Otherwise the anchor.
std::string Draft::nearest_base(const std::string& value) const {
  std::set<std::string> bases;
  std::set<std::string> seen{value};
  for (std::vector<std::string> open{value}; !open.empty();) {
    const Op& op = graph_.maker(open.back());
    const bool only_first = passed_over_.contains(open.back());
    open.pop_back();
    for (std::size_t i = 0; i < (only_first ? 1 : op.inputs.size()); ++i) {
      const std::string& input = op.inputs[i];
      if ((!only_first && is_setting(op, i)) || !seen.insert(input).second) continue;
      const bool exact = !graph_.keeps_values() || is_byte(graph_.values.at(input).element);
      if (!deferred_.contains(input) || (exact && sources_.contains(input))) {
        bases.insert(input);
      } else {
        open.push_back(input);
      }
    }
  }
  return bases.size() == 1 ? *bases.begin() : anchor_of(value);
}

Numbers Draft::evaluate(const std::string& value, std::map<std::string, Numbers>& known) const {
  if (const auto found = known.find(value); found != known.end()) return found->second;
  const Op& op = graph_.maker(value);
  if (op.type == "Reshape" || passed_over_.contains(value)) return evaluate(op.inputs[0], known);
  std::vector<Numbers> operands;
  std::size_t count = 1;
  for (std::size_t i = 0; i < op.inputs.size(); ++i) {
    operands.push_back(!op.has_input(i)    ? Numbers()
                       : is_setting(op, i) ? graph_.input(op, i).numbers()
                                           : evaluate(op.inputs[i], known));
    count = std::max(count, operands.back().size());
  }
  // Generated data stands for real values, whatever its type.
  const Element element =
      graph_.keeps_values() || op.type != "Cast" ? graph_.output(op).element : Element::float32;
  return known[value] = on_each(find_operator(op.type)->scalar, op, element, operands,
                                static_cast<Index>(count));
}

// Nodes that leave the stored values as they are come first, so that all values with the same bytes
// share one layer.
Source Draft::function_source(const std::string& value) {
  const Op& op = graph_.maker(value);
  const std::string& input = op.inputs[0];
  const bool reshapes = op.type == "Reshape" || passed_over_.contains(value);
  if (reshapes && (!wanted(value) || wanted(input) || !deferred_.contains(input)))
    return source(input);
  if (!graph_.keeps_values()) {
    const bool scales = op.is({"Mul", "Div"}) && is_setting(op, 1);
    return scales ? source(input) : of_generated(value, nearest_base(value));
  }
  if (const auto q = quantization_of(graph_, op); q && op.type == "DequantizeLinear") {
    Source from = source(input);
    from.meaning = q;
    return from;
  }
  const std::string base = nearest_base(value);
  return has_a_table_entry_for_each(source(base)) ? of_quantised(value, base)
                                                  : of_unscaled(value, base);
}

Source Draft::function_layer(const std::string& value, const std::string& base,
                             const Node& activation, const std::optional<Quantization>& output,
                             Joins joins) {
  const Op& last = graph_.maker(value);
  // A ReLU that is quantised is named as the ReLU.
  const Op& named =
      last.type == "QuantizeLinear" && graph_.maker(last.inputs[0]).is({"Relu", "Clip", "Gelu"})
          ? graph_.maker(last.inputs[0])
          : last;
  Node keys;
  if (activation.kind != Node::Kind::null) set(keys, "activation", activation);
  const bool rescales =
      activation.kind == Node::Kind::null || activation.scalar.starts_with("relu");
  const Source from = source(base);
  const LayerInput input =
      operand(named, from, base, from.stored,
              has_a_table_entry_for_each(from) ? Takes::stored : Takes::any_width);
  Source made =
      layer(named, rescales ? "rescale" : "function", {input}, keys, from.stored, output, joins);
  if (output && is_stored_as_it_is(graph_.values.at(value))) made.meaning = {.type = output->type};
  if (is_16_bit_quantiser(graph_, last)) made.meaning = as_stored(graph_.output(last).element);
  return made;
}

// The base has 256 values, so the function is known exactly.
Source Draft::of_quantised(const std::string& value, const std::string& base) {
  Source from = source(base);
  const Quantization meaning = from.meaning.value();
  const Quantization label = from.label.value_or(meaning);
  const Op& op = graph_.maker(value);
  const Value& result = graph_.values.at(value);
  std::map<std::string, Numbers> known{{base, all_values_of(meaning)}};
  const Numbers values = evaluate(value, known);

  const bool integers = is_stored_as_it_is(result) || is_16_bit_quantiser(graph_, op);
  const Quantization as_integers = as_stored(result.element);
  const std::optional<Quantization> line = as_meaning(values, meaning.type);
  if (line && (!integers || *line == as_integers)) {
    from.meaning = line;
    from.label = label;
    return from;
  }
  Quantization output = label;
  if (integers) {
    if (label.type != as_integers.type) output = as_integers;
    if (op.type == "QuantizeLinear") output = quantization_of(graph_, op).value_or(output);
  } else if (const std::optional<Quantization> stated = wanted(value)) {
    output = *stated;
  } else {
    const auto [fitted, exact] = grid_for(values, meaning);
    if (!exact) graph_.guess(op.name);
    output = fitted;
  }
  SampledFunction table{TableAxis::of(label)};
  for (int i = 0; i < kTableEntries; ++i) {
    const double steps =
        integers ? values[i] + as_integers.zero_point - output.zero_point
                 : std::nearbyint(as_element(Element::float32, values[i] / output.scale));
    table.values[i] = output.scale * std::clamp<double>(std::isnan(steps) ? 0 : steps,
                                                        lowest(output.type) - output.zero_point,
                                                        highest(output.type) - output.zero_point);
  }
  if (const std::optional<Node> plain = as_plain_activation(table, output))
    return function_layer(value, base, *plain, output, Joins::never);
  return function_layer(value, base, table_activation(table), output, Joins::as_table);
}

Source Draft::of_line(const std::string& value, const std::string& base, const Affine& line) {
  const Op& op = graph_.maker(value);
  Source made = source(base);
  for (const auto& [kind, number] : {std::pair("mul", line.gain), std::pair("add", line.offset)}) {
    if (number == (kind == std::string_view("mul") ? 1 : 0)) continue;
    made = layer(op, kind,
                 {operand(op, made, base, made.stored, Takes::any_width),
                  {.tensor = wide_tensor({number}, {1})}},
                 {}, made.stored);
  }
  return made;
}

// The base is the unrounded result of a layer, floats that have no scale, or 16 bits.
Source Draft::of_unscaled(const std::string& value, const std::string& base) {
  const Op& op = graph_.maker(value);
  const Value& result = graph_.values.at(value);
  const bool quantises = op.type == "QuantizeLinear" && quantization_of(graph_, op);
  std::optional<Quantization> output = quantises ? quantization_of(graph_, op) : wanted(value);
  if (!output && is_stored_as_it_is(result)) output = as_stored(result.element);
  const VectorFunction function = [&](const Numbers& points) {
    std::map<std::string, Numbers> known{{base, points}};
    return evaluate(quantises ? op.inputs[0] : value, known);
  };
  const std::optional<Affine> line = as_affine(function);
  const bool same = line && std::abs(line->gain - 1) < 1e-7 && line->offset == 0;
  if (same && !output) return source(base);
  if (Source from = source(base); same && from.has_16_bits() && from.meaning == output &&
                                  from.label.value_or(*output) == output) {
    from.label = output;
    if (quantises) from.meaning = as_stored(result.element);
    return from;
  }
  if (same) return function_layer(value, base, {}, output, Joins::output_stage);
  const std::optional<Node> named = line ? std::nullopt : as_named(function, false);
  const bool wide = output && output->type == Type::int16;
  if (line && (!output || wide)) {
    Source made = of_line(value, base, *line);
    if (!output) return made;
    Source rounded =
        layer(op, "rescale", {{made.layer}}, {}, made.stored, output, Joins::output_stage);
    if (quantises) rounded.meaning = as_stored(result.element);
    return rounded;
  }
  if (named &&
      ((!output && !source(base).has_16_bits()) || needs_no_table_of_results(*named, wide)))
    return function_layer(value, base, *named, output, Joins::output_stage);
  return of_table(value, base, function, output);
}

Source Draft::of_table(const std::string& value, const std::string& base, VectorFunction function,
                       const std::optional<Quantization>& output) {
  const Op& op = graph_.maker(value);
  const Source from = source(base);
  if (from.has_16_bits()) function = within(from.meaning.value(), function);
  if (output) {
    const SampledFunction table =
        sampled(function, TableAxis::spanning([&](double x) { return function({x})[0]; }, *output));
    // Less than a step and a half from the exact value is at most one from the rounded one.
    if (const double error = largest_error(table, function, *output); error >= 1.25) {
      graph_.departs(op, fmt::format("its input has more than 8 bits, and an interpolated table "
                                     "misses it by up to {} steps of its output",
                                     std::ceil(error)));
    }
    return function_layer(value, base, table_activation(table), output, Joins::output_stage);
  }
  const SampledFunction table =
      sampled(function, from.has_16_bits() ? axis_over(from.meaning.value()) : kUsualAxis);
  if (std::ranges::max(table.values, {}, [](double y) { return std::abs(y); }) > 1000 &&
      graph_.mode == Mode::quantised && (from.layer || from.has_16_bits()))
    throw Unsupported(
        fmt::format("after '{}', which grows too fast for 8 bits where neither its input nor its "
                    "output has a scale",
                    op.name));
  return function_layer(value, base, table_activation(table), std::nullopt, Joins::output_stage);
}

Source Draft::of_generated(const std::string& value, const std::string& base) {
  const VectorFunction function = [&](const Numbers& points) {
    std::map<std::string, Numbers> known{{base, points}};
    return evaluate(value, known);
  };
  if (const std::optional<Affine> line = as_affine(function); line && line->offset == 0)
    return source(base);
  if (const std::optional<Node> named = as_named(function, true))
    return function_layer(value, base, *named, std::nullopt, Joins::output_stage);
  // Generated values go where the model's own never would, such as below a root.
  SampledFunction table = sampled(function, kUsualAxis);
  for (double& y : table.values) y = std::clamp(y, -64.0, 64.0);
  return function_layer(value, base, table_activation(table), std::nullopt, Joins::output_stage);
}

}  // namespace packsim::onnx_import
