#include "sim/compiler/graph/chain_runs.h"

#include <fmt/format.h>

#include "models/tensor/errors.h"
#include "sim/compiler/chain/members.h"

namespace packsim {
namespace {

constexpr std::size_t kLongestChain = 4;

// By its first stage; null where none begins.
ChainMembers members_of(const Graph& graph, const SharedPlacement& shared) {
  MemberContext c{graph.workload,
                  graph.layout,
                  graph.config,
                  graph.readers,
                  [&](OperandId id) { return shared.holds(graph.layout[id].stored); },
                  [&](std::size_t stage) { return graph.stages[stage].table; }};
  ChainMembers members(graph.stages.size());
  for (; c.stage < members.size(); ++c.stage) {
    const Stage& stage = graph.stages[c.stage];
    if (stage.task) {
      members[c.stage] = window_member(c, *stage.task);
    } else if (!stage.fused) {
      members[c.stage] = channel_member(c);
      if (!members[c.stage]) members[c.stage] = norm_member(c);
    }
  }
  return members;
}

// A pinned layer runs as it is pinned, and so alone, unless it or the one before asks for tiles.
bool is_free(const MemberOutline& outline) {
  return outline.pins == Mapping{.algorithm = outline.pins.algorithm};
}

bool input_pinned_on_chip(const Graph& graph, std::size_t stage) {
  if (stage == 0) return false;
  const std::size_t before = stage - (graph.stages[stage - 1].fused ? 2 : 1);
  return graph.workload.steps[before].pinned.result == Mapping::Result::chip;
}

// Why the next stage cannot join the run; empty if it can.
std::string obstacle_after(const Graph& graph, const ChainMembers& members,
                           const ChainMembers& run) {
  const MemberOutline& maker = run.back()->outline();
  const std::vector<Step>& steps = graph.workload.steps;
  const OperandId result = steps[maker.end_stage - 1].output;
  if (run.size() == kLongestChain)
    return fmt::format("a chain has at most {} layers", kLongestChain);
  if (maker.end_stage == steps.size() || graph.readers[result] != 1 ||
      steps[maker.end_stage].inputs.empty() || steps[maker.end_stage].inputs[0] != result)
    return "only the next layer may read the result, as its first input";
  if (maker.output_element != 1) return "the result is wider than 8 bits";
  const std::shared_ptr<const ChainMember>& next = members[maker.end_stage];
  if (!next || !next->outline().input || next->outline().axis != maker.axis ||
      next->outline().input->extent != maker.output)
    return "the next layer cannot take it in bands of rows";
  const MemberOutline& reader = next->outline();
  if (reader.pins.result == Mapping::Result::chip) return "the next layer has result: chip";
  const bool wanted =
      pinned_to_tiles(maker) || (is_free(maker) && (is_free(reader) || pinned_to_tiles(reader)));
  return wanted ? "" : "one of the two has other pins";
}

// The chain must take all the layers up to the first that is not pinned to tiles, and any of those
// may be at fault.
void refuse_tiles(const Graph& graph, const ChainMembers& members, std::size_t first) {
  const auto refuse = [&](std::size_t stage, const std::string& why) {
    throw InputError(
        fmt::format("{}: the result cannot pass to the next layer in tiles: {}; set result to auto",
                    graph.workload.steps[stage].origin, why));
  };
  if (!graph.config.fuse_layers) refuse(first, "fuse_layers is false");
  if (!graph.config.double_buffered) refuse(first, "buffers.double_buffered is false");
  if (!members[first])
    refuse(first,
           "it has a triangle, weights for each image, a wide input or sum, int4 weights, or rows "
           "that meet only padding");
  if (input_pinned_on_chip(graph, first)) refuse(first, "the layer before has result: chip");
  for (ChainMembers run{members[first]}; pinned_to_tiles(run.back()->outline());) {
    const MemberOutline& last = run.back()->outline();
    if (const std::string why = obstacle_after(graph, members, run); !why.empty())
      refuse(last.stage, why);
    run.push_back(members[last.end_stage]);
  }
  refuse(
      first,
      "blocks of whole rows and whole reductions, with their pins, must fit the buffers together");
}

}  // namespace

std::vector<ChainMembers> possible_chains(const Graph& graph, const SharedPlacement& shared) {
  const ChainMembers members = members_of(graph, shared);
  std::vector<ChainMembers> runs;
  for (std::size_t first = 0; first < members.size(); ++first) {
    if (!members[first] || input_pinned_on_chip(graph, first)) continue;
    for (ChainMembers run{members[first]};;) {
      const MemberOutline& last = run.back()->outline();
      const bool one_pass = !last.input && last.parameter_bytes > 0;
      if ((run.size() > 1 || one_pass) && !pinned_to_tiles(last)) runs.push_back(run);
      if (!obstacle_after(graph, members, run).empty()) break;
      run.push_back(members[last.end_stage]);
    }
  }
  return runs;
}

void check_pinned_chains(const Graph& graph, const SharedPlacement& shared) {
  for (std::size_t i = 0; i < graph.stages.size(); ++i) {
    const std::optional<WindowTask>& task = graph.stages[i].task;
    if (task && graph.workload.steps[i].pinned.result == Mapping::Result::tiles &&
        task->mapping.result != Mapping::Result::tiles)
      refuse_tiles(graph, members_of(graph, shared), i);
  }
}

}  // namespace packsim
