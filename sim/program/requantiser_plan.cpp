#include "sim/program/requantiser_plan.h"

#include <numeric>

#include "sim/program/macros.h"
#include "sim/program/sections.h"

namespace packsim {
namespace {

constexpr Bytes kSumBytes = 4;

// The runs along a row that never collide, from any address. A slot's multipliers are two runs, of
// which a beat takes one, so a beat of them reaches twice as far.
Index runs_along(const MacroSet& macros, const RequantiserShape& shape, const Requantise& action) {
  const Index stretch = macros.longest_stretch() / (kSumBytes * shape.run);
  return std::min(shape.slots, action.multipliers ? (stretch + 1) / 2 : stretch);
}

// The rows of a narrow strip that collide neither among the sums nor among the results.
Index runs_down(const Config& config, const RequantiserShape& shape, const Requantise& action,
                Index columns) {
  const MacroSet macros = config.macros(Buffer::accumulator);
  const auto rows = [&](Address first, Index pitch, Bytes element, Index most) {
    const Bytes run = element * std::min(columns, shape.run);
    if ((most - 1) * pitch * element + run <= macros.longest_stretch()) return most;
    const Bytes granule =
        std::gcd(offset_in_bank(config, {.address = first}), element * std::gcd(pitch, shape.run));
    return runs_at_once(macros, pitch * element, run, granule, most);
  };
  const Index most = std::min(shape.slots, action.rows);
  return rows(action.results, action.result_row(), size_of(action.finish.type),
              rows(action.sums, action.sum_row(), kSumBytes, most));
}

}  // namespace

RequantiserShape requantiser_shape(const Config& config) {
  const Index lanes = config.requantiser_lanes();
  const Index word = config.macros(Buffer::accumulator).word / kSumBytes;
  const Cycles beat_cycles = ceil_div(kSumBytes, config.ports[Buffer::accumulator]);
  const Index slots = ceil_div(lanes, word);
  const RequantiserShape whole_words{lanes / word, word, beat_cycles};
  const RequantiserShape shorter_runs{slots, lanes / slots, beat_cycles};
  return shorter_runs.lanes() > whole_words.lanes() ? shorter_runs : whole_words;
}

RequantiserPlan plan_requantiser(const Config& config, const RequantiserShape& shape,
                                 const Requantise& action) {
  const Index tables = table_beats(action);
  const Index planes = action.planes ? 2 : 1;
  const Index wide_strip = tables + planes * action.rows;
  RequantiserPlan plan;
  plan.wide_columns = shape.run * runs_along(config.macros(Buffer::accumulator), shape, action);
  plan.beats = action.columns / plan.wide_columns * wide_strip;
  const Index rest = action.columns % plan.wide_columns;
  if (rest == 0) return plan;

  plan.narrow_rows = runs_down(config, shape, action, rest);
  const Index narrow_strips =
      ceil_div(rest, shape.run) * (tables + planes * ceil_div(action.rows, plan.narrow_rows));
  if (narrow_strips < wide_strip) plan.narrow_columns = rest;
  plan.beats += std::min(narrow_strips, wide_strip);
  return plan;
}

}  // namespace packsim
