// The command line: arguments in, an exit status out.
#include <CLI/CLI.hpp>
#include <csignal>
#include <iostream>

#include "models/tensor/errors.h"
#include "sim/cli/commands.h"
#include "sim/document/spelling.h"

namespace packsim {
namespace {

constexpr const char* kExamples = R"(Examples:
  packsim run resnet50
  packsim run encoder --param lengths=mnli --param batch=64 --json report.json
  packsim run article -c tiny --rtl
  packsim run article -c tiny --rtl-core
  packsim compile article -c tiny -o image
  packsim run resnet18 --timing-only --set engine.lanes=8 --set dram.model=hbm2
  packsim compare resnet18 -c pack2304 -c matrix48 -c pack576w
  packsim sweep study.yaml -o study
  packsim verify -c tiny --seeds 100
  packsim run model.onnx --param batch=1
  packsim run topology.csv -c scale.cfg --timing-only
  packsim count my_network.yaml

Exit status: 0 done; 1 a check failed; 2 bad input; 3 the environment failed;
4 an internal error.)";

template <class Target>
CLI::Option* option(CLI::App& command, const std::string& name, const std::string& value,
                    Target& target, const std::string& help) {
  const CLI::Validator not_empty(
      [](const std::string& text) { return text.empty() ? "must not be empty" : ""; }, "");
  return command.add_option(name, target, help)
      ->type_name(value)
      ->allow_extra_args(false)
      ->check(not_empty);
}

void add_config(CLI::App& command, Arguments& a) {
  option(command, "-c,--config", "CONFIG", a.config, "A YAML file, or a shipped name")
      ->capture_default_str();
}

void add_settings(CLI::App& command, Arguments& a) {
  option(command, "--set", "KEY=VALUE", a.settings,
         "Change a config key, such as engine.array=[4,4]; repeatable");
}
void add_parameters(CLI::App& command, Arguments& a) {
  option(command, "--param", "NAME=VALUE", a.parameters,
         "Set a parameter of the workload; repeatable");
}

void add_import_options(CLI::App& command, Arguments& a) {
  add_parameters(command, a);
  option(command, "--input", "NAME=FILE", a.inputs,
         "Give an input of an ONNX model, from .npy or .pb; repeatable");
  option(command, "--shape", "INPUT=SIZES", a.shapes,
         "Set the shape of an ONNX model's input, such as x=1,3,224,224; repeatable");
  command.add_flag("--skip-unsupported", a.skip_unsupported,
                   "Leave out the ONNX operators that packsim cannot run");
}

void add_workload_choice(CLI::App& command, Arguments& a) {
  option(command, "workload", "WORKLOAD", a.name,
         "A shipped name, or a YAML, ONNX or SCALE-Sim file")
      ->required();
  add_import_options(command, a);
  option(command, "--layers", "A,B", a.layers, "Only these layers, on generated inputs");
}

void add_workload_options(CLI::App& command, Arguments& a) {
  add_workload_choice(command, a);
  option(command, "--json", "FILE", a.json, "Write the report as JSON; - is standard output");
  option(command, "--csv", "FILE", a.csv, "Write the report as CSV; - is standard output");
}

void add_html(CLI::App& command, Arguments& a) {
  option(command, "--html", "FILE", a.html,
         "Write the report as one HTML page; - is standard output");
}

// Returns the option --timing-only.
CLI::Option* add_simulation_options(CLI::App& command, Arguments& a) {
  add_settings(command, a);
  add_html(command, a);
  command.add_flag("--no-check", a.no_check, "Compute the values, but skip the golden model");
  command.add_flag("--exact", a.exact,
                   "Never extrapolate a timing-only run, however large the workload");
  return command.add_flag("--timing-only", a.timing_only,
                          "Compute no values; the cycles are the same");
}

void refuse_unknown_command(const CLI::App& app, const std::string& word) {
  std::vector<std::string_view> names;
  for (const CLI::App* command : app.get_subcommands({})) names.emplace_back(command->get_name());
  if (word.starts_with('-') || std::find(names.begin(), names.end(), word) != names.end()) return;
  throw InputError("there is no command '" + word + "'; " + suggest(word, names));
}

void add_run_options(CLI::App& run, Arguments& a) {
  add_workload_options(run, a);
  add_config(run, a);
  auto* timing_only = add_simulation_options(run, a);
  run.add_flag("--what-if", a.what_if,
               "Also time the workload with each resource doubled, and say what that costs");
  auto* rtl = run.add_flag("--rtl", a.rtl,
                           "Run the Verilated RTL in place of the units that it implements");
  auto* core =
      run.add_flag("--rtl-core", a.core, "Run the whole core in RTL, from a program in memory")
          ->excludes(rtl);
  option(run, "--rtl-dir", "DIR", a.rtl_folder,
         "Take the RTL from this copy of rtl/; with --rtl or --rtl-core");
  option(run, "--waves", "FILE", a.waves,
         "Write the RTL's waveform, as FST; with --rtl or --rtl-core");
  run.callback([&a] {
    if (a.rtl || a.core || (a.rtl_folder.empty() && a.waves.empty())) return;
    throw CLI::RequiresError(a.waves.empty() ? "--rtl-dir" : "--waves", "--rtl or --rtl-core");
  });
  option(run, "--vectors", "DIR", a.vector_folder,
         "Write the RTL's stimulus and expected results, as hex files")
      ->excludes(timing_only)
      ->excludes(core);
  option(run, "--trace", "FILE", a.trace, "Write the timeline for Perfetto; - is standard output");
  option(run, "--dram-trace", "FILE", a.dram_trace,
         "Write every request to DRAM, as DRAMsim3 reads them; - is standard output");
  option(run, "--program", "FILE", a.program, "List the commands; - is standard output");
  option(run, "--save-tensors", "DIR", a.tensor_folder,
         "Write each layer's output as DIR/<layer>.npy")
      ->excludes(timing_only);
  option(run, "--save-outputs", "DIR", a.output_folder,
         "Write each output of the workload as DIR/<name>.npy, in its own shape and type")
      ->excludes(timing_only);
}

void add_compile_options(CLI::App& compile, Arguments& a) {
  add_workload_choice(compile, a);
  add_config(compile, a);
  add_settings(compile, a);
  option(compile, "-o,--output", "DIR", a.output, "For memory.bin, manifest.json and expected/")
      ->required();
  option(compile, "--program", "FILE", a.program,
         "List the program's records; - is standard output");
}

void add_jobs(CLI::App& command, Arguments& a) {
  option(command, "-j,--jobs", "N", a.jobs, "Processes at once; by default one for each core")
      ->check(CLI::Range(1, 4096).description(""));
}

void add_sweep_options(CLI::App& sweep, Arguments& a) {
  option(sweep, "file", "FILE", a.name, "The design space, in YAML")->required();
  option(sweep, "-o,--output", "DIR", a.output,
         "For results.csv and report.html; a sweep goes on from what is there")
      ->required();
  add_jobs(sweep, a);
  add_html(sweep, a);
  sweep.add_flag("--check-front", a.check_front,
                 "Also run the Pareto front with values and the golden model");
  auto* slurm = sweep.add_flag("--slurm", a.slurm, "Run the points as a Slurm job array");
  option(sweep, "--slurm-tasks", "N", a.slurm_tasks, "The most tasks of the array")
      ->capture_default_str()
      ->check(CLI::Range(1, 1000000).description(""))
      ->needs(slurm);
  sweep.add_option("sbatch_options", a.sbatch, "After --: passed on to sbatch")
      ->type_name("")
      ->needs(slurm);
  option(sweep, "--task", "FILE", a.task, "What a task of the array is given")->group("");
}

void add_verify_options(CLI::App& verify, Arguments& a) {
  option(verify, "-c,--config", "CONFIG", a.configs, "A YAML file, or a shipped name; repeatable");
  add_settings(verify, a);
  verify.add_flag("--core", a.core, "Test the whole core, behind its AXI ports");
  option(verify, "--seeds", "N", a.seeds, "How many seeds")
      ->capture_default_str()
      ->check(CLI::Range(1L, 1L << 30).description(""));
  option(verify, "--first-seed", "S", a.first_seed, "The first of them")
      ->capture_default_str()
      ->check(CLI::Range(0L, 1L << 60).description(""));
  add_jobs(verify, a);
  option(verify, "--rtl-dir", "DIR", a.rtl_folder, "Take the RTL from this copy of rtl/");
  option(verify, "--workload", "FILE", a.name, "Run this in the place of each seed's own workload");
  option(verify, "--waves", "FILE", a.waves,
         "The FST waveform of the first failure, or else of the first seed");
  option(verify, "--failures", "DIR", a.failure_folder, "Where a failure's files go")
      ->capture_default_str();
  verify.add_flag("--coverage", a.coverage, "Also measure line and toggle coverage; slow");
  verify.add_flag("--fail-fast", a.fail_fast,
                  "Stop at the first failure, and leave no files of it unless --waves asks");
  option(verify, "--junit", "FILE", a.junit, "Write the report as JUnit XML; - is standard output");
  option(verify, "--json", "FILE", a.json, "Write the report as JSON; - is standard output");
}

ExitStatus dispatch(int argc, char** argv) {
  Arguments arguments{.config = kDefaultConfig};
  CLI::App app(
      "packsim simulates a tensor-pack systolic accelerator: exact values, explained cycles.",
      "packsim");
  app.set_version_flag("--version", "packsim " PACKSIM_VERSION);
  app.require_subcommand(0, 1);
  CLI::App* run =
      app.add_subcommand("run", "Simulate a workload and check it against the golden model");
  CLI::App* count =
      app.add_subcommand("count", "Shapes, MACs and bytes of each layer, with no hardware");
  CLI::App* compare =
      app.add_subcommand("compare", "Configs side by side on one workload, and why they differ");
  CLI::App* sweep =
      app.add_subcommand("sweep", "Explore a design space, and find its Pareto front");
  CLI::App* verify = app.add_subcommand("verify", "The RTL regression: directed and random tests");
  CLI::App* compile =
      app.add_subcommand("compile", "A workload as a memory image for the whole core");
  CLI::App* import =
      app.add_subcommand("import", "An ONNX model or a SCALE-Sim file as YAML to edit");
  CLI::App* schema = app.add_subcommand("schema", "The JSON Schema of a kind of file, for editors");
  CLI::App* list =
      app.add_subcommand("list", "The shipped workloads, configs, DRAM devices and technologies");
  CLI::App* show = app.add_subcommand("show", "A workload or config, resolved, as YAML");
  // The Python package's command takes this one before it starts the program.
  CLI::App* generate = app.add_subcommand("generate", "Text from a trained language model");
  generate->allow_extras()->set_help_flag();
  app.footer(kExamples);
  add_run_options(*run, arguments);
  add_compile_options(*compile, arguments);
  add_workload_options(*count, arguments);
  add_workload_options(*compare, arguments);
  option(*compare, "-c,--config", "CONFIG", arguments.configs,
         "Twice or more; ratios are to the first");
  add_simulation_options(*compare, arguments);
  option(*show, "name", "NAME", arguments.name, "A YAML file, or a shipped name")->required();
  add_settings(*show, arguments);
  add_parameters(*show, arguments);
  show->add_flag("--rtl", arguments.rtl, "A config's RTL parameters, as options of Verilator");
  option(*import, "file", "FILE", arguments.name, "A .onnx, .csv or .cfg file")->required();
  option(*import, "-o,--output", "OUT.yaml", arguments.output,
         "The workload or config; - is standard output")
      ->required();
  add_import_options(*import, arguments);
  option(*schema, "kind", "KIND", arguments.name, "Of file")
      ->required()
      ->check(CLI::IsMember({"workload", "config", "sweep"}));
  add_sweep_options(*sweep, arguments);
  add_verify_options(*verify, arguments);
  if (argc > 1) refuse_unknown_command(app, argv[1]);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? kDone : kBadInput;
  }
  Session session({.names = sweep->parsed() ? sweep_names() : flag_names()});
  if (run->parsed()) return run_command(session, arguments);
  if (compile->parsed()) return compile_command(session, arguments);
  if (count->parsed()) return count_command(session, arguments);
  if (compare->parsed()) return compare_command(session, arguments);
  if (sweep->parsed()) return sweep_command(session, arguments);
  if (verify->parsed()) return verify_command(session, arguments);
  if (import->parsed()) return import_command(session, arguments);
  if (schema->parsed()) return schema_command(arguments);
  if (list->parsed()) return list_command(session);
  if (show->parsed()) return show_command(session, arguments);
  if (generate->parsed()) {
    throw EnvironmentError(
        "generate needs PyTorch, and so the command of the Python package; install "
        "packsim[transformers] with pip, or in a checkout use scripts/run.sh generate");
  }
  std::cerr << app.help();
  return kBadInput;
}

}  // namespace
}  // namespace packsim

int main(int argc, char** argv) {
  using namespace packsim;
  std::signal(SIGXFSZ, SIG_IGN);  // a file size limit is then an error like a full disk
  return status_of([&] { return dispatch(argc, argv); }, std::cerr);
}
