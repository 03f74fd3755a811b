#include "sim/program/events.h"

#include "sim/program/walk.h"

namespace packsim {

Events& Events::operator+=(const Events& other) {
  for (const auto field : kEventFields) this->*field += other.*field;
  return *this;
}

Events events_of(const Transfer& transfer) {
  return {.turned_bytes = transfer.bytes() * transfer.copies};
}

Events events_of(const Config& config, std::span<const Product> products) {
  Events all;
  for (const Product& p : products) {
    const Schedule s = schedule_of(config, p);
    Events own{.issues = issue_count(p, s),
               .weight_beats = s.passes(p.windows.patch()) * s.weight_beats};
    if (p.winograd_tile != 0) {
      own.winograd_issues = own.issues;
      own.winograd_beats = own.weight_beats;
    }
    all += own;
  }
  return all;
}

Events events_of(const VectorCost& cost) {
  return {.vector_elements = cost.elements, .vector_multiplies = cost.multiplies};
}

}  // namespace packsim
