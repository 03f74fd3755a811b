// Replacing the simulation context is not standard SystemC; no other file does it.
#include "sim/hardware/kernel.h"

// The library refers to sc_main, though only its own main, which we do not use, calls it.
extern "C" __attribute__((weak)) int sc_main(int /*argc*/, char** /*argv*/) { return 1; }

namespace packsim {

Kernel::Kernel()
    : outer_(sc_core::sc_curr_simcontext),
      outer_default_(sc_core::sc_default_global_context),
      context_(new sc_core::sc_simcontext()) {
  sc_core::sc_curr_simcontext = sc_core::sc_default_global_context = context_;
}

Kernel::~Kernel() {
  delete context_;
  sc_core::sc_curr_simcontext = outer_;
  sc_core::sc_default_global_context = outer_default_;
}

}  // namespace packsim
