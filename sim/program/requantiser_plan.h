// How the requantiser walks a block when the accumulators are made of macros. The cost and the
// RTL's command both follow from this.
//
// The block goes in strips of columns. A strip is a beat of biases and two of multipliers, as far
// as the command has them, and then its sums. A beat is a run in each slot. In a wide strip the
// runs follow each other along a row. A narrow strip is one run wide, and a beat goes down its
// rows. The sums of an int16 input take two beats for one of results: the high bytes' come first.
#pragma once

#include "sim/program/actions.h"

namespace packsim {

struct RequantiserShape {
  Index slots = 1;
  Index run = 1;           // the sums of a slot; at most a word
  Cycles beat_cycles = 1;  // more only if the port is narrower than a sum

  Index lanes() const { return slots * run; }
};
// The most lanes, up to Config::requantiser_lanes, that equal slots can have.
RequantiserShape requantiser_shape(const Config& config);

struct RequantiserPlan {
  Index wide_columns = 1;    // of each wide strip; the block's last may have fewer
  Index narrow_columns = 0;  // how many, at the block's end, go in narrow strips
  Index narrow_rows = 1;     // that a beat of those takes
  Index beats = 0;
};
RequantiserPlan plan_requantiser(const Config& config, const RequantiserShape& shape,
                                 const Requantise& action);

inline Index table_beats(const Requantise& action) {
  return (action.bias ? 1 : 0) + (action.multipliers ? 2 : 0);
}

}  // namespace packsim
