// Chains of layers that run tile by tile, concatenation in place, and stages that overlap.
#include <fmt/ranges.h>
#include "models/tensor/errors.h"
#include "tests/support/random_cases.h"
#include "tests/support/runs.h"

namespace packsim {
namespace {

constexpr const char* kInTiles = "mapping: {result: tiles}";

Config on_a_plain_bus(Settings settings = {}) {
  settings.emplace_back("dram.model=fixed");
  return pack2304(settings);
}

Config unfused(Config config) {
  config.fuse_layers = false;
  return config;
}

std::string inverted_residual(const std::string& mapping = "mapping: {}") {
  return fmt::format(
      "{{name: expand, op: conv, input: {{shape: [1,24,56,56]}}, filters: 144, kernel: 1, {0}}}, "
      "{{name: depthwise, op: conv, filters: 144, groups: 144, kernel: 3, padding: 1, {0}}}, "
      "{{name: project, op: conv, filters: 24, kernel: 1}}",
      mapping);
}

TEST(Chains, AnInvertedResidualMovesOnlyItsEndsAndItsWeights) {
  const Workload workload = layers(inverted_residual());
  const Result fused = checked(workload, on_a_plain_bus());
  const Result apart = checked(workload, unfused(on_a_plain_bus()));
  constexpr Bytes kEnd = Bytes{24} * 56 * 56;
  EXPECT_EQ(fused.total.dram.write_bytes, kEnd);
  EXPECT_EQ(tensor_reads(fused.total), kEnd + Bytes{144} * (24 + 9 + 24));
  EXPECT_EQ(fused.total.compulsory_bytes, 2 * kEnd + Bytes{144} * (24 + 9 + 24));
  EXPECT_LT(fused.total.cycles, apart.total.cycles * 3 / 4);
  EXPECT_TRUE(fused.outputs == apart.outputs);
  for (std::size_t i = 0; i < 3; ++i) {
    EXPECT_EQ(fused.layers[i].chain, "expand");
    EXPECT_EQ(apart.layers[i].chain, "");
    EXPECT_EQ(fused.layers[i].figures.macs, apart.layers[i].figures.macs);
    EXPECT_GT(fused.layers[i].figures.cycles, 0);
  }
}

TEST(Chains, EnginesPayForTheRowsThatTheyBothNeed) {
  const Workload workload = layers(inverted_residual(kInTiles));
  const auto expand_on = [&](const char* engines) {
    return checked(workload, on_a_plain_bus({engines})).layers[0].figures;
  };
  // Three cuts, with a row more on either side.
  constexpr Bytes kRow = Bytes{24} * 56;
  EXPECT_EQ(tensor_reads(expand_on("engines=4")) - tensor_reads(expand_on("engines=1")), 6 * kRow);
  EXPECT_GT(expand_on("engines=4").issued_macs, expand_on("engines=1").issued_macs);
}

TEST(Chains, APoolFollowsItsConvolutionAndANormItsProduct) {
  for (const char* network :
       {"{op: conv, input: {shape: [1,3,224,224]}, filters: 64, kernel: 7, stride: 2, padding: 3}, "
        "{op: maxpool, kernel: 3, stride: 2, padding: 1}",
        "{op: linear, input: {shape: [2000,192]}, features: 192}, {op: layernorm, bias: true}"}) {
    const Workload workload = layers(network);
    const Result fused = checked(workload, pack2304());
    const Result apart = checked(workload, unfused(pack2304()));
    EXPECT_EQ(fused.layers[0].figures.dram.write_bytes, 0) << network;
    EXPECT_LT(fused.total.cycles, apart.total.cycles * 9 / 10) << network;
    EXPECT_TRUE(fused.outputs == apart.outputs) << network;
  }
}

TEST(Chains, OnAMatrixEngineSmallGroupsMayTakeTheKernelsRowsInTurn) {
  const Config config = load_config("matrix48", {"engines=2"});
  for (const char* window : {"kernel: 3, padding: 1", "kernel: 5, stride: 2, padding: 2",
                             "kernel: 3, dilation: 3, padding: 3"}) {
    for (const auto& [band, rows] : {std::pair{1, 1}, {1, 2}, {4, 2}}) {
      const Result result =
          checked(layers(fmt::format(
                      "{{op: conv, input: {{shape: [2,5,13,9]}}, filters: 20, kernel: 1, {}}}, "
                      "{{op: conv, filters: 40, groups: 20, {}, mapping: {{y: {}, kernel_y: {}, "
                      "result: tiles}}}}, {{op: conv, filters: 7, kernel: 1}}",
                      kInTiles, window, band, rows)),
                  config, {.jitter = 1});
      EXPECT_EQ(result.layers[1].chain, "conv0") << window;
      EXPECT_EQ(result.layers[1].mapping.value().kernel_y, rows) << window;
    }
  }
}

TEST(Chains, AResultThatIsAnOutputStillReachesDram) {
  const Workload workload =
      document("outputs: [expand, project]\nlayers: [" + inverted_residual() + "]");
  EXPECT_EQ(checked(workload, on_a_plain_bus()).layers[0].figures.dram.write_bytes, 144 * 56 * 56);
}

TEST(Chains, TheReportedMappingsCanBePastedBack) {
  const Result chosen = timed(layers(inverted_residual()), pack2304());
  std::string pinned = inverted_residual("mapping: @");
  pinned.insert(pinned.size() - 1, ", mapping: @");
  for (const Entry& layer : chosen.layers) {
    const Mapping& m = layer.mapping.value();
    std::string keys =
        fmt::format("{{lanes: {}, keep: {}, result: {}", kLanesNames[static_cast<int>(m.lanes)],
                    kKeepNames[static_cast<int>(m.keep)], kResultNames[static_cast<int>(m.result)]);
    for (const MappingSize& size : kMappingSizes)
      keys += fmt::format(", {}: {}", size.key, m.*size.field);
    pinned.replace(pinned.find('@'), 1, keys + "}");
  }
  const Result again = timed(layers(pinned), pack2304());
  for (std::size_t i = 0; i < 3; ++i)
    EXPECT_TRUE(again.layers[i].mapping == chosen.layers[i].mapping);
  EXPECT_LE(again.total.cycles, chosen.total.cycles);
}

TEST(Chains, TilesThatCannotBeHadAreRefusedWithTheReason) {
  const Workload workload = layers(inverted_residual(kInTiles));
  EXPECT_TRUE(contains(refusal([&] { timed(workload, unfused(pack2304())); }),
                       "test.yaml:1:10: layer 'expand': the result cannot pass to the next layer "
                       "in tiles: fuse_layers is false"));
  EXPECT_TRUE(contains(refusal([&] { timed(workload, tiny()); }), "must fit the buffers together"));
  EXPECT_TRUE(
      contains(refusal([&] { timed(workload, pack2304({"buffers.double_buffered=false"})); }),
               "double_buffered is false"));
}

TEST(Chains, ARefusalOfTilesNamesTheLayerAtFault) {
  const auto conv = [](const char* name, const char* keys = kInTiles) {
    return fmt::format("{{name: {}, op: conv, filters: 8, kernel: 1, {}}}, ", name, keys);
  };
  const std::string a = conv("a", "input: {shape: [1,8,8,8]}, mapping: {result: tiles}");
  const std::string last = conv("last", "mapping: {}");
  const std::vector<std::tuple<std::string, const char*, const char*>> cases{
      {a + conv("b") + conv("c") + conv("d") + last, "d", "a chain has at most 4 layers"},
      {a + conv("b") + conv("c", "input: {shape: [1,8,8,8]}") + conv("d", "input: b"), "b",
       "only the next layer may read"},
      {a + "{op: softmax}", "a", "the next layer cannot take it"},
      {a + conv("b", "mapping: {result: chip}") + last, "a", "the next layer has result: chip"},
      {conv("a", "input: {shape: [1,8,8,8]}, mapping: {result: chip}") + conv("b") + last, "b",
       "the layer before has result: chip"},
      {conv("a", "input: {shape: [1,8,8,8]}, padding: 2, mapping: {result: tiles}") + last, "a",
       "it has a triangle, weights for each image, a wide input or sum, int4 weights, or rows that "
       "meet only padding"}};
  for (const auto& [network, layer, why] : cases) {
    const Workload workload = layers(network);
    const std::string error = refusal([&] { timed(workload, pack2304()); });
    EXPECT_TRUE(contains(error, fmt::format("layer '{}': the result cannot pass to the next layer "
                                            "in tiles: {}",
                                            layer, why)))
        << error;
  }
}

TEST(Chains, ASampleOfManyImagesStandsForAll) {
  const Workload workload = layers(
      "{op: conv, input: {shape: [400,8,16,16]}, filters: 32, kernel: 3, mapping: {result: "
      "tiles}}, "
      "{op: maxpool, kernel: 2}");
  const Config config = pack2304();
  const Plan plan = compile(workload, config);
  const Result sampled = run(plan, {.mode = RunOptions::Mode::timing_only, .most_effort = 100});
  const Result whole = run(plan, {.mode = RunOptions::Mode::timing_only});
  EXPECT_TRUE(sampled.layers[0].extrapolated && sampled.layers[1].extrapolated);
  EXPECT_NEAR(to_real(sampled.total.cycles) / to_real(whole.total.cycles), 1, 0.05);
}

TEST(GainAndBias, AreOneCommandWithTheirActivation) {
  const Workload workload = layers(
      "{name: gain, op: mul, input: [{shape: [1,64,32,32]}, {shape: [64,1,1]}]}, "
      "{name: bias, op: add, input: [gain, {shape: [64,1,1]}], activation: silu}");
  const Result fused = checked(workload, on_a_plain_bus());
  constexpr Bytes kElements = Bytes{64} * 32 * 32;
  EXPECT_TRUE(fused.layers[1].fused);
  EXPECT_EQ(fused.total.dram.write_bytes, kElements);
  const Result apart = checked(workload, unfused(on_a_plain_bus()));
  constexpr auto kVector = static_cast<int>(Busy::vector);
  EXPECT_LT(fused.total.busy[kVector], apart.total.busy[kVector]);
  EXPECT_TRUE(fused.outputs == apart.outputs);
}

TEST(GainAndBias, TakeTheirOperandsInEitherOrder) {
  const Workload workload = layers(
      "{name: gain, op: mul, input: [{shape: [64,1,1], scale: 0.01}, {shape: [1,64,32,32]}]}, "
      "{name: bias, op: add, input: [{shape: [64,1,1], scale: 0.3}, gain]}");
  const Result fused = checked(workload, on_a_plain_bus());
  EXPECT_TRUE(fused.layers[1].fused);
  EXPECT_TRUE(fused.outputs == checked(workload, unfused(pack2304())).outputs);
}

TEST(Concatenation, IsWrittenInPlaceWithOrWithoutAChangeOfScale) {
  for (const char* scale : {"0.5", "0.25"}) {
    const Workload workload = layers(fmt::format(
        "{{name: a, op: conv, input: {{shape: [2,8,20,20]}}, filters: 12, kernel: 1, output: "
        "{{scale: 0.5}}}}, "
        "{{name: b, op: conv, input: {{shape: [2,8,20,20]}}, filters: 16, kernel: 1, output: "
        "{{scale: {}}}}}, {{op: concat, input: [a, b], axis: 1}}",
        scale));
    const Result joined = checked(workload, on_a_plain_bus());
    EXPECT_EQ(joined.layers[2].figures.cycles, 0);
    EXPECT_EQ(joined.total.dram.write_bytes, 2 * 28 * 20 * 20);
    EXPECT_TRUE(joined.outputs == checked(workload, unfused(pack2304())).outputs);
  }
}

TEST(Overlap, ALayerBeginsWhileTheOneBeforeIsStillStored) {
  const std::string layer =
      "{op: conv, input: {shape: [1,32,16,16]}, filters: 32, kernel: 3, padding: 1, mapping: {y: "
      "16, x: 16, z: 32, w: 32}}";
  const Workload workload = layers(layer + ", " + layer);
  constexpr Cycles kOneStore = 32 * 16 * 16 / 32;
  EXPECT_LE(checked(workload, on_a_plain_bus()).total.cycles,
            checked(workload, unfused(on_a_plain_bus())).total.cycles - kOneStore);
}

TEST(Branches, ThatLeaveEnginesIdleRunSideBySide) {
  const std::string layer =
      "{op: conv, input: {shape: [1,64,28,28]}, filters: 64, kernel: 3, mapping: "
      "{position_engines: 1, filter_engines: 1}}";
  const Config config = pack2304({"engines=2"});
  const Cycles one = timed(layers(layer), config).total.cycles;
  EXPECT_LT(checked(layers(layer + ", " + layer), config).total.cycles, one * 6 / 5);
}

TEST(Bounds, CountATensorOnceWhoeverReadsIt) {
  const Result result =
      checked(layers("{name: a, op: gelu, input: {shape: [64,64]}}, {op: gelu, input: a}, "
                     "{op: matmul, input: [a, a]}"),
              on_a_plain_bus());
  // The input, `a` each way, and two outputs.
  EXPECT_EQ(result.total.compulsory_bytes, 5 * 64 * 64);
}

// Most links are pinned to tiles, since the mapper would seldom fuse layers this small.
std::string random_chain(RandomCases& random) {
  const auto tiles = [&] { return random.chance(85) ? kInTiles : "mapping: {}"; };
  const auto activation = [&] {
    return random.pick({"none", "relu", "silu", "gelu", "hardswish"});
  };
  if (random.chance(20)) {
    const Shape sizes{random.between(1, 300), random.between(1, 40), random.between(2, 70)};
    std::string network =
        fmt::format("{{op: linear, input: {{shape: [{}, {}]}}, features: {}, bias: true, {}}}",
                    sizes[0], sizes[1], sizes[2], tiles());
    if (random.chance(60))
      network += fmt::format(", {{op: {}}}", random.pick({"layernorm", "rmsnorm"}));
    return network + ", {op: linear, features: 9}";
  }

  Index channels = random.between(1, 20);
  const Shape map{random.pick<Index>({1, 1, 3}), random.between(3, 40), random.between(3, 24)};
  const auto tensor = [&](Index count) {
    return fmt::format("{{shape: [{}, {}, {}, {}]}}", map[0], count, map[1], map[2]);
  };
  std::vector<std::string> all{fmt::format(
      "{{name: first, op: conv, input: {}, filters: {}, kernel: 1}}", tensor(3), channels)};
  std::string input = "first";
  if (random.chance(40)) {
    const Index more = random.between(1, 70);
    all.push_back(
        fmt::format("{{name: joined, op: concat, input: [{}, first], axis: 1}}", tensor(more)));
    channels += more;
    input = "joined";
  }
  if (random.chance(40)) {
    all.push_back(fmt::format(
        "{{name: gain, op: mul, input: [{0}, {{shape: [{1},1,1]}}]}}, {{op: add, input: [gain, "
        "{{shape: [1,{1},1,1]}}], activation: {2}}}",
        input, channels, activation()));
  }
  for (Index left = random.between(2, 3); left > 0; --left) {
    const std::string mapping = left > 1 ? tiles() : "mapping: {}";
    const Shape window{random.pick<Index>({1, 2, 3, 3, 5}), random.pick<Index>({1, 1, 1, 2, 3}),
                       random.pick<Index>({1, 1, 2})};
    const std::string keys =
        fmt::format("kernel: {}, stride: {}, padding: same, {}", window[0], window[1], mapping);
    if (random.chance(25)) {
      all.push_back(fmt::format("{{op: {}, {}}}", random.pick({"maxpool", "avgpool"}), keys));
      continue;
    }
    const Index groups = random.chance(35) ? channels : 1;
    channels = groups > 1 ? groups * random.pick({1, 1, 2}) : random.between(1, 70);
    all.push_back(fmt::format(
        "{{op: conv, filters: {}, groups: {}, dilation: {}, bias: true, activation: {}, {}}}",
        channels, groups, window[2], activation(), keys));
  }
  return fmt::format("{}", fmt::join(all, ", "));
}

class RandomChains : public testing::TestWithParam<int> {};

// PACKSIM_SEEDS raises the number of seeds in each shard.
TEST_P(RandomChains, EqualTheGoldenModelOnAnyHardwareAndUnderAnyDelays) {
  const char* wanted = std::getenv("PACKSIM_SEEDS");
  const int seeds = wanted != nullptr ? std::stoi(wanted) : 30;
  int chains = 0;
  for (int i = 0; i < seeds && !HasFailure(); ++i) {
    const int seed = GetParam() * 1000000 + i;
    RandomCases random(seed);
    const std::string network = random_chain(random);
    Settings settings = random.memory_system(random.geometry());
    settings.insert(settings.end(), {"fuse_layers=true", "buffers.double_buffered=true"});
    for (const char* buffer : kBufferNames) {
      if (random.chance(80))
        settings.push_back(fmt::format("buffers.{}_kib={}", buffer, random.pick({13, 32, 128})));
    }
    SCOPED_TRACE(fmt::format("seed {}\nlayers: [{}]\n--set '{}'", seed, network,
                             fmt::join(settings, "' --set '")));
    const Workload workload = layers(network);
    try {
      const Config config = pack2304(settings);
      const Plan plan = compile(workload, config);
      const Result plain = run(plan);
      const Result delayed = run(plan, {.jitter = seed + 1ULL});
      EXPECT_FALSE(plain.failed()) << describe_mismatch(plain);
      EXPECT_FALSE(delayed.failed()) << describe_mismatch(delayed);
      expect_consistent(plain);
      EXPECT_TRUE(run(plan, {.mode = RunOptions::Mode::timing_only}).total == plain.total);
      if (std::ranges::any_of(plain.layers, [](const Entry& e) { return !e.chain.empty(); }))
        ++chains;
    } catch (const InputError& error) {
      const std::string why = error.what();
      EXPECT_TRUE(contains(why, "in tiles") || contains(why, "but a bank has")) << why;
    }
  }
  EXPECT_GE(chains, seeds / 2);
}

INSTANTIATE_TEST_SUITE_P(First, RandomChains, testing::Values(0));
INSTANTIATE_TEST_SUITE_P(More, RandomChains, testing::Range(1, 6));

}  // namespace
}  // namespace packsim
