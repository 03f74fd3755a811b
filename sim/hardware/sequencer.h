// Dispatches the program's commands to the queues as they are fetched, and starts the head of a
// queue when its tokens are met and its unit is free. rtl/sequencer is its twin.
//
// It looks only at the queues that are *awake*: those that something has happened to, and those
// that wait for a time.
#pragma once

#include "models/tensor/random.h"
#include "sim/hardware/clock.h"
#include "sim/hardware/command_fetch.h"
#include "sim/hardware/machine.h"
#include "sim/hardware/wait_tracer.h"

namespace packsim {

class Sequencer final : private TicketHolder {
 public:
  Sequencer(Agenda& agenda, const Config& config, Program& program, PerformanceMonitor& monitor,
            Observer& observer, std::uint64_t jitter);

  void attach(int engine, Queue queue, Unit& unit) {
    queues_.all[CommandQueues::number(engine, queue)].unit = &unit;
  }
  void fetch_through(MemoryBus& bus) { fetch_.attach(bus); }
  // Throws unless the program has run to its end, naming each queue and what it awaits.
  void expect_finished() const;

 private:
  // The command whose records are on their way to its queue.
  struct Passing {
    Ticket* ticket = nullptr;
    Bytes first_left = 0;  // of its first record
    Bytes left = 0;        // of all
  };

  void record_taken(const Ticket& ticket) override;
  void finished(const Ticket& ticket) override;

  void react();
  bool may_end(const Ticket& ticket, Cycles now);
  void retire(std::size_t number, Cycles now);
  void dispatch(Cycles now);
  Bytes room_for_passing(Cycles now) const;
  void await_room(Cycles now);
  void enqueue(Cycles not_before);
  void begin_stages(std::size_t end);
  void end_stages(Cycles now);
  void start(std::size_t number, Cycles now);
  Cycles earliest_start(const CommandQueue& queue, Ticket& ticket, Cycles now);
  void wake(std::vector<std::size_t>& sleepers);

  Agenda& agenda_;
  const Config& config_;
  Clock clock_;
  Program& program_;
  PerformanceMonitor& monitor_;
  Observer& observer_;
  std::optional<RandomStream> jitter_;
  Alarm changed_{agenda_, Alarm::calling<&Sequencer::react>(this)};

  CommandQueues queues_;
  IndexSet awake_;
  std::vector<std::vector<std::size_t>> awaiting_;  // by queue: those that await one of its tokens
  std::vector<std::size_t> behind_barrier_;
  WaitTracer waits_;
  CommandFetch fetch_;
  Passing passing_;
  bool awaits_room_ = false;
  std::vector<Cycles> dispatchers_free_;  // of each engine
  Index reactions_ = 0;
  std::vector<Index> queued_of_stage_;
  std::size_t stages_begun_ = 0;
};

}  // namespace packsim
