// Puts fewer nodes in the place of several, where every operand and attribute shows that they
// compute the same. Nodes that fit no pattern run one by one.
#pragma once

#include <set>

#include "sim/formats/onnx/rewriter.h"

namespace packsim::onnx_import {

// With `ragged`, the user's lengths take the place of attention's padding masks.
void recognise_patterns(Rewriter& r, bool ragged);

// The rules that have files of their own, each for Rewriter::rewrite.

// affine_patterns.cpp: a gain or a shift for each filter joins the product or the norm before it.
bool absorb_affine(Rewriter& r, const Op& op);

// attention_pattern.cpp, for a model that runs with its shapes alone.
class AttentionPattern {
 public:
  AttentionPattern(Rewriter& r, bool ragged);

  bool operator()(const Op& op);

 private:
  enum class Mask { none, causal, other };
  struct Scores {
    const Op* product = nullptr;
    bool causal = false;
  };

  std::string unscaled(std::string value) const;
  Scores scores_behind(const std::string& shares);
  Mask mask_of(const Op& op, std::size_t scores);
  bool project(const Op& op, const Scores& scores);
  bool attend(const Op& op, const Scores& scores);
  std::string without_copies(const std::string& value);

  Rewriter& r_;
  Graph& graph_;
  bool ragged_;
  std::set<std::string> transposed_;                // the values that a Transpose reads
  std::map<std::vector<std::string>, Mask> masks_;  // that have been looked at
};

// transposes.cpp: a transpose that undoes earlier ones, across elementwise nodes, goes.
class TransposeCancelling {
 public:
  explicit TransposeCancelling(Rewriter& r);

  bool operator()(const Op& op);
  // Whether the value can be had in this order without moving any data.
  bool is_free(const std::string& value, const Shape& order, int depth = 0);

 private:
  bool is_only_needed_in(const Shape& order, const std::string& value);
  std::string in_order(const std::string& value, const Shape& order);

  Rewriter& r_;
  // The first outputs of the nodes that read each value. An output of the graph has an empty one.
  std::map<std::string, std::vector<std::string>> readers_;
  std::map<std::pair<std::string, Shape>, bool> free_;
  std::map<std::pair<std::string, Shape>, std::string> made_;
};

// A score that is lowered by this much or more is masked.
inline constexpr double kMasked = -9999;

// An operator without a type if the accelerator will not run the value's maker.
inline const Op& node_behind(const Graph& graph, const std::string& value) {
  const Op& op = graph.maker(value);
  return op.refusal || op.on_host || op.type.empty() || graph.values.at(value).constant()
             ? graph.maker("")
             : op;
}

}  // namespace packsim::onnx_import
