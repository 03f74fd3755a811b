#include "sim/datapath/dispatch.h"

#include "tests/support/dice.h"
#include "tests/support/folder.h"
#include "tests/support/runs.h"

namespace packsim {
namespace {

TEST(Kernels, AreExactOnEveryInstructionSetOfThisHost) {
  const Folder folder;
  // Two of these products overflow int16, which saturating 8-bit instructions get wrong.
  const Workload extreme =
      layers(fmt::format("{{name: y, op: conv, filters: 33, kernel: 3, output: {{type: int32}}, "
                         "input: {{file: \"{}\"}}, weights: {{file: \"{}\", zero_point: 127}}}}",
                         folder.save("x.npy", {1, 67, 3, 3}, {255}, Type::uint8),
                         folder.save("w.npy", {33, 67, 3, 3}, {-128})));
  const Instructions widest = instructions();
  for (int set = 0; set <= static_cast<int>(widest); ++set) {
    SCOPED_TRACE(set);
    instructions() = static_cast<Instructions>(set);
    EXPECT_EQ(elements(checked(extreme, pack2304()).outputs.at("y")),
              std::vector<int>(33, -255 * 255 * 67 * 9));
    for (int seed = 0; seed < 40; ++seed) checked(layers(Dice(seed).network()), pack2304());
  }
}

}  // namespace
}  // namespace packsim
