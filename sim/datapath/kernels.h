// What each action does to the bytes in the buffers. No kernel knows about time. All are exact,
// and the hot ones pick the host's widest instruction set when first called.
#pragma once

#include "models/tensor/tensor.h"
#include "sim/datapath/buffers.h"

namespace packsim {

// product_kernel.cpp
void apply(const Product& action, Buffers& buffers);
// winograd_kernel.cpp
void add_winograd_product(const Product& action, Buffers& buffers);
// From [filters, channels, 3, 3] to int16 [point][channel][filter]: the host's work, done ahead.
void transform_weights(Index tile, const Tensor& weights, std::int32_t zero_point, Byte* out);
// element_kernels.cpp
void apply(const Requantise& action, Buffers& buffers);
void apply(const Combine& action, Buffers& buffers);
void apply(const PoolWindows& action, Buffers& buffers);
// row_kernels.cpp
void apply(const RowMaximum& action, Buffers& buffers);
void apply(const RowExponentials& action, Buffers& buffers);
void apply(const RowShares& action, Buffers& buffers);
void apply(const RowMoments& action, Buffers& buffers);
void apply(const RowNormalise& action, Buffers& buffers);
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

// The index of the point in the block that a window's tap meets, or -1 for padding.
inline Index point_of(const Windows& w, Index image, Index y, Index x, Index tap_y, Index tap_x) {
  const Index row = w.rows.source(y, tap_y);
  const Index column = w.columns.source(x, tap_x);
  if (!w.rows.holds(row) || !w.columns.holds(column)) return -1;
  return (image * w.rows.input + row) * w.columns.input + column;
}

// Calls visit(image, y, x) for each output position, in order.
template <class Visit>
[[gnu::always_inline]] inline void for_each_position(const Windows& w, Visit visit) {
  for (Index image = 0; image < w.images; ++image) {
    for (Index y = 0; y < w.rows.output; ++y) {
      for (Index x = 0; x < w.columns.output; ++x) visit(image, y, x);
    }
  }
}

}  // namespace packsim
