// An ONNX model as plain data. Only model_file.cpp knows protobuf.
#pragma once

#include <algorithm>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>

#include "models/tensor/shape.h"
#include "sim/formats/read_context.h"

namespace packsim::onnx_import {

using Numbers = std::vector<double>;

enum class Element { real, int8, uint8, int32, other };  // the last: wider integers, and booleans

struct Value {
  std::optional<Shape> shape;
  Element element = Element::real;
  // Empty if they are not known. They are decoded only on request: a float model needs few of them.
  std::function<Numbers()> numbers;
  // Whether it follows from the model alone. An input never does, even if the user gives its
  // numbers.
  bool constant = false;
  int depth = 0;  // of the folded operators behind it
};

struct Attribute {
  Numbers numbers;
  std::string text;
  Value tensor;
};

struct Op {
  std::string type;
  std::string name;
  std::vector<std::string> inputs;  // one that is left out is empty
  std::vector<std::string> outputs;
  std::map<std::string, Attribute> attributes;

  bool is(std::initializer_list<std::string_view> types) const {
    return std::ranges::count(types, type) > 0;
  }
  bool has_input(std::size_t i) const { return i < inputs.size() && !inputs[i].empty(); }
  double number(const std::string& key, double usual) const;
  Index integer(const std::string& key, Index usual) const;
  Shape integers(const std::string& key, const Shape& usual = {}) const;
  std::string text(const std::string& key) const;
};

// A dimension is a number, or else a symbol.
struct Declared {
  std::string name;
  Element element = Element::real;
  std::optional<std::vector<std::pair<Index, std::string>>> dimensions;
};

struct Graph {
  std::string file;
  OptionNames names;  // for messages
  Index opset = 0;
  std::vector<Declared> inputs;  // that have no initializer
  std::vector<Declared> hints;   // of outputs and inner values
  std::vector<std::string> outputs;
  std::vector<Op> ops;  // in an order that they can run in
  std::map<std::string, Value> values;

  const Value& input(const Op& op, std::size_t i) const { return values.at(op.inputs.at(i)); }
  const Shape& shape(const Op& op, std::size_t i) const { return input(op, i).shape.value(); }
  const Shape& output_shape(const Op& op) const {
    return values.at(op.outputs.at(0)).shape.value();
  }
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

Index to_index(double number);
// Throws std::out_of_range for a negative size, or too many elements.
Index checked_count(const Shape& shape);

// The values read their numbers through the context, which must outlive them.
Graph read_model(ReadContext& context, const std::filesystem::path& path);
// From a .pb or a .npy file.
Value read_value(InputFiles& files, const std::filesystem::path& path);

}  // namespace packsim::onnx_import
