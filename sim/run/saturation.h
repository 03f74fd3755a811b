// For each layer, the share of its 8-bit results that lie at either end of their type.
#pragma once

#include "sim/run/result.h"

namespace packsim {

class Saturation {
 public:
  explicit Saturation(const Workload& workload)
      : workload_(workload), shares_(workload.layers.size()) {}

  // The layer is one of the workload's own. A result at the zero point, as ReLU's, does not count.
  void measure(const Layer& layer, const Tensor& results);
  void add_to(Result& result) const;

 private:
  const Workload& workload_;
  std::vector<std::optional<double>> shares_;
};

}  // namespace packsim
