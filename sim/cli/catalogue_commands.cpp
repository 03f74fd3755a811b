// `list`, `show` and `schema`.
#include <fmt/core.h>

#include "models/tensor/errors.h"
#include "sim/cli/commands.h"
#include "sim/cli/outputs.h"
#include "sim/cosim/encoding.h"
#include "sim/formats/compose.h"
#include "sim/formats/config_file.h"
#include "sim/formats/files.h"
#include "sim/formats/shipped.h"
#include "sim/formats/spelling.h"
#include "sim/formats/workload_file.h"
#include "sim/formats/yaml.h"
#include "sim/report/schemas.h"
#include "sim/report/text_table.h"

namespace packsim {
namespace {

namespace fs = std::filesystem;

// A shipped file opens with a comment that says what it is.
std::string summary_of(const fs::path& path) {
  const std::string text = read_text(path);
  return text.starts_with("# ") ? text.substr(2, text.find('\n') - 2) : "";
}

constexpr std::array<std::pair<const char*, const char*>, 4> kShipped{
    {{"Workloads", "workloads"},
     {"Configs", "configs"},
     {"DRAM devices", "configs/dram"},
     {"Technologies", "configs/technology"}}};

fs::path locate_either(const std::string& name) {
  if (std::error_code error; fs::exists(name, error) && !fs::is_directory(name, error)) return name;
  std::vector<std::string> all;
  for (const auto& [title, folder] : kShipped) {
    for (const std::string& shipped : shipped_names(folder)) {
      if (shipped == lower_case(name)) return data_folder() / folder / (shipped + ".yaml");
      all.push_back(shipped);
    }
  }
  throw InputError(fmt::format("'{}' is neither a file nor a shipped name; {}", name,
                               suggest(name, {all.begin(), all.end()})));
}

}  // namespace

ExitStatus list_command() {
  TextTable table("ll");
  for (const auto& [title, folder] : kShipped) {
    table.add({std::string(title) + ":"});
    for (const std::string& name : shipped_names(folder)) {
      table.add({"  " + name, summary_of(data_folder() / folder / (name + ".yaml"))});
    }
  }
  Outputs().write("-", [&](std::ostream& out) { table.print(out); });
  return kDone;
}

ExitStatus show_command(const Arguments& arguments) {
  const fs::path path = locate_either(arguments.name);
  if (format_of(path) == Format::onnx || format_of(path) == Format::topology)
    throw InputError(path.string() + " is no YAML; `packsim import` writes it as that");
  Node document = read_config_document(path);
  const bool workload = document.find("layers") != nullptr;
  const bool device = document.find("timings") != nullptr;
  const bool technology = document.find("energy_pj") != nullptr;
  const bool is_config = !workload && !device && !technology;
  if (!arguments.settings.empty() && !is_config)
    throw InputError("--set changes a config, but '" + arguments.name +
                     "' is not one; a workload takes --param");
  if (!arguments.parameters.empty() && !workload)
    throw InputError("--param changes a workload, but '" + arguments.name +
                     "' is not one; a config takes --set");
  if (arguments.rtl && !is_config)
    throw InputError("--rtl shows a config's parameters, but '" + arguments.name +
                     "' is not a config");
  if (arguments.rtl) {
    const Config config = load_config(path.string(), arguments.settings);
    Outputs().write("-", [&](std::ostream& out) {
      for (const auto& [name, value, macro] : rtl_parameters(config))
        out << fmt::format("-{}{}={}\n", macro ? 'D' : 'G', name, value);
    });
    return kDone;
  }
  if (workload) {
    document = resolve_parameters(std::move(document), arguments.parameters);
    build_workload(document);

  } else if (device) {
    load_device(path);
  } else if (technology) {
    load_technology(path);
  } else {
    document = describe(load_config(path.string(), arguments.settings));
  }
  Outputs().write("-", [&](std::ostream& out) {
    out << (workload ? workload_text(document) : to_yaml(document));
    if (is_config)
      out << "# Every key is pinned. Remove `ports` for them to follow a change of the engine.\n";
  });
  return kDone;
}

ExitStatus schema_command(const Arguments& arguments) {
  Outputs().write("-", [&](std::ostream& out) { write_schema(out, arguments.name); });
  return kDone;
}

}  // namespace packsim
