#include "sim/program/walk.h"

namespace packsim {
namespace {

bool skips_issues(const Product& product, const Schedule& s) {
  return product.mask && s.position_span == 0;
}

// Calls visit(issues) for each pass, in order.
template <class Visit>
void for_each_pass(const Product& product, const Schedule& s, Visit visit) {
  const Patch patch = product.windows.patch();
  for (Index set = 0; set < s.group_sets * s.position_sets(patch); ++set) {
    for (Index filter_set = 0; filter_set < s.filter_sets; ++filter_set) {
      for (Index pass = 0; pass < s.reduction_passes; ++pass)
        visit(issues_of(product, s, filter_set, pass).count);
    }
  }
}

// On macros, a pass's weights load from the last cycle of the first issue of the pass before.
class PackClock {
 public:
  void pass(const Schedule& s, Index issues) {
    time_.weight_load += std::max<Cycles>(s.first_load - cover_, 0);
    time_.compute += issues * s.issue_interval;
    cover_ = (issues - 1) * s.issue_interval + 1;
  }
  void end_product(const Schedule& s) {
    time_.fill_drain += s.tail;
    cover_ += s.tail;
  }
  EngineTime finish(const Schedule& s) const {
    return {time_.compute, time_.weight_load, time_.fill_drain + s.latency};
  }

 private:
  EngineTime time_;
  Cycles cover_ = 0;  // for which the next weights load unseen
};

// On ideal buffers, it takes a pass's first weight beat once the pass before has begun, and its
// first issue once its last weight beat is in.
class IdealPackClock {
 public:
  void end_product(const Schedule& /*s*/) {}
  void pass(const Schedule& s, Index issues) {
    last_beat_ =
        std::max(last_beat_ + s.beat_interval, first_issue_) + s.load_time - s.beat_interval;
    const Cycles due = time_.total() + s.issue_interval;
    first_issue_ = std::max(last_beat_ + 1, due);
    time_.weight_load += first_issue_ - due;
    time_.compute += issues * s.issue_interval;
  }
  EngineTime finish(const Schedule& s) const {
    return {time_.compute, time_.weight_load, s.latency};
  }

 private:
  EngineTime time_;
  Cycles last_beat_ = 0;
  Cycles first_issue_ = 0;
};

class MatrixClock {
 public:
  void end_product(const Schedule& /*s*/) {}
  void pass(const Schedule& s, Index issues) {
    const Cycles cycles = issues * s.issue_interval;
    time_.compute += cycles;
    time_.weight_load += std::max<Cycles>(s.load_time - cover_, 0);
    time_.fill_drain += s.overlap ? std::max<Cycles>(unloading_ - cycles, 0) : s.drain;
    cover_ = s.overlap ? cycles : 0;
    unloading_ = s.unload_time;
  }
  EngineTime finish(const Schedule& s) const {
    return {time_.compute, time_.weight_load,
            time_.fill_drain + s.latency - (s.overlap ? 0 : s.drain)};
  }

 private:
  EngineTime time_;
  Cycles cover_ = 0;
  Cycles unloading_ = 0;
};

template <class Clock>
EngineTime clocked(const Config& config, std::span<const Product> products, Conflicts conflicts) {
  Clock clock;
  Schedule s;
  for (const Product& product : products) {
    s = schedule_of(config, product, conflicts);
    for_each_pass(product, s, [&](Index issues) { clock.pass(s, issues); });
    clock.end_product(s);
  }
  return clock.finish(s);
}

EngineTime command_time(const Config& config, std::span<const Product> products,
                        Conflicts conflicts) {
  if (products.size() == 1 && !products[0].mask)
    return schedule_of(config, products[0], conflicts).time(products[0].windows.patch());
  if (config.engine.matrix()) return clocked<MatrixClock>(config, products, conflicts);
  return (config.has_macros() ? clocked<PackClock> : clocked<IdealPackClock>)(config, products,
                                                                              conflicts);
}

// Where tokens are summed over: the places of the packs that hold any of a position's channels.
// A tap that gets no pack is idle, as it is in any reduction that is too short for the engine.
Index places_in_packs(const Product& product, const Schedule& s, Index pack) {
  const Windows& w = product.windows;
  const Index absent_lanes = round_up(w.positions(), s.position_lanes) - w.positions();
  if (!product.mask) return (w.positions() + absent_lanes) * round_up(w.channels, pack);
  const Triangle triangle = product.triangle();
  Index places = absent_lanes * round_up(w.channels, pack);
  for (Index row = 0; row < w.positions(); ++row)
    places += round_up(triangle.columns_of({row, 1}).count, pack);
  return places;
}

// The slots that real tokens do not account for, with every other axis as padded as it was issued.
Macs token_padding(const EngineConfig& engine, const Product& product, const Schedule& s,
                   Macs issued) {
  if (!product.tokens) return 0;
  const auto [axis, real] = *product.tokens;
  const Index depth = round_up(product.windows.channels, s.depth);
  const Index width = round_up(product.filters, product.fused_groups ? engine.columns() : s.width);
  const Macs each = product.windows.groups * (axis == Axis::channels ? 1 : depth) *
                    (axis == Axis::filters ? 1 : width);
  if (axis == Axis::channels && !engine.matrix()) {
    issued = std::min(issued, places_in_packs(product, s, engine.rows()) * each);
  }
  return issued - real * each;
}

}  // namespace

Range issues_of(const Product& product, const Schedule& s, Index filter_set, Index reduction_pass) {
  const Index issues = s.issues(product.windows.patch());
  if (!skips_issues(product, s)) return {0, issues};
  const Triangle triangle = product.triangle();
  Range columns{0, triangle.columns()};
  if (product.mask.value().axis == Axis::channels) {
    if (reduction_pass == 0 && !product.accumulate) return {0, issues};
    columns = block_of(reduction_pass, s.depth, columns.count);
  } else if (!product.fused_groups) {
    columns = block_of(filter_set, s.width, columns.count);
  }
  const Range rows = triangle.rows_of(columns);
  const Index first = std::min(rows.first, triangle.rows() - 1) / s.position_lanes;
  return Range::between(first, std::max(ceil_div(rows.end(), s.position_lanes), first + 1));
}

Index issue_count(const Product& product, const Schedule& s) {
  const Patch patch = product.windows.patch();
  if (!skips_issues(product, s)) return s.passes(patch) * s.issues(patch);
  Index total = 0;
  for_each_pass(product, s, [&](Index issues) { total += issues; });
  return total;
}

EngineTime engine_time(const Config& config, std::span<const Product> products) {
  return command_time(config, products, Conflicts::counted);
}

EngineWork work_of(const Config& config, std::span<const Product> products) {
  EngineWork work;
  for (const Product& product : products) {
    const Schedule s = schedule_of(config, product);
    const Macs issued = issue_count(product, s) * s.slots * config.engine.mac_units();
    work.issued_macs += issued;
    work.token_padding_macs += token_padding(config.engine, product, s, issued);
  }
  work.time = engine_time(config, products);
  if (!config.has_macros()) return work;
  const EngineTime without = command_time(config, products, Conflicts::ignored);
  if (without.total() < work.time.total()) {
    work.conflicts = {work.time.compute - without.compute,
                      work.time.weight_load - without.weight_load,
                      work.time.fill_drain - without.fill_drain};
  }
  return work;
}

}  // namespace packsim
