#include "models/ops/function.h"

#include "models/ops/common/layer_steps.h"

namespace packsim {

LayerKeys FunctionByName::keys(StepSettings& s) {
  LayerKeys all{output_key(s)};
  if (has_alpha(activation)) all.push_back({"alpha", key::Real{&alpha, -1e6, 1e6}});
  if (has_beta(activation)) all.push_back({"beta", key::Real{&beta, -1e6, 1e6}});
  return all;
}

OperandId FunctionByName::add_steps(StepBuilder& builder, const std::vector<OperandId>& inputs,
                                    StepSettings settings) const {
  settings.activation = activation;
  settings.function = {alpha, beta};
  return LayerSteps(builder).add("", Function{}, inputs, std::move(settings));
}

}  // namespace packsim
