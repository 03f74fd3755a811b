// The search for attention's mapping: any of its candidates is right, and the one it chooses fast.
#include <fmt/ranges.h>

#include "sim/compiler/mapper/attention_candidates.h"
#include "sim/compiler/mapper/attention_estimate.h"
#include "tests/support/random_cases.h"
#include "tests/support/runs.h"

namespace packsim {
namespace {

Workload eight_heads(Index length, const std::string& more = "") {
  return layers(
      fmt::format("{{op: attention, lengths: [{}], heads: 8, hidden: 512{}}}", length, more));
}

// Of the step itself, without those that build its tables of offsets.
Figures attention_step(const Workload& workload, const Config& config) {
  return timed(workload, config).layers[0].steps.back().figures;
}

std::string random_attention(RandomCases& random) {
  std::vector<Index> lengths;
  std::vector<Index> key_lengths;
  for (Index s = random.between(1, 4); s > 0; --s) {
    lengths.push_back(random.between(s == 1 ? 1 : 0, random.pick<Index>({3, 12, 50})));
    key_lengths.push_back(lengths.back() + random.pick<Index>({0, 0, random.between(0, 60)}));
  }
  const Index kv_heads = random.between(1, 3);
  const Index heads = kv_heads * random.pick<Index>({1, 1, 2, 3});
  return fmt::format(
      "{{op: attention, lengths: [{}], key_lengths: [{}], heads: {}, kv_heads: {}, hidden: {}, "
      "mask: {}, batching: {}, techniques: {{{}: false}}}}",
      fmt::join(lengths, ","), fmt::join(key_lengths, ","), heads, kv_heads,
      heads * random.pick<Index>({3, 8, 8, 20, 64}), random.pick({"none", "causal"}),
      random.pick({"ragged", "ragged", "padded"}),
      random.pick({"fused_tokens", "fused_tokens", "split_tails", "fuse_tails", "balance"}));
}

// One of the candidates that are quick to simulate, with each method about as likely; or `chosen`.
AttentionMapping random_mapping(RandomCases& random, const Plan& plan, const Step& step,
                                const AttentionMapping& chosen) {
  constexpr double kMostEffort = 10000;
  const auto any_of = [&](const auto& all) { return all[random.between(0, std::ssize(all) - 1)]; };
  const AttentionShape shape(plan.workload(), step);
  AttentionEstimator estimate(plan.config(), shape, plan.layout(), step);
  const AttentionCandidates candidates(plan.config(), shape);
  const std::vector<AttentionMapping> all = candidates.tiles(any_of(candidates.teams()));
  std::vector<AttentionMapping> methods(3, chosen);
  for (int draw = 0; draw < 100; ++draw) {
    const AttentionMapping m = any_of(all);
    if (estimate(m).effort > kMostEffort) continue;
    methods[m.has_two_passes() ? 0 : m.short_keys == AttentionMapping::kAllKeys ? 1 : 2] = m;
  }
  AttentionMapping mapping = any_of(methods);
  mapping.early_weights = random.chance(50);
  return mapping;
}

// PACKSIM_SEEDS raises the number of seeds.
TEST(AttentionSearch, EveryCandidateEqualsTheGoldenModelUnderAnyDelays) {
  const char* wanted = std::getenv("PACKSIM_SEEDS");
  for (int seed = 0; seed < (wanted != nullptr ? std::stoi(wanted) : 100) && !HasFailure();
       ++seed) {
    RandomCases random(seed);
    const std::string layer = random_attention(random);
    const Settings settings = random.memory_system(random.geometry());
    SCOPED_TRACE(fmt::format("seed {}\nlayers: [{}]\n--set '{}'", seed, layer,
                             fmt::join(settings, "' --set '")));
    const Workload workload = layers(layer);
    const Config config = pack2304(settings);
    const Plan plan(workload, config);
    const auto stage =
        std::ranges::find_if(plan.stages(), [](const Stage& s) { return !!s.attention; });
    const Step& step = workload.steps[stage - plan.stages().begin()];
    *std::const_pointer_cast<AttentionMapping>(stage->attention) =
        random_mapping(random, plan, step, *stage->attention);
    const Result result = run(plan, {.jitter = seed % 2 == 0 ? 0 : seed + 0ULL});
    EXPECT_FALSE(result.failed()) << describe_mismatch(result);
    expect_consistent(result);
  }
}

TEST(AttentionSearch, EqualStepsAreSearchedOnce) {
  const auto rehearsals = [](int repeat) {
    const Workload workload = layers(fmt::format(
        "{}", fmt::join(std::vector<std::string>(
                            repeat,
                            "{op: attention, lengths: [40, 9], heads: 2, hidden: 32, input: "
                            "[{shape: [49, 32]}, {shape: [49, 32]}, {shape: [49, 32]}]}"),
                        ", ")));
    const Config config = pack2304();
    int count = 0;
    const Plan plan(workload, config,
                    [&](const Config& used, Program& program, const Deadline* deadline) {
                      ++count;
                      return rehearse(used, program, deadline);
                    });
    return count;
  };
  EXPECT_GT(rehearsals(1), 1);
  EXPECT_EQ(rehearsals(3), rehearsals(1));
}

// From where tiles get too low to hide their weights, to well into two passes.
TEST(AttentionSearch, AboutHalfOfTheMultipliersAreBusyAtAnyLength) {
  const Config config = pack2304();
  for (const Index length : {256, 1100, 1301, 4099})
    EXPECT_GE(attention_step(eight_heads(length), config).utilization(config), 0.48) << length;
}

// Each setting in turn has more of something than the one before.
void expect_no_slower(const Workload& workload, const std::string& key,
                      const std::vector<Index>& amounts) {
  Cycles fewest = INT64_MAX / 200;
  for (const Index amount : amounts) {
    const Cycles cycles =
        timed(workload, pack2304({fmt::format("{}={}", key, amount)})).total.cycles;
    EXPECT_LE(100 * cycles, 103 * fewest) << key << '=' << amount;
    fewest = std::min(fewest, cycles);
  }
}

TEST(AttentionSearch, LargerBuffersCostAtMost3Percent) {
  expect_no_slower(eight_heads(2048), "buffers.weight_kib", {64, 256});
  expect_no_slower(eight_heads(512), "buffers.input_kib", {16, 32, 64});
}

TEST(AttentionSearch, MoreEnginesCostAtMost3Percent) {
  expect_no_slower(eight_heads(512), "engines", {1, 4, 16, 32});
}

// P must then keep out of the input bank of another tile's Q.
TEST(AttentionSearch, AVectorUnitThatIsFarAheadOfTheEngineCostsAtMost3Percent) {
  const Workload workload = layers("{op: attention, lengths: [294], heads: 2, hidden: 128}");
  const auto cycles = [&](Index width) {
    return timed(workload,
                 load_config("matrix48", {"buffers.input_kib=16", "ports.accumulator_bytes=128",
                                          fmt::format("vector.elements_per_cycle={}", width)}))
        .total.cycles;
  };
  EXPECT_LE(100 * cycles(32), 103 * cycles(16));
}

TEST(AttentionSearch, EnginesThatDivideAHeadsQueriesFetchItsKeysAndValuesOnce) {
  for (const char* mask : {"none", "causal"}) {
    const Workload workload = layers(
        fmt::format("{{op: attention, lengths: [600], heads: 1, hidden: 64, mask: {}}}", mask));
    const Figures four = attention_step(workload, load_config("pack9216"));
    EXPECT_EQ(tensor_reads(four), 3 * 600 * 64) << mask;
    EXPECT_LT(2 * four.cycles, attention_step(workload, pack2304()).cycles) << mask;
  }
}

TEST(Decode, ALongCacheCrossesDramOnceAndNearItsPace) {
  const Config config = pack2304();
  for (const Index keys : {1024, 4096}) {
    const Figures step = attention_step(
        layers(fmt::format("{{op: attention, lengths: [1], key_lengths: [{}], heads: 32, "
                           "kv_heads: 8, hidden: 2048, mask: causal}}",
                           keys)),
        config);
    EXPECT_EQ(tensor_reads(step), 2048 + 2 * keys * 512);
    EXPECT_GE(to_real(tensor_reads(step)) / to_real(step.cycles),
              0.8 * config.peak_dram_bytes_per_cycle());
  }
}

}  // namespace
}  // namespace packsim
