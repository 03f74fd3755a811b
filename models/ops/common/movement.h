// What the operators share that only move elements.
#pragma once

#include "models/ops/common/operator.h"

namespace packsim {

struct Movement : TakesWide {
  static constexpr int kInputs = 1;

  // It reads no more than it writes.
  static Work work(const InputShapes& inputs, const Shape& output) {
    return {.elements_read = std::min(element_count(inputs[0]), element_count(output))};
  }
  static ScaledOutput scales(ScaleRule& rule) { return rule.keep(rule.input().expected); }
};

// Along one axis: `count` outputs from `output` on take the inputs `input`, `input + step`, and so
// on. The step may be 0 or negative. An operator that picks along each axis on its own has
// `runs(input shape)`, which gives these for each axis. Outputs that no run covers are padding.
struct Run {
  Index output = 0;
  Index count = 0;
  Index input = 0;
  Index step = 1;
};
using RunsByAxis = std::vector<std::vector<Run>>;

// That take every element once.
inline RunsByAxis whole_runs(const Shape& input) {
  RunsByAxis runs;
  for (const Index extent : input) runs.push_back({{.count = extent}});
  return runs;
}

}  // namespace packsim
