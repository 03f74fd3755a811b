// Two products with a softmax between them become one attention layer, whose scores stay on chip.
#include <set>
#include <utility>

#include "models/workload/lengths.h"
#include "sim/formats/onnx/attributes.h"
#include "sim/formats/onnx/operators.h"
#include "sim/formats/onnx/patterns.h"

namespace packsim::onnx_import {
namespace {

Attributes attention_attributes(Index heads, Index kv_heads, Index sequences, bool causal) {
  return {{"heads", Attribute::of(heads)},
          {"kv_heads", Attribute::of(kv_heads)},
          {"sequences", Attribute::of(sequences)},
          {"causal", Attribute::of(causal ? 1.0 : 0.0)}};
}

// Through at most so many nodes, none of which has MACs.
bool follows_from_inputs(const Graph& graph, const std::string& value, int depth) {
  const Op& op = graph.maker(value);
  if (op.type.empty() || !is_data(graph.values.at(value))) return true;
  const OperatorRow* row = find_operator(op.type);
  return depth > 0 && row != nullptr && row->kind != Kind::product && op.inputs.size() <= 3 &&
         std::ranges::all_of(op.inputs, [&](const std::string& x) {
           return follows_from_inputs(graph, x, depth - 1);
         });
}

}  // namespace

AttentionPattern::AttentionPattern(Rewriter& r, bool ragged)
    : r_(r), graph_(r.graph()), ragged_(ragged) {
  for (const Op& op : graph_.ops) {
    if (op.type == "Transpose") transposed_.insert(op.inputs.at(0));
  }
}

bool AttentionPattern::operator()(const Op& op) {
  if (op.type != "MatMul") return false;
  const Scores scores = scores_behind(op.inputs[0]);
  if (scores.product == nullptr) return false;
  const Shape& q = graph_.shape(*scores.product, 0);
  const Shape& v = graph_.shape(op, 1);
  Shape k = graph_.shape(*scores.product, 1);
  if (q.size() < 2 || k.size() != q.size() || v.size() < 2 || element_count(q) == 0 ||
      element_count(k) == 0)
    return false;
  std::swap(k.back(), k.end()[-2]);
  const Index queries = q.end()[-2];
  const Index keys = k.end()[-2];
  const auto matrices = [](const Shape& shape) { return Shape(shape.begin(), shape.end() - 2); };
  // All query heads may share one of keys and values.
  const bool shared = q.size() == 4 && k == v && k[0] == q[0] && k[1] == 1;
  if (element_count(v) != element_count(k) || v.back() != q.back() ||
      graph_.output(op).count() != element_count(q) || (matrices(k) != matrices(q) && !shared) ||
      std::max(queries, keys) > kLongestSequence || (scores.causal && keys < queries))
    return false;
  return project(op, scores) || attend(op, scores);
}

// A float model keeps no scalar factor.
std::string AttentionPattern::unscaled(std::string value) const {
  for (const Op* op = &node_behind(graph_, value); op->is({"Mul", "Div"});
       op = &node_behind(graph_, value)) {
    const bool first = op->type == "Mul" && graph_.scalar(op->inputs[0]);
    if (!graph_.scalar(op->inputs.at(first ? 0 : 1)) ||
        graph_.shape(*op, first ? 1 : 0) != graph_.output_shape(*op))
      break;
    value = op->inputs[first ? 1 : 0];
  }
  return value;
}

// Back from the softmax through factors, masks and reshapes. Nothing else may read any of those.
AttentionPattern::Scores AttentionPattern::scores_behind(const std::string& shares) {
  Scores scores;
  bool behind_softmax = false;
  int readers = 1;
  for (std::string value = shares;;) {
    const Op& op = node_behind(graph_, value);
    if (op.type.empty() || r_.readers(value) != std::exchange(readers, 1) ||
        r_.shape(value).size() < 2)
      return {};
    if (op.type == "MatMul") return behind_softmax ? Scores{&op, scores.causal} : Scores{};
    const Op& test = node_behind(graph_, op.inputs.at(0));
    std::size_t next = 0;
    if (op.type == "Softmax" && !behind_softmax) {
      const std::size_t rank = r_.shape(value).size();
      if (resolve_axis(op.integer("axis", -1), rank) + 1 != rank) return {};
      behind_softmax = true;
    } else if (op.type == "Where" && test.type == "IsNaN" && test.inputs[0] == op.inputs.at(2) &&
               graph_.scalar(op.inputs[1]) == 0) {
      // An exporter's guard against rows that are all masked.
      next = 2;
      readers = 2;
    } else if (unscaled(value) != value) {
      next = graph_.scalar(op.inputs[0]) ? 1 : 0;
    } else if (behind_softmax && op.is({"Add", "Where", "Max"})) {
      next = std::ranges::find_if(op.inputs,
                                  [&](const std::string& x) {
                                    return is_data(r_.value(x)) && r_.shape(x) == r_.shape(value);
                                  }) -
             op.inputs.begin();
      const Mask mask = next < op.inputs.size() ? mask_of(op, next) : Mask::other;
      if (mask == Mask::other) return {};
      scores.causal = scores.causal || mask == Mask::causal;
    } else if (op.type != "Reshape") {
      return {};
    }
    const Shape& before = graph_.shape(op, next);
    if (before.size() < 2 || !std::equal(before.end() - 2, before.end(), r_.shape(value).end() - 2))
      return {};
    value = op.inputs[next];
  }
}

// What the operator does to scores of 0 tells: it leaves those that count, and lowers the others.
AttentionPattern::Mask AttentionPattern::mask_of(const Op& op, std::size_t scores) {
  std::vector<std::string> inputs = op.inputs;
  inputs[scores] = op.type + to_text(graph_.output_shape(op));
  const auto [known, fresh] = masks_.try_emplace(inputs, Mask::other);
  if (!fresh) return known->second;
  inputs[scores] = r_.scalar(0);
  if (op.type == "Max")
    return known->second = graph_.scalar(inputs.at(1 - scores)).value_or(0) <= kMasked
                               ? Mask::none
                               : Mask::other;
  const auto unknown = [&](const std::string& x) {
    return !r_.value(x).numbers || is_data(r_.value(x));
  };
  if (std::ranges::any_of(inputs, unknown)) {
    const bool of_inputs = std::ranges::all_of(
        inputs, [&](const std::string& x) { return follows_from_inputs(graph_, x, 8); });
    return known->second = ragged_ && of_inputs ? Mask::none : Mask::other;
  }
  const Value& mask = r_.value(r_.like(op, inputs));
  if (!mask.numbers) return Mask::other;
  const Numbers numbers = mask.numbers();
  const Shape own = with_rank(mask.shape.value(), 2);
  const Index queries = graph_.output_shape(op).end()[-2];
  const Index keys = graph_.output_shape(op).back();
  bool none = true;
  bool all = true;
  bool causal = own.back() == keys && own.end()[-2] == queries;
  for (Index i = 0; i < std::ssize(numbers); ++i) {
    const bool hidden = numbers[i] <= kMasked;
    if (!hidden && numbers[i] != 0) return Mask::other;
    none = none && !hidden;
    all = all && hidden;
    causal = causal && hidden == (i % keys > i / keys % queries + keys - queries);
  }
  // A mask that was taken to be all 1 may mean that with either sign.
  const bool assumed = mask.known == Known::assumed;
  if (assumed && !ragged_)
    graph_.note("attention takes every token to be present; " + graph_.names.parameters +
                " lengths=... makes the batch ragged");
  return known->second = none || (all && assumed) ? Mask::none
                         : causal                 ? Mask::causal
                                                  : Mask::other;
}

// Self-attention whose q, k and v are all of the results of linear layers, and are read by nothing
// else. Each then gets a layer of its own, which gives its heads side by side.
bool AttentionPattern::project(const Op& op, const Scores& scores) {
  const std::array operands{scores.product->inputs[0], scores.product->inputs[1], op.inputs[1]};
  const Shape q = r_.shape(operands[0]);
  const Index count = element_count(q);
  const Index length = q.end()[-2];
  std::map<std::string, int> reads;  // on the way from the linear layers
  std::set<std::string> passed;
  std::vector<Op> linears;
  std::set<std::string> results;
  for (std::string value : operands) {
    ++reads[value];
    for (const Op* move = &node_behind(graph_, value);
         move->is({"Reshape", "Transpose", "Gather", "Slice"}) || unscaled(value) != value;
         move = &node_behind(graph_, value)) {
      const bool first_time = passed.insert(value).second;
      value = move->inputs[graph_.scalar(move->inputs[0]) ? 1 : 0];
      reads[value] += first_time ? 1 : 0;
    }
    linears.push_back(node_behind(graph_, value));
    results.insert(value);
  }
  Index produced = 0;
  for (const std::string& result : results) produced += r_.value(result).count();
  const auto rows_of = [&](const Op& linear) {
    return linear.type == "packsim.Linear"
               ? graph_.output(linear).count() / graph_.output_shape(linear).back()
               : 0;
  };
  const Index tokens = rows_of(linears[0]);
  if (tokens == 0 || rows_of(linears[1]) != tokens || rows_of(linears[2]) != tokens ||
      produced != 3 * count || r_.value(operands[1]).count() != count ||
      r_.shape(operands[1]).back() != length || tokens % length != 0 ||
      count % (tokens * q.back()) != 0 || std::ranges::any_of(reads, [&](const auto& value) {
        return r_.readers(value.first) != value.second;
      }))
    return false;

  const Index heads = count / tokens / q.back();
  std::vector<std::string> inputs;
  for (std::size_t i = 0; i < 3; ++i) {
    inputs.push_back(r_.op("packsim.Projection", {linears[i].inputs[0]},
                           {{"shape", Attribute::of(Shape{tokens, count / tokens})},
                            {"bias", Attribute::of(linears[i].has_input(2) ? 1.0 : 0.0)}},
                           op.name + "." + "qkv"[i]));
  }
  Attributes attributes = attention_attributes(heads, heads, tokens / length, scores.causal);
  attributes["projected"] = Attribute::of(1.0);
  const std::string mixed = r_.op("packsim.Attention", inputs, attributes);
  // The exporter's own transposes will undo these. Which sequence a token is in makes no
  // difference.
  const Shape shape = graph_.output_shape(op);
  if (shape.size() == 3 && transposed_.contains(op.outputs[0]))
    return r_.define(op, r_.transpose(r_.reshape(mixed, {length, shape[0], q.back()}), {1, 0, 2}));
  return r_.define(
      op, r_.reshape(r_.transpose(r_.reshape(mixed, {-1, length, heads, q.back()}), {0, 2, 1, 3}),
                     shape));
}

// [batch, heads, length, size], before each head was repeated for the query heads that share it.
std::string AttentionPattern::without_copies(const std::string& value) {
  const Op& joining = node_behind(graph_, value);
  const Op& copying = node_behind(graph_, joining.type == "Reshape" ? joining.inputs[0] : "");
  if (!copying.is({"Expand", "Tile"})) return value;
  const Shape shape = r_.shape(value);
  const Shape own = graph_.shape(copying, 0);
  if (shape.size() != 4 || own.size() != 5 ||
      own != Shape{shape[0], own[1], 1, shape[2], shape[3]} ||
      graph_.output_shape(copying) !=
          Shape{shape[0], own[1], shape[1] / own[1], shape[2], shape[3]})
    return value;
  return r_.reshape(copying.inputs[0], {own[0], own[1], own[3], own[4]});
}

// The layer takes tokens with their heads side by side. Keys that lie head by head, as in a cache,
// stay so: each of their heads is then a sequence of its own.
bool AttentionPattern::attend(const Op& op, const Scores& scores) {
  const auto by_head = [&](const std::string& value) {
    const Shape& shape = r_.shape(value);
    return shape.size() == 4 ? value : r_.reshape(value, {-1, 1, shape.end()[-2], shape.back()});
  };
  const std::string q = by_head(unscaled(scores.product->inputs[0]));
  const std::string turned = unscaled(scores.product->inputs[1]);
  Shape swap = all_axes(r_.shape(turned).size());
  std::swap(swap.back(), swap.end()[-2]);
  std::string k = by_head(unscaled(r_.transpose(turned, swap)));
  std::string v = r_.reshape(unscaled(op.inputs[1]), r_.shape(k));
  if (const std::array both{without_copies(k), without_copies(v)};
      r_.shape(both[0]) == r_.shape(both[1])) {
    k = both[0];
    v = both[1];
  }
  const Shape heads_inside{0, 2, 1, 3};
  const Shape whole = r_.shape(q);
  const Index kv_heads = TransposeCancelling(r_).is_free(k, heads_inside) ? r_.shape(k)[1] : 1;
  const Index sequences = whole[0] * r_.shape(k)[1] / kv_heads;
  const auto by_token = [&](const std::string& value) {
    const Shape shape = r_.shape(value);
    return r_.reshape(
        r_.transpose(r_.reshape(value, {sequences, -1, shape[2], shape[3]}), heads_inside),
        {sequences * shape[2], -1});
  };
  const Index heads = whole[0] * whole[1] / sequences;
  const std::string mixed = r_.op("packsim.Attention", {by_token(q), by_token(k), by_token(v)},
                                  attention_attributes(heads, kv_heads, sequences, scores.causal));
  return r_.define(
      op, r_.reshape(
              r_.transpose(r_.reshape(mixed, {sequences, whole[2], heads, whole[3]}), heads_inside),
              graph_.output_shape(op)));
}

}  // namespace packsim::onnx_import
