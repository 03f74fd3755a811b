// What the tables and the pages say of a run's values, in the same words.
#pragma once

#include <ostream>

#include "sim/run/result.h"

namespace packsim {

inline constexpr std::string_view kWhatTheCheckCompares =
    "the simulated hardware against packsim's own integer model, not against yours";

// The layers that saturate most; empty if none does so more than a little.
std::string describe_saturation(const Result& result);

// Each writes whole lines, which begin with "note:" and with "values:".
void write_notes(std::ostream& out, const std::vector<std::string>& notes);
void write_fidelity(std::ostream& out, Fidelity fidelity);
// As a note, if there is any to describe.
void write_saturation(std::ostream& out, const Result& result);

}  // namespace packsim
