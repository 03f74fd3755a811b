#include "sim/formats/onnx/einsum.h"

#include <sstream>

#include "sim/formats/onnx/attributes.h"

namespace packsim::onnx_import {
namespace {

// A value, with a letter for each axis.
struct Term {
  std::string value;
  std::string axes;
};

// Digits stand for the axes of an ellipsis, which are lined up from the last.
constexpr std::string_view kEllipsisAxes = "0123456789";

std::string among(std::string axes, std::string_view others) {
  std::erase_if(axes, [&](char axis) { return others.find(axis) == std::string::npos; });
  return axes;
}

std::string without(std::string axes, std::string_view others) {
  std::erase_if(axes, [&](char axis) { return others.find(axis) != std::string::npos; });
  return axes;
}

std::string spelled_out(std::string axes, std::size_t rank) {
  if (const std::size_t dots = axes.find("..."); dots != std::string::npos)
    axes.replace(dots, 3, kEllipsisAxes.substr(kEllipsisAxes.size() - (rank + 3 - axes.size())));
  require(axes.size() == rank);
  for (const char axis : axes) {
    if (std::ranges::count(axes, axis) > 1) throw Unsupported("along a diagonal");
  }
  return axes;
}

// Unless they are written, they are the ellipsis and then the letters that occur once, in order.
std::string result_axes(const std::string& all, std::optional<std::string> written) {
  const std::string ellipsis = among(std::string(kEllipsisAxes), all);
  if (written) {
    if (const std::size_t dots = written->find("..."); dots != std::string::npos)
      written->replace(dots, 3, ellipsis);
    return *written;
  }
  std::string once = without(all, ellipsis);
  std::erase_if(once, [&](char axis) { return std::ranges::count(all, axis) > 1; });
  std::ranges::sort(once);
  return ellipsis + once;
}

Shape places_of(const std::string& wanted, const std::string& axes) {
  Shape places;
  for (const char axis : wanted) {
    require(axes.find(axis) != std::string::npos);
    places.push_back(static_cast<Index>(axes.find(axis)));
  }
  return places;
}

Shape sizes_of(const Rewriter& r, const Term& term, const std::string& axes) {
  Shape sizes;
  for (const Index place : places_of(axes, term.axes)) sizes.push_back(r.shape(term.value)[place]);
  return sizes;
}

std::string arranged(Rewriter& r, const Term& term, const std::string& order) {
  return r.transpose(term.value, places_of(order, term.axes));
}

Term summed_over_others(Rewriter& r, const Term& term, const std::string& kept) {
  const Shape axes = places_of(without(term.axes, kept), term.axes);
  if (axes.empty()) return term;
  return {r.op("ReduceSum", {term.value},
               {{"axes", Attribute::of(axes)}, {"keepdims", Attribute::of(0.0)}}),
          among(term.axes, kept)};
}

}  // namespace

bool expand_einsum(Rewriter& r, const Op& node) {
  std::string equation = node.attributes.at("equation").texts.at(0);
  std::erase(equation, ' ');
  const std::size_t arrow = equation.find("->");
  std::vector<Term> terms;
  std::istringstream left(equation.substr(0, arrow));
  std::string all;
  for (std::string text; std::getline(left, text, ',');) {
    const std::string& value = node.inputs.at(terms.size());
    terms.push_back({value, spelled_out(text, r.shape(value).size())});
    all += terms.back().axes;
  }
  require(terms.size() == node.inputs.size() && !terms.empty());
  if (terms.size() > 2) throw Unsupported("of more than two tensors");
  const std::string result = result_axes(
      all, arrow == std::string::npos ? std::nullopt : std::optional(equation.substr(arrow + 2)));
  if (terms.size() == 1)
    return r.define(node, arranged(r, summed_over_others(r, terms[0], result), result));

  const Term a = summed_over_others(r, terms[0], result + terms[1].axes);
  const Term b = summed_over_others(r, terms[1], result + terms[0].axes);
  const std::string batch = among(among(a.axes, b.axes), result);
  const std::string summed = without(among(a.axes, b.axes), result);
  const std::string rows = without(a.axes, b.axes);
  const std::string columns = without(b.axes, a.axes);
  const auto matrices = [&](const Term& term, const std::string& down, const std::string& across) {
    Shape shape = sizes_of(r, term, batch);
    shape.insert(shape.end(), {element_count(sizes_of(r, term, down)),
                               element_count(sizes_of(r, term, across))});
    return r.reshape(arranged(r, term, batch + down + across), shape);
  };
  const std::string left_matrices = matrices(a, rows, summed);
  const std::string product =
      r.op(summed.empty() ? "Mul" : "MatMul", {left_matrices, matrices(b, summed, columns)});
  Shape shape(r.shape(product).begin(), r.shape(product).end() - 2);
  for (const Shape& more : {sizes_of(r, a, rows), sizes_of(r, b, columns)})
    shape.insert(shape.end(), more.begin(), more.end());
  return r.define(node, arranged(r, {r.reshape(product, shape), batch + rows + columns}, result));
}

}  // namespace packsim::onnx_import
