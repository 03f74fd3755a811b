#include <hwy/targets.h>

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
  const std::vector<std::int64_t> targets = hwy::SupportedAndGeneratedTargets();
  ASSERT_FALSE(targets.empty());
  for (const std::int64_t target : targets) {
    SCOPED_TRACE(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    EXPECT_EQ(elements(checked(extreme, pack2304()).outputs.at("y")),
              std::vector<int>(33, -255 * 255 * 67 * 9));
    for (int seed = 0; seed < 40; ++seed) checked(layers(Dice(seed).network()), pack2304());
  }
  hwy::SetSupportedTargetsForTest(0);
}

}  // namespace
}  // namespace packsim
