// A lowering is a coroutine that emits one stage's commands. It pauses after each block, so that
// a program exists only a little way ahead of the hardware that consumes it.
#pragma once

#include <coroutine>
#include <utility>

namespace packsim {

struct Pause {};

class Lowering {
 public:
  // NOLINTBEGIN(readability-convert-member-functions-to-static): the language fixes this protocol
  struct promise_type {  // NOLINT(readability-identifier-naming)
    Lowering get_return_object() { return Lowering(Handle::from_promise(*this)); }
    std::suspend_always initial_suspend() { return {}; }
    std::suspend_always final_suspend() noexcept { return {}; }
    std::suspend_always yield_value(Pause /*pause*/) { return {}; }
    void return_void() {}
    void unhandled_exception() { throw; }
  };
  // NOLINTEND(readability-convert-member-functions-to-static)

  Lowering() = default;
  Lowering(Lowering&& other) noexcept : handle_(std::exchange(other.handle_, {})) {}
  Lowering& operator=(Lowering&& other) noexcept {
    std::swap(handle_, other.handle_);
    return *this;
  }
  ~Lowering() {
    if (handle_) handle_.destroy();
  }

  // Runs to the next pause. False if there was nothing left to run.
  bool resume() {
    if (!handle_ || handle_.done()) return false;
    handle_.resume();
    return true;
  }

 private:
  using Handle = std::coroutine_handle<promise_type>;
  explicit Lowering(Handle handle) : handle_(handle) {}

  Handle handle_;
};

}  // namespace packsim
