#include "models/workload/selection.h"

#include <cmath>
#include <map>
#include <set>

namespace packsim {
namespace {

Generator stand_in(const Operand& operand, std::uint64_t seed) {
  const Quantization& q = operand.quantization;
  const double reach = std::sqrt(3 * operand.expected.variance);
  const auto stored = [&](double real) {
    return static_cast<std::int32_t>(std::clamp<double>(std::round(real / q.scale) + q.zero_point,
                                                        lowest(q.type), highest(q.type)));
  };
  return {.stream = RandomStream(seed).branch(operand.name),
          .low = stored(operand.expected.mean - reach),
          .high = stored(operand.expected.mean + reach)};
}

// `places` has each chosen layer's index in the part, by its index in the whole.
std::vector<Output> outputs_of_part(const Workload& whole, const Workload& part,
                                    const std::map<std::size_t, std::size_t>& places) {
  std::vector<Output> outputs;
  for (Output output : whole.outputs) {
    if (!output.layer || !places.contains(*output.layer)) continue;
    output.layer = places.at(*output.layer);
    outputs.push_back(std::move(output));
  }
  for (const std::size_t layer : unread_layers(part)) {
    const bool listed = std::ranges::any_of(outputs, [&](const Output& output) {
      return output.layer == layer || output.name == part.layers[layer].name;
    });
    if (!listed) outputs.push_back(output_of_layer(part, layer));
  }
  return outputs;
}

}  // namespace

Workload select_layers(const Workload& workload, const std::vector<std::size_t>& layers) {
  Workload part{.name = workload.name,
                .seed = workload.seed,
                .operands = workload.operands,
                .notes = workload.notes,
                .skipped = workload.skipped,
                .best_fidelity = workload.best_fidelity,
                .guessed_scales = workload.guessed_scales};
  std::map<std::size_t, std::size_t> places;
  std::set<OperandId> made;
  for (const std::size_t index : std::set(layers.begin(), layers.end())) {
    Layer layer = workload.layers[index];
    const std::size_t first = part.steps.size();
    for (std::size_t i = layer.first_step; i < layer.end_step; ++i) {
      const Step& step = part.steps.emplace_back(workload.steps[i]);
      for (const OperandId id : step.inputs) {
        Operand& input = part.operands[id];
        if (input.computed() && !made.contains(id)) input.generator = stand_in(input, part.seed);
      }
      made.insert(step.output);
    }
    layer.first_step = first;
    layer.end_step = part.steps.size();
    places[index] = part.layers.size();
    part.layers.push_back(std::move(layer));
  }
  if (!workload.outputs.empty()) part.outputs = outputs_of_part(workload, part, places);
  return part;
}

}  // namespace packsim
