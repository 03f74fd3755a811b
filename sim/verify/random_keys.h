// Writes the keys of a random layer, each by its type.
#pragma once

#include "models/ops/common/operator.h"
#include "sim/document/node.h"

namespace packsim {

// Sizes are those that the operator has drawn into its fields. All else is drawn here.
void draw_keys(RandomChoices& random, const LayerKeys& keys, Node& layer);
// A generated tensor of either 8-bit type, and any zero point. Without a shape, the layer has one.
Node random_tensor(RandomChoices& random, const Shape& shape);
// The same, but some are int16, which not every layer takes.
Node random_operand(RandomChoices& random, const Shape& shape);

}  // namespace packsim
