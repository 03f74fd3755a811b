// The sequencer's queues: their commands, and the room that their records take until their units
// have them. rtl/sequencer/record_queue.sv is the twin of one.
#pragma once

#include "sim/hardware/fifo.h"
#include "sim/hardware/unit.h"

namespace packsim {

struct CommandQueue {
  Unit* unit = nullptr;
  Fifo<Ticket*> tickets;
  std::size_t running = 0;  // the first so many
  Index retired = 0;
  Cycles retired_at = 0;  // the last of those
  // The bytes that it has been given, less those of all commands that have started.
  Bytes unstarted_bytes = 0;
  Cycles last_record_taken = 0;  // of those that have retired

  const Ticket* oldest() const { return tickets.empty() ? nullptr : tickets.front(); }
  // The only one whose unit may not yet have all its records.
  const Ticket* latest_running() const { return running > 0 ? tickets[running - 1] : nullptr; }

  Cycles last_taken_at() const {
    return running > 0 ? latest_running()->taken_at : last_record_taken;
  }
  Bytes held_bytes(Cycles now) const {
    const Ticket* latest = latest_running();
    return unstarted_bytes + (latest != nullptr ? latest->untaken_bytes(now) : 0);
  }
};

// Those of all engines, numbered engine by engine.
struct CommandQueues {
  std::vector<CommandQueue> all;
  std::size_t stages_ended = 0;

  static std::size_t number(int engine, Queue queue) {
    return std::size_t{kQueues} * engine + static_cast<int>(queue);
  }
  static std::size_t number(const Token& token) { return number(token.engine, token.queue); }

  bool behind_barrier(const Command& command) const {
    return command.barrier && command.open_stages.first > static_cast<Index>(stages_ended);
  }
  // Of several, that of the first queue.
  const Token* unmet_token(const Command& command) const {
    const Token* first = nullptr;
    for (const Token& token : command.after) {
      if (all[number(token)].retired < token.count &&
          (first == nullptr || token.queue < first->queue))
        first = &token;
    }
    return first;
  }
};

}  // namespace packsim
