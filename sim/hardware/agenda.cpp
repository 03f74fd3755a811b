#include "sim/hardware/agenda.h"

#include <algorithm>
#include <utility>

namespace packsim {

void Alarm::ring() {
  if (time_ == kNextDelta) {
    std::vector<Alarm*>& waiting = agenda_.next_delta_;
    *std::ranges::find(waiting, this) = waiting.back();
    waiting.pop_back();
  }
  agenda_.make_due(*this);
  if (!agenda_.working_) agenda_.wake_at(agenda_.now());
}

Agenda::Agenda(const sc_core::sc_module_name& name, Pace pace) : sc_module(name), pace_(pace) {
  SC_METHOD(work);
  sensitive << woken_;
}

// It runs once at the start anyway.
void Agenda::wake_at(Picoseconds time) {
  if (simcontext()->elaboration_done()) woken_.notify(delay_of(time));
}

inline void Agenda::make_due(Alarm& alarm) {
  alarm.time_ = Alarm::kUnset;
  alarm.setting_ = 0;
  if (!std::exchange(alarm.due_, true)) due_.push_back(&alarm);
}

void Agenda::add_timed(Alarm& alarm, Picoseconds time) {
  alarm.time_ = time;
  alarm.setting_ = ++settings_;
  std::size_t place = heap_.size();
  heap_.emplace_back();
  for (; heap_[place / 2].time > time; place /= 2) heap_[place] = heap_[place / 2];
  heap_[place] = {time, &alarm, settings_};
  if (!working_) wake_at(time);
}

inline void Agenda::pop_earliest() {
  const Entry last = heap_.back();
  heap_.pop_back();
  const std::size_t end = heap_.size();
  if (end == 1) return;
  std::size_t place = 1;
  for (std::size_t child = 2; child < end; child = 2 * place) {
    if (child + 1 < end && heap_[child + 1].time < heap_[child].time) ++child;
    if (heap_[child].time >= last.time) break;
    heap_[place] = heap_[child];
    place = child;
  }
  heap_[place] = last;
}

inline bool Agenda::has_timed_alarms() {
  while (heap_.size() > 1 && !heap_[1].counts()) pop_earliest();
  return heap_.size() > 1;
}

inline void Agenda::ring_alarms_until(Picoseconds time) {
  for (; heap_.size() > 1 && heap_[1].time <= time; pop_earliest()) {
    if (heap_[1].counts()) make_due(*heap_[1].alarm);
  }
}

inline void Agenda::run_delta_cycle() {
  // NOLINTNEXTLINE(modernize-loop-convert): a call may make others due
  for (std::size_t i = 0; i < due_.size(); ++i) {
    Alarm& alarm = *due_[i];
    alarm.due_ = false;
    alarm.call_.function(alarm.call_.unit);
  }
  due_.clear();
  for (; !next_delta_.empty(); next_delta_.pop_back()) make_due(*next_delta_.back());
}

void Agenda::work_ahead() {
  while (true) {
    run_delta_cycle();
    if (!due_.empty()) continue;
    if (!has_timed_alarms()) return;
    now_ = heap_[1].time;
    ring_alarms_until(now_);
  }
}

void Agenda::work_in_step() {
  ring_alarms_until(now());
  run_delta_cycle();
  if (!due_.empty()) return wake_at(now());
  if (has_timed_alarms()) wake_at(heap_[1].time);
}

void Agenda::work() {
  if (failure_) return;
  working_ = true;
  guard([this] { pace_ == Pace::ahead ? work_ahead() : work_in_step(); });
  working_ = false;
}

void Agenda::run() const {
  sc_core::sc_start();
  rethrow();
}

void Agenda::run_for(Picoseconds time) const {
  sc_core::sc_start(as_time(time));
  rethrow();
}

}  // namespace packsim
