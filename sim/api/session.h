// The one door into the library: load, compile, run, compare, sweep and report. The command line,
// the Python package, the RTL regression and the embedded device all come in here.
//
//   Session session;
//   const LoadedWorkload net = session.load_workload({.source = "resnet18"});
//   const Result result = session.compile(net, session.load_config({})).run();
//   session.report(std::cout, ReportFormat::json, result);
//
// Sessions share no state. SystemC does, so only one thread may compile or run at a time. Errors
// are the exceptions of models/tensor/errors.h, and interruption.h beside it stops long work.
#pragma once

#include <ostream>

#include "sim/api/simulation.h"
#include "sim/cosim/verilation.h"
#include "sim/explore/comparison.h"
#include "sim/explore/slurm.h"
#include "sim/explore/sweep_results.h"
#include "sim/formats/read_context.h"
#include "sim/formats/requests.h"

namespace packsim {

struct LoadedWorkload {
  std::shared_ptr<const Workload> workload;
  Node document;  // that it was built from: parameters resolved, and only the chosen layers

  const Workload& operator*() const { return *workload; }
  const Workload* operator->() const { return workload.get(); }
};

struct SweepOptions {
  int jobs = 1;  // processes at once
  std::optional<SlurmOptions> slurm;
  bool check_front = false;  // also run the Pareto front with values and the golden model
  ProgressSink on_progress;
};

enum class ReportFormat { table, json, csv, html };

class Session {
 public:
  struct Options {
    std::filesystem::path data_folder;  // share/packsim; by default that of the running program
    OptionNames names;
    // The packsim command of this build, by default the running program. A sweep's folder keeps
    // the points of different builds apart by it.
    std::filesystem::path program;
  };
  explicit Session(const Options& options = {});

  LoadedWorkload load_workload(const WorkloadRequest& request);
  Config load_config(const ConfigRequest& request);
  Sweep load_sweep(const NameOrDocument& source);
  // Makes the folder if there is none.
  PointStore open_sweep_folder(const std::filesystem::path& folder);
  // For a caller that works on the documents themselves, or asks which files were read.
  ReadContext& reader() { return reader_; }
  const std::filesystem::path& program() const { return program_; }

  Simulation compile(const LoadedWorkload& workload, const Config& config,
                     MapperSearch search = MapperSearch::rehearsed) const;
  // One run on each config. Their progress is reported as one.
  Comparison compare(const LoadedWorkload& workload, const std::vector<Config>& configs,
                     const RunOptions& options = {}) const;
  // Fills the `what_if` of a run of this workload on this config, by timing it again with each
  // resource doubled. One that cannot be doubled gets a note instead.
  void add_what_if(Result& result, const LoadedWorkload& workload, const ConfigRequest& config,
                   const ProgressSink& on_progress = {});
  // Runs the points that the folder lacks.
  SweepResults sweep(const Sweep& sweep, const PointStore& folder,
                     const SweepOptions& options = {});
  // Only fills the folder with these points, as a task of a job array does.
  void sweep_points(const Sweep& sweep, const PointStore& folder, const std::vector<Index>& points,
                    int jobs);

  // The library for RtlBench, from the cache if it is there. An empty folder is the shipped RTL.
  std::filesystem::path build_rtl(const Config& config,
                                  const std::filesystem::path& rtl_folder = {},
                                  RtlProbes probes = RtlProbes::none,
                                  RtlScope scope = RtlScope::units) const;
  // Throws an InputError if the workload needs what the RTL does not have.
  void check_fits_rtl(const Workload& workload, const Config& config) const;

  // Likewise for the whole core, which not every config has.
  void check_fits_core(const Workload& workload, const Config& config) const;
  // Throws an EnvironmentError if no page could be made, so that a caller can ask before it works.
  void check_can_write_html() const;
  // A workload's report is its count of MACs and bytes, and has no HTML; a sweep's has no JSON.
  void report(std::ostream& out, ReportFormat format, const Result& result) const;
  void report(std::ostream& out, ReportFormat format, const Comparison& comparison) const;
  void report(std::ostream& out, ReportFormat format, const SweepResults& results) const;
  static void report(std::ostream& out, ReportFormat format, const Workload& workload);
  // Only the JSON report's `total`. A decoder's hundreds of steps take long to write for each
  // token.
  static void report_total(std::ostream& out, const Result& result);

 private:
  ReadContext reader_;
  std::filesystem::path program_;
};

}  // namespace packsim
