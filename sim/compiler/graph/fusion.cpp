#include "sim/compiler/graph/fusion.h"

#include <algorithm>
#include <map>

#include "models/workload/count.h"
#include "sim/compiler/chain/lower_chain.h"
#include "sim/compiler/graph/chain_runs.h"

namespace packsim {
namespace {

// Estimates of the two ways differ in their errors by about this much. A chain within it is
// rehearsed, and if it cannot be, it must win by more.
constexpr double kEstimateDoubt = 0.03;
// Of the chains that save cycles, those are preferred that also spare DRAM, which takes most of the
// energy: a cycle of its bus counts as so much of a cycle.
constexpr double kWorthOfABusCycle = 0.15;
// No neighbours make up for a chain that is so much slower than its stages apart.
constexpr double kHopeless = 0.25;
constexpr double kRehearsalStart = 60;  // in effort
// More than any chain can save.
constexpr double kPinnedSaving = 1e15;

// Of a stage as it is mapped apart. One that only streams takes what its bytes take.
Estimate estimate_apart(const Graph& graph, std::size_t stage) {
  const Stage& s = graph.stages[stage];
  if (s.task) return {s.task->cycles, s.task->effort};
  if (s.fused) return {};
  constexpr double kStreamingEfficiency = 0.7;
  const Config& config = graph.config;
  const Count size = count(graph.workload, graph.workload.steps[stage]);
  const double bytes = to_real(size.input_bytes + size.output_bytes);
  const double engines = to_real(config.engines);
  const double rate =
      std::min({config.peak_dram_bytes_per_cycle(), engines * to_real(config.turn_rate()),
                engines * to_real(2 * config.vector_elements)});
  return {bytes / (rate * kStreamingEfficiency) + 2 * TrafficModel(config).latency(false),
          bytes / kKiB};
}

// That the members, apart, write to DRAM for each other and read again.
double bytes_between(const Graph& graph, const ChainMembers& members) {
  double bytes = 0;
  for (std::size_t m = 1; m < members.size(); ++m) {
    const MemberOutline& reader = members[m]->outline();
    const std::optional<WindowTask>& task = graph.stages[reader.stage].task;
    if (!reader.input_shared && !(task && task->shape.input_on_chip))
      bytes += 2 * to_real(volume(members[m - 1]->outline().output));
  }
  return bytes;
}

// What is known of a run of members. Equal runs share it.
struct Verdict {
  std::vector<RankedChoice> choices;  // the best first
  Estimate apart;
  std::optional<double> rehearsed_saving;
  bool rehearsable = true;

  double saving() const {
    if (rehearsed_saving) return *rehearsed_saving;
    const double doubt = rehearsable ? -kEstimateDoubt : kEstimateDoubt;
    return apart.cycles - choices[0].estimate.cycles * (1 + doubt);
  }
};

struct Candidate {
  ChainMembers members;
  Range stages;
  Verdict* verdict = nullptr;
  Index pinned_links = 0;
  double bus_cycles = 0;  // that its intermediates take apart

  double worth() const {
    const double saving = verdict->saving();
    return saving + (saving > 0 ? kWorthOfABusCycle * bus_cycles : 0) +
           kPinnedSaving * to_real(pinned_links);
  }
};

class Fusion {
 public:
  Fusion(const Graph& graph, const Rehearsal& rehearsal, const ProgramOfStages& apart,
         Mapper::Wanted wanted)
      : graph_(graph), rehearsal_(rehearsal), apart_(apart), wanted_(wanted) {}

  void consider(ChainMembers members) {
    Candidate run{std::move(members)};
    run.stages = Chain{run.members}.stages();
    Signature signature;
    for (const auto& member : run.members) {
      const MemberOutline& outline = member->outline();
      signature.emplace_back(outline.signature, outline.pins, outline.table.has_value());
      if (pinned_to_tiles(outline)) ++run.pinned_links;
    }
    run.bus_cycles = bytes_between(graph_, run.members) / graph_.config.peak_dram_bytes_per_cycle();
    const auto [entry, fresh] = verdicts_.try_emplace(std::move(signature));
    Verdict& verdict = *(run.verdict = &entry->second);
    if (fresh) {
      for (Index stage = run.stages.first; stage < run.stages.end(); ++stage) {
        const Estimate own = estimate_apart(graph_, stage);
        verdict.apart = {verdict.apart.cycles + own.cycles, verdict.apart.effort + own.effort};
      }
      verdict.choices = search_chain(graph_.config, run.members);
      verdict.rehearsable = static_cast<bool>(rehearsal_);
    }
    if (!verdict.choices.empty()) runs_.push_back(std::move(run));
  }

  const std::vector<Candidate>& runs() const { return runs_; }

  // What is rehearsed may turn out worse than its estimate, and others then get their chance.
  std::vector<const Candidate*> choose() {
    while (true) {
      std::vector<const Candidate*> best = best_runs();
      std::map<const Verdict*, const Candidate*> doubtful;
      for (const Candidate* run : best) {
        if (run->verdict->rehearsable && !run->verdict->rehearsed_saving)
          doubtful.emplace(run->verdict, run);
      }
      if (doubtful.empty()) return best;
      // Half is kept for later rounds.
      const double effort = effort_left_ / 2 / to_real(std::ssize(doubtful));
      for (const Candidate* run : best) {
        if (doubtful.erase(run->verdict) > 0) rehearse(*run, effort);
      }
    }
  }

 private:
  using Signature = std::vector<std::tuple<decltype(MemberOutline::signature), Mapping, bool>>;

  // Of runs that share no stage, those with the most worth together.
  std::vector<const Candidate*> best_runs() const {
    struct Way {
      double saving = 0;
      const Candidate* first = nullptr;  // if one begins here
    };
    std::vector<Way> from(graph_.stages.size() + 1);
    auto run = runs_.rbegin();
    for (Index stage = std::ssize(graph_.stages) - 1; stage >= 0; --stage) {
      from[stage].saving = from[stage + 1].saving;
      for (; run != runs_.rend() && run->stages.first == stage; ++run) {
        const double saving = run->worth() + from[run->stages.end()].saving;
        if (saving > from[stage].saving) from[stage] = {saving, &*run};
      }
    }
    std::vector<const Candidate*> best;
    for (std::size_t stage = 0; stage < graph_.stages.size();) {
      const Candidate* first = from[stage].first;
      if (first != nullptr) best.push_back(first);
      stage = first != nullptr ? first->stages.end() : stage + 1;
    }
    return best;
  }

  // The stages apart, and as many of the chain's choices as the effort allows.
  void rehearse(const Candidate& run, double effort) {
    Verdict& verdict = *run.verdict;
    std::vector<RankedChoice>& choices = verdict.choices;
    const double each = choices[0].estimate.effort + kRehearsalStart;
    verdict.rehearsable = verdict.apart.effort + each <= effort_left_;
    if (!verdict.rehearsable) return;
    const auto affordable = static_cast<Index>((effort - verdict.apart.effort) / each);
    choices.resize(std::clamp<Index>(affordable, 1, std::ssize(choices)));
    effort_left_ -= verdict.apart.effort + each * to_real(std::ssize(choices));

    const Config& config = graph_.config;
    const Cycles apart = rehearsal_(config, *apart_(run.stages), nullptr);
    std::optional<Cycles> to_beat;
    if (wanted_ == Mapper::Wanted::winner && run.pinned_links == 0) to_beat = apart;
    for (RankedChoice& ranked : choices) {
      const Chain chain = place_chain(config, run.members, ranked.choice).value();
      const auto lower = [&](std::size_t stage, Emitter& emitter) {
        return stage == chain.outline(0).stage ? lower_chain(chain, emitter, chain.rounds())
                                               : Lowering();
      };
      const Cycles cycles = rehearse_lowering(rehearsal_, config, run.stages.end(), lower, to_beat);
      if (to_beat) to_beat = std::min(*to_beat, cycles);
      ranked.estimate.cycles = to_real(cycles);
    }
    std::ranges::stable_sort(choices, {}, [](const RankedChoice& c) { return c.estimate.cycles; });
    verdict.rehearsed_saving = to_real(apart) - choices[0].estimate.cycles;
  }

  const Graph& graph_;
  const Rehearsal& rehearsal_;
  const ProgramOfStages& apart_;
  Mapper::Wanted wanted_;
  std::map<Signature, Verdict> verdicts_;
  std::vector<Candidate> runs_;
  double effort_left_ = 2 * Mapper::kWorkloadEffort;
};

}  // namespace

std::vector<ChainOption> find_chains(const Graph& graph, const SharedPlacement& shared,
                                     const Rehearsal& rehearsal, const ProgramOfStages& apart,
                                     Mapper::Wanted wanted) {
  Fusion fusion(graph, rehearsal, apart, wanted);
  for (ChainMembers& members : possible_chains(graph, shared)) fusion.consider(std::move(members));
  const std::vector<const Candidate*> best = fusion.choose();
  std::vector<ChainOption> options;
  for (const Candidate& run : fusion.runs()) {
    const bool chosen = std::ranges::find(best, &run) != best.end();
    const bool hopeless = run.verdict->saving() < -kHopeless * run.verdict->apart.cycles;
    if (!chosen && (hopeless || wanted == Mapper::Wanted::winner)) continue;
    options.push_back({run.members, run.stages, run.verdict->choices, run.pinned_links, chosen});
  }
  return options;
}

}  // namespace packsim
