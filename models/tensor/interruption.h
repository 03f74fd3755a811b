// How a caller stops long work without ending its process. All that can take long passes an
// interruption point every so often.
#pragma once

#include <chrono>
#include <functional>

namespace packsim {

inline constexpr std::chrono::milliseconds kBetweenInterruptions{50};

// While it lives, this thread's interruption points call `ask`, at most once in that time. What
// `ask` throws ends the work, and reaches the caller.
class Interruptible {
 public:
  explicit Interruptible(std::function<void()> ask);
  Interruptible(const Interruptible&) = delete;
  Interruptible& operator=(const Interruptible&) = delete;
  ~Interruptible();

 private:
  friend void interruption_point();

  std::function<void()> ask_;
  Interruptible* outer_;
  std::chrono::steady_clock::time_point next_;
};

// Nearly free, and never in a destructor.
void interruption_point();

}  // namespace packsim
