#include "sim/api/exploration.h"

#include <fmt/format.h>

#include <chrono>

#include "models/tensor/errors.h"
#include "sim/api/point_runner.h"
#include "sim/explore/search.h"

namespace packsim {
namespace {

using WallClock = std::chrono::steady_clock;

class Exploration {
 public:
  Exploration(Session& session, const PointStore& store, const SweepOptions& options,
              SweepResults& results)
      : names_(session.reader().names),
        sweep_(results.sweep()),
        store_(store),
        options_(options),
        results_(results),
        runner_(session, sweep_, store, options.jobs),
        total_(sweep_.search ? sweep_.search->budget : sweep_.points()) {}

  void run() {
    if (sweep_.search) {
      search(*sweep_.search);
    } else {
      if (options_.slurm) send_to_slurm(total_, [](Index i) { return i; });
      for (Index point = 0; point < total_; ++point) results_.list(point, start(point));
    }
    runner_.wait();
    results_.close();
    if (options_.check_front) check_fronts();
    results_.set_simulations(runner_.runs());
  }

 private:
  void progress(const std::string& what, double share) const {
    if (options_.on_progress) options_.on_progress(what, share);
  }

  SweepResults::Keys start(Index point) {
    const Index runs = runner_.runs();
    SweepResults::Keys keys;
    for (std::size_t w = 0; w < sweep_.workloads.size(); ++w)
      keys.push_back(runner_.start(point, w));
    ++started_;
    // Points that were found in the folder say nothing of the time that the others take.
    if (runner_.runs() > runs && simulated_++ == 0) began_ = WallClock::now();
    std::string text = fmt::format("{} of {} points", started_, total_);
    if (simulated_ > options_.jobs) {
      const auto left = std::chrono::duration_cast<std::chrono::seconds>(
                            (WallClock::now() - began_) / simulated_ * (total_ - started_))
                            .count();
      text += fmt::format(", about {}:{:02} left", left / 60, left % 60);
    }
    progress(text, static_cast<double>(started_) / static_cast<double>(total_));
    return keys;
  }

  void search(const Sweep::Search& wanted) {
    Search search(sweep_.grid(), wanted);
    ParetoFront front;
    std::map<Index, SweepResults::Keys> all;
    for (std::vector<Index> round; !(round = search.next_round(front)).empty();) {
      if (options_.slurm) send_to_slurm(std::ssize(round), [&](Index i) { return round[i]; });
      for (const Index point : round) all[point] = start(point);
      runner_.wait();
      for (const Index point : round)
        results_.rank(point, all[point], results_.groups().size() - 1, front);
    }
    for (const auto& [point, keys] : all) results_.list(point, keys);
  }

  bool has(Index point) {
    for (std::size_t w = 0; w < sweep_.workloads.size(); ++w) {
      if (!runner_.has(point, w)) return false;
    }
    return true;
  }

  void send_to_slurm(Index count, const std::function<Index(Index)>& point_at) {
    std::vector<Index> missing;
    for (Index i = 0; i < count; ++i) {
      if (!has(point_at(i))) missing.push_back(point_at(i));
    }
    if (missing.empty()) return;
    progress(fmt::format("{} points on Slurm", missing.size()),
             static_cast<double>(started_) / static_cast<double>(total_));
    const std::string complaint =
        run_job_array(options_.slurm.value(), store_.folder(), missing, names_);
    runner_.accept_crashes();
    std::erase_if(missing, [&](Index point) { return has(point); });
    if (missing.empty()) return;
    throw EnvironmentError(
        fmt::format("the job array ended without {} of its points; its logs are in {}. The "
                    "finished points are kept, and the same command submits the rest{}",
                    missing.size(), (store_.folder() / "slurm").string(),
                    complaint.empty() ? "" : "\n" + complaint));
  }

  void check_fronts() {
    std::set<std::pair<Index, std::size_t>> runs;
    for (std::size_t group = 0; group < results_.groups().size(); ++group) {
      for (const auto& member : results_.front(group).members()) {
        for (std::size_t w = 0; w < sweep_.workloads.size(); ++w) {
          if (group == w || group == sweep_.workloads.size()) runs.emplace(member.first, w);
        }
      }
    }
    double done = 0;
    for (const auto& [point, workload] : runs) {
      progress("checking the front's values", done++ / static_cast<double>(runs.size()));
      results_.set_check(point, workload, runner_.start(point, workload, true));
    }
    runner_.wait();
  }

  const OptionNames& names_;
  const Sweep& sweep_;
  const PointStore& store_;
  const SweepOptions& options_;
  SweepResults& results_;
  PointRunner runner_;
  Index total_;
  Index started_ = 0;
  Index simulated_ = 0;
  WallClock::time_point began_;
};

}  // namespace

void explore(Session& session, const PointStore& store, const SweepOptions& options,
             SweepResults& results) {
  Exploration(session, store, options, results).run();
}

void run_points(Session& session, const Sweep& sweep, const PointStore& store,
                const std::vector<Index>& points, int jobs) {
  PointRunner runner(session, sweep, store, jobs);
  for (const Index point : points) {
    if (point < 0 || point >= sweep.points())
      throw InputError("the sweep has changed since this task was submitted; run it again");
    for (std::size_t w = 0; w < sweep.workloads.size(); ++w) runner.start(point, w);
  }
  runner.wait();
}

}  // namespace packsim
