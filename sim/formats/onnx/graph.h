// An ONNX model as plain data. Only model_file.cpp knows protobuf.
#pragma once

#include <algorithm>
#include <functional>
#include <map>
#include <optional>

#include "models/tensor/shape.h"
#include "sim/document/node.h"
#include "sim/document/option_names.h"
#include "sim/formats/onnx/element.h"

namespace packsim::onnx_import {

using Numbers = std::vector<double>;

struct Op;
struct Body;

// What a value's numbers follow from, from the least certain on.
enum class Known {
  no,
  assumed,   // masks and indices that the user did not give, taken to be all 1
  given,     // inputs that the user gave
  constant,  // the model alone
};

struct Value {
  std::optional<Shape> shape;
  Element element = Element::float32;
  // Empty if they are not known. They are worked out only on request: a float model needs few.
  std::function<Numbers()> numbers;
  Known known = Known::no;
  // It is of the host's side of the work: indices, masks, and floats before they are quantised.
  bool on_host = false;
  int depth = 0;                    // of the folded operators behind it
  std::shared_ptr<const Op> maker;  // null for an input or an initializer

  bool constant() const { return known == Known::constant; }
  bool has_numbers() const { return known >= Known::given; }
  Index count() const { return element_count(shape.value()); }
};

// Neither a constant nor the host's.
inline bool is_data(const Value& value) { return !value.constant() && !value.on_host; }

struct Attribute {
  Numbers numbers;
  std::vector<std::string> texts;
  Value tensor;
  std::shared_ptr<const Body> body;
  std::string reference;  // in a function: the name of the caller's attribute that it stands for

  static Attribute of(double number) { return {{number}}; }
  static Attribute of(Index number) { return of(to_real(number)); }
  static Attribute of(const Shape& numbers) { return {{numbers.begin(), numbers.end()}}; }
};
using Attributes = std::map<std::string, Attribute>;

struct Op {
  std::string type;
  std::string name;
  std::vector<std::string> inputs;  // one that is left out is empty
  std::vector<std::string> outputs;
  Attributes attributes;
  bool on_host = false;
  std::optional<std::string> refusal;  // as the message of an Unsupported

  bool is(std::initializer_list<std::string_view> types) const {
    return std::ranges::count(types, type) > 0;
  }
  bool has_input(std::size_t i) const { return i < inputs.size() && !inputs[i].empty(); }
  bool has_output(std::size_t i) const { return i < outputs.size() && !outputs[i].empty(); }
  std::string input_or_none(std::size_t i) const { return has_input(i) ? inputs[i] : ""; }

  double number(const std::string& key, double usual) const;
  Index integer(const std::string& key, Index usual) const;
  bool flag(const std::string& key, bool usual = false) const {
    return integer(key, usual ? 1 : 0) != 0;
  }
  Shape integers(const std::string& key, const Shape& usual = {}) const;
  // One of these words, of which the first is the default. Throws Unsupported for any other.
  std::string word(const std::string& key, std::initializer_list<std::string_view> words) const;
};

// A function, or a branch of an If.
struct Body {
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
  std::vector<Op> ops;
  Attributes defaults;
};

// A dimension is a number, or else a symbol.
struct Declared {
  std::string name;
  Element element = Element::float32;
  std::optional<std::vector<std::pair<Index, std::string>>> dimensions;
};

struct GraphOutput {
  std::string name;
  Element element = Element::unknown;  // as it is declared
  std::string value;
};

// Whose numbers a run has.
enum class Mode {
  structure,  // packsim's: weights and constants are generated, and scalar factors mean nothing
  floats,     // the model's, which has no weights and states no scales
  quantised,  // the model's
};

struct Graph {
  std::string file;
  OptionNames names;  // for messages
  Index opset = 0;
  Mode mode = Mode::structure;
  Index stored_elements = 0;     // of all tensors in the file
  std::vector<Declared> inputs;  // that have no initializer
  std::vector<Declared> hints;   // of outputs and inner values
  std::vector<GraphOutput> outputs;
  std::vector<Op> ops;
  std::map<std::string, Value> values;
  std::map<std::string, Body> functions;  // by the type of the nodes that call them
  std::vector<std::string> notes;         // for the reports
  std::vector<std::string> guessed;       // the tensors whose scale the importer chose
  bool approximate = false;               // for another reason, which a note gives

  bool keeps_values() const { return mode != Mode::structure; }
  void note(const std::string& text);
  // Each does nothing where the values are generated anyway.
  void guess(const std::string& name);
  void departs(const Op& op, const std::string& how);

  const Value& input(const Op& op, std::size_t i) const { return values.at(op.inputs.at(i)); }
  const Value& output(const Op& op) const { return values.at(op.outputs.at(0)); }
  const Shape& shape(const std::string& value) const { return values.at(value).shape.value(); }
  const Shape& shape(const Op& op, std::size_t i) const { return shape(op.inputs.at(i)); }
  const Shape& output_shape(const Op& op) const { return shape(op.outputs.at(0)); }
  // An operator without a type if nothing makes it.
  const Op& maker(const std::string& value) const;
  // The number of a constant with one element.
  std::optional<double> scalar(const std::string& value) const;

  // From an attribute in older opsets, and from an input in newer ones. Throws Unsupported if it is
  // computed at run time.
  std::optional<Numbers> setting(const Op& op, const std::string& key, std::size_t input) const;
  std::optional<Shape> integers(const Op& op, const std::string& key, std::size_t input) const;

  Where where(const Op& op) const;
  // Runs `body`, and turns a missing input or a wrong rank into an InputError that names the node.
  void guard(const Op& op, const std::function<void()>& body) const;
};

// The message says what about the operator cannot be run, and may be empty.
struct Unsupported : std::runtime_error {
  using std::runtime_error::runtime_error;
};
inline constexpr const char* kTooLargeToFold =
    "it needs a constant that is too large to fold quickly";

// Throws std::out_of_range, which `guard` reports.
void require(bool inputs_fit_the_operator);

Index to_index(double number);
// Throws std::out_of_range for a negative size, or too many elements.
Index checked_count(const Shape& shape);
// Of the axes from `first` up to `end`.
Index count_between(const Shape& shape, std::size_t first, std::size_t end);

}  // namespace packsim::onnx_import
