#include "sim/formats/workload/layer_reader.h"

#include <fmt/format.h>

#include "models/tensor/errors.h"
#include "sim/document/spelling.h"
#include "sim/formats/workload/key_reader.h"
#include "sim/formats/workload/tensor_keys.h"

namespace packsim {
namespace {

// With its defaults. Refuses a layer that has any other keys than those of its kind.
LayerKind kind_of(const Node& layer) {
  if (!layer.is_map())
    layer.fail("a layer must be a map, such as {op: conv, filters: 8, kernel: 3}");
  const Node& op = layer.require("op");
  if (const std::string word = lower_case(op.scalar); word == "relu" || word == "relu6") {
    op.fail(
        fmt::format("{0} is an activation; give the layer before 'activation: {0}', or write {{op: "
                    "rescale, activation: {0}}}",
                    word));
  }
  std::vector<std::string_view> names;
  for (const LayerKind& kind : layer_kinds()) names.push_back(name_of(kind));
  const LayerKind& kind = layer_kinds()[op.choice(names)];
  layer.allow(key_names(kind));
  return kind;
}

}  // namespace

void LayerReader::read(const Node& layer) {
  LayerKind kind = kind_of(layer);
  const std::string name = unique_name(layer, kind);
  builder_.begin_layer(name, fmt::format("{}: layer '{}'", layer.where.text(), name));
  try {
    StepSettings settings;
    const LayerKeys keys = keys_of(kind, settings);
    read_keys(context_, layer, keys, builder_.workload().seed);
    if (input_count(kind) != 0) read_inputs(layer, kind);
    previous_ = builder_.complete_layer(kind, settings, keys);
  } catch (const KeyError& error) {
    const Node* culprit = error.key() == "op" ? nullptr : layer.find(error.key());
    (culprit != nullptr ? culprit->key_where : layer.where)
        .fail(fmt::format("layer '{}': {}", name, error.what()));
  }
  names_[name] = {previous_.value(), layer.where.line};
  for (const OperandId id : builder_.workload().layers.back().side_outputs)
    names_.try_emplace(builder_.workload().operands[id].name, Named{id, layer.where.line});
}

std::string LayerReader::unique_name(const Node& layer, const LayerKind& kind) const {
  const Node* given = layer.find("name");
  std::string name = given != nullptr
                         ? given->text()
                         : fmt::format("{}{}", name_of(kind), builder_.workload().layers.size());
  if (const auto twin = names_.find(name); twin != names_.end()) {
    (given != nullptr ? *given : layer)
        .fail(fmt::format("a layer on line {} is already named '{}'; choose another name",
                          twin->second.line, name));
  }
  return name;
}

void LayerReader::read_inputs(const Node& layer, const LayerKind& kind) {
  const int count = input_count(kind);
  const KnownInputs known = known_inputs(kind);
  const Node* given = layer.find("input");
  if (given == nullptr && imply_inputs(layer, count, known)) return;

  std::span<const Node> items;
  if (given != nullptr) items = given->is_list() ? std::span(given->items) : std::span(given, 1);
  const auto is_a_size = [&](const Node& item) {
    return parse_integer(item.scalar) && !names_.contains(item.scalar);
  };
  if (items.size() > 1 && std::ranges::all_of(items, is_a_size)) {
    throw KeyError("input",
                   "these numbers name no layers; for a tensor, write input: {shape: [...]}");
  }
  const bool fits = count == kAnyNumber ? !items.empty()
                                        : count == kAnyNumberOrNone || std::ssize(items) == count;
  if (!fits) {
    throw KeyError(
        "input",
        fmt::format("this operation takes {} of layer names or tensors, but has {}; "
                    "list them under 'input'",
                    count == kAnyNumber ? "one or more" : std::to_string(count), items.size()));
  }
  for (const Node& item : items) read_input(item, known);
}

// One input is the layer before. Otherwise, inputs whose shapes are known are generated.
bool LayerReader::imply_inputs(const Node& layer, int count, const KnownInputs& known) {
  const bool one_is_enough = count == 1 || count == kAnyNumber || count == kAnyNumberOrNone;
  if (one_is_enough && previous_) {
    builder_.add_input(*previous_);
    return true;
  }
  for (std::size_t i = 0; i < known.shapes.size(); ++i) builder_.add_input(TensorSpec{}, known);
  if (!known.shapes.empty()) return true;
  if (!known.missing_key.empty()) layer.require(known.missing_key);
  if (!one_is_enough) return false;
  throw KeyError("input",
                 "the first layer has no input; add one, such as input: {shape: [1, 3, 32, 32]}");
}

void LayerReader::read_input(const Node& item, const KnownInputs& known) {
  if (item.is_map()) return builder_.add_input(read_tensor(context_.files, item), known);
  if (const auto found = names_.find(item.text()); found != names_.end())
    return builder_.add_input(found->second.output);
  std::vector<std::string_view> earlier;
  for (const auto& entry : names_) earlier.emplace_back(entry.first);
  item.fail(fmt::format("no earlier layer is named '{}'; {}", item.text(),
                        earlier.empty() ? "give a tensor, such as {shape: [1, 3, 32, 32]}"
                                        : suggest(item.text(), earlier)));
}

}  // namespace packsim
