#include "sim/verify/trial.h"

#include <fmt/core.h>

#include "models/tensor/errors.h"
#include "sim/formats/workload_file.h"
#include "sim/formats/yaml.h"
#include "sim/run/rtl_limits.h"
#include "sim/run/run.h"
#include "sim/verify/directed.h"
#include "sim/verify/layer_dice.h"

namespace packsim {
namespace {

// A random network that takes longer adds time, and little else.
constexpr Cycles kLongestNetwork = 20000;

Config draw_memory_system(const Config& base, LayerDice& dice) {
  Config config = base;
  config.engines = 1;
  config.dram.model = dice.pick({"ideal", "fixed"});
  config.dram.bytes_per_cycle = dice.pick({8.0, 200.0});
  config.dram.latency_cycles = dice.between(0, 20);
  config.dram.layout = dice.pick({"blocked", "planar"});
  config.dram.block = {dice.between(1, 16), dice.between(1, 16), dice.between(1, 9)};
  for (const Buffer buffer : kBuffers) {
    Config smaller = config;
    smaller.buffer_kib[buffer] =
        std::min(dice.pick<Index>({2, 5, 16, 1 << 20}), base.buffer_kib[buffer]);
    try {
      complete(smaller);
      config = smaller;
    } catch (const KeyError&) {
      // It holds no pack, so the buffer keeps its size.
    }
  }
  return config;
}

// So that several networks can stand in one workload.
void rename(Node& node, const std::string& prefix) {
  if (node.is_scalar() && (node.key == "name" || node.key == "input"))
    node.scalar.insert(0, prefix);
  for (Node& item : node.items) rename(item, prefix);
}

Node document_of(const std::string& layers, std::uint64_t seed) {
  return parse_yaml(fmt::format("version: 1\nseed: {}\nlayers: [{}]", seed, layers),
                    fmt::format("seed {}", seed));
}

// Nothing if the network's pinned mappings do not fit these buffers.
std::optional<Cycles> cycles_of(const Node& document, const Config& config) {
  const Workload workload = build_workload(document);
  try {
    return run(Plan(workload, config), {.mode = RunOptions::Mode::timing_only}).total.cycles;
  } catch (const InputError&) {
    return std::nullopt;
  }
}

}  // namespace

Trial draw_trial(const Config& base, std::uint64_t seed) {
  LayerDice dice(seed);
  const std::vector<std::string> directed = directed_layers(base.engine);
  Trial trial{seed, draw_memory_system(base, dice),
              document_of(directed[seed / 2 % directed.size()], seed)};
  std::vector<Node>& layers = trial.workload.items.back().items;
  if (!cycles_of(trial.workload, trial.config)) trial.config.buffer_kib = base.buffer_kib;
  if (!cycles_of(trial.workload, trial.config)) layers.clear();
  for (Index networks = 0; networks < 2 || rtl_commands(trial) < kFewestCommands;) {
    const bool winograd = base.engine.winograd_tile() != 0 && dice.chance(40);
    Node network = document_of(winograd ? dice.winograd_layer() : dice.network(), seed);
    if (cycles_of(network, trial.config).value_or(INT64_MAX) > kLongestNetwork) continue;
    rename(network, fmt::format("n{}", networks++));
    layers.insert(layers.end(), network.items.back().items.begin(),
                  network.items.back().items.end());
  }
  return trial;
}

Index rtl_commands(const Trial& trial) {
  const Workload workload = build_workload(trial.workload);
  check_fits_rtl(workload);
  const Plan plan(workload, trial.config);
  const std::unique_ptr<Program> program = plan.program();
  Index count = 0;
  while (const std::optional<Command> command = program->next()) {
    if (queue_of(command->action) != Queue::vector ||
        plain_requantisation(command->action) != nullptr)
      ++count;
  }
  return count;
}

std::string run_trial(const Trial& trial, RtlBench bench) {
  bench.seed = trial.seed;
  bench.stalls = trial.stalls();
  bench.upsets = true;
  bench.exact_cycles = !bench.stalls;
  const Workload workload = build_workload(trial.workload);
  try {
    const Result result = run(Plan(workload, trial.config), {.rtl = bench});
    return result.mismatch ? describe_mismatch(result) : "";
  } catch (const CheckError& error) {
    return fmt::format("seed {}: {}", trial.seed, error.what());
  }
}

}  // namespace packsim
