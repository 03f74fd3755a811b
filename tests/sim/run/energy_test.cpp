#include "sim/run/energy.h"

#include <cmath>

#include "sim/arch/clock_limit.h"
#include "sim/arch/dram_prices.h"
#include "sim/arch/logic.h"
#include "sim/arch/sram.h"
#include "tests/support/folder.h"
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
  // The clock is the fastest at the nominal supply.
  const Config config = pack2304({"dram={model: fixed, queue_depth: 96}", "clock_mhz=887",
                                  "buffers={input_kib: 64, weight_kib: 16, accumulator_kib: 2048}",
                                  "dma.staging_kib=8"});
  const Figures total =
      timed(layers("{op: conv, input: {shape: [1,8,6,6]}, filters: 8, kernel: 3, mapping: {y: 4, "
                   "x: 4, w: 8, z: 8, kernel_y: 3, lanes: positions}}"),
            config)
          .total;
  const Logic logic = logic_of(config);
  const double gate = (0.2 + 0.1) / logic.arrays.cell;
  const double bytes = 288 + 576 + 128;
  const double picoseconds = to_real(total.cycles) * 1e6 / 887;
  const double two_ports = std::sqrt(1.75);
  const auto& [inputs, weights, sums] = logic.operands.values;
  const auto switched = [&](Buffer buffer) {
    return gate * logic.switches[buffer] / to_real(config.macros(buffer).row());
  };
  const std::map<std::string, double> by_hand{
      {"macs", 9216 * (0.2 + 0.1) + 4 * gate * logic.arrays.edges},
      {"transforms", 0},
      {"gather", gate * (4 * (logic.control + inputs.gather + sums.gather) + 8 * weights.gather)},
      {"crossbars", gate * (4 * (inputs.crossbars + sums.crossbars) + 8 * weights.crossbars +
                            bytes * logic.transposer.crossed + 128 * logic.requantiser.crossed)},
      {"input_buffer", (288 + 4 * 144) * (20.0 / 8 + switched(Buffer::input))},
      {"weight_buffer", 2 * 576 * (10.0 / 8 + switched(Buffer::weight))},
      {"accumulator_buffer",
       2 * (512 + 128) * (two_ports * 100.0 / 8 + switched(Buffer::accumulator))},
      // Staging has banks of 8 KiB, and the transposer of 4.
      {"transposer", bytes * (2 * two_ports * 10.0 / 8 + 2 * 10.0 / std::sqrt(2) / 8 +
                              gate * logic.transposer.own / 64)},
      {"vector", 128 * (3.1 + 0.1)},
      {"shared_buffer", 0},
      // The controller's queues have 8 KiB each way.
      {"dram",
       (bytes + to_real(total.dram.command_bytes)) * (1300.0 / 8 + 2 * two_ports * 10.0 / 8)},
      // 32 bytes a cycle take so many channels of DDR4.
      {"dram_idle", 32 * 0.887 / 25.6 * 0.584 * picoseconds},
      {"leakage", leakage_watts(config) * picoseconds}};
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

TEST(Area, AWinogradCellAndMoreEnginesCostMore) {
  EXPECT_GT(part(area_mm2(load_config("pack576w")), "macs"),
            2 * part(area_mm2(pack2304({"engine.lanes=1"})), "macs"));
  const Shares one = area_mm2(pack2304());
  EXPECT_NEAR(sum_of(area_mm2(load_config("pack9216"))),
              4 * sum_of(one) - 3 * part(one, "dram_channels"), 1e-9);
}

TEST(Area, MoreMacrosCostPeripheryAndCrossbars) {
  const Shares few = area_mm2(pack2304({"buffers.input_macros=4"}));
  const Shares many = area_mm2(pack2304({"buffers.input_macros=64"}));
  EXPECT_GT(part(many, "input_buffer"), part(few, "input_buffer"));
  EXPECT_GT(part(many, "crossbars"), part(few, "crossbars"));
}

// Two banks of 128 KiB. Each has two sections of 16 macros of 32 bytes, with 32 rows of periphery.
TEST(Area, TheAccumulatorsPayForTwoPorts) {
  const Config config = pack2304();
  EXPECT_DOUBLE_EQ(buffer_sram(config, Buffer::accumulator).size(config.technology),
                   1.75 * 8 * 2 * (128 * 1024 + 2 * 16 * 32 * 32));
}

TEST(Area, IdealMemoryIsNoCheaperThanMacros) {
  EXPECT_EQ(sum_of(area_mm2(pack2304({"buffers.sram=ideal"}))), sum_of(area_mm2(pack2304())));
}

TEST(FastestClock, FollowsTheCellAndNotTheConfigsClock) {
  Config config = pack2304({"clock_mhz=200"});
  const double mhz = max_clock_mhz(config);
  EXPECT_EQ(mhz, max_clock_mhz(pack2304()));
  EXPECT_LT(mhz, 1000 / config.technology.cell_ns);
  EXPECT_GT(mhz, 1000 / config.technology.cell_ns / 1.15);
  EXPECT_LT(max_clock_mhz(load_config("pack576w")), mhz);
  config.technology.cell_ns /= 2;
  EXPECT_NEAR(max_clock_mhz(config), 2 * mhz, 1);
}

TEST(FastestClock, Is887MhzAt45NmAnd1178At7) {
  EXPECT_EQ(max_clock_mhz(pack2304()), 887);
  EXPECT_EQ(max_clock_mhz(pack2304({"technology=7nm"})), 1178);
}

TEST(FastestClock, OnlyAConfigWellAboveItGetsANote) {
  for (const char* name : {"pack2304", "pack576w", "matrix96", "tiny"})
    EXPECT_FALSE(clock_is_out_of_reach(load_config(name))) << name;
  const auto notes = [](const Settings& settings) {
    const LoadedWorkload loaded = session().load_workload({"article"});
    return session().compile(loaded, pack2304(settings)).run().notes;
  };
  EXPECT_TRUE(notes({"clock_mhz=1153"}).empty());
  EXPECT_TRUE(notes({"clock_mhz=1154", "technology=7nm"}).empty());
  EXPECT_TRUE(contains(notes({"clock_mhz=1154"}).at(0), "reaches 887 MHz, or 1153 with a raised"));
}

TEST(Supply, FollowsTheClockBetweenItsLowestAndItsHighest) {
  const auto volts = [](double mhz) {
    return supply_volts(pack2304({fmt::format("clock_mhz={}", mhz)}));
  };
  EXPECT_DOUBLE_EQ(volts(887), 1.1);
  EXPECT_DOUBLE_EQ(volts(0.75 * 887), 0.4 + 0.75 * 0.7);
  EXPECT_DOUBLE_EQ(volts(100), 0.8);
  EXPECT_DOUBLE_EQ(volts(5000), 0.4 + 1.3 * 0.7);
}

TEST(Supply, SwitchingCostsItsSquareButDramsBusHasItsOwn) {
  Counters counters;
  counters.issued_macs = 2304;
  counters.dram.read_bytes = 64;
  const Config low = pack2304({"clock_mhz=100"});
  const Config nominal = pack2304({"clock_mhz=887"});
  EXPECT_NEAR(part(energy_pj(counters, low), "macs") / part(energy_pj(counters, nominal), "macs"),
              0.8 * 0.8 / (1.1 * 1.1), 1e-12);
  EXPECT_GT(part(energy_pj(counters, low), "dram"), 64 * 1300 / 8);
  EXPECT_NEAR(leakage_watts(low) / leakage_watts(nominal), 0.8 / 1.1, 1e-12);
}

TEST(DramPrices, EachKindHasItsOwnEnergy) {
  for (const auto& [model, pj] : {std::pair{"ddr4-3200", 1300.0},
                                  {"lpddr4-3200", 512.0},
                                  {"lpddr5-6400", 512.0},
                                  {"hbm2", 350.0},
                                  {"fixed", 1300.0}}) {
    EXPECT_EQ(dram_prices(pack2304({fmt::format("dram.model={}", model)})).byte_pj, pj / 8)
        << model;
  }
}

TEST(DramPrices, ChannelsQueuesAndFixedBandwidthAllCostArea) {
  const auto area = [](const std::string& keys) {
    return part(area_mm2(pack2304({"dram={" + keys + "}"})), "dram_channels");
  };
  const double one = area("channels: 1");
  EXPECT_DOUBLE_EQ(area("channels: 8"), 8 * one);
  EXPECT_GT(area("channels: 1, queue_depth: 1024"), one + 1);
  EXPECT_DOUBLE_EQ(area("channels: 1, model: ideal"), one);
  EXPECT_DOUBLE_EQ(area("model: fixed, bytes_per_cycle: 51.2"), 2 * one);
  // Pins do not shrink.
  EXPECT_GT(part(area_mm2(pack2304({"technology=7nm"})), "dram_channels"), 2 * 4.16);
}

TEST(DramPrices, AChannelDrawsPowerWhileItIdles) {
  const Counters a_microsecond{.cycles = 1000};
  EXPECT_DOUBLE_EQ(part(energy_pj(a_microsecond, pack2304()), "dram_idle"), 2 * 0.584e6);
}

TEST(Prices, FilesOfTheFirstReleaseTakeThoseOfTheShippedOnes) {
  const Config old = load_config(PACKSIM_SOURCE "/tests/release/files/config.yaml");
  const Counters counters{.cycles = 1000, .issued_macs = 2304, .dram = {.read_bytes = 64}};
  EXPECT_DOUBLE_EQ(sum_of(area_mm2(old)), sum_of(area_mm2(pack2304())));
  EXPECT_DOUBLE_EQ(sum_of(energy_pj(counters, old)), sum_of(energy_pj(counters, pack2304())));
  for (const char* model : {"lpddr4-3200", "hbm2"}) {
    const DramDevice device = pack2304({fmt::format("dram.model={}", model)}).dram.device;
    EXPECT_EQ(device.pins_mm2, to_real(device.bus_bits) * usual_pin_prices(device.kind).mm2);
    EXPECT_EQ(device.idle_mw, to_real(device.bus_bits) * usual_pin_prices(device.kind).idle_mw);
  }
}

TEST(Prices, VoltagesInTheWrongOrderAreRefusedAtTheirLine) {
  const Folder folder;
  const std::string table = read_text(PACKSIM_SOURCE "/tests/release/files/technology.yaml");
  for (const auto& [volts, cause] : {std::pair{"{lowest: 1.2}", "above volts.nominal of 1.1"},
                                     {"{threshold: 0.9}", "nothing would switch"}}) {
    const std::string path = folder.write("t.yaml", table + "volts: " + volts + "\n");
    const std::string message = refusal([&] { pack2304({"technology=" + path}); });
    EXPECT_TRUE(contains(message, "t.yaml:14"));
    EXPECT_TRUE(contains(message, cause));
  }
}

TEST(SharedBufferPrices, AreOnceForTheChipAndGrowWithItsPort) {
  const auto area = [](const Settings& settings) {
    return part(area_mm2(pack2304(settings)), "shared_buffer");
  };
  const double bits = 8 * 1024 * 1024 * 0.569e-6;
  const double one = area({"shared_buffer.kib=1024"});
  EXPECT_EQ(area({}), 0);
  EXPECT_GT(one, bits);
  EXPECT_LT(one, 1.05 * bits);
  EXPECT_GT(area({"shared_buffer={kib: 1024, bytes_per_cycle: 512}"}), one);
  const double four = area({"shared_buffer.kib=1024", "engines=4"});
  EXPECT_GT(four, one);
  EXPECT_LT(four, 1.05 * one);
  EXPECT_GT(leakage_watts(pack2304({"shared_buffer.kib=1024"})), leakage_watts(pack2304()) + 0.19);
}

TEST(SharedBufferPrices, AByteCostsItsSramAndItsShareOfTheSwitch) {
  const Config config = pack2304({"shared_buffer.kib=1024", "clock_mhz=887"});
  Figures figures;
  figures.shared_buffer = {.read_bytes = 300, .write_bytes = 100};
  const double gate = (0.2 + 0.1) / logic_of(config).arrays.plain_cell;
  EXPECT_NEAR(part(energy_pj(figures, config), "shared_buffer"),
              400 * (100.0 / 8 + gate * shared_switch_gates(config) / 256), 1e-6);
  EXPECT_EQ(buffer_bytes(figures), 400);
}

}  // namespace
}  // namespace packsim
