// `run` and `count`.
#include <fmt/core.h>

#include <iostream>
#include <sstream>

#include "models/tensor/errors.h"
#include "models/workload/selection.h"
#include "sim/cli/commands.h"
#include "sim/cli/outputs.h"
#include "sim/cli/progress_bar.h"
#include "sim/formats/config_file.h"
#include "sim/formats/files.h"
#include "sim/formats/npy.h"
#include "sim/formats/spelling.h"
#include "sim/formats/workload_file.h"
#include "sim/report/reports.h"
#include "sim/report/text_table.h"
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

Workload workload_of(const Arguments& arguments) {
  Workload workload = load_workload(arguments.name, arguments.parameters);
  return arguments.layers.empty() ? std::move(workload) : only_layers(workload, arguments.layers);
}

void claim_reports(const Arguments& arguments, Outputs& outputs) {
  for (const std::string& path : {arguments.json, arguments.csv, arguments.program}) {
    if (!path.empty()) outputs.claim(path);
  }
}

template <class Subject>
void write_reports(const Arguments& arguments, const Subject& subject, Outputs& outputs) {
  if (!arguments.json.empty())
    outputs.write(arguments.json, [&](std::ostream& out) { write_json(out, subject); });
  if (!arguments.csv.empty())
    outputs.write(arguments.csv, [&](std::ostream& out) { write_csv(out, subject); });
  outputs.commit();
  if (!outputs.has_standard_output())
    outputs.write("-", [&](std::ostream& out) { write_table(out, subject); });
}

OutputSink tensor_saver(const std::filesystem::path& folder, const Workload& workload,
                        Outputs& outputs) {
  const auto path_of = [folder](const Layer& layer) {
    return (folder / (file_name_of(layer.name) + ".npy")).string();
  };
  outputs.claim_folder(folder);
  for (const Layer& layer : workload.layers) outputs.claim(path_of(layer));
  return [path_of, &outputs](const Layer& layer, const Tensor& tensor) {
    outputs.write(path_of(layer), [&](std::ostream& out) {
      (out << npy_header(tensor))
          .write(reinterpret_cast<const char*>(tensor.data()), tensor.byte_count());
    });
  };
}

}  // namespace

ExitStatus run_command(const Arguments& arguments) {
  const Workload workload = workload_of(arguments);
  const Config config = load_config(arguments.config, arguments.settings);
  Outputs outputs;
  RunOptions options;
  if (arguments.no_check) options.mode = RunOptions::Mode::no_check;
  if (arguments.timing_only) options.mode = RunOptions::Mode::timing_only;
  if (arguments.rtl) {
    options.rtl = {arguments.rtl_folder.empty() ? data_folder() / "rtl"
                                                : std::filesystem::path(arguments.rtl_folder),
                   data_folder() / "shim"};
  }
  if (!arguments.tensor_folder.empty())
    options.on_output = tensor_saver(arguments.tensor_folder, workload, outputs);
  claim_reports(arguments, outputs);

  std::optional<ProgressBar> bar(std::in_place);
  options.on_progress = [&](const std::string& what, double share) {
    bar.value().update(what, share);
  };
  options.on_progress("mapping", 0);
  const Plan plan = compile(workload, config);
  const Result result = run(plan, options);
  bar.reset();

  if (!arguments.program.empty())
    outputs.write(arguments.program, [&](std::ostream& out) { write_program(out, plan); });
  write_reports(arguments, result, outputs);
  if (!result.mismatch) return kDone;
  std::cerr << "packsim: the hardware differs from the golden model: "
            << printable(describe_mismatch(result)) << '\n';
  return kCheckFailed;
}

ExitStatus count_command(const Arguments& arguments) {
  const Workload workload = workload_of(arguments);
  Outputs outputs;
  claim_reports(arguments, outputs);
  write_reports(arguments, workload, outputs);
  return kDone;
}

}  // namespace packsim
