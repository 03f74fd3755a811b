#include "sim/verify/trial.h"

#include <set>

#include "sim/datapath/kernels.h"
#include "sim/program/footprint.h"
#include "sim/verify/directed.h"
#include "tests/support/folder.h"
#include "tests/support/runs.h"

namespace packsim {
namespace {

// Collects the pairs of operands that products multiply, from the bytes in the buffers. It needs no
// layout: the model's kernel, given a single weight of 1, shows which inputs that weight meets.
class PairCounter final : public Witness {
 public:
  explicit PairCounter(const Config& config) : config_(config), probe_(config) {}
  const std::set<std::pair<int, int>>& pairs() const { return pairs_; }

  void before(const Action& action, Buffers& buffers) override {
    for (const Product& product : products_of(action)) count(product, buffers);
  }
  void after(const Action& /*action*/, Buffers& /*buffers*/) override {}
  void turned(const Turn& /*turn*/, Buffers& /*buffers*/) override {}

 private:
  void count(const Product& product, Buffers& buffers) {
    PerBuffer<Access> blocks;
    for (const Access& access : footprint_of(config_, product))
      blocks[access.place.buffer] = access;
    const auto [inputs, weights, sums] = blocks.values;
    Product real = product;
    real.weights.zero_point = 0;
    Product ones = real;
    ones.input.zero_point = 0;
    for (Bytes at = 0; at < weights.span; ++at) {
      std::fill_n(probe_.at(weights.place), weights.span, 0);
      probe_.at(weights.place)[at] = 1;
      std::fill_n(probe_.at(inputs.place), inputs.span, 1);
      const std::vector<int> reached = sums_of(ones, sums);
      std::copy_n(buffers.at(inputs.place), inputs.span, probe_.at(inputs.place));
      const std::vector<int> met = sums_of(real, sums);
      const int weight = Centring(product.weights)(buffers.at(weights.place)[at]);
      for (std::size_t i = 0; i < met.size(); ++i) {
        if (reached[i] == 1) pairs_.emplace(met[i], weight);
      }
    }
  }
  std::vector<int> sums_of(const Product& product, const Access& sums) {
    std::fill_n(probe_.at(sums.place), sums.span, 0);
    apply(product, probe_);
    const std::int32_t* first = probe_.sums(sums.place.address);
    return {first, first + sums.span / 4};
  }

  const Config& config_;
  Buffers probe_;
  std::set<std::pair<int, int>> pairs_;
};

std::string name_of_layer(const Node& layer) {
  const auto name = std::ranges::find(layer.items, "name", &Node::key);
  return name != layer.items.end() ? name->scalar : "";
}

Simulation compile_trial(const Trial& trial) {
  return session().compile(session().load_workload({trial.workload}), trial.config,
                           MapperSearch::estimated);
}

// Of the commands that the RTL would get.
struct Met {
  std::set<std::pair<Index, Index>> kernels_and_strides;
  std::set<Index> dilations, channels, filters, widths;
  PerBuffer<bool> full_bank;

  void add(const Product& product) {
    const Slide& x = product.windows.columns;
    const Slide& y = product.windows.rows;
    if (x.kernel == y.kernel && x.output > 1) {
      kernels_and_strides.emplace(x.kernel, x.stride);
      if (x.kernel > 1) dilations.insert(x.dilation);
    }
    channels.insert(product.windows.channels);
    filters.insert(product.filters);
    widths.insert(x.input);
  }
  void add(const Config& config, const Action& action) {
    // Under a kernel of 1 it is the load that strides.
    if (const auto* transfer = std::get_if<Transfer>(&action))
      kernels_and_strides.emplace(1, std::ranges::max(transfer->box.step));
    if (queue_of(action) != Queue::compute && plain_requantisation(action) == nullptr) return;
    for (const Product& product : products_of(action)) add(product);
    PerBuffer<Bytes> bytes;
    for (const Access& access : footprint_of(config, action))
      bytes[access.place.buffer] += access.span;
    for (const Buffer buffer : kBuffers)
      full_bank[buffer] |= 10 * bytes[buffer] >= 9 * config.bank_bytes(buffer);
  }
};

class DirectedTests : public testing::TestWithParam<const char*> {
 protected:
  // The trials of a round of seeds, with only the layers whose names are wanted.
  std::vector<Trial> round(Index first_seed, bool (*wanted)(const std::string&)) const {
    std::vector<Trial> trials;
    for (Index seed = first_seed; seed < first_seed + kSeedsInARound; ++seed) {
      Trial& trial = trials.emplace_back(draw_trial(session(), config, seed));
      for (const SkippedTest& test : trial.skipped)
        ADD_FAILURE() << test.name << ": " << test.reason;
      std::erase_if(trial.workload.items.back().items,
                    [&](const Node& layer) { return !wanted(name_of_layer(layer)); });
    }
    return trials;
  }

  const std::string name = GetParam();
  const Config config = load_config(name.starts_with("pack") || name == "tiny"
                                        ? name
                                        : PACKSIM_SOURCE "/tests/rtl/" + name + ".yaml");
};

TEST_P(DirectedTests, MultiplyEveryPairOfOperands) {
  PairCounter counter(config);
  for (const Trial& trial :
       round(1, [](const std::string& layer) { return layer.starts_with("pairs_"); }))
    compile_trial(trial).run({.witness = &counter});
  const auto in_range = [](const std::pair<int, int>& pair) {
    return std::abs(pair.first) <= 255 && std::abs(pair.second) <= 255;
  };
  EXPECT_EQ(std::ranges::count_if(counter.pairs(), in_range), 511 * 511);
}

TEST_P(DirectedTests, GiveTheEngineTheWindowsAndSizesOfRealNetworksStalledAndNot) {
  std::array<Met, 2> by_stalls;
  // The random networks' layers all have names. Any round will do, so this is not the default.
  for (const Trial& trial : round(32, [](const std::string& layer) { return layer.empty(); })) {
    const Simulation simulation = compile_trial(trial);
    const std::unique_ptr<Program> program = simulation.plan().program();
    while (const std::optional<Command> command = program->next())
      by_stalls[trial.stalls() ? 1 : 0].add(trial.config, command->action);
  }
  for (const Met& met : by_stalls) {
    for (const Index kernel : {1, 3, 5, 7, 11}) {
      for (const Index stride : {1, 2, 3, 4})
        EXPECT_TRUE(met.kernels_and_strides.contains({kernel, stride})) << kernel << ", " << stride;
    }
    for (const Index dilation : {4, 8, 12, 16})
      EXPECT_TRUE(met.dilations.contains(dilation)) << dilation;
    for (const Index few : {1, 2, 3}) EXPECT_TRUE(met.channels.contains(few)) << few;
    for (Index size = 4; size <= 256; size *= 2) {
      EXPECT_TRUE(met.channels.contains(size)) << size;
      EXPECT_TRUE(met.filters.contains(size)) << size;
      EXPECT_TRUE(met.widths.contains(size)) << size;
    }
    for (const Buffer buffer : kBuffers)
      EXPECT_TRUE(met.full_bank[buffer]) << kBufferNames[static_cast<int>(buffer)];
  }
}

INSTANTIATE_TEST_SUITE_P(On, DirectedTests,
                         testing::Values("tiny", "pack2304", "pack576w", "odd", "single",
                                         "winograd2"),
                         [](const auto& test) { return test.param; });

// A seed drops the networks that take long, which must not cost it any operator.
TEST(Verify, EachOperatorTurnsUpInItsSeeds) {
  std::set<std::string> missing;
  for (const LayerKind& kind : layer_kinds()) missing.emplace(name_of(kind));
  const Config config = tiny();
  for (int seed = 1; seed <= 400 && !missing.empty(); ++seed) {
    const Trial trial = draw_trial(session(), config, seed);
    for (const Node& layer : trial.workload.items.back().items)
      missing.erase(layer.require("op").scalar);
  }
  EXPECT_EQ(missing, std::set<std::string>{});
}

TEST(Verify, ReportsADirectedTestThatDoesNotFitTheBuffers) {
  const Folder folder;
  const Exit exit = folder.packsim({"verify", "-c", "tiny", "--set", "buffers.input_kib=1",
                                    "--json", "-", "--junit", "junit.xml"});
  EXPECT_EQ(exit.status, 0) << exit.err;
  EXPECT_TRUE(contains(exit.err, "SKIPPED on tiny, the directed test 'dilation 16, padding 0': "));
  EXPECT_TRUE(contains(exit.out, R"("test": "dilation 16, padding 0")"));
  EXPECT_TRUE(contains(folder.read("junit.xml"), "dilation 16, padding 0"));
}

}  // namespace
}  // namespace packsim
