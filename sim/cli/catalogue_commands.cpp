// `list`, `show` and `schema`.
#include <fmt/format.h>

#include "models/tensor/errors.h"
#include "sim/cli/commands.h"
#include "sim/cli/outputs.h"
#include "sim/cosim/parameters.h"
#include "sim/document/compose.h"
#include "sim/document/spelling.h"
#include "sim/document/yaml.h"
#include "sim/formats/config_file.h"
#include "sim/formats/format.h"
#include "sim/formats/shipped.h"
#include "sim/formats/workload/model_config.h"
#include "sim/report/schemas.h"
#include "sim/report/text_table.h"
#include "sim/system/files.h"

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

fs::path locate_either(const ShippedFiles& files, const std::string& name) {
  if (std::error_code error; fs::exists(name, error) && !fs::is_directory(name, error)) return name;
  std::vector<std::string> all;
  for (const auto& [title, folder] : kShipped) {
    for (const std::string& shipped : files.names(folder)) {
      if (shipped == lower_case(name)) return files.folder() / folder / (shipped + ".yaml");
      all.push_back(shipped);
    }
  }
  if (std::error_code error; fs::is_directory(name, error))
    return files.locate(name, "workloads", "workload");
  throw InputError(fmt::format("'{}' is neither a file nor a shipped name; {}", name,
                               suggest(name, {all.begin(), all.end()})));
}

}  // namespace

ExitStatus list_command(Session& session) {
  const ShippedFiles& files = session.reader().shipped;
  TextTable table("ll");
  for (const auto& [title, folder] : kShipped) {
    table.add({std::string(title) + ":"});
    for (const std::string& name : files.names(folder)) {
      table.add({"  " + name, summary_of(files.folder() / folder / (name + ".yaml"))});
    }
  }
  print([&](std::ostream& out) { table.print(out); });
  return kDone;
}

ExitStatus show_command(Session& session, const Arguments& arguments) {
  ReadContext& reader = session.reader();
  const fs::path path = locate_either(reader.shipped, arguments.name);
  if (format_of(path) == Format::onnx || format_of(path) == Format::topology)
    throw InputError(path.string() + " is no YAML; `packsim import` writes it as that");
  Node document = read_config_document(reader, path);
  const bool workload = document.find("layers") != nullptr || is_model_config(document);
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
    const Config config = session.load_config({path.string(), arguments.settings});
    print([&](std::ostream& out) {
      for (const RtlParameter& parameter : all_rtl_parameters(config))
        out << parameter.option() << '\n';
    });
    return kDone;
  }
  if (workload) {
    document = session.load_workload({document, arguments.parameters}).document;
  } else if (device) {
    read_device(reader, path);
  } else if (technology) {
    read_technology(reader, path);
  } else {
    document = describe(session.load_config({path.string(), arguments.settings}));
  }
  print([&](std::ostream& out) {
    out << (workload ? workload_text(document) : to_yaml(document));
    if (is_config) {
      out << "# Every key is pinned. Remove `ports` and the `*_macros` of `buffers` for them to "
             "follow\n"
             "# a change of the engine.\n";
    }
  });
  return kDone;
}

ExitStatus schema_command(const Arguments& arguments) {
  print([&](std::ostream& out) { write_schema(out, arguments.name); });
  return kDone;
}

}  // namespace packsim
