#include "sim/program/events.h"

#include "sim/program/walk.h"

namespace packsim {
namespace {

Events plain(Index elements) { return {.vector_elements = elements}; }
Events scaled(Index elements) {
  return {.vector_elements = elements, .vector_multiplies = elements};
}

struct Counter {
  const Config& config;

  Events operator()(const Transfer& t) const { return {.turned_bytes = t.bytes() * t.copies}; }
  Events operator()(const Product& p) const {
    const Schedule s = schedule_of(config, p);
    Events e{.steps = issued_steps(p, s),
             .weight_beats = s.passes(p.windows.patch()) * s.weight_beats};
    if (p.winograd_tile != 0) {
      e.winograd_steps = e.steps;
      e.winograd_beats = e.weight_beats;
    }
    return e;
  }
  Events operator()(const Bundle& bundle) const {
    Events all;
    for (const Product& p : bundle.products) all += (*this)(p);
    return all;
  }
  Events operator()(const Requantise& r) const {
    return (r.finish.type == Type::int32 ? plain : scaled)(r.rows * r.columns);
  }
  Events operator()(const Combine& c) const { return scaled(volume(c.extent)); }
  Events operator()(const PoolWindows& p) const {
    const Index outputs = p.windows.positions() * p.windows.groups;
    return {.vector_elements = outputs * p.windows.taps(),
            .vector_multiplies = p.average && p.last ? outputs : 0};
  }
  Events operator()(const RowMaximum& r) const { return plain(r.elements()); }
  Events operator()(const Rows& r) const { return scaled(r.elements()); }
  Events operator()(const RunningSum& r) const { return plain(r.count); }
  Events operator()(const Enumerate& e) const { return plain(2 * e.elements.count); }
};

}  // namespace

Events& Events::operator+=(const Events& other) {
  for (const auto field : kEventFields) this->*field += other.*field;
  return *this;
}

Events events_of(const Config& config, const Action& action) {
  return std::visit(Counter{config}, action);
}

}  // namespace packsim
