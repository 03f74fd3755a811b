#include "sim/api/point_runner.h"

#include <fmt/ranges.h>

#include "models/tensor/errors.h"
#include "sim/arch/clock_limit.h"
#include "sim/arch/keys.h"
#include "sim/document/yaml.h"
#include "sim/formats/config_file.h"
#include "sim/system/files.h"

namespace packsim {
namespace {

constexpr std::size_t kMostRecentWorkloads = 16;

// Its text, and what it took from other files.
std::uint64_t digest_of(const LoadedWorkload& workload) {
  Digest digest;
  digest.add(to_yaml(workload.document));
  const auto add_values = [&](const std::shared_ptr<const Tensor>& tensor) {
    if (!tensor) return;
    digest.add({reinterpret_cast<const char*>(tensor->data()),
                static_cast<std::size_t>(tensor->byte_count())});
  };
  for (const Operand& operand : workload->operands) {
    add_values(operand.file);
    if (operand.groups) {
      add_values(operand.groups->multipliers);
      add_values(operand.groups->zero_points);
    }
    digest.add(fmt::format("{} {} {} {}", to_text(operand.shape),
                           name_of(operand.quantization.type), operand.quantization.scale,
                           fmt::join(operand.filter_scales, " ")));
  }
  return digest.value();
}

std::string why_out_of_reach(const Config& config) {
  if (!clock_is_out_of_reach(config)) return "";
  return fmt::format("clock_mhz is above {}, the most that the technology reaches",
                     reachable_clock_mhz(config));
}

std::string all_values(Config config) {
  std::string text = to_yaml(describe(config));
  for (const std::vector<Key>& table : {keys_of(config.dram.device), keys_of(config.technology)})
    text += to_yaml(describe(table));
  return text;
}

}  // namespace

PointRunner::PointRunner(Session& session, const Sweep& sweep, const PointStore& store, int jobs)
    : session_(session), sweep_(sweep), store_(store), workers_(jobs) {
  program_.add(read_bytes(session.program()));
}

const PointRunner::Loaded& PointRunner::load(Index point, std::size_t workload) {
  const std::pair name(workload, sweep_.parameters(point, workload));
  if (const auto found = recent_.find(name); found != recent_.end()) return found->second;
  if (recent_.size() == kMostRecentWorkloads) recent_.clear();
  LoadedWorkload loaded = session_.load_workload(sweep_.request(point, workload));
  const std::uint64_t digest = digest_of(loaded);
  loaded.document = {};
  return recent_[name] = {std::move(loaded), digest};
}

PointRunner::Inputs PointRunner::inputs_of(Index point, std::size_t workload, bool check) {
  try {
    Config config = session_.load_config({sweep_.config, sweep_.settings(point)});
    const Loaded& loaded = load(point, workload);
    Digest key = program_;
    key.add(fmt::format("{} {} {}", loaded.digest, check, sweep_.exact)).add(all_values(config));
    return {key.value(), &loaded.workload, std::move(config)};
  } catch (const InputError& error) {
    return {.key = Digest().add(error.what()).value(),
            .workload = nullptr,
            .problem = std::string("illegal: ") + error.what()};
  }
}

PointResult PointRunner::measure(const Inputs& inputs, bool check) const {
  const RunOptions options{
      .mode = check ? RunOptions::Mode::check : RunOptions::Mode::timing_only,
      .most_effort = sweep_.exact ? RunOptions::kAnyEffort : RunOptions::kUsualEffort};
  try {
    const Result result = session_.compile(*inputs.workload, inputs.config).run(options);
    return {.measures = Measures::of(result),
            .problem = result.failed() ? describe_mismatch(result) : "",
            .fidelity = result.fidelity,
            .notes = notes_of(**inputs.workload),
            .out_of_reach = why_out_of_reach(inputs.config)};
  } catch (const InputError& error) {
    // Whether the values fit depends on the host.
    return {.problem = std::string("illegal: ") + error.what(), .final = !check};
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
  workers_.submit([&] { return measure(inputs, check).text(); },
                  [this, key](const Answer& answer) {
                    const PointResult crash{.problem = "crashed: " + answer.death,
                                            .final = false,
                                            .internal_error = answer.internal_error};
                    store_.keep(key, PointResult::parse(answer.text).value_or(crash));
                  });
  return key;
}

}  // namespace packsim
