// Attention and transformer encoder layers on a ragged batch, as the steps that they are made of.
#pragma once

#include <map>

#include "models/workload/builder.h"

namespace packsim {

struct AttentionSpec {
  std::vector<OperandId> inputs;  // each [tokens, hidden]: q, k and v, or an encoder's one
  Ragged sequences;
  Attention attention;
  bool padded = false;  // every sequence to the longest
  Techniques techniques;
  OutputSpec output;
  std::string origin;
};

// The parts of an encoder that have weights, and all that have an output to set.
inline constexpr std::array<std::string_view, 8> kWeightedParts{
    "q", "k", "v", "projection", "norm1", "ffn1", "ffn2", "norm2"};
inline constexpr std::array<std::string_view, 11> kEncoderParts{
    "q", "k", "v", "attention", "projection", "add1", "norm1", "ffn1", "ffn2", "add2", "norm2"};

// What a user gives of a kind of tensor, by part: one map for all copies, or one for each.
template <class Spec>
using ByPart = std::vector<std::map<std::string_view, Spec>>;

struct EncoderSpec : AttentionSpec {
  Index ffn = 1;
  Activation activation = Activation::relu;
  bool norm_first = false;
  double epsilon = LayerNorm{}.epsilon;
  Index repeat = 1;
  ByPart<TensorSpec> weights;  // generated for a part that is left out
  ByPart<TensorSpec> bias;     // none for a part that is left out
  ByPart<OutputSpec> outputs;
};

OperandId add_attention(WorkloadBuilder& builder, const AttentionSpec& spec);
// With a(x) = projection(attention(q(x), k(x), v(x))) and f(x) = ffn2(ffn1(x)), each copy gives
//   h = norm1(x + a(x)), y = norm2(h + f(h)),   or with norm_first
//   h = x + a(norm1(x)), y = h + f(norm2(h)).
OperandId add_encoder(WorkloadBuilder& builder, const EncoderSpec& spec);

}  // namespace packsim
