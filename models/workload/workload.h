// A validated workload: layers, each of one or more steps, in the order that they run. Every
// shape and scale is known; no generated value exists until someone asks for it.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "models/tensor/fixed_point.h"
#include "models/tensor/random.h"
#include "models/tensor/tensor.h"
#include "models/workload/mapping.h"
#include "models/workload/operation.h"
#include "models/workload/spread.h"
#include "models/workload/techniques.h"

namespace packsim {

using OperandId = std::size_t;

// Stored values drawn evenly from [low, high].
struct Generator {
  RandomStream stream;
  std::int32_t low = 0;
  std::int32_t high = 0;
  std::shared_ptr<const Ragged> sequences;  // if set, each sequence has a stream of its own
};

// A tensor of the graph: from a file, generated, or else the output of a step.
struct Operand {
  std::string name;
  Shape shape;
  Quantization quantization;
  std::vector<double> filter_scales;  // weights only: one per filter, in place of the one scale
  std::vector<std::int32_t> filter_zero_points;  // likewise; the one zero point is then their mean
  Spread spread;
  std::shared_ptr<const Tensor> file;
  std::optional<Generator> generator;

  bool computed() const { return !file && !generator; }
  Bytes bytes() const { return element_count(shape) * size_of(quantization.type); }
  double scale(Index filter) const {
    return filter_scales.empty() ? quantization.scale : filter_scales[filter];
  }
};

struct Step {
  std::string name;  // within its layer; empty if it is the whole layer
  Operation op;
  std::vector<OperandId> inputs;
  std::optional<OperandId> weights;
  std::optional<OperandId> bias;
  OperandId output = 0;
  Activation activation = Activation::none;
  std::shared_ptr<const Ragged> sequences;  // set if the rows are the tokens of a ragged batch
  Techniques techniques;
  Mapping pinned;
  std::string origin;  // "file:line:column: layer 'name'", to begin a message with

  // Inputs, then weights and bias.
  std::vector<OperandId> operands() const {
    std::vector<OperandId> all = inputs;
    if (weights) all.push_back(*weights);
    if (bias) all.push_back(*bias);
    return all;
  }
  // Those, and the output.
  std::vector<OperandId> touched() const {
    std::vector<OperandId> all = operands();
    all.push_back(output);
    return all;
  }
};

struct Layer {
  std::string name;
  std::string op;
  std::size_t first_step = 0;
  std::size_t end_step = 0;
};

// An operator that an importer left out.
struct Skipped {
  std::string name;
  std::string op;
};

struct Workload {
  std::string name;
  std::uint64_t seed = 1;
  std::vector<Operand> operands;
  std::vector<Step> steps;
  std::vector<Layer> layers;
  std::vector<std::string> notes;  // that its reports must carry
  std::vector<Skipped> skipped;

  const Operand& input(const Step& step, std::size_t i = 0) const {
    return operands[step.inputs[i]];
  }
  const Operand& output(const Step& step) const { return operands[step.output]; }
  const Operand& output(const Layer& layer) const { return output(steps[layer.end_step - 1]); }
};

// The operation's name in a workload file.
std::string_view name_of(const Operation& op);

// With a last one for what was skipped.
std::vector<std::string> notes_of(const Workload& workload);

}  // namespace packsim
