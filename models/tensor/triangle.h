// The elements of a matrix on one side of a diagonal, as NumPy's tril_indices and triu_indices list
// them. A triangle is a trapezoid and a rectangle, so its size has a closed form and its k-th
// element is found directly. All of it is exact integer arithmetic.
#pragma once

#include <array>
#include <string_view>

#include "models/tensor/range.h"
#include "models/tensor/type.h"

namespace packsim {

enum class Side { lower, upper };
inline constexpr std::array<std::string_view, 2> kSideNames{"lower", "upper"};

// The diagonal is where column - row is `offset`, NumPy's k. It belongs to both sides.
struct Diagonal {
  Side side = Side::lower;
  Index offset = 0;

  auto operator<=>(const Diagonal&) const = default;
};

class Triangle {
 public:
  static constexpr Index kLongestSide = Index{1} << 61;

  // Sizes from 0 to kLongestSide, and any offset.
  Triangle(Index rows, Index columns, Diagonal diagonal);

  Index rows() const { return rows_; }
  Index columns() const { return columns_; }
  // With the offset brought to the matrix's edge, if it lay beyond.
  Diagonal diagonal() const { return diagonal_; }
  bool lower() const { return diagonal_.side == Side::lower; }

  bool holds(Index row, Index column) const { return columns_of({row, 1}).holds(column); }
  // The columns that any of these rows hold, and the rows that hold any of these columns. With
  // ranges of a pack's size, these walk the packs that touch the triangle.
  Range columns_of(Range rows) const;
  Range rows_of(Range columns) const;
  // The part that lies in a block of the matrix, in the block's own coordinates.
  Triangle block(Range rows, Range columns) const;

  // Elements are numbered row by row.
  Wide count() const { return before(rows_); }
  Wide before(Index row) const;
  // (row, column) of element k, for k in [0, count()).
  std::array<Index, 2> at(Wide k) const;
  // The rows of part `index` of `parts`, whose elements are as even as whole rows allow.
  Range even_rows(Index index, Index parts) const;
  // The rows of these elements, and then their columns, as int32 or int64.
  void write_indices(Range elements, Type type, Byte* out) const;

 private:
  Index rows_;
  Index columns_;
  Diagonal diagonal_;
};

}  // namespace packsim
