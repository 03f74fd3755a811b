// The requantiser on macros by itself, with commands that the compiler seldom or never gives: any
// pitch and alignment, and every shift.
#include <cstring>
#include <random>

#include "sim/cosim/rtl_bench.h"
#include "sim/datapath/kernels.h"
#include "sim/program/requantiser_plan.h"
#include "sim/program/vector_cost.h"
#include "tests/support/runs.h"

namespace packsim {
namespace {

class RandomRequantisations {
 public:
  RandomRequantisations(const Config& config, std::uint64_t seed)
      : config_(config), random_(seed) {}

  // Also writes its sums and tables.
  Requantise next(Buffers& buffers) {
    Requantise r = placed();
    // The sums of two planes do not wrap with their bias.
    const int bits = static_cast<int>(between(1, r.planes ? 31 : 32));
    // A factor near 2^-excess leaves most results between their bounds.
    const Index excess = bits + (r.planes ? 8 : 0) - 8 * (size_of(r.finish.type) - 1);
    const auto fill = [&](Address first, Index count, auto draw) {
      for (Index i = 0; i < count; ++i) {
        const auto value = draw();
        std::memcpy(buffers.accumulators(first + i * Bytes{sizeof value}), &value, sizeof value);
      }
    };
    fill(r.sums, r.sum_rows() * r.sum_row(), [&] { return number(bits); });
    if (r.bias) fill(*r.bias, r.columns, [&] { return number(bits); });
    if (r.multipliers) fill(*r.multipliers, r.columns, [&] { return factor(excess); });
    r.to_output = factor(excess);
    return r;
  }

 private:
  Index between(Index low, Index high) {
    return low + static_cast<Index>(random_() % static_cast<std::uint64_t>(high - low + 1));
  }
  bool one_in(Index count) { return between(1, count) == 1; }

  std::int32_t number(int bits) {
    const Index half = Index{1} << (bits - 1);
    if (one_in(8)) return static_cast<std::int32_t>(one_in(2) ? -half : half - 1);
    return static_cast<std::int32_t>(between(-half, half - 1));
  }

  // Mantissas of few bits make ties.
  Multiplier factor(Index excess) {
    const Index dropped = one_in(2) ? 0 : between(26, 30);
    const Index mantissa = one_in(8) ? INT32_MAX : between(0, INT32_MAX) >> dropped << dropped;
    const Index shift = one_in(4) ? between(0, 120) : std::max<Index>(0, excess + between(20, 26));
    return {static_cast<std::int32_t>(mantissa), static_cast<std::int32_t>(shift)};
  }

  OutputStage finish() {
    const Type type =
        std::array{Type::int8, Type::uint8, Type::int16, Type::int32}.at(between(0, 3));
    const Index least = lowest(type);
    const Index zero_point = type == Type::int32 ? 0 : between(least, highest(type));
    const Index high = one_in(4) ? between(zero_point, highest(type)) : highest(type);
    return {.type = type,
            .zero_point = static_cast<std::int32_t>(zero_point),
            .low = static_cast<std::int32_t>(one_in(4) ? zero_point : least),
            .high = static_cast<std::int32_t>(high)};
  }

  // Powers of two put many rows into one macro.
  Index pitch(Index columns) {
    if (one_in(3)) return 0;
    return one_in(2) ? columns + between(0, 9) : round_up(columns, Index{1} << between(0, 7));
  }

  // The parts follow each other from anywhere in a bank, so they may cross into its second section.
  Requantise placed() {
    const Bytes bank = config_.bank_bytes(Buffer::accumulator);
    while (true) {
      Requantise r{.rows = between(1, 14),
                   .columns = between(1, 2 * config_.requantiser_lanes() + 3),
                   .finish = finish()};
      r.scales_int32 = r.finish.type == Type::int32 && one_in(2);
      r.planes = !r.keeps_sums() && one_in(3);
      r.sum_pitch = pitch(r.columns);
      r.result_pitch = pitch(r.columns);
      const Address first = between(0, config_.banks() - 1) * bank;
      Address end = first + 4 * between(0, bank / 4);
      const auto take = [&](Bytes bytes, Bytes alignment) {
        const Address address = end + alignment * between(0, 9);
        end = address + bytes;
        return address;
      };
      r.sums = take(4 * r.sum_rows() * r.sum_row(), 4);
      if (one_in(2)) r.bias = take(4 * r.columns, 1);
      if (!r.keeps_sums() && one_in(2))
        r.multipliers = take(Bytes{sizeof(Multiplier)} * r.columns, 1);
      r.results = take(size_of(r.finish.type) * r.rows * r.result_row(), 1);
      if (end <= first + bank) return r;
    }
  }

  const Config& config_;
  std::mt19937_64 random_;
};

void expect_requantiser_agrees(const Config& config) {
  const Bytes bytes = config.buffer_bytes(Buffer::accumulator);
  for (const bool stalls : {false, true}) {
    Buffers found(config);
    Buffers expected(config);
    const RtlBench bench{.library = session().build_rtl(config), .stalls = stalls, .upsets = true};
    const std::unique_ptr<Substitute> rtl = make_rtl_units(config, bench, 0, &found);
    RandomRequantisations commands(config, stalls ? 1 : 2);
    for (int i = 0; i < 500; ++i) {
      const Requantise action = commands.next(found);
      std::copy_n(found.accumulators(0), bytes, expected.accumulators(0));
      apply(action, expected);
      const Cycles cycles = rtl->requantise(action);
      ASSERT_EQ(std::memcmp(found.accumulators(0), expected.accumulators(0), bytes), 0)
          << "command " << i;
      if (stalls) continue;
      ASSERT_EQ(cycles, vector_cost(config, action).cycles) << "command " << i;
    }
  }
}

class RequantiserRtl : public testing::TestWithParam<const char*> {};

TEST_P(RequantiserRtl, GivesTheKernelsBytesInTheModelsCycles) {
  const std::string name = GetParam();
  const bool shipped = name == "tiny" || name == "pack2304";
  expect_requantiser_agrees(
      load_config(shipped ? name : PACKSIM_SOURCE "/tests/rtl/" + name + ".yaml"));
}

INSTANTIATE_TEST_SUITE_P(On, RequantiserRtl,
                         testing::Values("tiny", "pack2304", "odd", "single", "winograd2",
                                         "winograd4"),
                         [](const auto& test) { return test.param; });

// Three slots of three sums, in words of four. So few macros give the factors of only two slots.
TEST(OddRequantiserRtl, GivesTheKernelsBytesInTheModelsCycles) {
  const Config config = load_config(PACKSIM_SOURCE "/tests/rtl/single.yaml",
                                    {"engine.array=[1,4]", "vector.elements_per_cycle=9",
                                     "ports.accumulator_bytes=36", "buffers.accumulator_macros=4"});
  const RequantiserShape shape = requantiser_shape(config);
  ASSERT_EQ(shape.run, 3);
  ASSERT_EQ(plan_requantiser(config, shape, {}).wide_columns, 9);
  ASSERT_EQ(plan_requantiser(config, shape, {.multipliers = 0}).wide_columns, 6);
  expect_requantiser_agrees(config);
}

}  // namespace
}  // namespace packsim
