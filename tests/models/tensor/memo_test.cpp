#include "models/tensor/memo.h"

#include <gtest/gtest.h>

namespace packsim {
namespace {

TEST(Memo, AsksOnceForEachQuestionUntilItIsFull) {
  Memo<std::array<Index, 2>, Index> memo(2);
  int asked = 0;
  const auto difference = [&](Index a, Index b) {
    return memo.answer({a, b}, [&] { return ++asked, a - b; });
  };
  for (int round = 0; round < 3; ++round) {
    // These two have one hash.
    EXPECT_EQ(difference(1, 0), 1);
    EXPECT_EQ(difference(0, 2048), -2048);
  }
  EXPECT_EQ(asked, 2);
  EXPECT_EQ(difference(5, 3), 2);
  EXPECT_EQ(difference(1, 0), 1);
  EXPECT_EQ(asked, 4);
}

}  // namespace
}  // namespace packsim
