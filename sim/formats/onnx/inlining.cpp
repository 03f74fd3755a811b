#include "sim/formats/onnx/inlining.h"

#include <set>
#include <utility>

namespace packsim::onnx_import {
namespace {

std::set<std::string> captured_by(const Op& op) {
  std::set<std::string> captured;
  for (const auto& [key, attribute] : op.attributes) {
    if (!attribute.body) continue;
    const Body& body = *attribute.body;
    std::set<std::string> read(body.outputs.begin(), body.outputs.end());
    for (const Op& inner : body.ops) {
      read.insert(inner.inputs.begin(), inner.inputs.end());
      read.merge(captured_by(inner));
    }
    for (const std::string& own : body.inputs) read.erase(own);
    for (const Op& inner : body.ops) {
      for (const std::string& own : inner.outputs) read.erase(own);
    }
    captured.merge(read);
  }
  captured.erase("");
  return captured;
}

struct Renaming {
  std::map<std::string, std::string> names;
  Attributes attributes;  // of the caller

  void rename(std::vector<std::string>& list) const {
    for (std::string& name : list) {
      if (const auto found = names.find(name); found != names.end()) name = found->second;
    }
  }

  Body operator()(Body body) const {
    rename(body.outputs);
    for (Op& op : body.ops) {
      rename(op.inputs);
      rename(op.outputs);
      for (auto& [key, attribute] : std::exchange(op.attributes, {})) {
        if (attribute.body) attribute.body = std::make_shared<Body>((*this)(*attribute.body));
        if (attribute.reference.empty()) {
          op.attributes[key] = attribute;
        } else if (const auto given = attributes.find(attribute.reference);
                   given != attributes.end()) {
          op.attributes[key] = given->second;
        }
      }
    }
    return body;
  }
};

}  // namespace

std::vector<Op> sorted(const Graph& graph, std::vector<Op> ops) {
  std::map<std::string, std::size_t> makers;
  for (std::size_t i = 0; i < ops.size(); ++i) {
    for (const std::string& name : captured_by(ops[i])) ops[i].inputs.push_back(name);
    for (const std::string& output : ops[i].outputs) makers.try_emplace(output, i);
  }
  makers.erase("");
  enum class State { waiting, begun, placed };
  std::vector<State> states(ops.size());
  std::vector<Op> ordered;
  for (std::size_t root = 0; root < ops.size(); ++root) {
    // Each operator that waits for another, with the next input to look at.
    std::vector<std::pair<std::size_t, std::size_t>> path;
    if (states[root] == State::waiting) path.emplace_back(root, 0);
    while (!path.empty()) {
      auto& [i, next] = path.back();
      states[i] = State::begun;
      if (next == ops[i].inputs.size()) {
        states[i] = State::placed;
        ordered.push_back(std::move(ops[i]));
        path.pop_back();
      } else if (const auto maker = makers.find(ops[i].inputs[next++]); maker != makers.end()) {
        if (states[maker->second] == State::begun)
          graph.where(ops[i]).fail(
              "it depends on its own result; check the model with onnx.checker");
        if (states[maker->second] == State::waiting) path.emplace_back(maker->second, 0);
      }
    }
  }
  return ordered;
}

Body instance_of(const Body& body, const Op& caller, const std::string& prefix) {
  Renaming renaming{.attributes = caller.attributes};
  renaming.attributes.insert(body.defaults.begin(), body.defaults.end());
  for (const Op& op : body.ops) {
    for (const std::string& output : op.outputs) renaming.names[output] = prefix + output;
  }
  for (std::size_t i = 0; i < body.inputs.size(); ++i)
    renaming.names[body.inputs[i]] = caller.input_or_none(i);
  renaming.names.erase("");
  Body instance = renaming(body);
  for (Op& op : instance.ops) op.name = caller.name + "/" + op.name;
  return instance;
}

bool holds(const Op& op, const std::function<bool(const Op&)>& wanted) {
  return std::ranges::any_of(op.attributes, [&](const auto& entry) {
    return entry.second.body && std::ranges::any_of(entry.second.body->ops, [&](const Op& inner) {
             return wanted(inner) || holds(inner, wanted);
           });
  });
}

void for_each_op(const Graph& graph, const std::function<void(const Op&)>& visit) {
  const auto visit_all = [&](const std::vector<Op>& ops) {
    for (const Op& op : ops) {
      visit(op);
      holds(op, [&](const Op& inner) {
        visit(inner);
        return false;
      });
    }
  };
  visit_all(graph.ops);
  for (const auto& function : graph.functions) visit_all(function.second.ops);
}

}  // namespace packsim::onnx_import
