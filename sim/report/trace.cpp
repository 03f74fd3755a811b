#include "sim/report/trace.h"

#include <fmt/format.h>

#include <cmath>

#include "sim/report/escapes.h"

namespace packsim {

TraceWriter::TraceWriter(std::ostream& out, const Workload& workload, const Config& config)
    : out_(out), clock_mhz_(config.clock_mhz) {
  for (const Step& step : workload.steps) stages_.push_back(json_text(workload.output(step).name));
  out_ << R"({"displayTimeUnit":"ns","traceEvents":[)";
  for (Index engine = 0; engine < config.engines; ++engine) {
    out_ << (engine > 0 ? ",\n" : "\n")
         << fmt::format(
                R"({{"ph":"M","name":"process_name","pid":{},"args":{{"name":"engine {}"}}}})",
                engine + 1, engine);
    for (std::size_t track = 0; track < track_names(config, engine).size(); ++track) {
      out_ << ",\n"
           << fmt::format(
                  R"({{"ph":"M","name":"thread_name","pid":{},"tid":{},"args":{{"name":"{}"}}}})",
                  engine + 1, track + 1, kTrackNames[track]);
    }
  }
}

void TraceWriter::add(const Span& span) {
  // Perfetto rounds a slice's start and its length to nanoseconds, each on its own, and drops a
  // slice that then overlaps the one before. So the length is that between the rounded ends.
  const auto nanoseconds = [&](Cycles at) { return std::round(1000 * to_real(at) / clock_mhz_); };
  const double begin = nanoseconds(span.cycles.first);
  const double end = nanoseconds(span.cycles.end());
  out_
      << ",\n"
      << fmt::format(
             R"({{"ph":"X","name":"{}","pid":{},"tid":{},"ts":{},"dur":{},"args":{{"layer":{},"cycles":{}}}}})",
             kActivityNames[static_cast<int>(span.activity)], span.engine + 1, span.track + 1,
             begin / 1000, (end - begin) / 1000, stages_[span.stage], span.cycles.count);
}

}  // namespace packsim
