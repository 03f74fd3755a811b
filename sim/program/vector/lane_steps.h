// Builds the steps of a sweep. rtl/commands/sweep.svh says what a step can do. One reads as
//
//   LaneStep::operand(b, weight_b).plus_value().scaled(to_output)
//
// and whatever is not said is left as it is.
#pragma once

#include "commands/fields.h"

namespace packsim {

// What a step loads: elements of the source's type, at one of the walk's addresses.
struct LaneInput {
  StreamCode stream = StreamCode::first;
  Source source;  // its address is the walk's affair
  Bytes offset = 0;
  bool broadcast = false;
};

ElementFields element_of(const Source& source, bool broadcast = false);

// The registers of an item. A leading step writes ones that all items share.
enum class LaneRegister { argument, value, factor, partner };

class LaneStep {
 public:
  // Each begins a step, with its t.
  static LaneStep zero() { return {}; }
  static LaneStep operand(const LaneInput& input, Index gain = 1);
  static LaneStep square(const LaneInput& input);
  static LaneStep element(const LaneInput& input);  // as it is stored, so also of 64 bits
  static LaneStep value() { return zero().plus_value(); }
  static LaneStep argument(Index gain = 1);
  static LaneStep counter(LeftCode of, Index gain = 1);
  // The function of the argument, with `fraction_bits` rounded off.
  static LaneStep lookup(LookupCode function, int fraction_bits = 0);
  static LaneStep logarithm() { return lookup(LookupCode::logarithm, kLogarithmEntryBits); }

  // These change its terms. `held` takes the register of the leading steps.
  LaneStep& times_value(bool held = false);
  LaneStep& times_operand(const LaneInput& input);
  LaneStep& times_fraction();
  LaneStep& plus_value(bool held = false);
  LaneStep& plus_row();
  LaneStep& biased(bool held);
  LaneStep& of_held_argument(bool held);
  LaneStep& folded();

  // These scale it. All but the first are held to +-2^47, as a Multiplier's results are.
  LaneStep& times(Index whole);
  LaneStep& scaled(Multiplier factor, bool negated = false);
  LaneStep& scaled_by(ScaleCode scale, bool held = false);

  // And these finish it.
  LaneStep& joined(JoiningCode how = JoiningCode::sum, bool held = false);
  LaneStep& joined_with_previous();
  LaneStep& joining(JoiningCode how);  // its taps
  LaneStep& plus(Index offset);
  LaneStep& within(Index low, Index high);
  LaneStep& weighed();

  LaneStep& to(LaneRegister target);
  LaneStep& to_entries();
  LaneStep& to_memory();
  LaneStep& to_total();

  StepFields fields{.scaling = {.mantissa = 1, .shift = 8, .exact = true}};
};

class LaneSteps {
 public:
  LaneSteps() = default;
  explicit LaneSteps(const LaneStep& only) { add(only); }

  void add(const LaneStep& step);
  // The steps so far run only once for each strip of columns.
  void lead() { leading_ = count_; }

  // Adds a step that has been scaled to output LSBs, and what an OutputStage then takes to store
  // it.
  void finish(LaneStep step, const OutputStage& finish);
  // The same for a step that is joined to a partner, with a `to_output` of 1 or 1/256 still to
  // come.
  void finish_joined(LaneStep step, Multiplier to_output, const OutputStage& finish);
  // Adds a step that gives octaves, and one that puts their Exponential::power into the value, or
  // into the row's total.
  void add_power(LaneStep octaves, bool totalled = false);
  // Adds a step whose result is stored as it is.
  void store(LaneStep step, Type type);

  // Sets a sweep's steps, but for their parts.
  void fill_in(SweepFields& sweep) const;

 private:
  void gate(LaneStep fine, const OutputStage& finish);

  decltype(SweepFields::step) steps_;
  Index count_ = 0;
  Index leading_ = 0;
  Type result_ = Type::int8;
  unsigned unawaited_ = 0;  // a bit for each register that may not have been written yet
};

}  // namespace packsim
