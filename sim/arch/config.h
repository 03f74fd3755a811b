// The description of one accelerator. Its defaults are in configs/pack2304.yaml, and its keys in
// keys.cpp.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <string>
#include <vector>

#include "sim/arch/dram_device.h"
#include "sim/arch/technology.h"

namespace packsim {

enum class Buffer { input, weight, accumulator };
inline constexpr std::array kBuffers{Buffer::input, Buffer::weight, Buffer::accumulator};
inline constexpr std::array<const char*, 3> kBufferNames{"input", "weight", "accumulator"};

// One value for each buffer.
template <class T>
struct PerBuffer {
  std::array<T, 3> values{};

  T& operator[](Buffer buffer) { return values[static_cast<int>(buffer)]; }
  const T& operator[](Buffer buffer) const { return values[static_cast<int>(buffer)]; }
  bool operator==(const PerBuffer&) const = default;
};

// What stays in the cells of a matrix engine.
enum class Dataflow { weights, inputs, outputs };

// A pack engine is taps x lanes systolic arrays of rows x columns cells. A matrix engine is one.
struct EngineConfig {
  std::string kind;
  std::array<Index, 2> array{};
  // Of a pack engine.
  Index taps = 0;
  Index lanes = 0;
  std::array<Index, 2> tile{};
  bool winograd = false;
  std::string weight_transform;
  // Of a matrix engine.
  std::string dataflow;
  bool overlap = true;

  bool matrix() const { return kind.starts_with('m'); }
  Dataflow flow() const {
    if (dataflow == "ws") return Dataflow::weights;
    return dataflow == "is" ? Dataflow::inputs : Dataflow::outputs;
  }
  Index rows() const { return array[0]; }
  Index columns() const { return array[1]; }
  Index lane_count() const { return matrix() ? 1 : lanes; }
  // The elements of a reduction that one pass covers.
  Index depth() const { return matrix() ? rows() : taps * rows(); }
  Index mac_units() const { return depth() * lane_count() * columns(); }

  // The channels that the engine reads as one run: a tap's, or on a matrix engine up to 8 rows'.
  Index run_channels() const {
    Index run = matrix() ? std::min<Index>(rows(), 8) : rows();
    while (rows() % run != 0) --run;
    return run;
  }
  // The sums that it writes as one run.
  Index run_sums() const { return matrix() ? std::min<Index>(columns(), 8) : columns(); }
  // A macro's word holds a run.
  Bytes word_bytes(Buffer buffer) const {
    const Bytes run = buffer == Buffer::accumulator ? 4 * run_sums() : run_channels();
    return static_cast<Bytes>(std::bit_ceil(static_cast<std::uint64_t>(std::max<Bytes>(run, 2))));
  }

  // The outputs along each axis of a Winograd tile; 0 if the engine has no Winograd.
  Index winograd_tile() const { return winograd && !matrix() ? tile[0] : 0; }
  Index winograd_points() const { return (tile[0] + 2) * (tile[0] + 2); }
  // The cycles that a tile's points take on the taps, and so the weights in a cell.
  Index winograd_slots() const { return ceil_div(winograd_points(), taps); }
  bool transforms_ahead() const { return winograd_tile() != 0 && weight_transform == "ahead"; }

  // The multiplier slots of a pack operation: one tile of a 3x3 convolution between two packs. A
  // matrix engine has no packs of its own, and counts in those of 8 channels.
  Macs pack_slots(bool by_winograd) const {
    if (by_winograd) return winograd_slots() * depth() * columns();
    return tile[0] * tile[1] * 9 * (matrix() ? 64 : rows() * columns());
  }
};

struct DramConfig {
  std::string model;  // "ideal", "fixed", or the name or path of `device`
  std::string layout;
  std::array<Index, 3> block{};  // a storage block: rows, columns, channels
  double bytes_per_cycle = 0;    // fixed
  Cycles latency_cycles = 0;     // fixed
  Index channels = 0;            // devices
  Index queue_depth = 0;         // the bursts that a channel's controller holds, each way
  DramDevice device;

  bool ideal() const { return model == "ideal"; }
  bool fixed() const { return model == "fixed"; }
  bool has_device() const { return !ideal() && !fixed(); }
  bool blocked() const { return layout == "blocked"; }
};

// On chip, between DRAM and all engines.
struct SharedBufferConfig {
  Index kib = 0;  // 0 if there is none
  Bytes bytes_per_cycle = 0;
  Cycles latency_cycles = 0;

  bool present() const { return kib > 0; }
  Bytes bytes() const { return kib * kKiB; }
};

// The macros of a bank, or of a section of one. Word w lies in macro w mod `count`.
struct MacroSet {
  Bytes word = 0;  // both are powers of two, from 2 on
  Index count = 0;

  Bytes row() const { return word * count; }
  // The most consecutive bytes that never meet in a macro, from any address.
  Bytes longest_stretch() const { return (count - 1) * word + 1; }
  bool operator==(const MacroSet&) const = default;
};

// The most that the DMA stages and the transposer turns at a time.
inline constexpr Bytes kPieceBytes = 2 * kKiB;

struct Config {
  std::string name;
  double clock_mhz = 0;
  Index engines = 0;
  EngineConfig engine;
  PerBuffer<Index> buffer_kib;
  bool double_buffered = true;
  std::string sram;  // "macros", or "ideal" for buffers that serve any pattern of addresses
  // Both are 0 until `complete` sets those left out.
  PerBuffer<Index> macro_counts;
  PerBuffer<Bytes> ports;  // a cycle
  Bytes transposer_bytes = 0;
  bool ideal_transposer = false;  // it turns a whole piece in a cycle, whatever its width
  Index vector_elements = 0;
  Index staging_kib = 0;
  SharedBufferConfig shared_buffer;
  bool fuse_layers = true;
  DramConfig dram;
  std::string technology_name;  // or path
  Technology technology;
  std::vector<std::string> notes;  // of an importer

  Index mac_units() const { return engines * engine.mac_units(); }
  // The sums that the vector unit requantises at once: as many as the accumulators' port brings.
  Index requantiser_lanes() const {
    return std::clamp<Index>(ports[Buffer::accumulator] / 4, 1, vector_elements);
  }
  // What the transposer turns in a cycle, at best.
  Bytes turn_rate() const { return ideal_transposer ? kPieceBytes : transposer_bytes; }
  int banks() const { return double_buffered ? 2 : 1; }
  Bytes buffer_bytes(Buffer buffer) const { return buffer_kib[buffer] * kKiB; }
  Bytes bank_bytes(Buffer buffer) const { return buffer_bytes(buffer) / banks(); }
  bool has_macros() const { return sram.starts_with('m'); }
  MacroSet macros(Buffer buffer) const { return {engine.word_bytes(buffer), macro_counts[buffer]}; }
  // Of all channels together; infinite for ideal DRAM.
  double peak_dram_bytes_per_cycle() const;
  // Of a read that finds DRAM idle, and on a device another row open.
  double dram_latency_cycles() const;
};

inline constexpr Index kMostMacros = 4096;

// Sets the ports and macros that were left out in step with the engine, then checks that the keys
// agree with each other. Throws a KeyError with the dotted key at fault.
void complete(Config& config);
// Likewise, for the prices that a device leaves out.
void complete(DramDevice& device);
void check(const Technology& technology);

}  // namespace packsim
