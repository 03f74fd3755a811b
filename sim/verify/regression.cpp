#include "sim/verify/regression.h"

#include <fmt/format.h>
#include <sys/resource.h>

#include "models/tensor/errors.h"
#include "sim/cosim/parameters.h"
#include "sim/cosim/rtl_model.h"
#include "sim/stream/core_sizes.h"
#include "sim/system/temporary_folder.h"
#include "sim/system/workers.h"
#include "sim/verify/shrink.h"

namespace packsim {
namespace {

// Ends RTL that loops within one cycle, which no count of cycles can.
constexpr rlim_t kMostCpuSeconds = 600;

// The answer is the number of commands, a space, and the failure.
std::string attempt(Session& session, const Trial& trial, const RtlBench& bench) {
  const rlimit limit{kMostCpuSeconds, kMostCpuSeconds};
  setrlimit(RLIMIT_CPU, &limit);
  return std::to_string(rtl_commands(session, trial)) + " " + run_trial(session, trial, bench);
}

void read_answer(const Answer& answer, Verdict& verdict) {
  if (answer.death.empty()) {
    verdict.commands = std::stoll(answer.text);
    verdict.failure = answer.text.substr(answer.text.find(' ') + 1);
  } else {
    verdict.failure = fmt::format("seed {}: the simulation ended: {}", verdict.seed, answer.death);
    verdict.internal_error = answer.internal_error;
  }
}

std::string failure_of(Session& session, const Trial& trial, const RtlBench& bench) {
  Verdict verdict{.seed = static_cast<Index>(trial.seed)};
  Workers one(1);
  one.submit([&] { return attempt(session, trial, bench); },
             [&](const Answer& answer) { read_answer(answer, verdict); });
  one.wait_for_all();
  return verdict.failure;
}

}  // namespace

Regression::Regression(Session& session, std::vector<Config> configs, RegressionOptions options)
    : session_(session), configs_(std::move(configs)), options_(std::move(options)) {
  for (const Config& config : configs_) {
    if (options_.core) check_has_core(config);
    check_has_rtl(config);
  }
  for (std::size_t i = 0; i < configs_.size() && !(options_.stop_at_failure && failed() > 0); ++i)
    run_config(i);
  std::ranges::sort(verdicts_, {}, [](const Verdict& v) { return std::pair(v.config, v.seed); });
}

RtlBench Regression::bench_of(std::size_t config, RtlProbes probes) const {
  return {.library = session_.build_rtl(configs_[config], options_.rtl_folder, probes,
                                        options_.core ? RtlScope::core : RtlScope::units),
          .core = options_.core ? std::make_shared<const Config>(configs_[config]) : nullptr};
}

void Regression::run_config(std::size_t config) {
  const auto progress = [&](const std::string& what) {
    options_.on_progress(configs_[config].name + ": " + what,
                         static_cast<double>(verdicts_.size()) /
                             static_cast<double>(options_.seeds.count * configs_.size()));
  };
  progress("building the RTL");
  benches_.push_back(
      bench_of(config, options_.code_coverage ? RtlProbes::coverage : RtlProbes::none));
  // A library that does not load is the host's failure, and no seed's.
  const RtlModel loads(benches_.back());
  const TemporaryFolder scratch;
  Workers workers(options_.jobs);
  for (Index seed = options_.seeds.first; seed < options_.seeds.end(); ++seed) {
    if (options_.stop_at_failure && failed() > 0) return;
    Verdict verdict{.config = config, .seed = seed};
    const Trial trial = trial_of(verdict);
    verdict.stalled = trial.stalls();
    verdict.skipped = trial.skipped;
    // A user's workload that is not valid is bad input, and no failure of the RTL.
    if (options_.workload) rtl_commands(session_, trial);
    RtlBench bench = benches_.back();
    bench.coverage = scratch.path() / std::to_string(seed);
    workers.submit([&] { return attempt(session_, trial, bench); },
                   [&, verdict, file = bench.coverage](const Answer& answer) {
                     read_answer(answer, verdicts_.emplace_back(verdict));
                     verdicts_.back().seconds = answer.seconds;
                     coverage_.take(file);
                     progress(fmt::format("{} failed", failed()));
                   });
  }
  workers.wait_for_all();
}

Index Regression::failed() const {
  return std::ranges::count_if(verdicts_, [](const Verdict& v) { return !v.failure.empty(); });
}

Trial Regression::trial_of(const Verdict& verdict) const {
  Trial trial = draw_trial(session_, configs_[verdict.config], verdict.seed, options_.core);
  if (options_.workload) {
    trial.workload = *options_.workload;
    trial.skipped.clear();
  }
  return trial;
}

Trial Regression::shrunk(const Verdict& verdict) const {
  Trial trial = trial_of(verdict);
  trial.workload = shrink(trial.workload, [&](const Node& workload) {
    const Trial smaller{trial.seed, trial.config, workload, {}, trial.on_core};
    try {
      rtl_commands(session_, smaller);
    } catch (const InputError&) {
      return false;
    }
    return !failure_of(session_, smaller, benches_[verdict.config]).empty();
  });
  return trial;
}

std::string Regression::record_waves(const Verdict& verdict, const Trial& trial,
                                     const std::filesystem::path& file) const {
  RtlBench bench = bench_of(verdict.config, RtlProbes::waves);
  bench.waves = file;
  return failure_of(session_, trial, bench);
}

}  // namespace packsim
