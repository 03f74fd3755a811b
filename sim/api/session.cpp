#include "sim/api/session.h"

#include "models/tensor/errors.h"
#include "sim/api/exploration.h"
#include "sim/api/loading.h"
#include "sim/api/rtl_limits.h"
#include "sim/api/what_if.h"
#include "sim/formats/config_file.h"
#include "sim/report/html.h"
#include "sim/report/reports.h"
#include "sim/report/sweep_reports.h"
#include "sim/stream/core_sizes.h"

namespace packsim {

Session::Session(const Options& options)
    : reader_{.shipped = ShippedFiles(options.data_folder), .names = options.names},
      program_(options.program.empty() ? "/proc/self/exe" : options.program) {}

LoadedWorkload Session::load_workload(const WorkloadRequest& request) {
  return load_requested(reader_, request);
}

Config Session::load_config(const ConfigRequest& request) { return read_config(reader_, request); }

Sweep Session::load_sweep(const NameOrDocument& source) { return read_sweep(reader_, source); }

PointStore Session::open_sweep_folder(const std::filesystem::path& folder) {
  return {reader_, folder};
}

Simulation Session::compile(const LoadedWorkload& workload, const Config& config,
                            MapperSearch search) const {
  return {workload.workload, config, search, reader_.names};
}

Comparison Session::compare(const LoadedWorkload& workload, const std::vector<Config>& configs,
                            const RunOptions& options) const {
  if (configs.empty()) throw InputError("there is nothing to compare; give some configs");
  std::vector<Result> runs;
  for (const Config& config : configs) {
    RunOptions own = options;
    if (options.on_progress) {
      own.on_progress = [&](const std::string& what, double share) {
        options.on_progress(config.name + ": " + what,
                            (to_real(std::ssize(runs)) + share) / to_real(std::ssize(configs)));
      };
    }
    runs.push_back(compile(workload, config).run(own));
  }
  return Comparison(std::move(runs));
}

void Session::add_what_if(Result& result, const LoadedWorkload& workload,
                          const ConfigRequest& config, const ProgressSink& on_progress) {
  try_doublings(*this, workload, config, on_progress, result);
}

SweepResults Session::sweep(const Sweep& sweep, const PointStore& folder,
                            const SweepOptions& options) {
  SweepResults results(sweep, folder);
  explore(*this, folder, options, results);
  return results;
}

void Session::sweep_points(const Sweep& sweep, const PointStore& folder,
                           const std::vector<Index>& points, int jobs) {
  run_points(*this, sweep, folder, points, jobs);
}

std::filesystem::path Session::build_rtl(const Config& config,
                                         const std::filesystem::path& rtl_folder, RtlProbes probes,
                                         RtlScope scope) const {
  const std::filesystem::path& shipped = reader_.shipped.folder();
  return verilate(config, {rtl_folder.empty() ? shipped / "rtl" : rtl_folder, shipped / "shim"},
                  probes, scope);
}

void Session::check_fits_rtl(const Workload& workload, const Config& config) const {
  packsim::check_fits_rtl(workload, config, reader_.names);
}

void Session::check_fits_core(const Workload& workload, const Config& config) const {
  check_has_core(config);
  check_fits_rtl(workload, config);
}

void Session::check_can_write_html() const { check_html_files(reader_.shipped); }

void Session::report(std::ostream& out, ReportFormat format, const Result& result) const {
  switch (format) {
    case ReportFormat::table: return write_table(out, result);
    case ReportFormat::json: return write_json(out, result);
    case ReportFormat::csv: return write_csv(out, result);
    case ReportFormat::html: return write_html(out, reader_.shipped, result);
  }
}

void Session::report(std::ostream& out, ReportFormat format, const Comparison& comparison) const {
  switch (format) {
    case ReportFormat::table: return write_table(out, comparison);
    case ReportFormat::json: return write_json(out, comparison);
    case ReportFormat::csv: return write_csv(out, comparison);
    case ReportFormat::html: return write_html(out, reader_.shipped, comparison);
  }
}

void Session::report(std::ostream& out, ReportFormat format, const SweepResults& results) const {
  switch (format) {
    case ReportFormat::table: return write_table(out, results);
    case ReportFormat::json: throw InputError("a sweep has no JSON report; ask for CSV");
    case ReportFormat::csv: return write_csv(out, results);
    case ReportFormat::html: return write_html(out, reader_.shipped, results);
  }
}

void Session::report(std::ostream& out, ReportFormat format, const Workload& workload) {
  switch (format) {
    case ReportFormat::table: return write_table(out, workload);
    case ReportFormat::json: return write_json(out, workload);
    case ReportFormat::csv: return write_csv(out, workload);
    case ReportFormat::html: throw InputError("a count has no HTML report; ask for JSON or CSV");
  }
}

void Session::report_total(std::ostream& out, const Result& result) {
  write_json_total(out, result);
}

}  // namespace packsim
