// A sweep's rows. They stay on disk and are read as they are asked for; only the fronts are in
// memory.
#pragma once

#include <fstream>
#include <functional>

#include "sim/explore/front.h"
#include "sim/explore/point_store.h"
#include "sim/explore/sweep.h"

namespace packsim {

struct SweepRow {
  Index point = 0;
  std::string workload;
  std::vector<std::string> values;
  std::string status;  // "ok", or why not
  std::optional<Measures> measures;
  bool pareto = false;
  std::string check;  // of a point on a front, if that was asked for
  std::string command;
  // Of its workload, with the measures. A sum has the worst, and the notes of all.
  std::optional<Fidelity> fidelity;
  std::vector<std::string> notes;

  bool extrapolated() const { return measures && measures->extrapolated; }
};

inline constexpr const char* kFrontFailed =
    "a point of the front failed its check; see the column 'check'";

class SweepResults {
 public:
  // Of each workload.
  using Keys = std::vector<PointKey>;

  SweepResults(Sweep sweep, PointStore store);

  const Sweep& sweep() const { return sweep_; }
  // The workloads' names, and then "all" if there are several.
  const std::vector<std::string>& groups() const { return groups_; }
  // Counts a finished point towards a front, if it is within the limits.
  void rank(Index point, const Keys& keys, std::size_t group, ParetoFront& front) const;

  // Points are listed in grid order. Once all have finished, `close` finds the fronts.
  void list(Index point, const Keys& keys);
  void close();
  const ParetoFront& front(std::size_t group) const { return fronts_[group]; }
  void set_check(Index point, std::size_t workload, PointKey key) {
    checks_[{point, workload}] = key;
  }
  bool checked() const { return !checks_.empty(); }
  bool a_check_failed() const;
  bool a_check_had_an_internal_error() const;
  // Whether any point was timed from a sample.
  bool extrapolated() const { return extrapolated_; }
  // Each text begins with its workload's name: the different notes of the points, and each
  // workload's worst fidelity, explained.
  const std::vector<std::string>& notes() const { return notes_; }
  std::vector<std::string> fidelities() const;
  // What a user who reads only the figures must not miss: the notes, and any extrapolation.
  std::vector<std::string> warnings() const;

  // That this process ran; the other points were in the folder, or ran on Slurm.
  Index simulations() const { return simulations_; }
  void set_simulations(Index count) { simulations_ = count; }

  // Group by group.
  void for_each_row(const std::function<void(const SweepRow&)>& visit) const;

 private:
  void for_each_point(const std::function<void(Index, const Keys&)>& visit) const;
  SweepRow row_of(Index point, const Keys& keys, std::size_t group) const;
  void remember_remarks(const SweepRow& row, std::size_t workload);
  std::string check_of(Index point, std::size_t workload) const;

  Sweep sweep_;
  PointStore store_;
  std::vector<std::string> groups_;
  mutable std::fstream list_;  // a file that has no name
  std::vector<ParetoFront> fronts_;
  bool extrapolated_ = false;
  std::vector<std::string> notes_;
  std::map<std::size_t, Fidelity> fidelities_;  // by workload
  Index simulations_ = 0;
  std::map<std::pair<Index, std::size_t>, PointKey> checks_;
};

}  // namespace packsim
