#include "sim/hardware/command_fetch.h"

#include <utility>

namespace packsim {
namespace {

// From a beat on the bus until its first word is offered.
constexpr Cycles kBufferStages = 2;
// In which it takes the program's address and size.
constexpr Cycles kStartCycles = 1;

}  // namespace

CommandFetch::CommandFetch(const Config& config, Program& program, Alarm& arrived)
    : config_(config),
      program_(program),
      arrived_(arrived),
      sizes_(config),
      beat_(bus_shape(config).bytes) {}

void CommandFetch::read_up_to(Bytes offset) {
  while (read_ < offset && !ended_) {
    std::optional<Command> command = program_.next();
    ended_ = !command;
    if (!command) return;
    CommandRecords records = records_of(config_, sizes_, command->action);
    Ticket& ticket = all_tickets_.make(std::move(*command), std::move(records));
    tickets_.push(&ticket);
    ticket.serial = tickets_made_++;
    read_ += ticket.records.bytes;
    owners_.push({read_, ticket.command.stage, ticket.command.engine});
  }
}

// A burst is that of the command that it ends in: it is its stage's traffic, on its engine's bus.
void CommandFetch::ask(Cycles cycle) {
  while (asked_ + kFetchBytes <= passed_ + kQueueBytes * std::ssize(buses_)) {
    read_up_to(asked_ + kFetchBytes);
    if (asked_ == read_) return;
    Chunk& chunk = chunks_.emplace_back();
    chunk.fetch = this;
    chunk.bytes = {asked_, std::min(kFetchBytes, read_ - asked_)};
    while (owners_.front().end < chunk.bytes.end()) owners_.pop();
    chunk.stage = owners_.front().stage;
    MemoryBus& bus = *buses_[owners_.front().engine];
    asked_ = chunk.bytes.end();
    bus.fetch(program_.address() + chunk.bytes.first, chunk.bytes.count, cycle, chunk);
  }
}

void CommandFetch::note(Chunk& chunk) {
  chunk.known = true;
  if (&chunk == &chunks_.front() && std::exchange(starved_, false)) arrived_.set_for_next_delta();
}

Ticket* CommandFetch::next() {
  if (asked_ == 0) ask(kStartCycles);
  if (tickets_.empty()) read_up_to(read_ + 1);
  return tickets_.empty() ? nullptr : tickets_.front();
}

// It stops at the end of a burst, as that makes room for another.
std::optional<CommandFetch::Passage> CommandFetch::pass(Bytes most, Cycles from) {
  const Chunk& chunk = chunks_.front();
  starved_ = !chunk.known;
  if (starved_) return std::nullopt;

  const Bytes left = chunk.bytes.end() - passed_;
  const Cycles first_beat = chunk.end - ceil_div(passed_ % beat_ + left, beat_);
  const Bytes bytes = std::min(most, left);
  const Cycles end = std::max(from, first_beat + kBufferStages) + bytes / word();
  passed_ += bytes;
  if (bytes == left) {
    chunks_.pop_front();
    ask(end);
  }
  return Passage{bytes, end};
}

}  // namespace packsim
