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
      engines_(static_cast<int>(config.engines)),
      clock_(agenda, config.clock_mhz),
      program_(program),
      monitor_(monitor),
      observer_(observer),
      lines_(config.engines * kQueues),
      fetch_(config, program, changed_),
      dispatchers_free_(config.engines),
      queued_of_stage_(program.stages()) {
  if (jitter != 0) jitter_.emplace(jitter);
  changed_.ring();
}

void Sequencer::react() {
  if (agenda_.now() > Picoseconds{1} << 62)
    throw InputError(
        "the run takes over 53 days of simulated time; raise clock_mhz, or make the workload "
        "smaller");
  // With very many engines, seconds may pass between two reads of the program.
  if (++reactions_ % 64 == 0) interruption_point();
  const Cycles now = clock_.now();
  retire(now);
  dispatch(now);
  end_stages(now);
  for (Line& line : lines_) start(line, now);
  if (awaits_room_) await_room(now);
  for (int engine = 0; engine < engines_; ++engine) monitor_.set_wait(engine, wait_of(engine), now);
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

void Sequencer::retire(Cycles now) {
  for (Line& line : lines_) {
    for (; line.running > 0 && may_end(line.tickets.front(), now); line.tickets.pop_front()) {
      const Ticket& ticket = line.tickets.front();
      monitor_.count_command(ticket.command, Range::between(ticket.started, now));
      --queued_of_stage_[ticket.command.stage];
      line.last_record_taken = ticket.taken_at;
      --line.running;
      ++line.retired;
      line.retired_at = now;
    }
  }
}

void Sequencer::dispatch(Cycles now) {
  while (true) {
    if (passing_.line == nullptr) {
      const Ticket* next = fetch_.next();
      if (next == nullptr) return;
      const Command& command = next->command;
      passing_ = {&line(command.engine, queue_of(command.action)), command.engine,
                  next->records.first_bytes, next->records.first_bytes, next->records.bytes};
    }
    const Bytes room = room_for_passing(now);
    awaits_room_ = room == 0;
    if (awaits_room_) return;

    Cycles& dispatcher = dispatchers_free_[passing_.engine];
    const Bytes wanted = passing_.first_left > 0 ? passing_.first_left : passing_.left;
    const auto passage = fetch_.pass(std::min(wanted, room), std::max(dispatcher, now));
    if (!passage) return;
    dispatcher = passage->end;
    passing_.line->unstarted_bytes += passage->bytes;
    passing_.left -= passage->bytes;
    if (passing_.first_left > 0) {
      passing_.first_left -= passage->bytes;
      if (passing_.first_left == 0) enqueue(dispatcher + kDispatchStages);
    }
    if (passing_.left > 0) continue;
    Ticket& whole = std::exchange(passing_, {}).line->tickets.back();
    whole.last_record_at = dispatcher + kDispatchStages;
    if (whole.finished) changed_.set_for_next_delta();
  }
}

// Several engines would each have a stream of their own. The model has one, so it lets no command
// stop half-way, where it would hold up the other engines.
Bytes Sequencer::room_for_passing(Cycles now) const {
  const Line& own = *passing_.line;
  if (&own == &line(0, Queue::prefetch))
    return std::ssize(own.tickets) < kPrefetchWindow ? passing_.left : 0;
  if (engines_ > 1 && passing_.first_left == 0) return passing_.left;
  const Bytes word = fetch_.word();
  const Bytes room = kQueueBytes + passing_.record + kWordsOnTheirWay * word - own.held_bytes(now);
  return std::max<Bytes>(room / word * word, 0);
}

void Sequencer::await_room(Cycles now) {
  if (room_for_passing(now) > 0) return changed_.set(clock_.after(1));
  const Ticket* latest = passing_.line->latest_running();
  if (latest != nullptr && latest->taking > 0 && latest->untaken_bytes(now) > 0)
    changed_.set(clock_.after(latest->cycles_for_a_record()));
}

void Sequencer::enqueue(Cycles not_before) {
  Ticket& ticket = passing_.line->tickets.emplace_back(std::move(*fetch_.next()));
  fetch_.pop();
  const Command& command = ticket.command;
  begin_stages(command.open_stages.end());
  const Footprint footprint = footprint_of(config_, command.action);
  monitor_.count_accesses(command, footprint);
  ++queued_of_stage_[command.stage];
  ticket.ports = config_.has_macros() && !is_transfer(command) ? ports_of(config_, footprint) : 0;
  ticket.on_change = &changed_;
  ticket.not_before = not_before;
}

void Sequencer::begin_stages(std::size_t end) {
  while (stages_begun_ < end) observer_.stage_begins(stages_begun_++);
}

void Sequencer::end_stages(Cycles now) {
  const Ticket* next = fetch_.next();
  const std::size_t all_dealt =
      next != nullptr ? next->command.open_stages.first : program_.stages();
  for (; stages_ended_ < all_dealt && queued_of_stage_[stages_ended_] == 0; ++stages_ended_) {
    begin_stages(stages_ended_ + 1);
    monitor_.end_stage(stages_ended_, now);
    observer_.stage_ended(stages_ended_);
  }
}

void Sequencer::start(Line& line, Cycles now) {
  while (line.running < line.tickets.size() && line.unit->accepts()) {
    if (const Ticket* latest = line.latest_running(); latest && latest->untaken_bytes(now) > 0)
      return;
    Ticket& ticket = line.tickets[line.running];
    const Command& command = ticket.command;
    if (behind_barrier(command) && !is_transfer(command)) return;
    if (unmet_token(command) != nullptr) return;
    if (const Cycles earliest = earliest_start(line, ticket, now); now < earliest)
      return changed_.set(clock_.start_of(earliest));
    line.unstarted_bytes -= ticket.records.bytes;
    ++line.running;
    ticket.started = now;
    observer_.command_started(command);
    line.unit->start(ticket);
  }
}

// Of a command whose tokens are met.
Cycles Sequencer::earliest_start(const Line& line, Ticket& ticket, Cycles now) {
  if (jitter_ && !std::exchange(ticket.delayed, true)) {
    const std::uint64_t draw = jitter_->word(ticket.serial);
    ticket.not_before = now + 1 + static_cast<Cycles>((draw >> 8) % (1U << (draw % 14)));
  }
  Cycles earliest =
      std::max(ticket.not_before,
               line.last_taken_at() + assembly_cycles(ticket.records.first_bytes, fetch_.word()));
  for (const Token& token : ticket.command.after) {
    const Line& awaited = this->line(token.engine, token.queue);
    if (token.count == awaited.retired)
      earliest = std::max(earliest, awaited.retired_at + token_stages(token.queue));
  }
  return earliest;
}

bool Sequencer::behind_barrier(const Command& command) const {
  return command.barrier && command.open_stages.first > static_cast<Index>(stages_ended_);
}

// Of several, that of the first queue.
const Token* Sequencer::unmet_token(const Command& command) const {
  const Token* first = nullptr;
  for (const Token& token : command.after) {
    if (line(token.engine, token.queue).retired < token.count &&
        (first == nullptr || token.queue < first->queue))
      first = &token;
  }
  return first;
}

const Ticket* Sequencer::oldest(int first_engine, int end_engine) const {
  const Ticket* found = nullptr;
  for (int i = first_engine * kQueues; i < end_engine * kQueues; ++i) {
    const std::deque<Ticket>& tickets = lines_[i].tickets;
    if (i % kQueues == static_cast<int>(Queue::prefetch)) continue;
    if (!tickets.empty() && (found == nullptr || tickets.front().serial < found->serial)) {
      found = &tickets.front();
    }
  }
  return found;
}

// Follows tokens back to a command that is running. Tokens point to earlier commands, so this ends.
Wait Sequencer::wait_of(int engine) const {
  const Line& products = line(engine, Queue::compute);
  if (products.running > 0 && !products.tickets.front().finished) return {.on = Wait::On::nothing};
  const bool product_next =
      !products.tickets.empty() && !behind_barrier(products.tickets.front().command);
  const Ticket* ticket = product_next ? &products.tickets.front() : oldest(engine, engine + 1);
  if (ticket == nullptr || behind_barrier(ticket->command)) ticket = oldest(0, engines_);

  Wait wait{.on = Wait::On::control, .stage = stages_ended_};
  while (ticket != nullptr) {
    const Command& command = ticket->command;
    const Queue queue = queue_of(command.action);
    // Whoever waits for a prefetch needs its bytes, or later ones.
    if (queue == Queue::prefetch) return {.on = Wait::On::prefetch, .stage = wait.stage};
    if (!behind_barrier(command)) wait.stage = command.stage;
    if (line(command.engine, queue).running > 0) {
      if (is_transfer(command)) return {Wait::On::transfer, command.engine, wait.stage};
      if (queue == Queue::vector) return {Wait::On::vector, command.engine, wait.stage};
      break;  // another engine's product, or one that awaits its last records
    }
    const Token* token = unmet_token(command);
    if (token == nullptr) break;
    const std::deque<Ticket>& awaited = line(token->engine, token->queue).tickets;
    ticket =
        awaited.empty() || awaited.front().serial >= ticket->serial ? nullptr : &awaited.front();
  }
  return wait;
}

void Sequencer::expect_finished() const {
  if (stages_ended_ == program_.stages()) return;
  std::string message = "deadlock in stage " + std::to_string(stages_ended_);
  for (const Line& line : lines_) {
    if (line.tickets.empty()) continue;
    const Command& head = line.tickets.front().command;
    const Token* token = unmet_token(head);
    message +=
        "\n  " + to_text(Token{head.engine, queue_of(head.action), line.retired + 1}) + " awaits ";
    if (line.running > 0) {
      message += "its unit";
    } else {
      message += token != nullptr ? to_text(*token) : "the end of the stage before";
    }
  }
  throw std::logic_error(message);
}

}  // namespace packsim
