// The SystemC kernel, as this project uses it: one simulation after another, time in whole cycles,
// and exceptions that keep their type.
#pragma once

#include <cmath>
#include <exception>
#include <functional>
#include <systemc>

#include "models/tensor/units.h"

namespace packsim {

// The first exception of a simulation's processes. SystemC would turn it into a report.
class Failure {
 public:
  // If `body` throws, the simulation pauses.
  template <class Body>
  void guard(Body body) {
    try {
      body();
    } catch (...) {
      if (!first_) first_ = std::current_exception();
      sc_core::sc_pause();
    }
  }
  void rethrow() const {
    if (first_) std::rethrow_exception(first_);
  }

 private:
  std::exception_ptr first_;
};

// A fresh simulation, for as long as this lives. Modules must be made after it, and die before it.
// A simulation that is still being built, such as a user's platform, is set aside meanwhile.
class Kernel {
 public:
  Kernel();
  Kernel(const Kernel&) = delete;
  Kernel& operator=(const Kernel&) = delete;
  ~Kernel();

  Failure& failure() { return failure_; }
  // Until nothing is left to happen. Rethrows the failure, if there is one.
  void run() const;
  // For so long, even if nothing happens.
  void run_for(const sc_core::sc_time& time) const;
  // As `run`, but a cycle at a time, until `between` too has nothing left to do. It runs outside
  // the event queue, whose order of simultaneous events any further event would change.
  void run_by_cycles(const sc_core::sc_time& cycle, const std::function<bool()>& between) const;

 private:
  sc_core::sc_simcontext* outer_;
  sc_core::sc_simcontext* outer_default_;
  sc_core::sc_simcontext* context_;
  Failure failure_;
};

inline Picoseconds picoseconds(const sc_core::sc_time& time) {
  return static_cast<Picoseconds>(time.value());
}
// The same as sc_time_stamp(), which is a call into the library.
inline Picoseconds time_now() {
  return picoseconds(sc_core::sc_get_curr_simcontext()->time_stamp());
}
inline sc_core::sc_time as_time(Picoseconds time) { return sc_core::sc_time::from_value(time); }

class Clock {
 public:
  explicit Clock(double mhz) : period_(std::llround(1e6 / mhz)) {}

  Picoseconds period() const { return period_; }
  Cycles now() const { return time_now() / period_; }
  sc_core::sc_time time_of(Cycles cycles) const { return as_time(cycles * period_); }
  // 0 if the cycle has begun.
  sc_core::sc_time time_until(Cycles cycle) const {
    return as_time(std::max<Picoseconds>(cycle * period_ - time_now(), 0));
  }

 private:
  Picoseconds period_;
};

}  // namespace packsim
