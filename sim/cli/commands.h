// What each command does, once its arguments are parsed. Each returns the exit status, or throws.
#pragma once

#include <string>
#include <vector>

#include "sim/api/flag_names.h"
#include "sim/api/session.h"
#include "sim/cli/failures.h"

namespace packsim {

// An empty text is an option that was not given.
struct Arguments {
  std::string name;  // of the workload; for `show`, also of a config
  std::string config;
  std::vector<std::string> configs;  // to compare
  std::vector<std::string> settings;
  std::vector<std::string> parameters;
  std::vector<std::string> inputs;
  std::vector<std::string> shapes;
  bool skip_unsupported = false;
  std::vector<std::string> layers;
  bool no_check = false;
  bool timing_only = false;
  bool exact = false;
  bool what_if = false;
  bool rtl = false;
  bool core = false;  // `run --rtl-core`, or `verify --core`
  std::string rtl_folder;
  std::string json;
  std::string csv;
  std::string html;
  std::string trace;
  std::string dram_trace;
  std::string program;
  std::string tensor_folder;
  std::string output_folder;
  std::string waves;
  std::string vector_folder;
  int jobs = 0;  // 0 for one on each core

  // Of `sweep`.
  std::string output;
  bool check_front = false;
  bool slurm = false;
  std::vector<std::string> sbatch;
  long slurm_tasks = 16;
  std::string task;

  // Of `verify`.
  long seeds = 20;
  long first_seed = 1;
  bool coverage = false;
  bool fail_fast = false;
  std::string junit;
  std::string failure_folder = "packsim-failures";

  WorkloadRequest request() const {
    return {.source = name,
            .parameters = parameters,
            .inputs = inputs,
            .shapes = shapes,
            .skip_unsupported = skip_unsupported,
            .layers = layers};
  }
};

// On standard error.
void tell_notes(const std::vector<std::string>& notes);

ExitStatus import_command(Session& session, const Arguments& arguments);
ExitStatus schema_command(const Arguments& arguments);
ExitStatus run_command(Session& session, const Arguments& arguments);
ExitStatus compile_command(Session& session, const Arguments& arguments);
ExitStatus count_command(Session& session, const Arguments& arguments);
ExitStatus compare_command(Session& session, const Arguments& arguments);
ExitStatus sweep_command(Session& session, const Arguments& arguments);
ExitStatus verify_command(Session& session, const Arguments& arguments);
ExitStatus list_command(Session& session);
ExitStatus show_command(Session& session, const Arguments& arguments);

}  // namespace packsim
