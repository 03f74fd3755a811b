// One R x C array on the im2col product of M positions, K elements of reduction and N filters.
//
//   dataflow   on the rows, columns   streamed   loaded first
//   ws         K, N                   M          weights
//   is         K, M                   N          inputs
//   os         M, N                   K          nothing; the sums are unloaded afterwards
//
// Without overlap a fold is SCALE-Sim's: R cycles to load, its issues, and R + C - 2 to drain.
//
// A row of int4 weights loads like any other, and each group's bytes take a beat more.
//
// From macros the terms on the rows come in whole slots, as a pack engine's do. Where an edge of
// the array wants one element of each of many positions, a register for each takes a run at a time
// and hands it out element by element. The sums under `is` are collected the same way.
#include "sim/program/macros.h"
#include "sim/program/schedule.h"
#include "sim/program/sections.h"
#include "sim/program/slots.h"

namespace packsim {
namespace {

class MatrixScheduler {
 public:
  MatrixScheduler(const Config& config, const Product& product, Conflicts conflicts)
      : config_(config),
        engine_(config.engine),
        p_(product),
        w_(product.windows),
        macros_(config.has_macros() && conflicts != Conflicts::ignored) {}

  Schedule schedule() && {
    const Dataflow dataflow = engine_.flow();
    s_.drain = engine_.rows() + engine_.columns() - 2;
    s_.latency = s_.drain + (config_.has_macros() ? kGatherLatency + kScatterLatency : 0);
    s_.overlap = engine_.overlap;
    s_.depth = dataflow == Dataflow::outputs ? 1 : engine_.rows();
    s_.width = dataflow == Dataflow::inputs ? 1 : engine_.columns();
    if (engine_.overlap && dataflow == Dataflow::weights && may_share_arrays(engine_, p_))
      s_.groups_per_set = groups_on_the_diagonal();
    s_.group_sets = ceil_div(w_.groups, s_.groups_per_set);
    if (dataflow != Dataflow::outputs)
      s_.reduction_passes = ceil_div(rows_taken(s_.groups_per_set), engine_.rows());
    if (dataflow != Dataflow::inputs) s_.filter_sets = ceil_div(filters(), engine_.columns());
    switch (dataflow) {
      case Dataflow::weights: keep_weights(); break;
      case Dataflow::inputs: keep_inputs(); break;
      case Dataflow::outputs: keep_outputs(); break;
    }
    s_.first_load = s_.load_time;
    return s_;
  }

 private:
  Index terms() const { return s_.groups_per_set * w_.channels * w_.taps(); }
  Index filters() const { return s_.groups_per_set * p_.filters; }
  Index depth() const { return std::min(terms(), engine_.rows()); }
  Index width() const { return std::min(filters(), engine_.columns()); }
  ReductionSlots slots() const { return {config_, p_, s_.groups_per_set}; }
  Index slots_of_a_fold() const { return engine_.rows() / engine_.run_channels(); }

  // By the terms of so many groups, with the gaps in their slots.
  Index rows_taken(Index groups) const {
    if (!macros_) return groups * w_.channels * w_.taps();
    return ReductionSlots(config_, p_, groups).count() * engine_.run_channels();
  }
  Index rows_loaded() const {
    return engine_.overlap ? std::min(rows_taken(s_.groups_per_set), engine_.rows())
                           : engine_.rows();
  }

  // For the groups of int4 weights that so many terms can touch.
  Index group_beats(Index terms) const {
    return p_.weight_group == 0 ? 0 : ceil_div(terms - 1, p_.weight_group) + 1;
  }

  // As many as fit one fold. In slots it may take fewer folds to fill a slot, or whole ones.
  Index groups_on_the_diagonal() const {
    const auto at_most = [&](Index groups) {
      return std::clamp<Index>(std::min(groups, engine_.columns() / p_.filters), 1, w_.groups);
    };
    const auto folds = [&](Index groups) {
      return ceil_div(w_.groups, groups) * ceil_div(rows_taken(groups), engine_.rows());
    };
    const Index in_a_fold = at_most(engine_.rows() / (w_.channels * w_.taps()));
    if (!macros_) return in_a_fold;
    const Index whole_slots = std::max<Index>(slots_of_a_fold() / w_.taps(), 1);
    const Index in_slots = at_most(whole_slots * engine_.run_channels() / w_.channels);
    return folds(in_slots) < folds(in_a_fold) ? in_slots : in_a_fold;
  }

  // Each gives the cycles of a beat of one buffer, and notes them in the schedule.
  Cycles beat(Buffer buffer, Bytes bytes, Cycles phases) {
    s_.port_time[buffer] = ceil_div(bytes, config_.ports[buffer]);
    s_.phases[buffer].count = phases;
    return std::max(s_.port_time[buffer], phases);
  }
  Cycles consecutive(Buffer buffer, Bytes bytes) {
    return beat(buffer, bytes,
                macros_ ? ceil_div(bytes, config_.macros(buffer).longest_stretch()) : 1);
  }
  // One element of each of `positions`. A beat of runs ends where a line does.
  Cycles across_inputs(Index positions) {
    if (!macros_) return beat(Buffer::input, positions, 1);
    const ReductionSlots reduction = slots();
    const Beats b = reduction.input_beats(1);
    const Index at_once = runs_at_once(b.macros, w_.columns.stride * w_.pitch, b.run,
                                       b.granule | (reduction.packs() > 1 ? b.run : 0), positions);
    const Index line_ends =
        w_.images * w_.rows.output > 1 ? ceil_div(positions - 1, w_.columns.output) : 0;
    const Cycles for_a_slot = std::min(ceil_div(positions, at_once) + line_ends, positions);
    // Under `is` a slot takes its rows whether it is full or not.
    const Index elements = engine_.flow() == Dataflow::inputs
                               ? engine_.run_channels()
                               : reduction.channels() / reduction.packs();
    return beat(Buffer::input, positions, ceil_div(for_a_slot, elements));
  }
  Cycles across_sums(Index positions) {
    if (!macros_) return beat(Buffer::accumulator, 4 * positions, 1);
    const auto [row, group] = p_.resolved(p_.sum_strides);
    const Index run = std::min(p_.filters, engine_.run_sums());
    const Bytes granule = offset_in_bank(config_, {.address = p_.sums}) |
                          4 * (row | run | (w_.groups > 1 ? group : 0));
    const Index at_once =
        runs_at_once(config_.macros(Buffer::accumulator), 4 * row, 4 * run, granule, positions);
    return beat(Buffer::accumulator, 4 * positions, ceil_div(ceil_div(positions, at_once), run));
  }

  void keep_weights() {
    const Cycles phases = macros_ ? phases_of(slots().input_beats(slots_of_a_fold())).count : 1;
    s_.issue_interval = std::max(beat(Buffer::input, depth(), phases),
                                 consecutive(Buffer::accumulator, 4 * width()));
    s_.load_time = (rows_loaded() + group_beats(depth())) * consecutive(Buffer::weight, width());
  }

  void keep_inputs() {
    s_.position_span = engine_.columns();
    s_.fixed_issues = filters();
    const Cycles phases = macros_ ? phases_of(slots().weight_beats(slots_of_a_fold())).count : 1;
    const Cycles weights = p_.weight_group == 0
                               ? beat(Buffer::weight, depth(), phases)
                               : beat(Buffer::weight, nibble_bytes(depth()), phases) + 1;
    s_.issue_interval = std::max(weights, across_sums(engine_.columns()));
    s_.load_time = rows_loaded() * across_inputs(engine_.columns());
  }

  void keep_outputs() {
    s_.position_span = engine_.rows();
    s_.fixed_issues = terms();
    s_.issue_interval =
        std::max(across_inputs(engine_.rows()), consecutive(Buffer::weight, width()));
    s_.load_time = group_beats(terms()) * consecutive(Buffer::weight, width());
    s_.unload_time = engine_.rows() * consecutive(Buffer::accumulator, 4 * width());
  }

  const Config& config_;
  const EngineConfig& engine_;
  const Product& p_;
  const Windows& w_;
  bool macros_;
  Schedule s_;
};

}  // namespace

Schedule matrix_schedule(const Config& config, const Product& product, Conflicts conflicts) {
  return MatrixScheduler(config, product, conflicts).schedule();
}

}  // namespace packsim
