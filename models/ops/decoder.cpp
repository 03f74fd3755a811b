#include "models/ops/decoder.h"

#include <fmt/format.h>

#include <set>

#include "models/ops/common/ragged_steps.h"
#include "models/ops/decoder_batch.h"
#include "models/tensor/errors.h"

namespace packsim {
namespace {

constexpr Index kMostDecoderRows = Index{1} << 24;

// The first four of each list lie outside the copies, and count among the first one's.
constexpr std::array<std::string_view, 13> kPartsWithWeights{
    "embedding", "positions",  "norm",  "head", "norm1", "q",   "k",
    "v",         "projection", "norm2", "gate", "up",    "down"};
constexpr std::array<std::string_view, 20> kPartsWithOutputs{
    "embedding", "positions", "norm",     "head",     "add0",      "norm1",      "q",
    "k",         "v",         "rotate_q", "rotate_k", "attention", "projection", "add1",
    "norm2",     "gate",      "up",       "product",  "down",      "add2"};
constexpr std::array<std::string_view, 2> kPartsWithCaches{"keys", "values"};
// A table has no bias.
constexpr std::span<const std::string_view> kPartsWithBias =
    std::span(kPartsWithWeights).subspan(2);

// What a part gives unless the user says otherwise. All that adds to the residual has its scale, so
// those sums are exact.
constexpr OutputSpec kBytes{};
constexpr OutputSpec kInt16{.type = Type::int16};
constexpr OutputSpec kResidual{.type = Type::int32, .scale = 0x1p-16};

// In LSBs: an even spread as wide as the keys and values that the model makes itself.
constexpr int kReachOfAGeneratedPast = 55;

class DecoderSteps {
 public:
  DecoderSteps(const Decoder& decoder, StepBuilder& builder, const StepSettings& settings)
      : decoder_(decoder),
        builder_(builder),
        logits_(settings.output),
        batch_(decoder),
        steps_(builder, decoder, settings.techniques),
        head_size_(decoder.head_size != Decoder::kHiddenOverHeads
                       ? decoder.head_size
                       : decoder.hidden / decoder.attention.heads),
        attention_(decoder.attention) {
    check_sizes();
    // A single new token attends to all of its cache.
    attention_.causal = decoder.sequences.longest() > 1;
    attention_.keys = steps_.for_keys(batch_.keys, {}, "key_").slots();
    attention_.cache =
        std::make_shared<const Ragged>(batch_.keys.in_slots_of(steps_.in_slots(batch_.capacity)));
  }

  OperandId add() {
    OperandId x = embed();
    for (copy_ = 0; copy_ < decoder_.repeat; ++copy_) {
      prefix_ = decoder_.repeat == 1 ? "" : fmt::format("{}/", copy_);
      x = part("add1", Add{}, {attend(norm("norm1", x)), x}, kResidual);
      x = part("add2", Add{}, {feed_forward(norm("norm2", x)), x}, kResidual);
    }
    copy_ = 0;
    prefix_.clear();
    return head(x);
  }

  // After `add`. Weights that the user gave must not go unused.
  void check_all_are_used(const ByPart<TensorSpec>& given, const std::string& key) const {
    for (std::size_t copy = 0; copy < given.size(); ++copy) {
      for (const auto& [name, spec] : given[copy]) {
        const bool outside = std::ranges::count(std::span(kPartsWithWeights).first(4), name) > 0;
        if (!spec.file || (used_.contains(name) && (copy == 0 || !outside))) continue;
        throw KeyError(key, used_.contains(name)
                                ? fmt::format("give '{}' in the map of the first copy", name)
                                : fmt::format("this decoder has no part '{}'; remove it", name));
      }
    }
  }

 private:
  void check_sizes() const {
    const Decoder& d = decoder_;
    if (d.head_size == Decoder::kHiddenOverHeads && d.hidden % attention_.heads != 0) {
      throw KeyError("heads", fmt::format("hidden size {} is not divisible by {} heads; choose a "
                                          "divisor, or give head_size",
                                          d.hidden, attention_.heads));
    }
    if (d.learned_positions && d.context == 0)
      throw KeyError("positions", "learned positions need a context, the rows of their table");
    if (!d.learned_positions && (head_size_ % 2 != 0 || head_size_ > kLongestSequence))
      throw KeyError("heads", fmt::format("rotary positions cannot turn a head of {}; make its "
                                          "size even, and at most {}",
                                          head_size_, kLongestSequence));
    if (!d.frequencies.empty() && std::ssize(d.frequencies) != head_size_ / 2) {
      throw KeyError("frequencies", fmt::format("there are {}; give one for each of a head's {} "
                                                "pairs",
                                                d.frequencies.size(), head_size_ / 2));
    }
    if (steps_.slots()->rows() > kMostDecoderRows)
      throw KeyError("lengths", "a step has at most 2^24 new tokens; make the batch smaller");
  }

  OperandId embed() {
    const Ragged& slots = *steps_.slots();
    const Embedding tokens{batch_.tokens(slots, decoder_, builder_.stream("tokens")),
                           decoder_.vocabulary, decoder_.hidden, decoder_.tokens.empty()};
    const OperandId x = part("embedding", tokens, {}, kResidual);
    if (decoder_.learned_positions) {
      const Embedding places{batch_.positions(slots), batch_.context, decoder_.hidden};
      return part("add0", Add{}, {x, part("positions", places, {}, kResidual)}, kResidual);
    }
    const std::vector<double> frequencies = decoder_.frequencies.empty()
                                                ? rotary_frequencies(decoder_.theta, head_size_)
                                                : decoder_.frequencies;
    turns_ = builder_.add_constant(
        "turns", rotary_turns(batch_.positions(slots), frequencies, false, "lengths"));
    return x;
  }

  OperandId norm(std::string_view name, OperandId x) {
    if (decoder_.layer_norm) return part(name, LayerNorm{{}, decoder_.epsilon}, {x}, kInt16);
    return part(name, RmsNorm{{}, decoder_.epsilon}, {x}, kInt16);
  }

  // Each result has a whole product's time to reach DRAM before the step that needs it.
  OperandId attend(OperandId x) {
    const Index key_width = attention_.key_heads() * head_size_;
    const OutputSpec& unturned = decoder_.learned_positions ? kBytes : kInt16;
    const StepSettings sharp{.deviation = kQueryDeviation};
    OperandId k = part("k", Linear{key_width}, {x}, unturned, sharp);
    const OperandId v = part("v", Linear{key_width}, {x}, kBytes);
    if (!decoder_.learned_positions) k = rotate("rotate_k", k, attention_.key_heads());
    OperandId q = part("q", Linear{attention_.heads * head_size_}, {x}, unturned, sharp);
    const OperandId keys = append("keys", k);
    const OperandId values = append("values", v);
    if (!decoder_.learned_positions) q = rotate("rotate_q", q, attention_.heads);
    return part("projection", Linear{decoder_.hidden},
                {part("attention", attention_, {q, keys, values}, kInt16)}, kResidual,
                {.deviation = kBranchDeviation});
  }

  OperandId rotate(std::string_view name, OperandId x, Index heads) {
    return part(name, Rotate{{}, false, heads}, {x, turns_}, kBytes);
  }

  OperandId append(const std::string& name, OperandId rows) {
    const Operand& fresh = builder_.operand(rows);
    if (fresh.wide())
      throw KeyError("outputs", "the cache has 8 bits; give k and v int8 or uint8 results");
    const OperandId cache = add_cache(name, fresh.quantization, fresh.shape[1]);
    return steps_.add(prefix_ + name, AppendTokens{attention_.cache}, {cache, rows});
  }

  OperandId add_cache(const std::string& part, Quantization q, Index width) {
    const std::string name = prefix_ + "past_" + part;
    TensorSpec spec{spec_of(q), Shape{attention_.cache->rows(), width}};
    const TensorSpec given = given_for(decoder_.cache, copy_, part).value_or(TensorSpec{});
    const Quantization stated{given.file ? given.file->type() : given.type.value_or(q.type),
                              given.scale.value_or(q.scale),
                              given.zero_point.value_or(q.zero_point)};
    if (stated != q ||
        (given.file ? given.file->shape() : given.shape.value_or(*spec.shape)) != spec.shape) {
      throw KeyError("cache",
                     fmt::format("'{}' must be {} {}, at the scale and zero point of the new ones",
                                 part, name_of(q.type), to_text(*spec.shape)));
    }
    spec.file = given.file;
    spec.range = given.range;
    if (spec.file) return builder_.add_constant(name, spec);
    if (!spec.range) {
      spec.range = {std::max(q.zero_point - kReachOfAGeneratedPast, lowest(q.type)),
                    std::min(q.zero_point + kReachOfAGeneratedPast, highest(q.type))};
    }
    return builder_.add_generated(name, spec, batch_.past.in_slots_of(*attention_.cache));
  }

  OperandId feed_forward(OperandId x) {
    const Linear widen{decoder_.ffn};
    OperandId inner = part(decoder_.gated ? "gate" : "up", widen, {x}, kInt16,
                           {.activation = decoder_.activation});
    if (decoder_.gated)
      inner = part("product", Mul{}, {inner, part("up", widen, {x}, kInt16)}, kInt16);
    return part("down", Linear{decoder_.hidden}, {inner}, kResidual,
                {.deviation = kBranchDeviation});
  }

  // It takes only the rows whose logits are wanted, which need not be all of the batch's tokens.
  OperandId head(OperandId x) {
    const Shape rows = DecoderBatch::output_rows(*steps_.slots(), decoder_.all_logits);
    if (std::ssize(rows) != steps_.slots()->rows()) {
      steps_.leave_the_batch();
      x = steps_.add("pick", Gather{{}, rows}, {x});
    }
    return part("head", Linear{decoder_.vocabulary}, {norm("norm", x)}, kResidual);
  }

  OperandId part(std::string_view name, const Operation& op, std::vector<OperandId> inputs,
                 const OutputSpec& usual, StepSettings settings = {}) {
    settings.weights = given_for(decoder_.weights, copy_, name);
    if (decoder_.int4 && !settings.weights && std::holds_alternative<Linear>(op) && name != "head")
      settings.weights.emplace().groups.emplace();
    settings.bias = given_for(decoder_.bias, copy_, name);
    // `bias: true` is not for an RMS norm.
    if (std::holds_alternative<RmsNorm>(op) && settings.bias && !settings.bias->file)
      settings.bias.reset();
    settings.output = name == "head" && logits_.given()
                          ? logits_
                          : given_for(decoder_.outputs, copy_, name).value_or(usual);
    if (!settings.output.type) settings.output.type = usual.type;
    used_.insert(name);
    return steps_.add_part(prefix_ + std::string(name), op, std::move(inputs), std::move(settings));
  }

  const Decoder& decoder_;
  StepBuilder& builder_;
  const OutputSpec& logits_;
  DecoderBatch batch_;
  RaggedSteps steps_;
  Index head_size_;
  Attention attention_;
  OperandId turns_ = 0;
  // Of the copy that is being added.
  Index copy_ = 0;
  std::string prefix_;
  std::set<std::string_view> used_;  // the parts so far
};

}  // namespace

LayerKeys Decoder::keys(StepSettings& s) {
  static constexpr std::array<std::string_view, 2> kLogits{"last", "all"};
  static constexpr std::array<std::string_view, 2> kNorms{"rms", "layer"};
  static constexpr std::array<std::string_view, 2> kPositions{"rotary", "learned"};
  static constexpr std::array<std::string_view, 2> kWeightTypes{"int8", "int4"};
  LayerKeys all = ragged_keys(s);
  std::erase_if(all,
                [](const LayerKey& key) { return key.name == "mask" || key.name == "hidden"; });
  all.insert(all.end(), {{"tokens", key::Wholes{&tokens, 0, kLongestAxis}},
                         {"past", key::Lengths{&past, true}},
                         {"capacity", key::Lengths{&capacity}},
                         {"logits", key::Choice(&all_logits, kLogits)},
                         {"vocabulary", key::Whole{&vocabulary}, Presence::required},
                         {"context", key::Whole{&context}},
                         {"hidden", key::Whole{&hidden}, Presence::required},
                         {"kv_heads", key::Whole{&attention.kv_heads}},
                         {"head_size", key::Whole{&head_size}},
                         {"ffn", key::Whole{&ffn}, Presence::required},
                         {"repeat", key::Whole{&repeat, 1, kMostCopies}},
                         {"activation", key::Choice(&activation, kActivationNames)},
                         {"gated", key::Flag{&gated}},
                         {"norm", key::Choice(&layer_norm, kNorms)},
                         epsilon_key(epsilon),
                         {"positions", key::Choice(&learned_positions, kPositions)},
                         {"theta", key::Real{&theta, 1, 1e12}},
                         {"frequencies", key::Reals{&frequencies, 0, 1e6}},
                         {"weight_type", key::Choice(&int4, kWeightTypes)},
                         {"bias", key::PartBias{{&bias, kPartsWithBias, &repeat}}},
                         {"outputs", key::PartOutputs{{&outputs, kPartsWithOutputs, &repeat}}},
                         {"cache", key::PartCaches{{&cache, kPartsWithCaches, &repeat}}},
                         {"weights", key::PartWeights{{&weights, kPartsWithWeights, &repeat}}},
                         output_key(s)});
  return all;
}

OperandId Decoder::add_steps(StepBuilder& builder, const std::vector<OperandId>& /*inputs*/,
                             const StepSettings& settings) const {
  DecoderSteps steps(*this, builder, settings);
  const OperandId logits = steps.add();
  steps.check_all_are_used(weights, "weights");
  steps.check_all_are_used(bias, "bias");
  return logits;
}

bool Decoder::draw(RandomLayer& layer) {
  RandomChoices& random = layer.random;
  layer.inputs.clear();
  hidden = draw_batch(random)[1];
  attention.kv_heads = attention.heads;
  attention.heads *= random.between(1, 3);
  head_size = 2 * random.between(1, 12);
  Shape cached;
  Shape room;
  for (const Index length : sequences.lengths()) {
    cached.push_back(random.pick<Index>({0, random.between(1, 60)}));
    room.push_back(cached.back() + length + random.between(0, 9));
  }
  if (random.chance(70)) past = Ragged(cached);
  if (random.chance(50)) capacity = Ragged(room);
  context = 140;
  vocabulary = random.between(1, 60);
  if (random.chance(30)) tokens.resize(sequences.tokens());
  for (Index& token : tokens) token = random.between(0, vocabulary - 1);
  if (random.chance(30))
    frequencies = rotary_frequencies(to_real(random.between(2, 99)), head_size);
  ffn = random.between(1, 80);
  repeat = random.pick({1, 1, 2});
  return true;
}

}  // namespace packsim
