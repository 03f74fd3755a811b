// Dispatches the program's commands to the queues, one a cycle for each engine, and starts the head
// of a queue when its tokens are met and its unit is free.
#pragma once

#include <deque>

#include "models/tensor/random.h"
#include "sim/hardware/kernel.h"
#include "sim/hardware/machine.h"
#include "sim/hardware/performance_monitor.h"
#include "sim/hardware/unit.h"

namespace packsim {

class Sequencer : public sc_core::sc_module {
 public:
  SC_HAS_PROCESS(Sequencer);
  Sequencer(const sc_core::sc_module_name& name, Failure& failure, const Config& config,
            Program& program, PerformanceMonitor& monitor, Observer& observer,
            std::uint64_t jitter);

  void attach(int engine, Queue queue, Unit& unit) { line(engine, queue).unit = &unit; }
  // Throws unless the program has run to its end, naming each queue and what it awaits.
  void expect_finished() const;

 private:
  struct Line {
    Unit* unit = nullptr;
    std::deque<Ticket> tickets;
    std::size_t running = 0;  // the first so many
    Index retired = 0;
  };

  Line& line(int engine, Queue queue) { return lines_[engine * kQueues + static_cast<int>(queue)]; }
  const Line& line(int engine, Queue queue) const {
    return lines_[engine * kQueues + static_cast<int>(queue)];
  }

  void react();
  void retire(Cycles now);
  bool has_room_for(const Command& command) const;
  void dispatch(Cycles now);
  void begin_stages(std::size_t end);
  void end_stages(Cycles now);
  void start(Line& line, Cycles now);
  bool behind_barrier(const Command& command) const;
  const Token* unmet_token(const Command& command) const;
  const Ticket* oldest(int first_engine, int end_engine) const;
  Wait wait_of(int engine) const;

  Failure& failure_;
  const Config& config_;
  int engines_;
  Clock clock_;
  Program& program_;
  PerformanceMonitor& monitor_;
  Observer& observer_;
  std::optional<RandomStream> jitter_;
  sc_core::sc_event changed_;

  std::vector<Line> lines_;
  std::optional<Command> next_;  // read, but not yet dispatched
  Index reactions_ = 0;
  Index dispatched_ = 0;
  Index queued_ = 0;  // of the engines' commands
  Cycles dispatch_cycle_ = -1;
  int dispatched_in_cycle_ = 0;
  std::vector<Index> queued_of_stage_;
  std::size_t stages_begun_ = 0;
  std::size_t stages_ended_ = 0;
};

}  // namespace packsim
