// The means by which an operator chooses its output's scale, and makes its weights and bias. They
// work from the statistics that are expected of its inputs, and never from values. So no scale
// depends on the config, the batch or the lengths.
#pragma once

#include "models/operand/from_spec.h"
#include "models/ops/common/settings.h"

namespace packsim {

struct ScaledOutput {
  Quantization quantization;
  Statistics expected;
};

// Where the settings ask for what cannot be had, its methods throw a KeyError.
class ScaleRule {
 public:
  // `name` is the step's full name, which with the seed keys its generated weights.
  ScaleRule(std::vector<const Operand*> inputs, const StepSettings& settings, std::string name,
            std::uint64_t seed);

  const std::vector<const Operand*>& inputs() const { return inputs_; }
  const Operand& input(std::size_t i = 0) const { return *inputs_[i]; }
  const StepSettings& settings() const { return settings_; }
  double row_length() const { return static_cast<double>(input().shape.back()); }

  // An operator ends in one of these four.

  // The output has the first input's type, scale and zero point.
  ScaledOutput keep(const Statistics& expected) const;
  // The user's `output`, completed so as to span what is expected before the activation. If the
  // user says nothing of it and there is a `usual` one, that stands.
  ScaledOutput fit(const Statistics& expected, const std::optional<Quantization>& usual = {}) const;
  // Each output is a sum of `terms` products of the two inputs. It may be int32.
  ScaledOutput fit_products(double terms) const;
  // The same, of the input and of weights of this shape. Makes the weights, and any bias.
  ScaledOutput fit_weighted_sums(const Shape& weight_shape, double terms);

  // For a norm. Each makes an operand with one element for each column, and returns what is
  // expected after it: weights that multiply, and a bias if the settings have one.
  Statistics with_gain(const Statistics& expected);
  Statistics with_shift(const Statistics& expected);

  // Those that were made.
  const std::optional<Operand>& weights() const { return weights_; }
  const std::optional<Operand>& bias() const { return bias_; }

 private:
  OperandRole role(const std::string& key, Shape shape) const;
  ScaledOutput fit_sums(const Statistics& sums, const Operand& second) const;

  std::vector<const Operand*> inputs_;
  const StepSettings& settings_;
  std::string name_;
  std::uint64_t seed_;
  std::optional<Operand> weights_;
  std::optional<Operand> bias_;
};

}  // namespace packsim
