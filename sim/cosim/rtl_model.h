// One instance of the Verilated RTL: its ports, and the chance events of its bench.
#pragma once

#include "models/tensor/random.h"
#include "sim/cosim/rtl_bench.h"
#include "sim/stream/bits.h"

namespace packsim {

// The bits of a port, in place.
class Port {
 public:
  Port(Byte* bits, Index width) : bits_(bits), width_(width) {}

  Index width() const { return width_; }
  Byte* bytes() const { return bits_; }
  bool bit(Index i = 0) const { return (bits_[i / 8] >> (i % 8) & 1) != 0; }
  // Number i of the port's fields of up to 32 bits.
  Index field(Index i, int bits) const {
    const Index first = i * bits;
    std::uint64_t word = 0;
    for (Index byte = (first + bits - 1) / 8; byte >= first / 8; --byte)
      word = word << 8 | bits_[byte];
    return static_cast<Index>(word >> (first % 8) & ((std::uint64_t{1} << bits) - 1));
  }
  // Of a port of up to 63 bits.
  Index value() const {
    Index all = 0;
    std::memcpy(&all, bits_, ceil_div(width_, 8));
    return all;
  }
  void set_value(Index value) const { std::memcpy(bits_, &value, ceil_div(width_, 8)); }
  void set(bool value) const { *bits_ = value ? 1 : 0; }
  void set(const Bits& value) const;
  void clear() const { std::fill_n(bits_, ceil_div(width_, 8), 0); }
  void fill(RandomStream noise) const;

 private:
  Byte* bits_;
  Index width_;
};

class RtlModel {
 public:
  explicit RtlModel(const RtlBench& bench);
  // engine_top is built with a second instance, which shares the first's waveform and coverage.
  RtlModel second_instance() const;

  const RtlBench& bench() const { return bench_; }
  Port port(const std::string& name) const;
  // The words of the sram_macro at a path below engine_top.
  std::span<Byte> macro(const std::string& path) const;
  // Lets the logic follow the inputs.
  void evaluate();
  void begin_coverage() const;

  std::uint64_t roll() { return chance_.word(rolls_++); }
  // Never, unless the bench stalls. Stalls come singly and in bursts.
  bool stalls();
  // Puts noise on a port, if the bench upsets.
  void disturb(const Port& port);
  // For how many cycles the next command is to be tried and then reset; mostly 0.
  Cycles false_start(Cycles expected);

 private:
  RtlBench bench_;
  void* library_;  // never closed: Verilator keeps thread-local state in it
  std::shared_ptr<void> model_;
  int instance_ = 0;
  const char* (*evaluate_)(void*, int);
  RandomStream chance_;
  std::uint64_t rolls_ = 0;
  std::uint64_t stall_share_ = 0;  // in eighths
};

}  // namespace packsim
