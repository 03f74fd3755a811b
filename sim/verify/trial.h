// One seed of the regression: a workload, the memory system around the RTL, and a bench.
//
// The workload is the seed's directed tests and then random networks. Odd seeds stall; even ones
// must take the model's cycles. All have resets in mid-flight and a random initial state.
#pragma once

#include "sim/api/session.h"

namespace packsim {

inline constexpr Index kFewestCommands = 50;

// A directed test that does not compile for a config.
struct SkippedTest {
  std::string name;
  std::string reason;
};

struct Trial {
  std::uint64_t seed = 0;
  Config config;
  Node workload;
  std::vector<SkippedTest> skipped;
  bool on_core = false;

  bool stalls() const { return seed % 2 == 1; }
};

// With `base`'s RTL, and buffers no larger. On the whole core, any kSeedsInARound seeds in a row
// also have a layer of every kind.
Trial draw_trial(Session& session, const Config& base, std::uint64_t seed, bool on_core = false);
// Those that the RTL does. Throws an InputError if the workload is not valid.
Index rtl_commands(Session& session, const Trial& trial);
// Why it fails; empty if it passes. `bench` needs only its files set.
std::string run_trial(Session& session, const Trial& trial, RtlBench bench);

}  // namespace packsim
