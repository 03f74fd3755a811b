// Tells the monitor what each engine waits for. It follows tokens back from the engine's next
// command to one that is running. An engine that has no command it could start waits for what the
// oldest of all does.
//
// A wait is traced again only when a queue on its way has changed, so idle engines cost nothing.
#pragma once

#include "sim/hardware/command_queue.h"
#include "sim/hardware/index_set.h"
#include "sim/hardware/performance_monitor.h"

namespace packsim {

class WaitTracer {
 public:
  WaitTracer(const CommandQueues& queues, PerformanceMonitor& monitor);

  // A command has joined the queue. They do so in the program's order.
  void enqueued(std::size_t queue);
  // Its oldest command is another, or has started or finished.
  void changed(std::size_t queue);
  void stage_ended();
  // After all changes of one moment.
  void trace(Cycles now);

 private:
  static constexpr int kNobody = -1;

  // The command that is so many in its queue.
  struct Queued {
    std::size_t queue = 0;
    Index count = 0;
  };

  const Ticket* oldest_of_all();
  const Ticket* next_of(int engine) const;
  void trace_engine(int engine, Cycles now);
  Wait wait_of(const Ticket* ticket, int watcher);

  const CommandQueues& queues_;
  PerformanceMonitor& monitor_;
  IndexSet stale_;                          // engines
  std::vector<std::vector<int>> watchers_;  // by queue: other engines, whose waits lead through it
  Fifo<Queued> in_order_;                   // all but prefetches; some may have retired
};

}  // namespace packsim
