#include "models/tensor/interruption.h"

#include <utility>

namespace packsim {
namespace {

thread_local Interruptible* innermost = nullptr;

}  // namespace

Interruptible::Interruptible(std::function<void()> ask)
    : ask_(std::move(ask)),
      outer_(std::exchange(innermost, this)),
      next_(std::chrono::steady_clock::now() + kBetweenInterruptions) {}

Interruptible::~Interruptible() { innermost = outer_; }

void interruption_point() {
  Interruptible* const scope = innermost;
  if (scope == nullptr || std::chrono::steady_clock::now() < scope->next_) return;
  scope->ask_();
  scope->next_ = std::chrono::steady_clock::now() + kBetweenInterruptions;
}

}  // namespace packsim
