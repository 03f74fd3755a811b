// Normalises each group of channels of each image, over all its positions. The input is [N,C,...],
// and each channel has a weight and a bias.
#pragma once

#include "models/ops/common/norm.h"

namespace packsim {

struct ChannelNorm : TakesWide {
  static constexpr int kInputs = 1;
  static constexpr Storage kStorage = Storage::row_major;

  double epsilon = 1e-5;
  bool affine = true;

  static Work work(const InputShapes& /*inputs*/, const Shape& /*output*/) { return kNoMacs; }

 protected:
  LayerKeys norm_keys(StepSettings& s) {
    return {weights_key(s),    bias_key(s),  epsilon_key(epsilon), {"affine", key::Flag{&affine}},
            activation_key(s), output_key(s)};
  }
  static Shape grouped_shape(const Shape& input, Index groups);
  ScaledOutput grouped_scales(ScaleRule& rule, Index groups) const {
    const Shape& input = rule.input().shape;
    return normalised_scales(rule, element_count(input) / input[0] / groups, affine, input[1]);
  }
};

struct GroupNorm : ChannelNorm {
  static constexpr std::string_view kName = "groupnorm";

  Index groups = 1;

  LayerKeys keys(StepSettings& s);
  Shape shape(const InputShapes& inputs) const { return grouped_shape(inputs[0], groups); }
  ScaledOutput scales(ScaleRule& rule) const { return grouped_scales(rule, groups); }
  bool draw(RandomLayer& layer);
};

// Each channel is a group.
struct InstanceNorm : ChannelNorm {
  static constexpr std::string_view kName = "instancenorm";

  LayerKeys keys(StepSettings& s) { return norm_keys(s); }
  static Shape shape(const InputShapes& inputs) {
    return grouped_shape(inputs[0], inputs[0].size() > 1 ? inputs[0][1] : 1);
  }
  ScaledOutput scales(ScaleRule& rule) const { return grouped_scales(rule, rule.input().shape[1]); }
  static bool draw(RandomLayer& layer) { return layer.previous.size() > 2; }
};

}  // namespace packsim
