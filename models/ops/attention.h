// Multi-head attention on a ragged batch. q is [queries, hidden], and k and v are
// [keys, kv_heads * head size]; a head is a range of their columns.
#pragma once

#include "models/ops/common/operator.h"
#include "models/tensor/triangle.h"

namespace packsim {

// The step. attention_layer.h has the layer that a user writes.
struct Attention {
  static constexpr std::string_view kName = "attention";
  static constexpr Storage kStorage = Storage::row_major;

  static constexpr Index kOneForEachHead = 0;

  Index heads = 1;
  Index kv_heads = kOneForEachHead;
  bool causal = false;                 // a sequence's last query lines up with its last key
  std::shared_ptr<const Ragged> keys;  // the rows of k and v, unless they are those of q
  // If k and v have room to grow, their slots are these. That room is never read.
  std::shared_ptr<const Ragged> cache;

  Index key_heads() const { return kv_heads == kOneForEachHead ? heads : kv_heads; }
  // The neighbouring query heads that share one head of k and v.
  Index sharers() const { return heads / key_heads(); }
  const Ragged& key_batch(const Ragged& queries) const { return keys ? *keys : queries; }
  // Whose slots say where each sequence begins in k and v.
  const Ragged& stored_keys(const Ragged& queries) const {
    return cache ? *cache : key_batch(queries);
  }
  // The (query, key) pairs of a sequence's slots that the mask leaves.
  Triangle pairs(const Ragged& queries, Index sequence) const;

  Shape shape(const InputShapes& inputs) const;
  Work work(const InputShapes& inputs, const Shape& output) const;
  static ScaledOutput scales(ScaleRule& rule);
};

}  // namespace packsim
