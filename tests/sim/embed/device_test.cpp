// The device in a platform that is not ours, with a protocol checker on each of its sockets.
#include "sim/embed/device.h"

#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "sim/hardware/kernel.h"
#include "tests/sim/embed/protocol_checker.h"
#include "tests/sim/embed/test_memory.h"
#include "tests/support/folder.h"
#include "tests/support/random_cases.h"
#include "tests/support/runs.h"

namespace packsim {
namespace {

constexpr const char* kSlowMemory = "dram={model: fixed, bytes_per_cycle: 4, latency_cycles: 0}";

struct PlatformRun {
  Device::Report report;
  std::size_t bytes_moved = 0;
  int masked_writes = 0;
};

class Embedded : public testing::Test, protected Folder {
 protected:
  Embedded() {
    options_.settings = {kSlowMemory};
    options_.data_folder = PACKSIM_SOURCE;
    use("{op: conv, input: {shape: [1, 19, 23, 23]}, filters: 45, kernel: 3}, "
        "{op: maxpool, kernel: 2}, {op: flatten}, {op: linear, features: 30}");
  }
  void use(const std::string& network) {
    options_.workload = write("net.yaml", "layers: [" + network + "]");
  }

  // The test fails on a violation, or if the check does.
  PlatformRun run_on(const MemoryManners& manners) const {
    const Kernel kernel;
    Device device("device", options_);
    TestMemory memory("memory", device.memory_bytes(), device.sockets(), manners);
    sc_core::sc_vector<ProtocolChecker> checkers("checker", device.sockets());
    for (std::size_t i = 0; i < device.sockets(); ++i) {
      device.socket(i).bind(checkers[i].from_initiator);
      checkers[i].to_target.bind(memory.socket(i));
    }
    EXPECT_NO_THROW(sc_core::sc_start());
    const Device::Report report = device.report();
    EXPECT_TRUE(report.passed) << report.json;
    for (std::size_t i = 0; i < device.sockets(); ++i)
      EXPECT_EQ(checkers[i].violations(), std::set<std::string>());
    return {report, memory.bytes_moved(), memory.masked_writes()};
  }
  std::string failure_on(const MemoryManners& manners) const {
    try {
      run_on(manners);
    } catch (const std::runtime_error& error) {
      return error.what();
    }
    return "none";
  }

  Device::Options options_;
};

std::vector<MemoryManners> every_way_to_answer() {
  std::vector<MemoryManners> ways{{Signal::implied, Signal::completed},
                                  {Signal::implied, Signal::updated},
                                  {Signal::implied, Signal::updated, false, true}};
#ifndef __SANITIZE_ADDRESS__
  // Only this way needs a thread process. Once one has run, SystemC 2.3.4 leaves ASan without the
  // bounds of the main stack, so that a throw gives false reports, and it never frees the process.
  ways.push_back({Signal::implied, Signal::blocking});
#endif
  for (const Signal end_req :
       {Signal::scheduled, Signal::annotated, Signal::updated, Signal::at_once, Signal::implied}) {
    for (const Signal response : {Signal::scheduled, Signal::annotated}) {
      if (end_req == Signal::scheduled && response == Signal::annotated) continue;  // out of order
      for (const bool ignorable : {false, true}) ways.push_back({end_req, response, ignorable});
    }
  }
  return ways;
}

std::string describe(const MemoryManners& manners) {
  return fmt::format("END_REQ by signal {}, the response by {}, ignorable phases {}",
                     static_cast<int>(manners.end_req), static_cast<int>(manners.response),
                     manners.ignorable_phases);
}

TEST_F(Embedded, OneSpeedGivesTheSameCyclesHoweverItIsSignalled) {
  for (const unsigned burst : {0, 64}) {
    options_.burst_bytes = burst;
    const PlatformRun usual = run_on({});
    const auto cycles = static_cast<double>(usual.report.cycles);
    // The memory's speed is what sets the time, so a signal that was misread would show.
    EXPECT_GE(cycles, usual.bytes_moved / 4);
    EXPECT_LE(cycles, usual.bytes_moved / 3);
    for (MemoryManners manners : every_way_to_answer()) {
      SCOPED_TRACE(describe(manners));
      manners.burst_bytes = burst;
      EXPECT_NEAR(run_on(manners).report.cycles, cycles, cycles / 100);
    }
  }
}

TEST_F(Embedded, SeveralEnginesAndASharedBufferKeepToTheProtocol) {
  options_.settings = {kSlowMemory, "engines=3", "shared_buffer.kib=256"};
  for (const MemoryManners& manners : every_way_to_answer()) {
    SCOPED_TRACE(describe(manners));
    const PlatformRun run = run_on(manners);
    EXPECT_GE(run.report.cycles, run.bytes_moved / 4);
  }
}

TEST_F(Embedded, RandomNetworksPassOnRandomHardwareWithAnyBursts) {
  const std::vector<MemoryManners> ways = every_way_to_answer();
  for (unsigned seed = 0; seed < 3 * ways.size() && !HasFailure(); ++seed) {
    RandomCases random(seed);
    const std::string network = random.network();
    use(network);
    options_.settings = random.memory_system(random.geometry());
    MemoryManners manners = ways[seed % ways.size()];
    options_.burst_bytes = manners.burst_bytes = std::array{0, 8, 32, 64, 2048}[seed % 5];
    SCOPED_TRACE(fmt::format("seed {}\nlayers: [{}]\n--set '{}'", seed, network,
                             fmt::join(options_.settings, "' --set '")));
    run_on(manners);
  }
}

TEST_F(Embedded, BurstsAreWholeAndAlignedAndTheirExtraBytesAreCharged) {
  const PlatformRun plain = run_on({});
  EXPECT_EQ(plain.masked_writes, 0);

  options_.burst_bytes = 256;
  const PlatformRun cut = run_on({.burst_bytes = 256});
  EXPECT_GT(cut.masked_writes, 0);
  EXPECT_GT(cut.bytes_moved, plain.bytes_moved);
  EXPECT_GT(cut.report.cycles, plain.report.cycles);
  for (const PlatformRun& run : {plain, cut}) {
    const nlohmann::json total = nlohmann::json::parse(run.report.json)["total"];
    EXPECT_EQ(total["dram"]["read_bytes"].get<Bytes>() + total["dram"]["write_bytes"].get<Bytes>(),
              run.bytes_moved);
  }

  for (const std::size_t illegal : {48, 4096}) {
    options_.burst_bytes = illegal;
    EXPECT_TRUE(contains(failure_on({}), "`burst_bytes` must be 0, or a power of two up to 2048"));
  }
}

TEST_F(Embedded, DebugTransportMayServeAFewBytesAtATimeButNotNone) {
  EXPECT_TRUE(run_on({.most_debug_bytes = 5}).report.passed);
  EXPECT_TRUE(contains(failure_on({.most_debug_bytes = 0}), "does not serve debug transport"));
}

TEST_F(Embedded, AnErrorResponsePausesTheSimulationAndIsThrownByTheReport) {
  for (MemoryManners manners : every_way_to_answer()) {
    SCOPED_TRACE(describe(manners));
    manners.failing_transaction = 7;
    const std::string message = failure_on(manners);
    EXPECT_TRUE(message.starts_with("the memory answered a read of ")) << message;
    EXPECT_TRUE(message.ends_with(" with TLM_ADDRESS_ERROR_RESPONSE")) << message;
  }
}

TEST_F(Embedded, ItHasTheMappingsOfARun) {
  use("{op: conv, input: {shape: [1, 64, 28, 28]}, filters: 128, kernel: 3, stride: 2}, "
      "{op: conv, filters: 256, kernel: 1}, {op: conv, filters: 64, kernel: 3}");
  const auto mappings_in = [](const std::string& report) {
    nlohmann::json all;
    for (const nlohmann::json& layer : nlohmann::json::parse(report).value("layers", all))
      all.push_back(layer.at("mapping"));
    return all;
  };
  const auto mappings_by = [&](MapperSearch search) {
    const LoadedWorkload workload = session().load_workload({.source = options_.workload});
    std::ostringstream json;
    session().report(json, ReportFormat::json,
                     session().compile(workload, pack2304(options_.settings), search).run());
    return mappings_in(json.str());
  };
  const nlohmann::json rehearsed = mappings_by(MapperSearch::rehearsed);
  ASSERT_NE(rehearsed, mappings_by(MapperSearch::estimated))
      << "choose layers on which they differ";
  EXPECT_EQ(mappings_in(run_on({}).report.json), rehearsed);
}

}  // namespace
}  // namespace packsim
