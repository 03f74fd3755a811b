// The commands that take a workload: `run`, `count` and `compare`.
#include <fmt/format.h>

#include <iostream>

#include "models/tensor/errors.h"
#include "sim/arch/clock_limit.h"
#include "sim/cli/commands.h"
#include "sim/cli/outputs.h"
#include "sim/cli/progress_bar.h"
#include "sim/cli/rtl_options.h"
#include "sim/cli/tensor_files.h"
#include "sim/formats/workload/snapshot.h"
#include "sim/report/dram_trace.h"
#include "sim/report/text_table.h"
#include "sim/system/host_memory.h"

namespace packsim {
namespace {

LoadedWorkload workload_of(Session& session, const Arguments& arguments) {
  LoadedWorkload workload = session.load_workload(arguments.request());
  // Only a snapshot needs it, and a large model's takes much memory.
  if (arguments.tensor_folder.empty()) workload.document = {};
  tell_notes(notes_of(*workload));
  return workload;
}

Config config_of(Session& session, const std::string& name, const Arguments& arguments) {
  Config config = config_for_rtl(session, name, arguments);
  tell_notes(config.notes);
  if (clock_is_out_of_reach(config)) tell_notes({note_on_the_clock(config)});
  return config;
}

void claim_reports(const Session& session, const Arguments& arguments, Outputs& outputs) {
  if (!arguments.html.empty()) session.check_can_write_html();
  outputs.claim_given({arguments.json, arguments.csv, arguments.html, arguments.trace,
                       arguments.dram_trace, arguments.program});
}

template <class Found>
void write_reports(const Session& session, const Arguments& arguments, const Found& found,
                   Outputs& outputs) {
  const auto write = [&](const std::string& path, ReportFormat format) {
    if (path.empty()) return;
    outputs.write(path, [&](std::ostream& out) { session.report(out, format, found); });
  };
  write(arguments.html, ReportFormat::html);
  write(arguments.json, ReportFormat::json);
  write(arguments.csv, ReportFormat::csv);
  outputs.commit_with_table(
      [&](std::ostream& out) { session.report(out, ReportFormat::table, found); });
}

void tell_unsaved(const Workload& workload) {
  for (const Output& output : workload.outputs) {
    if (output.layer) continue;
    tell_notes(
        {fmt::format("the output '{}' is not saved: only the host could compute it", output.name)});
  }
}

// For --save-tensors and --save-outputs; nothing without either.
OutputSink saver_of(const Arguments& arguments, const Workload& workload, Outputs& outputs) {
  std::vector<OutputSink> savers;
  if (const std::filesystem::path folder = arguments.tensor_folder; !folder.empty()) {
    savers.push_back(layer_saver(folder, workload, outputs));
    outputs.claim(folder / "workload.yaml");
  }
  if (!arguments.output_folder.empty()) {
    savers.push_back(output_saver(arguments.output_folder, workload, outputs));
    tell_unsaved(workload);
  }
  if (savers.empty()) return {};
  return [savers](const Layer& layer, const Tensor& tensor) {
    for (const OutputSink& save : savers) save(layer, tensor);
  };
}

void save_operands(const std::filesystem::path& folder, const LoadedWorkload& workload,
                   Outputs& outputs) {
  const Node snapshot =
      snapshot_of(workload.document, *workload, tensor_sink(outputs, folder, "operands"));
  outputs.write(folder / "workload.yaml",
                [&](std::ostream& out) { out << workload_text(snapshot); });
}

RunOptions options_of(const Arguments& arguments) {
  RunOptions options;
  if (arguments.no_check) options.mode = RunOptions::Mode::no_check;
  if (arguments.timing_only) options.mode = RunOptions::Mode::timing_only;
  if (arguments.exact) options.most_effort = RunOptions::kAnyEffort;
  return options;
}

Result run_with_timeline(const Simulation& simulation, const RunOptions& options,
                         const std::string& trace, Outputs& outputs) {
  try {
    if (trace.empty()) return simulation.run(options);
    Result result;
    outputs.write(trace, [&](std::ostream& out) { result = simulation.run(options, out); });
    return result;
  } catch (const CheckError&) {
    // After an assertion or a hang there is no report, but the waveform shows why.
    if (options.rtl) outputs.commit_only(options.rtl->waves);
    throw;
  }
}

Result run_with_traces(const Simulation& simulation, const Config& config, RunOptions options,
                       const Arguments& arguments, Outputs& outputs) {
  if (arguments.dram_trace.empty())
    return run_with_timeline(simulation, options, arguments.trace, outputs);
  Result result;
  outputs.write(arguments.dram_trace, [&](std::ostream& out) {
    options.on_dram_access = dram_trace_writer(out, config);
    result = run_with_timeline(simulation, options, arguments.trace, outputs);
  });
  return result;
}

void check_config_can_be_reread(const std::string& name) {
  if (std::error_code error; std::filesystem::is_other(name, error)) {
    throw InputError(fmt::format(
        "{} is no regular file, and --what-if reads the config again for each resource; save it "
        "as a file",
        name));
  }
}

// Also says on standard error what a script that reads only the figures must not miss.
ExitStatus conclude(const Result& result) {
  if (result.extrapolated()) tell_notes({"on " + result.config.name + ", " + result.notes.back()});
  if (!result.failed()) return kDone;
  std::cerr << "packsim: " << printable(describe_failure(result)) << '\n';
  return kCheckFailed;
}

}  // namespace

ExitStatus run_command(Session& session, const Arguments& arguments) {
  keep_the_heap();
  const LoadedWorkload workload = workload_of(session, arguments);
  if (arguments.what_if) check_config_can_be_reread(arguments.config);
  const Config config = config_of(session, arguments.config, arguments);
  Outputs outputs(session.reader().files);
  RunOptions options = options_of(arguments);
  options.keep_timeline = !arguments.html.empty();
  // Before the minutes that the RTL may take to build.
  if (arguments.core) session.check_fits_core(*workload, config);
  if (arguments.rtl || !arguments.vector_folder.empty()) session.check_fits_rtl(*workload, config);
  std::optional<VectorFolder> vectors;
  if (!arguments.vector_folder.empty())
    options.witness = &vectors.emplace(arguments.vector_folder, config, outputs).witness();
  claim_waves(arguments.waves, outputs);
  options.on_output = saver_of(arguments, *workload, outputs);
  claim_reports(session, arguments, outputs);

  std::optional<ProgressBar> bar(std::in_place);
  options.on_progress = bar->sink();
  options.on_progress("mapping", 0);
  const Simulation simulation = session.compile(workload, config);
  if (arguments.rtl || arguments.core) {
    options.on_progress("building the RTL, once for this engine", 0);
    const bool waves = !arguments.waves.empty();
    options.rtl = {.library = session.build_rtl(config, arguments.rtl_folder,
                                                waves ? RtlProbes::waves : RtlProbes::none,
                                                arguments.core ? RtlScope::core : RtlScope::units),
                   .core = arguments.core ? std::make_shared<const Config>(config) : nullptr,
                   .waves = waves ? outputs.stage(arguments.waves) : ""};
  }
  Result result = run_with_traces(simulation, config, options, arguments, outputs);
  if (arguments.what_if) {
    ConfigRequest request{arguments.config, arguments.settings};
    request.settings.push_back("buffers.sram=" + config.sram);  // which the RTL may have chosen
    session.add_what_if(result, workload, request, options.on_progress);
  }
  bar.reset();

  if (vectors) vectors->finish();
  if (!arguments.tensor_folder.empty()) save_operands(arguments.tensor_folder, workload, outputs);
  if (!arguments.program.empty()) {
    outputs.write(arguments.program,
                  [&](std::ostream& out) { simulation.list_program(out, options); });
  }
  write_reports(session, arguments, result, outputs);
  return conclude(result);
}

ExitStatus compare_command(Session& session, const Arguments& arguments) {
  keep_the_heap();
  if (arguments.configs.size() < 2)
    throw InputError("there is nothing to compare; give -c CONFIG twice or more");
  const LoadedWorkload workload = workload_of(session, arguments);
  std::vector<Config> configs;
  configs.reserve(arguments.configs.size());
  for (const std::string& name : arguments.configs)
    configs.push_back(config_of(session, name, arguments));
  Outputs outputs(session.reader().files);
  claim_reports(session, arguments, outputs);

  std::optional<ProgressBar> bar(std::in_place);
  RunOptions options = options_of(arguments);
  options.on_progress = bar->sink();
  const Comparison comparison = session.compare(workload, configs, options);
  bar.reset();

  write_reports(session, arguments, comparison, outputs);
  ExitStatus status = kDone;
  for (const Result& result : comparison.runs()) status = std::max(status, conclude(result));
  return status;
}

ExitStatus count_command(Session& session, const Arguments& arguments) {
  const LoadedWorkload workload = workload_of(session, arguments);
  Outputs outputs(session.reader().files);
  claim_reports(session, arguments, outputs);
  write_reports(session, arguments, *workload, outputs);
  return kDone;
}

}  // namespace packsim
