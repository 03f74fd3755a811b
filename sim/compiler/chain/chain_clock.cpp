#include "sim/compiler/chain/chain_clock.h"

#include <algorithm>
#include <cmath>

#include "sim/program/turn_cost.h"
#include "sim/program/vector_cost.h"

namespace packsim {

ChainClock::ChainClock(const Config& config, const Chain& chain, const Strip& strip)
    : chain_(chain),
      strip_(strip),
      input_bank_bytes_(config.bank_bytes(Buffer::input)),
      conflicts_(config.has_macros()),
      turn_rate_(to_real(config.turn_rate())),
      turn_latency_(to_real(TransposerClock(config).latency()) + kPieceBytes / 2.0 / turn_rate_),
      handover_(to_real(engine_handover(config))),
      table_load_(to_real(kTableEntries / 2 + sweep_latency())) {
  const TrafficModel traffic(config);
  const MemberOutline& first = chain.outline(0);
  memory_latency_ = traffic.latency(first.input_shared);
  if (first.input) {
    const Range rows = strip[0][0].input_rows;
    input_row_ = traffic.of(*first.input, first.box_of(first.input->extent, 0, rows), false,
                            first.input_shared) *
                 (1 / to_real(rows.count));
  }
  for (std::size_t m = 0; m < strip.size(); ++m) {
    times_.emplace_back(strip[m].size());
    weights_held_.emplace_back(chain.cut(m).parts.size());
  }
}

// Of a full band.
double ChainClock::share_of(const BlockTurn& turn) const {
  return to_real(band_of(turn).rows.count) / to_real(chain_.cut(turn.member).band);
}

// All engines ask for theirs at about the same time.
double ChainClock::memory_time(const Traffic& traffic) const {
  return std::max(traffic.cycles * to_real(chain_.engines), traffic.bytes / turn_rate_);
}

double ChainClock::engine_time(const BlockTurn& turn) const {
  const BandPart& part = part_of(turn);
  return std::max(part.engine_overhead + (part.engine - part.engine_overhead) * share_of(turn),
                  part.least_engine);
}

double ChainClock::time_held(const Interval& product) const {
  double held = 0;
  for (const Interval& claim : claims_) {
    if (claim.bank == product.bank && claim.end > product.begin && claim.begin < product.end + held)
      held += claim.end - std::max(claim.begin - handover_, product.begin);
  }
  return held;
}

Traffic ChainClock::input_traffic(const Band& band) const {
  return input_row_ * to_real(band.loaded.arrivals[0].rows.count);
}

double ChainClock::input_ready(const BlockTurn& turn) const {
  const Band& band = band_of(turn);
  if (turn.member > 0) return times_[turn.member - 1][band.needs].sent;
  if (const double loaded = times_[0][turn.band].loaded; loaded >= 0) return loaded;
  const double room = band.loaded.overwrites < 0 ? 0 : times_[0][band.loaded.overwrites].read;
  return std::max(room + memory_latency_, input_queue_free_) + memory_time(input_traffic(band)) +
         turn_latency_;
}

// Weights that stay are fetched once for all engines.
double ChainClock::weights_ready(const BlockTurn& turn) const {
  if (weights_held_[turn.member][turn.part]) return 0;
  const Traffic& weights = part_of(turn).weights;
  if (!chain_.weights_stay)
    return std::max(weights_free_[0] + memory_latency_, weight_queue_free_) + memory_time(weights);
  return std::max(memory_latency_, weight_queue_free_) +
         std::max(weights.cycles, weights.bytes / turn_rate_);
}

double ChainClock::product_begins(const BlockTurn& turn) const {
  return std::max({engine_free_, sums_free_[turn.bank], input_ready(turn), weights_ready(turn)});
}

double ChainClock::finish_begins(const BlockTurn& turn) const {
  const MemberOutline& outline = chain_.outline(turn.member);
  double room = results_free_[turn.bank];
  if (const Traffic& fetched = part_of(turn).fetched; fetched.bytes > 0) {
    room = std::max(room + memory_latency_, fetch_queue_free_) +
           memory_time(fetched * share_of(turn)) + turn_latency_;
  }
  if (outline.uses_engine) return std::max({vector_free_, room, sums_ready_[turn.bank]});
  return std::max({vector_free_, room, outline.input ? input_ready(turn) : 0});
}

double ChainClock::outlook(const BlockTurn& turn) const {
  if (turn.work == BlockTurn::Work::finish) return finish_begins(turn);
  const double begin = product_begins(turn);
  return begin + time_held({begin, begin + engine_time(turn), bank_of(band_of(turn).input)});
}

void ChainClock::take(const BlockTurn& turn) {
  ++turns_;
  if (turn.member == 0 && chain_.outline(0).input && times_[0][turn.band].loaded < 0)
    load_input(turn);
  if (turn.work == BlockTurn::Work::multiply) return multiply(turn);
  finish(turn);
}

void ChainClock::count(const Traffic& traffic, double engines) {
  moved_ = moved_ + Traffic{traffic.bytes, traffic.cycles * engines, traffic.runs};
}

// A load runs ahead, among products that have had their turns. Unless it has a bank to itself, it
// holds up about every other one, and its pieces come one by one.
void ChainClock::load_input(const BlockTurn& turn) {
  const Traffic traffic = input_traffic(band_of(turn));
  times_[0][turn.band].loaded = input_ready(turn);
  input_queue_free_ = times_[0][turn.band].loaded - turn_latency_;
  count(traffic, to_real(chain_.engines));
  if (!conflicts_ || turn.band == 0) return;
  const bool in_both = chain_.choice.members[0].banks == InputBanks::both;
  double others = in_both ? 0 : 1;
  for (std::size_t m = 1; m < strip_.size(); ++m) {
    const InputBanks banks = chain_.choice.members[m].banks;
    const bool apart =
        !in_both && banks != InputBanks::both && banks != chain_.choice.members[0].banks;
    if (chain_.outline(m).uses_engine && !apart) others += in_both ? 0.5 : 1;
  }
  const double held = traffic.bytes * (1 / turn_rate_ + handover_ / kPieceBytes);
  engine_free_ += held * std::min(others / to_real(std::ssize(strip_)), 1.0);
}

void ChainClock::multiply(const BlockTurn& turn) {
  const double begin = product_begins(turn);
  if (!weights_held_[turn.member][turn.part]) {
    weight_queue_free_ = weights_ready(turn);
    count(part_of(turn).weights, chain_.weights_stay ? 1 : to_real(chain_.engines));
    weights_held_[turn.member][turn.part] = chain_.weights_stay;
  }
  product_ = {begin, begin + engine_time(turn), bank_of(band_of(turn).input)};
  product_.end += time_held(product_);
  product_sums_ = turn.bank;
  engine_free_ = sums_ready_[turn.bank] = times_[turn.member][turn.band].read = product_.end;
  weights_free_ = {weights_free_[1], product_.end};
}

// It holds up the latest product, or one that is still to come.
void ChainClock::claim(const Interval& claim) {
  if (!conflicts_) return;
  if (claim.bank != product_.bank || claim.begin >= product_.end) {
    claims_.at(claims_made_++ % claims_.size()) = claim;
    return;
  }
  const double held = std::max(claim.end - std::max(claim.begin - handover_, product_.begin), 0.0);
  product_.end += held;
  engine_free_ += held;
  sums_ready_[product_sums_] += held;
}

void ChainClock::finish(const BlockTurn& turn) {
  const MemberOutline& outline = chain_.outline(turn.member);
  const double begin = finish_begins(turn);
  if (const Traffic fetched = part_of(turn).fetched * share_of(turn); fetched.bytes > 0) {
    fetch_queue_free_ = std::max(results_free_[turn.bank] + memory_latency_, fetch_queue_free_) +
                        memory_time(fetched);
    count(fetched, to_real(chain_.engines));
  }
  vector_free_ = begin + part_of(turn).vector * share_of(turn);
  if (outline.table && std::exchange(table_of_, turn.member) != turn.member)
    vector_free_ += table_load_;
  if (outline.uses_engine) {
    sums_free_[turn.bank] = vector_free_;
  } else if (outline.input) {
    times_[turn.member][turn.band].read = vector_free_;
    claim({begin, vector_free_, bank_of(band_of(turn).input)});
  }
  send_on(turn, vector_free_);
}

void ChainClock::send_on(const BlockTurn& turn, double finished) {
  const Band& band = band_of(turn);
  const Traffic results = part_of(turn).stored * share_of(turn);
  double begin = std::max(finished, transposer_free_);
  if (turn.member + 1 == strip_.size()) {
    transposer_free_ = begin + results.bytes / turn_rate_;
    results_free_[turn.bank] = begin + memory_time(results) + memory_latency_ + turn_latency_;
    return count(results, to_real(chain_.engines));
  }

  if (band.sent.overwrites >= 0)
    begin = std::max(begin, times_[turn.member + 1][band.sent.overwrites].read);
  for (const RowArrival& arrival : band.sent.arrivals) {
    if (arrival.rows.count == 0) continue;
    const double bytes = results.bytes * to_real(arrival.rows.count) / to_real(band.rows.count);
    const double end = begin + bytes / turn_rate_;
    claim({begin + turn_latency_ / 2, end + turn_latency_, bank_of(arrival.address)});
    count({.bytes = bytes}, 0);
    begin = end;
  }
  transposer_free_ = begin;
  results_free_[turn.bank] = times_[turn.member][turn.band].sent = begin + turn_latency_;
}

// Loads, stores and forwards share the transposer and the memory, which the clock has not followed.
// So they hinder the units' own path, the more as their time nears it.
Estimate ChainClock::estimate() const {
  constexpr double kHindrance = 0.1;
  constexpr double kHindranceFalloff = 4;
  constexpr double kTypicalPiece = kPieceBytes / 2.0;
  constexpr double kPiecesPerTurn = 3;
  const double units = std::max(results_free_[0], results_free_[1]);
  const double transfers = std::max(moved_.cycles, moved_.bytes / turn_rate_);
  const double longer = std::max(units, transfers);
  const double hindrance =
      kHindrance * std::pow(std::min(units, transfers) / longer, kHindranceFalloff);
  return {.cycles = longer * (1 + hindrance),
          .effort = moved_.bytes / kTypicalPiece + kPiecesPerTurn * to_real(turns_)};
}

}  // namespace packsim
