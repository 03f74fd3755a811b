// The operations that a workload is made of, with the attributes that a user gives them.
#pragma once

#include <array>
#include <memory>
#include <variant>

#include <optional>
#include "models/tensor/ragged.h"
#include "models/tensor/shape.h"
#include "models/tensor/triangle.h"

namespace packsim {

// Pairs are [height, width].
struct Window {
  std::array<Index, 2> kernel{1, 1};
  std::array<Index, 2> stride{1, 1};
  std::array<Index, 2> dilation{1, 1};
  std::array<Index, 4> padding{};  // top, left, bottom, right
  bool same = false;               // ONNX's SAME_UPPER, in place of `padding`
  bool ceil = false;               // round the output size up
  bool global = false;             // the kernel is the whole map
};

struct Conv {
  Index filters = 1;
  Index groups = 1;
  Window window;
};
struct Linear {
  Index features = 1;
};
struct Matmul {};
struct Pool {
  bool average = false;
  bool count_padding = false;
  Window window;
};
struct Add {};
struct Mul {};
struct Concat {
  Index axis = 1;  // from the end if negative, here and below
};
struct Flatten {
  Index axis = 1;
};
struct Reshape {
  Shape shape;  // -1 takes the rest, 0 copies the input's axis
};
struct Transpose {
  Shape axes;  // reversed if empty
};
struct Softmax {};
struct Gelu {};
struct LayerNorm {
  double epsilon = 1e-5;
};
struct Attention {
  Index heads = 1;
  bool causal = false;
};

// Matrix products of different sizes, their operands flat and one after another.
struct Vgemm {
  std::vector<std::array<Index, 3>> sizes;  // M, K, N
};
// On the last two axes, entries outside the triangle count as 0: of the first input in a product,
// and of both in a sum or an elementwise product.
struct Trmm {
  Diagonal diagonal;
};
struct Tradd {
  Diagonal diagonal;
};
struct Trmul {
  Diagonal diagonal;
};
struct TriangleIndices {
  Triangle triangle;
  Type type = Type::int64;
};

// The steps that a ragged layer adds for itself. Offsets turns the lengths into their running sum.
// Pad moves the tokens into the slots of the step's sequences, and Unpad out of them.
struct Offsets {};
struct Pad {};
struct Unpad {};

using Operation = std::variant<Conv, Linear, Matmul, Pool, Add, Mul, Concat, Flatten, Reshape,
                               Transpose, Softmax, Gelu, LayerNorm, Attention, Vgemm, Trmm, Tradd,
                               Trmul, TriangleIndices, Offsets, Pad, Unpad>;

// Of a Trmm, Tradd or Trmul whose first input has this shape.
std::optional<Triangle> triangle_of(const Operation& op, const Shape& input);

template <class... Kinds>
bool is_any(const Operation& op) {
  return (std::holds_alternative<Kinds>(op) || ...);
}

}  // namespace packsim
