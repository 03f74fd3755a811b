#include "sim/arch/config.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <limits>

#include "models/tensor/errors.h"

namespace packsim {
namespace {

// What keeps the engine busy on a 3x3 convolution with its lanes on neighbouring positions.
PerBuffer<Bytes> matching_ports(const EngineConfig& engine) {
  const Index kernel = std::min<Index>(engine.taps, 3);
  return {{ceil_div(engine.depth() * (engine.lanes + kernel - 1), kernel), engine.depth(),
           4 * engine.lanes * engine.columns()}};
}

PerBuffer<Bytes> pack_bytes(const EngineConfig& engine) {
  const auto [height, width] = engine.tile;
  return {{(height + 2) * (width + 2) * engine.rows(), 9 * engine.rows() * engine.columns(),
           4 * height * width * engine.columns()}};
}

}  // namespace

double Config::peak_dram_bytes_per_cycle() const {
  if (dram.ideal()) return std::numeric_limits<double>::infinity();
  if (dram.fixed()) return dram.bytes_per_cycle;
  const DramDevice& device = dram.device;
  const auto clocks = static_cast<double>(std::max(device.burst_clocks(), device.ccd_s));
  return static_cast<double>(dram.channels * device.burst_bytes()) * 1000 /
         (clocks * device.clock_ns * clock_mhz);
}

void complete(Config& config) {
  if (config.engine.winograd) {
    throw KeyError("engine.winograd", "this version has no Winograd engine; set it to false");
  }
  constexpr Index kMostUnits = Index{1} << 24;
  if (config.engine.mac_units() > kMostUnits) {
    throw KeyError("engine.array",
                   fmt::format("an engine of {} MAC units is too large; keep array x taps x lanes "
                               "within {}",
                               config.engine.mac_units(), kMostUnits));
  }
  for (const Buffer buffer : kBuffers) {
    if (config.ports[buffer] == 0) config.ports[buffer] = matching_ports(config.engine)[buffer];
    const Bytes pack = pack_bytes(config.engine)[buffer];
    if (config.bank_bytes(buffer) < pack) {
      const char* name = kBufferNames[static_cast<int>(buffer)];
      throw KeyError(fmt::format("buffers.{}_kib", name),
                     fmt::format("one pack needs {0} bytes of the {1} buffer, but a bank has {2}; "
                                 "set buffers.{1}_kib to at least {3}",
                                 pack, name, config.bank_bytes(buffer),
                                 ceil_div(pack * config.banks(), kKiB)));
    }
  }
}

void check(const DramDevice& device) {
  for (const auto& [key, value] : {std::pair{"bus_bits", device.bus_bits},
                                   {"burst_length", device.burst_length},
                                   {"bank_groups", device.bank_groups},
                                   {"banks_per_group", device.banks_per_group},
                                   {"row_bytes", device.row_bytes}}) {
    if (!std::has_single_bit(static_cast<std::uint64_t>(value))) {
      throw KeyError(key, fmt::format("{} is {}; it must be a power of two", key, value));
    }
  }
  if (device.row_bytes < device.burst_bytes()) {
    throw KeyError("row_bytes", fmt::format("a row must hold a burst; make it at least {} bytes",
                                            device.burst_bytes()));
  }
  if (device.refi < 2 * (device.rfc + device.rp + device.ras + device.rcd)) {
    throw KeyError("timings.refi", "refresh would take most of the time; raise refi or lower rfc");
  }
}

}  // namespace packsim
