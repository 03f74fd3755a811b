#include "sim/program/vector/lane_steps.h"

#include <bit>
#include <stdexcept>

namespace packsim {
namespace {

constexpr int kPlainShift = 8;  // at which a lane's scaler shifts nothing

constexpr unsigned bit_of(LaneRegister r, bool set = true) {
  return set ? 1U << static_cast<int>(r) : 0;
}

unsigned registers_read(const StepFields& step) {
  const FrontFields& f = step.front;
  const ScaleCode scale = step.scaling.scale;
  return bit_of(LaneRegister::argument,
                f.lookup != LookupCode::none || f.left == LeftCode::argument) |
         bit_of(LaneRegister::value,
                f.biased || f.right == RightCode::value || f.addend == AddendCode::value) |
         bit_of(LaneRegister::factor, scale == ScaleCode::factor || scale == ScaleCode::mantissa) |
         bit_of(LaneRegister::partner, step.tail.partner == PartnerCode::saved);
}

unsigned registers_written(const TargetsFields& t) {
  return bit_of(LaneRegister::argument, t.argument) | bit_of(LaneRegister::value, t.value) |
         bit_of(LaneRegister::factor, t.factor) | bit_of(LaneRegister::partner, t.partner);
}

Index size_code(Type type) { return std::countr_zero(static_cast<unsigned>(size_of(type))); }

void load(StepFields& step, const LaneInput& input) {
  step.load.stream = input.stream;
  step.load.offset = input.offset;
  step.load.element = element_of(input.source, input.broadcast);
  step.front.zero_point = input.source.zero_point;
}

// From the units of a table's axis to a place within the table.
LaneStep& on_axis(LaneStep& step, const TableAxis& axis) {
  const int bits = axis.interpolated ? TableAxis::kFractionBits : 0;
  return step.plus(Index{axis.zero_point} << bits)
      .within(0, Index{kTableEntries - 1} << bits)
      .to(LaneRegister::argument);
}

LookupCode lookup_on(const TableAxis& axis) {
  return axis.interpolated ? LookupCode::blend : LookupCode::entry;
}

bool is_gated(const OutputStage& finish) {
  return finish.table ? finish.table->gates : finish.gelu;
}

}  // namespace

ElementFields element_of(const Source& source, bool broadcast) {
  return {.memory = static_cast<MemoryCode>(1 + static_cast<int>(source.place.buffer)),
          .size = size_code(source.type),
          .is_unsigned = source.type == Type::uint8,
          .broadcast = broadcast};
}

LaneStep LaneStep::operand(const LaneInput& input, Index gain) {
  LaneStep step = counter(LeftCode::operand, gain);
  load(step.fields, input);
  return step;
}

LaneStep LaneStep::square(const LaneInput& input) { return operand(input).times_operand(input); }

LaneStep LaneStep::element(const LaneInput& input) {
  LaneStep step;
  load(step.fields, input);
  step.fields.front.addend = AddendCode::element;
  return step;
}

LaneStep LaneStep::argument(Index gain) { return counter(LeftCode::argument, gain); }

LaneStep LaneStep::counter(LeftCode of, Index gain) {
  LaneStep step;
  step.fields.front.left = of;
  step.fields.front.gain = gain;
  return step;
}

LaneStep LaneStep::lookup(LookupCode function, int fraction_bits) {
  LaneStep step;
  step.fields.front.lookup = function;
  step.fields.scaling.shift += fraction_bits;
  return step;
}

LaneStep& LaneStep::times_value(bool held) {
  fields.front.right = RightCode::value;
  fields.front.held_value = held;
  return *this;
}

LaneStep& LaneStep::times_operand(const LaneInput& input) {
  load(fields, input);
  fields.front.right = RightCode::operand;
  return *this;
}

LaneStep& LaneStep::times_fraction() {
  fields.front.right = RightCode::fraction;
  return *this;
}

LaneStep& LaneStep::plus_value(bool held) {
  fields.front.addend = AddendCode::value;
  fields.front.held_value = held;
  return *this;
}

LaneStep& LaneStep::plus_row() {
  fields.front.addend = AddendCode::row;
  return *this;
}

LaneStep& LaneStep::biased(bool held) {
  fields.front.biased = true;
  fields.front.held_value = held;
  return *this;
}

LaneStep& LaneStep::of_held_argument(bool held) {
  fields.front.held_argument = held;
  return *this;
}

LaneStep& LaneStep::folded() {
  fields.load.folds = true;
  return *this;
}

LaneStep& LaneStep::times(Index whole) {
  fields.scaling.mantissa = whole;
  return *this;
}

LaneStep& LaneStep::scaled(Multiplier factor, bool negated) {
  fields.scaling = {.mantissa = negated ? -factor.mantissa : factor.mantissa,
                    .shift = kPlainShift + factor.shift};
  return *this;
}

LaneStep& LaneStep::scaled_by(ScaleCode scale, bool held) {
  fields.scaling = {.held_factor = held, .scale = scale, .shift = kPlainShift};
  return *this;
}

LaneStep& LaneStep::joined(JoiningCode how, bool held) {
  fields.tail.partner = PartnerCode::saved;
  fields.tail.held_partner = held;
  return joining(how);
}

LaneStep& LaneStep::joined_with_previous() {
  fields.tail.partner = PartnerCode::previous;
  return *this;
}

LaneStep& LaneStep::joining(JoiningCode how) {
  fields.tail.joining = how;
  return *this;
}

LaneStep& LaneStep::plus(Index offset) {
  fields.tail.offset += offset;
  return *this;
}

LaneStep& LaneStep::within(Index low, Index high) {
  fields.tail.bounded = true;
  fields.tail.low = low;
  fields.tail.high = high;
  return *this;
}

LaneStep& LaneStep::weighed() {
  fields.tail.weighs = true;
  return *this;
}

LaneStep& LaneStep::to(LaneRegister target) {
  TargetsFields& t = fields.tail.targets;
  *std::array{&t.argument, &t.value, &t.factor, &t.partner}[static_cast<int>(target)] = true;
  return *this;
}

LaneStep& LaneStep::to_entries() {
  fields.tail.targets.entries = true;
  return *this;
}

LaneStep& LaneStep::to_memory() {
  fields.tail.targets.memory = true;
  return *this;
}

LaneStep& LaneStep::to_total() {
  fields.tail.targets.total = true;
  return *this;
}

void LaneSteps::add(const LaneStep& step) {
  if (count_ == std::ssize(steps_)) throw std::logic_error("a sweep has too many steps");
  if ((registers_read(step.fields) & unawaited_) != 0) {
    steps_[count_ - 1].load.waits = true;
    unawaited_ = 0;
  }
  unawaited_ |= registers_written(step.fields.tail.targets);
  steps_[count_++] = step.fields;
}

// From 31 octaves on the power is 0, and a lookup takes up to 63.
void LaneSteps::add_power(LaneStep octaves, bool totalled) {
  add(octaves.within(0, Index{63} << 16).to(LaneRegister::argument));
  LaneStep power = LaneStep::lookup(LookupCode::power, Exponential::kBits);
  add(totalled ? power.to_total() : power.to(LaneRegister::value));
}

void LaneSteps::store(LaneStep step, Type type) {
  result_ = type;
  add(step.to_memory());
}

void LaneSteps::finish(LaneStep step, const OutputStage& finish) {
  if (is_gated(finish)) return gate(step, finish);
  Index zero_point = finish.zero_point;
  if (finish.table) {
    add(on_axis(step, *finish.table));
    step = LaneStep::lookup(lookup_on(*finish.table),
                            TableAxis::kFractionBits + entry_fraction_bits(finish.type));
    if (is_wide(finish.type)) zero_point = 0;  // the entries have it
  }
  store(step.plus(zero_point).within(finish.low, finish.high), finish.type);
}

// The value, in 1/256 of an output LSB, times its gate.
void LaneSteps::gate(LaneStep fine, const OutputStage& finish) {
  fine.fields.scaling.shift -= 8;
  add(fine.to(LaneRegister::value));

  LaneStep place = LaneStep::value().scaled(finish.to_gate);
  int gate_bits = kNormalCdfBits;
  if (finish.table) {
    add(on_axis(place, *finish.table));
    add(LaneStep::lookup(lookup_on(*finish.table)).to(LaneRegister::factor));
    gate_bits = kGateBits + TableAxis::kFractionBits;
  } else {
    add(place.plus(kNormalCdfReach).within(0, 2 * kNormalCdfReach).to(LaneRegister::argument));
    add(LaneStep::lookup(LookupCode::normal, kNormalCdfStepBits).to(LaneRegister::factor));
  }

  LaneStep product = LaneStep::value().scaled_by(ScaleCode::mantissa);
  product.fields.scaling.shift += gate_bits + 8;
  store(product.plus(finish.zero_point).within(finish.low, finish.high), finish.type);
}

void LaneSteps::finish_joined(LaneStep step, Multiplier to_output, const OutputStage& finish) {
  if (is_gated(finish)) {
    add(step.to(LaneRegister::value));
    return gate(LaneStep::value().scaled(to_output), finish);
  }
  step.fields.tail.drops_byte = to_output.shift == 8;
  this->finish(step, finish);
}

void LaneSteps::fill_in(SweepFields& sweep) const {
  std::copy_n(steps_.begin(), count_, sweep.step.begin());
  sweep.last_step = count_ - 1;
  sweep.leading = leading_;
  sweep.result_size = size_code(result_);
}

}  // namespace packsim
