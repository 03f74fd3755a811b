#include "models/tensor/triangle.h"

#include <gtest/gtest.h>

#include <vector>

namespace packsim {
namespace {

using Element = std::array<Index, 2>;

// NumPy's definition, row by row.
std::vector<Element> listed(Index rows, Index columns, Diagonal d) {
  std::vector<Element> all;
  for (Index r = 0; r < rows; ++r) {
    for (Index c = 0; c < columns; ++c) {
      if (d.side == Side::lower ? c - r <= d.offset : c - r >= d.offset) all.push_back({r, c});
    }
  }
  return all;
}

void expect_as_listed(Index rows, Index columns, Diagonal diagonal) {
  const Triangle triangle(rows, columns, diagonal);
  const std::vector<Element> all = listed(rows, columns, diagonal);
  ASSERT_TRUE(triangle.count() == std::ssize(all));
  for (Index k = 0; k < std::ssize(all); ++k) EXPECT_EQ(triangle.at(k), all[k]);
  for (Index c = 0; c < columns; ++c) {
    const Range held = triangle.rows_of({c, 1});
    for (Index r = 0; r < rows; ++r)
      EXPECT_EQ(held.holds(r), std::count(all.begin(), all.end(), Element{r, c}) == 1);
  }
}

TEST(Triangle, EverySmallOneHasNumPysElementsInNumPysOrder) {
  for (Index size = 0; size < 49; ++size) {
    for (Index offset = -8; offset <= 8; ++offset) {
      SCOPED_TRACE(testing::Message() << size / 7 << "x" << size % 7 << ", offset " << offset);
      expect_as_listed(size / 7, size % 7, {Side::lower, offset});
      expect_as_listed(size / 7, size % 7, {Side::upper, offset});
    }
  }
}

TEST(Triangle, TheExtremeOffsetsGiveAllOrNothing) {
  EXPECT_TRUE(Triangle(5, 7, {Side::upper, INT64_MAX}).count() == 0);
  EXPECT_TRUE(Triangle(5, 7, {Side::upper, INT64_MIN}).count() == 35);
  EXPECT_TRUE(Triangle(5, 7, {Side::lower, INT64_MAX}).count() == 35);
  EXPECT_TRUE(Triangle(5, 7, {Side::lower, INT64_MIN}).count() == 0);
}

// Row r of a lower triangle begins at r (r + 1) / 2.
TEST(Triangle, TheKthElementIsExactWhereAFloatingPointRootIsNot) {
  const Index side = Index{1} << 40;
  const Triangle lower(side, side, {});
  EXPECT_EQ(lower.at(10'619'135), (Element{4607, 4607}));
  EXPECT_EQ(lower.at(10'619'136), (Element{4608, 0}));
  for (const Index row : {Index{1} << 27, (Index{1} << 27) + 1, side - 1}) {
    const Wide first = Wide{row} * (row + 1) / 2;
    EXPECT_EQ(lower.at(first), (Element{row, 0}));
    EXPECT_EQ(lower.at(first - 1), (Element{row - 1, row - 1}));
    const Triangle upper(side, side, {Side::upper});
    EXPECT_EQ(upper.at(upper.count() - 1 - first), (Element{side - 1 - row, side - 1}));
  }
}

TEST(Triangle, EvenPartsCoverAllRowsAndDifferByLessThanTwoRows) {
  for (const Side side : {Side::lower, Side::upper}) {
    const Triangle triangle(1000, 700, {side, -3});
    Index next = 0;
    for (Index part = 0; part < 7; ++part) {
      const Range rows = triangle.even_rows(part, 7);
      EXPECT_EQ(rows.first, next);
      next = rows.end();
      EXPECT_NEAR(static_cast<double>(triangle.before(next) - triangle.before(rows.first)),
                  static_cast<double>(triangle.count()) / 7, 700);
    }
    EXPECT_TRUE(triangle.before(next) == triangle.count());
  }
}

}  // namespace
}  // namespace packsim
