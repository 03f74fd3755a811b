#include "models/ops/operation.h"

#include "models/ops/common/step_builder.h"
#include "models/tensor/errors.h"

namespace packsim {
namespace {

// An operator that lacks one of its members fails to compile here, with that member's name.
template <StepOperator... Ops>
constexpr bool are_step_operators(const std::variant<Ops...>* /*list*/) {
  return true;
}
template <LayerOperator... Ops>
std::vector<LayerKind> one_of_each(const std::variant<Ops...>* /*list*/) {
  return {Ops{}...};
}
static_assert(are_step_operators(static_cast<Operation*>(nullptr)));

}  // namespace

std::string_view name_of(const Operation& op) {
  return std::visit([](const auto& kind) { return kind.kName; }, op);
}

Storage storage_of(const Operation& op) {
  return std::visit([](const auto& kind) { return kind.kStorage; }, op);
}

Type widest_input(const Operation& op, std::size_t input) {
  return std::visit(
      [&]<class Op>(const Op&) {
        if constexpr (requires { Op::kTakesInt16First; })
          return input == 0 ? Type::int16 : Type::int8;
        return std::is_base_of_v<TakesWide, Op> ? Type::int32 : Type::int8;
      },
      op);
}

std::optional<Index> view_offset(const Operation& op, const Shape& input) {
  if (const auto* slice = std::get_if<Slice>(&op)) return slice->view_offset(input);
  return storage_of(op) == Storage::alias ? std::optional<Index>(0) : std::nullopt;
}

Shape output_shape(const Operation& op, const InputShapes& inputs) {
  for (const Shape& input : inputs.all) {
    if (input.empty()) throw KeyError("input", "the input has no axes; give it the shape [1]");
  }
  Shape shape = std::visit([&](const auto& kind) { return kind.shape(inputs); }, op);
  // An operator without inputs has limits of its own.
  if (!inputs.all.empty()) check_size(shape, "op");
  return shape;
}

Work work_of(const Operation& op, const InputShapes& inputs, const Shape& output) {
  return std::visit([&](const auto& kind) { return kind.work(inputs, output); }, op);
}

ScaledOutput scales_of(const Operation& op, ScaleRule& rule) {
  return std::visit([&](const auto& kind) { return kind.scales(rule); }, op);
}

const std::vector<LayerKind>& layer_kinds() {
  static const std::vector<LayerKind> kAll = one_of_each(static_cast<LayerKind*>(nullptr));
  return kAll;
}

const LayerKind* find_layer_kind(std::string_view name) {
  for (const LayerKind& kind : layer_kinds()) {
    if (name_of(kind) == name) return &kind;
  }
  return nullptr;
}

std::string_view name_of(const LayerKind& kind) {
  return std::visit([](const auto& op) { return op.kName; }, kind);
}

int input_count(const LayerKind& kind) {
  return std::visit([](const auto& op) { return op.kInputs; }, kind);
}

KnownInputs known_inputs(const LayerKind& kind) {
  return std::visit(
      [](const auto& op) -> KnownInputs {
        if constexpr (requires { op.known_inputs(); }) return op.known_inputs();
        return {};
      },
      kind);
}

LayerKeys keys_of(LayerKind& kind, StepSettings& settings) {
  return std::visit([&](auto& op) { return op.keys(settings); }, kind);
}

std::vector<std::string_view> key_names(const LayerKind& kind) {
  std::vector<std::string_view> names{"name", "op"};
  if (input_count(kind) != 0) names.emplace_back("input");
  LayerKind copy = kind;
  StepSettings settings;
  for (const LayerKey& key : keys_of(copy, settings)) names.push_back(key.name);
  return names;
}

bool has_key(std::string_view op, std::string_view key) {
  const LayerKind* kind = find_layer_kind(op);
  return kind != nullptr && std::ranges::count(key_names(*kind), key) > 0;
}

OperandId add_steps(const LayerKind& kind, StepBuilder& builder,
                    const std::vector<OperandId>& inputs, const StepSettings& settings) {
  return std::visit(
      [&]<class Op>(const Op& op) {
        if constexpr (requires { op.add_steps(builder, inputs, settings); }) {
          return op.add_steps(builder, inputs, settings);
        } else {
          return builder.add_step({.op = op, .inputs = inputs, .settings = settings});
        }
      },
      kind);
}

}  // namespace packsim
