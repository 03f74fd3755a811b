// DRAM alone, driven through its TLM socket.
#include "sim/hardware/dram.h"

#include <tlm_utils/peq_with_get.h>
#include <tlm_utils/simple_initiator_socket.h>

#include "sim/hardware/dram_service.h"
#include "sim/hardware/kernel.h"
#include "sim/system/files.h"
#include "tests/support/csv.h"
#include "tests/support/folder.h"
#include "tests/support/runs.h"

namespace packsim {
namespace {

struct Load {
  std::function<Address(Index)> address;
  Index requests = 50000;
  int outstanding = 64;
  unsigned bytes = 64;
  int write_every = 0;
};

struct Measured {
  double nanoseconds = 0;
  double gb_per_second = 0;
  Bytes bus_bytes = 0;
  Index row_hits = 0;
};

// Sends the next request as soon as one returns.
class Driver : public sc_core::sc_module {
 public:
  tlm_utils::simple_initiator_socket<Driver> socket{"socket"};
  Measured measured;

  SC_HAS_PROCESS(Driver);
  Driver(const sc_core::sc_module_name& name, Load load)
      : sc_module(name), load_(std::move(load)), payloads_(load_.outstanding) {
    socket.register_nb_transport_bw(this, &Driver::backward);
    for (tlm::tlm_generic_payload& payload : payloads_) {
      payload.set_extension(new DramService);
      idle_.notify(payload, sc_core::SC_ZERO_TIME);
    }
    SC_METHOD(send);
    sensitive << idle_.get_event();
  }

 private:
  void send() {
    for (tlm::tlm_generic_payload* p = nullptr;
         (p = idle_.get_next_transaction()) != nullptr && sent_ < load_.requests;) {
      p->set_address(load_.address(sent_++));
      p->set_data_length(load_.bytes);
      p->set_command(load_.write_every > 0 && sent_ % load_.write_every == 0
                         ? tlm::TLM_WRITE_COMMAND
                         : tlm::TLM_READ_COMMAND);
      tlm::tlm_phase phase = tlm::BEGIN_REQ;
      sc_core::sc_time delay;
      socket->nb_transport_fw(*p, phase, delay);
    }
  }
  tlm::tlm_sync_enum backward(tlm::tlm_generic_payload& payload, tlm::tlm_phase& /*phase*/,
                              sc_core::sc_time& delay) {
    measured.nanoseconds =
        std::max(measured.nanoseconds, (sc_core::sc_time_stamp() + delay).to_seconds() * 1e9);
    measured.gb_per_second =
        static_cast<double>(load_.requests * load_.bytes) / measured.nanoseconds;
    measured.bus_bytes += payload.get_extension<DramService>()->bytes;
    measured.row_hits += payload.get_extension<DramService>()->row_hits;
    idle_.notify(payload, delay);
    return tlm::TLM_COMPLETED;
  }

  Load load_;
  std::deque<tlm::tlm_generic_payload> payloads_;
  tlm_utils::peq_with_get<tlm::tlm_generic_payload> idle_{"idle"};
  Index sent_ = 0;
};

Measured measure(const Load& load, const Settings& settings = {"dram.channels=1"}) {
  const Config config = pack2304(settings);
  const Kernel kernel;
  Agenda agenda("agenda", Agenda::Pace::in_step);
  Driver driver("driver", load);
  Dram dram("dram", agenda, config, nullptr);
  driver.socket.bind(dram.socket);
  agenda.run();
  return driver.measured;
}

std::function<Address(Index)> stride(Bytes bytes) {
  return [bytes](Index i) { return i * bytes; };
}

TEST(Ddr4, IsWithin5PercentOfDramsim3) {
  const auto random = [](Index i) {
    return static_cast<Address>(RandomStream(1).word(i) % (Index{1} << 27)) * 64;
  };
  for (const auto& [name, load, expected] :
       {std::tuple{"sequential", Load{stride(64)}, 24.32},
        {"one bank, a new row each time", Load{stride(256 * kKiB)}, 1.319},
        {"random", Load{random}, 11.40}}) {
    const double found = measure(load).gb_per_second;
    std::cout << fmt::format("{}: {:.3f} GB/s against {}\n", name, found, expected);
    EXPECT_NEAR(found, expected, 0.05 * expected) << name;
  }
}

// Reads and writes of 2 KiB in turn, in different rows of the same banks.
Load copy_load() {
  return {.address = [](Index i) { return 2048 * (i / 2) + (i % 2 << 28); },
          .requests = 4000,
          .outstanding = 8,
          .bytes = 2048,
          .write_every = 2};
}

double on_dramsim3s_queues(const Load& load, const std::string& device) {
  return measure(load, {"dram={channels: 1, queue_depth: 32}", "dram.model=" + device})
      .gb_per_second;
}

TEST(Ddr4, IsWithin5PercentOfDramsim3OnACopy) {
  EXPECT_NEAR(on_dramsim3s_queues(copy_load(), "ddr4-3200"), 20.28, 0.05 * 20.28);
}

// A row of dramsim3.csv. Its addresses are formulas of three kinds, and stay within 1 GiB.
Load load_of(const CsvRecord& row) {
  const auto mix = [](Index i) {
    std::uint64_t z = static_cast<std::uint64_t>(i + 1) * 0x9E3779B97F4A7C15;
    z = (z ^ (z >> 30)) * 0xBF58476D1CE4E5B9;
    z = (z ^ (z >> 27)) * 0x94D049BB133111EB;
    return static_cast<Index>((z ^ (z >> 31)) % (1 << 30));
  };
  const auto address = [mix, name = row.at("pattern"),
                        step = std::stoll(row.at("address"))](Index i) -> Address {
    if (name.starts_with("copy")) return step * (i / 2) + (i % 2 << 28);
    return step * (name.starts_with("random") ? mix(i) : i) % (1 << 30);
  };
  const std::map<std::string, int> write_every{{"0", 0}, {"1", 1}, {"i%2", 2}, {"i%3==2", 3}};
  const int bytes = std::stoi(row.at("bytes"));
  return {.address = address,
          .requests = std::stoll(row.at("requests")),
          .outstanding = std::stoi(row.at("bytes_in_flight")) / bytes,
          .bytes = static_cast<unsigned>(bytes),
          .write_every = write_every.at(row.at("is_write"))};
}

TEST(Devices, AreWithin5PercentOfDramsim3WithItsQueues) {
  const std::string path = reference_file("dramsim3.csv");
  if (path.empty()) GTEST_SKIP() << "../shared/data has no dramsim3.csv";
  const std::string text = read_text(path);
  const std::vector<CsvRecord> rows = read_csv(text.substr(text.find("\npattern,") + 1));
  ASSERT_FALSE(rows.empty());
  for (const CsvRecord& row : rows) {
    const std::string name = row.at("pattern") + " on " + row.at("device");
    const double expected = std::stod(row.at("dramsim3_gb_s"));
    Load load = load_of(row);
    const double found = on_dramsim3s_queues(load, row.at("device"));
    std::cout << fmt::format("{}: {:.3f} GB/s against {}, {:+.1f}%\n", name, found, expected,
                             100 * (found / expected - 1));
    // The one exception, which docs/verification.md explains: DRAMsim3 answers a write at once, so
    // its limit on the requests in flight holds only for the reads, which are half of these.
    const bool exception = name == "copy_64B on hbm2";
    EXPECT_NEAR(found, expected, (exception ? 0.09 : 0.05) * expected) << name;
    if (!exception) continue;
    load.outstanding *= 2;
    EXPECT_NEAR(on_dramsim3s_queues(load, row.at("device")), expected, 0.05 * expected) << name;
  }
}

TEST(Ddr4, DeeperQueuesTurnTheBusAroundLessOften) {
  double slower = 0;
  for (const int depth : {1, 32, 128}) {
    const Settings settings{fmt::format("dram={{channels: 1, queue_depth: {}}}", depth)};
    const double found = measure(copy_load(), settings).gb_per_second;
    EXPECT_GT(found, 1.05 * slower) << depth;
    slower = found;
  }
}

TEST(Ddr4, ALoneReadOpensItsRowAndTheNextHitsIt) {
  // RCD 22 + CL 22 + a burst of 4, at 0.625 ns, and the controller's 20 ns.
  EXPECT_NEAR(measure({.address = stride(0), .requests = 1}).nanoseconds, 50, 1e-6);
  const Measured two = measure({.address = stride(256), .requests = 2, .outstanding = 1});
  EXPECT_NEAR(two.nanoseconds, 50 + 36.25, 1e-6);
  EXPECT_EQ(two.row_hits, 1);
}

TEST(Ddr4, ShortRunsPayForWholeBurstsButNeighboursShareOne) {
  EXPECT_EQ(measure({.address = stride(128), .requests = 16, .bytes = 8}).bus_bytes, 16 * 64);
  EXPECT_EQ(measure({.address = stride(16), .requests = 16, .bytes = 8}).bus_bytes, 4 * 64);
}

TEST(Ddr4, StayingInOneBankGroupHalvesTheRate) {
  EXPECT_NEAR(measure({stride(256)}).gb_per_second / measure({stride(64)}).gb_per_second, 0.5,
              0.03);
}

TEST(Ddr4, TurningTheBusAroundCostsTimeAndReorderingSavesMostOfIt) {
  const double reads = measure({stride(64)}).gb_per_second;
  const double mixed = measure({.address = stride(64), .write_every = 3}).gb_per_second;
  // In order, every third burst would bring two turnarounds, of over 40 clocks together.
  EXPECT_LT(mixed, 0.98 * reads);
  EXPECT_GT(mixed, 0.6 * reads);
}

TEST(Devices, LongRunsReachThePeakLessRefresh) {
  for (const auto& [model, channels, peak, refresh] :
       {std::tuple{"ddr4-3200", 2, 51.2, 560.0 / 12480},
        {"lpddr4-3200", 3, 19.2, 288.0 / 6247},
        {"lpddr5-6400", 2, 25.6, 224.0 / 3125},
        {"hbm2", 8, 256.0, 260.0 / 3900}}) {
    const Settings settings{fmt::format("dram={{model: {}, channels: {}}}", model, channels)};
    EXPECT_DOUBLE_EQ(pack2304(settings).peak_dram_bytes_per_cycle(), peak);
    const double found =
        measure({.address = stride(2048), .requests = 5000, .bytes = 2048}, settings).gb_per_second;
    EXPECT_LT(found, peak * (1 - refresh) * 1.005) << model;
    EXPECT_GT(found, peak * (1 - refresh) * 0.95) << model;
  }
}

TEST(Lpddr5, ALoneReadTakesRamulatorsTimings) {
  // RCD 15 + CL 17 + a burst of 2, at 1.25 ns, and the controller's 20 ns.
  const Load one{.address = stride(0), .requests = 1, .bytes = 32};
  EXPECT_NEAR(measure(one, {"dram.model=lpddr5-6400"}).nanoseconds, 62.5, 1e-6);
}

TEST(FixedDram, TakesItsBytesOverItsBandwidthPlusOneLatency) {
  EXPECT_NEAR(measure({.address = stride(64), .requests = 1000}, {"dram.model=fixed"}).nanoseconds,
              2000 + 100, 1e-6);
  EXPECT_EQ(measure({.address = stride(64), .requests = 1000}, {"dram.model=ideal"}).nanoseconds,
            0);
}

}  // namespace
}  // namespace packsim
