// What packsim's four functions do in the library. Each lets go of the interpreter's lock while it
// works, and calls `tick(what, share)` every so often, which may raise to stop it. The caller sees
// to it that only one runs at a time.
#pragma once

#include "sim/api/session.h"
#include "sim/python/conversions.h"

namespace packsim::python {

// _core.pyi describes the fields.
struct Findings {
  std::function<void(std::ostream&, ReportFormat)> write;
  nb::list notes;
  nb::str failure{""};
  nb::dict outputs;
  nb::dict tensors;
  nb::list rows;
  Index simulations = 0;
};

class Simulator {
 public:
  // The package's folder, which has bin/packsim and share/packsim.
  explicit Simulator(nb::handle folder) : folder_(text_of(folder)) {}

  Findings run(nb::handle workload, nb::handle config, nb::handle options, nb::handle tick) const;
  Findings count(nb::handle workload, nb::handle tick) const;
  Findings compare(nb::handle workload, nb::handle configs, nb::handle options,
                   nb::handle tick) const;
  Findings sweep(nb::handle request, nb::handle tick) const;

 private:
  Session session(OptionNames names) const;

  std::filesystem::path folder_;
};

}  // namespace packsim::python
