// The choices that make an attention step's commands. No value depends on them. They are sizes and
// not shares of a buffer, so a larger machine can run whatever a smaller one chose.
#pragma once

#include <compare>
#include <limits>

#include "models/tensor/units.h"

namespace packsim {

// A row's weights depend on the maximum of all its scores. So either those stay on chip, or they
// are computed twice.
enum class AttentionMethod {
  one_bank,    // a tile's scores stay in one accumulator bank, and several tiles are under way
  both_banks,  // they take both, and one tile is under way
  two_passes,  // they come in blocks: once for the maxima, and again for the weights
};

// A part of a step, which stands for the whole in a rehearsal.
struct AttentionPortion {
  static constexpr Index kAll = std::numeric_limits<Index>::max();

  Index sequences = kAll;  // the first so many
  Index heads = kAll;      // likewise
  Index queries = kAll;    // the last so many of each sequence

  auto operator<=>(const AttentionPortion&) const = default;
};

struct AttentionMapping {
  static constexpr Index kAllKeys = std::numeric_limits<Index>::max();

  // The engines of a team divide the rows of each tile, and share every fetch of K and V.
  Index teams = 1;
  Index team_size = 1;
  // Whether work is cut finely, so that sequences of different lengths load the teams evenly.
  bool fine_tasks = false;

  // What one engine has room for in a tile.
  Index depth = 1;   // of a head's columns
  Index heads = 1;   // at least; a sequence that fits whole takes as many as fit
  Index rows = 1;    // of all heads together
  Index scores = 1;  // in one bank
  Bytes result_size = 1;

  // Queries that attend to no more keys than this take one bank, and the others `long_method`.
  Index short_keys = kAllKeys;
  AttentionMethod long_method = AttentionMethod::two_passes;
  // Where scores stay: the most keys of one fetch. If all keys are one fetch, they stay too.
  Index fetch_keys = kAllKeys;
  // K and V then take a bank each, even if they would fit one. V can so arrive beside the first
  // scores, but the next task's cannot.
  bool keys_apart = false;
  // In two passes: K and V stay if they fit. Otherwise they stream past each tile's queries.
  bool keeps_keys = false;
  // On macros. Without padding K and V arrive more slowly, but more of them fit.
  bool pads_keys = true;

  // For a vector unit that is well ahead of the engine. A tile's P then arrives during the next
  // tile's round, whose two products are one command on the other input bank.
  bool early_weights = false;

  AttentionPortion portion;

  Index engines() const { return teams * team_size; }
  bool has_two_passes() const {
    return short_keys != kAllKeys && long_method == AttentionMethod::two_passes;
  }
  auto operator<=>(const AttentionMapping&) const = default;
};

}  // namespace packsim
