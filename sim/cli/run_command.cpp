// The commands that take a workload: `run`, `count` and `compare`.
#include <fmt/core.h>

#include <iostream>
#include <sstream>

#include "models/tensor/errors.h"
#include "models/workload/selection.h"
#include "sim/cli/commands.h"
#include "sim/cli/outputs.h"
#include "sim/cli/progress_bar.h"
#include "sim/cli/rtl_options.h"
#include "sim/cli/tensor_files.h"
#include "sim/formats/config_file.h"
#include "sim/formats/snapshot.h"
#include "sim/formats/spelling.h"
#include "sim/formats/workload_file.h"
#include "sim/report/html.h"
#include "sim/report/reports.h"
#include "sim/report/text_table.h"
#include "sim/report/trace.h"
#include "sim/run/host_memory.h"
#include "sim/run/rtl_limits.h"
#include "sim/run/run.h"

namespace packsim {
namespace {

// Each list is split at its commas, unless it is one layer's name as it stands.
Workload only_layers(const Workload& workload, const std::vector<std::string>& lists) {
  std::vector<std::string_view> names;
  for (const Layer& layer : workload.layers) names.emplace_back(layer.name);
  const auto index_of = [&](const std::string& name) -> std::size_t {
    return std::find(names.begin(), names.end(), name) - names.begin();
  };
  std::vector<std::size_t> chosen;
  for (const std::string& list : lists) {
    const char separator = index_of(list) < names.size() ? '\0' : ',';
    std::istringstream stream(list);
    for (std::string name; std::getline(stream, name, separator);) {
      if (index_of(name) == names.size()) name.erase(0, name.find_first_not_of(' '));
      if (index_of(name) == names.size()) {
        throw InputError(fmt::format("--layers: {} has no layer '{}'; {}", workload.name, name,
                                     suggest(name, names)));
      }
      chosen.push_back(index_of(name));
    }
  }
  return select_layers(workload, chosen);
}

// What a command works on, and where that came from.
struct Subject {
  Node document;
  Workload whole;
  std::optional<Workload> part;

  explicit Subject(const Arguments& arguments)
      : document(read_workload(arguments.request())), whole(build_workload(document)) {
    if (!arguments.layers.empty()) part = only_layers(whole, arguments.layers);
    if (arguments.tensor_folder.empty()) document = {};
    tell_notes(notes_of(whole));
  }
  const Workload& workload() const { return part ? *part : whole; }
};

Config config_of(const std::string& name, const Arguments& arguments) {
  Config config = load_config(name, arguments.settings);
  tell_notes(config.notes);
  return config;
}

void claim_reports(const Arguments& arguments, Outputs& outputs) {
  if (!arguments.html.empty()) check_html_files();
  for (const std::string& path :
       {arguments.json, arguments.csv, arguments.html, arguments.trace, arguments.program}) {
    if (!path.empty()) outputs.claim(path);
  }
}

template <class Found>
void write_reports(const Arguments& arguments, const Found& subject, Outputs& outputs) {
  if (!arguments.json.empty())
    outputs.write(arguments.json, [&](std::ostream& out) { write_json(out, subject); });
  if (!arguments.csv.empty())
    outputs.write(arguments.csv, [&](std::ostream& out) { write_csv(out, subject); });
  outputs.commit();
  if (!outputs.has_standard_output())
    outputs.write("-", [&](std::ostream& out) { write_table(out, subject); });
}

OutputSink tensor_saver(const std::filesystem::path& folder, const Subject& subject,
                        Outputs& outputs) {
  const auto path_of = [folder](const Layer& layer) {
    return (folder / (file_name_of(layer.name) + ".npy")).string();
  };
  outputs.claim_folder(folder);
  for (const Layer& layer : subject.workload().layers) outputs.claim(path_of(layer));
  outputs.claim(folder / "workload.yaml");
  return [path_of, &outputs](const Layer& layer, const Tensor& tensor) {
    write_tensor(outputs, path_of(layer), tensor);
  };
}

void save_operands(const std::filesystem::path& folder, const Subject& subject, Outputs& outputs) {
  const Node snapshot = snapshot_of(subject.document, subject.whole, subject.workload(),
                                    tensor_sink(outputs, folder, "operands"));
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

// After an assertion or a hang there is no report, but the waveform shows why.
Result run_keeping_waves(const Plan& plan, const RunOptions& options, Outputs& outputs) {
  try {
    return run(plan, options);
  } catch (const CheckError&) {
    if (options.rtl) outputs.commit_only(options.rtl->waves);
    throw;
  }
}

Result run_with_trace(const Plan& plan, RunOptions options, const std::string& path,
                      Outputs& outputs) {
  Result result;
  outputs.write(path, [&](std::ostream& out) {
    TraceWriter trace(out, plan.workload(), plan.config());
    options.on_span = [&, also = options.on_span](const Span& span) {
      trace.add(span);
      if (also) also(span);
    };
    result = run_keeping_waves(plan, options, outputs);
    trace.finish();
  });
  return result;
}

// Also says on standard error what a script that reads only the figures must not miss.
ExitStatus conclude(const Result& result) {
  if (result.extrapolated()) tell_notes({"on " + result.config.name + ", " + result.notes.back()});
  if (!result.mismatch) return kDone;
  std::cerr << printable(fmt::format("packsim: {} differs from the golden model: {}",
                                     result.config.name, describe_mismatch(result)))
            << '\n';
  return kCheckFailed;
}

}  // namespace

void tell_notes(const std::vector<std::string>& notes) {
  for (const std::string& note : notes)
    std::cerr << "packsim: warning: " << printable(note) << '\n';
}

ExitStatus run_command(const Arguments& arguments) {
  keep_the_heap();
  const Subject subject(arguments);
  const Workload& workload = subject.workload();
  const Config config = config_of(arguments.config, arguments);
  Outputs outputs;
  RunOptions options = options_of(arguments);
  if (arguments.rtl || !arguments.vector_folder.empty()) check_fits_rtl(workload);
  std::optional<VectorFolder> vectors;
  if (!arguments.vector_folder.empty())
    options.witness = &vectors.emplace(arguments.vector_folder, config, outputs).witness();
  claim_waves(arguments.waves, outputs);
  if (!arguments.tensor_folder.empty())
    options.on_output = tensor_saver(arguments.tensor_folder, subject, outputs);
  claim_reports(arguments, outputs);

  std::optional<ProgressBar> bar(std::in_place);
  options.on_progress = [&](const std::string& what, double share) {
    bar.value().update(what, share);
  };
  options.on_progress("mapping", 0);
  const Plan plan = compile(workload, config);
  if (arguments.rtl) {
    options.on_progress("building the RTL, once for this engine", 0);
    const bool waves = !arguments.waves.empty();
    options.rtl = {.library = verilate(config, rtl_sources(arguments),
                                       waves ? RtlProbes::waves : RtlProbes::none),
                   .waves = waves ? outputs.stage(arguments.waves) : ""};
  }
  TimelineExcerpt excerpt(workload.steps.size());
  if (!arguments.html.empty()) options.on_span = [&](const Span& span) { excerpt.add(span); };
  const Result result = arguments.trace.empty()
                            ? run_keeping_waves(plan, options, outputs)
                            : run_with_trace(plan, options, arguments.trace, outputs);
  bar.reset();
  if (vectors) vectors->finish();
  if (!arguments.tensor_folder.empty()) save_operands(arguments.tensor_folder, subject, outputs);

  if (!arguments.html.empty())
    outputs.write(arguments.html, [&](std::ostream& out) { write_html(out, result, excerpt); });
  if (!arguments.program.empty())
    outputs.write(arguments.program,
                  [&](std::ostream& out) { write_program(out, plan, sample_for(plan, options)); });
  write_reports(arguments, result, outputs);
  return conclude(result);
}

ExitStatus compare_command(const Arguments& arguments) {
  keep_the_heap();
  if (arguments.configs.size() < 2)
    throw InputError("there is nothing to compare; give -c CONFIG twice or more");
  const Subject subject(arguments);
  const Workload& workload = subject.workload();
  std::vector<Config> configs;
  configs.reserve(arguments.configs.size());
  for (const std::string& name : arguments.configs) configs.push_back(config_of(name, arguments));
  Outputs outputs;
  claim_reports(arguments, outputs);

  std::vector<Result> runs;
  for (ProgressBar bar; const Config& config : configs) {
    RunOptions options = options_of(arguments);
    options.on_progress = [&](const std::string& what, double share) {
      bar.update(config.name + ": " + what,
                 (static_cast<double>(runs.size()) + share) / static_cast<double>(configs.size()));
    };
    runs.push_back(run(compile(workload, config), options));
  }
  const Comparison comparison(std::move(runs));
  if (!arguments.html.empty())
    outputs.write(arguments.html, [&](std::ostream& out) { write_html(out, comparison); });
  write_reports(arguments, comparison, outputs);
  ExitStatus status = kDone;
  for (const Result& result : comparison.runs()) status = std::max(status, conclude(result));
  return status;
}

ExitStatus count_command(const Arguments& arguments) {
  const Subject subject(arguments);
  const Workload& workload = subject.workload();
  Outputs outputs;
  claim_reports(arguments, outputs);
  write_reports(arguments, workload, outputs);
  return kDone;
}

}  // namespace packsim
