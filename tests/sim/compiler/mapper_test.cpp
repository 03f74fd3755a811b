#include <fmt/ranges.h>
#include "models/tensor/errors.h"
#include "tests/support/random_cases.h"
#include "tests/support/runs.h"

namespace packsim {
namespace {

struct SmallConv {
  Index size, channels, filters, kernel, stride;

  explicit SmallConv(RandomCases& random)
      : size(random.between(6, 30)),
        channels(random.pick<Index>({3, 16, 24, 40, 64, 96, 144})),
        filters(random.pick<Index>({8, 16, 24, 48, 64, 96})),
        kernel(random.pick<Index>({1, 1, 3, 3, 5})),
        stride(random.pick<Index>({1, 1, 1, 2})) {}

  Index output() const { return ceil_div(size, stride); }
  std::string text(const std::string& mapping = "") const {
    return fmt::format(
        "{{op: conv, input: {{shape: [1, {0}, {1}, {1}]}}, filters: {2}, kernel: {3}, stride: {4}, "
        "padding: same, bias: true, mapping: {{{5}}}}}",
        channels, size, filters, kernel, stride, mapping);
  }
};

std::set<Index> fractions(Index extent, std::initializer_list<Index> parts) {
  std::set<Index> sizes;
  for (const Index count : parts) sizes.insert(ceil_div(extent, count));
  return sizes;
}

// A plain grid, which knows nothing of passes, storage blocks or what the mapper skips.
std::vector<std::string> all_mappings(const SmallConv& conv) {
  std::set<Index> filters = fractions(conv.filters, {1, 2, 3});
  for (const Index z : {8, 16, 32}) filters.insert(std::min(z, conv.filters));
  std::vector<std::string> all;
  for (const Index y : fractions(conv.output(), {1, 2, 3, 4, 6, 10, 30})) {
    for (const Index x : fractions(conv.output(), {1, 2, 4})) {
      for (const Index z : filters) {
        for (const Index w : fractions(conv.channels, {1, 2, 3})) {
          for (const char* lanes : {"positions", "filters"}) {
            for (const char* keep : {"weights", "inputs"}) {
              all.push_back(fmt::format(
                  "y: {}, x: {}, z: {}, w: {}, kernel_y: {}, kernel_x: {}, lanes: {}, keep: {}", y,
                  x, z, w, conv.kernel, conv.kernel, lanes, keep));
            }
          }
        }
      }
    }
  }
  return all;
}

class SmallLayers : public testing::TestWithParam<int> {};

TEST_P(SmallLayers, TheMappersChoiceIsWithin3PercentOfTheBestSimulatedMapping) {
  double worst = 0;
  for (int seed = GetParam() * 25; seed < GetParam() * 25 + 25; ++seed) {
    RandomCases random(seed);
    const SmallConv conv(random);
    const Settings settings{
        "dram.model=fixed", fmt::format("dram.bytes_per_cycle={}", random.pick({8, 32, 64})),
        fmt::format("buffers={{input_kib: {0}, weight_kib: {0}, accumulator_kib: {0}}}",
                    random.pick({32, 64, 256}))};
    const Config config = pack2304(settings);
    std::map<Cycles, std::string> fastest;
    int legal = 0;
    for (const std::string& mapping : all_mappings(conv)) {
      try {
        fastest[timed(layers(conv.text(mapping)), config).total.cycles] = mapping;
        ++legal;
      } catch (const InputError& error) {
        EXPECT_TRUE(contains(error.what(), "but a bank has"));
      }
    }
    ASSERT_GE(legal, 100) << conv.text();
    const auto& [best, mapping] = *fastest.begin();
    const double ratio = static_cast<double>(timed(layers(conv.text()), config).total.cycles) /
                         static_cast<double>(best);
    EXPECT_LE(ratio, 1.03) << conv.text(mapping)
                           << fmt::format(" takes {} on {}", best, fmt::join(settings, " "));
    worst = std::max(worst, ratio);
  }
  std::cout << "worst ratio " << worst << '\n';
}

INSTANTIATE_TEST_SUITE_P(Half, SmallLayers, testing::Range(0, 2));

TEST(Rehearsals, ThatEndEarlyChooseAsWholeOnesDo) {
  int missed = 0;
  const Rehearsal whole = [&](const Config& config, Program& program, const Deadline* deadline) {
    const Cycles cycles = rehearse(config, program, nullptr);
    if (deadline != nullptr) {
      EXPECT_LE(std::ranges::max(deadline->work), cycles);
      missed += cycles > deadline->cycles ? 1 : 0;
    }
    return cycles;
  };
  // A layer alone rehearses its mappings, and the network its chains.
  for (int seed = 0; seed < 9; ++seed) {
    RandomCases random(seed);
    const Workload workload =
        seed == 0 ? load_workload("mobilenet_v2") : layers(SmallConv(random).text());
    const Config config = pack2304({fmt::format("engines={}", 1 + seed % 3)});
    const Result slowly =
        run(Plan(workload, config, whole), {.mode = RunOptions::Mode::timing_only});
    const Result quickly = timed(workload, config);
    EXPECT_EQ(quickly.total.cycles, slowly.total.cycles) << seed;
    for (std::size_t layer = 0; layer < slowly.layers.size(); ++layer)
      EXPECT_EQ(quickly.layers[layer].mapping, slowly.layers[layer].mapping) << seed;
  }
  EXPECT_GT(missed, 100);
}

// The sequencer keeps the queues that have changed in words of 64.
TEST(ManyEngines, GiveExactValuesAndExplainEveryCycleWhetherBusyOrIdle) {
  const Workload workload = layers(
      "{op: conv, input: {shape: [1, 8, 70, 8]}, filters: 16, kernel: 1, "
      "mapping: {y: 1, position_engines: 70, filter_engines: 1}}, {op: softmax}");
  for (const char* engines : {"engines=70", "engines=1024"})
    EXPECT_EQ(checked(workload, tiny({engines})).layers[0].mapping.value().position_engines, 70);
}

}  // namespace
}  // namespace packsim
