// Operations that say where things are, or move tokens by a table of that.
#include "models/golden/operations.h"

namespace packsim::golden {
namespace {

// Calls visit(element among the tokens, element among the slots).
template <class Visit>
void for_each_token_element(const Ragged& batch, Index width, Visit visit) {
  Index next = 0;
  for (Index s = 0; s < batch.sequences(); ++s) {
    for (Index i = 0; i < batch.length(s) * width; ++i)
      visit(next++, batch.slot(s).first * width + i);
  }
}

// From the end where the rows are longest, so that the first empty row ends the walk.
void list_elements(const Triangle& t, Tensor& output) {
  const Index count = output.shape()[1];
  const Index way = t.lower() ? -1 : 1;
  Index next = t.lower() ? count - 1 : 0;
  for (Index row = t.lower() ? t.rows() - 1 : 0; row >= 0 && row < t.rows(); row += way) {
    const Index diagonal = row + t.diagonal().offset;
    Index column = t.lower() ? std::min(diagonal, t.columns() - 1) : std::max<Index>(diagonal, 0);
    if (column < 0 || column >= t.columns()) break;
    for (; column >= 0 && column < t.columns() && next >= 0 && next < count;
         column += way, next += way) {
      write_integer(output.type(), output.data(), next, row);
      write_integer(output.type(), output.data(), count + next, column);
    }
  }
}

}  // namespace

void compute(const TriuIndices& op, const Call& /*call*/, Tensor& output) {
  list_elements(op.triangle(), output);
}

void compute(const TrilIndices& op, const Call& /*call*/, Tensor& output) {
  list_elements(op.triangle(), output);
}

void compute(const Offsets& /*op*/, const Call& call, Tensor& output) {
  for (Index i = 1; i < output.size(); ++i) output.set(i, output.at(i - 1) + call.inputs[0][i - 1]);
}

// The rows of absent tokens stay 0.
void compute(const PadTokens& /*op*/, const Call& call, Tensor& output) {
  for_each_token_element(*call.sequences, output.shape()[1], [&](Index token, Index slot) {
    output.set(slot, call.inputs[0].values.at(token));
  });
}

void compute(const UnpadTokens& /*op*/, const Call& call, Tensor& output) {
  for_each_token_element(*call.sequences, output.shape()[1], [&](Index token, Index slot) {
    output.set(token, call.inputs[0].values.at(slot));
  });
}

void compute(const AppendTokens& op, const Call& call, Tensor& output) {
  const Ragged& fresh = *call.sequences;
  const Index width = output.shape()[1];
  output = call.inputs[0].values;
  for (Index s = 0; s < fresh.sequences(); ++s) {
    const Index end = (op.cache->slot(s).first + op.cache->length(s)) * width;
    const Index count = fresh.length(s) * width;
    for (Index i = 0; i < count; ++i)
      output.set(end - count + i, call.inputs[1].values.at(fresh.slot(s).first * width + i));
  }
}

}  // namespace packsim::golden
