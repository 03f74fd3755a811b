// The passes of softmax, attention and LayerNorm over the rows of a block.
#include <algorithm>
#include <vector>

#include "sim/datapath/kernels.h"

namespace packsim {
namespace {

struct State {
  std::int64_t first = 0;   // the maximum, or the sum
  std::int64_t second = 0;  // the sum of exponentials, or of squares
};
static_assert(sizeof(State) == Rows::kStateBytes);

using Row = std::vector<std::int32_t>;

void read_row(const Source& source, Index offset, Buffers& buffers, Row& row) {
  const Byte* from = buffers.at(source.place) + offset * size_of(source.type);
  if (source.type == Type::int32) {
    std::copy_n(from, 4 * row.size(), reinterpret_cast<Byte*>(row.data()));
  } else {
    std::transform(from, from + row.size(), row.begin(), Centring(source));
  }
}

// Calls visit(row's unmasked values, row's state, index of its first element), and keeps the state.
template <class Visit>
void for_each_row(const Rows& rows, Buffers& buffers, Visit visit) {
  Row row(rows.columns);
  Byte* states = buffers.accumulators(rows.state);
  for (Index r = 0; r < rows.rows; ++r) {
    row.resize(std::min(rows.visited(r), rows.columns - rows.absent));
    read_row(rows.source, r * rows.columns, buffers, row);
    auto state = read_as<State>(states, r);
    visit(row, state, r * rows.columns);
    write_as(states, r, state);
  }
}

}  // namespace

void apply(const RowMaximum& action, Buffers& buffers) {
  for_each_row(action, buffers, [&](const Row& row, State& state, Index /*offset*/) {
    std::int32_t top = INT32_MIN;
    for (const std::int32_t value : row) top = std::max(top, value);
    state = {.first = action.first ? top : std::max<std::int64_t>(top, state.first)};
  });
}

void apply(const RowExponentials& action, Buffers& buffers) {
  for_each_row(action, buffers, [&](const Row& row, State& state, Index offset) {
    if (!action.weights) {
      for (const std::int32_t value : row) state.second += action.exponential(state.first - value);
      return;
    }
    Byte* weights = buffers.accumulators(*action.weights) + offset;
    for (const std::int32_t value : row) {
      const std::int32_t weight = action.exponential.weight(state.first - value);
      state.second += weight;
      *weights++ = static_cast<Byte>(weight);
    }
    std::fill_n(weights, action.visited(offset / action.columns) - std::ssize(row), 0);
  });
}

void apply(const RowShares& action, Buffers& buffers) {
  for_each_row(action, buffers, [&](const Row& row, const State& state, Index offset) {
    const Multiplier to_share = action.to_steps.divided_by(std::max<std::int64_t>(state.second, 1));
    Byte* results = buffers.accumulators(action.results) + offset;
    for (const std::int32_t value : row) {
      const auto share = action.exponential ? (*action.exponential)(state.first - value) : value;
      *results++ = static_cast<Byte>(action.finish(share, to_share));
    }
  });
}

void apply(const RowMoments& action, Buffers& buffers) {
  for_each_row(action, buffers, [&](const Row& row, State& state, Index /*offset*/) {
    if (action.first) state = {};
    for (const std::int64_t value : row) {
      state.first += value;
      state.second += value * value;
    }
  });
}

void apply(const RowNormalise& action, Buffers& buffers) {
  Row weights(action.columns, 1);
  Row bias(action.columns, 0);
  if (action.weights) read_row(*action.weights, 0, buffers, weights);
  if (action.bias) read_row(*action.bias, 0, buffers, bias);
  for_each_row(action, buffers, [&](const Row& row, const State& state, Index offset) {
    const Normalisation::Row moments = action.normalisation.row(state.first, state.second);
    Byte* results = buffers.accumulators(action.results) + offset;
    for (Index i = 0; i < action.columns; ++i) {
      const std::int64_t value = action.normalisation(moments, row[i], weights[i], bias[i]);
      results[i] = static_cast<Byte>(action.finish(value, Normalisation::kToSteps));
    }
  });
}

void apply(const RunningSum& action, Buffers& buffers) {
  std::int32_t* results = buffers.sums(action.results);
  std::int32_t& carry = *buffers.sums(action.carry);
  results[0] = action.first ? 0 : carry;
  for (Index i = 0; i < action.count; ++i)
    results[i + 1] = results[i] + buffers.sums(action.values)[i];
  carry = results[action.count];
}

}  // namespace packsim
