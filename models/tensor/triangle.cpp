#include "models/tensor/triangle.h"

#include "models/tensor/square_root.h"

namespace packsim {
namespace {

// The sum of clamp(t, 0, width) over all t below x: a staircase that levels out.
Wide staircase(Wide x, Wide width) {
  const Wide rising = std::clamp<Wide>(x, 0, width);
  return rising * (rising - 1) / 2 + std::max<Wide>(x - width, 0) * width;
}

}  // namespace

Triangle::Triangle(Index rows, Index columns, Diagonal diagonal)
    : rows_(rows),
      columns_(columns),
      diagonal_{diagonal.side, std::clamp(diagonal.offset, -rows, columns)} {}

Range Triangle::columns_of(Range rows) const {
  if (rows.count == 0) return {};
  const Index offset = diagonal_.offset;
  if (lower()) return {0, std::clamp<Index>(rows.end() + offset, 0, columns_)};
  return Range::between(std::clamp<Index>(rows.first + offset, 0, columns_), columns_);
}

Range Triangle::rows_of(Range columns) const {
  if (columns.count == 0) return {};
  const Index offset = diagonal_.offset;
  if (lower()) return Range::between(std::clamp<Index>(columns.first - offset, 0, rows_), rows_);
  return {0, std::clamp<Index>(columns.end() - offset, 0, rows_)};
}

Triangle Triangle::block(Range rows, Range columns) const {
  return {
      rows.count, columns.count, {diagonal_.side, diagonal_.offset + rows.first - columns.first}};
}

Wide Triangle::before(Index row) const {
  // Row r of a lower triangle holds r + offset + 1 columns, and of an upper one lacks r + offset.
  const Wide start = diagonal_.offset + (lower() ? 1 : 0);
  const Wide steps = staircase(start + row, columns_) - staircase(start, columns_);
  return lower() ? steps : Wide{row} * columns_ - steps;
}

std::array<Index, 2> Triangle::at(Wide k) const {
  if (!lower()) {
    const Triangle turned(rows_, columns_, {Side::lower, columns_ - rows_ - diagonal_.offset});
    const auto [row, column] = turned.at(count() - 1 - k);
    return {rows_ - 1 - row, columns_ - 1 - column};
  }
  const Wide start = diagonal_.offset + 1;
  const Wide place = k + staircase(start, columns_);
  const Wide trapezoid = staircase(columns_, columns_);
  const Wide step = place < trapezoid ? (1 + square_root(1 + 8 * place)) / 2
                                      : columns_ + (place - trapezoid) / columns_;
  return {static_cast<Index>(step - start), static_cast<Index>(place - staircase(step, columns_))};
}

Range Triangle::even_rows(Index index, Index parts) const {
  const auto border = [&](Index part) {
    if (part == 0 || part == parts || count() == 0) return part == 0 ? 0 : rows_;
    const Wide k = count() / parts * part + count() % parts * part / parts;
    const Index row = at(k)[0];
    return k - before(row) <= before(row + 1) - k ? row : row + 1;
  };
  return Range::between(border(index), border(index + 1));
}

void Triangle::write_indices(Range elements, Type type, Byte* out) const {
  if (elements.count == 0) return;
  auto [row, column] = at(elements.first);
  for (Index i = 0, end = columns_of({row, 1}).end(); i < elements.count; ++i, ++column) {
    if (column == end) {
      const Range next = columns_of({++row, 1});
      column = next.first;
      end = next.end();
    }
    write_integer(type, out, i, row);
    write_integer(type, out, elements.count + i, column);
  }
}

}  // namespace packsim
