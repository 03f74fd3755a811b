// The shared buffer: what the compiler places there, and what its port costs.
#include <fmt/format.h>
#include "tests/support/random_cases.h"
#include "tests/support/runs.h"

namespace packsim {
namespace {

constexpr Bytes kSharedMap = Bytes{64} * 56 * 56;
constexpr Bytes kSharedWeights = Bytes{64} * 64 * 9;

// No result fits an input bank.
Workload convolutions(int count) {
  const std::string keys = "filters: 64, kernel: 3, padding: 1, mapping: {result: dram}";
  std::string all = fmt::format("{{op: conv, input: {{shape: [1,64,56,56]}}, {}}}", keys);
  for (int i = 1; i < count; ++i) all += fmt::format(", {{op: conv, {}}}", keys);
  return layers(all);
}

Config with_shared(Index kib, Settings settings = {}) {
  settings.insert(settings.begin(),
                  {"engines=4", "dram.model=fixed", fmt::format("shared_buffer.kib={}", kib)});
  return pack2304(settings);
}

// Without rehearsals, which might decide against the buffer.
Result run_with_all_shared(const Workload& workload, const Config& config, std::uint64_t jitter) {
  Result result = run(Plan(workload, config), {.jitter = jitter});
  EXPECT_FALSE(result.failed()) << describe_mismatch(result);
  return result;
}

TEST(SharedBuffer, KeepsResultsFromDramAndBringsWeightsOnce) {
  const Workload workload = convolutions(3);
  const Result with = run_with_all_shared(workload, with_shared(1024), 0);
  const Result without = checked(workload, with_shared(0));
  EXPECT_EQ(with.total.dram.write_bytes, kSharedMap);
  EXPECT_EQ(tensor_reads(with.layers[1].figures), kSharedWeights);
  EXPECT_EQ(with.total.shared_buffer.write_bytes, 2 * kSharedMap + 3 * kSharedWeights);
  EXPECT_GE(with.total.shared_buffer.read_bytes, with.total.shared_buffer.write_bytes);
  EXPECT_EQ(without.total.shared_buffer, BufferCounters{});
  EXPECT_LT(with.total.cycles, without.total.cycles);
}

TEST(SharedBuffer, RoomIsUsedAgainOnlyAfterItsLastReaderUnderAnyDelays) {
  const Workload workload = convolutions(7);
  for (const std::uint64_t jitter : {0, 1, 2}) {
    const Result result = checked(workload, with_shared(448), {.jitter = jitter});
    EXPECT_EQ(result.total.dram.write_bytes, kSharedMap);
    EXPECT_LE(result.total.shared_buffer.peak_bytes, 448 * kKiB);
    EXPECT_GE(result.total.shared_buffer.peak_bytes, 2 * kSharedMap);
  }
}

TEST(SharedBuffer, APaddedBatchKeepsItsZeros) {
  const Workload workload = layers(
      "{op: gelu, input: {shape: [30,16]}}, {op: encoder, lengths: [21,9], heads: 2, ffn: 32, "
      "batching: padded}");
  EXPECT_GT(run_with_all_shared(workload, with_shared(1024), 0).total.shared_buffer.read_bytes, 0);
}

// PACKSIM_SEEDS raises their number.
TEST(SharedBuffer, HoldsTheResultsOfRandomNetworks) {
  const char* wanted = std::getenv("PACKSIM_SEEDS");
  const int seeds = wanted != nullptr ? std::stoi(wanted) : 300;
  int users = 0;
  for (int seed = 0; seed < seeds && !HasFailure(); ++seed) {
    RandomCases random(seed);
    const std::string network = random.network();
    const auto kib = random.pick<Index>({8, 64, 1024});
    SCOPED_TRACE(fmt::format("seed {}, {} KiB\nlayers: [{}]", seed, kib, network));
    const Result result = run_with_all_shared(layers(network), with_shared(kib), seed);
    if (result.total.shared_buffer.read_bytes > 0) ++users;
  }
  EXPECT_GT(users, seeds / 2);
}

TEST(SharedBuffer, WhatDoesNotFitStaysInDram) {
  EXPECT_EQ(checked(convolutions(3), with_shared(128)).total.dram.write_bytes, 3 * kSharedMap);
}

TEST(SharedBuffer, WeightsArriveWhileEarlierLayersWork) {
  const Workload workload = layers(
      "{op: conv, input: {shape: [1,256,56,56]}, filters: 256, kernel: 3, padding: 1}, "
      "{op: linear, input: {shape: [1,1024]}, features: 1024}");
  const auto last_layer = [&](Index kib) {
    return timed(workload, with_shared(kib, {"dram.bytes_per_cycle=16"})).layers[1].figures.cycles;
  };
  constexpr Cycles kFromDram = 1024 * 1024 / 16;
  EXPECT_GT(last_layer(0), kFromDram / 2);
  EXPECT_LT(last_layer(2048), kFromDram / 8);
}

TEST(SharedBuffer, APrefetchDelaysOtherLoadsLittleHoweverLargeStagingIs) {
  const Workload workload = layers(
      "{op: gelu, input: {shape: [8,64]}}, {op: linear, input: {shape: [1,1024]}, features: 1024}");
  const Config config = with_shared(2048, {"dram.bytes_per_cycle=8", "dma.staging_kib=256"});
  const Result result = run_with_all_shared(workload, config, 0);
  EXPECT_EQ(result.total.shared_buffer.write_bytes, 1024 * 1024);
  constexpr Cycles kStagingOnTheBus = 256 * kKiB / 8;
  EXPECT_LT(result.layers[0].figures.cycles, kStagingOnTheBus / 8);
}

TEST(SharedBuffer, NeighbouringShortRunsShareACycleOfItsPort) {
  const Workload workload = layers(
      "{op: gelu, input: {shape: [1024,128]}}, {op: slice, axes: [1], starts: [0], ends: [128], "
      "steps: [2]}");
  const Figures slice = run_with_all_shared(workload, with_shared(1024), 0).layers[1].figures;
  EXPECT_EQ(slice.shared_buffer.read_bytes, 1024 * 64);
  constexpr Cycles kWindows = 1024 * 128 / 256;
  EXPECT_GE(slice.shared_port_cycles, kWindows);
  EXPECT_LE(slice.shared_port_cycles, 2 * kWindows);
}

TEST(SharedBuffer, AllEnginesContendForOnePort) {
  const Workload workload = layers(
      "{op: gelu, input: {shape: [512,512]}}, {op: gelu}, {op: gelu}, {op: gelu}, {op: gelu}");
  const auto on = [&](const char* setting) {
    return checked(workload, with_shared(1024, {setting})).total;
  };
  const Figures narrow = on("shared_buffer.bytes_per_cycle=32");
  EXPECT_EQ(narrow.shared_buffer.read_bytes + narrow.shared_buffer.write_bytes, 8 * 512 * 512);
  EXPECT_GE(narrow.cycles, 8 * 512 * 512 / 32);
  const Figures wide = on("shared_buffer.bytes_per_cycle=256");
  EXPECT_LT(wide.cycles, narrow.cycles * 2 / 3);
  EXPECT_GT(on("shared_buffer.latency_cycles=2000").cycles, wide.cycles * 3 / 2);
}

}  // namespace
}  // namespace packsim
