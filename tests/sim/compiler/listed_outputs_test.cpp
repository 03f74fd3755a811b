#include "tests/support/runs.h"

namespace packsim {
namespace {

Result with_outputs(const std::string& outputs, const std::string& more_layers) {
  return checked(document(fmt::format("outputs: {}\nlayers:\n- {}\n- {}", outputs,
                                      "{name: a, op: conv, input: {shape: [1, 8, 8, 8]}, filters: "
                                      "8, kernel: 1, mapping: {result: chip}}",
                                      more_layers)),
                 pack2304({"dram.model=ideal"}));
}

TEST(ListedOutputs, ReachDramThoughTheNextLayerTakesThemOnChip) {
  const std::string next = "{name: b, op: conv, filters: 8, kernel: 1}";
  EXPECT_EQ(with_outputs("[b]", next).layers[0].figures.dram.write_bytes, 0);
  for (const Entry& layer : with_outputs("[a, b]", next).layers)
    EXPECT_EQ(layer.figures.dram.write_bytes, 512) << layer.name;
}

TEST(ListedOutputs, AreNotFusedAway) {
  const std::string rest =
      "{name: b, op: conv, filters: 8, kernel: 1}\n- {name: sum, op: add, input: [a, b]}\n"
      "- {name: flat, op: flatten}";
  const Result fused = with_outputs("[sum, flat]", rest);
  EXPECT_TRUE(fused.layers[2].fused);
  EXPECT_EQ(fused.total.dram.write_bytes, 2 * 512);
  const Result apart = with_outputs("[b, flat]", rest);
  EXPECT_FALSE(apart.layers[2].fused);
  EXPECT_EQ(apart.total.dram.write_bytes, 3 * 512);
}

TEST(ListedOutputs, CostNothingIfTheyAreTheDefault) {
  const std::string padded =
      "layers: [{name: a, op: attention, lengths: [3, 5], heads: 1, hidden: 8, batching: padded}]";
  EXPECT_TRUE(timed(document(padded + "\noutputs: [a]"), tiny()).total ==
              timed(document(padded), tiny()).total);
}

}  // namespace
}  // namespace packsim
