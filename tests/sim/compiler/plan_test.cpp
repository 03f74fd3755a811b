// What the compiler does between layers and between engines, and what a user can pin.
#include "tests/support/runs.h"

namespace packsim {
namespace {

Config fixed(Settings settings = {}) {
  settings.emplace_back("dram.model=fixed");
  return pack2304(settings);
}

std::string conv(const std::string& mapping, const std::string& name = "a") {
  return fmt::format(
      "{{name: {}, op: conv, input: {{shape: [1,32,16,16]}}, filters: 32, kernel: 3, padding: 1, "
      "mapping: {{{}}}}}",
      name, mapping);
}

constexpr Bytes kMap = Bytes{32} * 16 * 16;
constexpr Bytes kWeights = Bytes{32} * 32 * 9;

TEST(Fusion, AResidualAddTakesNoCyclesOfItsOwnAndItsInputNeverReachesDram) {
  const std::string add =
      ", {name: sum, op: add, input: [a, {shape: [1,32,16,16]}], activation: relu}";
  const Result fused = checked(layers(conv("") + add), fixed());
  EXPECT_TRUE(fused.layers[1].fused);
  EXPECT_EQ(fused.layers[1].figures.cycles, 0);
  EXPECT_EQ(fused.total.dram.write_bytes, kMap);

  const Result apart = checked(layers(conv("") + add + ", {op: gelu, input: a}"), fixed());
  EXPECT_FALSE(apart.layers[1].fused);
  EXPECT_TRUE(apart.outputs.at("a") == fused.outputs.at("a"));
  EXPECT_TRUE(apart.outputs.at("sum") == fused.outputs.at("sum"));
}

TEST(Retention, AResultThatFitsABankStaysOnChipUnlessPinnedToDram) {
  const std::string next = ", {name: b, op: conv, filters: 32, kernel: 3, padding: 1}";
  const Config slow = fixed({"dram.bytes_per_cycle=4"});
  const Result kept = checked(layers(conv("") + next), slow);
  const Result stored = checked(layers(conv("result: dram") + next), slow);
  EXPECT_EQ(kept.layers[0].figures.dram.write_bytes, 0);
  EXPECT_EQ(tensor_reads(kept.layers[1].figures), kWeights);
  EXPECT_EQ(stored.layers[0].figures.dram.write_bytes, kMap);
  EXPECT_LT(kept.total.cycles, stored.total.cycles);
  EXPECT_TRUE(kept.outputs == stored.outputs);
}

TEST(Prefetch, TheNextLayersOperandsLoadWhileThisOneWorks) {
  const std::string mapping = "y: 16, x: 16, z: 32, w: 32";
  const Result both =
      timed(layers(conv(mapping) + ", " + conv(mapping, "b")), fixed({"fuse_layers=false"}));
  EXPECT_LE(both.layers[1].figures.cycles, both.layers[0].figures.cycles - (kMap + kWeights) / 32);
}

TEST(Halos, AreFetchedAgainByEveryBlockThatNeedsThem) {
  const auto input_read = [](const std::string& blocks) {
    return tensor_reads(
               timed(layers(conv(blocks + ", z: 32, w: 32, kernel_y: 3, kernel_x: 3")), fixed())
                   .total) -
           kWeights;
  };
  EXPECT_EQ(input_read("y: 16, x: 16"), kMap);
  EXPECT_EQ(input_read("y: 8, x: 16"), 32 * 18 * 16);
  EXPECT_EQ(input_read("y: 8, x: 8"), 32 * 18 * 18);
}

TEST(Layouts, PlanarMapsCostMoreBurstsForTheSameBlocks) {
  const Workload workload = layers(
      "{op: conv, input: {shape: [1,32,64,64]}, filters: 32, kernel: 1, mapping: {y: 16, x: 16, z: "
      "32, w: 32}}");
  // A row of a block is 16 bytes of a 64-byte burst.
  EXPECT_EQ(checked(workload, pack2304()).total.dram.write_bytes, 32 * 64 * 64);
  EXPECT_EQ(checked(workload, pack2304({"dram.layout=planar"})).total.dram.write_bytes,
            4 * 32 * 64 * 64);
}

TEST(Engines, FetchWhatTheyShareOnce) {
  const Result split = checked(layers(conv("y: 8, x: 16, z: 16, w: 32, kernel_y: 3, kernel_x: "
                                           "3, position_engines: 2, filter_engines: 2")),
                               fixed({"engines=4"}));
  EXPECT_EQ(tensor_reads(split.total), kWeights + Bytes{32} * 18 * 16);
  EXPECT_EQ(split.total.buffers[Buffer::weight].write_bytes, 2 * kWeights);
}

TEST(Engines, MoreOfThemThanWorkGiveTheSameValues) {
  const Workload workload =
      layers("{name: y, op: matmul, input: [{shape: [4,4]}, {shape: [4,4]}]}");
  const Result usual = checked(workload, pack2304());
  for (const char* setting : {"engines=64", "engine={array: [2,2], taps: 1, lanes: 1}",
                              "engine={array: [1,1], taps: 1, lanes: 1}"}) {
    EXPECT_TRUE(checked(workload, pack2304({setting})).outputs == usual.outputs) << setting;
  }
}

TEST(Pins, OneThatCannotBeHadIsRefusedWithTheReason) {
  for (const auto& [mapping, message] :
       {std::pair{"y: 16, x: 16, z: 32",
                  "test.yaml:1:10: layer 'a': the mapping needs 40960 bytes of the accumulator "
                  "buffer, but a bank has 8192"},
        {"z: 32, w: 32, kernel_y: 3, kernel_x: 3",
         "needs 9216 bytes of the weight buffer, but a bank has 8192"},
        {"position_engines: 2", "needs 2 engines, but the config has 1"},
        {"result: chip", "the result cannot stay on chip: the next layer is no product"}}) {
    const Workload workload = layers(conv(mapping));
    EXPECT_TRUE(contains(refusal([&] { timed(workload, tiny()); }), message));
  }
}

TEST(Pins, AnyOneAloneIsHonouredAndTheRestIsChosen) {
  for (const MappingSize& size : kMappingSizes) {
    const Workload workload =
        layers(fmt::format("{{op: conv, input: {{shape: [3,12,9,9]}}, groups: 4, filters: 12, "
                           "kernel: 3, mapping: {{{}: 2}}}}",
                           size.key));
    EXPECT_EQ(checked(workload, tiny({"engines=2"})).layers[0].mapping.value().*size.field, 2)
        << size.key;
  }
}

TEST(Blocking, AnyLayerFitsTheSmallestLegalBuffers) {
  const Config smallest = tiny({"buffers={input_kib: 1, weight_kib: 1, accumulator_kib: 1}"});
  for (const char* layer :
       {"op: conv, input: {shape: [1,3,63,63]}, filters: 2, kernel: 31, dilation: 2",
        "op: conv, input: {shape: [1,2,5,5]}, filters: 2, kernel: 3, dilation: 900, padding: 900",
        "op: avgpool, input: {shape: [1,5,90,90]}, kernel: global",
        "op: softmax, input: {shape: [3,5003]}",
        "op: layernorm, input: {shape: [3,5003]}, bias: true",
        "op: encoder, lengths: [53, 3], hidden: 140, heads: 1, ffn: 7"}) {
    const Workload workload = layers(fmt::format("{{{}}}", layer));
    EXPECT_TRUE(checked(workload, smallest).outputs == checked(workload, pack2304()).outputs)
        << layer;
  }
}

}  // namespace
}  // namespace packsim
