// `sweep`.
#include <fmt/format.h>

#include <iostream>

#include "sim/cli/commands.h"
#include "sim/cli/outputs.h"
#include "sim/cli/progress_bar.h"
#include "sim/report/text_table.h"
#include "sim/system/process.h"

namespace packsim {

ExitStatus sweep_command(Session& session, const Arguments& a) {
  const Sweep sweep = session.load_sweep(a.name);
  const PointStore store = session.open_sweep_folder(a.output);
  SweepOptions options{.jobs = a.jobs > 0 ? a.jobs : host_cores(), .check_front = a.check_front};
  if (!a.task.empty()) {
    session.sweep_points(sweep, store, read_task(a.task), options.jobs);
    return kDone;
  }
  if (a.slurm) options.slurm = {running_program(), a.name, a.sbatch, a.slurm_tasks};
  session.check_can_write_html();
  const std::string csv = store.folder() / "results.csv";
  const std::string page = store.folder() / "report.html";
  Outputs outputs(session.reader().files);
  outputs.claim_given({csv, page, a.html});

  std::optional<ProgressBar> bar(std::in_place);
  options.on_progress = bar->sink();
  const SweepResults results = session.sweep(sweep, store, options);
  bar.reset();

  const auto write = [&](const std::string& path, ReportFormat format) {
    outputs.write(path, [&](std::ostream& out) { session.report(out, format, results); });
  };
  write(csv, ReportFormat::csv);
  write(page, ReportFormat::html);
  if (!a.html.empty()) write(a.html, ReportFormat::html);
  outputs.commit_with_table(
      [&](std::ostream& out) { session.report(out, ReportFormat::table, results); });
  std::cerr << printable(fmt::format("{} simulations ran here; the results are in {} and {}",
                                     results.simulations(), csv, page))
            << '\n';
  tell_notes(results.warnings());
  if (results.a_check_had_an_internal_error()) {
    std::cerr << "packsim: internal error in a point of the front; see the column 'check'\n";
    return kInternalError;
  }
  if (!results.a_check_failed()) return kDone;
  std::cerr << "packsim: " << kFrontFailed << '\n';
  return kCheckFailed;
}

}  // namespace packsim
