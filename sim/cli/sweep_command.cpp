// `sweep`.
#include <fmt/core.h>

#include <iostream>

#include "sim/cli/commands.h"
#include "sim/cli/outputs.h"
#include "sim/cli/progress_bar.h"
#include "sim/cosim/process.h"
#include "sim/explore/exploration.h"
#include "sim/report/html.h"
#include "sim/report/sweep_reports.h"
#include "sim/report/text_table.h"

namespace packsim {

ExitStatus sweep_command(const Arguments& a) {
  const Sweep sweep = load_sweep(a.name);
  const PointStore store(a.output);
  ExplorationOptions options{.jobs = a.jobs > 0 ? a.jobs : host_cores(),
                             .check_front = a.check_front};
  if (!a.task.empty()) {
    run_points(sweep, store, options.jobs, read_task(a.task));
    return kDone;
  }
  if (a.slurm) options.slurm = {a.name, a.sbatch, a.slurm_tasks};
  check_html_files();
  const std::string csv = store.folder() / "results.csv";
  const std::string page = store.folder() / "report.html";
  Outputs outputs;
  for (const std::string& path : {csv, page, a.html}) {
    if (!path.empty()) outputs.claim(path);
  }

  SweepResults results(sweep, store);
  std::optional<ProgressBar> bar(std::in_place);
  options.on_progress = [&](const std::string& what, double share) {
    bar.value().update(what, share);
  };
  const Index runs = explore(store, options, results);
  bar.reset();

  outputs.write(csv, [&](std::ostream& out) { write_csv(out, results); });
  for (const std::string& path : {page, a.html}) {
    if (!path.empty()) outputs.write(path, [&](std::ostream& out) { write_html(out, results); });
  }
  outputs.commit();
  if (!outputs.has_standard_output())
    outputs.write("-", [&](std::ostream& out) { write_table(out, results); });
  std::cerr << printable(fmt::format("{} simulations ran here; the results are in {} and {}", runs,
                                     csv, page))
            << '\n';
  if (results.extrapolated()) {
    tell_notes(
        {"some points are very large, and were timed from a sample; see the column "
         "'extrapolated', or set 'exact: true'"});
  }
  if (!results.a_check_failed()) return kDone;
  std::cerr << "packsim: a point of the front failed its check; see the column 'check'\n";
  return kCheckFailed;
}

}  // namespace packsim
