// Attention on one engine, with the scores never leaving the chip. A score block passes four
// stations:
//
//   score    the engine: Q K^T
//   weigh    the vector unit: each row's maximum, and P = 255 exp(score - maximum), sent on
//   mix      the engine: sums += P V
//   divide   the vector unit: sums / sum of P, which is stored
//
// With double buffers four blocks are under way, one at each station, so that neither unit waits
// for the other.
#pragma once

#include <deque>

#include "sim/compiler/emit/step_context.h"
#include "sim/compiler/lower/attention_buffers.h"

namespace packsim {

// A tile is some queries of some heads: of one sequence, or all those of neighbouring short ones.
// A score block is a tile with a block of its keys.
struct ScoreBlock {
  // Counted from the start of the sequence.
  struct Part {
    Index sequence = 0;
    Range queries;
    Range keys;
  };
  std::vector<Part> parts;
  Range heads;       // of K and V
  Range sharers;     // among the query heads of each
  Range columns;     // of the output, within a head
  Range query_rows;  // of Q and the output
  Range key_rows;    // of K and V that are fetched; later tiles may use more of them than this one
  bool finds_maxima = true;
  bool weighs = true;
  bool ends_tile = true;

  Index query_heads() const { return heads.count * sharers.count; }
};

class AttentionPipeline {
 public:
  AttentionPipeline(const StepContext& c, const AttentionBuffers& buffers, int engine);

  void push(ScoreBlock block);
  void flush();

 private:
  enum Input { kQ, kK, kV };  // of the step
  // A block on its way through the stations.
  struct Passage {
    ScoreBlock block;
    Index tile = 0;
    int station = 0;  // the next
    Address scores = 0;
    Address weights = 0;
    Address sums = 0;
  };
  // Where a part lies among those of its block, and what of it is real.
  struct Placed : ScoreBlock::Part {
    Index query = 0;
    Index key = 0;
    Index score = 0;
    Index real_queries = 0;
    Index real_keys = 0;
    std::optional<Diagonal> diagonal;
  };

  // Q, K or V on chip.
  struct Fetched {
    Source source;
    Bytes token = 0;  // the strides
    Bytes sharer = 0;
    Bytes head = 0;
    Bytes column = 0;
  };

  void advance();
  void score(Passage& passage);
  void weigh(Passage& passage);
  void mix(Passage& passage);
  void divide(const Passage& passage);
  std::vector<Placed> place(const ScoreBlock& block) const;
  View by_token(OperandId id, const Ragged& batch, Index sharers) const;
  Dims strides_of(Input input, const Box& box) const;
  PingPong::Key key_of(Input input, const ScoreBlock& block, Range columns) const;
  Fetched fetch(Input input, const ScoreBlock& block, Range columns);
  void fetch_values_early(const ScoreBlock& block);
  static void add_products(const Product& whole, const Placed& part, Axis keys,
                           std::vector<Product>& products);
  void set_weights(Product& product, const Fetched& operand, Index key, Axis keys) const;

  const Workload& workload_;
  const Step& step_;
  const Layout& layout_;
  const AttentionBuffers& buffers_;
  Emitter& emitter_;
  int engine_;
  Attention attention_;
  const Ragged& batch_;
  const Ragged& key_batch_;
  Index head_size_;
  Exponential exponential_;
  std::array<PingPong, 3> operands_;  // Q, K and V
  PingPong scores_, fresh_weights_, weights_, sums_, results_;
  std::deque<Passage> passages_;  // the newest first
  Index tiles_ = 0;
};

}  // namespace packsim
