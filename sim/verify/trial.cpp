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

Config draw_memory_system(const Config& base, RandomChoices& random, bool on_core) {
  Config config = base;
  config.engines = 1;
  config.dram.model = random.pick({"ideal", "fixed"});
  config.dram.bytes_per_cycle = random.pick({8.0, 200.0});
  config.dram.latency_cycles = random.between(0, 20);
  config.dram.layout = random.pick({"blocked", "planar"});
  config.dram.block = {random.between(1, 16), random.between(1, 16), random.between(1, 9)};
  if (on_core) {
    if (random.chance(50)) config.dram.model = base.dram.model;
    config.fuse_layers = random.chance(80);
  }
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

void append_layers(Node& workload, const Node& more) {
  std::vector<Node>& layers = workload.items.back().items;
  layers.insert(layers.end(), more.items.back().items.begin(), more.items.back().items.end());
}

// The compiler's reason not to take these layers; empty if it does.
std::string objection(Session& session, const std::string& layers, const Config& config) {
  try {
    session.compile(session.load_workload({document_of(layers, 1)}), config, kSearch);
    return "";
  } catch (const InputError& error) {
    return error.what();
  }
}

// With those of the seed's directed tests that compile.
Trial directed_trial(Session& session, const Config& base, const Config& config, std::uint64_t seed,
                     bool on_core) {
  Trial trial{seed, config, document_of("", seed), {}, on_core};
  const auto fits = [&](const std::string& layers, Buffer buffer) {
    Config others_whole = config;
    others_whole.buffer_kib = base.buffer_kib;
    others_whole.buffer_kib[buffer] = config.buffer_kib[buffer];
    return objection(session, layers, others_whole).empty();
  };
  for (const DirectedTest& test : directed_tests(config, seed, fits, on_core)) {
    if (const std::string reason = objection(session, test.layers, config); reason.empty()) {
      append_layers(trial.workload, document_of(test.layers, seed));
    } else {
      trial.skipped.push_back({test.name, reason});
    }
  }
  return trial;
}

}  // namespace

Trial draw_trial(Session& session, const Config& base, std::uint64_t seed, bool on_core) {
  LayerGenerator random(session, seed, base);
  Config config = draw_memory_system(base, random, on_core);
  Trial trial = directed_trial(session, base, config, seed, on_core);
  // The buffers get their whole sizes back, one by one, until the directed tests fit.
  for (const Buffer buffer : kBuffers) {
    if (trial.skipped.empty()) break;
    config.buffer_kib[buffer] = base.buffer_kib[buffer];
    trial = directed_trial(session, base, config, seed, on_core);
  }
  Index networks = 0;
  const auto add_if_short = [&](const std::string& layers) {
    Node network = document_of(layers, seed);
    if (cycles_of(session, network, trial.config).value_or(INT64_MAX) > kLongestNetwork)
      return false;
    rename(network, fmt::format("n{}", networks++));
    append_layers(trial.workload, network);
    return true;
  };
  while (networks < 2 || rtl_commands(session, trial) < kFewestCommands) {
    const bool winograd = base.engine.winograd_tile() != 0 && random.chance(40);
    add_if_short(winograd ? random.winograd_layer() : random.network());
  }
  for (std::size_t kind = seed % kSeedsInARound; on_core && kind < layer_kinds().size();) {
    if (add_if_short(random.layer(layer_kinds()[kind]))) kind += kSeedsInARound;
  }
  return trial;
}

Index rtl_commands(Session& session, const Trial& trial) {
  const LoadedWorkload workload = session.load_workload({trial.workload});
  session.check_fits_rtl(*workload, trial.config);
  const Simulation simulation = session.compile(workload, trial.config, kSearch);
  const std::unique_ptr<Program> program = simulation.plan().program();
  Index count = 0;
  while (const std::optional<Command> command = program->next()) {
    if (trial.on_core || queue_of(command->action) != Queue::vector ||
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
    return result.failed() ? describe_mismatch(result) : "";
  } catch (const CheckError& error) {
    return fmt::format("seed {}: {}", trial.seed, error.what());
  }
}

}  // namespace packsim
