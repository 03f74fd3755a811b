// How the reduction of a product lies in runs, for an engine that reads macros. A slot is the run
// that a tap takes: a pack of channels at one place of the kernel. A ragged last pack is masked.
//
// With few channels most of each slot would be empty. So where the taps of a kernel's line follow
// each other without a gap, in the input and in the weights, the line is taken as one wide tap.
#pragma once

#include "sim/program/actions.h"
#include "sim/program/phases.h"

namespace packsim {

class ReductionSlots {
 public:
  // `groups` of the product share the arrays. The config and the product must outlive it.
  ReductionSlots(const Config& config, const Product& product, Index groups);

  Index channels() const { return channels_; }  // of a tap, which may be a whole line
  Index kernel_x() const { return kernel_x_; }
  Index kernel_y() const { return kernel_y_; }
  Index packs() const { return ceil_div(channels_, run_); }
  Index count() const { return packs() * kernel_y_ * kernel_x_; }
  // In bytes, from one tap to the next.
  Bytes input_x_step() const;
  Bytes input_y_step() const;
  Bytes weight_step() const;

  // With `per_pass` slots of one lane. The weights must lie by filter.
  Beats input_beats(Index per_pass) const;
  Beats weight_beats(Index per_pass) const;
  // Of int4 weights, whose nibbles those are: the bytes of the groups of so many slots, as one run.
  Beats group_beats(Index slots) const;

 private:
  const Config& config_;
  const Product& p_;
  Index groups_;
  Index run_;
  Index channels_;
  Index kernel_x_;
  Index kernel_y_;
};

}  // namespace packsim
