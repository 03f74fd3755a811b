// A function of each element, as a layer of its own. The step's activation does the work.
#pragma once

#include "models/ops/common/operator.h"

namespace packsim {

struct Function : TakesWide {
  static constexpr std::string_view kName = "function";
  static constexpr int kInputs = 1;
  static constexpr Storage kStorage = Storage::maps;

  static LayerKeys keys(StepSettings& s) {
    return {{"activation", key::Function{&s}, Presence::required}, output_key(s)};
  }
  static Shape shape(const InputShapes& inputs) { return inputs[0]; }
  static Work work(const InputShapes& /*inputs*/, const Shape& /*output*/) { return kNoMacs; }
  static ScaledOutput scales(ScaleRule& rule) { return rule.fit_function(); }
  static bool draw(RandomLayer& /*layer*/) { return true; }
};

// The same under the function's own name.
struct FunctionByName {
  static constexpr int kInputs = 1;

  Activation activation;
  double alpha = usual_alpha(activation);
  double beta = kUsualBeta;

  LayerKeys keys(StepSettings& s);
  OperandId add_steps(StepBuilder& builder, const std::vector<OperandId>& inputs,
                      StepSettings settings) const;
  static bool draw(RandomLayer& /*layer*/) { return true; }
};

template <Activation kActivation>
struct Named : FunctionByName {
  static constexpr std::string_view kName = kActivationNames[static_cast<int>(kActivation)];

  Named() : FunctionByName{kActivation} {}
};

}  // namespace packsim
