// Reports as one HTML file that works offline. The data goes in as JSON, and the scripts of
// sim/report/web draw it, setting users' text only as text.
#pragma once

#include <ostream>

#include "sim/explore/comparison.h"
#include "sim/explore/sweep_results.h"
#include "sim/hardware/timeline.h"

namespace packsim {

// The beginning of each stage on the first engine: as much of a timeline as a page can hold.
class TimelineExcerpt {
 public:
  explicit TimelineExcerpt(std::size_t stages) : stages_(stages) {}

  void add(const Span& span);
  const std::vector<std::vector<Span>>& stages() const { return stages_; }

 private:
  std::vector<std::vector<Span>> stages_;
};

// Throws an EnvironmentError if a page cannot be made, so that a command can ask before it works.
void check_html_files();
void write_html(std::ostream& out, const Result& result, const TimelineExcerpt& timeline);
void write_html(std::ostream& out, const Comparison& comparison);
void write_html(std::ostream& out, const SweepResults& results);

}  // namespace packsim
