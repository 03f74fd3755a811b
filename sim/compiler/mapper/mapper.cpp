#include "sim/compiler/mapper/mapper.h"

#include <set>

#include "sim/compiler/mapper/candidates.h"
#include "sim/compiler/mapper/constraints.h"
#include "sim/compiler/mapper/ranking.h"

namespace packsim {
namespace {

constexpr double kRehearsalSetup = 60;
// In a large network, fewer rehearsals of a shape than this are not worth their time.
constexpr double kFewestRehearsals = 12;
constexpr double kThoroughEffort = 16000;  // pays for ranking blocks of every size
constexpr std::size_t kMostFinalists = 400;
constexpr double kFinalistsShare = 0.6;   // of the effort; the neighbours get the rest
constexpr double kFamilyHandicap = 0.03;  // for each earlier member
// Of the fastest mapping's cycles: up to the first a mapping's neighbours are tried, and up to the
// second a neighbour's estimate gets it rehearsed.
constexpr double kCloseToTheBest = 1.03;
constexpr double kWorthRehearsing = 1.3;

// An array without overlap is SCALE-Sim's, which folds a layer whole. Where the banks allow it and
// nothing is pinned, so does this one.
Mapping with_whole_folds(const Config& config, const WindowShape& shape, const Mapping& pinned) {
  const bool free = pinned == Mapping{.algorithm = pinned.algorithm};
  const bool plain =
      config.engine.matrix() && !config.engine.overlap && config.engines == 1 && !shape.pool;
  Mapping all = whole(shape);
  if (shape.weights_per_image) all.batch = 1;
  return plain && free && is_legal(config, shape, all) ? all : pinned;
}

// Mappings that differ only in their position block share the estimate's errors, and so do those
// with the same blocks of outputs. So each such family's later members give way to other families.
std::vector<Finalist> varied(const std::vector<Finalist>& finalists) {
  std::map<Mapping, int> members;
  std::multimap<double, Finalist> handicapped;
  for (const Finalist& finalist : finalists) {
    Mapping any_positions = finalist.mapping;
    any_positions.batch = any_positions.y = any_positions.x = 0;
    Mapping any_reduction = finalist.mapping;
    any_reduction.w = any_reduction.kernel_y = any_reduction.kernel_x = 0;
    const int earlier = std::max(members[any_positions]++, members[any_reduction]++);
    handicapped.emplace(finalist.estimate.cycles * (1 + kFamilyHandicap * earlier), finalist);
  }
  std::vector<Finalist> order;
  order.reserve(finalists.size());
  for (const auto& entry : handicapped) order.push_back(entry.second);
  return order;
}

// The rehearsals of one shape.
class Rehearsals {
 public:
  Rehearsals(const Config& config, WindowTask task, const Rehearsal& rehearsal,
             Mapper::Wanted wanted)
      : config_(config), task_(std::move(task)), rehearsal_(rehearsal), wanted_(wanted) {}

  double spent() const { return spent_; }

  void rehearse(const Finalist& finalist) {
    if (!tried_.insert(finalist.mapping).second) return;
    spent_ += finalist.estimate.effort + kRehearsalSetup;
    task_.mapping = finalist.mapping;
    // Idle engines quicken the sequencer a little, but many of them would only slow the simulation.
    Config used = config_;
    used.engines = std::max(finalist.mapping.position_engines * finalist.mapping.filter_engines,
                            std::min<Index>(config_.engines, 16));
    std::optional<Cycles> of_interest;
    if (wanted_ == Mapper::Wanted::winner && !ranked_.empty())
      of_interest = static_cast<Cycles>(ranked_.begin()->first * kCloseToTheBest);
    const auto lower = [&](std::size_t, Emitter& e) { return lower_windows(task_, e); };
    const double cycles = to_real(rehearse_lowering(rehearsal_, used, 1, lower, of_interest));
    unexplored_.emplace(cycles, finalist.mapping);
    ranked_.emplace(cycles, finalist.mapping);
  }

  // Rehearses the neighbours of the fastest mapping whose neighbours have not been yet.
  bool explore(const Mapping& pinned, double effort) {
    if (unexplored_.empty() ||
        unexplored_.begin()->first > ranked_.begin()->first * kCloseToTheBest)
      return false;
    const Mapping centre = unexplored_.extract(unexplored_.begin()).mapped();
    Estimator estimator(config_, task_.shape);
    for (const Mapping& m : neighbours(config_, task_.shape, pinned, centre)) {
      if (spent_ >= effort) return false;
      if (!is_legal(config_, task_.shape, m)) continue;
      const BlockCounts counts(task_.shape, m);
      estimator.set_filter_block(m, pitches_of(config_, task_.shape, m));
      const double work = estimator.work_time(m, counts);
      const Estimate estimate = estimator(m, counts, work);
      if (estimate.cycles < kWorthRehearsing * ranked_.begin()->first) rehearse({m, estimate});
    }
    return true;
  }

  const std::multimap<double, Mapping>& ranked() const { return ranked_; }

 private:
  const Config& config_;
  WindowTask task_;
  const Rehearsal& rehearsal_;
  Mapper::Wanted wanted_;
  double spent_ = 0;
  std::set<Mapping> tried_;
  std::multimap<double, Mapping> unexplored_;
  std::multimap<double, Mapping> ranked_;
};

}  // namespace

Mapper::Mapper(const Config& config, Rehearsal rehearsal, std::size_t shapes, Wanted wanted)
    : config_(config),
      rehearsal_(std::move(rehearsal)),
      wanted_(wanted),
      effort_(rehearsal_ ? kWorkloadEffort / static_cast<double>(std::max<std::size_t>(shapes, 1))
                         : 0) {}

const Mapper::Choices& Mapper::choose(const WindowTask& task, const Mapping& pins) {
  const Mapping pinned = with_whole_folds(config_, task.shape, clipped(task.shape, pins));
  auto found = searches_.find({task.shape, pinned});
  if (found == searches_.end())
    found = searches_
                .emplace(std::pair{task.shape, pinned}, Search{task, wanted_, search(task, pinned)})
                .first;
  Search& known = found->second;
  if (std::exchange(known.wanted, wanted_) != wanted_) known.choices = search(known.task, pinned);
  return known.choices;
}

void Mapper::want_rankings() { wanted_ = Wanted::ranking; }

Mapper::Choices Mapper::search(const WindowTask& task, const Mapping& pinned) const {
  const bool thorough = effort_ >= kThoroughEffort;
  const auto affordable = [&](double effort) {
    return effort_ >= (thorough ? 3 : kFewestRehearsals) * (effort + kRehearsalSetup);
  };
  const std::vector<Finalist> finalists =
      rank_mappings(config_, task.shape, pinned, thorough,
                    [&](double effort) { return affordable(effort) ? kMostFinalists : 1; });
  const Finalist& first = finalists.at(0);
  Choices choices{{first.mapping}, first.estimate.cycles, first.estimate.effort + kRehearsalSetup};
  if (!affordable(first.estimate.effort)) return choices;

  Rehearsals rehearsals(config_, task, rehearsal_, wanted_);
  for (const Finalist& finalist : varied(finalists)) {
    if (rehearsals.spent() < effort_ * kFinalistsShare) rehearsals.rehearse(finalist);
  }
  while (rehearsals.explore(pinned, effort_)) {
  }
  choices.cycles = rehearsals.ranked().begin()->first;
  choices.mappings.clear();
  for (const auto& [cycles, mapping] : rehearsals.ranked()) {
    if (choices.mappings.size() < (wanted_ == Wanted::winner ? 1 : kMostChoices))
      choices.mappings.push_back(mapping);
  }
  return choices;
}

}  // namespace packsim
