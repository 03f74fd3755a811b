#include "sim/hardware/sequencer.h"

#include <stdexcept>
#include <utility>

#include "models/tensor/errors.h"
#include "models/tensor/interruption.h"
#include "sim/program/listing.h"

namespace packsim {
namespace {

bool is_transfer(const Command& command) {
  return std::holds_alternative<Transfer>(command.action);
}

}  // namespace

Sequencer::Sequencer(const sc_core::sc_module_name& name, Failure& failure, const Config& config,
                     Program& program, PerformanceMonitor& monitor, Observer& observer,
                     std::uint64_t jitter)
    : sc_module(name),
      failure_(failure),
      config_(config),
      engines_(static_cast<int>(config.engines)),
      clock_(config.clock_mhz),
      program_(program),
      monitor_(monitor),
      observer_(observer),
      lines_(config.engines * kQueues),
      queued_of_stage_(program.stages()) {
  if (jitter != 0) jitter_.emplace(jitter);
  SC_METHOD(react);
  sensitive << changed_;
}

void Sequencer::react() {
  failure_.guard([this] {
    if (time_now() > Picoseconds{1} << 62)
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
    for (int engine = 0; engine < engines_; ++engine)
      monitor_.set_wait(engine, wait_of(engine), now);
  });
}

void Sequencer::retire(Cycles now) {
  for (Line& line : lines_) {
    for (; line.running > 0 && line.tickets.front().finished; line.tickets.pop_front()) {
      const Ticket& ticket = line.tickets.front();
      monitor_.count_command(ticket.command, Range::between(ticket.started, now));
      --queued_of_stage_[ticket.command.stage];
      if (queue_of(ticket.command.action) != Queue::prefetch) --queued_;
      --line.running;
      ++line.retired;
    }
  }
}

bool Sequencer::has_room_for(const Command& command) const {
  if (queue_of(command.action) != Queue::prefetch) return queued_ < kCommandWindow * engines_;
  return std::ssize(line(0, Queue::prefetch).tickets) < kCommandWindow;
}

void Sequencer::dispatch(Cycles now) {
  if (std::exchange(dispatch_cycle_, now) != now) dispatched_in_cycle_ = 0;
  if (dispatched_ == 0 && !next_) next_ = program_.next();
  for (; next_ && has_room_for(*next_); next_ = program_.next()) {
    if (dispatched_in_cycle_ == engines_) return changed_.notify(clock_.time_of(1));
    begin_stages(next_->open_stages.end());
    const Footprint footprint = footprint_of(config_, next_->action);
    monitor_.count_accesses(*next_, footprint);
    const bool claims = config_.has_macros() && !is_transfer(*next_);
    ++dispatched_in_cycle_;
    if (queue_of(next_->action) != Queue::prefetch) ++queued_;
    ++queued_of_stage_[next_->stage];
    auto& tickets = line(next_->engine, queue_of(next_->action)).tickets;
    tickets.push_back({.command = std::move(*next_),
                       .serial = dispatched_++,
                       .ports = claims ? ports_of(config_, footprint) : 0,
                       .on_finish = &changed_});
  }
}

void Sequencer::begin_stages(std::size_t end) {
  while (stages_begun_ < end) observer_.stage_begins(stages_begun_++);
}

void Sequencer::end_stages(Cycles now) {
  const std::size_t all_dealt = next_ ? next_->open_stages.first : program_.stages();
  for (; stages_ended_ < all_dealt && queued_of_stage_[stages_ended_] == 0; ++stages_ended_) {
    begin_stages(stages_ended_ + 1);
    monitor_.end_stage(stages_ended_, now);
    observer_.stage_ended(stages_ended_);
  }
}

void Sequencer::start(Line& line, Cycles now) {
  while (line.running < line.tickets.size() && line.unit->accepts()) {
    Ticket& ticket = line.tickets[line.running];
    const Command& command = ticket.command;
    if (behind_barrier(command) && !is_transfer(command)) return;
    if (unmet_token(command) != nullptr) return;
    if (jitter_ && ticket.not_before == 0) {
      const std::uint64_t draw = jitter_->word(ticket.serial);
      ticket.not_before = now + 1 + static_cast<Cycles>((draw >> 8) % (1U << (draw % 14)));
    }
    if (now < ticket.not_before) return changed_.notify(clock_.time_of(ticket.not_before - now));
    ++line.running;
    ticket.started = now;
    observer_.command_started(command);
    line.unit->start(ticket);
  }
}

bool Sequencer::behind_barrier(const Command& command) const {
  return command.barrier && command.open_stages.first > static_cast<Index>(stages_ended_);
}

const Token* Sequencer::unmet_token(const Command& command) const {
  for (const Token& token : command.after) {
    if (line(token.engine, token.queue).retired < token.count) return &token;
  }
  return nullptr;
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
  if (products.running > 0) return {.on = Wait::On::nothing};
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
      break;  // another engine's product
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
