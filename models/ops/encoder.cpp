#include "models/ops/encoder.h"

#include <fmt/format.h>

#include "models/ops/common/ragged_steps.h"
#include "models/tensor/errors.h"

namespace packsim {
namespace {

// The parts that have weights, and all that have an output to set.
constexpr std::array<std::string_view, 8> kWeightedParts{"q",     "k",    "v",    "projection",
                                                         "norm1", "ffn1", "ffn2", "norm2"};
constexpr std::array<std::string_view, 11> kAllParts{
    "q", "k", "v", "attention", "projection", "add1", "norm1", "ffn1", "ffn2", "add2", "norm2"};

// One of the `repeat` copies.
class EncoderCopy {
 public:
  EncoderCopy(const Encoder& encoder, const OutputSpec& last_output, RaggedSteps& steps,
              Index hidden, Index number)
      : encoder_(encoder),
        last_output_(last_output),
        steps_(steps),
        hidden_(hidden),
        number_(number) {}

  OperandId add(OperandId x) {
    const LayerNorm& norm = encoder_.norm;
    if (encoder_.norm_first) {
      const OperandId h = part("add1", Add{}, {attend(part("norm1", norm, {x})), x});
      return part("add2", Add{}, {feed_forward(part("norm2", norm, {h})), h});
    }
    const OperandId h = part("norm1", norm, {part("add1", Add{}, {attend(x), x})});
    return part("norm2", norm, {part("add2", Add{}, {feed_forward(h), h})});
  }

 private:
  OperandId attend(OperandId x) {
    const OperandId q = part("q", Linear{hidden_}, {x}, {.deviation = kQueryDeviation});
    const OperandId k = part("k", Linear{hidden_}, {x}, {.deviation = kQueryDeviation});
    const OperandId v = part("v", Linear{hidden_}, {x});
    const OperandId mixed = part("attention", encoder_.attention, {q, k, v});
    return part("projection", Linear{hidden_}, {mixed}, {.deviation = kBranchDeviation});
  }
  OperandId feed_forward(OperandId x) {
    const OperandId wide =
        part("ffn1", Linear{encoder_.ffn}, {x}, {.activation = encoder_.activation});
    return part("ffn2", Linear{hidden_}, {wide}, {.deviation = kBranchDeviation});
  }

  OperandId part(std::string_view name, const Operation& op, std::vector<OperandId> inputs,
                 StepSettings settings = {}) {
    settings.weights = given_for(encoder_.weights, number_, name);
    settings.bias = given_for(encoder_.bias, number_, name);
    const bool last =
        number_ + 1 == encoder_.repeat && name == (encoder_.norm_first ? "add2" : "norm2");
    settings.output = last && last_output_.given()
                          ? last_output_
                          : given_for(encoder_.outputs, number_, name).value_or(OutputSpec{});
    const std::string step =
        encoder_.repeat == 1 ? std::string(name) : fmt::format("{}/{}", number_, name);
    return steps_.add_part(step, op, std::move(inputs), std::move(settings));
  }

  const Encoder& encoder_;
  const OutputSpec& last_output_;
  RaggedSteps& steps_;
  Index hidden_;
  Index number_;
};

}  // namespace

LayerKeys Encoder::keys(StepSettings& s) {
  static constexpr std::array<std::string_view, 2> kNorms{"post", "pre"};
  LayerKeys all = ragged_keys(s);
  all.insert(all.end(), {{"ffn", key::Whole{&ffn}, Presence::required},
                         {"activation", key::Choice(&activation, kActivationNames)},
                         {"norm", key::Choice(&norm_first, kNorms)},
                         epsilon_key(norm.epsilon),
                         {"repeat", key::Whole{&repeat, 1, kMostCopies}},
                         {"bias", key::PartBias{{&bias, kWeightedParts, &repeat}}},
                         {"outputs", key::PartOutputs{{&outputs, kAllParts, &repeat}}},
                         {"weights", key::PartWeights{{&weights, kWeightedParts, &repeat}}},
                         output_key(s)});
  return all;
}

KnownInputs Encoder::known_inputs() const {
  KnownInputs known = token_inputs(kInputs);
  known.missing_key = "hidden";
  return known;
}

OperandId Encoder::add_steps(StepBuilder& builder, const std::vector<OperandId>& inputs,
                             const StepSettings& settings) const {
  RaggedSteps steps(builder, *this, inputs, settings.techniques);
  const Index width = builder.operand(inputs[0]).shape.back();
  OperandId x = steps.pad("pad", inputs[0]);
  for (Index number = 0; number < repeat; ++number)
    x = EncoderCopy(*this, settings.output, steps, width, number).add(x);
  return steps.unpad(x);
}

bool Encoder::draw(RandomLayer& layer) {
  layer.inputs = {draw_batch(layer.random)};
  ffn = layer.random.between(1, 50);
  repeat = layer.random.pick({1, 1, 2});
  return true;
}

}  // namespace packsim
