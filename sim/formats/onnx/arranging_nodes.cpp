// The nodes that only move elements.
#include <numeric>

#include "sim/formats/onnx/attributes.h"
#include "sim/formats/onnx/expansions.h"
#include "sim/formats/onnx/shapes.h"

namespace packsim::onnx_import {
namespace {

bool dropout(Rewriter& r, const Op& node) {
  const auto is_set = [&](const char* key, std::size_t input) {
    return r.graph().setting(node, key, input).value_or(Numbers{0}).at(0) != 0;
  };
  if (is_set("training_mode", 2) && (!node.has_input(1) || is_set("ratio", 1)))
    throw Unsupported("in training mode");
  if (node.has_output(1))
    r.define(node,
             r.op("Expand", {r.scalar(1, Element::boolean)},
                  {{"shape", Attribute::of(r.shape(node.inputs[0]))}}),
             1);
  return r.define(node, node.inputs.at(0));
}

template <ShapeRule kRule>
bool as_reshape(Rewriter& r, const Op& node) {
  return r.define(node, r.reshape(node.inputs.at(0), kRule(r.graph(), node)[0]));
}

template <ShapeRule kRule>
bool if_no_larger(Rewriter& r, const Op& node) {
  return checked_count(kRule(r.graph(), node)[0]) == r.value(node.inputs[0]).count() &&
         as_reshape<kRule>(r, node);
}

// Of two in a row, only the second counts.
bool reshape(Rewriter& r, const Op& node) {
  const Shape shape = shapes::reshape(r.graph(), node)[0];
  if (shape == r.shape(node.inputs[0])) return r.define(node, node.inputs[0]);
  const Op before = r.graph().maker(node.inputs[0]);
  return before.type == "Reshape" && !before.refusal && r.value(before.inputs[0]).shape &&
         r.define(node, r.reshape(before.inputs[0], shape));
}

// Two in a row are one, and one that only moves axes of size 1 is a reshape. A map's channels,
// first or last, always get a layer, whose name the first release's users may rely on.
bool transpose(Rewriter& r, const Op& node) {
  const Shape& shape = r.shape(node.inputs.at(0));
  Shape order = permutation_of(node, shape.size());
  if (const Op before = r.graph().maker(node.inputs[0]);
      before.type == "Transpose" && !before.refusal && r.value(before.inputs[0]).shape) {
    const Shape first = permutation_of(before, shape.size());
    for (Index& axis : order) axis = first[axis];
    return r.define(node, r.transpose(before.inputs[0], order));
  }
  if (order == Shape{0, 2, 3, 1} || order == Shape{0, 3, 1, 2}) return false;
  std::erase_if(order, [&](Index axis) { return shape[axis] == 1; });
  return std::ranges::is_sorted(order) && as_reshape<shapes::transpose>(r, node);
}

bool slice(Rewriter& r, const Op& node) {
  const std::vector<AxisCut> cuts = cuts_of(r.graph(), node);
  const auto is_whole = [](const AxisCut& cut, Index size) {
    return cut.count == size && cut.step == 1;
  };
  return std::ranges::equal(cuts, r.shape(node.inputs[0]), is_whole) &&
         r.define(node, node.inputs[0]);
}

bool split(Rewriter& r, const Op& node) {
  const Shape& shape = r.shape(node.inputs.at(0));
  const auto axis = static_cast<Index>(resolve_axis(node.integer("axis", 0), shape.size()));
  const Shape sizes =
      r.graph()
          .integers(node, "split", 1)
          .value_or(Shape(node.outputs.size(), ceil_div(shape[axis], std::ssize(node.outputs))));
  Index first = 0;
  for (std::size_t i = 0; i < node.outputs.size(); first += sizes[i++]) {
    require(sizes.at(i) >= 0 && sizes[i] <= shape[axis]);
    r.define(node, r.slice(node.inputs[0], axis, {first, sizes[i]}), i);
  }
  return true;
}

// Without its empty inputs. One of a single map stays, for its layer's name as above.
bool concat(Rewriter& r, const Op& node) {
  if (node.inputs.size() == 1 && r.shape(node.inputs[0]).size() == 4) return false;
  std::vector<std::string> inputs = node.inputs;
  std::erase_if(inputs, [&](const std::string& name) { return r.value(name).count() == 0; });
  if (inputs.size() == 1) return r.define(node, inputs[0]);
  return !inputs.empty() && inputs != node.inputs && r.define(node, r.like(node, inputs));
}

// Negative pads cut. A mirror that is wider than its tensor repeats, which a gather can do.
bool pad(Rewriter& r, const Op& node) {
  const Pad given = pad_of(r.graph(), node);
  Shape pads = given.pads;
  const std::size_t rank = pads.size() / 2;
  std::string x = node.inputs[0];
  for (std::size_t axis = 0; axis < rank; ++axis) {
    Index& before = pads[axis];
    Index& after = pads[axis + rank];
    const Range kept =
        Range::between(std::max<Index>(-before, 0), r.shape(x)[axis] + std::min<Index>(after, 0));
    if (before < 0 || after < 0) x = r.slice(x, static_cast<Index>(axis), kept);
    before = std::max<Index>(before, 0);
    after = std::max<Index>(after, 0);
    const bool mirrors = given.mode == Pad::Mode::reflect;
    if ((!mirrors && given.mode != Pad::Mode::wrap) || std::max(before, after) < kept.count)
      continue;
    if (kept.count == 0 || before + kept.count + after > 1 << 16)
      throw Unsupported("that is far wider than its tensor");
    const Index period = mirrors ? std::max<Index>(2 * kept.count - 2, 1) : kept.count;
    Numbers indices;
    for (Index i = -before; i < kept.count + after; ++i) {
      const Index phase = (i % period + period) % period;
      indices.push_back(to_real(phase < kept.count ? phase : period - phase));
    }
    x = r.op("Gather", {x, r.constant({std::ssize(indices)}, indices, Element::int64)},
             {{"axis", Attribute::of(static_cast<Index>(axis))}});
    before = after = 0;
  }
  if (pads == Shape(2 * rank)) return r.define(node, x);
  if (pads == given.pads) return false;
  Attributes attributes = node.attributes;
  attributes["pads"] = Attribute::of(pads);
  attributes["value"] = Attribute::of(given.value);
  return r.define(node, r.op("Pad", {x}, attributes));
}

// Of data, it is a product with a constant triangle.
bool triangle(Rewriter& r, const Op& node) {
  const Value& x = r.value(node.inputs.at(0));
  if (!is_data(x) || !is_real(x.element)) return false;
  const Shape& shape = x.shape.value();
  const std::string ones = r.filled({shape.at(shape.size() - 2), shape.back()}, 1);
  return r.define(node, r.op("Mul", {node.inputs[0], r.like(node, {ones, node.input_or_none(1)})}));
}

bool old_resize(Rewriter& r, const Op& node) {
  const Numbers factors = r.graph().setting(node, "scales", 1).value();
  const std::string mode = node.word("mode", {"nearest", "linear"});
  if (mode == "nearest" && std::ranges::any_of(factors, [](double factor) { return factor < 1; }))
    throw Unsupported("that shrinks, in an opset that does not say how");
  return r.define(node, r.op("Resize", {node.inputs[0]},
                             {{"scales", {factors}},
                              {"mode", {.texts = {mode}}},
                              {"coordinate_transformation_mode", {.texts = {"asymmetric"}}},
                              {"nearest_mode", {.texts = {"floor"}}}}));
}

// A layer resizes the last two axes of four. Others go there and back, two at a time.
bool resize(Rewriter& r, const Op& node) {
  if (r.graph().opset < 11 && !node.attributes.contains("nearest_mode")) return old_resize(r, node);
  std::string x = node.inputs.at(0);
  // One that is refused keeps its shape, so that it can be skipped.
  if (!is_data(r.value(x)) || resize_mode_is_unsupported(node)) return false;
  const Resizing resizing = resizing_of(r.graph(), node);
  Shape changed;
  for (Index axis = 0; axis < std::ssize(r.shape(x)); ++axis) {
    if (resizing.changes(axis, r.shape(x))) changed.push_back(axis);
  }
  if (r.shape(x).size() == 4 && !changed.empty() && changed[0] >= 2) return false;
  Attributes attributes = node.attributes;
  for (const char* key : {"axes", "keep_aspect_ratio_policy"}) attributes.erase(key);
  while (!changed.empty()) {
    const Shape pair(changed.end() - std::min<Index>(std::ssize(changed), 2), changed.end());
    changed.resize(changed.size() - pair.size());
    std::vector<bool> in_pair(r.shape(x).size());
    for (const Index axis : pair) in_pair[axis] = true;
    const Shape order = with_last(in_pair);
    x = r.transpose(x, order);
    Shape shape = r.shape(x);
    Shape maps{1, count_between(shape, 0, shape.size() - pair.size()),
               pair.size() == 2 ? shape.end()[-2] : 1, shape.back()};
    x = r.reshape(x, maps);
    Numbers factors(4, 1);
    for (Index i = 1; i <= std::ssize(pair); ++i) {
      maps.end()[-i] = shape.end()[-i] = resizing.sizes[pair.end()[-i]];
      factors.end()[-i] = resizing.factors[pair.end()[-i]];
    }
    attributes["sizes"] = Attribute::of(maps);
    attributes["scales"] = {factors};
    x = r.transpose(r.reshape(r.op("Resize", {x}, attributes), shape), inverse_of(order));
  }
  return r.define(node, x);
}

}  // namespace

Expansions arranging_nodes() {
  const auto same = [](Rewriter& r, const Op& node) { return r.define(node, node.inputs.at(0)); };
  // A Gather is listed only so that `expand_node` moves quantised weights through it.
  const auto stays = [](Rewriter& /*r*/, const Op& /*node*/) { return false; };
  return {{"Identity", same, ""},
          {"Dropout", dropout, "ratio seed is_test"},
          {"Flatten", as_reshape<shapes::flatten>, "axis"},
          {"Squeeze", as_reshape<shapes::squeeze>, "axes"},
          {"Unsqueeze", as_reshape<shapes::unsqueeze>, "axes"},
          {"Reshape", reshape},
          {"Transpose", transpose},
          {"Expand", if_no_larger<shapes::expand>},
          {"Tile", if_no_larger<shapes::tile>},
          {"Gather", stays},
          {"Slice", slice},
          {"Split", split, "axis split num_outputs"},
          {"Concat", concat},
          {"Pad", pad},
          {"Trilu", triangle},
          {"Upsample", old_resize, "mode scales"},
          {"Resize", resize}};
}

}  // namespace packsim::onnx_import
