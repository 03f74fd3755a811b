// For each layer, the share of its 8-bit results that lie at either end of their type.
#pragma once

#include "sim/run/result.h"

namespace packsim {

class Saturation {
 public:
  explicit Saturation(const Workload& workload)
      : workload_(workload),
        shares_(workload.layers.size()),
        users_values_(fidelity_of(workload) != Fidelity::generated) {}

  // The layer is one of the workload's own. A result at the zero point, as ReLU's, does not count.
  void measure(const Layer& layer, const Tensor& results);
  // A wide result is wide for the sake of its few large values, so a single one at its end counts,
  // in any step. That is so only for the user's own values, and not around a zero point of choice.
  bool must_not_clip(const Step& step) const;
  void look_for_clipping(const Step& step, const Tensor& results);
  void add_to(Result& result) const;

 private:
  const Workload& workload_;
  std::vector<std::optional<double>> shares_;
  bool users_values_;
  std::vector<std::string> clipped_;  // the names of steps
};

}  // namespace packsim
