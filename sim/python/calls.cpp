#include "sim/python/calls.h"

#include <sstream>

#include "models/tensor/interruption.h"
#include "sim/api/flag_names.h"

namespace packsim::python {
namespace {

using Arrays = std::map<std::string, OutputArray>;

// `work` gets the sink for its progress, and must touch no Python object.
template <class Work>
auto unlocked(nb::handle tick, Work work) {
  std::string doing = "loading";
  double done = 0;
  const Interruptible interruptible([&] {
    const nb::gil_scoped_acquire locked;
    tick(python_text(doing), done);
  });
  const nb::gil_scoped_release released;
  return work([&](const std::string& what, double share) {
    doing = what;
    done = std::clamp(share, done, 1.0);
    interruption_point();
  });
}

template <class Found>
Findings findings_of(const Session& session, Found found) {
  return {[session, found = std::make_shared<const Found>(std::move(found))](
              std::ostream& out, ReportFormat format) { session.report(out, format, *found); }};
}

bool flag(nb::handle options, const char* name) { return nb::cast<bool>(options.attr(name)); }

RunOptions options_of(nb::handle options) {
  const std::map<std::string, RunOptions::Mode> modes{
      {"check", RunOptions::Mode::check},
      {"no_check", RunOptions::Mode::no_check},
      {"timing_only", RunOptions::Mode::timing_only}};
  return {
      .mode = modes.at(text_of(options.attr("mode"))),
      .most_effort = flag(options, "exact") ? RunOptions::kAnyEffort : RunOptions::kUsualEffort};
}

OutputSink sink_into(Arrays& outputs, const Workload& workload) {
  return output_array_sink(workload, [&outputs](const Output& output, OutputArray array) {
    outputs[output.name] = std::move(array);
  });
}

Shape integers_of(nb::handle list) {
  Shape all;
  for (const nb::handle item : list) all.push_back(nb::cast<Index>(item));
  return all;
}

// As --save-tensors would write them.
Arrays take_layers_arrays(Result& result) {
  Arrays arrays;
  while (!result.outputs.empty()) {
    const auto entry = result.outputs.extract(result.outputs.begin());
    arrays[entry.key()] = stored_array(entry.mapped());
  }
  return arrays;
}

void add_verdict(const Result& result, Findings& findings) {
  findings.notes.extend(python_texts(result.config.notes));
  findings.notes.extend(python_texts(result.notes));
  if (result.failed()) findings.failure = python_text(describe_failure(result));
}

// The columns of results.csv, with every metric.
nb::dict python_row(const Sweep& sweep, const SweepRow& row) {
  nb::dict fields;
  fields["workload"] = python_text(row.workload);
  for (std::size_t i = 0; i < sweep.axes.size(); ++i)
    fields[python_text(sweep.axes[i].key)] = python_text(row.values[i]);
  fields["status"] = python_text(row.status);
  for (const Metric& metric : metrics()) {
    nb::object value = nb::none();
    if (row.measures && metric.count != nullptr) value = nb::cast((*row.measures).*metric.count);
    if (row.measures && metric.count == nullptr) value = nb::cast(metric.of(*row.measures));
    fields[metric.name] = value;
  }
  fields["pareto"] = row.pareto;
  fields["check"] = python_text(row.check);
  fields["extrapolated"] = row.extrapolated();
  fields["values"] = python_text(row.fidelity ? name_of(*row.fidelity) : "");
  fields["notes"] = python_texts(row.notes);
  fields["set"] = python_texts(sweep.settings(row.point));
  const auto own = std::ranges::find(sweep.workloads, row.workload, &SweepWorkload::name);
  fields["params"] = own == sweep.workloads.end()
                         ? nb::list()
                         : python_texts(sweep.parameters(row.point, own - sweep.workloads.begin()));
  return fields;
}

}  // namespace

Steps::Steps(Session session, nb::handle workload, nb::handle config, nb::handle capacity)
    : session_(std::move(session)),
      config_(session_.load_config(config_request_of(config))),
      decoding_(session_, workload_request_of(workload), integers_of(capacity)) {}

Findings Steps::run(nb::handle tokens, nb::handle options, nb::handle tick) {
  std::vector<Shape> fresh;
  for (const nb::handle own : tokens) fresh.push_back(integers_of(own));
  RunOptions how = options_of(options);
  Arrays outputs;
  const Result result = unlocked(tick, [&](const ProgressSink& progress) {
    const LoadedWorkload step = decoding_.next(fresh);
    how.on_progress = progress;
    how.on_output = sink_into(outputs, *step);
    return decoding_.run(step, config_, how);
  });
  Findings findings = findings_of(session_, result);
  add_verdict(result, findings);
  findings.outputs = python_arrays(outputs);
  std::ostringstream total;
  Session::report_total(total, result);
  findings.total = python_text(total.view());
  return findings;
}

Steps* Simulator::decoding(nb::handle workload, nb::handle config, nb::handle capacity) const {
  return new Steps(session(flag_names()), workload, config, capacity);  // Python owns it
}

Session Simulator::session(OptionNames names) const {
  return Session({.data_folder = folder_ / "share/packsim",
                  .names = std::move(names),
                  .program = folder_ / "bin/packsim"});
}

Findings Simulator::run(nb::handle workload, nb::handle config, nb::handle options,
                        nb::handle tick) const {
  const WorkloadRequest wanted = workload_request_of(workload);
  const ConfigRequest hardware = config_request_of(config);
  const bool rtl = flag(options, "rtl");
  const bool what_if = flag(options, "what_if");
  RunOptions how = options_of(options);
  how.keep_outputs = flag(options, "tensors");
  how.keep_timeline = true;

  Session api = session(flag_names());
  Arrays outputs;
  Result result = unlocked(tick, [&](const ProgressSink& progress) {
    const LoadedWorkload loaded = api.load_workload(wanted);
    const Config machine = api.load_config(hardware);
    if (rtl) api.check_fits_rtl(*loaded, machine);
    progress("mapping", 0);
    const Simulation simulation = api.compile(loaded, machine);
    if (rtl) {
      progress("building the RTL, once for this engine", 0);
      how.rtl = {.library = api.build_rtl(machine)};
    }
    how.on_progress = progress;
    if (how.mode != RunOptions::Mode::timing_only) how.on_output = sink_into(outputs, *loaded);
    Result found = simulation.run(how);
    if (what_if) api.add_what_if(found, loaded, hardware, progress);
    return found;
  });

  const Arrays tensors = take_layers_arrays(result);
  Findings findings = findings_of(api, result);
  add_verdict(result, findings);
  findings.outputs = python_arrays(outputs);
  findings.tensors = python_arrays(tensors);
  return findings;
}

Findings Simulator::count(nb::handle workload, nb::handle tick) const {
  const WorkloadRequest wanted = workload_request_of(workload);
  Session api = session(flag_names());
  const LoadedWorkload loaded =
      unlocked(tick, [&](const ProgressSink& /*progress*/) { return api.load_workload(wanted); });
  Findings findings = findings_of(api, *loaded);
  findings.notes = python_texts(notes_of(*loaded));
  return findings;
}

Findings Simulator::compare(nb::handle workload, nb::handle configs, nb::handle options,
                            nb::handle tick) const {
  const WorkloadRequest wanted = workload_request_of(workload);
  std::vector<ConfigRequest> hardware;
  for (const nb::handle config : configs) hardware.push_back(config_request_of(config));
  RunOptions how = options_of(options);

  Session api = session(flag_names());
  const Comparison comparison = unlocked(tick, [&](const ProgressSink& progress) {
    const LoadedWorkload loaded = api.load_workload(wanted);
    std::vector<Config> machines;
    machines.reserve(hardware.size());
    for (const ConfigRequest& request : hardware) machines.push_back(api.load_config(request));
    how.on_progress = progress;
    return api.compare(loaded, machines, how);
  });

  Findings findings = findings_of(api, comparison);
  for (const Result& result : comparison.runs()) add_verdict(result, findings);
  return findings;
}

Findings Simulator::sweep(nb::handle request, nb::handle tick) const {
  const NameOrDocument source = source_of(request.attr("source"), "sweep");
  const std::string folder = text_of(request.attr("folder"));
  SweepOptions how{.jobs = nb::cast<int>(request.attr("jobs")),
                   .check_front = flag(request, "check_front")};

  Session api = session(sweep_names());
  Sweep space = api.load_sweep(source);
  const nb::object names = request.attr("names");
  for (SweepWorkload& workload : space.workloads) {
    const nb::str written = python_text(workload.name);
    workload.name = text_of(names.attr("get")(written, written));
  }
  const auto results =
      std::make_shared<const SweepResults>(unlocked(tick, [&](const ProgressSink& progress) {
        how.on_progress = progress;
        return api.sweep(space, api.open_sweep_folder(folder), how);
      }));

  if (results->a_check_had_an_internal_error())
    throw std::logic_error("the check of a point of the front could not be finished");
  Findings findings{
      .write = [=](std::ostream& out, ReportFormat format) { api.report(out, format, *results); },
      .notes = python_texts(results->warnings()),
      .simulations = results->simulations()};
  results->for_each_row([&](const SweepRow& row) { findings.rows.append(python_row(space, row)); });
  if (results->a_check_failed()) findings.failure = nb::str(kFrontFailed);
  return findings;
}

}  // namespace packsim::python
