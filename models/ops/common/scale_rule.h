// The means by which an operator chooses its output's scale, and makes its weights and bias. They
// work from the statistics that are expected of its inputs, and never from values. So no scale
// depends on the config, the batch or the lengths.
#pragma once

#include <map>

#include "models/operand/from_spec.h"
#include "models/ops/common/settings.h"

namespace packsim {

struct ScaledOutput {
  Quantization quantization;
  Statistics expected;
  double bound = 0;  // both as an Operand's
  bool scale_is_implied = false;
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

  // An operator ends in one of these.

  // The output has the first input's type, scale and zero point.
  ScaledOutput keep(const Statistics& expected) const;
  // The user's `output`, completed so as to span what is expected before the activation. If the
  // user says nothing of it and there is a `usual` one, that stands.
  ScaledOutput fit(const Statistics& expected, const std::optional<Quantization>& usual = {});
  // The same, but the output may be int16 or int32. No result has a magnitude over `largest`.
  ScaledOutput fit_any_width(const Statistics& expected, double largest,
                             const std::optional<Quantization>& usual = {});
  // The activation, straight from the input. An 8-bit one has a table's entry for each value.
  ScaledOutput fit_function();
  // Each output is a sum of `terms` products of the two inputs. It may be wide.
  ScaledOutput fit_products(double terms);
  // The same, of the input and of weights of this shape. Makes the weights, and any bias.
  // The filters are their first axis, unless they are given.
  // Only a matrix of weights may be int4.
  ScaledOutput fit_weighted_sums(const Shape& weight_shape, double terms, Index filters = 0);

  // For a norm. Each makes an operand with `count` elements, and returns what is
  // expected after it: weights that multiply, and a bias if the settings have one.
  Statistics with_gain(const Statistics& expected, Index count);
  Statistics with_shift(const Statistics& expected, Index count);
  // A bound on the real magnitudes of one that was made, or `otherwise`.
  double largest_parameter(const std::string& key, double otherwise) const;

  // For an operator with other tensors. They are kept under their keys.
  OperandRole role(const std::string& key, Shape shape) const;
  const Operand& keep_parameter(const std::string& key, Operand operand) {
    return parameters_[key] = std::move(operand);
  }

  // Whether the output's scale is packsim's choice. An operator may know better.
  bool guessed() const { return guessed_; }
  void set_guessed(bool guessed) { guessed_ = guessed; }

  // Those that were made, by their keys: "weights", "bias" or another.
  const std::map<std::string, Operand>& parameters() const { return parameters_; }
  // Null unless the activation runs as a table.
  const std::shared_ptr<const FunctionTable>& table() const { return table_; }

 private:
  ScaledOutput fit_table(const Statistics& expected, std::optional<TableAxis> axis);
  ScaledOutput fit_within_16_bits(const Statistics& expected,
                                  const std::optional<Quantization>& usual);
  ScaledOutput fit_sums(const Statistics& sums, const Operand& second, double terms,
                        double largest_bias);

  std::vector<const Operand*> inputs_;
  const StepSettings& settings_;
  std::string name_;
  std::uint64_t seed_;
  std::map<std::string, Operand> parameters_;
  std::shared_ptr<const FunctionTable> table_;
  bool guessed_ = false;
};

}  // namespace packsim
