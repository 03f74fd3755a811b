// Reads the entries of a workload's `layers`, in order, into a builder. It knows the keys that all
// layers have; the rest come from each operator's own table.
#pragma once

#include <map>

#include "models/workload/builder.h"
#include "sim/formats/read_context.h"

namespace packsim {

class LayerReader {
 public:
  LayerReader(ReadContext& context, WorkloadBuilder& builder)
      : context_(context), builder_(builder) {}
  void read(const Node& layer);

 private:
  struct Named {
    OperandId output = 0;
    int line = 0;
  };

  std::string unique_name(const Node& layer, const LayerKind& kind) const;
  void read_inputs(const Node& layer, const LayerKind& kind);
  // Returns false if the layer cannot do without an `input`.
  bool imply_inputs(const Node& layer, int count, const KnownInputs& known);
  void read_input(const Node& item, const KnownInputs& known);

  ReadContext& context_;
  WorkloadBuilder& builder_;
  std::map<std::string, Named> names_;
  std::optional<OperandId> previous_;
};

}  // namespace packsim
