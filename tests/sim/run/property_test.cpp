// Random networks on random hardware. PACKSIM_SEEDS raises the number of seeds in each shard.
#include <fmt/ranges.h>
#include "tests/support/random_cases.h"
#include "tests/support/runs.h"

namespace packsim {
namespace {

class RandomNetworks : public testing::TestWithParam<int> {};

TEST_P(RandomNetworks, EqualTheGoldenModelOnAnyHardwareAndUnderAnyDelays) {
  const char* wanted = std::getenv("PACKSIM_SEEDS");
  const int seeds = wanted != nullptr ? std::stoi(wanted) : 40;
  for (int i = 0; i < seeds && !HasFailure(); ++i) {
    const int seed = GetParam() * 1000000 + i;
    RandomCases random(seed);
    const std::string network = random.network();
    const Settings settings = random.memory_system(random.geometry());
    SCOPED_TRACE(fmt::format("seed {}\nlayers: [{}]\n--set '{}'", seed, network,
                             fmt::join(settings, "' --set '")));
    const Workload workload = layers(network);
    const Config config = pack2304(settings);
    ASSERT_NO_THROW({
      const Result plain = checked(workload, config);
      EXPECT_TRUE(timed(workload, config).total == plain.total);
      EXPECT_TRUE(checked(workload, config, {.jitter = seed + 1ULL}).outputs == plain.outputs);
      EXPECT_TRUE(checked(workload, pack2304(), {.jitter = seed + 1ULL}).outputs == plain.outputs);
    });
  }
}

// The first shard is in the quick tier.
INSTANTIATE_TEST_SUITE_P(First, RandomNetworks, testing::Values(0));
INSTANTIATE_TEST_SUITE_P(More, RandomNetworks, testing::Range(1, 10));

}  // namespace
}  // namespace packsim
