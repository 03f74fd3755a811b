#include "sim/compiler/graph/neighbours.h"

#include <algorithm>
#include <map>
#include <set>

#include "sim/compiler/chain/members.h"
#include "sim/compiler/emit/arithmetic.h"
#include "sim/compiler/lower/traversal.h"

namespace packsim {

namespace {

// The sum then takes the place of the product's results, and the residual has their pitches.
bool has_one_width(const Workload& workload, const Step& add) {
  const Bytes size = size_of(workload.output(add).quantization.type);
  return std::ranges::all_of(add.inputs, [&](OperandId id) {
    return size_of(workload.operands[id].quantization.type) == size;
  });
}

}  // namespace

// The lanes hold one table, so only one of the two may have one.
void fuse_additions(const Graph& graph) {
  const auto& [workload, config, layout, readers, stages, shared_use] = graph;
  for (std::size_t i = 1; i < stages.size(); ++i) {
    const Step& add = workload.steps[i];
    const Step& product = workload.steps[i - 1];
    if (!add.is<Add>() || !(product.is<Conv>() || product.is<Linear>()) ||
        readers[product.output] != 1 || !has_one_width(workload, add) ||
        (add.table && product.table) ||
        (add.inputs[0] != product.output && add.inputs[1] != product.output) ||
        workload.input(add, 0).shape != workload.input(add, 1).shape) {
      continue;
    }
    const std::vector<OperandId> all{add.inputs[0], add.inputs[1], add.output};
    const auto blocked = [&](OperandId id) { return graph.layout[id].stored.blocked(); };
    if (product.is<Linear>() && std::any_of(all.begin(), all.end(), blocked)) continue;
    fuse_addition(stages[i - 1].task.value(), workload, product, add, layout);
    stages[i - 1].output_stored = false;
    stages[i].fused = true;
  }
}

void join_in_place(const Graph& graph) {
  const Workload& workload = graph.workload;
  std::map<OperandId, std::size_t> makers;  // of the results that could, the stage with their task
  for (std::size_t i = 0; i < graph.stages.size(); ++i) {
    const Step& step = workload.steps[i];
    const std::size_t first = run_together(graph.stages, i).first;
    const std::optional<WindowTask>& task = graph.stages[first].task;
    if (task && task->on_maps && graph.readers[step.output] == 1) makers[step.output] = first;
    if (!step.is<Concat>() || step.table || touches_wide(workload, step) ||
        workload.output(step).shape.size() != 4)
      continue;
    // A chain would gather the other parts on its way, and cannot take some from there.
    const bool all =
        std::ranges::all_of(step.inputs, [&](OperandId id) { return makers.contains(id); });
    if (!all && is_gain_and_bias(workload, graph.readers, i + 1)) continue;

    const std::size_t axis = resolve_axis(std::get<Concat>(step.op).axis, 4);
    Dims origin{};
    for (std::size_t part = 0; part < step.inputs.size(); ++part) {
      if (const auto maker = makers.find(step.inputs[part]); maker != makers.end()) {
        WindowTask::Join join{graph.layout[step.output].stored, origin};
        if (changes_values(workload, step, part)) join.rescaling = rescaling(workload, step, part);
        graph.stages[maker->second].task.value().join = join;
        graph.stages[run_together(graph.stages, maker->second).end() - 1].output_stored = false;
        graph.layout.join_in_place(maker->first);
      }
      origin[kViewAxisOf[axis]] += workload.input(step, part).shape[axis];
    }
  }
}

void spread_branches(const Graph& graph) {
  Index taken = 0;
  std::set<OperandId> underway;  // on those engines
  for (std::size_t i = 0; i < graph.stages.size(); ++i) {
    const Step& step = graph.workload.steps[i];
    Stage& stage = graph.stages[i];
    const bool needs_them = std::ranges::any_of(
        step.inputs, [&](OperandId id) { return underway.contains(graph.layout[id].owner); });
    if (!stage.fused) {
      const bool movable = stage.task && !stage.chain && !stage.task->shape.input_on_chip &&
                           !stage.task->shape.result_to_chip;
      const Index engines =
          stage.task ? stage.task->mapping.position_engines * stage.task->mapping.filter_engines
                     : graph.config.engines;
      if (needs_them || !movable || taken + engines > graph.config.engines) {
        taken = 0;
        underway.clear();
      }
      if (movable) stage.task->first_engine = static_cast<int>(taken);
      taken += engines;
    }
    underway.insert(step.output);
  }
}

}  // namespace packsim
