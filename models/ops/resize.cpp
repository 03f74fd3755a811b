#include "models/ops/resize.h"

#include <fmt/format.h>

#include <cmath>

#include "models/ops/common/maps.h"
#include "models/tensor/errors.h"

namespace packsim {
namespace {

// Output o lies at start + o * step in the input.
struct Line {
  double start = 0;
  double step = 0;
};

Line line_of(Resize::Coordinates coordinates, double input, double output, double factor) {
  using enum Resize::Coordinates;
  const Line centred{0.5 / factor - 0.5, 1 / factor};
  switch (coordinates) {
    case half_pixel: break;
    case half_pixel_symmetric: return {centred.start + (input - output / factor) / 2, centred.step};
    case pytorch_half_pixel: return output > 1 ? centred : Line{};
    case align_corners: return output > 1 ? Line{0, (input - 1) / (output - 1)} : Line{};
    case asymmetric: return {0, centred.step};
    case tf_half_pixel_for_nn: return {0.5 / factor, centred.step};
  }
  return centred;
}

// What to add to a coordinate, so that rounding it down rounds it so. One that is nearer to a tie
// than the counter's error is that tie.
double before_flooring(Resize::Rounding rounding) {
  constexpr double kNearly = 0x1p-20;
  constexpr std::array kAdded{0.5 - kNearly, 0.5 + kNearly, kNearly, 1 - kNearly};
  return kAdded[static_cast<int>(rounding)];
}

}  // namespace

LayerKeys Resize::keys(StepSettings& s) {
  static constexpr std::array<std::string_view, 2> kModes{"nearest", "linear"};
  constexpr auto kMost = static_cast<double>(Sampling::kLongestAxis);
  return {{"sizes", key::Wholes{&sizes, 1, Sampling::kLongestAxis}},
          {"scales", key::Reals{&factors, 1 / kMost, kMost}},
          {"mode", key::Choice(&linear, kModes)},
          {"coordinates", key::Choice(&coordinates, kCoordinateNames)},
          {"nearest_mode", key::Choice(&rounding, kRoundingNames)},
          output_key(s)};
}

Shape Resize::shape(const InputShapes& inputs) const {
  Shape shape = inputs[0];
  check_is_maps(shape);
  if ((sizes.empty() && factors.empty()) || (!sizes.empty() && sizes.size() != 2) ||
      (!factors.empty() && factors.size() != 2))
    throw KeyError(sizes.empty() ? "scales" : "sizes",
                   "give 'sizes' or 'scales', as [height, width]");
  for (int axis = 0; axis < 2; ++axis) {
    Index& size = shape[2 + axis];
    const Index input = size;
    size = sizes.empty() ? static_cast<Index>(to_real(input) * factors[axis]) : sizes[axis];
    if (size == 0)
      throw KeyError("scales", fmt::format("nothing is left of {} {}; use a larger scale", input,
                                           axis == 0 ? "rows" : "columns"));
    const double reach = factors.empty() ? 0 : to_real(size) / factors[axis];
    if (std::max({to_real(input), to_real(size), reach}) > to_real(Sampling::kLongestAxis))
      throw KeyError("input", fmt::format("a resized axis has at most {} elements; split the input",
                                          Sampling::kLongestAxis));
  }
  return shape;
}

// Shrinking may leave rows and columns unread.
Work Resize::work(const InputShapes& inputs, const Shape& output) const {
  Index read = output[0] * output[1];
  const std::array<Sampling, 2> both = samplings(inputs[0], output);
  for (int axis = 0; axis < 2; ++axis) {
    Index distinct = 0;
    for (Index o = 0, next = 0; o < output[2 + axis]; ++o) {
      const Sampling::Neighbours at = both[axis].at(o);
      distinct += at.second + 1 - std::max(at.first, next);
      next = at.second + 1;
    }
    read *= distinct;
  }
  return {.elements_read = read};
}

ScaledOutput Resize::scales(ScaleRule& rule) const {
  const Operand& x = rule.input();
  if (!linear && !rule.settings().output.given()) return rule.keep(x.expected);
  return rule.fit(x.expected, x.quantization);
}

std::array<Sampling, 2> Resize::samplings(const Shape& input, const Shape& output) const {
  std::array<Sampling, 2> both;
  for (int axis = 0; axis < 2; ++axis) {
    const double from = to_real(input[2 + axis]);
    const double to = to_real(output[2 + axis]);
    const double factor = factors.empty() ? to / from : factors[axis];
    const Line line = factor == 1 ? Line{0, 1} : line_of(coordinates, from, to, factor);
    const auto fixed = [](double real) { return std::llround(std::ldexp(real, Sampling::kBits)); };
    both[axis] = {input[2 + axis], fixed(line.start + (linear ? 0 : before_flooring(rounding))),
                  fixed(line.step), linear};
  }
  return both;
}

bool Resize::draw(RandomLayer& layer) {
  if (layer.previous.size() != 4) return false;
  RandomChoices& random = layer.random;
  if (random.chance(50)) {
    sizes = {random.between(1, 30), random.between(1, 30)};
  } else {
    factors = {random.pick({0.5, 1.0, 1.5, 2.0}), random.pick({0.6, 1.0, 2.0, 3.0})};
  }
  return true;
}

}  // namespace packsim
