// Reports as one HTML file that works offline. The data goes in as JSON, and the scripts of
// sim/report/web draw it, setting users' text only as text.
#pragma once

#include <ostream>

#include "sim/explore/comparison.h"
#include "sim/explore/sweep_results.h"
#include "sim/formats/shipped.h"

namespace packsim {

// Throws an EnvironmentError if a page cannot be made, so that a command can ask before it works.
void check_html_files(const ShippedFiles& shipped);
void write_html(std::ostream& out, const ShippedFiles& shipped, const Result& result);
void write_html(std::ostream& out, const ShippedFiles& shipped, const Comparison& comparison);
void write_html(std::ostream& out, const ShippedFiles& shipped, const SweepResults& results);

}  // namespace packsim
