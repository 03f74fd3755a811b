#include "sim/hardware/command_fetch.h"

namespace packsim {

CommandFetch::CommandFetch(const Config& config, Program& program, sc_core::sc_event& arrived)
    : config_(config),
      program_(program),
      arrived_(arrived),
      sizes_(config),
      clock_(config.clock_mhz) {}

void CommandFetch::read_up_to(Bytes offset) {
  while (read_ < offset && !ended_) {
    std::optional<Command> command = program_.next();
    ended_ = !command;
    if (!command) return;
    Ticket& ticket = tickets_.emplace_back(Ticket{.command = std::move(*command)});
    ticket.records = records_of(config_, sizes_, ticket.command.action);
    ticket.serial = tickets_made_++;
    read_ += ticket.records.bytes;
  }
}

// A burst counts as the traffic of the command that it ends in.
void CommandFetch::ask() {
  while (asked_ + kFetchBytes <= popped_ + kQueueBytes * std::ssize(buses_)) {
    read_up_to(asked_ + kFetchBytes);
    if (asked_ == read_) return;
    Chunk& chunk = chunks_.emplace_back();
    chunk.fetch = this;
    chunk.bytes = {asked_, std::min(kFetchBytes, read_ - asked_)};
    chunk.stage = tickets_.back().command.stage;
    MemoryBus& bus = *buses_[asked_ / kFetchBytes % std::ssize(buses_)];
    asked_ = chunk.bytes.end();
    bus.fetch(program_.address() + chunk.bytes.first, chunk.bytes.count, chunk);
  }
}

void CommandFetch::note(Chunk& chunk) {
  chunk.known = true;
  if (tickets_.empty()) return;
  if (const std::optional<Cycles> cycle = arrival();
      cycle && chunk.bytes.first < popped_ + tickets_.front().records.first_bytes)
    arrived_.notify(clock_.time_until(*cycle));
}

Ticket* CommandFetch::next() {
  if (asked_ == 0) ask();
  return tickets_.empty() ? nullptr : &tickets_.front();
}

// Words are taken in order, so it also needs all earlier chunks.
std::optional<Cycles> CommandFetch::arrival() const {
  const Bytes end = popped_ + tickets_.front().records.first_bytes;
  Cycles cycle = 0;
  for (const Chunk& chunk : chunks_) {
    if (!chunk.known) break;
    cycle =
        std::max(cycle, chunk.end - std::max<Bytes>(chunk.bytes.end() - end, 0) / sizes_.word());
    if (chunk.bytes.end() >= end) return cycle;
  }
  return std::nullopt;
}

void CommandFetch::pop() {
  popped_ += tickets_.front().records.bytes;
  ask();
  tickets_.pop_front();
  const Cycles now = clock_.now();
  while (!chunks_.empty() && chunks_.front().known && chunks_.front().end <= now &&
         chunks_.front().bytes.end() <= popped_)
    chunks_.pop_front();
}

}  // namespace packsim
