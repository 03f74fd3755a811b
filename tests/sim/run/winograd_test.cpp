#include <fmt/ranges.h>
#include "tests/support/extremes.h"
#include "tests/support/random_cases.h"
#include "tests/support/runs.h"

namespace packsim {
namespace {

Config pack576w(const Settings& settings = {}) { return load_config("pack576w", settings); }

Workload conv(const std::string& shape, const std::string& keys) {
  return layers("{name: y, op: conv, input: {shape: " + shape + "}, " + keys + "}");
}

TEST(Winograd, APackOperationIssuesIn4CyclesOn576UnitsAndIn16Directly) {
  for (const auto& [algorithm, cycles] : {std::pair{"winograd", 4}, {"direct", 16}}) {
    const Result result =
        checked(conv("[1,8,6,6]", std::string("filters: 8, kernel: 3, algorithm: ") + algorithm),
                pack576w({"dram.model=ideal"}));
    EXPECT_EQ(result.config.mac_units(), 576);
    EXPECT_EQ(result.total.breakdown[Cause::compute], cycles);
    EXPECT_EQ(result.total.packs, 1);
    EXPECT_EQ(result.total.multiplies, 576 * cycles);
  }
}

TEST(Winograd, AQuarterOfTheUnitsKeepUpOnALarge3x3Layer) {
  const Workload workload = conv("[1,256,56,56]", "filters: 256, kernel: 3, padding: 1");
  const Result small = timed(workload, pack576w({"dram.model=ideal"}));
  const Result large = timed(workload, pack2304({"dram.model=ideal"}));
  std::cout << small.total.cycles << " against " << large.total.cycles << '\n';
  EXPECT_LE(small.total.cycles, large.total.cycles * 11 / 10);
}

TEST(Winograd, EqualsDirectOnRandomLayersAndGeometries) {
  for (int seed = 0; seed < 100 && !HasFailure(); ++seed) {
    RandomCases random(seed);
    Settings engine = random.geometry();
    engine.push_back(fmt::format(
        "engine={{kind: pack, winograd: true, tile: [{0}, {0}], weight_transform: {1}}}",
        seed % 2 == 0 ? 4 : 2, seed % 4 < 2 ? "on_chip" : "ahead"));
    const std::string layer = random.winograd_layer();
    const Settings settings = random.memory_system(engine);
    SCOPED_TRACE(fmt::format("seed {}\nlayers: [{}]\n--set '{}'", seed, layer,
                             fmt::join(settings, "' --set '")));
    EXPECT_EQ(checked(layers(layer), pack2304(settings), {.jitter = seed + 1ULL})
                  .layers[0]
                  .mapping.value()
                  .algorithm,
              Mapping::Algorithm::winograd);
  }
}

TEST(Winograd, EqualsDirectOnExtremeValuesOver4096Channels) {
  const Folder folder;
  const std::vector<std::string> all = extreme_winograd_layers(folder);
  for (const char* setting :
       {"engine.tile=[4,4]", "engine.tile=[2,2]", "engine.weight_transform=ahead"}) {
    for (const std::string& layer : all) checked(layers(layer), pack576w({setting}));
    EXPECT_EQ(elements(checked(layers(all[0]), pack576w({setting})).outputs.at("y")),
              std::vector<int>(16, 603'979'776));
  }
}

TEST(Winograd, EdgeTilesCostWholeTiles) {
  const Result odd = checked(conv("[1,80,73,73]", "filters: 192, kernel: 3"), pack576w());
  EXPECT_EQ(odd.layers[0].shape, (Shape{1, 192, 71, 71}));
  EXPECT_EQ(odd.total.packs, 18 * 18 * 10 * 24);
}

TEST(Winograd, WeightsTransformedAheadAreEightTimesTheBytes) {
  const Workload workload =
      conv("[1,16,6,6]", "filters: 16, kernel: 3, algorithm: winograd, mapping: {y: 4, x: 4}");
  const auto weight_bytes = [&](const std::string& where) {
    return checked(workload, pack576w({"dram.model=fixed", "engine.weight_transform=" + where}))
        .total.buffers[Buffer::weight]
        .write_bytes;
  };
  EXPECT_EQ(weight_bytes("on_chip"), 16 * 16 * 9);
  EXPECT_EQ(weight_bytes("ahead"), 16 * 16 * 72);
}

TEST(Winograd, AutoTakesTheFasterAlgorithm) {
  const auto chosen = [](const std::string& shape, const Settings& settings) {
    return timed(conv(shape, "filters: 64, kernel: 3"), pack576w(settings))
        .layers[0]
        .mapping.value()
        .algorithm;
  };
  EXPECT_EQ(chosen("[1,64,30,30]", {}), Mapping::Algorithm::winograd);
  // One output cannot repay eight times the weights.
  EXPECT_EQ(chosen("[1,64,3,3]", {"engine.weight_transform=ahead"}), Mapping::Algorithm::direct);
}

TEST(Winograd, ForcedOnALayerThatItCannotDoIsRefusedAndAutoTakesNoCredit) {
  for (const auto& [keys, reason] : {std::pair{"kernel: 5", "its kernel is not 3x3"},
                                     {"kernel: 3, stride: 2", "its stride is not 1"},
                                     {"kernel: 3, dilation: 2", "its dilation is not 1"}}) {
    const std::string layer = std::string("filters: 8, ") + keys;
    EXPECT_TRUE(contains(
        refusal([&] { timed(conv("[1,8,12,12]", layer + ", algorithm: winograd"), pack576w()); }),
        reason));
    const Figures total = checked(conv("[1,8,12,12]", layer), pack576w()).total;
    EXPECT_EQ(total.multiplies, total.macs);
  }
  EXPECT_TRUE(contains(refusal([] {
                         timed(conv("[1,8,6,6]", "filters: 8, kernel: 3, algorithm: winograd"),
                               pack2304());
                       }),
                       "the engine has no Winograd"));
}

TEST(Winograd, Vgg16EqualsTheGoldenModel) {
  const Result result = checked(load_workload("vgg16"), pack576w());
  EXPECT_EQ(result.layers[1].mapping.value().algorithm, Mapping::Algorithm::winograd);
}

}  // namespace
}  // namespace packsim
