// `verify`: the RTL regression, and what it leaves of a failure.
#include <fmt/format.h>

#include <iostream>
#include <set>

#include "sim/cli/progress_bar.h"
#include "sim/cli/rtl_options.h"
#include "sim/system/process.h"

#include "sim/cli/commands.h"
#include "sim/document/yaml.h"
#include "sim/report/text_table.h"
#include "sim/verify/reports.h"

namespace packsim {
namespace {

constexpr Index kMostFailuresShown = 10;

std::string replay_of(const Arguments& a, const std::string& config, Index seed,
                      const std::string& workload) {
  std::string command =
      std::string("packsim verify ") + (a.core ? "--core " : "") + "-c " + shell_word(config);
  for (const std::string& setting : a.settings) command += " --set " + shell_word(setting);
  if (!a.rtl_folder.empty()) command += " --rtl-dir " + shell_word(a.rtl_folder);
  command += fmt::format(" --first-seed {} --seeds 1", seed);
  return workload.empty() ? command : command + " --workload " + shell_word(workload);
}

// Leaves a small workload that fails, and its waveform. Returns what to tell of them.
std::string investigate(const Arguments& a, const std::string& config, const Regression& regression,
                        const Verdict& verdict, Outputs& outputs) {
  const std::filesystem::path folder = a.failure_folder;
  const std::string stem =
      folder / fmt::format("{}-seed{}", file_name_of(regression.configs()[verdict.config].name),
                           verdict.seed);
  const std::string waves = a.waves.empty() ? stem + ".fst" : a.waves;
  // A workload that the user gave is replayed as it is.
  const std::string workload = a.name.empty() ? stem + ".yaml" : a.name;
  const Trial trial = a.name.empty() ? regression.shrunk(verdict) : regression.trial_of(verdict);
  if (a.name.empty() || a.waves.empty()) outputs.claim_folder(folder);
  if (a.name.empty())
    outputs.write(workload, [&](std::ostream& out) { out << to_yaml(trial.workload); });
  const std::string failure = regression.record_waves(verdict, trial, outputs.stage(waves));
  return fmt::format("  shrunk:   {}\n            {}\n  waveform: {}\n",
                     printable(failure.empty() ? "it passes with waveforms on" : failure),
                     printable(replay_of(a, config, verdict.seed, workload)), printable(waves));
}

// Each once for a config, though several seeds would run it.
void tell_skipped_tests(const Regression& regression) {
  std::set<std::pair<std::size_t, std::string>> told;
  for (const Verdict& verdict : regression.verdicts()) {
    for (const SkippedTest& test : verdict.skipped) {
      if (!told.emplace(verdict.config, test.name).second) continue;
      std::cerr << printable(fmt::format("SKIPPED on {}, the directed test '{}': {}",
                                         regression.configs()[verdict.config].name, test.name,
                                         test.reason))
                << '\n';
    }
  }
}

}  // namespace

ExitStatus verify_command(Session& session, const Arguments& a) {
  const std::vector<std::string> names =
      a.configs.empty() ? std::vector<std::string>{kDefaultConfig} : a.configs;
  std::vector<Config> configs;
  configs.reserve(names.size());
  for (const std::string& name : names) {
    configs.push_back(config_for_rtl(session, name, a));
    tell_notes(configs.back().notes);
  }
  RegressionOptions options{.rtl_folder = a.rtl_folder,
                            .seeds = {a.first_seed, a.seeds},
                            .jobs = a.jobs > 0 ? a.jobs : host_cores(),
                            .core = a.core,
                            .code_coverage = a.coverage,
                            .stop_at_failure = a.fail_fast};
  if (!a.name.empty()) options.workload = session.load_workload({a.name}).document;
  Outputs outputs(session.reader().files);
  outputs.claim_given({a.json, a.junit});
  claim_waves(a.waves, outputs);

  std::optional<ProgressBar> bar(std::in_place);
  options.on_progress = bar->sink();
  Regression regression(session, std::move(configs), options);
  std::string failures;
  Index failed = 0;
  for (Verdict& verdict : regression.verdicts()) {
    if (verdict.failure.empty()) continue;
    verdict.replay = replay_of(a, names[verdict.config], verdict.seed, a.name);
    if (++failed > kMostFailuresShown) continue;
    failures += fmt::format("FAILED {}\n  replay:   {}\n", printable(verdict.failure),
                            printable(verdict.replay));
    if (failed > 1 || (a.fail_fast && a.waves.empty())) continue;
    options.on_progress("shrinking the first failure", 1);
    failures += investigate(a, names[verdict.config], regression, verdict, outputs);
  }
  if (failed == 0 && !a.waves.empty()) {
    const Verdict& first = regression.verdicts()[0];
    regression.record_waves(first, regression.trial_of(first), outputs.stage(a.waves));
  }
  bar.reset();
  tell_skipped_tests(regression);
  std::cerr << failures;

  if (!a.json.empty())
    outputs.write(a.json, [&](std::ostream& out) { write_json(out, regression); });
  if (!a.junit.empty())
    outputs.write(a.junit, [&](std::ostream& out) { write_junit(out, regression); });
  outputs.commit_with_table([&](std::ostream& out) { write_table(out, regression); });
  if (std::ranges::any_of(regression.verdicts(), &Verdict::internal_error)) return kInternalError;
  return failed == 0 ? kDone : kCheckFailed;
}

}  // namespace packsim
