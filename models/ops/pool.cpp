#include "models/ops/pool.h"

#include <fmt/format.h>

#include "models/ops/common/layer_steps.h"
#include "models/tensor/errors.h"
#include "models/tensor/limits.h"

namespace packsim {
namespace {

// Keeps the sum of an average pool's window within int32.
constexpr Index kLargestPool = Index{1} << 23;

void check_window(std::span<const Slide> all) {
  Wide elements = 1;
  for (const Slide& s : all) {
    elements *= s.kernel;
    if (std::max(s.pad_before, s.pad_after) > (s.kernel - 1) * s.dilation)
      throw KeyError("padding", "a window would hold padding alone; pad by less than the kernel");
  }
  if (elements > kLargestPool)
    throw KeyError(
        "kernel",
        fmt::format("a pool's window holds at most {} elements; pool in two layers", kLargestPool));
}

ScaledOutput scales_of_mean(ScaleRule& rule, double window, bool may_be_wide) {
  const Statistics mean = expected_mean(rule.input().expected, window);
  if (rule.settings().output.given())
    return may_be_wide ? rule.fit_any_width(mean, rule.input().largest()) : rule.fit(mean);
  rule.set_guessed(true);
  return rule.keep(mean);
}

}  // namespace

LayerKeys Pool::keys(StepSettings& s) {
  return {{"kernel", key::PoolKernel{&window}, Presence::required},
          {"stride", window.stride_key()},
          {"padding", key::Padding{&window}},
          {"dilation", window.dilation_key()},
          {"ceil", key::Flag{&window.ceil}},
          {"count_padding", key::Flag{&count_padding}},
          {"mapping", key::Pins{.field = &s.pinned, .pool = true}}};
}

Shape Pool::shape(const InputShapes& inputs) const {
  const Shape& maps = inputs[0];
  const auto [rows, columns] = slides(window, maps);
  check_window(std::array{rows, columns});
  return {maps[0], maps[1], rows.output, columns.output};
}

double Pool::mean_window(const Shape& input) const {
  const auto [rows, columns] = slides(window, input);
  return mean_taps(rows) * mean_taps(columns);
}

ScaledOutput MaxPool::scales(ScaleRule& rule) const {
  return rule.keep(expected_maximum(rule.input().expected, mean_window(rule.input().shape)));
}

ScaledOutput AvgPool::scales(ScaleRule& rule) const {
  const auto [rows, columns] = slides(window, rule.input().shape);
  if (rule.input().wide() && rows.kernel * columns.kernel > kMostTermsOfInt16) {
    throw KeyError("kernel", fmt::format("a mean of int16 takes at most {} elements; use reduce",
                                         kMostTermsOfInt16));
  }
  return scales_of_mean(rule, mean_window(rule.input().shape), true);
}

LayerKeys AvgPool::keys(StepSettings& s) {
  LayerKeys all = Pool::keys(s);
  all.push_back(output_key(s));
  return all;
}

template <class Self>
OperandId Pool::add_pool(const Self& self, StepBuilder& builder, OperandId input,
                         const StepSettings& settings) const {
  LayerSteps steps(builder);
  const Shape in = steps.shape(input);
  if (in.size() != 5) return steps.add("", self, {input}, settings);
  if (!window.global) {
    const VolumePool pool{volume_slides(window, in), std::is_same_v<Self, AvgPool>, count_padding};
    return steps.add("", pool, {input}, settings);
  }
  const OperandId maps = steps.reshape("maps", input, {in[0], in[1], in[2] * in[3], in[4]});
  return steps.reshape("volumes", steps.add("pool", self, {maps}, settings),
                       {in[0], in[1], 1, 1, 1});
}

OperandId MaxPool::add_steps(StepBuilder& builder, const std::vector<OperandId>& inputs,
                             const StepSettings& settings) const {
  return add_pool(*this, builder, inputs[0], settings);
}

OperandId AvgPool::add_steps(StepBuilder& builder, const std::vector<OperandId>& inputs,
                             const StepSettings& settings) const {
  return add_pool(*this, builder, inputs[0], settings);
}

Shape VolumePool::shape(const InputShapes& inputs) const {
  check_window(slides);
  return {inputs[0][0], inputs[0][1], slides[0].output, slides[1].output, slides[2].output};
}

Work VolumePool::work(const InputShapes& /*inputs*/, const Shape& output) const {
  Index read = output[0] * output[1];
  for (const Slide& s : slides) read *= elements_read(s);
  return {.elements_read = read};
}

ScaledOutput VolumePool::scales(ScaleRule& rule) const {
  const double window = mean_taps(slides[0]) * mean_taps(slides[1]) * mean_taps(slides[2]);
  return average ? scales_of_mean(rule, window, false)
                 : rule.keep(expected_maximum(rule.input().expected, window));
}

bool Pool::draw(RandomLayer& layer) {
  if (layer.previous.size() != 4 && layer.previous.size() != 5) return false;
  window = layer.random.chance(20) ? Window{.global = true}
                                   : random_window(layer.random, layer.previous, true);
  return true;
}

}  // namespace packsim
