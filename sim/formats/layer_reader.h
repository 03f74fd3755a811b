// Reads the entries of a workload's `layers`, in order, into a builder.
#pragma once

#include <map>

#include "models/workload/builder.h"
#include "sim/formats/node.h"

namespace packsim {

// Each operation, with all the keys of its layers.
std::map<std::string_view, std::vector<std::string_view>> layer_keys();

class LayerReader {
 public:
  explicit LayerReader(WorkloadBuilder& builder) : builder_(builder) {}
  void read(const Node& layer);

 private:
  struct Named {
    OperandId output = 0;
    int line = 0;
  };

  std::vector<OperandId> read_inputs(const Node& layer, int count, const std::vector<Shape>& shapes,
                                     const std::shared_ptr<const Ragged>& sequences);
  OperandId add_encoder_layer(const Node& layer, const std::string& origin);

  WorkloadBuilder& builder_;
  std::map<std::string, Named> names_;
  std::optional<OperandId> previous_;
};

}  // namespace packsim
