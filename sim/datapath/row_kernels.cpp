// The passes of softmax, attention and the norms over the rows of a block.
#include <algorithm>
#include <vector>

#include "models/tensor/instructions.h"
#include "models/tensor/square_root.h"
#include "sim/datapath/kernels.h"
#include "sim/datapath/scaling.h"

namespace packsim {
namespace {

struct State {
  std::int64_t first = 0;   // the maximum, or the sum
  std::int64_t second = 0;  // the sum of exponentials, or of squares
};
static_assert(sizeof(State) == Rows::kStateBytes);

// How a State holds a norm's moments if the squares are long.
struct Moments {
  static constexpr int kBorrowed = 16;  // bits of the sum's word

  std::int64_t sum = 0;
  Wide squares = 0;

  static Moments of(const State& state, bool long_squares) {
    if (!long_squares) return {state.first, state.second};
    const Wide top = state.first & ((1 << kBorrowed) - 1);
    return {state.first >> kBorrowed, top << 64 | static_cast<std::uint64_t>(state.second)};
  }
  State with_long_squares() const {
    return {sum * (1 << kBorrowed) + static_cast<std::int64_t>(squares >> 64),
            static_cast<std::int64_t>(squares)};
  }
};

using Row = std::vector<std::int32_t>;
using WideRow = std::vector<std::int64_t>;

void read_row(const Source& source, Index offset, Buffers& buffers, Row& row) {
  const Byte* from = buffers.at(source.place) + offset * size_of(source.type);
  if (source.type == Type::int32) {
    std::copy_n(from, 4 * row.size(), reinterpret_cast<Byte*>(row.data()));
  } else if (source.type == Type::int16) {
    for (Index i = 0; i < std::ssize(row); ++i)
      row[i] = read_as<std::int16_t>(from, i) - source.zero_point;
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

// Attention's weight for every number of octaves, up to where all are 0.
const std::vector<Byte>& attention_weights() {
  static const std::vector<Byte> kTable = [] {
    std::vector<Byte> table((9 << 16) + 1);
    for (Index i = 0; i < std::ssize(table); ++i)
      table[i] = static_cast<Byte>(Exponential::weight_at(i));
    return table;
  }();
  return kTable;
}

// Returns their sum.
std::int64_t weigh(const Row& scores, std::int64_t top, const Exponential& exponential,
                   WideRow& octaves, Byte* weights) {
  const Index count = std::ssize(scores);
  octaves.resize(count);
  std::int64_t* const places = octaves.data();
  for (Index i = 0; i < count; ++i) places[i] = std::max<std::int64_t>(top - scores[i], 0);
  scale_all(octaves, exponential.to_octaves());
  const Byte* const table = attention_weights().data();
  const Index last = std::ssize(attention_weights()) - 1;
  for (Index i = 0; i < count; ++i) places[i] = std::min(places[i], last);
  std::int64_t total = 0;
  for (Index i = 0; i < count; ++i) total += weights[i] = table[places[i]];
  return total;
}

std::int32_t maximum_of(const Row& row) {
  std::int32_t top = INT32_MIN;
  for (const std::int32_t value : row) top = std::max(top, value);
  return top;
}

State moments_of(const Row& row) {
  State moments;
  for (const std::int64_t value : row) {
    moments.first += value;
    moments.second += value * value;
  }
  return moments;
}

void find_extremes(const RowMaximum& action, Buffers& buffers) {
  for_each_row(action, buffers, [&](const Row& row, State& state, Index /*offset*/) {
    for (Index i = 0; i < std::ssize(row); ++i) {
      const bool better = action.smallest ? row[i] < state.first : row[i] > state.first;
      if ((action.first && i == 0) || better || (action.last_of_equals && row[i] == state.first))
        state = {row[i], action.first_column.value_or(0) + i};
    }
  });
}

// Each column's element of these weights or biases, for one row of a command whose runs have them.
void spread(const Row& parameters, const RowNormalise& action, Index offset, Row& columns) {
  const Index run = action.run.value();
  for (Index first = 0; first < action.columns; first += run)
    std::fill_n(&columns[first], run, parameters[(offset + first) / run]);
}

// Normalisation's operator(), a part at a time.
void normalise(const Normalisation& n, const Moments& of_row, const Row& row, const Row& weights,
               const WideRow& bias, WideRow& values) {
  const Normalisation::Row moments = n.row(of_row.sum, of_row.squares);
  const Index length = n.length();
  const Index count = std::ssize(row);
  for (Index i = 0; i < count; ++i) values[i] = length * row[i] - moments.sum;
  scale_all(values, moments.inverse_deviation);
  for (Index i = 0; i < count; ++i) values[i] *= weights[i];
  scale_all(values, n.weight_to_output());
  for (Index i = 0; i < count; ++i) values[i] += bias[i];
}

}  // namespace

void apply(const RowMaximum& action, Buffers& buffers) {
  if (action.smallest || action.first_column) return find_extremes(action, buffers);
  for_each_row(action, buffers, [&](const Row& row, State& state, Index /*offset*/) {
    const std::int32_t top = vectorised<maximum_of>(row);
    state = {.first = action.first ? top : std::max<std::int64_t>(top, state.first)};
  });
}

void apply(const RowExponentials& action, Buffers& buffers) {
  WideRow octaves;
  for_each_row(action, buffers, [&](const Row& row, State& state, Index offset) {
    if (!action.weights) {
      for (const std::int32_t value : row) state.second += action.exponential(state.first - value);
      return;
    }
    Byte* weights = buffers.accumulators(*action.weights) + offset;
    state.second += vectorised<weigh>(row, state.first, action.exponential, octaves, weights);
    std::fill(weights + row.size(), weights + action.visited(offset / action.columns), 0);
  });
}

void apply(const RowShares& action, Buffers& buffers) {
  for_each_row(action, buffers, [&](Row& row, const State& state, Index offset) {
    const Type type = action.finish.type;
    Byte* const results = buffers.accumulators(action.results) + offset * size_of(type);
    if (action.logarithms) {
      for (Index i = 0; const std::int32_t value : row) {
        const std::int64_t octaves =
            log_share(action.exponential.value(), state.first - value, state.second);
        write_element(type, results, i++, action.finish(octaves, action.to_output));
      }
      return;
    }
    const Multiplier to_share =
        action.to_output.divided_by(std::max<std::int64_t>(state.second, 1));
    if (action.exponential) {
      for (std::int32_t& value : row)
        value = static_cast<std::int32_t>((*action.exponential)(state.first - value));
    }
    finish_all(row, to_share, action.finish, results);
  });
}

void apply(const RowMoments& action, Buffers& buffers) {
  for_each_row(action, buffers, [&](const Row& row, State& state, Index /*offset*/) {
    if (action.first) state = {};
    if (action.long_squares) {
      Moments moments = Moments::of(state, true);
      for (const std::int64_t value : row) {
        moments.sum += action.centred ? value : 0;
        moments.squares += Wide{value * value};
      }
      state = moments.with_long_squares();
      return;
    }
    State more = vectorised<moments_of>(row);
    if (action.magnitudes) {
      more.first = 0;
      for (const std::int64_t value : row) more.first += std::abs(value);
    }
    state = {action.centred ? state.first + more.first : 0, state.second + more.second};
  });
}

void apply(const RowNormalise& action, Buffers& buffers) {
  Row all_weights(action.parameters(), 1);
  Row all_biases(action.parameters(), 0);
  if (action.weights) read_row(*action.weights, 0, buffers, all_weights);
  if (action.bias) read_row(*action.bias, 0, buffers, all_biases);
  Row weights = action.run ? Row(action.columns) : all_weights;
  Row biases = action.run ? Row(action.columns) : all_biases;
  WideRow offsets;
  WideRow values(action.columns);
  for_each_row(action, buffers, [&](Row& row, const State& state, Index offset) {
    if (action.run) {
      spread(all_weights, action, offset, weights);
      spread(all_biases, action, offset, biases);
    }
    if (action.run || offset == 0) {
      offsets.assign(biases.begin(), biases.end());
      scale_all(offsets, action.normalisation.bias_to_output());
    }
    vectorised<normalise>(action.normalisation,
                          Moments::of(state, action.source.type == Type::int32), row, weights,
                          offsets, values);
    const Type type = action.finish.type;
    Byte* const results = buffers.accumulators(action.results) + offset * size_of(type);
    if (is_wide(type)) {
      for (Index i = 0; const std::int64_t value : values) {
        write_element(type, results, i++,
                      action.finish(value, Normalisation::kToOutput, &buffers.table()));
      }
      return;
    }
    // Beyond 32 bits every result saturates.
    std::ranges::transform(values, row.begin(), [](std::int64_t value) {
      return static_cast<std::int32_t>(std::clamp<std::int64_t>(value, INT32_MIN, INT32_MAX));
    });
    finish_all(row, Normalisation::kToOutput, action.finish, results, &buffers.table());
  });
}

void apply(const RowResults& action, Buffers& buffers) {
  for (Index r = 0; r < action.rows; ++r) {
    const auto state = read_as<State>(buffers.accumulators(action.state), r);
    std::int64_t value = action.of == RowResults::Of::first ? state.first : state.second;
    if (action.of == RowResults::Of::root_of_second)
      value = static_cast<std::int64_t>(square_root(Wide{value} << 2 * RowResults::kRootBits));
    if (action.of != RowResults::Of::index)
      value = action.finish(value, action.to_output, &buffers.table());
    write_integer(action.finish.type, buffers.accumulators(action.results), r, value);
  }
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
