// The SystemC kernel, as this project uses it: one simulation after another.
#pragma once

#include <systemc>

namespace packsim {

// A fresh simulation, for as long as this lives. Modules must be made after it, and die before it.
// A simulation that is still being built, such as a user's platform, is set aside meanwhile.
class Kernel {
 public:
  Kernel();
  Kernel(const Kernel&) = delete;
  Kernel& operator=(const Kernel&) = delete;
  ~Kernel();

 private:
  sc_core::sc_simcontext* outer_;
  sc_core::sc_simcontext* outer_default_;
  sc_core::sc_simcontext* context_;
};

}  // namespace packsim
