#include "models/workload/shapes.h"

#include <fmt/core.h>

#include <algorithm>

#include "models/tensor/errors.h"
#include "models/tensor/normalisation.h"

namespace packsim {
namespace {

// Keeps the sum of an average pool's window within int32.
constexpr Index kLargestPool = Index{1} << 23;

void require_maps(const Shape& input) {
  if (input.size() == 4) return;
  throw KeyError("input", fmt::format("the input must be [N,C,H,W], but is {}; reshape it first",
                                      to_text(input)));
}

void require_matrix(const Shape& input) {
  if (input.size() >= 2) return;
  throw KeyError("input",
                 fmt::format("a triangle needs a matrix, but the input is {}; reshape it first",
                             to_text(input)));
}

// The only shape that may be empty.
Shape indices_shape(const TriangleIndices& op) {
  if (const Wide last = op.triangle.count() - 1; op.type == Type::int32 && last >= 0) {
    const auto [row, column] = op.triangle.at(last);
    if (std::max<Wide>({row, column, last}) > INT32_MAX) {
      throw KeyError("output",
                     fmt::format("element {} is ({}, {}), which overflows int32; use int64", last,
                                 row, column));
    }
  }
  if (op.triangle.count() > kMostElements / 2) {
    throw KeyError("rows", "the triangle has more than 2^39 elements; make it smaller");
  }
  return {2, static_cast<Index>(op.triangle.count())};
}

Slide slide(const Window& window, int axis, Index input) {
  if (window.global) return {.input = input, .kernel = input};
  Slide s{.input = input,
          .kernel = window.kernel[axis],
          .stride = window.stride[axis],
          .dilation = window.dilation[axis],
          .pad_before = window.padding[axis],
          .pad_after = window.padding[axis + 2]};
  const Index reach = (s.kernel - 1) * s.dilation + 1;
  if (window.same) {
    const Index pad =
        std::max<Index>((ceil_div(input, s.stride) - 1) * s.stride + reach - input, 0);
    s.pad_before = pad / 2;
    s.pad_after = pad - s.pad_before;
  }
  const Index padded = input + s.pad_before + s.pad_after;
  if (reach > padded) {
    throw KeyError("kernel", fmt::format("the kernel spans {0} {1}, but the padded input has {2} "
                                         "{1}; use a smaller kernel or more padding",
                                         reach, axis == 0 ? "rows" : "columns", padded));
  }
  s.output = (padded - reach + (window.ceil ? s.stride - 1 : 0)) / s.stride + 1;
  // Rounding up adds no window that would start beyond the input.
  if (window.ceil && s.source(s.output - 1, 0) >= input) --s.output;
  return s;
}

Shape broadcast(const Shape& a, const Shape& b) {
  Shape both = with_rank(a, b.size());
  const Shape other = with_rank(b, a.size());
  for (std::size_t axis = 0; axis < both.size(); ++axis) {
    if (both[axis] == 1) both[axis] = other[axis];
    if (other[axis] != 1 && other[axis] != both[axis]) {
      throw KeyError("input", fmt::format("{} and {} do not broadcast; from the last axis on, "
                                          "sizes must be equal or 1",
                                          to_text(a), to_text(b)));
    }
  }
  return both;
}

class Inference {
 public:
  Inference(const std::vector<Shape>& inputs, const Ragged* sequences)
      : inputs_(inputs), first_(inputs[0]), sequences_(sequences) {}

  Shape operator()(const Conv& op) const {
    const auto [rows, columns] = slides(op.window, first_);
    if (first_[1] % op.groups != 0 || op.filters % op.groups != 0) {
      throw KeyError("groups", fmt::format("{} groups must divide both the {} input channels and "
                                           "the {} filters; choose a common divisor",
                                           op.groups, first_[1], op.filters));
    }
    return {first_[0], op.filters, rows.output, columns.output};
  }

  Shape operator()(const Pool& op) const {
    const auto [rows, columns] = slides(op.window, first_);
    for (const Slide& s : {rows, columns}) {
      if (std::max(s.pad_before, s.pad_after) > (s.kernel - 1) * s.dilation) {
        throw KeyError("padding", "a window would hold padding alone; pad by less than the kernel");
      }
    }
    if (rows.kernel * columns.kernel > kLargestPool) {
      throw KeyError("kernel", fmt::format("a pool's window holds at most {} elements; pool in two "
                                           "steps",
                                           kLargestPool));
    }
    return {first_[0], first_[1], rows.output, columns.output};
  }

  Shape operator()(const Linear& op) const {
    Shape shape = first_;
    shape.back() = op.features;
    return shape;
  }

  Shape operator()(const Matmul& /*op*/) const {
    const MatmulShape product = matmul_shape(first_, inputs_[1]);
    Shape shape = product.batch;
    if (first_.size() > 1) shape.push_back(product.m);
    if (inputs_[1].size() > 1) shape.push_back(product.n);
    return shape;
  }

  Shape operator()(const Add& /*op*/) const { return broadcast(first_, inputs_[1]); }
  Shape operator()(const Mul& /*op*/) const { return broadcast(first_, inputs_[1]); }

  Shape operator()(const Concat& op) const {
    const std::size_t axis = resolve_axis(op.axis, first_.size());
    Shape shape = first_;
    shape[axis] = 0;
    for (const Shape& input : inputs_) {
      Shape rest = input;
      if (rest.size() == first_.size()) rest[axis] = first_[axis];
      if (rest != first_) {
        throw KeyError("input", fmt::format("{} and {} cannot be joined on axis {}; all other "
                                            "sizes must be equal",
                                            to_text(first_), to_text(input), axis));
      }
      shape[axis] += input[axis];
    }
    return shape;
  }

  Shape operator()(const Flatten& op) const {
    const Index rank = std::ssize(first_);
    const Index axis = op.axis == rank ? rank : Index(resolve_axis(op.axis, first_.size()));
    const Index outer = element_count(Shape(first_.begin(), first_.begin() + axis));
    return {outer, element_count(first_) / outer};
  }

  Shape operator()(const Reshape& op) const {
    if (std::count(op.shape.begin(), op.shape.end(), -1) > 1) {
      throw KeyError("shape", "only one size may be -1; write the others out");
    }
    Shape shape = op.shape;
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
      if (shape[axis] == 0 && axis < first_.size()) shape[axis] = first_[axis];
      if (shape[axis] == -1) shape[axis] = 1;
    }
    check_size(shape, "shape");
    const Index count = element_count(first_);
    const auto open = std::find(op.shape.begin(), op.shape.end(), -1);
    if (open != op.shape.end()) shape[open - op.shape.begin()] = count / element_count(shape);
    if (element_count(shape) != count) {
      throw KeyError("shape", fmt::format("{} cannot hold the {} elements of {}; keep the count",
                                          to_text(op.shape), count, to_text(first_)));
    }
    return shape;
  }

  Shape operator()(const Transpose& op) const {
    Shape shape;
    for (const Index axis : permutation(op, first_.size())) shape.push_back(first_[axis]);
    return shape;
  }

  Shape operator()(const Softmax& /*op*/) const { return first_; }
  Shape operator()(const Gelu& /*op*/) const { return first_; }

  Shape operator()(const LayerNorm& /*op*/) const {
    if (first_.back() > kLongestNormalisedRow) {
      throw KeyError("input", fmt::format("the last axis has {} elements; LayerNorm takes up to {}",
                                          first_.back(), kLongestNormalisedRow));
    }
    return first_;
  }

  Shape operator()(const Attention& op) const {
    if (first_.size() != 2 || inputs_[1] != first_ || inputs_[2] != first_) {
      throw KeyError("input",
                     fmt::format("q, k and v must share one shape [tokens,hidden], but "
                                 "are {}, {} and {}",
                                 to_text(first_), to_text(inputs_[1]), to_text(inputs_[2])));
    }
    if (first_[1] % op.heads != 0) {
      throw KeyError("heads", fmt::format("hidden size {} is not divisible by {} heads; choose a "
                                          "divisor",
                                          first_[1], op.heads));
    }
    return first_;
  }

  Shape operator()(const Vgemm& op) const {
    const std::array<Index, 3> sizes = flat_sizes(op);
    for (int side = 0; side < 2; ++side) {
      if (inputs_[side] == Shape{sizes[side]}) continue;
      throw KeyError(
          "input", fmt::format("the sizes need a flat input of [{}], but it is {}; make them agree",
                               sizes[side], to_text(inputs_[side])));
    }
    return {sizes[2]};
  }

  Shape operator()(const Trmm& /*op*/) const {
    require_matrix(first_);
    return (*this)(Matmul{});
  }
  Shape operator()(const Tradd& /*op*/) const { return equal_matrices(); }
  Shape operator()(const Trmul& /*op*/) const { return equal_matrices(); }
  Shape operator()(const TriangleIndices& op) const { return indices_shape(op); }

  Shape operator()(const Offsets& /*op*/) const { return {first_[0] + 1}; }
  Shape operator()(const Pad& /*op*/) const { return {sequences_->rows(), first_[1]}; }
  Shape operator()(const Unpad& /*op*/) const { return {sequences_->tokens(), first_[1]}; }

 private:
  Shape equal_matrices() const {
    require_matrix(first_);
    if (inputs_[1] == first_) return first_;
    throw KeyError("input", fmt::format("the inputs are {} and {}; they must have one shape",
                                        to_text(first_), to_text(inputs_[1])));
  }

  const std::vector<Shape>& inputs_;
  const Shape& first_;
  const Ragged* sequences_;
};

}  // namespace

void check_size(const Shape& shape, const std::string& key) {
  if (shape.size() > kMostAxes) {
    throw KeyError(key,
                   fmt::format("{} has too many axes; use at most {}", to_text(shape), kMostAxes));
  }
  Index count = 1;
  for (const Index extent : shape) {
    if (extent < 1) {
      throw KeyError(key, fmt::format("{} is empty; every size must be 1 or more", to_text(shape)));
    }
    if (extent > kLongestAxis || extent > kMostElements / count) {
      throw KeyError(key, fmt::format("{} is too large; keep each size under 2^31 and the elements "
                                      "within 2^40",
                                      to_text(shape)));
    }
    count *= extent;
  }
}

std::array<Index, 3> flat_sizes(const Vgemm& op) {
  std::array<Wide, 3> sums{};
  for (const auto& [m, k, n] : op.sizes) {
    sums = {sums[0] + m * k, sums[1] + k * n, sums[2] + m * n};
  }
  if (sums[2] == 0)
    throw KeyError("sizes", "every product is empty; give one an M and N of 1 or more");
  if (*std::max_element(sums.begin(), sums.end()) > kLongestAxis) {
    throw KeyError("sizes",
                   "the matrices of one operand have 2^31 elements or more; use two layers");
  }
  return {static_cast<Index>(sums[0]), static_cast<Index>(sums[1]), static_cast<Index>(sums[2])};
}

Shape output_shape(const Operation& op, const std::vector<Shape>& inputs, const Ragged* sequences) {
  if (const auto* indices = std::get_if<TriangleIndices>(&op)) return indices_shape(*indices);
  for (const Shape& input : inputs) {
    if (input.empty()) throw KeyError("input", "the input has no axes; give it the shape [1]");
  }
  Shape shape = std::visit(Inference(inputs, sequences), op);
  check_size(shape, "op");
  return shape;
}

Shape weight_shape(const Operation& op, const Shape& input) {
  if (const auto* conv = std::get_if<Conv>(&op)) {
    return {conv->filters, input[1] / conv->groups, conv->window.kernel[0], conv->window.kernel[1]};
  }
  return {std::get<Linear>(op).features, input.back()};
}

std::array<Slide, 2> slides(const Window& window, const Shape& input) {
  require_maps(input);
  return {slide(window, 0, input[2]), slide(window, 1, input[3])};
}

MatmulShape matmul_shape(const Shape& a, const Shape& b) {
  const Shape left = with_rank(a, 2);
  const Shape right = b.size() == 1 ? Shape{b[0], 1} : b;
  if (left.back() != right[right.size() - 2]) {
    throw KeyError(
        "input", fmt::format("{} has {} columns but {} has {} rows; they must be equal", to_text(a),
                             left.back(), to_text(b), right[right.size() - 2]));
  }
  const Shape a_batch(left.begin(), left.end() - 2);
  const Shape b_batch(right.begin(), right.end() - 2);
  const Shape batch = broadcast(a_batch, b_batch);
  return {.batch = batch,
          .a_batch = with_rank(a_batch, batch.size()),
          .b_batch = with_rank(b_batch, batch.size()),
          .m = left[left.size() - 2],
          .k = left.back(),
          .n = right.back()};
}

std::size_t resolve_axis(Index axis, std::size_t rank) {
  const auto axes = static_cast<Index>(rank);
  if (axis < -axes || axis >= axes) {
    throw KeyError("axis",
                   fmt::format("the input has no axis {}; use {} to {}", axis, -axes, axes - 1));
  }
  return axis < 0 ? axis + axes : axis;
}

Shape permutation(const Transpose& op, std::size_t rank) {
  const auto axes = static_cast<Index>(rank);
  Shape reversed;
  for (Index axis = axes; axis-- > 0;) reversed.push_back(axis);
  if (op.axes.empty()) return reversed;
  Shape order = op.axes;
  for (Index& axis : order) axis += axis < 0 ? axes : 0;
  if (!std::is_permutation(order.begin(), order.end(), reversed.begin(), reversed.end())) {
    throw KeyError("axes", fmt::format("{} is no order of the input's axes; name each of 0 to {} "
                                       "once",
                                       to_text(op.axes), axes - 1));
  }
  return order;
}

}  // namespace packsim
