// A run's timeline in the Chrome trace format, which Perfetto opens: a process for each engine, and
// a thread for each unit and bank. It is written as the run goes.
#pragma once

#include <ostream>

#include "models/workload/workload.h"
#include "sim/hardware/timeline.h"

namespace packsim {

class TraceWriter {
 public:
  TraceWriter(std::ostream& out, const Workload& workload, const Config& config);

  void add(const Span& span);
  void finish() { out_ << "\n]}\n"; }

 private:
  std::ostream& out_;
  double clock_mhz_;
  std::vector<std::string> stages_;  // their names, as JSON
};

}  // namespace packsim
