#include "sim/compiler/graph/chain_adoption.h"

#include <map>
#include <set>

namespace packsim {
namespace {

// The chosen chains also spare DRAM, so a change must take under this share of the cycles.
constexpr double kWorthAChange = 0.995;

// The options that are taken, each with one of its choices.
using ChainSelection = std::map<std::size_t, std::size_t>;

void adopt(const Graph& graph, const ChainOption& run, const RankedChoice& best) {
  const auto chain =
      std::make_shared<const Chain>(place_chain(graph.config, run.members, best.choice).value());
  for (Index stage = run.stages.first; stage < run.stages.end(); ++stage) {
    graph.stages[stage].chain = chain;
    if (stage + 1 < run.stages.end()) graph.stages[stage].output_stored = false;
  }
  for (std::size_t m = 0; m < run.members.size(); ++m) {
    const MemberOutline& outline = chain->outline(m);
    if (!outline.input && outline.parameter_bytes > 0)
      graph.stages[outline.end_stage - 1].fused = true;
    std::optional<WindowTask>& task = graph.stages[outline.stage].task;
    if (!task) continue;
    task->mapping = chain->mapping(m);
    task->effort = best.estimate.effort / to_real(std::ssize(run.members));
    task->shape.input_on_chip = m > 0;
    task->shape.result_to_chip = false;
    task->shape.result_to_dram = m + 1 == run.members.size();
  }
}

Index pinned_links_of(const std::vector<ChainOption>& options, const ChainSelection& selection) {
  Index links = 0;
  for (const auto& [option, choice] : selection) links += options[option].pinned_links;
  return links;
}

// Other chains come before other choices.
std::vector<ChainSelection> changes_of(const std::vector<ChainOption>& options,
                                       const ChainSelection& selection) {
  std::vector<ChainSelection> all;
  for (std::size_t i = 0; i < options.size(); ++i) {
    ChainSelection& other = all.emplace_back(selection);
    std::erase_if(other, [&](const auto& taken) {
      const Range stages = options[taken.first].stages;
      return stages.first < options[i].stages.end() && options[i].stages.first < stages.end();
    });
    if (!selection.contains(i)) other[i] = 0;
  }
  for (const auto& [option, taken] : selection) {
    for (std::size_t choice = 0; choice < options[option].choices.size(); ++choice)
      all.emplace_back(selection)[option] = choice;
  }
  std::erase_if(all, [&](const ChainSelection& other) {
    return pinned_links_of(options, other) != pinned_links_of(options, selection);
  });
  return all;
}

}  // namespace

void adopt_chains(const Graph& graph, const std::vector<ChainOption>& options, Index trials,
                  const std::function<Cycles()>& time) {
  const std::vector<Stage> apart = graph.stages;
  const auto apply = [&](const ChainSelection& selection) {
    std::ranges::copy(apart, graph.stages.begin());
    for (const auto& [option, choice] : selection)
      adopt(graph, options[option], options[option].choices[choice]);
  };
  ChainSelection best;
  for (std::size_t i = 0; i < options.size(); ++i) {
    if (options[i].chosen) best[i] = 0;
  }
  apply(best);
  if (options.empty() || trials < std::max(kFewestChainTrials, std::ssize(options))) return;

  double fewest = to_real(time());
  std::set<ChainSelection> tried{best};
  for (std::optional<ChainSelection> centre; centre != best;) {
    centre = best;
    for (const ChainSelection& other : changes_of(options, best)) {
      if (std::ssize(tried) == trials || !tried.insert(other).second) continue;
      apply(other);
      if (const double cycles = to_real(time()); cycles < fewest * kWorthAChange) {
        fewest = cycles;
        best = other;
      }
    }
  }
  apply(best);
}

}  // namespace packsim
