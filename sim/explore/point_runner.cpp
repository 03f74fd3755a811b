#include "sim/explore/point_runner.h"

#include <fmt/core.h>

#include "models/tensor/errors.h"
#include "sim/arch/keys.h"
#include "sim/formats/config_file.h"
#include "sim/formats/files.h"
#include "sim/formats/workload_file.h"
#include "sim/formats/yaml.h"
#include "sim/run/run.h"

namespace packsim {
namespace {

constexpr std::size_t kMostRecentWorkloads = 16;

// Its text, and what it took from other files.
std::uint64_t digest_of(const Node& document, const Workload& workload) {
  RandomStream hash = RandomStream().branch(to_yaml(document));
  for (const Operand& operand : workload.operands) {
    if (operand.file)
      hash = hash.branch({reinterpret_cast<const char*>(operand.file->data()),
                          static_cast<std::size_t>(operand.file->byte_count())});
    hash = hash.branch(fmt::format("{} {} {}", to_text(operand.shape),
                                   name_of(operand.quantization.type), operand.quantization.scale))
               .branch(operand.filter_scales.size());
    for (const double scale : operand.filter_scales) hash = hash.branch(fmt::format("{}", scale));
  }
  return hash.word(0);
}

std::string all_values(Config config) {
  std::string text = to_yaml(describe(config));
  for (const std::vector<Key>& table : {keys_of(config.dram.device), keys_of(config.technology)})
    text += to_yaml(describe(table));
  return text;
}

PointResult measure(const Workload& workload, const Config& config, bool check, bool exact) {
  try {
    const Result result =
        run(compile(workload, config),
            {.mode = check ? RunOptions::Mode::check : RunOptions::Mode::timing_only,
             .most_effort = exact ? RunOptions::kAnyEffort : RunOptions::kUsualEffort});
    return {Measures::of(result), result.mismatch ? describe_mismatch(result) : ""};
  } catch (const InputError& error) {
    // Whether the values fit depends on the host.
    return {.problem = std::string("illegal: ") + error.what(), .final = !check};
  }
}

}  // namespace

PointRunner::PointRunner(const Sweep& sweep, const PointStore& store, int jobs)
    : sweep_(sweep),
      store_(store),
      workers_(jobs),
      program_(RandomStream().branch(read_bytes("/proc/self/exe")).word(0)) {}

const PointRunner::Loaded& PointRunner::load(Index point, std::size_t workload) {
  const std::pair name(workload, sweep_.parameters(point, workload));
  if (const auto found = recent_.find(name); found != recent_.end()) return found->second;
  if (recent_.size() == kMostRecentWorkloads) recent_.clear();
  const Node document = read_workload({sweep_.workloads[workload].argument, name.second});
  Loaded loaded{build_workload(document), 0};
  loaded.digest = digest_of(document, loaded.workload);
  return recent_[name] = std::move(loaded);
}

PointRunner::Inputs PointRunner::inputs_of(Index point, std::size_t workload, bool check) {
  try {
    Config config = load_config(sweep_.config, sweep_.settings(point));
    const Loaded& loaded = load(point, workload);
    const RandomStream hash =
        RandomStream(program_).branch(loaded.digest).branch(all_values(config));
    return {hash.word((check ? 1 : 0) + (sweep_.exact ? 2 : 0)), &loaded.workload,
            std::move(config)};
  } catch (const InputError& error) {
    return {.key = RandomStream().branch(error.what()).word(0),
            .workload = nullptr,
            .problem = std::string("illegal: ") + error.what()};
  }
}

bool PointRunner::has(Index point, std::size_t workload) {
  const Inputs inputs = inputs_of(point, workload, false);
  const std::optional<PointResult> known = store_.find(inputs.key);
  return inputs.workload == nullptr || (known && (known->final || !retries_));
}

PointKey PointRunner::start(Index point, std::size_t workload, bool check) {
  const Inputs inputs = inputs_of(point, workload, check);
  const PointKey key = inputs.key;
  if (const std::optional<PointResult> known = store_.find(key);
      known && (known->final || (!retries_ && !check)))
    return key;
  if (inputs.workload == nullptr) {
    store_.keep(key, {.problem = inputs.problem});
    return key;
  }
  ++runs_;
  workers_.submit(
      [&] { return measure(*inputs.workload, inputs.config, check, sweep_.exact).text(); },
      [this, key](const Answer& answer) {
        store_.keep(
            key, PointResult::parse(answer.text)
                     .value_or(PointResult{.problem = "crashed: " + answer.death, .final = false}));
      });
  return key;
}

}  // namespace packsim
