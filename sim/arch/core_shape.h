// The sizes of what a core has around its engine: its bus, its DMA and its vector unit. They follow
// from the config, and rtl/core/sizes.svh is their twin.
#pragma once

#include "sim/arch/config.h"

namespace packsim {

// Of records: what each queue and the fetch unit hold, and what one read of the program brings.
inline constexpr Bytes kQueueBytes = 4 * kKiB;
inline constexpr Bytes kFetchBytes = 512;

struct BusShape {
  Bytes bytes = 0;     // of a beat
  Index pieces = 0;    // that may be on their way, in each direction
  Index read_ids = 0;  // the bursts of pieces that may await their beats

  // Records are padded to whole ones, so a wider bus must not make them wider.
  Bytes program_word() const { return std::min<Bytes>(bytes, 32); }
  // No burst crosses a multiple of this, so none has over 256 beats or crosses 4 KiB.
  Bytes burst_span() const { return std::min(4 * kKiB, 256 * bytes); }
  Cycles beats(Address address, Bytes count) const {
    return ceil_div(address % bytes + count, bytes);
  }
};
BusShape bus_shape(const Config& config);

// The items that a step of a sweep takes before the next step, and the rows that the scalar unit's
// tables hold.
inline constexpr Index kGroupItems = 16;
inline constexpr Index kTableRows = 256;

struct VectorShape {
  Index lanes = 1;
  PerBuffer<Bytes> beat;     // the consecutive bytes that a buffer gives or takes; a power of two
  Index divider_stages = 1;  // that share the 32 bits of a quotient
  Index root_stages = 1;     // and the 64 of a root

  bool operator==(const VectorShape&) const = default;
};
// A beat is never narrower than these: an int32, and a row's state.
inline constexpr PerBuffer<Bytes> kLeastVectorBeat{{4, 4, 16}};
VectorShape vector_shape(const Config& config);
// As it would be if the buffers served any pattern of addresses.
VectorShape ideal_vector_shape(const Config& config);

}  // namespace packsim
