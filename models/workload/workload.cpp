#include "models/workload/workload.h"

#include <fmt/ranges.h>

#include <map>

namespace packsim {
namespace {

std::string note_on_guessed_scales(std::span<const std::string> names) {
  constexpr std::size_t kMostNamed = 5;
  const std::size_t named = std::min(names.size(), kMostNamed);
  return fmt::format("these scales were guessed, and may clip or blur the values: {}{}",
                     fmt::join(names.first(named), ", "),
                     named < names.size() ? fmt::format(" and {} more", names.size() - named) : "");
}

}  // namespace

InputShapes Workload::input_shapes(const Step& step) const {
  InputShapes shapes{.sequences = step.sequences.get()};
  for (const OperandId id : step.inputs) shapes.all.push_back(operands[id].shape);
  return shapes;
}

Output output_of_layer(const Workload& workload, std::size_t layer) {
  const Layer& own = workload.layers[layer];
  return {.name = own.name,
          .layer = layer,
          .shape = workload.output(own).shape,
          .origin = workload.steps_of(own).back().origin};
}

std::vector<std::size_t> unread_layers(const Workload& workload) {
  std::vector<bool> read(workload.operands.size());
  for (const Layer& layer : workload.layers) {
    for (const OperandId id : layer.inputs) read[id] = true;
  }
  std::vector<std::size_t> unread;
  for (std::size_t i = 0; i < workload.layers.size(); ++i) {
    if (!read[workload.steps_of(workload.layers[i]).back().output]) unread.push_back(i);
  }
  return unread;
}

std::vector<Output> outputs_of(const Workload& workload) {
  if (!workload.outputs.empty()) return workload.outputs;
  std::vector<Output> outputs;
  for (const std::size_t layer : unread_layers(workload))
    outputs.push_back(output_of_layer(workload, layer));
  return outputs;
}

std::vector<std::string> notes_of(const Workload& workload) {
  std::vector<std::string> notes = workload.notes;
  if (const std::vector<std::string> names = guessed_scales_of(workload); !names.empty())
    notes.push_back(note_on_guessed_scales(names));
  const auto given_int4 = [&](const Step& step) {
    return step.weights && workload.operands[*step.weights].groups &&
           workload.operands[*step.weights].file;
  };
  if (fidelity_of(workload) != Fidelity::generated &&
      std::ranges::any_of(workload.steps, given_int4))
    notes.emplace_back(
        "int4 weights are lossy: expect clearly less accuracy than with int8 weights");
  std::map<std::string, int> counts;
  for (const Skipped& skipped : workload.skipped) ++counts[skipped.op];
  std::string list;
  for (const auto& [op, count] : counts)
    list += (list.empty() ? "" : ", ") + std::to_string(count) + " " + op;
  if (!list.empty()) notes.push_back("left out, and so not counted: " + list);
  return notes;
}

}  // namespace packsim
