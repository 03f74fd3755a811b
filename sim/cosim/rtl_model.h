// One instance of the Verilated engine: its ports and its clock.
#pragma once

#include <filesystem>
#include <memory>

#include "models/tensor/type.h"

namespace packsim {

// The bits of a port, in place.
class Port {
 public:
  explicit Port(Byte* bits) : bits_(bits) {}

  bool bit(Index i = 0) const { return (bits_[i / 8] >> (i % 8) & 1) != 0; }
  void set_bit(Index i, bool value) const {
    bits_[i / 8] = static_cast<Byte>((bits_[i / 8] & ~(1 << (i % 8))) | (value ? 1 << (i % 8) : 0));
  }
  void set(bool value) const { set_bit(0, value); }
  void set_byte(Index i, Byte value) const { bits_[i] = value; }
  std::uint32_t word(Index i = 0) const { return read_as<std::uint32_t>(bits_, i); }
  void set_word(Index i, std::int64_t value) const {
    write_as(bits_, i, static_cast<std::uint32_t>(value));
  }

 private:
  Byte* bits_;
};

class RtlModel {
 public:
  // The library is one that `verilate` built.
  explicit RtlModel(const std::filesystem::path& library);

  Port port(const char* name) const;
  // Lets the logic follow the inputs, with the clock low. Both calls throw a CheckError once an
  // assertion has failed.
  void settle() { evaluate(false); }
  void clock_edge() { evaluate(true); }

 private:
  void evaluate(bool clock);

  void* library_;  // never closed: Verilator keeps thread-local state in it
  std::unique_ptr<void, void (*)(void*)> model_;
  bool (*evaluate_)(void*);
  Port clock_;
};

}  // namespace packsim
