// The records of commands that make each result from the elements at its own place.
#include "sim/program/vector/bands.h"
#include "sim/program/vector/vector_records.h"

namespace packsim {
namespace {

using enum LaneRegister;

// Neighbouring axes of a Combine along which the same operands are broadcast act as one.
struct MergedAxes {
  std::array<LineWalk::Loop, 4>
      axes;  // the fastest first, with a stride of 0 for a broadcast operand

  explicit MergedAxes(const Combine& c) {
    StreamsFields next{.first = size_of(c.operands[0].type),
                       .second = size_of(c.operands[1].type),
                       .result = size_of(c.finish.type)};
    axes[0].stride = next;
    std::size_t at = 0;
    for (int axis = 3; axis >= 0; --axis) {
      const Index count = c.extent[axis];
      if (count == 1) continue;
      const bool has_a = c.operand_count() > 0 && c.extents[0][axis] > 1;
      const bool has_b = c.operand_count() > 1 && c.extents[1][axis] > 1;
      const StreamsFields& before = axes[at].stride;
      if (axes[at].count > 1 && (has_a != (before.first != 0) || has_b != (before.second != 0)))
        ++at;
      if (axes[at].count == 1)
        axes[at].stride = {.first = has_a ? next.first : 0,
                           .second = has_b ? next.second : 0,
                           .result = next.result};
      axes[at].count *= count;
      next = {.first = next.first * (has_a ? count : 1),
              .second = next.second * (has_b ? count : 1),
              .result = next.result * count};
    }
  }
};

// Along the first of the axes, and over the others.
LineWalk walk_of(const Combine& c, const std::array<LineWalk::Loop, 4>& axes,
                 const VectorRecords& records) {
  LineWalk walk(axes[0].count);
  walk.column = axes[0].stride;
  std::copy(axes.begin() + 1, axes.end(), walk.loops.begin());
  walk.start.first = records.at(c.operands[0].place);
  walk.start.second = records.at(c.operands[1].place);
  walk.start.result = records.at(c.results);
  return walk;
}

std::array<LaneInput, 2> inputs_of(const Combine& c, const LineWalk& walk) {
  return {{{StreamCode::first, c.operands[0], 0, walk.column.first == 0},
           {StreamCode::second, c.operands[1], 0, walk.column.second == 0}}};
}

LaneSteps steps_of(const Combine& c, const LineWalk& walk) {
  const LaneInput a = inputs_of(c, walk)[0];
  const LaneInput b = inputs_of(c, walk)[1];
  const Alignment& align = c.alignment;
  LaneSteps steps;
  const auto finish = [&](LaneStep step) {
    steps.finish(step.scaled(c.scales.to_output), c.finish);
  };
  const auto align_and = [&](JoiningCode how, bool subtracts) {
    steps.add(LaneStep::operand(a).scaled(align.a).to(partner));
    steps.finish_joined(LaneStep::operand(b).scaled(align.b, subtracts).joined(how),
                        align.to_output, c.finish);
  };
  switch (c.kind) {
    case Combine::Kind::fill: finish(LaneStep::zero()); break;
    case Combine::Kind::rescale: finish(LaneStep::operand(a)); break;
    case Combine::Kind::add:
      steps.add(LaneStep::operand(a, c.scales.weight_a).to(value));
      finish(LaneStep::operand(b, c.scales.weight_b).plus_value());
      break;
    case Combine::Kind::multiply:
      steps.add(LaneStep::operand(a).to(value));
      finish(LaneStep::operand(b).times_value());
      break;
    case Combine::Kind::divide:
      steps.finish(LaneStep::operand(a).scaled_by(ScaleCode::row), c.finish);
      break;
    case Combine::Kind::wide_add: align_and(JoiningCode::sum, false); break;
    case Combine::Kind::subtract: align_and(JoiningCode::sum, true); break;
    case Combine::Kind::maximum: align_and(JoiningCode::maximum, false); break;
    case Combine::Kind::minimum: align_and(JoiningCode::minimum, false); break;
    case Combine::Kind::prelu:
      // Of the two sides of 0, one is 0.
      steps.add(LaneStep::operand(a).within(INT32_MIN, 0).to(argument));
      steps.add(LaneStep::operand(a).within(0, INT32_MAX).to(value));
      steps.add(LaneStep::argument().times_operand(b).scaled(align.b).to(partner));
      steps.finish_joined(LaneStep::value().scaled(align.a).joined(), align.to_output, c.finish);
      break;
    case Combine::Kind::rotate: throw std::logic_error("a rotation has steps for each half");
  }
  return steps;
}

// Axis 2 has a pair of a, and the cosine and sine of b. Each half of the results is a sweep.
void add_rotation(const Combine& c, VectorRecords& records) {
  const auto strides_of = [](const Dims& extent, Type type) {
    Dims strides = dense_strides(extent, size_of(type));
    for (int axis = 0; axis < 4; ++axis) strides[axis] *= extent[axis] > 1 ? 1 : 0;
    return strides;
  };
  const Dims of_a = strides_of(c.extents[0], c.operands[0].type);
  const Dims of_b = strides_of(c.extents[1], c.operands[1].type);
  const Dims of_results = dense_strides(c.extent, size_of(c.finish.type));
  const auto loop = [&](int axis) {
    return LineWalk::Loop{c.extent[axis],
                          {.first = of_a[axis], .second = of_b[axis], .result = of_results[axis]}};
  };

  LineWalk walk = walk_of(c, {loop(3), loop(1), loop(0)}, records);
  for (const Index half : {0, 1}) {
    auto [own, cosine] = inputs_of(c, walk);
    LaneInput other = own;
    LaneInput sine = cosine;
    (half == 0 ? other : own).offset = of_a[2];
    sine.offset = of_b[2];

    LaneSteps steps;
    steps.add(LaneStep::operand(cosine).to(value));
    steps.add(LaneStep::operand(sine, half == 0 ? -1 : 1).to(argument));
    steps.add(LaneStep::operand(own).times_value().to(value));
    steps.finish(LaneStep::argument().times_operand(other).plus_value().scaled(c.scales.to_output),
                 c.finish);
    records.sweep(walk, steps);
    walk.start.result += of_results[2];
  }
}

// The scalar unit makes a factor of each divisor. So the lanes go along an axis only if b is
// broadcast there, and each sweep takes a table's worth of b's fastest axis.
void add_division(const Combine& c, VectorRecords& records) {
  std::array<LineWalk::Loop, 4> axes = MergedAxes(c).axes;
  const auto has_b = [](const LineWalk::Loop& axis) { return axis.stride.second != 0; };

  // What is left of the axes are those along which b is broadcast.
  std::vector<LineWalk::Loop> of_b;
  for (LineWalk::Loop& axis : axes) {
    if (has_b(axis)) of_b.push_back(std::exchange(axis, {}));
  }
  if (of_b.empty()) of_b.emplace_back();
  LineWalk::Loop& rows =
      *std::ranges::find(axes.begin() + 1, axes.end(), 1, &LineWalk::Loop::count);
  rows = of_b[0];
  rows.stride.row = 1;

  Index divisors = 1;
  for (const LineWalk::Loop& axis : of_b) divisors *= axis.count;
  for (Index first = 0; first < divisors; first += rows.count) {
    rows.count = std::min(kTableRows, of_b[0].count - first % of_b[0].count);
    LineWalk walk = walk_of(c, axes, records);
    Index rest = first;
    for (const LineWalk::Loop& axis : of_b) {
      walk.start.first += rest % axis.count * axis.stride.first;
      walk.start.result += rest % axis.count * axis.stride.result;
      rest /= axis.count;
    }
    records.take({.mantissa = c.scales.to_output.mantissa,
                  .shift = c.scales.to_output.shift,
                  .zero_point = c.operands[1].zero_point,
                  .element = element_of(c.operands[1]),
                  .kind = RowCode::quotient,
                  .last = rows.count - 1,
                  .address = walk.start.second + first});
    records.sweep(walk, steps_of(c, walk));
  }
}

// All its operands have the results' extent, and 8 bits.
void add_triangle(const Combine& c, const Triangle& triangle, VectorRecords& records) {
  const Index line = c.extent[3];
  const auto all = [](Index step) {
    return StreamsFields{.first = step, .second = step, .result = step};
  };
  const auto columns_of = [&](Index row) {
    const Range columns = triangle.columns_of({row, 1});
    return RowColumns{columns, columns.count};
  };
  for_each_band({0, c.extent[2]}, records.shape().lanes, columns_of, [&](const RowBand& band) {
    if (band.walked == 0) return;
    LineWalk::Loop rows{band.rows.count, all(line + band.first_step)};
    rows.stride.columns = band.count_step;
    LineWalk walk = walk_of(
        c, {{{band.walked, all(1)}, rows, {c.extent[0] * c.extent[1], all(c.extent[2] * line)}}},
        records);
    for (Address* start : {&walk.start.first, &walk.start.second, &walk.start.result})
      *start += band.rows.first * line + band.columns.first;
    walk.start.columns = band.columns.count;
    records.sweep(walk, steps_of(c, walk));
  });
}

}  // namespace

void add_records(const Combine& action, VectorRecords& records) {
  if (action.kind == Combine::Kind::rotate) return add_rotation(action, records);
  if (action.kind == Combine::Kind::divide) return add_division(action, records);
  if (const std::optional<Diagonal>& inside = action.diagonal) {
    const bool lower = inside->side == Side::lower;
    const Triangle triangle(action.extent[2], action.extent[3], *inside);
    const Diagonal outside{lower ? Side::upper : Side::lower,
                           triangle.diagonal().offset + (lower ? 1 : -1)};
    Combine fill = action;
    fill.kind = Combine::Kind::fill;
    add_triangle(action, triangle, records);
    return add_triangle(fill, {action.extent[2], action.extent[3], outside}, records);
  }
  const LineWalk walk = walk_of(action, MergedAxes(action).axes, records);
  records.sweep(walk, steps_of(action, walk));
}

void add_records(const GainAndBias& action, VectorRecords& records) {
  const Combine& gain = action.gain;
  const Combine& bias = action.bias;
  const Index columns = gain.extent[3];
  LineWalk walk(columns);
  walk.start = {records.at(gain.operands[0].place), records.at(gain.operands[1].place),
                records.at(bias.operands[1].place), records.at(bias.results), columns};
  walk.column = {1, 1, 1, 1};
  walk.loops[0] = {volume(gain.extent) / columns, {.first = columns, .result = columns}};

  records.sweep_either(walk, [&](bool leads) {
    const Index zero_point = bias.operands[0].zero_point;
    LaneSteps steps;
    steps.add(LaneStep::operand({StreamCode::second, gain.operands[1]}).to(argument));
    steps.add(
        LaneStep::operand({StreamCode::third, bias.operands[1]}, bias.scales.weight_b).to(value));
    if (leads) steps.lead();
    steps.add(LaneStep::argument()
                  .of_held_argument(leads)
                  .times_operand({StreamCode::first, gain.operands[0]})
                  .scaled(gain.scales.to_output)
                  .plus(gain.finish.zero_point - zero_point)
                  .within(gain.finish.low - zero_point, gain.finish.high - zero_point)
                  .to(argument));
    steps.finish(
        LaneStep::argument(bias.scales.weight_a).plus_value(leads).scaled(bias.scales.to_output),
        bias.finish);
    return steps;
  });
}

void add_records(const Requantise& action, VectorRecords& records) {
  const Bytes size = size_of(action.finish.type);
  LineWalk walk(action.columns);
  walk.start = {records.at(action.sums), records.at(action.bias.value_or(0)),
                records.at(action.multipliers.value_or(0)), records.at(action.results),
                action.columns};
  walk.column = {4, 4, sizeof(Multiplier), size};
  walk.loops[0] = {action.rows,
                   {.first = 4 * action.sum_row(), .result = size * action.result_row()}};

  records.sweep_either(walk, [&](bool leads) {
    const Source words{.type = Type::int32};
    LaneSteps steps;
    if (action.multipliers)
      steps.add(LaneStep::element({StreamCode::third, {.type = Type::int64}}).to(factor));
    if (action.bias) steps.add(LaneStep::element({StreamCode::second, words}).to(value));
    if (leads) steps.lead();

    LaneStep sum = LaneStep::operand({StreamCode::first, words});
    if (action.planes) {
      LaneStep high =
          LaneStep::operand({StreamCode::first, words, 4 * action.rows * action.sum_row()}, 256);
      steps.add((action.bias ? high.plus_value(leads) : high).to(value));
      sum.plus_value();
    } else if (action.bias) {
      sum.biased(leads);
    }
    steps.finish(
        action.multipliers ? sum.scaled_by(ScaleCode::factor, leads) : sum.scaled(action.to_output),
        action.finish);
    return steps;
  });
}

// Two entries a beat, to all lanes.
void add_records(const LoadTable& action, VectorRecords& records) {
  LineWalk walk(records.shape().lanes);
  walk.start.first = records.at(action.entries);
  walk.loops[0] = {kTableEntries / 2, {.first = 4, .row = 1}};
  records.sweep(
      walk,
      LaneSteps(
          LaneStep::element({.source = {.type = Type::int32}, .broadcast = true}).to_entries()));
}

}  // namespace packsim
