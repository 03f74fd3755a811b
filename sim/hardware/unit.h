// What passes between the sequencer and the units that carry out commands.
#pragma once

#include "sim/program/command_records.h"
#include "sim/program/sections.h"

namespace packsim {

struct Ticket;

class TicketHolder {
 public:
  virtual ~TicketHolder() = default;
  virtual void record_taken(const Ticket& ticket) = 0;
  virtual void finished(const Ticket& ticket) = 0;
};

// A command in its queue. It stays at its address until it has finished.
struct Ticket {
  Command command;
  CommandRecords records;
  Index serial = 0;       // its place in the program
  std::size_t queue = 0;  // among those of all engines
  PortSet ports = 0;      // that it shares with other units; none on ideal SRAM
  Cycles not_before = 0;
  std::optional<Cycles> last_record_at;  // in its queue, once that is known
  bool delayed = false;                  // by jitter
  Cycles started = 0;
  bool finished = false;
  // The bytes of the records that its unit has said it took, and when it last did. A processor says
  // so only of the first, and takes the others evenly over `taking` cycles from its start.
  Bytes taken_bytes = 0;
  Cycles taking = 0;
  Cycles taken_at = 0;
  TicketHolder* holder = nullptr;

  Cycles cycles_for_a_record() const {
    return ceil_div(taking * records.first_bytes, records.bytes);
  }
  Bytes untaken_bytes(Cycles now) const {
    const Bytes since = taking > 0 ? records.bytes * std::min(now - started, taking) / taking : 0;
    return std::max<Bytes>(records.bytes - taken_bytes - since, 0);
  }
  void take_record(Cycles now) {
    taken_bytes += records.first_bytes;
    taken_at = now;
    holder->record_taken(*this);
  }
  void finish() {
    finished = true;
    holder->finished(*this);
  }
};

class Unit {
 public:
  virtual ~Unit() = default;
  virtual bool accepts() const = 0;
  // The command's tokens are met. The unit finishes the ticket later, at an alarm of its own.
  virtual void start(Ticket& ticket) = 0;
};

}  // namespace packsim
