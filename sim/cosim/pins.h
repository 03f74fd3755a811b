// The pieces that a block's driver is made of: its clock, its handshakes and its SRAM ports.
#pragma once

#include "sim/cosim/rtl_model.h"

namespace packsim {

// A cycle is: set the inputs, settle, look at the outputs, edge.
class BlockClock {
 public:
  // Resets the block.
  BlockClock(RtlModel& model, const std::string& block);

  void settle() { evaluate(false); }
  void edge() { evaluate(true); }
  void reset();

 private:
  void evaluate(bool high);

  RtlModel& model_;
  Port clock_;
  Port reset_;
};

// A command channel into the RTL.
class Sender {
 public:
  Sender(RtlModel& model, const std::string& name);

  // Whether a command may be offered in this cycle.
  bool free() { return !valid_.bit() && !model_.stalls(); }
  void offer(const Bits& command);
  bool taken() const { return valid_.bit() && ready_.bit(); }
  void withdraw();

 private:
  RtlModel& model_;
  Port valid_, ready_, data_;
};

// A channel out of the RTL.
class Receiver {
 public:
  Receiver(RtlModel& model, const std::string& name)
      : model_(model),
        valid_(model.port(name + "_valid_o")),
        ready_(model.port(name + "_ready_i")) {}

  void decide() { ready_.set(!model_.stalls()); }
  bool taken() const { return valid_.bit() && ready_.bit(); }

 private:
  RtlModel& model_;
  Port valid_, ready_;
};

// The bytes that a port may touch. Without `bytes` reads give 0 and writes are lost.
struct Region {
  Byte* bytes = nullptr;
  Range addresses;
};

// A mask, addresses and data. An address serves `run` consecutive elements of `size` bytes, and
// counts in units of `unit` bytes.
class SramPort {
 public:
  SramPort(RtlModel& model, const std::string& name, bool reads, Bytes unit = 1);

  // Before the edge. A read's data is presented by `answer`, after it.
  void read(const Region& region);
  void write(const Region& region, Bytes bytes);
  void answer();

 private:
  template <class Visit>
  void for_each_element(const Region& region, Bytes bytes, Visit visit) const;

  RtlModel& model_;
  std::string name_;
  Port mask_, addresses_, data_;
  Bytes unit_;
  Bytes size_;
  Index run_;
  std::vector<Byte> answer_;
  bool answers_ = false;
};

// Throws if a command has taken so long that it will not end.
void check_progress(const RtlBench& bench, const char* block, Cycles taken, Cycles expected);

}  // namespace packsim
