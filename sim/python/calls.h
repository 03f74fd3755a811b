// What packsim's functions do in the library. Each lets go of the interpreter's lock while it
// works, and calls `tick(what, share)` every so often, which may raise to stop it. The caller sees
// to it that only one runs at a time.
#pragma once

#include "sim/api/decoding.h"
#include "sim/python/conversions.h"

namespace packsim::python {

// _core.pyi describes the fields.
struct Findings {
  std::function<void(std::ostream&, ReportFormat)> write;
  nb::list notes;
  nb::str failure{""};
  nb::str total{""};
  nb::dict outputs;
  nb::dict tensors;
  nb::list rows;
  Index simulations = 0;
};

// A Decoding with all that it needs.
class Steps {
 public:
  Steps(Session session, nb::handle workload, nb::handle config, nb::handle capacity);
  Steps(const Steps&) = delete;
  Steps& operator=(const Steps&) = delete;

  Findings run(nb::handle tokens, nb::handle options, nb::handle tick);

 private:
  Session session_;
  Config config_;
  Decoding decoding_;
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
  Steps* decoding(nb::handle workload, nb::handle config, nb::handle capacity) const;

 private:
  Session session(OptionNames names) const;

  std::filesystem::path folder_;
};

}  // namespace packsim::python
