#include "models/ops/conv_transpose.h"

#include <fmt/format.h>

#include <numeric>

#include "models/ops/common/layer_steps.h"
#include "models/ops/common/maps.h"
#include "models/tensor/errors.h"

namespace packsim {
namespace {

constexpr std::size_t kMostPhases = 4096;

// Along one axis, the convolution that gives every stride-th output.
struct Phase {
  Shape taps;  // of the kernel, in the order in which they meet the input; perhaps none
  Index dilation = 1;
  Index pad_before = 0;
  Index pad_after = 0;
  Index skipped = 0;  // its first outputs, which the padding cuts off

  // Without taps the outputs are the bias alone, which one weight of 0 gives.
  Index kernel() const { return std::max<Index>(std::ssize(taps), 1); }
};

struct PhasesOfAxis {
  Index size = 0;  // of the output
  std::vector<Phase> phases;
  double mean_taps = 1;
};

void check_sizes(const ConvTranspose& op, const Shape& in, const StepSettings& settings) {
  check_is_maps(in);
  if (op.window.listed.three)
    throw KeyError("padding", "the input has no depth; give it as [height, width]");
  check_groups_divide(op.groups, in[1], op.filters);
  if (!op.output_padding.empty() && op.output_padding.size() != 2)
    throw KeyError("output_padding", "give it as [height, width]");
  if (settings.weights && !settings.weights->filter_zero_points.empty())
    throw KeyError("weights",
                   "a transposed convolution's weights have one zero point; give a number");
  constexpr auto kMost = static_cast<Index>(kMostPhases);
  if (std::max({op.window.reach(0), op.window.reach(1), op.window.stride[0], op.window.stride[1]}) >
      kMost)
    throw KeyError(
        "kernel", fmt::format("its reach and its stride are at most {}; make them smaller", kMost));
}

// Input i and kernel element k add to output i * stride + k * dilation - cut.
PhasesOfAxis phases_along(const ConvTranspose& op, int axis, Index input) {
  const Window& w = op.window;
  const Index uncut = (input - 1) * w.stride[axis] + w.reach(axis) +
                      (op.output_padding.empty() ? 0 : op.output_padding[axis]);
  PhasesOfAxis all{.size = w.same ? input * w.stride[axis]
                                  : uncut - w.padding[axis] - w.padding[axis + 2]};
  if (all.size < 1) throw KeyError("padding", "it cuts away the whole output; pad by less");
  const Index cut = w.same ? std::max<Index>(uncut - all.size, 0) / 2 : w.padding[axis];
  // One input has no neighbour, so any stride will do. This one leaves no window in the padding.
  const Index stride = input == 1 ? w.reach(axis) : w.stride[axis];
  all.mean_taps = std::max(to_real(w.kernel[axis]) / to_real(stride), 1.0);
  for (Index residue = 0; residue < stride; ++residue) {
    Phase phase{.dilation = w.dilation[axis] / std::gcd(stride, w.dilation[axis])};
    for (Index k = w.kernel[axis] - 1; k >= 0; --k) {
      if ((residue + cut - k * w.dilation[axis]) % stride == 0) phase.taps.push_back(k);
    }
    const Index first_input =
        phase.taps.empty() ? 0 : (residue + cut - phase.taps[0] * w.dilation[axis]) / stride;
    phase.pad_before = std::max<Index>(-first_input, 0);
    phase.skipped = std::max<Index>(first_input, 0);
    // It makes all the products that are counted, even if some are then cut off.
    const Index outputs =
        std::max(phase.skipped + ceil_div(std::max<Index>(all.size - residue, 0), stride), input);
    phase.pad_after = std::max<Index>(
        outputs + (phase.kernel() - 1) * phase.dilation - input - phase.pad_before, 0);
    all.phases.push_back(std::move(phase));
  }
  return all;
}

// From [C, filters/groups, R, S] to a convolution's [filters, C/groups, taps of y, taps of x].
Tensor weights_of_phase(const Tensor& all, std::int32_t zero_point, Index groups, const Phase& y,
                        const Phase& x) {
  const Shape& shape = all.shape();
  const Index channels = shape[0] / groups;
  Tensor own({groups * shape[1], channels, y.kernel(), x.kernel()}, all.type());
  const bool empty = y.taps.empty() || x.taps.empty();
  Index next = 0;
  for (Index filter = 0; filter < groups * shape[1]; ++filter) {
    for (Index c = 0; c < channels; ++c) {
      const Index kernel = (filter / shape[1] * channels + c) * shape[1] + filter % shape[1];
      for (Index tap = 0; tap < y.kernel() * x.kernel(); ++tap) {
        own.set(next++, empty ? zero_point
                              : all.at((kernel * shape[2] + y.taps[tap / x.kernel()]) * shape[3] +
                                       x.taps[tap % x.kernel()]));
      }
    }
  }
  return own;
}

}  // namespace

LayerKeys ConvTranspose::keys(StepSettings& s) {
  return {{"filters", key::Whole{&filters}, Presence::required},
          {"kernel", key::Pair{&window.kernel}, Presence::required},
          {"stride", key::Pair{&window.stride}},
          {"padding", key::Padding{&window}},
          {"output_padding", key::Wholes{&output_padding, 0, kLongestAxis}},
          {"dilation", key::Pair{&window.dilation}},
          {"groups", key::Whole{&groups}},
          weights_key(s),
          bias_key(s),
          activation_key(s),
          output_key(s)};
}

OperandId ConvTranspose::add_steps(StepBuilder& builder, const std::vector<OperandId>& inputs,
                                   const StepSettings& settings) const {
  LayerSteps steps(builder);
  const Shape in = steps.shape(inputs[0]);
  check_sizes(*this, in, settings);
  const std::array axes{phases_along(*this, 0, in[2]), phases_along(*this, 1, in[3])};
  if (axes[0].phases.size() * axes[1].phases.size() > kMostPhases)
    throw KeyError("stride",
                   fmt::format("the output has over {} phases; use a smaller stride", kMostPhases));

  ScaleRule rule = builder.layer_rule(inputs[0], settings);
  const double terms = to_real(in[1] / groups) * axes[0].mean_taps * axes[1].mean_taps;
  const ScaledOutput output = rule.fit_weighted_sums(
      {in[1], filters / groups, window.kernel[0], window.kernel[1]}, terms, filters);
  builder.adopt(rule);
  const Operand& weights = rule.parameters().at("weights");
  const std::shared_ptr<const Tensor> values = values_to_share_out(weights);

  Interleave interleave{.size = {axes[0].size, axes[1].size}};
  for (int axis = 0; axis < 2; ++axis) {
    for (const Phase& phase : axes[axis].phases) interleave.skipped[axis].push_back(phase.skipped);
  }
  std::vector<OperandId> parts;
  for (const Phase& y : axes[0].phases) {
    for (const Phase& x : axes[1].phases) {
      const Conv conv{.filters = filters,
                      .groups = groups,
                      .window = {.kernel = {y.kernel(), x.kernel()},
                                 .dilation = {y.dilation, x.dilation},
                                 .padding = {y.pad_before, x.pad_before, y.pad_after, x.pad_after}},
                      .counted_positions = y.taps.empty() || x.taps.empty() ? 0 : in[2] * in[3]};
      Tensor own = weights_of_phase(*values, weights.quantization.zero_point, groups, y, x);
      parts.push_back(
          steps.add("phases", conv, inputs, settings_of_part(rule, output, std::move(own))));
    }
  }
  if (parts.size() == 1 && steps.shape(parts[0]) == interleave.shape({{steps.shape(parts[0])}}))
    return parts[0];
  return steps.add("interleave", interleave, parts);
}

bool ConvTranspose::draw(RandomLayer& layer) {
  if (layer.previous.size() != 4) return false;
  RandomChoices& random = layer.random;
  if (random.chance(30)) groups = random.between(1, layer.previous[1]);
  while (layer.previous[1] % groups != 0) --groups;
  filters = groups * random.between(1, groups == 1 ? 12 : 2);
  window.same = random.chance(15);
  for (int axis = 0; axis < 2; ++axis) {
    window.kernel[axis] = random.between(1, 5);
    window.stride[axis] = random.between(1, 3);
    window.dilation[axis] = random.pick<Index>({1, 1, 2, 3});
    window.padding[axis] = random.between(0, window.kernel[axis]);
    window.padding[axis + 2] = random.between(0, 1);
    output_padding.push_back(random.between(0, window.stride[axis] - 1));
  }
  return true;
}

ScaledOutput Interleave::scales(ScaleRule& rule) {
  const double share = 1 / to_real(std::ssize(rule.inputs()));
  ScaledOutput output = rule.keep({});
  for (const Operand* phase : rule.inputs()) {
    const Statistics& own = phase->expected;
    output.expected = expected_sum(output.expected,
                                   {share * own.mean, share * own.variance, share * own.spatial});
    output.bound = std::max(output.bound, phase->bound);
  }
  return output;
}

}  // namespace packsim
