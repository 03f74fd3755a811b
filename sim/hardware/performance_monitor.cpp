#include "sim/hardware/performance_monitor.h"

#include <algorithm>
#include <utility>

namespace packsim {
namespace {

void add(Breakdown& breakdown, const EngineTime& time) {
  breakdown[Cause::compute] += time.compute;
  breakdown[Cause::weight_load] += time.weight_load;
  breakdown[Cause::fill_drain] += time.fill_drain;
}

}  // namespace

PerformanceMonitor::PerformanceMonitor(const Config& config, std::size_t stages, Timeline* timeline)
    : config_(config),
      timeline_(timeline),
      stages_(stages),
      shares_(stages),
      times_(stages),
      engines_(config.engines) {}

PerformanceMonitor::Share& PerformanceMonitor::share_of(std::size_t stage, int engine) {
  shares_[stage].resize(engines_.size());
  return shares_[stage][engine];
}

void PerformanceMonitor::count_accesses(const Command& command, const Footprint& footprint) {
  const auto* transfer = std::get_if<Transfer>(&command.action);
  const int copies = transfer != nullptr ? transfer->copies : 1;
  for (const Access& access : footprint) {
    const Buffer buffer = access.place.buffer;
    BufferCounters& counters = stages_[command.stage].buffers[buffer];
    counters.read_bytes += access.read;
    counters.write_bytes += access.written * copies;
    const Bytes size = config_.bank_bytes(buffer);
    const Address end = access.place.address + access.span;
    auto& used = share_of(command.stage, command.engine).highest[buffer];
    if (access.place.address < size) used[0] = std::max(used[0], std::min(end, size));
    used[1] = std::max(used[1], end - size);
    counters.peak_bytes = std::max(counters.peak_bytes, used[0] + used[1]);
  }
}

void PerformanceMonitor::count_work(const Command& command, const EngineWork& work) {
  TimeSpent& spent = share_of(command.stage, command.engine).spent;
  add(spent.breakdown, work.time);
  add(spent.conflicts, work.conflicts);
  stages_[command.stage].issued_macs += work.issued_macs;
  stages_[command.stage].token_padding_macs += work.token_padding_macs;
  stages_[command.stage].events += events_of(config_, products_of(command.action));
}

void PerformanceMonitor::count_work(const Command& command, const VectorCost& cost) {
  stages_[command.stage].events += events_of(cost);
}

void PerformanceMonitor::count_engine_holds(const Command& command,
                                            const SharedPorts::Outlook& outlook) {
  TimeSpent& spent = share_of(command.stage, command.engine).spent;
  for (Breakdown* counted : {&spent.breakdown, &spent.conflicts}) {
    (*counted)[Cause::vector] += outlook.held_by_vector;
    (*counted)[Cause::transpose] += outlook.held_by_transposer;
  }
}

void PerformanceMonitor::count_command(const Command& command, Range cycles) {
  Counters& counters = stages_[command.stage];
  const Queue queue = queue_of(command.action);
  if (const auto* transfer = std::get_if<Transfer>(&command.action))
    counters.events += events_of(*transfer);
  if (queue == Queue::compute) counters.busy[static_cast<int>(Busy::engine)] += cycles.count;
  if (queue == Queue::vector) counters.busy[static_cast<int>(Busy::vector)] += cycles.count;
  if (timeline_ != nullptr) timeline_->add_command(command, cycles);
}

void PerformanceMonitor::count_piece(int engine, std::size_t stage, Range cycles, Cycles conflict) {
  engines_[engine].transposer_conflict += conflict;
  stages_[stage].busy[static_cast<int>(Busy::transposer)] += cycles.count;
  if (timeline_ != nullptr) timeline_->add_piece(engine, stage, cycles);
}

void PerformanceMonitor::count_dram(std::size_t stage, bool write, const DramService& service) {
  DramCounters& counters = stages_[stage].dram;
  (write ? counters.write_bytes : counters.read_bytes) += service.bytes;
  counters.bursts += service.bursts;
  counters.row_hits += service.row_hits;
}

void PerformanceMonitor::count_shared(std::size_t stage, bool write, Bytes bytes, Cycles at_port) {
  stages_[stage].shared_port_cycles += at_port;
  BufferCounters& counters = stages_[stage].shared_buffer;
  (write ? counters.write_bytes : counters.read_bytes) += bytes;
}

Cycles PerformanceMonitor::awaited_conflict(const Wait& wait) const {
  const Engine& awaited = engines_[wait.engine];
  return wait.on == Wait::On::vector ? awaited.vector_conflict : awaited.transposer_conflict;
}

// `spent_in` gives the place for a stage's time.
template <class SpentIn>
void PerformanceMonitor::settle(Waiting& waiting, Cycles now, SpentIn spent_in) {
  const Wait& wait = waiting.wait;
  const Cycles elapsed = now - std::exchange(waiting.since, now);
  const Cycles so_far = awaited_conflict(wait);
  const Cycles conflict = so_far - std::exchange(waiting.awaited_conflict_then, so_far);
  if (elapsed == 0 || wait.on == Wait::On::nothing) return;

  auto& [breakdown, conflicts] = spent_in(wait.stage);
  if (wait.on == Wait::On::vector) {
    breakdown[Cause::vector] += elapsed;
    conflicts[Cause::vector] += std::min(conflict, elapsed);
  }
  if (wait.on == Wait::On::control) breakdown[Cause::control] += elapsed;
  if (wait.on == Wait::On::prefetch) breakdown[Cause::dram] += elapsed;
  if (wait.on == Wait::On::transfer) {
    const Cycles total = engines_[wait.engine].path.transposing_until(now);
    const Cycles transposing = total - std::exchange(waiting.transposing_then, total);
    breakdown[Cause::transpose] += transposing;
    breakdown[Cause::dram] += elapsed - transposing;
    conflicts[Cause::transpose] += std::min(conflict, transposing);
  }
}

void PerformanceMonitor::settle(int engine, Cycles now) {
  settle(engines_[engine].waiting, now,
         [&](std::size_t stage) -> TimeSpent& { return share_of(stage, engine).spent; });
}

void PerformanceMonitor::settle_idle(Cycles now) {
  settle(idle_waiting_, now, [&](std::size_t stage) -> TimeSpent& {
    const auto found = std::ranges::find(idle_spent_, stage, &SpentByStage::value_type::first);
    return (found != idle_spent_.end() ? *found : idle_spent_.emplace_back(stage, TimeSpent{}))
        .second;
  });
}

PerformanceMonitor::Waiting PerformanceMonitor::waiting_from(const Wait& wait, Cycles now) const {
  return {wait, now, engines_[wait.engine].path.transposing_until(now), awaited_conflict(wait)};
}

void PerformanceMonitor::change_wait(int engine, const Wait& wait, Cycles now) {
  if (engines_[engine].waiting.wait == wait) return;
  settle(engine, now);
  engines_[engine].waiting = waiting_from(wait, now);
}

void PerformanceMonitor::set_wait(int engine, const Wait& wait, Cycles now) {
  Engine::State& state = engines_[engine].state;
  if (state == Engine::State::idle_with_others) catch_up_with_others(engine);
  if (std::exchange(state, Engine::State::busy) != Engine::State::busy) --idle_engines_;
  change_wait(engine, wait, now);
}

void PerformanceMonitor::set_idle(int engine) {
  if (engines_[engine].state != Engine::State::busy) return;
  engines_[engine].state = Engine::State::idle_alone;
  idle_alone_.push_back(engine);
  ++idle_engines_;
}

void PerformanceMonitor::set_idle_wait(const Wait& wait, Cycles now) {
  if (idle_waiting_.wait != wait) {
    settle_idle(now);
    idle_waiting_ = waiting_from(wait, now);
  }
  std::erase_if(idle_alone_, [&](int engine) {
    Engine& e = engines_[engine];
    if (e.state != Engine::State::idle_alone) return true;
    change_wait(engine, wait, now);
    if (e.waiting != idle_waiting_) return false;
    e.state = Engine::State::idle_with_others;
    e.others_on_joining = idle_spent_;
    return true;
  });
}

// The others' list of stages has only grown since it joined them.
void PerformanceMonitor::catch_up_with_others(int engine) {
  Engine& e = engines_[engine];
  e.waiting = idle_waiting_;
  e.others_on_joining.resize(idle_spent_.size());
  for (std::size_t i = 0; i < idle_spent_.size(); ++i) {
    const auto& [stage, all] = idle_spent_[i];
    const TimeSpent& before = e.others_on_joining[i].second;
    TimeSpent& own = share_of(stage, engine).spent;
    for (std::size_t cause = 0; cause < kCauseNames.size(); ++cause) {
      own.breakdown.cycles[cause] += all.breakdown.cycles[cause] - before.breakdown.cycles[cause];
      own.conflicts.cycles[cause] += all.conflicts.cycles[cause] - before.conflicts.cycles[cause];
    }
  }
  e.others_on_joining.clear();
}

PerformanceMonitor::Path& PerformanceMonitor::path_at(int engine, Cycles now) {
  Path& path = engines_[engine].path;
  path.transposing = path.transposing_until(now);
  path.since = now;
  return path;
}

void PerformanceMonitor::set_transposer_load(int engine, std::size_t pieces, Cycles now) {
  path_at(engine, now).pieces = pieces;
}

void PerformanceMonitor::set_dram_busy(int engine, bool busy, Cycles now) {
  path_at(engine, now).dram_busy = busy;
}

void PerformanceMonitor::end_stage(std::size_t stage, Cycles now) {
  settle_idle(now);
  for (int engine = 0; engine < std::ssize(engines_); ++engine) {
    if (engines_[engine].state == Engine::State::idle_with_others) catch_up_with_others(engine);
    settle(engine, now);
  }
  idle_spent_.clear();
  for (const Share& share : std::exchange(shares_[stage], {})) times_[stage].add(share.spent);
}

std::vector<Counters> PerformanceMonitor::stages() const {
  std::vector<Counters> all = stages_;
  share_out_cycles(times_, config_.engines, all);
  return all;
}

}  // namespace packsim
