#include "sim/verify/trial.h"

#include <fmt/format.h>

#include "models/tensor/errors.h"
#include "sim/compiler/graph/plan.h"
#include "sim/document/yaml.h"
#include "sim/verify/directed.h"
#include "sim/verify/random_layers.h"

namespace packsim {
namespace {

// A random network that takes longer adds time, and little else.
constexpr Cycles kLongestNetwork = 20000;
// Any mapping tests the RTL, and rehearsals would take most of the time.
constexpr MapperSearch kSearch = MapperSearch::estimated;

Config draw_memory_system(const Config& base, RandomChoices& random) {
  Config config = base;
  config.engines = 1;
  config.dram.model = random.pick({"ideal", "fixed"});
  config.dram.bytes_per_cycle = random.pick({8.0, 200.0});
  config.dram.latency_cycles = random.between(0, 20);
  config.dram.layout = random.pick({"blocked", "planar"});
  config.dram.block = {random.between(1, 16), random.between(1, 16), random.between(1, 9)};
  for (const Buffer buffer : kBuffers) {
    Config smaller = config;
    smaller.buffer_kib[buffer] =
        std::min(random.pick<Index>({2, 5, 16, 1 << 20}), base.buffer_kib[buffer]);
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
std::optional<Cycles> cycles_of(Session& session, const Node& document, const Config& config) {
  const LoadedWorkload workload = session.load_workload({document});
  try {
    return session.compile(workload, config, kSearch)
        .run({.mode = RunOptions::Mode::timing_only})
        .total.cycles;
  } catch (const InputError&) {
    return std::nullopt;
  }
}

}  // namespace

Trial draw_trial(Session& session, const Config& base, std::uint64_t seed) {
  LayerGenerator random(session, seed);
  const std::vector<std::string> directed = directed_layers(base.engine);
  Trial trial{seed, draw_memory_system(base, random),
              document_of(directed[seed / 2 % directed.size()], seed)};
  std::vector<Node>& layers = trial.workload.items.back().items;
  if (!cycles_of(session, trial.workload, trial.config)) trial.config.buffer_kib = base.buffer_kib;
  if (!cycles_of(session, trial.workload, trial.config)) layers.clear();
  for (Index networks = 0; networks < 2 || rtl_commands(session, trial) < kFewestCommands;) {
    const bool winograd = base.engine.winograd_tile() != 0 && random.chance(40);
    Node network = document_of(winograd ? random.winograd_layer() : random.network(), seed);
    if (cycles_of(session, network, trial.config).value_or(INT64_MAX) > kLongestNetwork) continue;
    rename(network, fmt::format("n{}", networks++));
    layers.insert(layers.end(), network.items.back().items.begin(),
                  network.items.back().items.end());
  }
  return trial;
}

Index rtl_commands(Session& session, const Trial& trial) {
  const LoadedWorkload workload = session.load_workload({trial.workload});
  session.check_fits_rtl(*workload);
  const Simulation simulation = session.compile(workload, trial.config, kSearch);
  const std::unique_ptr<Program> program = simulation.plan().program();
  Index count = 0;
  while (const std::optional<Command> command = program->next()) {
    if (queue_of(command->action) != Queue::vector ||
        plain_requantisation(command->action) != nullptr)
      ++count;
  }
  return count;
}

std::string run_trial(Session& session, const Trial& trial, RtlBench bench) {
  bench.seed = trial.seed;
  bench.stalls = trial.stalls();
  bench.upsets = true;
  bench.exact_cycles = !bench.stalls;
  const LoadedWorkload workload = session.load_workload({trial.workload});
  try {
    const Result result = session.compile(workload, trial.config, kSearch).run({.rtl = bench});
    return result.mismatch ? describe_mismatch(result) : "";
  } catch (const CheckError& error) {
    return fmt::format("seed {}: {}", trial.seed, error.what());
  }
}

}  // namespace packsim
