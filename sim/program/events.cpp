#include "sim/program/events.h"

#include "sim/program/walk.h"

namespace packsim {
namespace {

// An operand that streams has a beat for each issue. One that stays in the cells has those that
// load or unload it.
Events beats_of(const EngineConfig& engine, const Schedule& s, Index passes, Index issues) {
  Events e{.issues = issues, .input_beats = issues, .weight_beats = issues, .sum_beats = issues};
  const auto stationary = [&](Buffer buffer, Cycles time) {
    return passes * (time / std::max(s.port_time[buffer], s.phases[buffer].count));
  };
  if (!engine.matrix()) {
    e.weight_beats = passes * s.weight_beats;
    return e;
  }
  switch (engine.flow()) {
    case Dataflow::weights: e.weight_beats = stationary(Buffer::weight, s.load_time); break;
    case Dataflow::inputs: e.input_beats = stationary(Buffer::input, s.load_time); break;
    case Dataflow::outputs: e.sum_beats = stationary(Buffer::accumulator, s.unload_time); break;
  }
  return e;
}

}  // namespace

Events& Events::operator+=(const Events& other) {
  for (const auto field : kEventFields) this->*field += other.*field;
  return *this;
}

Events events_of(const Transfer& transfer) {
  if (transfer.route == Transfer::Route::prefetch) return {};
  return {.turned_bytes = transfer.bytes() * transfer.copies};
}

Events events_of(const Config& config, std::span<const Product> products) {
  Events all;
  for (const Product& p : products) {
    const Schedule s = schedule_of(config, p);
    Events own = beats_of(config.engine, s, s.passes(p.windows.patch()), issue_count(p, s));
    if (p.winograd_tile != 0) {
      own.winograd_issues = own.issues;
      own.winograd_beats = own.weight_beats;
    }
    if (p.weight_group != 0) {
      own.int4_beats = own.weight_beats;
      if (!config.engine.matrix()) own.weight_beats *= 2;  // with those of the groups
    }
    all += own;
  }
  return all;
}

Events events_of(const VectorCost& cost) {
  return {.vector_elements = cost.elements, .vector_multiplies = cost.multiplies};
}

}  // namespace packsim
