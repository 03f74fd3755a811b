// What a result says of each layer, beyond its figures.
#include "sim/run/saturation.h"
#include "tests/support/runs.h"

namespace packsim {
namespace {

TEST(Saturated, CountsBothEndsButNotTheZeroPoint) {
  for (const auto& [tensor, ends] : {std::pair{"type: int8", 3},
                                     {"type: int8, zero_point: -128", 2},
                                     {"type: uint8, zero_point: 0", 2},
                                     {"type: uint8, zero_point: 255", 1}}) {
    const Workload workload =
        layers(fmt::format("{{op: flatten, input: {{shape: [1, 300], {}}}}}", tensor));
    const Type type = workload.output(workload.layers[0]).quantization.type;
    Tensor results({1, 300}, type);
    for (Index i = 0; i < 300; ++i)
      results.set(i, std::array{lowest(type), highest(type), highest(type), 1, 126}[i % 5]);
    Saturation saturation(workload);
    saturation.measure(workload.layers[0], results);
    Result result{.layers = {{}}};
    saturation.add_to(result);
    EXPECT_EQ(result.layers[0].saturated, ends / 5.0) << tensor;
  }
}

TEST(Saturated, IsKnownOfEvery8BitLayerInEveryRunWithValues) {
  const Workload workload = layers(
      "{op: linear, input: {shape: [4, 8], range: [9, 99]}, features: 8, weights: {range: [9, 99], "
      "scale: 1}, output: {scale: 0.001}, mapping: {result: chip}},"
      "{op: linear, features: 8, output: {type: int32}}");
  const Config config = tiny();
  for (const RunOptions::Mode mode : {RunOptions::Mode::check, RunOptions::Mode::no_check}) {
    const Result result = run(compile(workload, config), {.mode = mode});
    EXPECT_EQ(result.layers[0].saturated, 1.0);
    EXPECT_FALSE(result.layers[1].saturated);
  }
  EXPECT_FALSE(timed(workload, config).layers[0].saturated);
}

TEST(StepsOfOneName, AreSummedIntoOneEntry) {
  Workload workload =
      layers("{op: encoder, lengths: [5], hidden: 8, heads: 1, ffn: 16, repeat: 3}");
  const Result apart = timed(workload, tiny());
  for (Step& step : workload.steps) step.name.erase(0, step.name.find('/') + 1);
  const Result summed = timed(workload, tiny());
  EXPECT_TRUE(summed.total == apart.total);
  const std::vector<Entry>& steps = summed.layers[0].steps;
  EXPECT_EQ(apart.layers[0].steps.size(), 1 + 3 * (steps.size() - 1));
  EXPECT_EQ(std::tuple(steps[1].name, steps[1].figures.macs), std::tuple("q", 3 * 5 * 8 * 8));
}

TEST(StepsOfOneName, AreExtrapolatedIfOneOfThemIs) {
  Workload workload = layers(
      "{op: linear, input: {shape: [8, 8]}, features: 8},"
      "{op: linear, input: {shape: [8, 8]}, features: 8},"
      "{op: linear, input: {shape: [150000, 40]}, features: 70}");
  workload.layers.resize(1);
  workload.layers[0].end_step = 3;
  workload.steps[0].name = "small";
  workload.steps[1].name = workload.steps[2].name = "mixed";
  const Config config =
      pack2304({"buffers.input_kib=8", "buffers.weight_kib=8", "buffers.accumulator_kib=8"});
  const Result result =
      run(Plan(workload, config), {.mode = RunOptions::Mode::timing_only, .most_effort = 1000});
  const Entry& layer = result.layers[0];
  ASSERT_EQ(layer.steps.size(), 2U);
  EXPECT_EQ(
      std::tuple(layer.extrapolated, layer.steps[0].extrapolated, layer.steps[1].extrapolated),
      std::tuple(true, false, true));
  EXPECT_FALSE(layer.steps[1].mapping);
}

}  // namespace
}  // namespace packsim
