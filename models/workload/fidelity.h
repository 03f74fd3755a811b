// How far a workload's values are the user's own. Files and reports call it `values`.
#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

namespace packsim {

struct Workload;

// From the best to the worst.
enum class Fidelity { given, approximate, generated };
inline constexpr std::array<std::string_view, 3> kFidelityNames{"given", "approximate",
                                                                "generated"};

constexpr std::string_view name_of(Fidelity fidelity) {
  return kFidelityNames[static_cast<int>(fidelity)];
}
// The name, and what it means for the results.
std::string explain(Fidelity fidelity);

Fidelity fidelity_of(const Workload& workload);
// The importer's and then the layers', each once. None if the values are generated anyway.
std::vector<std::string> guessed_scales_of(const Workload& workload);

}  // namespace packsim
