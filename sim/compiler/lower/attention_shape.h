// What the commands of an attention step depend on, apart from addresses and scales.
//
// Here a "head" is one of K and V, and its "sharers" are the query heads that attend to it. A "row"
// is one query of one query head.
#pragma once

#include "models/workload/workload.h"

namespace packsim {

class AttentionShape {
 public:
  // The step must outlive it.
  AttentionShape(const Workload& workload, const Step& step)
      : step_(&step),
        op_(&std::get<Attention>(step.op)),
        head_size_(workload.output(step).shape[1] / op_->heads),
        result_size_(size_of(workload.output(step).quantization.type)) {}

  Index heads() const { return op_->key_heads(); }
  Index sharers() const { return op_->sharers(); }
  Index head_size() const { return head_size_; }
  Bytes result_size() const { return result_size_; }
  bool causal() const { return op_->causal; }
  const Techniques& techniques() const { return step_->techniques; }

  const Ragged& query_batch() const { return *step_->sequences; }
  const Ragged& key_batch() const { return op_->key_batch(query_batch()); }
  // Where each sequence's keys begin in DRAM, and whether they follow those of the one before.
  const Ragged& stored_keys() const { return op_->stored_keys(query_batch()); }
  bool keys_adjoin() const { return stored_keys().rows() == key_batch().rows(); }
  Index sequences() const { return query_batch().sequences(); }
  // Of one sequence, with any absent tokens.
  Index queries(Index sequence) const { return query_batch().slot(sequence).count; }
  Index keys(Index sequence) const { return key_batch().slot(sequence).count; }
  // The (query, key) pairs that attend.
  Triangle pairs(Index sequence) const { return op_->pairs(query_batch(), sequence); }
  // The keys that any query before `end` attends to.
  Index keys_before(Index sequence, Index end) const {
    return causal() ? pairs(sequence).columns_of({0, end}).count : keys(sequence);
  }

  // For comparing shares of the step: the scores of these queries in one query head, and what
  // their rows cost besides.
  double work(Index sequence, Range queries) const {
    constexpr double kScoresARowIsWorth = 64;
    const Triangle all = pairs(sequence);
    return static_cast<double>(all.before(queries.end()) - all.before(queries.first)) +
           kScoresARowIsWorth * to_real(queries.count);
  }

  bool operator==(const AttentionShape& other) const {
    const auto same = [&](const TechniqueKey& key) {
      return techniques().*key.field == other.techniques().*key.field;
    };
    return heads() == other.heads() && sharers() == other.sharers() &&
           head_size_ == other.head_size_ && causal() == other.causal() &&
           query_batch() == other.query_batch() && key_batch() == other.key_batch() &&
           keys_adjoin() == other.keys_adjoin() && result_size_ == other.result_size_ &&
           std::ranges::all_of(kTechniqueKeys, same);
  }

 private:
  const Step* step_;
  const Attention* op_;
  Index head_size_;
  Bytes result_size_;
};

}  // namespace packsim
