// Reads the program from DRAM, as rtl/sequencer/fetch_unit.sv does: in bursts, as far ahead as its
// buffer has room. Several engines have a buffer each, and take the bursts in turn.
//
// The model takes its commands from the compiler, so only the bytes' way and time are real.
#pragma once

#include <deque>

#include "sim/hardware/memory_bus.h"
#include "sim/hardware/unit.h"
#include "sim/program/records.h"

namespace packsim {

class CommandFetch {
 public:
  // `arrived` is notified when the next command may have.
  CommandFetch(const Config& config, Program& program, sc_core::sc_event& arrived);
  void attach(MemoryBus& bus) { buses_.push_back(&bus); }

  // The next command, whether it has arrived or not; null after the last.
  Ticket* next();
  // When the last word of its first record does. Nothing if that is not yet known.
  std::optional<Cycles> arrival() const;
  // Makes room for more.
  void pop();

 private:
  struct Chunk final : BusJob {
    CommandFetch* fetch = nullptr;
    Range bytes;  // of the program
    bool known = false;

    void done_at(Cycles /*end*/) override { fetch->note(*this); }
  };

  void read_up_to(Bytes offset);
  void ask();
  void note(Chunk& chunk);

  const Config& config_;
  Program& program_;
  sc_core::sc_event& arrived_;
  RecordSizes sizes_;
  Clock clock_;
  std::vector<MemoryBus*> buses_;
  std::deque<Ticket> tickets_;
  std::deque<Chunk> chunks_;  // from the one that has the next command's first byte on
  Index tickets_made_ = 0;
  bool ended_ = false;
  // Offsets in the program: the end of the tickets, of the chunks, and of what has been popped.
  Bytes read_ = 0;
  Bytes asked_ = 0;
  Bytes popped_ = 0;
};

}  // namespace packsim
