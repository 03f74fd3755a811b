// One function for each operator, each of which fills `output`.
#pragma once

#include "models/workload/workload.h"

namespace packsim::golden {

struct Argument {
  const Operand& operand;
  const Tensor& values;

  const Shape& shape() const { return operand.shape; }
  double scale() const { return operand.quantization.scale; }
  // Element i, less the zero point.
  std::int32_t operator[](Index i) const { return values.at(i) - operand.quantization.zero_point; }
};

// The output stage, with any table's entries.
struct Finishing : OutputStage {
  const TableEntries* entries = nullptr;

  std::int32_t operator()(std::int64_t value, Multiplier to_output) const {
    return OutputStage::operator()(value, to_output, entries);
  }
};

struct Call {
  std::vector<Argument> inputs;
  std::optional<Argument> weights;
  std::optional<Argument> bias;
  const Ragged* sequences = nullptr;
  double output_scale = 1;  // with a table, the unit of its axis
  Finishing finish;
  bool plain_sums = false;  // a product's results are its sums, and not scaled
};

// An operator without a function of its own below does not compile, even if its base has one.
template <class Op>
void compute(const Op& op, const Call& call, Tensor& output) = delete;

// products.cpp
void compute(const Conv& op, const Call& call, Tensor& output);
void compute(const Linear& op, const Call& call, Tensor& output);
void compute(const Matmul& op, const Call& call, Tensor& output);
void compute(const Vgemm& op, const Call& call, Tensor& output);
void compute(const Trmm& op, const Call& call, Tensor& output);
// attention.cpp
void compute(const Attention& op, const Call& call, Tensor& output);
// reductions.cpp
void compute(const MaxPool& op, const Call& call, Tensor& output);
void compute(const AvgPool& op, const Call& call, Tensor& output);
void compute(const Softmax& op, const Call& call, Tensor& output);
void compute(const LayerNorm& op, const Call& call, Tensor& output);
void compute(const RmsNorm& op, const Call& call, Tensor& output);
void compute(const GroupNorm& op, const Call& call, Tensor& output);
void compute(const InstanceNorm& op, const Call& call, Tensor& output);
void compute(const Lrn& op, const Call& call, Tensor& output);
void compute(const VolumePool& op, const Call& call, Tensor& output);
void compute(const Reduce& op, const Call& call, Tensor& output);
void compute(const ArgMax& op, const Call& call, Tensor& output);
void compute(const ArgMin& op, const Call& call, Tensor& output);

// moves.cpp
void compute(const Flatten& op, const Call& call, Tensor& output);
void compute(const Reshape& op, const Call& call, Tensor& output);
void compute(const Transpose& op, const Call& call, Tensor& output);
void compute(const Slice& op, const Call& call, Tensor& output);
void compute(const Gather& op, const Call& call, Tensor& output);
void compute(const Pad& op, const Call& call, Tensor& output);
void compute(const Expand& op, const Call& call, Tensor& output);
void compute(const Tile& op, const Call& call, Tensor& output);
void compute(const DepthToSpace& op, const Call& call, Tensor& output);
void compute(const SpaceToDepth& op, const Call& call, Tensor& output);
void compute(const DepthWindows& op, const Call& call, Tensor& output);
void compute(const Interleave& op, const Call& call, Tensor& output);
void compute(const Embedding& op, const Call& call, Tensor& output);
void compute(const Resize& op, const Call& call, Tensor& output);

// elements.cpp
void compute(const Sub& op, const Call& call, Tensor& output);
void compute(const Div& op, const Call& call, Tensor& output);
void compute(const Max& op, const Call& call, Tensor& output);
void compute(const Min& op, const Call& call, Tensor& output);
void compute(const Prelu& op, const Call& call, Tensor& output);
void compute(const Rotate& op, const Call& call, Tensor& output);
void compute(const Function& op, const Call& call, Tensor& output);
void compute(const Add& op, const Call& call, Tensor& output);
void compute(const Mul& op, const Call& call, Tensor& output);
void compute(const Rescale& op, const Call& call, Tensor& output);
void compute(const Gelu& op, const Call& call, Tensor& output);
void compute(const Concat& op, const Call& call, Tensor& output);
void compute(const Tradd& op, const Call& call, Tensor& output);
void compute(const Trmul& op, const Call& call, Tensor& output);
// indices.cpp
void compute(const TriuIndices& op, const Call& call, Tensor& output);
void compute(const TrilIndices& op, const Call& call, Tensor& output);
void compute(const Offsets& op, const Call& call, Tensor& output);
void compute(const PadTokens& op, const Call& call, Tensor& output);
void compute(const UnpadTokens& op, const Call& call, Tensor& output);
void compute(const AppendTokens& op, const Call& call, Tensor& output);

// Its result is not modelled.
inline void compute(const HostNode& /*op*/, const Call& /*call*/, Tensor& /*output*/) {}

inline bool inside(const Diagonal& diagonal, Index row, Index column) {
  return diagonal.side == Side::lower ? column - row <= diagonal.offset
                                      : column - row >= diagonal.offset;
}
// Of element i of a tensor, on its last two axes.
inline bool inside(const Diagonal& diagonal, const Shape& shape, Index i) {
  return inside(diagonal, i / shape.back() % shape.end()[-2], i % shape.back());
}
// The element of `operand` that element `index` of `result` takes when it is broadcast.
Index broadcast_index(const Shape& result, Index index, const Shape& operand);

}  // namespace packsim::golden
