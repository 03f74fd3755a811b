#include <numeric>

#include "models/operand/values.h"
#include "models/workload/count.h"
#include "models/workload/lengths.h"
#include "models/workload/selection.h"
#include "tests/support/runs.h"

namespace packsim {
namespace {

Shape last_shape(const Workload& w) { return w.output(w.layers.back()).shape; }

Count total(const Workload& workload) {
  Count sum;
  for (const Layer& layer : workload.layers) sum += count(workload, layer);
  return sum;
}

TEST(Counts, ShapesAndMacsOfLayersThatOtherToolsGotWrong) {
  struct Case {
    const char* layer;
    Shape shape;
    Macs macs;
  };
  for (const Case& c : std::initializer_list<Case>{
           {"op: conv, input: {shape: [1,3,224,224]}, kernel: 11, stride: 4, filters: 96",
            {1, 96, 54, 54},
            101'616'768},
           {"op: conv, input: {shape: [1,32,67,4]}, kernel: 1, filters: 48, stride: [3,1], "
            "padding: [0,1,0,0]",
            {1, 48, 23, 5},
            176'640},
           {"op: conv, input: {shape: [1,2,4,4]}, kernel: 3, groups: 2, filters: 2",
            {1, 2, 2, 2},
            72},
           {"op: conv, input: {shape: [1,2048,7,7]}, kernel: 3, padding: 1, filters: 2048",
            {1, 2048, 7, 7},
            1'849'688'064},
           {"op: conv, input: {shape: [1,32,1080,1920]}, kernel: 3, filters: 8",
            {1, 8, 1078, 1918},
            4'763'759'616},
           {"op: conv, input: {shape: [1,1,22,27]}, kernel: 3, dilation: 2, padding: same, "
            "filters: 1",
            {1, 1, 22, 27},
            5346},
           {"op: matmul, input: [{shape: [1,768]}, {shape: [768,256]}]", {1, 256}, 196'608},
           {"op: matmul, input: [{shape: [1,12,256,64]}, {shape: [1,12,64,256]}]",
            {1, 12, 256, 256},
            50'331'648},
           {"op: matmul, input: [{shape: [5]}, {shape: [3,5,2]}]", {3, 2}, 30},
           {"op: matmul, input: [{shape: [3,1,4,5]}, {shape: [5]}]", {3, 1, 4}, 60},
           {"op: encoder, lengths: [0,1,0,1], hidden: 64, heads: 2, ffn: 128", {2, 64}, 65'792},
           {"op: encoder, lengths: [3,2,5], hidden: 64, heads: 2, ffn: 128", {10, 64}, 332'544},
           {"op: maxpool, input: {shape: [1,1,6,6]}, kernel: 3, stride: 2, ceil: true",
            {1, 1, 3, 3},
            0},
           {"op: maxpool, input: {shape: [1,1,5,5]}, kernel: 2, stride: 2, padding: 1, ceil: true",
            {1, 1, 3, 3},
            0},
           {"op: reshape, input: {shape: [2,3,4]}, shape: [0,-1]", {2, 12}, 0},
           {"op: flatten, input: {shape: [2,3,4]}, axis: 0", {1, 24}, 0},
           {"op: transpose, input: {shape: [2,3,4]}", {4, 3, 2}, 0},
       }) {
    const Workload workload = layers(fmt::format("{{{}}}", c.layer));
    EXPECT_EQ(last_shape(workload), c.shape) << c.layer;
    EXPECT_EQ(total(workload).macs, c.macs) << c.layer;
  }
}

TEST(Counts, AnEncodersBytesAreThoseThatEnterAndLeaveIt) {
  const Count size =
      total(layers("{op: encoder, lengths: [3,2,5], hidden: 64, heads: 2, ffn: 128}"));
  EXPECT_EQ(size.padded_macs, 501'120);
  EXPECT_EQ(size.input_bytes, 640);
  EXPECT_EQ(size.output_bytes, 640);
  EXPECT_EQ(size.weight_bytes, 4 * 64 * 64 + 2 * 64 * 128 + 2 * 64);
}

TEST(GeneratedValues, ALargerBatchBeginsWithTheSmallerAndHasItsScales) {
  const Workload one = load_workload("resnet18");
  const Workload three = load_workload("resnet18", {"batch=3"});
  ASSERT_EQ(one.operands.size(), three.operands.size());
  for (std::size_t id = 0; id < one.operands.size(); ++id) {
    EXPECT_EQ(one.operands[id].quantization, three.operands[id].quantization)
        << one.operands[id].name;
  }
  const auto first = values_of(one.operands[0]);
  EXPECT_TRUE(std::equal(first->data(), first->data() + first->size(),
                         values_of(three.operands[0])->data()));
}

TEST(GeneratedValues, DependOnTheSeedAndTheLayersName) {
  const auto input = [](const std::string& seed, const std::string& name) {
    return *values_of(document("seed: " + seed +
                               "\nlayers: [{op: gelu, input: {shape: [50]}, name: " + name + "}]")
                          .operands[0]);
  };
  EXPECT_TRUE(input("1", "a") == input("1", "a"));
  EXPECT_FALSE(input("1", "a") == input("2", "a"));
  EXPECT_FALSE(input("1", "a") == input("1", "b"));
}

TEST(GeneratedValues, TheStreamIsSplitMix64) {
  // Its published first output for the seed 0.
  EXPECT_EQ(RandomStream(0).word(0), 0xe220a8397b1dcdafULL);
}

TEST(Lengths, DrawnOnesKeepTheDataSetsRangeAndMean) {
  for (const DataSet& set : kDataSets) {
    const std::vector<Index> lengths = draw_lengths(set.lengths, 20000, 0, RandomStream(1));
    EXPECT_GE(*std::min_element(lengths.begin(), lengths.end()), set.lengths.min) << set.name;
    EXPECT_LE(*std::max_element(lengths.begin(), lengths.end()), set.lengths.max) << set.name;
    EXPECT_NEAR(std::accumulate(lengths.begin(), lengths.end(), 0.0) / 20000, set.lengths.mean,
                0.01 * set.lengths.mean)
        << set.name;
    EXPECT_EQ(draw_lengths(set.lengths, 1, 7, RandomStream(1))[0], lengths[7]);
  }
}

TEST(Selection, ALayerAloneRunsOnAGeneratedInputOfTheSameShapeAndScale) {
  const Workload all = load_workload("resnet18");
  const Workload part = select_layers(all, {4, 3});
  ASSERT_EQ(part.layers.size(), 2U);
  EXPECT_EQ(part.layers[0].name, "layer1.0.conv2");
  EXPECT_FALSE(part.input(part.steps[0]).computed());
  EXPECT_TRUE(part.input(part.steps[1]).computed());
  EXPECT_EQ(part.output(part.layers[1]).quantization, all.output(all.layers[4]).quantization);
  EXPECT_EQ(checked(part, pack2304()).total.macs, 115'605'504);
}

TEST(GeneratedGains, KeepToTheRangeThatIsGiven) {
  const Workload workload =
      layers("{op: layernorm, input: {shape: [2, 50]}, weights: {range: [1, 2]}}");
  const auto [low, high] = std::ranges::minmax(
      elements(*values_of(workload.operands[workload.steps[0].weights.value()])));
  EXPECT_EQ(low, 1);
  EXPECT_EQ(high, 2);
}

}  // namespace
}  // namespace packsim
