#include "sim/hardware/sequencer.h"

#include <stdexcept>
#include <utility>

#include "models/tensor/errors.h"
#include "models/tensor/interruption.h"
#include "sim/program/listing.h"

namespace packsim {
namespace {

// From a record's leaving the fetch unit until its unit can begin: the dispatcher and the queue.
constexpr Cycles kDispatchStages = 5;
// What the dispatcher's registers and a queue's hold, besides its macro and its oldest record.
constexpr Index kWordsOnTheirWay = 3;

// From a command's end until one that waits for it can begin. A load says in its last cycle that it
// ends, and other commands in the next.
Cycles token_stages(Queue awaited) {
  const bool load = awaited == Queue::load_input || awaited == Queue::load_weight ||
                    awaited == Queue::load_accumulator;
  return load ? 1 : 2;
}

bool is_transfer(const Command& command) {
  return std::holds_alternative<Transfer>(command.action);
}

}  // namespace

Sequencer::Sequencer(Agenda& agenda, const Config& config, Program& program,
                     PerformanceMonitor& monitor, Observer& observer, std::uint64_t jitter)
    : agenda_(agenda),
      config_(config),
      clock_(agenda, config.clock_mhz),
      program_(program),
      monitor_(monitor),
      observer_(observer),
      queues_{std::vector<CommandQueue>(config.engines * kQueues)},
      awake_(queues_.all.size()),
      awaiting_(queues_.all.size()),
      waits_(queues_, monitor),
      fetch_(config, program, changed_),
      dispatchers_free_(config.engines),
      queued_of_stage_(program.stages()) {
  if (jitter != 0) jitter_.emplace(jitter);
  changed_.ring();
}

void Sequencer::record_taken(const Ticket& ticket) {
  awake_.insert(ticket.queue);
  changed_.set_for_next_delta();
}

void Sequencer::finished(const Ticket& ticket) {
  awake_.insert(ticket.queue);
  waits_.changed(ticket.queue);
  changed_.ring();
}

void Sequencer::wake(std::vector<std::size_t>& sleepers) {
  for (const std::size_t queue : sleepers) awake_.insert(queue);
  sleepers.clear();
}

void Sequencer::react() {
  if (agenda_.now() > Picoseconds{1} << 62)
    throw InputError(
        "the run takes over 53 days of simulated time; raise clock_mhz, or make the workload "
        "smaller");
  // With very many engines, seconds may pass between two reads of the program.
  if (++reactions_ % 64 == 0) interruption_point();
  const Cycles now = clock_.now();
  awake_.for_each([&](std::size_t queue) { retire(queue, now); });
  dispatch(now);
  end_stages(now);
  awake_.for_each([&](std::size_t queue) { start(queue, now); });
  if (awaits_room_) await_room(now);
  waits_.trace(now);
}

// A unit does not wait for a command's later records. So the command ends only when the last of
// them has come, and has had its share of the work.
bool Sequencer::may_end(const Ticket& ticket, Cycles now) {
  if (!ticket.finished || !ticket.last_record_at) return false;
  if (ticket.records.bytes == ticket.records.first_bytes) return true;
  const Cycles end = *ticket.last_record_at + ticket.cycles_for_a_record();
  if (end > now) changed_.set(clock_.start_of(end));
  return end <= now;
}

void Sequencer::retire(std::size_t number, Cycles now) {
  CommandQueue& queue = queues_.all[number];
  while (queue.running > 0 && may_end(*queue.oldest(), now)) {
    Ticket& ticket = *queue.tickets.pop();
    monitor_.count_command(ticket.command, Range::between(ticket.started, now));
    --queued_of_stage_[ticket.command.stage];
    queue.last_record_taken = ticket.taken_at;
    --queue.running;
    ++queue.retired;
    queue.retired_at = now;
    fetch_.give_back(ticket);
    wake(awaiting_[number]);
    waits_.changed(number);
  }
}

void Sequencer::dispatch(Cycles now) {
  while (true) {
    if (passing_.ticket == nullptr) {
      Ticket* next = fetch_.next();
      if (next == nullptr) return;
      next->queue = CommandQueues::number(next->command.engine, queue_of(next->command.action));
      passing_ = {next, next->records.first_bytes, next->records.bytes};
    }
    const Bytes room = room_for_passing(now);
    awaits_room_ = room == 0;
    if (awaits_room_) return;

    Ticket& ticket = *passing_.ticket;
    Cycles& dispatcher = dispatchers_free_[ticket.command.engine];
    const Bytes wanted = passing_.first_left > 0 ? passing_.first_left : passing_.left;
    const auto passage = fetch_.pass(std::min(wanted, room), std::max(dispatcher, now));
    if (!passage) return;
    dispatcher = passage->end;
    queues_.all[ticket.queue].unstarted_bytes += passage->bytes;
    passing_.left -= passage->bytes;
    if (passing_.first_left > 0) {
      passing_.first_left -= passage->bytes;
      if (passing_.first_left == 0) enqueue(dispatcher + kDispatchStages);
    }
    if (passing_.left > 0) continue;
    passing_ = {};
    ticket.last_record_at = dispatcher + kDispatchStages;
    if (ticket.finished) changed_.set_for_next_delta();
  }
}

// Several engines would each have a stream of their own. The model has one, so it lets no command
// stop half-way, where it would hold up the other engines.
Bytes Sequencer::room_for_passing(Cycles now) const {
  const Ticket& ticket = *passing_.ticket;
  const CommandQueue& own = queues_.all[ticket.queue];
  if (ticket.queue == CommandQueues::number(0, Queue::prefetch))
    return std::ssize(own.tickets) < kPrefetchWindow ? passing_.left : 0;
  if (config_.engines > 1 && passing_.first_left == 0) return passing_.left;
  const Bytes word = fetch_.word();
  const Bytes room =
      kQueueBytes + ticket.records.first_bytes + kWordsOnTheirWay * word - own.held_bytes(now);
  return std::max<Bytes>(room / word * word, 0);
}

void Sequencer::await_room(Cycles now) {
  if (room_for_passing(now) > 0) return changed_.set(clock_.after(1));
  const Ticket* latest = queues_.all[passing_.ticket->queue].latest_running();
  if (latest != nullptr && latest->taking > 0 && latest->untaken_bytes(now) > 0)
    changed_.set(clock_.after(latest->cycles_for_a_record()));
}

void Sequencer::enqueue(Cycles not_before) {
  Ticket& ticket = *passing_.ticket;
  fetch_.pop();
  CommandQueue& queue = queues_.all[ticket.queue];
  if (queue.running == queue.tickets.size()) awake_.insert(ticket.queue);
  queue.tickets.push(&ticket);
  waits_.enqueued(ticket.queue);
  const Command& command = ticket.command;
  begin_stages(command.open_stages.end());
  const Footprint footprint = footprint_of(config_, command.action);
  monitor_.count_accesses(command, footprint);
  ++queued_of_stage_[command.stage];
  ticket.ports = config_.has_macros() && !is_transfer(command) ? ports_of(config_, footprint) : 0;
  ticket.holder = this;
  ticket.not_before = not_before;
}

void Sequencer::begin_stages(std::size_t end) {
  while (stages_begun_ < end) observer_.stage_begins(stages_begun_++);
}

void Sequencer::end_stages(Cycles now) {
  const Ticket* next = fetch_.next();
  const std::size_t all_dealt =
      next != nullptr ? next->command.open_stages.first : program_.stages();
  for (std::size_t& stage = queues_.stages_ended; stage < all_dealt && queued_of_stage_[stage] == 0;
       ++stage) {
    begin_stages(stage + 1);
    monitor_.end_stage(stage, now);
    observer_.stage_ended(stage);
    wake(behind_barrier_);
    waits_.stage_ended();
  }
}

// The queue goes to sleep, unless a command of it waits for a time, to end or to start.
void Sequencer::start(std::size_t number, Cycles now) {
  CommandQueue& queue = queues_.all[number];
  if (queue.running == 0 || !queue.oldest()->finished) awake_.erase(number);
  while (queue.running < queue.tickets.size() && queue.unit->accepts()) {
    if (const Ticket* latest = queue.latest_running(); latest && latest->untaken_bytes(now) > 0)
      return;
    Ticket& ticket = *queue.tickets[queue.running];
    const Command& command = ticket.command;
    if (queues_.behind_barrier(command) && !is_transfer(command))
      return behind_barrier_.push_back(number);
    if (const Token* token = queues_.unmet_token(command))
      return awaiting_[CommandQueues::number(*token)].push_back(number);
    if (const Cycles earliest = earliest_start(queue, ticket, now); now < earliest) {
      awake_.insert(number);
      return changed_.set(clock_.start_of(earliest));
    }
    queue.unstarted_bytes -= ticket.records.bytes;
    if (++queue.running == 1) waits_.changed(number);
    ticket.started = now;
    observer_.command_started(command);
    queue.unit->start(ticket);
  }
}

// Of a command whose tokens are met.
Cycles Sequencer::earliest_start(const CommandQueue& queue, Ticket& ticket, Cycles now) {
  if (jitter_ && !std::exchange(ticket.delayed, true)) {
    const std::uint64_t draw = jitter_->word(ticket.serial);
    ticket.not_before = now + 1 + static_cast<Cycles>((draw >> 8) % (1U << (draw % 14)));
  }
  Cycles earliest =
      std::max(ticket.not_before,
               queue.last_taken_at() + assembly_cycles(ticket.records.first_bytes, fetch_.word()));
  for (const Token& token : ticket.command.after) {
    const CommandQueue& awaited = queues_.all[CommandQueues::number(token)];
    if (token.count == awaited.retired)
      earliest = std::max(earliest, awaited.retired_at + token_stages(token.queue));
  }
  return earliest;
}

void Sequencer::expect_finished() const {
  if (queues_.stages_ended == program_.stages()) return;
  std::string message = "deadlock in stage " + std::to_string(queues_.stages_ended);
  for (const CommandQueue& queue : queues_.all) {
    if (queue.tickets.empty()) continue;
    const Command& head = queue.oldest()->command;
    const Token* token = queues_.unmet_token(head);
    message +=
        "\n  " + to_text(Token{head.engine, queue_of(head.action), queue.retired + 1}) + " awaits ";
    if (queue.running > 0) {
      message += "its unit";
    } else {
      message += token != nullptr ? to_text(*token) : "the end of the stage before";
    }
  }
  throw std::logic_error(message);
}

}  // namespace packsim
