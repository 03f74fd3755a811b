// What the units did, as far as their energy depends on it and no other counter tells.
#pragma once

#include "sim/program/actions.h"

namespace packsim {

struct Events {
  Index steps = 0;
  Index weight_beats = 0;
  Index winograd_steps = 0;  // of those
  Index winograd_beats = 0;
  Bytes turned_bytes = 0;
  Index vector_elements = 0;    // each takes an addition or a comparison
  Index vector_multiplies = 0;  // and these are scaled too

  Events& operator+=(const Events& other);
  bool operator==(const Events&) const = default;
};

inline constexpr std::array kEventFields{&Events::steps,
                                         &Events::weight_beats,
                                         &Events::winograd_steps,
                                         &Events::winograd_beats,
                                         &Events::turned_bytes,
                                         &Events::vector_elements,
                                         &Events::vector_multiplies};

Events events_of(const Config& config, const Action& action);

}  // namespace packsim
