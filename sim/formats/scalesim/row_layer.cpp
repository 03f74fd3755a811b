#include "sim/formats/scalesim/row_layer.h"

#include <algorithm>

#include "models/tensor/limits.h"
#include "sim/document/compose.h"
#include "sim/document/spelling.h"

namespace packsim::scalesim {
namespace {

// The two sides of "3x5", "(3, 5)" or "[3 5]". Without brackets a comma may be a decimal one.
std::optional<std::array<std::string, 2>> sides_of(std::string text) {
  if (const std::size_t times = text.find("×"); times != std::string::npos)
    text.replace(times, std::string_view("×").size(), "x");
  const bool bracketed = (text.starts_with('(') && text.ends_with(')')) ||
                         (text.starts_with('[') && text.ends_with(']'));
  if (bracketed) text = trimmed(text.substr(1, text.size() - 2));
  const std::size_t at = text.find_first_of(bracketed ? "xX*, " : "xX*");
  if (at == std::string::npos) return std::nullopt;
  std::array sides{trimmed(text.substr(0, at)), trimmed(text.substr(at + 1))};
  return parse_integer(sides[0]) && parse_integer(sides[1]) ? std::optional(sides) : std::nullopt;
}

class RowSizes {
 public:
  RowSizes(const Row& row, const Reading& reading) : row_(row), reading_(reading) {}

  bool has_column(Size size) const { return column_of(size) < reading_.size(); }
  // Empty if there is none. It stands under the name of what it gives.
  Node cell(Size size) const {
    const std::size_t i = column_of(size);
    Node found = has_column(size) && i < row_.size() ? row_[i] : Node{.where = row_.back().where};
    const Sizes all = has_column(size) ? reading_[i] : size;
    found.key = name_of_sizes(all);
    if ((all & kVertical) == 0 || (all & kHorizontal) == 0) return found;
    if (const auto sides = sides_of(found.scalar))
      found.scalar = (*sides)[(size & kVertical) != 0 ? 0 : 1];
    return found;
  }
  Index required(Size size) const { return cell(size).integer(1, kLongestAxis); }
  // Left out, it is the least that it can be.
  Index optional(Size size, Index least = 1) const {
    const Node given = cell(size);
    return given.is_scalar() ? given.integer(least, kLongestAxis) : least;
  }

 private:
  std::size_t column_of(Size size) const {
    return std::ranges::find_if(reading_, [&](Sizes sizes) { return (sizes & size) != 0; }) -
           reading_.begin();
  }

  const Row& row_;
  const Reading& reading_;
};

// A convolution along one axis.
struct Extent {
  Index input;
  Index kernel;
  Index stride;
  Index dilation;

  // The padding after the input with which the output's size is rounded up.
  Index beyond() const {
    const Index spare = input - ((kernel - 1) * dilation + 1);
    return spare > 0 ? round_up(spare, stride) - spare : 0;
  }
};

Extent extent_of(const RowSizes& sizes, Size input, Size kernel, Size stride, Size dilation) {
  return {sizes.required(input), sizes.required(kernel),
          sizes.has_column(stride) ? sizes.required(stride) : 1, sizes.optional(dilation)};
}

void set_unless_1(Node& layer, std::string_view key, Index vertical, Index horizontal) {
  if (vertical != horizontal) {
    set(layer, key, Shape{vertical, horizontal});
  } else if (vertical != 1) {
    set(layer, key, vertical);
  }
}

// SCALE-Sim has no padding, and rounds output sizes up. A table that has padding comes from a
// framework, and those round down.
void set_padding(const RowSizes& sizes, const Extent& y, const Extent& x, Node& layer) {
  constexpr std::array kEdges{kTop, kLeft, kBottom, kRight};
  for (const char* word : {"same", "valid"}) {
    const auto says_it = [&](Size edge) { return lower_case(sizes.cell(edge).scalar) == word; };
    if (std::ranges::all_of(kEdges, says_it)) return set(layer, "padding", word);
  }
  Shape padding{0, 0, y.beyond(), x.beyond()};
  if (sizes.has_column(kTop))
    std::ranges::transform(kEdges, padding.begin(),
                           [&](Size edge) { return sizes.optional(edge, 0); });
  if (padding != Shape(4)) set(layer, "padding", padding);
}

Node tensor_of(const Shape& shape) {
  Node tensor;
  set(tensor, "shape", shape);
  return tensor;
}

}  // namespace

void add_convolution(const Row& row, const Reading& reading, const std::string& name, Node& layer) {
  const RowSizes sizes(row, reading);
  const Extent y = extent_of(sizes, kHeight, kKernelHeight, kStrideHeight, kDilationHeight);
  const Extent x = extent_of(sizes, kWidth, kKernelWidth, kStrideWidth, kDilationWidth);
  const Index channels = sizes.required(kChannels);
  // For "DP" SCALE-Sim makes a layer of each channel; together they are these groups.
  const bool by_channel = name.find("DP") != std::string::npos && !sizes.cell(kGroups).is_scalar();
  const Index groups = by_channel ? channels : sizes.optional(kGroups);
  set(layer, "op", "conv");
  set(layer, "input", tensor_of({sizes.optional(kBatch), channels, y.input, x.input}));
  set(layer, "filters", (by_channel ? channels : 1) * sizes.required(kFilters));
  set(layer, "kernel", Shape{y.kernel, x.kernel});
  set_unless_1(layer, "stride", y.stride, x.stride);
  set_unless_1(layer, "dilation", y.dilation, x.dilation);
  if (groups != 1) set(layer, "groups", groups);
  set_padding(sizes, y, x, layer);
}

// A batch shares the second matrix, as weights. Heads and groups each have their own.
void add_product(const Row& row, const Reading& reading, Node& layer) {
  const RowSizes sizes(row, reading);
  const Index m = sizes.required(kM);
  const Index n = sizes.required(kN);
  const Index k = sizes.required(kK);
  const Index batch = sizes.optional(kBatch);
  const Index matrices = sizes.optional(kHeads) * sizes.optional(kGroups);
  if (matrices == 1) {
    set(layer, "op", "linear");
    set(layer, "input", tensor_of({batch * m, k}));
    set(layer, "features", n);
  } else {
    set(layer, "op", "matmul");
    set(layer, "input",
        std::array{tensor_of({batch, matrices, m, k}), tensor_of({batch, matrices, k, n})});
  }
}

}  // namespace packsim::scalesim
