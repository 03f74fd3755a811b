// ONNX's and ONNX Runtime's nodes for attention and rotary embedding, in plain operators.
#include <cmath>

#include "models/tensor/limits.h"
#include "sim/formats/onnx/expansions.h"

namespace packsim::onnx_import {
namespace {

// q, k and v are [batch, heads, length, head size].
struct Attending {
  std::string q, k, v;
  std::vector<std::string> masks;  // that are added to the scores
};

// From [batch, length, hidden], unless it is by head already.
std::string by_head(Rewriter& r, const std::string& x, Index heads) {
  const Shape shape = r.shape(x);
  if (shape.size() == 4) return x;
  require(shape.size() == 3 && heads >= 1);
  return r.transpose(r.reshape(x, {shape[0], shape[1], heads, -1}), {0, 2, 1, 3});
}

std::string by_token(Rewriter& r, const std::string& x) {
  return r.reshape(r.transpose(x, {0, 2, 1, 3}), {r.shape(x)[0], r.shape(x)[2], -1});
}

std::string after_past(Rewriter& r, const std::string& past, const std::string& fresh) {
  return past.empty() ? fresh : r.concat({past, fresh}, 2);
}

// From one that is true where a key counts.
std::string additive(Rewriter& r, const std::string& mask) {
  return r.op("Where", {mask, r.scalar(0), r.scalar(-INFINITY)});
}

// Query i sees the keys up to i + offset.
void add_causal_mask(Rewriter& r, Attending& a, Index offset) {
  const std::string all = r.filled({r.shape(a.q).at(2), r.shape(a.k).at(2)}, 1);
  a.masks.push_back(additive(
      r, r.op("Trilu", {all}, {{"upper", Attribute::of(0.0)}, {"k", Attribute::of(offset)}})));
}

// ONNX Runtime's masks are integers: each sequence's length, or 1 for each key that counts.
void add_padding_mask(Rewriter& r, Attending& a, const std::string& mask) {
  if (mask.empty()) return;
  const Shape shape = r.shape(mask);
  const Index batch = r.shape(a.k).at(0);
  const Index keys = r.shape(a.k).at(2);
  if (shape == Shape{batch}) {
    if (!r.value(mask).has_numbers()) return;
    const std::string places = r.op("Range", {r.scalar(0), r.scalar(to_real(keys)), r.scalar(1)});
    a.masks.push_back(additive(r, r.op("Less", {places, r.reshape(mask, {batch, 1, 1, 1})})));
  } else if (shape.size() == 2 || shape.size() == 3) {
    a.masks.push_back(additive(r, r.reshape(mask, {batch, 1, -1, keys})));
  } else {
    throw Unsupported("with a mask of that shape");
  }
}

std::string attended(Rewriter& r, const Op& node, const Attending& a) {
  const Shape q = r.shape(a.q);
  const auto for_each_query_head = [&](const std::string& x) {
    const Shape own = r.shape(x);
    require(q.size() == 4 && own.size() == 4 && own[1] >= 1 && q[1] % own[1] == 0);
    if (own[1] == q[1]) return x;
    const std::string copies = r.op("Expand", {r.reshape(x, {own[0], own[1], 1, own[2], own[3]})},
                                    {{"shape", Attribute::of(Shape{1, 1, q[1] / own[1], 1, 1})}});
    return r.reshape(copies, {own[0], q[1], own[2], own[3]});
  };
  const double scale =
      node.number("scale", 0) != 0 ? node.number("scale", 0) : 1 / std::sqrt(to_real(q.at(3)));
  std::string scores =
      r.times(r.op("MatMul", {a.q, r.transpose(for_each_query_head(a.k), {0, 1, 3, 2})}), scale);
  if (const double cap = node.number("softcap", 0); cap != 0)
    scores = r.times(r.op("Tanh", {r.times(scores, 1 / cap)}), cap);
  for (const std::string& mask : a.masks) scores = r.plus(scores, mask);
  const std::string shares = r.op("Softmax", {scores}, {{"axis", Attribute::of(-1.0)}});
  return r.op("MatMul", {shares, for_each_query_head(a.v)});
}

bool define_with_cache(Rewriter& r, const Op& node, const Attending& a, bool by_heads = false) {
  r.define(node, a.k, 1);
  r.define(node, a.v, 2);
  const std::string mixed = attended(r, node, a);
  return r.define(node, by_heads ? mixed : by_token(r, mixed));
}

// Its inputs: q, k, v, the mask, and the past keys and values.
bool standard_attention(Rewriter& r, const Op& node) {
  if (node.has_input(6)) throw Unsupported("with the lengths of a padded cache");
  const Index kv_heads = node.integer("kv_num_heads", 0);
  Attending a{by_head(r, node.inputs.at(0), node.integer("q_num_heads", 0)),
              after_past(r, node.input_or_none(4), by_head(r, node.inputs.at(1), kv_heads)),
              after_past(r, node.input_or_none(5), by_head(r, node.inputs.at(2), kv_heads))};
  if (node.has_input(3))
    a.masks.push_back(is_real(r.graph().input(node, 3).element) ? node.inputs[3]
                                                                : additive(r, node.inputs[3]));
  if (node.flag("is_causal"))
    add_causal_mask(r, a, node.has_input(4) ? r.graph().shape(node, 4).at(2) : 0);
  return define_with_cache(r, node, a, r.graph().shape(node, 0).size() == 4);
}

// Its inputs: x, the weights and bias of q, k and v together, the mask, the past, and a bias of the
// scores. QAttention has scales and zero points among those.
bool projecting_attention(Rewriter& r, const Op& node) {
  const bool quantised = node.type == "QAttention";
  if (quantised && r.graph().keeps_values())
    throw Unsupported("outside a dynamically quantised model");
  if (!quantised && node.has_input(6)) throw Unsupported("with a shared buffer for its past");
  const std::string weights = r.cast(node.inputs.at(1), Element::float32);
  const std::string all = r.plus(r.op("MatMul", {node.inputs[0], weights}), node.input_or_none(2));
  const Shape sizes = node.integers("qkv_hidden_sizes", Shape(3, r.shape(all).at(2) / 3));
  const auto part = [&](Index first, Index count) {
    return by_head(r, r.slice(all, 2, {first, count}), node.integer("num_heads", 0));
  };
  Attending a{part(0, sizes.at(0)), part(sizes[0], sizes.at(1)),
              part(sizes[0] + sizes[1], sizes.at(2))};
  if (const std::string past = node.input_or_none(quantised ? 8 : 4); !past.empty()) {
    const auto half = [&](Index which) {
      return r.op("Gather", {past, r.scalar(to_real(which), Element::int64)});
    };
    a.k = after_past(r, half(0), a.k);
    a.v = after_past(r, half(1), a.v);
  }
  add_padding_mask(r, a, node.input_or_none(quantised ? 5 : 3));
  if (!quantised && node.has_input(5)) a.masks.push_back(node.inputs[5]);
  if (node.flag("unidirectional")) add_causal_mask(r, a, r.shape(a.k)[2] - r.shape(a.q)[2]);
  if (node.has_output(1))
    r.define(node,
             r.concat({r.reshape(a.k, with_rank(r.shape(a.k), 5)),
                       r.reshape(a.v, with_rank(r.shape(a.v), 5))},
                      0),
             1);
  return r.define(node, by_token(r, attended(r, node, a)));
}

// Its inputs: q, k, v, their biases together, the mask, a bias of the scores, and the past.
bool multi_head_attention(Rewriter& r, const Op& node) {
  if (!node.has_input(2) || node.has_input(8))
    throw Unsupported("with packed inputs, or a shared buffer for its past");
  Index first_bias = 0;
  const auto operand = [&](std::size_t i) {
    std::string x = node.inputs[i];
    if (node.has_input(3) && r.shape(x).size() == 3) {
      x = r.plus(x, r.slice(node.inputs[3], 0, {first_bias, r.shape(x)[2]}));
      first_bias += r.shape(x)[2];
    }
    return by_head(r, x, node.integer("num_heads", 0));
  };
  Attending a{operand(0), after_past(r, node.input_or_none(6), operand(1)),
              after_past(r, node.input_or_none(7), operand(2))};
  add_padding_mask(r, a, node.input_or_none(4));
  if (node.has_input(5)) a.masks.push_back(node.inputs[5]);
  if (node.flag("unidirectional")) add_causal_mask(r, a, r.shape(a.k)[2] - r.shape(a.q)[2]);
  return define_with_cache(r, node, a);
}

// x is by head. The cosines and sines are [batch or 1, length, pairs], and turn a head's first
// elements.
std::string rotated(Rewriter& r, const std::string& x, const std::string& cosines,
                    const std::string& sines, bool interleaved) {
  const Shape shape = r.shape(cosines);
  require(shape.size() == 3);
  const auto column = [&](const std::string& half) {
    return interleaved ? r.reshape(half, {shape[0], shape[1], shape[2], 1}) : half;
  };
  const std::string turns =
      r.reshape(r.concat({column(cosines), column(sines)}, -1), {shape[0], 1, shape[1], -1});
  const Index turned = 2 * shape[2];
  const std::string front = r.op("packsim.Rotary", {r.slice(x, 3, {0, turned}), turns},
                                 {{"interleaved", Attribute::of(interleaved ? 1.0 : 0.0)}});
  return r.concat({front, r.slice(x, 3, Range::between(turned, r.shape(x)[3]))}, 3);
}

bool define_rotated(Rewriter& r, const Op& node, const std::string& cosines,
                    const std::string& sines) {
  const Shape shape = r.graph().shape(node, 0);
  const Index heads = node.flag("num_heads")
                          ? node.integer("num_heads", 0)
                          : shape.at(2) / std::max<Index>(2 * r.shape(cosines).at(2), 1);
  const std::string x = by_head(r, node.inputs[0], heads);
  const Range pairs{0, (node.flag("rotary_embedding_dim") ? node.integer("rotary_embedding_dim", 0)
                                                          : r.shape(x)[3]) /
                           2};
  const std::string turned =
      rotated(r, x, r.slice(cosines, 2, pairs), r.slice(sines, 2, pairs), node.flag("interleaved"));
  return r.define(node, shape.size() == 4 ? turned : by_token(r, turned));
}

// Its inputs: x, the cosines, the sines, and perhaps the positions at which to look those up.
bool standard_rotary(Rewriter& r, const Op& node) {
  const auto table = [&](std::size_t i) {
    return node.has_input(3) ? r.op("Gather", {node.inputs.at(i), node.inputs[3]})
                             : node.inputs.at(i);
  };
  return define_rotated(r, node, table(1), table(2));
}

// Its inputs: x, the positions or only the first, the cosines and the sines.
bool runtime_rotary(Rewriter& r, const Op& node) {
  std::string positions = node.inputs.at(1);
  if (r.shape(positions).size() < 2) {
    const Shape& x = r.graph().shape(node, 0);
    const std::string steps = r.op(
        "Range", {r.scalar(0, Element::int64), r.scalar(to_real(x.at(x.size() - 2))), r.scalar(1)});
    positions = r.reshape(r.plus(positions, steps), {1, -1});
  }
  return define_rotated(r, node, r.op("Gather", {node.inputs.at(2), positions}),
                        r.op("Gather", {node.inputs.at(3), positions}));
}

// Its inputs: q, k and v, or all in the first; the past; two of lengths; the cosines and sines.
bool grouped_attention(Rewriter& r, const Op& node) {
  if (r.graph().keeps_values()) throw Unsupported("in a model that runs on its own values");
  if (node.has_input(9) || node.has_input(10) || node.has_input(11))
    throw Unsupported("with positions, a bias or sinks");
  r.graph().note("GroupQueryAttention takes every sequence to fill its past");
  const Index heads = node.integer("num_heads", 0);
  const Index kv_heads = node.integer("kv_num_heads", 0);
  require(heads >= 1 && kv_heads >= 1 && heads <= kLongestAxis && kv_heads <= heads);
  const Index size = r.graph().shape(node, 0).at(2) / (heads + 2 * kv_heads);
  const auto operand = [&](std::size_t i, Index first, Index count) {
    return by_head(r,
                   node.has_input(1) ? node.inputs.at(i)
                                     : r.slice(node.inputs[0], 2, {first * size, count * size}),
                   count);
  };
  Attending a{operand(0, 0, heads), operand(1, heads, kv_heads),
              operand(2, heads + kv_heads, kv_heads)};
  const Range positions{node.has_input(3) ? r.graph().shape(node, 3).at(2) : 0, r.shape(a.q)[2]};
  const Index window = node.integer("local_window_size", -1);
  if (window >= 0 && window < positions.end()) throw Unsupported("with a sliding window");
  if (node.flag("do_rotary")) {
    const auto table = [&](std::size_t i) {
      return r.reshape(r.slice(node.inputs.at(i), 0, positions), {1, positions.count, -1});
    };
    for (std::string* x : {&a.q, &a.k})
      *x = rotated(r, *x, table(7), table(8), node.flag("rotary_interleaved"));
  }
  a.k = after_past(r, node.input_or_none(3), a.k);
  a.v = after_past(r, node.input_or_none(4), a.v);
  add_causal_mask(r, a, positions.first);
  return define_with_cache(r, node, a);
}

}  // namespace

Expansions attention_nodes() {
  return {
      {"Attention", standard_attention,
       "is_causal kv_num_heads q_num_heads qk_matmul_output_mode scale softcap softmax_precision"},
      {"RotaryEmbedding", standard_rotary, "interleaved num_heads rotary_embedding_dim"},
      {"com.microsoft.RotaryEmbedding", runtime_rotary,
       "interleaved num_heads rotary_embedding_dim"},
      {"com.microsoft.Attention", projecting_attention,
       "mask_filter_value num_heads qkv_hidden_sizes scale unidirectional"},
      {"QAttention", projecting_attention, "mask_filter_value num_heads scale unidirectional"},
      {"MultiHeadAttention", multi_head_attention,
       "mask_filter_value num_heads scale unidirectional"},
      {"GroupQueryAttention", grouped_attention,
       "do_rotary kv_num_heads local_window_size num_heads rotary_interleaved scale softcap"}};
}

}  // namespace packsim::onnx_import
