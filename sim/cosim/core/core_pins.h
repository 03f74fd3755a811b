// A Verilated pack_core as its host sees it: a clock, a reset, registers and an interrupt.
#pragma once

#include <functional>

#include "commands/fields.h"
#include "sim/cosim/rtl_model.h"

namespace packsim {

// The bits of the registers CONTROL and STATUS.
inline constexpr Index kControlStart = 1, kControlClear = 2;
inline constexpr Index kStatusBusy = 1, kStatusDone = 2, kStatusFailed = 4, kStatusInterrupt = 8;

class CorePins {
 public:
  // Resets it.
  explicit CorePins(const RtlBench& bench);

  RtlModel& model() { return model_; }
  bool interrupt() const { return interrupt_.bit(); }

  // What else is on its pins. In each cycle, the first is called before the logic settles, and the
  // second after.
  std::function<void()> drive, sample;

  void tick();
  // Also takes that off its pins.
  void reset();

  // Each takes some cycles. They say whether the core answered OKAY, or give nothing if it did not.
  bool try_write(Address at, Index value, Index strobes = 15);
  std::optional<Index> try_read(Address at);
  // These throw a CheckError instead.
  void write(RegisterCode at, Index value);
  Index read(RegisterCode at);
  Cycles counter(CounterCode which);

 private:
  // One half of a handshake of the host's, until the core has given the other.
  struct Handshake {
    Port own, cores;
    bool done = false;
  };

  void settle();
  void rise();
  // `answer` is called in the cycle of the last handshake.
  void shake_hands(std::vector<Handshake> channels, const std::function<void()>& answer);
  Port axil(const char* name) const { return model_.port(std::string("s_axil_") + name); }

  RtlModel model_;
  Port clock_, reset_, interrupt_;
};

}  // namespace packsim
