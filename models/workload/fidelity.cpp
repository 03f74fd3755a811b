#include "models/workload/fidelity.h"

#include <algorithm>
#include <set>

#include "models/workload/workload.h"

namespace packsim {
namespace {

// A part of a workload keeps the operands of the layers left out, and those do not count.
bool uses_generated_values(const Workload& workload) {
  // A cache without a past starts empty.
  const auto generated = [&](OperandId id) {
    const std::optional<Generator>& generator = workload.operands[id].generator;
    return generator && (!generator->sequences || generator->sequences->tokens() > 0);
  };
  return std::ranges::any_of(workload.steps, [&](const Step& step) {
    const auto* embedding = std::get_if<Embedding>(&step.op);
    return std::ranges::any_of(step.operands(), generated) ||
           (embedding != nullptr && embedding->generated_indices);
  });
}

}  // namespace

std::string explain(Fidelity fidelity) {
  constexpr std::array<std::string_view, 3> kMeanings{
      "every weight, scale and input is yours",
      "a scale was guessed or a node skipped, so the results may be far from your model's",
      "weights or inputs are made up, so the results are not those of a trained model"};
  return std::string(name_of(fidelity)).append(": ").append(kMeanings[static_cast<int>(fidelity)]);
}

Fidelity fidelity_of(const Workload& workload) {
  if (uses_generated_values(workload)) return Fidelity::generated;
  const bool exact = workload.skipped.empty() && workload.guessed_scales.empty() &&
                     std::ranges::none_of(workload.layers, &Layer::guessed_scale);
  return std::max(workload.best_fidelity, exact ? Fidelity::given : Fidelity::approximate);
}

std::vector<std::string> guessed_scales_of(const Workload& workload) {
  std::vector<std::string> names;
  if (fidelity_of(workload) == Fidelity::generated) return names;
  std::set<std::string_view> seen;
  const auto add = [&](const std::string& name) {
    if (seen.insert(name).second) names.push_back(name);
  };
  for (const std::string& name : workload.guessed_scales) add(name);
  for (const Layer& layer : workload.layers) {
    if (layer.guessed_scale) add(layer.name);
  }
  return names;
}

}  // namespace packsim
