#include "models/ops/conv.h"

#include "models/ops/common/layer_steps.h"
#include "models/ops/common/maps.h"

namespace packsim {

LayerKeys Conv::keys(StepSettings& s) {
  return {{"filters", key::Whole{&filters}, Presence::required},
          {"kernel", window.kernel_key(), Presence::required},
          {"stride", window.stride_key()},
          {"padding", key::Padding{&window}},
          {"dilation", window.dilation_key()},
          {"groups", key::Whole{&groups}},
          weights_key(s),
          bias_key(s),
          activation_key(s),
          {"algorithm", key::Algorithm{&s.pinned.algorithm}},
          output_key(s),
          mapping_key(s)};
}

Shape Conv::shape(const InputShapes& inputs) const {
  const Shape& maps = inputs[0];
  const auto [rows, columns] = slides(window, maps);
  check_groups_divide(groups, maps[1], filters);
  return {maps[0], filters, rows.output, columns.output};
}

Work Conv::work(const InputShapes& inputs, const Shape& output) const {
  const Index channels = inputs[0][1] / groups;
  const Index positions = counted_positions.value_or(output[2] * output[3]);
  return {.macs = Wide{output[0] * output[1] * positions} * channels * window.kernel[0] *
                  window.kernel[1]};
}

ScaledOutput Conv::scales(ScaleRule& rule) const {
  const Shape& maps = rule.input().shape;
  const auto [rows, columns] = slides(window, maps);
  const Index channels = maps[1] / groups;
  return rule.fit_weighted_sums(
      {filters, channels, window.kernel[0], window.kernel[1]},
      static_cast<double>(channels) * mean_taps(rows) * mean_taps(columns));
}

OperandId Conv::add_steps(StepBuilder& builder, const std::vector<OperandId>& inputs,
                          const StepSettings& settings) const {
  LayerSteps steps(builder);
  const Shape in = steps.shape(inputs[0]);
  if (in.size() != 5) return steps.add("", *this, inputs, settings);

  const auto [depth, rows, columns] = volume_slides(window, in);
  Conv planar = *this;
  planar.window.listed = {};
  planar.shape({{{in[0], in[1], in[3], in[4]}}});  // which checks the groups
  const Index channels = in[1] / groups;
  ScaleRule rule = builder.layer_rule(inputs[0], settings);
  const ScaledOutput output = rule.fit_weighted_sums(
      {filters, channels, depth.kernel, rows.kernel, columns.kernel},
      to_real(channels) * mean_taps(depth) * mean_taps(rows) * mean_taps(columns));
  builder.adopt(rule);

  const std::shared_ptr<const Tensor> whole = values_to_share_out(rule.parameters().at("weights"));
  Tensor weights({filters, channels * depth.kernel, rows.kernel, columns.kernel}, whole->type());
  std::copy_n(whole->data(), whole->byte_count(), weights.data());
  const OperandId windows = steps.add("windows", DepthWindows{depth}, inputs);
  const OperandId planes =
      steps.add("conv", planar, {windows}, settings_of_part(rule, output, std::move(weights)));
  const OperandId volumes =
      steps.reshape("volumes", planes, {in[0], depth.output, filters, rows.output, columns.output});
  return steps.add("transpose", Transpose{.axes = {0, 2, 1, 3, 4}}, {volumes});
}

Work DepthWindows::work(const InputShapes& inputs, const Shape& /*output*/) const {
  return {.elements_read = element_count(inputs[0]) / depth.input * elements_read(depth)};
}

bool Conv::draw(RandomLayer& layer) {
  if (layer.previous.size() != 4 && layer.previous.size() != 5) return false;
  RandomChoices& random = layer.random;
  const Index channels = layer.previous[1];
  if (random.chance(40)) groups = random.pick({channels, channels, random.between(1, channels)});
  while (channels % groups != 0) --groups;
  filters = groups * (groups == 1 ? random.between(1, 40) : random.pick<Index>({1, 1, 2, 5}));
  window = random_window(random, layer.previous, false);
  return true;
}

}  // namespace packsim
