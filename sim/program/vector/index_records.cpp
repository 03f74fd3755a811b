// The records of commands that say where things are.
#include "sim/program/vector/vector_records.h"

namespace packsim {
namespace {

// A counter from `first` on. A step's offset has only 32 bits, so a larger start takes two more
// steps.
LaneSteps counting_steps(LeftCode counter, Index first, Type type) {
  constexpr Index kLow = Index{1} << 30;
  LaneSteps steps;
  LaneStep count = LaneStep::counter(counter).plus(first % kLow);
  if (first >= kLow) {
    steps.add(LaneStep::zero().plus(first / kLow).to(LaneRegister::value));
    steps.add(LaneStep::value().times(kLow).to(LaneRegister::partner));
    count.joined();
  }
  steps.store(count, type);
  return steps;
}

}  // namespace

// One lane keeps the sum from beat to beat, and from record to record.
void add_records(const RunningSum& action, VectorRecords& records) {
  const auto sweep = [&](const LaneStep& step, Address from, Address to, Index count) {
    LineWalk walk(1);
    walk.start.first = records.at(from);
    walk.start.result = records.at(to);
    walk.loops[0] = {count, {.first = 4, .result = 4}};
    LaneSteps steps;
    steps.store(step, Type::int32);
    records.sweep(walk, steps);
  };
  LaneStep word = LaneStep::element({.source = {.type = Type::int32}});
  sweep(action.first ? LaneStep::zero() : word, action.carry, action.results, 1);
  sweep(word.joined_with_previous(), action.values, action.results + 4, action.count);
  sweep(LaneStep::zero().joined_with_previous(), action.carry, action.carry, 1);
}

// Whole rows of one length go together, and any other row alone.
void add_records(const Enumerate& action, VectorRecords& records) {
  const Bytes size = size_of(action.type);
  const Index all = action.elements.count;
  for (Index done = 0; done < all;) {
    const auto [row, column] = action.triangle.at(action.elements.first + done);
    const Range whole = action.triangle.columns_of({row, 1});
    const Index length = std::min(whole.end() - column, all - done);
    Index rows = 1;
    while (length == whole.count && (rows + 1) * length <= all - done &&
           action.triangle.columns_of({row + rows, 1}) == whole)
      ++rows;

    for (const bool of_columns : {false, true}) {
      LineWalk walk(length);
      walk.start.result = records.at(action.results) + ((of_columns ? all : 0) + done) * size;
      walk.column = {.third = of_columns ? 1 : 0, .result = size};
      walk.loops[0] = {rows, {.third = of_columns ? 0 : 1, .result = length * size}};
      records.sweep(walk, of_columns ? counting_steps(LeftCode::column, column, action.type)
                                     : counting_steps(LeftCode::counter, row, action.type));
    }
    done += rows * length;
  }
}

}  // namespace packsim
