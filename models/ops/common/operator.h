// What every operator states about itself. Nothing here has a default, so one that is left out is
// a compile error. docs/code.md walks through an example.
#pragma once

#include <concepts>

#include "models/ops/common/keys.h"
#include "models/ops/common/scale_rule.h"
#include "models/tensor/random_choices.h"

namespace packsim {

// How a step's inputs and output may lie in DRAM.
enum class Storage {
  row_major,  // it sees them as rows or matrices, or reorders their axes
  maps,       // if they have four axes, they may also be cut into storage blocks
  alias,      // row-major, and the output is the input's very bytes
};

struct InputShapes {
  std::vector<Shape> all;
  const Ragged* sequences = nullptr;  // set if the rows are the tokens of a ragged batch

  const Shape& operator[](std::size_t i) const { return all[i]; }
};

// What a step needs in plain mathematics, on any hardware.
struct Work {
  Wide macs = 0;
  std::optional<Wide> padded_macs;  // of ragged work, if each member were as large as the largest
  // For the bound on DRAM traffic, where the step needs less than all of its inputs or its output.
  std::optional<Index> elements_read;
  std::optional<Index> elements_written;
  std::optional<Index> weights_read;
};
inline constexpr Work kNoMacs{};

// A layer that a random test is making up. The operator's `draw` sets its own sizes, and the inputs
// if it has other ones than the layer before. Its flags, choices and tensors are drawn for it.
struct RandomLayer {
  static constexpr std::nullopt_t kPrevious = std::nullopt;

  RandomChoices& random;
  const Shape& previous;                                // the output of the layer before
  std::vector<std::optional<Shape>> inputs{kPrevious};  // a Shape is a generated tensor
};

// The `kInputs` of an operator that takes one or more.
inline constexpr int kAnyNumber = -1;
// And of one that may also have none.
inline constexpr int kAnyNumberOrNone = -2;

// An operator that derives from this also takes int16 and int32 inputs. One that has a member
// `kTakesInt16First` takes int16 as its first. All others take only 8 bits.
struct TakesWide {};

class StepBuilder;

// What a step of the graph does. `shape` throws a KeyError that names the key to change.
template <class Op>
concept StepOperator = requires(const Op op, const InputShapes inputs, const Shape output,
                                ScaleRule rule) {
  { Op::kName } -> std::convertible_to<std::string_view>;
  { Op::kStorage } -> std::convertible_to<Storage>;
  { op.shape(inputs) } -> std::same_as<Shape>;
  { op.work(inputs, output) } -> std::same_as<Work>;
  { op.scales(rule) } -> std::same_as<ScaledOutput>;
};

// What a user may write as a layer's `op`. `draw` is false if no such layer can follow `previous`.
template <class Op>
concept LayerOperator = requires(Op op, StepSettings settings, RandomLayer layer) {
  { Op::kName } -> std::convertible_to<std::string_view>;
  { Op::kInputs } -> std::convertible_to<int>;
  { op.keys(settings) } -> std::same_as<LayerKeys>;
  { op.draw(layer) } -> std::same_as<bool>;
};

// A layer whose keys tell the shapes of its inputs has a `known_inputs()` that gives this. Its
// inputs may then be left out, and are generated.
struct KnownInputs {
  std::vector<Shape> shapes;
  std::vector<std::shared_ptr<const Ragged>> sequences;  // of each, if their rows are tokens
  std::string_view missing_key;  // that would have told the shapes, if there are none
};

}  // namespace packsim
