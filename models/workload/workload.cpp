#include "models/workload/workload.h"

#include <map>

namespace packsim {

InputShapes Workload::input_shapes(const Step& step) const {
  InputShapes shapes{.sequences = step.sequences.get()};
  for (const OperandId id : step.inputs) shapes.all.push_back(operands[id].shape);
  return shapes;
}

std::vector<std::string> notes_of(const Workload& workload) {
  std::vector<std::string> notes = workload.notes;
  std::map<std::string, int> counts;
  for (const Skipped& skipped : workload.skipped) ++counts[skipped.op];
  std::string list;
  for (const auto& [op, count] : counts)
    list += (list.empty() ? "" : ", ") + std::to_string(count) + " " + op;
  if (!list.empty()) notes.push_back("left out, and so not counted: " + list);
  return notes;
}

}  // namespace packsim
