#include "sim/arch/core_shape.h"

#include "sim/arch/transposer_shape.h"

namespace packsim {
namespace {

Index power_below(Index n) {
  return static_cast<Index>(std::bit_floor(static_cast<std::uint64_t>(n)));
}

// `most` is what each buffer could give.
VectorShape vector_shape_within(const Config& config, const PerBuffer<Bytes>& most) {
  const Index lanes = config.vector_elements;
  VectorShape shape{.lanes = lanes,
                    .divider_stages = std::clamp<Index>(power_below(lanes / 2), 1, 32),
                    .root_stages = std::clamp<Index>(power_below(lanes / 8), 1, 16)};
  Bytes useful = power_below(8 * lanes - 1);  // an int32 for each lane
  for (const Buffer buffer : {Buffer::accumulator, Buffer::input, Buffer::weight}) {
    shape.beat[buffer] =
        std::max(power_below(std::min(most[buffer], useful)), kLeastVectorBeat[buffer]);
    useful = std::min(useful, shape.beat[Buffer::accumulator]);
  }
  return shape;
}

}  // namespace

// A beat is half a row of staging, so it meets no macro twice from any address. A matrix engine has
// no RTL, and is given as many ports as that takes.
BusShape bus_shape(const Config& config) {
  constexpr Bytes kWidestAxi = 128;
  const Bytes half_a_row = transposer_shape(config).macros.row() / 2;
  const Index kib = power_below(config.staging_kib);
  return {.bytes = config.engine.matrix() ? half_a_row : std::min(half_a_row, kWidestAxi),
          .pieces = std::min<Index>(2 * kib, 256),
          .read_ids = std::min<Index>(8 * kib, 256)};
}

VectorShape vector_shape(const Config& config) {
  PerBuffer<Bytes> most = config.ports;
  for (const Buffer buffer : kBuffers) {
    if (config.has_macros())
      most[buffer] = std::min(most[buffer], config.macros(buffer).longest_stretch());
  }
  return vector_shape_within(config, most);
}

VectorShape ideal_vector_shape(const Config& config) {
  return vector_shape_within(config, config.ports);
}

}  // namespace packsim
