#include "sim/run/energy.h"

#include "tests/support/runs.h"

namespace packsim {
namespace {

double part(const Shares& shares, std::string_view name) {
  return std::ranges::find(shares, name, [](const Share& s) { return std::string_view(s.part); })
      ->value;
}

// One pack operation: 288 inputs and 576 weights in, and 128 results out. It is 4 steps of 144
// input bytes, and 8 weight beats. Each sum is written, and read to give a result, which is read in
// turn.
TEST(Energy, OfOnePackOperationIsWhatItsEventsCostByHand) {
  const Config config = pack2304({"dram.model=fixed",
                                  "buffers={input_kib: 64, weight_kib: 16, accumulator_kib: 2048}",
                                  "dma.staging_kib=8"});
  const Figures total =
      timed(layers("{op: conv, input: {shape: [1,8,6,6]}, filters: 8, kernel: 3, mapping: {y: 4, "
                   "x: 4, w: 8, z: 8, kernel_y: 3, lanes: positions}}"),
            config)
          .total;
  const Logic logic(config);
  const double gate = (0.2 + 0.1) / logic.cell;
  const double bytes = 288 + 576 + 128;
  const std::map<std::string, double> by_hand{
      {"macs", 9216 * (0.2 + 0.1) + 4 * gate * logic.edges},
      {"transforms", 0},
      {"gather", gate * (4 * logic.input_gather + 8 * logic.weight_gather)},
      {"input_buffer", (288 + 4 * 144) * (20.0 / 8 + gate * logic.port_byte[Buffer::input])},
      {"weight_buffer", 2 * 576 * (10.0 / 8 + gate * logic.port_byte[Buffer::weight])},
      {"accumulator_buffer",
       2 * (512 + 128) * (100.0 / 8 + gate * logic.port_byte[Buffer::accumulator])},
      {"transposer", bytes * (2 * 10.0 / 8 + 2 * 5.0 / 8 + gate * logic.transposer_byte)},
      {"vector", 128 * (3.1 + 0.1)},
      {"dram", bytes * 1300 / 8},
      {"leakage", leakage_watts(config) * static_cast<double>(total.cycles) * 1000}};
  const Shares found = energy_pj(total, config);
  ASSERT_EQ(found.size(), by_hand.size());
  for (const auto& [name, value] : found) EXPECT_NEAR(value, by_hand.at(name), 1e-6) << name;
}

TEST(Energy, OfTheLayersAddsUpToTheTotal) {
  const Result result = timed(load_workload("resnet18"), load_config("pack576w"));
  double sum = 0;
  for (const Entry& layer : result.layers) sum += sum_of(energy_pj(layer.figures, result.config));
  EXPECT_NEAR(sum / sum_of(energy_pj(result.total, result.config)), 1, 1e-12);
  EXPECT_GT(part(energy_pj(result.total, result.config), "transforms"), 0);
}

TEST(Area, AWinogradCellAndAWiderPortCostMore) {
  EXPECT_GT(part(area_mm2(load_config("pack576w")), "macs"),
            2 * part(area_mm2(pack2304({"engine.lanes=1"})), "macs"));
  EXPECT_GT(part(area_mm2(pack2304({"ports.input_bytes=288"})), "input_buffer"),
            part(area_mm2(pack2304()), "input_buffer"));
  EXPECT_DOUBLE_EQ(sum_of(area_mm2(load_config("pack9216"))), 4 * sum_of(area_mm2(pack2304())));
}

}  // namespace
}  // namespace packsim
