// Reads the program from DRAM, as rtl/sequencer/fetch_unit.sv does: in bursts, as far ahead as its
// buffer has room. Several engines have a buffer each.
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
  struct Passage {
    Bytes bytes = 0;
    Cycles end = 0;
  };

  // `arrived` is set when bytes that `pass` lacked are on their way.
  CommandFetch(const Config& config, Program& program, Alarm& arrived);
  void attach(MemoryBus& bus) { buses_.push_back(&bus); }
  Bytes word() const { return sizes_.word(); }

  // The next command that has not been popped, whether it has arrived or not; null after the last.
  Ticket* next();
  void pop() { tickets_.pop(); }
  // One that was popped, once it has retired.
  void give_back(Ticket& ticket) { all_tickets_.give_back(ticket); }
  // Passes on some of the program's next bytes, a word a cycle from that cycle on, or as they come.
  // Nothing if it is not yet known when they do.
  std::optional<Passage> pass(Bytes most, Cycles from);

 private:
  struct Chunk final : BusJob {
    CommandFetch* fetch = nullptr;
    Range bytes;  // of the program
    bool known = false;

    void done_at(Cycles /*end*/) override { fetch->note(*this); }
  };

  struct Owner {
    Bytes end = 0;  // of a command, in the program
    std::size_t stage = 0;
    int engine = 0;
  };

  void read_up_to(Bytes offset);
  void ask(Cycles cycle);
  void note(Chunk& chunk);

  const Config& config_;
  Program& program_;
  Alarm& arrived_;
  RecordSizes sizes_;
  Bytes beat_;
  std::vector<MemoryBus*> buses_;
  Recycler<Ticket> all_tickets_;
  Fifo<Ticket*> tickets_;
  std::deque<Chunk> chunks_;  // from the one that has the next byte on
  Index tickets_made_ = 0;
  Fifo<Owner> owners_;  // of the bytes that are not yet asked for
  bool ended_ = false;
  // Offsets in the program: the end of the tickets, of the chunks, and of what has been passed on.
  Bytes read_ = 0;
  Bytes asked_ = 0;
  Bytes passed_ = 0;
  bool starved_ = false;
};

}  // namespace packsim
