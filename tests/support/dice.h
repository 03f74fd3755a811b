// Seeded random workloads and configs. A failing test prints both, ready to paste into a run.
#pragma once

#include "sim/verify/layer_dice.h"

namespace packsim {

class Dice : public LayerDice {
 public:
  using LayerDice::LayerDice;

  double normal();
  // Settings for any kind and geometry of engine.
  std::vector<std::string> geometry();
  // Settings for everything around the engine, with buffers down to the smallest legal ones.
  std::vector<std::string> memory_system(const std::vector<std::string>& geometry);
};

}  // namespace packsim
