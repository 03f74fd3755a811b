// A transformer encoder layer on a ragged batch, as the steps that it is made of.
#pragma once

#include "models/workload/builder.h"

namespace packsim {

struct EncoderSpec {
  OperandId input = 0;  // [tokens, hidden]
  std::shared_ptr<const Ragged> sequences;
  Index heads = 1;
  Index ffn = 1;
  Activation activation = Activation::relu;
  bool bias = false;
  OutputSpec output;
  std::string origin;
};

// Post-LayerNorm: h = norm1(x + projection(attention(q, k, v))), y = norm2(h + ffn2(ffn1(h))).
OperandId add_encoder(WorkloadBuilder& builder, const EncoderSpec& spec);

}  // namespace packsim
