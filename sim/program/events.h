// What the units did, as far as their energy depends on it and no other counter tells.
#pragma once

#include "sim/program/vector_cost.h"

namespace packsim {

struct Events {
  Index issues = 0;
  Index input_beats = 0;  // these three, between the engine and its buffers
  Index weight_beats = 0;
  Index sum_beats = 0;
  Index winograd_issues = 0;  // of the issues
  Index winograd_beats = 0;   // of the weights' beats
  Index int4_beats = 0;       // likewise
  Bytes turned_bytes = 0;
  Index vector_elements = 0;  // as in VectorCost
  Index vector_multiplies = 0;

  Events& operator+=(const Events& other);
  bool operator==(const Events&) const = default;
};

inline constexpr std::array kEventFields{&Events::issues,          &Events::input_beats,
                                         &Events::weight_beats,    &Events::sum_beats,
                                         &Events::winograd_issues, &Events::winograd_beats,
                                         &Events::int4_beats,      &Events::turned_bytes,
                                         &Events::vector_elements, &Events::vector_multiplies};

Events events_of(const Transfer& transfer);
Events events_of(const Config& config, std::span<const Product> products);
Events events_of(const VectorCost& cost);

}  // namespace packsim
