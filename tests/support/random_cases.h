// Seeded random workloads and configs. A failing test prints both, ready to paste into a run.
#pragma once

#include "sim/verify/random_layers.h"

namespace packsim {

class RandomCases : public LayerGenerator {
 public:
  explicit RandomCases(std::uint64_t seed);

  double normal();
  // Settings for any kind and geometry of engine.
  std::vector<std::string> geometry();
  // Settings for everything around the engine, with buffers down to the smallest legal ones.
  std::vector<std::string> memory_system(const std::vector<std::string>& geometry);
};

}  // namespace packsim
