#include "sim/compiler/mapper/attention_search.h"

#include "models/workload/count.h"
#include "sim/compiler/emit/stream.h"
#include "sim/compiler/lower/lowerings.h"
#include "sim/compiler/mapper/attention_ranking.h"

namespace packsim {
namespace {

// What the rehearsals may take in a workload that is nothing but attention. Others get a share by
// their MACs, but no less than this part.
constexpr double kAttentionEffort = 4 * Mapper::kWorkloadEffort;
constexpr double kLeastEffortShare = 1.0 / 6;
// The least that a rehearsal is charged, as a share of the effort. So there are at most a hundred.
constexpr double kLeastCharge = 0.01;

// A mapping is rehearsed whole if that takes no more than the first of these shares of the effort.
// Otherwise it is a part that takes about the second, and if that goes well, then the third.
constexpr double kWholeShare = 1.0 / 14;
constexpr double kSmallPartShare = 1.0 / 32;
constexpr double kLargePartShare = 1.0 / 8;
// Of the effort, what is kept for those large parts.
constexpr double kFinalsShare = 0.5;

// Ranking may take this share of the effort besides.
constexpr double kRankingShare = 0.4;
// A part that beats its estimate by more has done so in filling and draining, which the whole does
// only once.
constexpr double kLeastPartCorrection = 0.85;

// How far an estimate may be too high, for a candidate that is unlike any that was rehearsed; and
// at what distance that is half as far.
constexpr double kMostDoubt = 0.2;
constexpr double kHalfDoubtDistance = 1.5;

// Small steps hang on details that no estimate has, and are cheap to rehearse. So at first even a
// candidate that looks this much slower is tried, and ever fewer until half the effort is spent.
constexpr double kCuriosity = 0.3;

constexpr std::size_t kMostWinners = 12;

struct AttentionCandidate : RankedAttention {
  // To the nearest that was rehearsed, and that one's cycles over its estimate.
  double distance = std::numeric_limits<double>::infinity();
  double correction = 1;
};

// About the octaves by which their sizes differ, and 1 for each other choice.
double distance_between(const AttentionMapping& a, const AttentionMapping& b) {
  const auto apart = [](Index x, Index y) {
    return x == y ? 0 : 2 * (1 - to_real(std::min(x, y)) / to_real(std::max(x, y)));
  };
  const auto other = [](auto x, auto y) { return x == y ? 0.0 : 1.0; };
  return apart(a.teams, b.teams) + apart(a.team_size, b.team_size) + apart(a.depth, b.depth) +
         apart(a.heads, b.heads) + apart(a.rows / a.heads, b.rows / b.heads) +
         apart(a.scores / a.heads, b.scores / b.heads) / 2 + apart(a.short_keys, b.short_keys) / 2 +
         apart(a.fetch_keys, b.fetch_keys) / 2 + other(a.long_method, b.long_method) +
         other(a.keeps_keys, b.keeps_keys) + other(a.pads_keys, b.pads_keys) +
         other(a.early_weights, b.early_weights) + other(a.keys_apart, b.keys_apart) +
         other(a.fine_tasks, b.fine_tasks) / 2;
}

class AttentionSearch {
 public:
  AttentionSearch(const Workload& workload, const Step& step, const Layout& layout,
                  const Config& config, const Rehearsal& rehearsal, double effort)
      : workload_(workload),
        step_(step),
        layout_(layout),
        config_(config),
        rehearsal_(rehearsal),
        effort_(effort),
        shape_(workload, step),
        estimate_(config, shape_, layout, step) {}

  // The fastest first.
  std::vector<AttentionMapping> choose() {
    std::vector<AttentionCandidate> candidates;
    for (const RankedAttention& ranked :
         rank_attention(config_, shape_, estimate_, effort_ * kRankingShare))
      candidates.push_back({ranked});
    const AttentionMapping first = candidates.at(0).mapping;
    std::vector<Trial> trials = rehearsal_ ? explore(std::move(candidates)) : std::vector<Trial>{};
    return trials.empty() ? std::vector{first} : winners_of(std::move(trials));
  }

 private:
  struct Trial {
    AttentionCandidate candidate;  // with its own correction
    bool whole = false;

    double cost() const { return candidate.cost * candidate.correction; }
  };

  // Always rehearses the candidate that may, with luck, turn out the fastest.
  std::vector<Trial> explore(std::vector<AttentionCandidate> candidates) {
    std::vector<Trial> trials;
    double least = std::numeric_limits<double>::infinity();
    double kindest = 1;  // of the corrections
    double effort = effort_;
    const auto hope = [&](const AttentionCandidate& c) {
      const double unknown = c.distance / (c.distance + kHalfDoubtDistance);
      return c.cost * (c.correction + (kindest - c.correction) * unknown) *
             (1 - kMostDoubt * unknown);
    };
    for (auto next = candidates.begin(); spent_ < effort;) {
      const std::optional<Trial> trial = rehearse_part(*next, kSmallPartShare);
      if (!trial) break;
      trials.push_back(*trial);
      if (!trial->whole) effort = effort_ * (1 - kFinalsShare);
      kindest = std::min(kindest, trial->candidate.correction);
      least = std::min(least, trial->cost());
      candidates.erase(next);
      for (AttentionCandidate& c : candidates) {
        const double distance = distance_between(c.mapping, trial->candidate.mapping);
        if (distance >= c.distance) continue;
        c.distance = distance;
        c.correction = trial->candidate.correction;
      }
      next = std::ranges::min_element(candidates, {}, hope);
      const double curiosity = kCuriosity * std::max(1 - 2 * spent_ / effort, 0.0);
      if (next == candidates.end() || hope(*next) >= least * (1 + curiosity)) break;
    }
    return trials;
  }

  // A small part may flatter a mapping. So its correction is believed only halfway from the typical
  // one, and the best by that are rehearsed again on a large part.
  std::vector<AttentionMapping> winners_of(std::vector<Trial> trials) {
    std::ranges::stable_sort(trials, {}, [](const Trial& t) { return t.candidate.correction; });
    const double typical = trials[trials.size() / 2].candidate.correction;
    for (Trial& t : trials) {
      if (!t.whole) t.candidate.correction = (t.candidate.correction + typical) / 2;
    }
    std::ranges::stable_sort(trials, {}, &Trial::cost);
    std::multimap<double, AttentionMapping> finals;
    for (const Trial& trial : trials) {
      if (!trial.whole && !finals.empty() && spent_ >= effort_) continue;
      const Trial last =
          trial.whole ? trial : rehearse_part(trial.candidate, kLargePartShare).value_or(trial);
      finals.emplace(last.cost(), last.candidate.mapping);
    }
    std::vector<AttentionMapping> best;
    for (const auto& [cost, mapping] : finals) {
      if (best.size() < kMostWinners) best.push_back(mapping);
    }
    return best;
  }

  // Nothing if even the least part is too much.
  std::optional<Trial> rehearse_part(AttentionCandidate candidate, double share) {
    const double whole_effort = estimate_(candidate.mapping).effort;
    const bool whole = whole_effort <= effort_ * std::max(kWholeShare, 1.5 * share);
    const AttentionMapping part =
        whole ? candidate.mapping : part_of(candidate.mapping, effort_ * share);
    const AttentionEstimate expected = estimate_(part);
    if (expected.effort > effort_ / 2 || expected.cycles == 0) return std::nullopt;
    spent_ += std::max(expected.effort, effort_ * kLeastCharge);
    candidate.correction = to_real(rehearse_mapping(part)) / expected.cycles;
    if (expected.effort >= whole_effort) return Trial{candidate, true};
    candidate.correction = std::max(candidate.correction, kLeastPartCorrection);
    return Trial{candidate, false};
  }

  // A part that takes about this effort. It has fewer sequences, then fewer heads, then fewer
  // queries, but always enough for every team to get under way.
  AttentionMapping part_of(AttentionMapping m, double effort) {
    constexpr Index kFewestSequences = 8;
    constexpr Index kFewestTiles = 6;
    AttentionPortion& part = m.portion;
    const auto shrink = [&](Index& size, Index all, Index grain) {
      const double factor = estimate_(m).effort / effort;
      if (factor <= 1) return;
      size = std::min(
          all, std::max(static_cast<Index>(to_real(all) / factor) / grain, Index{1}) * grain);
    };
    shrink(part.sequences, shape_.sequences(), std::max(kFewestSequences, 2 * m.teams));
    const Index sequences = std::min(part.sequences, shape_.sequences());
    shrink(part.heads, shape_.heads(), m.heads * ceil_div(m.teams, std::max<Index>(sequences, 1)));
    shrink(part.queries, shape_.query_batch().longest(),
           kFewestTiles * m.team_size * m.rows / m.heads);
    return m;
  }

  // On only the engines that it uses, so that its time does not depend on how many more there are.
  // The whole comes after the steps that build its tables of offsets, since its first loads may
  // hold those up.
  Cycles rehearse_mapping(const AttentionMapping& mapping) const {
    Config used = config_;
    used.engines = mapping.engines();
    const bool whole = mapping.portion == AttentionPortion{};
    const Step* first = &step_;
    while (whole && first != workload_.steps.data() && first[-1].is<Offsets>()) --first;
    Stream program(used, &step_ - first + 1, [&](std::size_t stage, Emitter& emitter) {
      const StepContext context{workload_, first[stage], layout_, emitter};
      return &context.step == &step_ ? lower_attention(mapping, context) : lower_step(context);
    });
    return rehearsal_(used, program, nullptr);
  }

  const Workload& workload_;
  const Step& step_;
  const Layout& layout_;
  const Config& config_;
  const Rehearsal& rehearsal_;
  double effort_;
  double spent_ = 0;
  AttentionShape shape_;
  AttentionEstimator estimate_;
};

}  // namespace

std::vector<AttentionChoices> map_attention(const Workload& workload, const Layout& layout,
                                            const Config& config, const Rehearsal& rehearsal) {
  struct EqualSteps {
    AttentionShape shape;
    std::vector<std::size_t> steps;
    double macs = 0;
  };
  std::vector<EqualSteps> groups;
  double all_macs = 1;
  for (std::size_t i = 0; i < workload.steps.size(); ++i) {
    const Step& step = workload.steps[i];
    const double macs = to_real(count(workload, step).macs);
    all_macs += macs;
    if (!step.is<Attention>()) continue;
    const AttentionShape shape(workload, step);
    auto group = std::ranges::find(groups, shape, &EqualSteps::shape);
    if (group == groups.end()) group = groups.insert(group, {shape});
    group->steps.push_back(i);
    group->macs += macs;
  }

  std::vector<AttentionChoices> all;
  for (const EqualSteps& group : groups) {
    const double share =
        std::max(group.macs / all_macs, kLeastEffortShare / static_cast<double>(groups.size()));
    AttentionSearch search(workload, workload.steps[group.steps[0]], layout, config, rehearsal,
                           kAttentionEffort * share);
    all.push_back({group.steps});
    for (const AttentionMapping& mapping : search.choose())
      all.back().mappings.push_back(std::make_shared<AttentionMapping>(mapping));
  }
  return all;
}

}  // namespace packsim
