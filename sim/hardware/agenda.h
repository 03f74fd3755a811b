// The machine's events. A network has millions, and SystemC's scheduler took half of their time. So
// the units keep theirs here, and one SystemC process runs them all.
//
// The rules are those of an SC_METHOD with one sc_event. Of two alarms for the same time, the one
// that the heap gives up first goes first; cycle counts depend on that order.
#pragma once

#include <exception>
#include <systemc>
#include <vector>

#include "models/tensor/units.h"

namespace packsim {

inline Picoseconds picoseconds(const sc_core::sc_time& time) {
  return static_cast<Picoseconds>(time.value());
}
inline sc_core::sc_time as_time(Picoseconds time) { return sc_core::sc_time::from_value(time); }

class Agenda;

// Calls one member function of a unit. It holds one setting: of two, the earlier stays.
class Alarm {
 public:
  // Gives `Alarm(agenda, Alarm::calling<&Unit::react>(this))`.
  struct Call {
    void (*function)(void*);
    void* unit;
  };
  template <auto kMember, class Unit>
  static Call calling(Unit* unit) {
    return {[](void* self) { (static_cast<Unit*>(self)->*kMember)(); }, unit};
  }

  Alarm(Agenda& agenda, Call call) : agenda_(agenda), call_(call) {}
  Alarm(const Alarm&) = delete;
  Alarm& operator=(const Alarm&) = delete;

  // After the calls that are due in this delta cycle.
  void ring();
  void set_for_next_delta();
  // A time that has come means the next delta cycle.
  void set(Picoseconds time);

 private:
  friend class Agenda;
  static constexpr Picoseconds kUnset = INT64_MAX;
  static constexpr Picoseconds kNextDelta = -1;

  Agenda& agenda_;
  Call call_;
  Picoseconds time_ = kUnset;
  Index setting_ = 0;  // the number of the entry in the heap that counts; 0 if none does
  bool due_ = false;
};

class Agenda final : public sc_core::sc_module {
 public:
  enum class Pace {
    in_step,  // with SystemC's time and delta cycles, as other modules need
    ahead,    // to its end at once, which is TLM's temporal decoupling; it must be alone
  };

  SC_HAS_PROCESS(Agenda);
  Agenda(const sc_core::sc_module_name& name, Pace pace);

  Picoseconds now() const { return pace_ == Pace::ahead ? now_ : kernel_time(); }
  // TLM annotates a time as its distance from SystemC's.
  Picoseconds time_of(const sc_core::sc_time& delay) const {
    return kernel_time() + picoseconds(delay);
  }
  sc_core::sc_time delay_of(Picoseconds time) const { return as_time(time - kernel_time()); }

  // If `body` throws, the simulation pauses. SystemC would turn the exception into a report.
  template <class Body>
  void guard(Body body) {
    try {
      body();
    } catch (...) {
      if (!failure_) failure_ = std::current_exception();
      sc_core::sc_pause();
    }
  }
  // Both start SystemC, and rethrow the failure if there is one. The first returns once nothing is
  // left to happen.
  void run() const;
  void run_for(Picoseconds time) const;
  // The first exception of an alarm's call, or of a guarded body.
  void rethrow() const {
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  friend class Alarm;

  struct Entry {
    Picoseconds time = 0;
    Alarm* alarm = nullptr;
    Index setting = 0;

    bool counts() const { return alarm->setting_ == setting; }
  };

  Picoseconds kernel_time() const { return picoseconds(simcontext()->time_stamp()); }
  void work();
  void work_ahead();
  void work_in_step();
  void run_delta_cycle();
  bool has_timed_alarms();
  void ring_alarms_until(Picoseconds time);
  void make_due(Alarm& alarm);
  void add_timed(Alarm& alarm, Picoseconds time);
  void pop_earliest();
  void wake_at(Picoseconds time);

  Pace pace_;
  Picoseconds now_ = 0;
  std::vector<Alarm*> due_;
  std::vector<Alarm*> next_delta_;
  // A binary heap from index 1 on. An entry that no longer counts stays until it is the earliest.
  std::vector<Entry> heap_{Entry{.time = Alarm::kNextDelta}};
  Index settings_ = 0;
  bool working_ = false;
  sc_core::sc_event woken_;
  std::exception_ptr failure_;
};

inline void Alarm::set_for_next_delta() {
  if (time_ == kNextDelta) return;
  time_ = kNextDelta;
  setting_ = 0;
  agenda_.next_delta_.push_back(this);
  if (!agenda_.working_) agenda_.wake_at(agenda_.now());
}

inline void Alarm::set(Picoseconds time) {
  if (time <= agenda_.now()) return set_for_next_delta();
  if (time < time_) agenda_.add_timed(*this, time);
}

}  // namespace packsim
