#include "models/ops/pool.h"

#include <fmt/format.h>

#include "models/tensor/errors.h"

namespace packsim {
namespace {

// Keeps the sum of an average pool's window within int32.
constexpr Index kLargestPool = Index{1} << 23;

}  // namespace

LayerKeys Pool::keys(StepSettings& s) {
  return {{"kernel", key::PoolKernel{&window}, Presence::required},
          {"stride", key::Pair{&window.stride}},
          {"padding", key::Padding{&window}},
          {"dilation", key::Pair{&window.dilation}},
          {"ceil", key::Flag{&window.ceil}},
          {"count_padding", key::Flag{&count_padding}},
          {"mapping", key::Pins{.field = &s.pinned, .pool = true}}};
}

Shape Pool::shape(const InputShapes& inputs) const {
  const Shape& maps = inputs[0];
  const auto [rows, columns] = slides(window, maps);
  for (const Slide& s : {rows, columns}) {
    if (std::max(s.pad_before, s.pad_after) > (s.kernel - 1) * s.dilation) {
      throw KeyError("padding", "a window would hold padding alone; pad by less than the kernel");
    }
  }
  if (rows.kernel * columns.kernel > kLargestPool) {
    throw KeyError("kernel", fmt::format("a pool's window holds at most {} elements; pool in two "
                                         "layers",
                                         kLargestPool));
  }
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
  return rule.keep(expected_mean(rule.input().expected, mean_window(rule.input().shape)));
}

bool Pool::draw(RandomLayer& layer) {
  if (layer.previous.size() != 4) return false;
  window = layer.random.chance(20) ? Window{.global = true}
                                   : random_window(layer.random, layer.previous, true);
  return true;
}

}  // namespace packsim
