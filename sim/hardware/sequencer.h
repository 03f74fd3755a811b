// Dispatches the program's commands to the queues as they are fetched, and starts the head of a
// queue when its tokens are met and its unit is free. rtl/sequencer is its twin.
#pragma once

#include "models/tensor/random.h"
#include "sim/hardware/clock.h"
#include "sim/hardware/command_fetch.h"
#include "sim/hardware/command_queue.h"
#include "sim/hardware/machine.h"
#include "sim/hardware/performance_monitor.h"
#include "sim/hardware/unit.h"

namespace packsim {

class Sequencer {
 public:
  Sequencer(Agenda& agenda, const Config& config, Program& program, PerformanceMonitor& monitor,
            Observer& observer, std::uint64_t jitter);

  void attach(int engine, Queue queue, Unit& unit) { line(engine, queue).unit = &unit; }
  void fetch_through(MemoryBus& bus) { fetch_.attach(bus); }
  // Throws unless the program has run to its end, naming each queue and what it awaits.
  void expect_finished() const;

 private:
  using Line = CommandQueue;

  // The command whose records are on their way to its queue.
  struct Passing {
    Line* line = nullptr;
    int engine = 0;
    Bytes record = 0;      // its first
    Bytes first_left = 0;  // of that
    Bytes left = 0;        // of all
  };

  Line& line(int engine, Queue queue) { return lines_[engine * kQueues + static_cast<int>(queue)]; }
  const Line& line(int engine, Queue queue) const {
    return lines_[engine * kQueues + static_cast<int>(queue)];
  }

  void react();
  bool may_end(const Ticket& ticket, Cycles now);
  void retire(Cycles now);
  void dispatch(Cycles now);
  Bytes room_for_passing(Cycles now) const;
  void await_room(Cycles now);
  void enqueue(Cycles not_before);
  void begin_stages(std::size_t end);
  void end_stages(Cycles now);
  void start(Line& line, Cycles now);
  Cycles earliest_start(const Line& line, Ticket& ticket, Cycles now);
  bool behind_barrier(const Command& command) const;
  const Token* unmet_token(const Command& command) const;
  const Ticket* oldest(int first_engine, int end_engine) const;
  Wait wait_of(int engine) const;

  Agenda& agenda_;
  const Config& config_;
  int engines_;
  Clock clock_;
  Program& program_;
  PerformanceMonitor& monitor_;
  Observer& observer_;
  std::optional<RandomStream> jitter_;
  Alarm changed_{agenda_, Alarm::calling<&Sequencer::react>(this)};

  std::vector<Line> lines_;
  CommandFetch fetch_;
  Passing passing_;
  bool awaits_room_ = false;
  std::vector<Cycles> dispatchers_free_;  // of each engine
  Index reactions_ = 0;
  std::vector<Index> queued_of_stage_;
  std::size_t stages_begun_ = 0;
  std::size_t stages_ended_ = 0;
};

}  // namespace packsim
