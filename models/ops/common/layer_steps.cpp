#include "models/ops/common/layer_steps.h"

#include "models/operand/values.h"
#include "models/tensor/errors.h"

namespace packsim {

std::shared_ptr<const Tensor> values_to_share_out(const Operand& operand) {
  if (operand.bytes() > Bytes{1} << 28)
    throw KeyError("weights", "this kind of layer has at most 256 MiB of weights; split it");
  return values_of(operand);
}

StepSettings settings_of_part(const ScaleRule& rule, const ScaledOutput& output, Tensor weights) {
  StepSettings settings = rule.settings();
  settings.weights =
      spec_of(rule.parameters().at("weights"), std::make_shared<Tensor>(std::move(weights)));
  if (const auto bias = rule.parameters().find("bias"); bias != rule.parameters().end())
    settings.bias = TensorSpec{.file = values_of(bias->second)};
  if (!output.scale_is_implied) settings.output = spec_of(output.quantization);
  return settings;
}

}  // namespace packsim
