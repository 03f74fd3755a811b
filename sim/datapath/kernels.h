// What each action does to the bytes in the buffers. No kernel knows about time. All are exact,
// and the hot ones are built for several instruction sets.
#pragma once

#include "models/tensor/tensor.h"
#include "sim/datapath/product_operands.h"

namespace packsim {

// No action borrows the kernel of one that it derives from.
template <class Other>
void apply(const Other& action, Buffers& buffers) = delete;

// product_kernel.cpp
void apply(const Product& action, Buffers& buffers);
// vnni_kernel.cpp, for a host with those instructions
void multiply_by_vnni(const ProductOperands& operands);
// winograd_kernel.cpp
void add_winograd_product(const ProductOperands& operands);
// From [filters, channels, 3, 3] to int16 [point][channel][filter]: the host's work, done ahead.
void transform_weights(Index tile, const Tensor& weights, std::int32_t zero_point, Byte* out);
// element_kernels.cpp
void apply(const Requantise& action, Buffers& buffers);
void apply(const Combine& action, Buffers& buffers);
void apply(const PoolWindows& action, Buffers& buffers);
inline void apply(const LoadTable& action, Buffers& buffers) {
  buffers.table() = read_as<TableEntries>(buffers.accumulators(action.entries));
}

// scalar_kernels.cpp
// Any Combine but a triangular one. The usual ones have a faster kernel.
void combine_by_elements(const Combine& action, Buffers& buffers);
// Likewise, for sums or elements that are wide.
void requantise_by_elements(const Requantise& action, Buffers& buffers);
void pool_by_elements(const PoolWindows& action, Buffers& buffers);
// Of the mean at this position.
Index divisor_of(const PoolWindows& pool, Index position);
void apply(const Resample& action, Buffers& buffers);
void apply(const LocalResponse& action, Buffers& buffers);

// row_kernels.cpp
void apply(const RowMaximum& action, Buffers& buffers);
void apply(const RowExponentials& action, Buffers& buffers);
void apply(const RowShares& action, Buffers& buffers);
void apply(const RowMoments& action, Buffers& buffers);
void apply(const RowNormalise& action, Buffers& buffers);
void apply(const RowResults& action, Buffers& buffers);
void apply(const RunningSum& action, Buffers& buffers);

inline void apply(const Enumerate& action, Buffers& buffers) {
  action.triangle.write_indices(action.elements, action.type, buffers.accumulators(action.results));
}

// Reads an 8-bit Source of either type without a branch: value = (byte ^ flip) - offset.
struct Centring {
  Byte flip;
  std::int16_t offset;

  explicit Centring(const Source& source)
      : flip(source.type == Type::int8 ? 0x80 : 0),
        offset(static_cast<std::int16_t>(source.zero_point + flip)) {}
  std::int16_t operator()(Byte byte) const {
    return static_cast<std::int16_t>(static_cast<Byte>(byte ^ flip) - offset);
  }
};

}  // namespace packsim
