#include "sim/hardware/wait_tracer.h"

namespace packsim {

WaitTracer::WaitTracer(const CommandQueues& queues, PerformanceMonitor& monitor)
    : queues_(queues),
      monitor_(monitor),
      stale_(queues.all.size() / kQueues),
      watchers_(queues.all.size()) {
  stage_ended();
}

void WaitTracer::enqueued(std::size_t queue) {
  const CommandQueue& own = queues_.all[queue];
  if (own.tickets.size() == 1) changed(queue);
  if (queue != CommandQueues::number(0, Queue::prefetch))
    in_order_.push({queue, own.retired + std::ssize(own.tickets)});
}

void WaitTracer::changed(std::size_t queue) {
  stale_.insert(queue / kQueues);
  for (const int engine : watchers_[queue]) stale_.insert(engine);
  watchers_[queue].clear();
}

void WaitTracer::stage_ended() {
  for (std::size_t engine = 0; engine < queues_.all.size() / kQueues; ++engine)
    stale_.insert(engine);
}

void WaitTracer::trace(Cycles now) {
  const Ticket* oldest = oldest_of_all();
  stale_.for_each([&](std::size_t engine) {
    stale_.erase(engine);
    trace_engine(static_cast<int>(engine), now);
  });
  if (monitor_.has_idle_engines()) monitor_.set_idle_wait(wait_of(oldest, kNobody), now);
}

const Ticket* WaitTracer::oldest_of_all() {
  for (; !in_order_.empty(); in_order_.pop()) {
    const CommandQueue& queue = queues_.all[in_order_.front().queue];
    if (queue.retired < in_order_.front().count) return queue.oldest();
  }
  return nullptr;
}

// Its next product, or else its oldest command. Null if that is behind a barrier.
const Ticket* WaitTracer::next_of(int engine) const {
  const Ticket* next = queues_.all[CommandQueues::number(engine, Queue::compute)].oldest();
  if (next != nullptr && !queues_.behind_barrier(next->command)) return next;
  for (std::size_t queue = CommandQueues::number(engine, Queue::load_input);
       queue < CommandQueues::number(engine, Queue::prefetch); ++queue) {
    const Ticket* oldest = queues_.all[queue].oldest();
    if (oldest != nullptr && (next == nullptr || oldest->serial < next->serial)) next = oldest;
  }
  return next != nullptr && !queues_.behind_barrier(next->command) ? next : nullptr;
}

void WaitTracer::trace_engine(int engine, Cycles now) {
  const CommandQueue& products = queues_.all[CommandQueues::number(engine, Queue::compute)];
  if (products.running > 0 && !products.oldest()->finished)
    return monitor_.set_wait(engine, {.on = Wait::On::nothing}, now);
  const Ticket* next = next_of(engine);
  if (next == nullptr) return monitor_.set_idle(engine);
  monitor_.set_wait(engine, wait_of(next, engine), now);
}

// Tokens point to earlier commands, so this ends.
Wait WaitTracer::wait_of(const Ticket* ticket, int watcher) {
  Wait wait{.on = Wait::On::control, .stage = queues_.stages_ended};
  while (ticket != nullptr) {
    const Command& command = ticket->command;
    const auto queue = static_cast<Queue>(ticket->queue % kQueues);
    // Whoever waits for a prefetch needs its bytes, or later ones.
    if (queue == Queue::prefetch) return {.on = Wait::On::prefetch, .stage = wait.stage};
    if (!queues_.behind_barrier(command)) wait.stage = command.stage;
    if (queues_.all[ticket->queue].running > 0) {
      if (queue == Queue::compute) break;  // another engine's, or one that awaits its last records
      return {queue == Queue::vector ? Wait::On::vector : Wait::On::transfer, command.engine,
              wait.stage};
    }
    const Token* token = queues_.unmet_token(command);
    if (token == nullptr) break;
    const std::size_t awaited = CommandQueues::number(*token);
    if (watcher != kNobody && watcher != token->engine) watchers_[awaited].push_back(watcher);
    const Ticket* earlier = queues_.all[awaited].oldest();
    ticket = earlier != nullptr && earlier->serial < ticket->serial ? earlier : nullptr;
  }
  return wait;
}

}  // namespace packsim
