// Attention on one engine, with the scores never leaving the chip. A slice passes four stations:
//
//   score    the engine: Q K^T, with K turned by the transposer
//   weigh    the vector unit: each row's maximum, and P = 255 exp(score - maximum), sent on
//   mix      the engine: sums += P V
//   divide   the vector unit: sums / sum of P, which is stored
//
// With double buffers four slices are under way, one at each station, so that neither unit waits
// for the other.
#pragma once

#include <deque>

#include "sim/compiler/attention_room.h"
#include "sim/compiler/emitter.h"
#include "sim/compiler/layout.h"

namespace packsim {

// A tile is some queries of some heads: of one sequence, or all those of neighbouring short ones.
// A slice is a tile with a block of its keys.
struct Slice {
  // Counted from the start of the sequence.
  struct Part {
    Index sequence = 0;
    Range queries;
    Range keys;
  };
  std::vector<Part> parts;
  Range heads;
  Range columns;     // of the output, within a head
  Range query_rows;  // of Q and the output
  Range key_rows;    // of K and V that are fetched; later tiles may use more of them than this one
  bool finds_maxima = true;
  bool weighs = true;
  bool ends_tile = true;
};

class AttentionPipeline {
 public:
  AttentionPipeline(const Workload& workload, const Step& step, const Layout& layout,
                    const AttentionRoom& room, Emitter& emitter, int engine);

  void push(Slice slice);
  void flush();

 private:
  struct Passage {
    Slice slice;
    Index tile = 0;
    int station = 0;  // the next
    Address scores = 0;
    Address weights = 0;
    Address sums = 0;
  };
  // Where a part lies among those of its slice, and what of it is real.
  struct Placed : Slice::Part {
    Index query = 0;
    Index key = 0;
    Index score = 0;
    Index real_queries = 0;
    Index real_keys = 0;
    std::optional<Diagonal> diagonal;
  };

  void advance();
  void score(Passage& passage);
  void weigh(Passage& passage);
  void mix(Passage& passage);
  void divide(const Passage& passage);
  std::vector<Placed> place(const Slice& slice) const;
  View by_token(OperandId id) const;
  Source fetch(std::size_t input, const Slice& slice, Range columns);

  const Workload& workload_;
  const Step& step_;
  const Layout& layout_;
  const AttentionRoom& room_;
  Emitter& emitter_;
  int engine_;
  Attention attention_;
  Index head_size_;
  Exponential exponential_;
  std::array<Banks, 3> operands_;  // Q, K and V
  Banks scores_, weights_, sums_, results_;
  std::deque<Passage> passages_;  // the newest first
  Index tiles_ = 0;
};

}  // namespace packsim
