// Convolutions, matrix products and pools share one loop nest. A WindowShape is all that decides
// how long it takes, so equal layers have equal shapes and are mapped once.
#pragma once

#include "models/ops/common/mapping.h"
#include "sim/compiler/emit/pitches.h"

namespace packsim {

struct WindowShape {
  bool pool = false;  // on the vector unit: no weights, and every channel a group
  Index images = 1;
  Slide rows;
  Slide columns;
  Index groups = 1;
  Index channels = 1;  // of one group
  Index filters = 1;   // of one group

  // Without tensor or base.
  View input;
  View weights;
  View output;
  bool by_filter = false;            // their axes are (filter, kernel y, kernel x, channel)
  bool packed_weights = false;       // stored in the blocks that the mapping fetches
  Index weight_group = 0;            // of int4 weights; their view then has their packed bytes
  bool weights_per_image = false;    // a batched matmul
  std::optional<Diagonal> diagonal;  // of a trmm, between its columns of outputs and its channels

  Index winograd_tile = 0;         // if the engine has Winograd, and it suits the layer
  bool transformed_ahead = false;  // the weights, if Winograd is chosen

  bool bias = false;
  bool multipliers = false;  // one for each filter
  bool zero_points = false;  // likewise; they follow the weights in their bank
  bool residual = false;     // a fused addition

  bool input_on_chip = false;  // the stage before left all of it in an input bank
  bool result_to_chip = false;
  bool result_to_dram = true;  // or to the shared buffer, in its place

  // The operands that the shared buffer holds in DRAM's place.
  struct Shared {
    bool input = false;
    bool weights = false;
    bool residual = false;
    bool output = false;
    auto operator<=>(const Shared&) const = default;
  } shared;

  // A product has each byte of an int16 input in a plane of its own, and a pool has them together.
  Index planes() const { return pool ? 1 : input.element; }
  Bytes input_size() const { return pool ? input.element : 1; }
  // What so many channels of a filter take along that axis of `weights`.
  Index weight_channels(Index count) const {
    return weight_group != 0 ? int4_bytes(count, weight_group) : count;
  }
  // A block of channels ends at a multiple of this, or at the last.
  Index in_whole_groups(Index count) const {
    return weight_group != 0 ? std::min(round_up(count, weight_group), channels) : count;
  }

  // That follow the sums in their bank, for each filter.
  Bytes multiplier_bytes() const { return multipliers ? Bytes{sizeof(Multiplier)} : 0; }
  Bytes bias_bytes() const { return bias ? 4 : 0; }
  // From (kernel y, kernel x, channel, filter) to the axes of `weights`.
  Dims in_weight_order(const Dims& d) const { return by_filter ? Dims{d[3], d[0], d[1], d[2]} : d; }
  View in_weight_order(View view) const {
    view.extent = in_weight_order(view.extent);
    view.stride = in_weight_order(view.stride);
    return view;
  }
  Triangle triangle() const { return {columns.output, channels, diagonal.value()}; }
  auto operator<=>(const WindowShape&) const = default;
};

// A mapping with every choice at its largest: the whole shape in one block on one engine.
Mapping whole(const WindowShape& shape);

// Why the shape cannot run by Winograd on this engine; empty if it can.
std::string winograd_obstacle(const Config& config, const WindowShape& shape);

// A block of the mapping's full size, without places or pitches.
Product full_block(const WindowShape& shape, const Mapping& m);
// The bytes at each position of the input bank, for a block of so many channels.
inline Index stored_channels(const WindowShape& shape, Index in_the_block) {
  return shape.input_on_chip ? shape.groups * shape.channels : in_the_block * shape.input_size();
}

inline bool uses_transformed_weights(const WindowShape& shape, const Mapping& m) {
  return shape.transformed_ahead && m.algorithm == Mapping::Algorithm::winograd;
}
// The box of a full block of weights, which is also their storage block if they are packed.
Dims weight_block(const WindowShape& shape, const Mapping& m);
// Transformed weights in DRAM: int16 [point y][point x][channel][filter], without tensor or base.
View transformed_weights(const WindowShape& shape);

// How many blocks there are along each loop.
struct BlockCounts {
  Index batch, y, x, groups, z, w, kernel_y, kernel_x;

  BlockCounts(const WindowShape& shape, const Mapping& m);
  Index positions() const { return batch * y * x; }
  Index filters() const { return groups * z; }
  Index reductions() const { return w * kernel_y * kernel_x; }
};

// The input elements along one axis that a bank needs for `outputs` outputs and `kernel` kernel
// elements. With one kernel element only the elements that are read are fetched.
inline Index input_span(const Slide& s, Index outputs, Index kernel) {
  if (kernel == 1) return std::min(outputs, s.input);
  return std::min((outputs - 1) * s.stride + (kernel - 1) * s.dilation + 1, s.input);
}

// The input bytes that the shape reads at least once.
Bytes input_bytes_read(const WindowShape& shape);

}  // namespace packsim
