// One of the sequencer's queues: its commands, and the room that their records take until its unit
// has them. rtl/sequencer/record_queue.sv is its twin.
#pragma once

#include <deque>

#include "sim/hardware/unit.h"

namespace packsim {

struct CommandQueue {
  Unit* unit = nullptr;
  std::deque<Ticket> tickets;
  std::size_t running = 0;  // the first so many
  Index retired = 0;
  Cycles retired_at = 0;  // the last of those
  // The bytes that it has been given, less those of all commands that have started.
  Bytes unstarted_bytes = 0;
  Cycles last_record_taken = 0;  // of those that have retired

  // The only one whose unit may not yet have all its records.
  const Ticket* latest_running() const { return running > 0 ? &tickets[running - 1] : nullptr; }

  Cycles last_taken_at() const {
    return running > 0 ? latest_running()->taken_at : last_record_taken;
  }
  Bytes held_bytes(Cycles now) const {
    const Ticket* latest = latest_running();
    return unstarted_bytes + (latest != nullptr ? latest->untaken_bytes(now) : 0);
  }
};

}  // namespace packsim
