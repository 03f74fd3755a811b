#include "sim/explore/sweep_results.h"

#include <fmt/format.h>

#include <cstring>

#include "models/tensor/errors.h"
#include "sim/system/temporary_folder.h"

namespace packsim {
namespace {

// So that memory does not grow with the points. Each row still has all of its own.
constexpr std::size_t kMostNotes = 100;

std::string status_of(const Sweep& sweep, const Measures& measures) {
  for (const auto& [metric, least, most] : sweep.limits) {
    if (metric->of(measures) > most)
      return fmt::format("over the limit: {} is above {}", metric->name, most);
    if (metric->of(measures) < least)
      return fmt::format("under the limit: {} is below {}", metric->name, least);
  }
  return "ok";
}

void count_towards(ParetoFront& front, const Sweep& sweep, const SweepRow& row) {
  if (row.status != "ok") return;
  ParetoFront::Costs costs;
  for (const Metric* metric : sweep.objectives) costs.push_back(metric->cost(row.measures.value()));
  front.add(row.point, costs);
}

// Straight after the write, while errno is still its own.
void expect_written(const std::ostream& list) {
  if (list) return;
  throw EnvironmentError(
      fmt::format("cannot write a temporary file: {}; {}", std::strerror(errno), kPointsAreKept));
}

}  // namespace

SweepResults::SweepResults(Sweep sweep, PointStore store)
    : sweep_(std::move(sweep)), store_(std::move(store)) {
  for (const SweepWorkload& workload : sweep_.workloads) groups_.push_back(workload.name);
  if (groups_.size() > 1) groups_.emplace_back("all");
  list_.open(TemporaryFolder().path() / "points", std::ios::in | std::ios::out | std::ios::trunc);
}

SweepRow SweepResults::row_of(Index point, const Keys& keys, std::size_t group) const {
  SweepRow row{.point = point, .workload = groups_[group]};
  if (group < keys.size()) {
    const std::optional<PointResult> result = store_.find(keys[group]);
    if (!result)
      throw EnvironmentError("a result has gone from " + store_.folder().string() +
                             "; run the sweep again");
    row.measures = result->measures;
    row.fidelity = result->fidelity;
    row.notes = result->notes;
    row.status = row.measures ? status_of(sweep_, *row.measures) : result->problem;
    if (!result->out_of_reach.empty()) row.status = "over the limit: " + result->out_of_reach;
    return row;
  }
  Measures sum;
  for (std::size_t workload = 0; workload < keys.size(); ++workload) {
    const SweepRow part = row_of(point, keys, workload);
    if (!part.measures) return {.point = point, .workload = row.workload, .status = part.status};
    if (part.status != "ok") row.status = part.status;
    sum += *part.measures;
    row.fidelity = std::max(row.fidelity, part.fidelity);
    for (const std::string& note : part.notes) row.notes.push_back(part.workload + ": " + note);
  }
  row.measures = sum;
  if (row.status.empty()) row.status = status_of(sweep_, sum);
  return row;
}

void SweepResults::rank(Index point, const Keys& keys, std::size_t group,
                        ParetoFront& front) const {
  count_towards(front, sweep_, row_of(point, keys, group));
}

void SweepResults::list(Index point, const Keys& keys) {
  list_ << point;
  for (const PointKey key : keys) list_ << ' ' << key;
  expect_written(list_ << '\n');
}

void SweepResults::close() {
  expect_written(list_.flush());
  fronts_.resize(groups_.size());
  for_each_point([&](Index point, const Keys& keys) {
    for (std::size_t group = 0; group < groups_.size(); ++group) {
      const SweepRow row = row_of(point, keys, group);
      count_towards(fronts_[group], sweep_, row);
      extrapolated_ = extrapolated_ || row.extrapolated();
      if (group < keys.size()) remember_remarks(row, group);
    }
  });
}

void SweepResults::remember_remarks(const SweepRow& row, std::size_t workload) {
  if (row.fidelity) fidelities_[workload] = std::max(fidelities_[workload], *row.fidelity);
  for (const std::string& note : row.notes) {
    const std::string text = row.workload + ": " + note;
    if (notes_.size() < kMostNotes && std::ranges::count(notes_, text) == 0) notes_.push_back(text);
  }
}

std::vector<std::string> SweepResults::fidelities() const {
  std::vector<std::string> all;
  all.reserve(fidelities_.size());
  for (const auto& [workload, fidelity] : fidelities_)
    all.push_back(groups_[workload] + ": " + explain(fidelity));
  return all;
}

void SweepResults::for_each_point(const std::function<void(Index, const Keys&)>& visit) const {
  list_.clear();
  list_.seekg(0);
  Keys keys(sweep_.workloads.size());
  for (Index point = 0; list_ >> point;) {
    for (PointKey& key : keys) list_ >> key;
    visit(point, keys);
  }
}

std::string SweepResults::check_of(Index point, std::size_t workload) const {
  const auto key = checks_.find({point, workload});
  if (key == checks_.end()) return "";
  const PointResult result = store_.find(key->second).value();
  return result.problem.empty() ? "passed" : "failed: " + result.problem;
}

bool SweepResults::a_check_failed() const {
  return std::ranges::any_of(checks_, [&](const auto& check) {
    return check_of(check.first.first, check.first.second) != "passed";
  });
}

bool SweepResults::a_check_had_an_internal_error() const {
  return std::ranges::any_of(
      checks_, [&](const auto& check) { return store_.find(check.second).value().internal_error; });
}

void SweepResults::for_each_row(const std::function<void(const SweepRow&)>& visit) const {
  for (std::size_t group = 0; group < groups_.size(); ++group) {
    for_each_point([&](Index point, const Keys& keys) {
      SweepRow row = row_of(point, keys, group);
      row.values = sweep_.values(point);
      row.pareto = fronts_[group].members().contains(point);
      for (std::size_t workload = 0; workload < keys.size(); ++workload) {
        if (group < keys.size() && group != workload) continue;
        row.command += (row.command.empty() ? "" : "\n") + sweep_.command(point, workload);
        const bool counts = group == workload || row.pareto;
        if (counts && !row.check.starts_with("failed")) row.check = check_of(point, workload);
      }
      visit(row);
    });
  }
}

std::vector<std::string> SweepResults::warnings() const {
  std::vector<std::string> all = notes_;
  if (extrapolated_) {
    all.emplace_back(
        "some points are very large, and were timed from a sample; see the column "
        "'extrapolated', or set 'exact: true'");
  }
  return all;
}

}  // namespace packsim
