#include "sim/formats/onnx/sequences.h"

#include "sim/formats/onnx/attributes.h"
#include "sim/formats/onnx/inference.h"
#include "sim/formats/onnx/rewriter.h"

namespace packsim::onnx_import {
namespace {

constexpr Index kLongestList = 1024;

// A scalar is the size of every part but the last. Without sizes, each part is one thick.
std::vector<std::string> parts_of(Rewriter& r, const Op& node) {
  const std::string& x = node.inputs.at(0);
  const auto axis = static_cast<Index>(resolve_axis(node.integer("axis", 0), r.shape(x).size()));
  const Index whole = r.shape(x)[axis];
  const Shape sizes = r.graph().integers(node, "split", 1).value_or(Shape{1});
  const bool listed = node.has_input(1) && !r.shape(node.inputs[1]).empty();
  require(listed || sizes.at(0) > 0);
  const Index count = listed ? std::ssize(sizes) : ceil_div(whole, std::min(sizes[0], whole + 1));
  if (count > kLongestList) throw Unsupported("into over 1,024 parts");
  std::vector<std::string> parts;
  for (Index first = 0; std::ssize(parts) < count;) {
    const Index size = listed ? sizes[parts.size()] : std::min(sizes[0], whole - first);
    require(size >= 0 && size <= whole - first);
    parts.push_back(r.slice(x, axis, {first, size}));
    if (!node.has_input(1) && !node.flag("keepdims", true))
      parts.back() = r.op("Squeeze", {parts.back()}, {{"axes", Attribute::of(axis)}});
    first += size;
  }
  return parts;
}

}  // namespace

bool Sequences::expand(Rewriter& r, const Op& node) {
  if (node.has_input(0) && lists_.contains(node.inputs[0]))
    return read_list(r, node, lists_.at(node.inputs[0]));
  if (!node.is({"SplitToSequence", "SequenceConstruct", "SequenceEmpty"}) ||
      !shapes_are_known(r.graph(), node))
    return false;
  check_attributes(node, "axis keepdims dtype");
  lists_[node.outputs.at(0)] = node.type == "SplitToSequence" ? parts_of(r, node) : node.inputs;
  return true;
}

bool Sequences::read_list(Rewriter& r, const Op& node, List list) {
  const Index length = std::ssize(list);
  const auto position = [&](std::size_t input) {
    const Index given = r.graph().integers(node, "position", input).value_or(Shape{length}).at(0);
    require(given >= -length && given <= length);
    return given < 0 ? given + length : given;
  };
  if (node.type == "SequenceAt") return r.define(node, list.at(position(1)));
  if (node.type == "SequenceLength")
    return r.define(node, r.scalar(to_real(length), Element::int64));
  if (node.type == "SequenceInsert" && length < kLongestList) {
    list.insert(list.begin() + position(2), node.inputs.at(1));
    lists_[node.outputs.at(0)] = std::move(list);
    return true;
  }
  if (node.type != "ConcatFromSequence") return false;
  check_attributes(node, "axis new_axis");
  const Index axis = node.integer("axis", 0);
  for (std::string& item : list) {
    if (node.flag("new_axis")) item = r.op("Unsqueeze", {item}, {{"axes", Attribute::of(axis)}});
  }
  return r.define(node, r.concat(list, axis));
}

}  // namespace packsim::onnx_import
