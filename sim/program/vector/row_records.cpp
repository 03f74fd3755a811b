// The records of commands on rows. The scalar unit first brings what each row's elements share from
// its state, and afterwards puts the row's total there. Its tables hold so many rows at a time.
#include "sim/program/vector/bands.h"
#include "sim/program/vector/vector_records.h"

namespace packsim {
namespace {

// Some rows of a command, from the first entry of the tables on.
class TableOfRows {
 public:
  TableOfRows(const Rows& action, Range rows, VectorRecords& records)
      : action_(action), rows_(rows), records_(records) {}

  // The queries of attention stay whole.
  template <class Visit>
  static void for_each(const Rows& action, VectorRecords& records, Visit visit) {
    const Index most = kTableRows / alike(action) * alike(action);
    for (Index i = 0; i < ceil_div(action.rows, most); ++i)
      visit(TableOfRows(action, block_of(i, most, action.rows), records));
  }

  Range rows() const { return rows_; }
  LaneInput input() const { return {StreamCode::first, action_.source}; }
  // An int64 of each row's state, in all lanes.
  static LaneInput state(Bytes offset) {
    return {StreamCode::second, {.type = Type::int64}, offset, true};
  }

  void on_states(RowsFields fields) const {
    fields.element = element_of({});
    fields.last = rows_.count - 1;
    fields.address = records_.at(action_.state) + rows_.first * Rows::kStateBytes;
    records_.take(fields);
  }

  // Over the columns that are present. The third address counts them.
  void sweep(const LaneSteps& steps, JoiningCode total = JoiningCode::sum, Address results = 0,
             Bytes result = 0) const {
    for_each_band_of(
        [&](Index row) {
          return RowColumns{{0, present(row)}, action_.visited(row)};
        },
        [&](const RowBand& band) {
          LineWalk walk = walk_of(band, results, result);
          walk.total = total;
          records_.sweep(walk, steps);
        });
  }

  // Stores a byte of 0 for each column that is visited but absent.
  void clear_absent(Address results) const {
    if (action_.absent == 0) return;
    LaneSteps steps;
    steps.store(LaneStep::zero(), Type::uint8);
    const auto absent = [&](Index row) {
      const Range columns = Range::between(present(row), action_.visited(row));
      return RowColumns{columns, columns.count};
    };
    for_each_band_of(absent, [&](const RowBand& band) {
      if (band.walked > 0) records_.sweep(walk_of(band, results, 1), steps);
    });
  }

 private:
  // The rows that follow each other with the same columns.
  static Index alike(const Rows& action) {
    return action.diagonal && action.heads <= kTableRows ? action.heads : 1;
  }

  Index present(Index row) const {
    return std::clamp<Index>(action_.columns - action_.absent, 0, action_.visited(row));
  }

  template <class ColumnsOf, class Visit>
  void for_each_band_of(ColumnsOf columns_of, Visit visit) const {
    const Index each = alike(action_);
    if (!action_.diagonal) {
      const RowColumns all = columns_of(0);
      return visit(RowBand{.rows = rows_, .columns = all.columns, .walked = all.walked});
    }
    const VectorShape& shape = records_.shape();
    const Index strip = std::min(
        shape.lanes, shape.beat[action_.source.place.buffer] / size_of(action_.source.type));
    for_each_band(
        {rows_.first / each, rows_.count / each}, strip,
        [&](Index query) { return columns_of(query * each); }, visit);
  }

  LineWalk walk_of(const RowBand& band, Address results, Bytes result) const {
    const Index each = alike(action_);
    const Bytes size = size_of(action_.source.type);
    const auto moved = [&](Index rows, Index columns) {
      const Index elements = rows * action_.columns + columns;
      return StreamsFields{.first = elements * size,
                           .second = rows * Rows::kStateBytes,
                           .result = elements * result,
                           .row = rows};
    };
    LineWalk walk(std::max<Index>(band.walked, 1));
    walk.start = moved(band.rows.first * each, band.columns.first);
    walk.start.first += records_.at(action_.source.place);
    walk.start.second += records_.at(action_.state);
    walk.start.result += records_.at(results);
    walk.start.columns = band.columns.count;
    walk.start.row -= rows_.first;
    walk.column = {.first = size, .third = 1, .result = result};
    walk.loops = {{{each, moved(1, 0)}, {band.rows.count, moved(each, band.first_step)}}};
    walk.loops[1].stride.columns = band.count_step;
    return walk;
  }

  const Rows& action_;
  Range rows_;
  VectorRecords& records_;
};

// How far an element lies below its row's maximum.
LaneStep octaves_of(const TableOfRows& table, const Exponential& exponential) {
  return LaneStep::operand(table.input(), -1).plus_row().scaled(exponential.to_octaves());
}

// With its column, an element is compared as a key: the element in the upper 32 bits, and in the
// lower ones the column, or its complement if the other of two equal elements must win.
LaneSteps keys_of(const RowMaximum& action, const TableOfRows& table) {
  constexpr Index kHalf = 1 << 16;
  const bool complemented = action.smallest == action.last_of_equals;
  const Index first = action.first_column.value();
  LaneInput element = table.input();
  element.source.zero_point = complemented ? -1 : 0;  // for the complement's borrow
  LaneSteps steps;
  steps.add(LaneStep::counter(LeftCode::column, complemented ? -1 : 1)
                .plus(complemented ? ~first : first)
                .to(LaneRegister::partner));
  steps.add(LaneStep::operand(element, kHalf).times(kHalf).joined().to_total());
  return steps;
}

RowsFields deviations_of(const RowNormalise& action) {
  constexpr int kHalfBits = 55;
  const Normalisation& n = action.normalisation;
  const Wide epsilon = n.epsilon() * n.length() * n.length();
  return {.epsilon = {static_cast<Index>(epsilon & ((Wide{1} << kHalfBits) - 1)),
                      static_cast<Index>(epsilon >> kHalfBits)},
          .fine = n.epsilon_bits() == 24,
          .long_squares = action.source.type == Type::int32,
          .length = n.length(),
          .mantissa = Index{1} << 30,
          .shift = 30 - n.inverse_bits(),
          .kind = RowCode::deviation};
}

// A run's weight and bias are one element for all its lanes.
LineWalk normalising_walk(const RowNormalise& action, Range rows, const VectorRecords& records) {
  const Bytes size = size_of(action.source.type);
  const Bytes result = size_of(action.finish.type);
  const Bytes weight = action.weights ? size_of(action.weights->type) : 0;
  const Bytes bias = action.bias ? 4 : 0;
  const Index run = action.run.value_or(action.columns);
  const auto runs = [&](Index count) {
    const Index parameters = action.run ? count : 0;
    return StreamsFields{count * run * size, parameters * weight, parameters * bias,
                         count * run * result};
  };

  LineWalk walk(run);
  walk.start = runs(rows.first * (action.columns / run));
  walk.start.first += records.at(action.source.place);
  walk.start.second += action.weights ? records.at(action.weights->place) : 0;
  walk.start.third += action.bias ? records.at(action.bias->place) : 0;
  walk.start.result += records.at(action.results);
  walk.start.columns = run;
  walk.column = {size, action.run ? 0 : weight, action.run ? 0 : bias, result};
  walk.loops = {{{rows.count, runs(action.columns / run)}, {action.columns / run, runs(1)}}};
  walk.loops[0].stride.row = 1;
  return walk;
}

LaneSteps normalising_steps(const RowNormalise& action, bool leads) {
  const Normalisation& n = action.normalisation;
  const LaneInput weights{StreamCode::second, action.weights.value_or(Source{}), 0,
                          action.run.has_value()};
  LaneSteps steps;
  if (action.weights && leads) steps.add(LaneStep::operand(weights).to(LaneRegister::value));
  if (action.bias) {
    steps.add(LaneStep::element({StreamCode::third, *action.bias, 0, action.run.has_value()})
                  .scaled(n.bias_to_output())
                  .to(LaneRegister::partner));
  }
  if (leads) steps.lead();
  steps.add(LaneStep::operand({StreamCode::first, action.source}, n.length())
                .plus_row()
                .scaled_by(ScaleCode::row)
                .to(LaneRegister::argument));

  LaneStep weighted = LaneStep::argument().scaled(n.weight_to_output());
  if (action.weights)
    weighted = leads ? weighted.times_value(true) : weighted.times_operand(weights);
  if (action.bias) weighted.joined(JoiningCode::sum, leads);
  steps.finish_joined(weighted, Normalisation::kToOutput, action.finish);
  return steps;
}

}  // namespace

void add_records(const RowMaximum& action, VectorRecords& records) {
  TableOfRows::for_each(action, records, [&](const TableOfRows& table) {
    table.sweep(action.first_column ? keys_of(action, table)
                                    : LaneSteps(LaneStep::operand(table.input()).to_total()),
                action.smallest ? JoiningCode::minimum : JoiningCode::maximum);
    table.on_states(
        {.fresh = action.first, .kind = action.smallest ? RowCode::minimum : RowCode::maximum});
  });
}

void add_records(const RowExponentials& action, VectorRecords& records) {
  TableOfRows::for_each(action, records, [&](const TableOfRows& table) {
    LaneStep octaves = octaves_of(table, action.exponential);
    LaneSteps steps;
    if (action.weights) {
      steps.store(octaves.weighed().to_total(), Type::uint8);
    } else {
      steps.add_power(octaves, true);
    }
    table.on_states({.kind = RowCode::first});
    table.sweep(steps, JoiningCode::sum, action.weights.value_or(0), action.weights ? 1 : 0);
    if (action.weights) table.clear_absent(*action.weights);
    table.on_states({.kind = RowCode::second_sum});
  });
}

void add_records(const RowShares& action, VectorRecords& records) {
  TableOfRows::for_each(action, records, [&](const TableOfRows& table) {
    LaneSteps steps;
    if (action.logarithms) {
      steps.add(LaneStep::element(TableOfRows::state(8)).to(LaneRegister::argument));
      steps.add(
          LaneStep::logarithm().plus(-(Index{Exponential::kBits} << 16)).to(LaneRegister::partner));
      steps.add(octaves_of(table, action.exponential.value()).joined().to(LaneRegister::value));
      steps.finish(LaneStep::value().scaled(action.to_output, true), action.finish);
      table.on_states({.kind = RowCode::first});
    } else {
      if (action.exponential) steps.add_power(octaves_of(table, *action.exponential));
      steps.finish((action.exponential ? LaneStep::value() : LaneStep::operand(table.input()))
                       .scaled_by(ScaleCode::row),
                   action.finish);
      table.on_states({.mantissa = action.to_output.mantissa,
                       .shift = action.to_output.shift,
                       .kind = RowCode::share});
    }
    table.sweep(steps, JoiningCode::sum, action.results, size_of(action.finish.type));
  });
}

// With long squares, the sum lies above their top 16 bits.
void add_records(const RowMoments& action, VectorRecords& records) {
  TableOfRows::for_each(action, records, [&](const TableOfRows& table) {
    if (action.centred) {
      LaneSteps steps;
      LaneStep term = LaneStep::operand(table.input(), action.long_squares ? 1 << 16 : 1);
      if (action.magnitudes) {
        steps.add(LaneStep::operand(table.input(), -1).to(LaneRegister::partner));
        term.joined(JoiningCode::maximum);
      }
      steps.add(term.to_total());
      table.sweep(steps);
      table.on_states({.fresh = action.first, .kind = RowCode::first_sum});
    }
    table.sweep(LaneSteps(LaneStep::square(table.input()).to_total()));
    table.on_states({.fresh = action.first && !action.centred, .kind = RowCode::second_sum});
  });
}

void add_records(const RowNormalise& action, VectorRecords& records) {
  TableOfRows::for_each(action, records, [&](const TableOfRows& table) {
    table.on_states(deviations_of(action));
    records.sweep_either(normalising_walk(action, table.rows(), records), [&](bool leads) {
      return normalising_steps(action, leads && !action.run);
    });
  });
}

// One lane takes a row a cycle.
void add_records(const RowResults& action, VectorRecords& records) {
  using Of = RowResults::Of;
  LaneSteps steps;
  if (action.of == Of::index) {
    const LaneInput key{StreamCode::second, {.type = Type::int32}};
    steps.add(LaneStep::operand(key, -1).plus(-1).to(LaneRegister::partner));
    steps.store(LaneStep::operand(key).joined(JoiningCode::maximum), action.finish.type);
  } else {
    LaneStep total = action.of == Of::root_of_second
                         ? LaneStep::zero().plus_row()
                         : LaneStep::element(TableOfRows::state(action.of == Of::first ? 0 : 8));
    steps.finish(total.scaled(action.to_output), action.finish);
  }

  const Rows states{.source = {.type = Type::int8}, .rows = action.rows, .state = action.state};
  TableOfRows::for_each(states, records, [&](const TableOfRows& table) {
    if (action.of == Of::root_of_second) table.on_states({.kind = RowCode::root});
    table.sweep(steps, JoiningCode::sum, action.results, size_of(action.finish.type));
  });
}

}  // namespace packsim
