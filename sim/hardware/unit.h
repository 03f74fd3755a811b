// What passes between the sequencer and the units that carry out commands.
#pragma once

#include <systemc>

#include "sim/program/command_records.h"
#include "sim/program/sections.h"

namespace packsim {

// A command in its queue. It stays at its address until it has finished.
struct Ticket {
  Command command;
  CommandRecords records;
  Index serial = 0;   // its place in the program
  PortSet ports = 0;  // that it shares with other units; none on ideal SRAM
  Cycles not_before = 0;
  bool delayed = false;  // by jitter
  Cycles started = 0;
  bool finished = false;
  sc_core::sc_event* on_finish = nullptr;

  void finish() {
    finished = true;
    on_finish->notify();
  }
};

class Unit {
 public:
  virtual ~Unit() = default;
  virtual bool accepts() const = 0;
  // The command's tokens are met. The unit finishes the ticket later, from a process of its own.
  virtual void start(Ticket& ticket) = 0;
};

}  // namespace packsim
