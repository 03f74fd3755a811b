// What the hardware counts for each stage of a program.
#pragma once

#include <array>

#include "sim/program/events.h"

namespace packsim {

enum class Cause { compute, weight_load, fill_drain, transpose, dram, vector, control };
inline constexpr std::array<const char*, 7> kCauseNames{
    "compute", "weight_load", "fill_drain", "transpose", "dram", "vector", "control"};

// Cycles by cause.
struct Breakdown {
  std::array<Cycles, kCauseNames.size()> cycles{};

  Cycles& operator[](Cause cause) { return cycles[static_cast<int>(cause)]; }
  Cycles operator[](Cause cause) const { return cycles[static_cast<int>(cause)]; }
  Cycles total() const;
  bool operator==(const Breakdown&) const = default;
};

struct BufferCounters {
  Bytes read_bytes = 0;
  Bytes write_bytes = 0;
  Bytes peak_bytes = 0;  // of the fullest engine

  bool operator==(const BufferCounters&) const = default;
};

struct DramCounters {
  Bytes read_bytes = 0;  // whole bursts, on a device
  Bytes write_bytes = 0;
  Bytes command_bytes = 0;  // of those read
  Index bursts = 0;
  Index row_hits = 0;

  bool operator==(const DramCounters&) const = default;
};

// The units that are busy or idle. Their order is that of the first tracks of a timeline.
enum class Busy { engine, vector, transposer };
inline constexpr std::array<const char*, 3> kBusyNames{"engine", "vector", "transposer"};

struct Counters {
  Cycles cycles = 0;
  Breakdown breakdown;
  // Of those: what macros and their arbitration add. One may be negative, as when slower issues
  // hide more of the weights' load.
  Breakdown conflicts;
  Macs issued_macs = 0;
  Macs token_padding_macs = 0;
  std::array<Cycles, kBusyNames.size()> busy{};  // of all engines together
  Events events;
  DramCounters dram;
  PerBuffer<BufferCounters> buffers;
  BufferCounters shared_buffer;  // its peak is the bytes that the compiler has placed there
  Cycles shared_port_cycles = 0;

  Cycles conflict_cycles() const { return conflicts.total(); }
  // Peaks take the maximum; all else adds up.
  Counters& operator+=(const Counters& other);
  // As if `all` of the work had been done, and not only `part`. Peaks stay.
  void extrapolate(Index part, Index all);
  bool operator==(const Counters&) const = default;
};

}  // namespace packsim
