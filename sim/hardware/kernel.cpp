// Replacing the simulation context is not standard SystemC; no other file does it.
#include "sim/hardware/kernel.h"

#include <exception>
#include <utility>

// The library refers to sc_main, though only its own main, which we do not use, calls it.
extern "C" __attribute__((weak)) int sc_main(int /*argc*/, char** /*argv*/) { return 1; }

namespace packsim {
namespace {

std::exception_ptr failure;

}  // namespace

Kernel::Kernel() {
  setenv("SC_COPYRIGHT_MESSAGE", "DISABLE", 1);
  context_ = new sc_core::sc_simcontext();
  sc_core::sc_curr_simcontext = sc_core::sc_default_global_context = context_;
  failure = nullptr;
}

Kernel::~Kernel() {
  delete context_;
  sc_core::sc_curr_simcontext = sc_core::sc_default_global_context = nullptr;
}

// NOLINTNEXTLINE(readability-convert-member-functions-to-static): a kernel must be alive
void Kernel::run() const {
  sc_core::sc_start();
  rethrow_failure();
}

// NOLINTNEXTLINE(readability-convert-member-functions-to-static): as above
void Kernel::run_in_steps(const sc_core::sc_time& cycle,
                          const std::function<bool()>& between) const {
  do {
    sc_core::sc_start(cycle);
    rethrow_failure();
  } while (between() || sc_core::sc_pending_activity());
}

void Kernel::fail() {
  if (!failure) failure = std::current_exception();
  sc_core::sc_pause();
}

void Kernel::rethrow_failure() {
  if (failure) std::rethrow_exception(std::exchange(failure, nullptr));
}

}  // namespace packsim
