#include "models/ops/recurrent.h"

#include <fmt/format.h>

#include <cmath>

#include "models/ops/common/layer_steps.h"
#include "models/tensor/errors.h"

namespace packsim {
namespace {

constexpr Index kMostTimeSteps = 8192;
constexpr double kStateLsb = 0x1p-18;
constexpr double kGateLsb = 0x1p-14;
// A hidden state lies within [-1, 1].
constexpr Quantization kHiddenState{Type::int8, 1.0 / 127, 0};

StepSettings wide_output(double scale) { return {.output = {.type = Type::int32, .scale = scale}}; }

// The steps that both kinds of cell are made of. Those of one name are one row of a report.
class Unrolling {
 public:
  Unrolling(StepBuilder& builder, const Recurrent& layer, Index gates,
            const std::vector<OperandId>& inputs, const StepSettings& settings)
      : builder_(builder),
        steps_(builder),
        layer_(layer),
        gates_(gates),
        inputs_(inputs),
        x_(steps_.shape(inputs[0])),
        output_(settings.output.given() ? settings.output : spec_of(kHiddenState)) {
    check_shapes();
    ScaleRule rule = builder.layer_rule(inputs[0], settings);
    const Operand& x = rule.input();
    input_scale_ = x.quantization.scale;
    constexpr double kHiddenEnergy = 0.1;
    weights_ = make_weights(rule, "weights", settings.weights, x_[2], x.expected.energy());
    recurrent_weights_ = make_weights(rule, "recurrent_weights", layer.recurrent_weights,
                                      layer.hidden, kHiddenEnergy);
    if (const std::optional<TensorSpec>& bias = settings.bias) {
      const OperandRole role = rule.role("bias", {layer.directions(), 2 * gates * layer.hidden});
      bias_ = with_values(rule.keep_parameter(
          "bias", make_bias(*bias, role, bias->scale.value_or(bias->file ? 1 : 0x1p-16), 0.2)));
    }
    rule.set_guessed(true);  // the hidden state's
    builder.adopt(rule);
    states_.resize(x_[0] * layer.directions());
  }

  Shape times(Index direction) const {
    Shape all(x_[0]);
    const bool back = direction == 1 || layer_.direction == Recurrent::Direction::reverse;
    for (Index i = 0; i < x_[0]; ++i) all[i] = back ? x_[0] - 1 - i : i;
    return all;
  }

  // The inputs' share of every gate, for all times at once.
  OperandId project_inputs(Index direction) {
    const StepSettings settings = product(weights_, direction, {0, gates_}, 0, input_scale_);
    return steps_.add("inputs", Linear{gates_ * layer_.hidden}, {inputs_[0]}, settings);
  }

  // For `multiply`, which gives the hidden state's share of these gates.
  StepSettings recurrence(Index direction, Range gates) const {
    return product(recurrent_weights_, direction, gates, gates_ * layer_.hidden,
                   kHiddenState.scale);
  }
  OperandId multiply(OperandId state, const StepSettings& settings) {
    return builder_.add_step({.name = "recurrence",
                              .op = Linear{settings.weights.value().file->shape()[0]},
                              .inputs = {state},
                              .settings = settings,
                              .shares_parameters = true});
  }

  // From this input of the layer; zeros if there is none.
  OperandId first_state(std::size_t input, Index direction) {
    if (input < inputs_.size()) return steps_.slice("parts", inputs_[input], 0, {direction, 1});
    TensorSpec zeros{spec_of(kHiddenState)};
    zeros.file = std::make_shared<Tensor>(Shape{1, x_[1], layer_.hidden}, Type::int8);
    return builder_.add_constant("zeros", zeros);
  }

  OperandId at_time(OperandId all, Index t) { return steps_.slice("parts", all, 0, {t, 1}); }
  OperandId gates(OperandId all, Range some) {
    return steps_.slice("parts", all, 2, {some.first * layer_.hidden, some.count * layer_.hidden});
  }
  OperandId wide(const char* name, const Operation& op, OperandId a, OperandId b) {
    return steps_.add(name, op, {a, b}, wide_output(kStateLsb));
  }
  OperandId function(Activation activation, OperandId x) {
    StepSettings settings = wide_output(kGateLsb);
    settings.activation = activation;
    return steps_.add("functions", Function{}, {x}, settings);
  }
  OperandId narrow(OperandId state) {
    if (builder_.operand(state).quantization == kHiddenState) return state;
    return steps_.add("narrowing", Rescale{}, {state}, {.output = spec_of(kHiddenState)});
  }

  void keep(Index t, Index direction, OperandId state) {
    states_[t * layer_.directions() + direction] = state;
  }
  OperandId finish() {
    const OperandId all = steps_.add("states", Concat{.axis = 0}, states_, {.output = output_});
    return steps_.reshape("output", all, {x_[0], layer_.directions(), x_[1], layer_.hidden});
  }

 private:
  void check_shapes() const {
    if (x_.size() != 3)
      throw KeyError(
          "input",
          fmt::format("the input must be [time,batch,features], but is {}; reshape it first",
                      to_text(x_)));
    if (x_[0] * layer_.directions() > kMostTimeSteps)
      throw KeyError("input",
                     fmt::format("times and directions make over {} steps; split the sequence",
                                 kMostTimeSteps));
    const Shape state{layer_.directions(), x_[1], layer_.hidden};
    check_size({element_count(state)}, "hidden");
    const std::size_t most_inputs = gates_ == 4 ? 3 : 2;
    const auto is_a_state = [&](OperandId id) { return steps_.shape(id) == state; };
    if (inputs_.size() > most_inputs ||
        !std::all_of(inputs_.begin() + 1, inputs_.end(), is_a_state))
      throw KeyError("input", fmt::format("after x come at most {} first states, each {}",
                                          most_inputs - 1, to_text(state)));
  }

  static Operand with_values(Operand operand) {
    operand.file = values_to_share_out(operand);
    return operand;
  }

  // Generated ones give sums of a deviation of 1.
  Operand make_weights(ScaleRule& rule, const std::string& key,
                       const std::optional<TensorSpec>& given, Index depth,
                       double input_energy) const {
    const TensorSpec spec = given.value_or(TensorSpec{});
    if (!spec.filter_scales.empty() || !spec.filter_zero_points.empty())
      throw KeyError(key,
                     "a recurrent layer's weights have one scale and one zero point; give numbers");
    Operand weights =
        make_tensor(spec, rule.role(key, {layer_.directions(), gates_ * layer_.hidden, depth}));
    const double found = to_real(depth) * input_energy * weights.expected.energy();
    if (spec.has_free_scale())
      set_scale(weights, tidy_scale(weights.quantization.scale / std::sqrt(found)));
    return with_values(rule.keep_parameter(key, weights));
  }

  // The rows of these gates, and their biases in the sums' LSBs. A direction's biases for these
  // weights begin at `first_bias`.
  StepSettings product(const Operand& weights, Index direction, Range gates, Index first_bias,
                       double input_scale) const {
    const Range rows{gates.first * layer_.hidden, gates.count * layer_.hidden};
    const Index depth = weights.shape[2];
    auto part = std::make_shared<Tensor>(Shape{rows.count, depth}, weights.quantization.type);
    std::copy_n(weights.file->data() + (direction * weights.shape[1] + rows.first) * depth,
                part->size(), part->data());
    StepSettings settings{.weights = spec_of(weights, part), .output = {.type = Type::int32}};
    if (!bias_) return settings;
    auto biases = std::make_shared<Tensor>(Shape{rows.count}, Type::int32);
    const double factor = bias_->quantization.scale / input_scale / weights.quantization.scale;
    for (Index i = 0; i < rows.count; ++i) {
      const double lsbs =
          factor * bias_->file->at(direction * bias_->shape[1] + first_bias + rows.first + i);
      biases->set(i, static_cast<std::int32_t>(std::clamp(std::nearbyint(lsbs), -0x1p30, 0x1p30)));
    }
    settings.bias = TensorSpec{.file = biases};
    return settings;
  }

  StepBuilder& builder_;
  LayerSteps steps_;
  const Recurrent& layer_;
  Index gates_;
  std::vector<OperandId> inputs_;
  Shape x_;
  OutputSpec output_;
  double input_scale_ = 1;
  Operand weights_;
  Operand recurrent_weights_;
  std::optional<Operand> bias_;
  std::vector<OperandId> states_;  // by time and direction
};

}  // namespace

LayerKeys Recurrent::recurrent_keys(StepSettings& s) {
  return {{"hidden", key::Whole{&hidden, 1, 1 << 20}, Presence::required},
          {"direction", key::Choice(&direction, kDirections)},
          weights_key(s),
          {"recurrent_weights", key::Weights{&recurrent_weights}},
          bias_key(s),
          output_key(s)};
}

LayerKeys Gru::keys(StepSettings& s) {
  LayerKeys all = recurrent_keys(s);
  all.push_back({"linear_before_reset", key::Flag{&linear_before_reset}});
  return all;
}

bool Recurrent::draw(RandomLayer& layer) {
  RandomChoices& random = layer.random;
  hidden = random.between(1, 20);
  const Index batch = random.between(1, 3);
  layer.inputs = {Shape{random.between(1, 4), batch, random.between(1, 30)}};
  // The reader refuses first states that do not suit the cell, or the direction that is drawn.
  if (random.chance(60)) {
    const Shape state{random.between(1, 2), batch, hidden};
    layer.inputs.resize(random.between(2, 3), state);
  }
  return true;
}

OperandId Lstm::add_steps(StepBuilder& builder, const std::vector<OperandId>& inputs,
                          const StepSettings& settings) const {
  Unrolling u(builder, *this, 4, inputs, settings);
  std::vector<OperandId> last_cells;
  for (Index d = 0; d < directions(); ++d) {
    const OperandId from_inputs = u.project_inputs(d);
    const StepSettings recurrence = u.recurrence(d, {0, 4});
    OperandId h = u.first_state(1, d);
    OperandId c = u.first_state(2, d);
    for (const Index t : u.times(d)) {
      const OperandId sums =
          u.wide("sums", Add{}, u.at_time(from_inputs, t), u.multiply(u.narrow(h), recurrence));
      const OperandId open = u.function(Activation::sigmoid, u.gates(sums, {0, 3}));
      const OperandId fresh = u.function(Activation::tanh, u.gates(sums, {3, 1}));
      const OperandId kept = u.wide("gating", Mul{}, u.gates(open, {2, 1}), c);
      c = u.wide("sums", Add{}, kept, u.wide("gating", Mul{}, u.gates(open, {0, 1}), fresh));
      const OperandId squashed = u.function(Activation::tanh, c);
      h = u.wide("gating", Mul{}, u.gates(open, {1, 1}), squashed);
      u.keep(t, d, h);
    }
    last_cells.push_back(c);
  }
  builder.publish(
      LayerSteps(builder).add("cell", Concat{.axis = 0}, last_cells, wide_output(kStateLsb)));
  return u.finish();
}

OperandId Gru::add_steps(StepBuilder& builder, const std::vector<OperandId>& inputs,
                         const StepSettings& settings) const {
  Unrolling u(builder, *this, 3, inputs, settings);
  for (Index d = 0; d < directions(); ++d) {
    const OperandId from_inputs = u.project_inputs(d);
    const StepSettings of_gates = u.recurrence(d, {0, 2});
    const StepSettings of_candidate = u.recurrence(d, {2, 1});
    OperandId h = u.first_state(1, d);
    for (const Index t : u.times(d)) {
      const OperandId x = u.at_time(from_inputs, t);
      const OperandId narrow = u.narrow(h);
      const OperandId from_state = u.multiply(narrow, of_gates);
      const OperandId open =
          u.function(Activation::sigmoid, u.wide("sums", Add{}, u.gates(x, {0, 2}), from_state));
      const OperandId reset = u.gates(open, {1, 1});
      const OperandId recalled =
          linear_before_reset
              ? u.wide("gating", Mul{}, reset, u.multiply(narrow, of_candidate))
              : u.multiply(u.narrow(u.wide("gating", Mul{}, reset, h)), of_candidate);
      const OperandId candidate =
          u.function(Activation::tanh, u.wide("sums", Add{}, u.gates(x, {2, 1}), recalled));
      // (1 - update) * candidate + update * h
      const OperandId change = u.wide("sums", Sub{}, h, candidate);
      h = u.wide("sums", Add{}, candidate, u.wide("gating", Mul{}, u.gates(open, {0, 1}), change));
      u.keep(t, d, h);
    }
  }
  return u.finish();
}

}  // namespace packsim
