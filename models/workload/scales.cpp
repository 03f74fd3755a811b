#include "models/workload/scales.h"

#include <fmt/core.h>

#include <cmath>

#include "models/tensor/errors.h"
#include "models/workload/operands.h"
#include "models/workload/shapes.h"

namespace packsim {
namespace {

// A generated bias, in deviations of the sum that it is added to. Being of a fixed size, it also
// pulls a network's activations back when they drift from what is expected.
constexpr double kBiasDeviation = 0.3;
constexpr double kStepsPerDeviation = 32;

// The kernel elements that meet the input and not its padding, averaged over the outputs.
double mean_taps(const Slide& s) {
  constexpr Index kSamples = 64;
  const Index samples = std::min(s.output, kSamples);
  double taps = 0;
  for (Index i = 0; i < samples; ++i) {
    const Index start = s.source((2 * i + 1) * s.output / (2 * samples), 0);
    const Index first = ceil_div(std::max<Index>(-start, 0), s.dilation);
    const Index end = std::min(s.kernel, ceil_div(std::max<Index>(s.input - start, 0), s.dilation));
    taps += static_cast<double>(std::max<Index>(end - first, 0));
  }
  return std::max(taps / static_cast<double>(samples), 1.0);
}

class Settlement {
 public:
  Settlement(const Workload& workload, const StepSpec& spec, const std::string& name,
             const Shape& shape)
      : workload_(workload), spec_(spec), input_(workload.input(spec.step)) {
    result_.output = {.name = name, .shape = shape};
  }
  StepOperands result() && { return std::move(result_); }

  void operator()(const Conv& op) {
    const auto [rows, columns] = slides(op.window, input_.shape);
    const Index channels = input_.shape[1] / op.groups;
    weighted_sum(static_cast<double>(channels) * mean_taps(rows) * mean_taps(columns));
  }
  void operator()(const Linear& /*op*/) { weighted_sum(row_length()); }
  void operator()(const Matmul& /*op*/) {
    fit_sum(spread_of_products(input_.spread, input(1).spread, row_length()), input(1));
  }
  void operator()(const Pool& op) {
    const auto [rows, columns] = slides(op.window, input_.shape);
    keep(spread_of_pool(input_.spread, mean_taps(rows) * mean_taps(columns), op.average));
  }
  void operator()(const Add& /*op*/) {
    const Spread& other = input(1).spread;
    Spread sum = spread_of_sum(input_.spread, other);
    if (&input(1) == &input_) sum.variance *= 2;
    fit(sum);
  }
  void operator()(const Mul& /*op*/) { fit(spread_of_products(input_.spread, input(1).spread, 1)); }

  void operator()(const Concat& /*op*/) {
    const Operand* coarsest = &input_;
    Spread mixed;
    double energy = 0;
    for (const OperandId id : spec_.step.inputs) {
      const Operand& part = workload_.operands[id];
      const double share = static_cast<double>(element_count(part.shape)) /
                           static_cast<double>(element_count(result_.output.shape));
      mixed.mean += share * part.spread.mean;
      mixed.spatial += share * part.spread.spatial;
      energy += share * part.spread.energy();
      if (part.quantization.scale > coarsest->quantization.scale) coarsest = &part;
    }
    mixed.variance = std::max(energy - mixed.mean * mixed.mean, mixed.spatial);
    const bool alike =
        std::all_of(spec_.step.inputs.begin(), spec_.step.inputs.end(), [&](auto id) {
          const Quantization& q = workload_.operands[id].quantization;
          return q.type == input_.quantization.type &&
                 q.zero_point == input_.quantization.zero_point;
        });
    fit(mixed, alike ? std::optional(coarsest->quantization) : std::nullopt);
  }

  void operator()(const Flatten& /*op*/) { keep(input_.spread); }
  void operator()(const Reshape& /*op*/) { keep(input_.spread); }
  void operator()(const Transpose& /*op*/) { keep(input_.spread); }

  void operator()(const Softmax& /*op*/) {
    const Type type = spec_.output.type.value_or(Type::int8);
    const double mean = 1 / row_length();
    const double variance =
        mean * mean * std::min(std::expm1(input_.spread.variance), row_length());
    fit({.mean = mean, .variance = variance, .spatial = variance});
    result_.output.quantization.scale = spec_.output.scale.value_or(1.0 / 256);
    result_.output.quantization.zero_point = spec_.output.zero_point.value_or(lowest(type));
  }
  void operator()(const Gelu& /*op*/) { fit(input_.spread); }

  void operator()(const LayerNorm& /*op*/) {
    Spread normal{.variance = 1, .spatial = 1};
    if (spec_.weights) {
      if (!spec_.weights->filter_scales.empty() || !spec_.weights->filter_zero_points.empty()) {
        throw KeyError("weights",
                       "LayerNorm's weights have one scale and one zero point; give numbers");
      }
      Operand gain = make_bytes(*spec_.weights, parameter("weights", {input_.shape.back()}));
      const Quantization q = gain.quantization;
      // Gains are positive, and near 1 if their scale is free.
      const int top = highest(q.type);
      if (top - q.zero_point >= 32 && !spec_.weights->range)
        set_range(gain, (top + q.zero_point) / 2, top);
      if (free_scale(*spec_.weights))
        set_scale(gain, tidy_scale(q.scale / std::abs(gain.spread.mean)));
      normal = spread_of_products(normal, gain.spread, 1);
      result_.weights = std::move(gain);
    }
    if (spec_.bias) {
      // Small, because in a stack of layers each one's bias crowds out more of the input.
      const double deviation = 0.1 * std::sqrt(normal.variance);
      const double usual = spec_.bias->file ? 1 : tidy_scale(deviation / 1024);
      result_.bias = make_bias(*spec_.bias, parameter("bias", {input_.shape.back()}),
                               spec_.bias->scale.value_or(usual), deviation);
      normal = spread_of_sum(normal, result_.bias->spread);
    }
    fit(normal);
  }

  // An average of v's rows never leaves v's range. How much narrower it is depends on the
  // lengths, which no scale may do, so a typical figure stands in.
  void operator()(const Attention& /*op*/) {
    fit(spread_of_pool(input(2).spread, 4, true), input(2).quantization);
  }

  void operator()(const Vgemm& op) {
    double products = 0;
    for (const auto& [m, k, n] : op.sizes)
      products += static_cast<double>(m * n) * static_cast<double>(k);
    const double terms = products / static_cast<double>(result_.output.shape[0]);
    fit_sum(spread_of_products(input_.spread, input(1).spread, terms), input(1));
  }
  // The scale suits the longest row.
  void operator()(const Trmm& /*op*/) {
    const Triangle triangle = triangle_of(spec_.step.op, input_.shape).value();
    const Index terms = std::max<Index>(triangle.columns_of({0, triangle.rows()}).count, 1);
    fit_sum(spread_of_products(input_.spread, input(1).spread, static_cast<double>(terms)),
            input(1));
  }
  void operator()(const Tradd& /*op*/) { (*this)(Add{}); }
  void operator()(const Trmul& /*op*/) { (*this)(Mul{}); }
  void operator()(const TriangleIndices& /*op*/) {}  // has no input, and never comes here

  void operator()(const Offsets& /*op*/) { keep({}); }
  void operator()(const Pad& /*op*/) { keep(input_.spread); }
  void operator()(const Unpad& /*op*/) { keep(input_.spread); }

 private:
  const Operand& input(std::size_t i) const { return workload_.input(spec_.step, i); }
  double row_length() const { return static_cast<double>(input_.shape.back()); }
  static bool free_scale(const TensorSpec& spec) {
    return !spec.file && !spec.scale && spec.filter_scales.empty();
  }
  OperandRole parameter(const std::string& key, Shape shape) const {
    return {.key = key,
            .name = result_.output.name + "/" + key,
            .seed = workload_.seed,
            .shape = std::move(shape)};
  }

  void weighted_sum(double terms) {
    const TensorSpec spec = spec_.weights.value_or(TensorSpec{});
    const Shape shape = weight_shape(spec_.step.op, input_.shape);
    Operand weights = make_bytes(spec, parameter("weights", shape));
    if (free_scale(spec)) {
      // ReLU6 is reached at three deviations.
      double wanted = spec_.deviation * (spec_.step.activation == Activation::relu6 ? 2 : 1);
      if (spec_.output.scale) wanted = *spec_.output.scale * kStepsPerDeviation;
      const double found = spread_of_products(input_.spread, weights.spread, terms).energy();
      set_scale(weights, tidy_scale(weights.quantization.scale * wanted / std::sqrt(found)));
    }
    Spread sum = spread_of_products(input_.spread, weights.spread, terms);
    if (spec_.bias) {
      const double scale = input_.quantization.scale * weights.quantization.scale;
      if (spec_.bias->scale && std::abs(*spec_.bias->scale / scale - 1) > 1e-5) {
        throw KeyError("bias", fmt::format("a bias is added to the sums, whose scale is {}; leave "
                                           "its scale out",
                                           scale));
      }
      result_.bias = make_bias(*spec_.bias, parameter("bias", {shape[0]}), scale,
                               kBiasDeviation * std::sqrt(sum.variance));
      sum = spread_of_sum(sum, result_.bias->spread);
    }
    fit_sum(sum, weights);
    result_.weights = std::move(weights);
  }

  void fit_sum(const Spread& sum, const Operand& weights) {
    if (spec_.output.type != Type::int32) return fit(sum);
    if (spec_.step.activation != Activation::none) {
      throw KeyError("activation", "an int32 output is the plain sum; remove the activation");
    }
    if (spec_.output.scale || spec_.output.zero_point.value_or(0) != 0) {
      throw KeyError("output", "an int32 output is the plain sum; remove scale and zero_point");
    }
    result_.output.quantization = {.type = Type::int32,
                                   .scale = input_.quantization.scale * weights.quantization.scale};
    result_.output.spread = sum;
  }

  // `usual` stands if the user says nothing of the output.
  void fit(const Spread& spread, const std::optional<Quantization>& usual = {}) {
    const OutputSpec& given = spec_.output;
    if (size_of(given.type.value_or(Type::int8)) > 1) {
      throw KeyError("output",
                     "only products give int32, and only indices int64; use int8 or uint8");
    }
    const Activation activation = spec_.step.activation;
    Quantization q{.type = given.type.value_or(Type::int8),
                   .zero_point = given.zero_point.value_or(0)};
    check_zero_point(q, "output");
    q.scale = given.scale.value_or(fitting_scale(spread, activation, q.type, q.zero_point));

    Operand& output = result_.output;
    output.quantization = !given.given() && usual ? *usual : q;
    output.spread = activated(spread, activation);
    // Rounding adds variance and saturation bounds it, whatever scale the user has chosen.
    const double step = output.quantization.scale;
    output.spread.mean = std::clamp(output.spread.mean, -255 * step, 255 * step);
    output.spread.variance =
        std::clamp(output.spread.variance, step * step, 128 * 128 * step * step);
    output.spread.spatial = std::min(output.spread.spatial, output.spread.variance);
  }

  void keep(const Spread& spread) {
    result_.output.quantization = input_.quantization;
    result_.output.spread = spread;
  }

  const Workload& workload_;
  const StepSpec& spec_;
  const Operand& input_;
  StepOperands result_;
};

}  // namespace

StepOperands settle_operands(const Workload& workload, const StepSpec& spec,
                             const std::string& name, const Shape& shape) {
  if (const auto* indices = std::get_if<TriangleIndices>(&spec.step.op)) {
    return {.output = {.name = name, .shape = shape, .quantization = {.type = indices->type}}};
  }
  Settlement settlement(workload, spec, name, shape);
  std::visit(settlement, spec.step.op);
  return std::move(settlement).result();
}

}  // namespace packsim
