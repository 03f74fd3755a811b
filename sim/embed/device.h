// The accelerator as a module of your own SystemC platform, on your own TLM-2.0 memory. This is the
// one header that packsim installs, as <packsim/device.h>.
//
// It starts at time 0 and runs one workload. Its sockets speak the base protocol, non-blocking,
// with transactions of up to 2 KiB. The memory must also answer debug transport on socket 0: that
// is how the host puts inputs and weights there, and takes the results out to check them.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <systemc>
#include <tlm>
#include <vector>

namespace packsim {

class Device : public sc_core::sc_module {
 public:
  // As for `packsim run`. The config's `dram` tells only the mapper what memory to expect.
  struct Options {
    std::string workload;
    std::string config = "pack2304";
    std::vector<std::string> settings;
    std::vector<std::string> parameters;
    std::string data_folder;  // share/packsim, which the CMake package defines as PACKSIM_DATA_DIR
    // If not 0, every transaction has this many bytes, at a multiple of it, as DRAMSys needs. It is
    // a power of two up to 2,048. A write of part of a burst has byte enables.
    std::size_t burst_bytes = 0;
  };
  struct Report {
    std::int64_t cycles = 0;
    std::int64_t macs = 0;
    bool passed = false;  // every layer equals the golden model
    std::string json;     // as from --json
  };

  // Throws a std::runtime_error for bad input. The time resolution must be SystemC's default, 1 ps.
  Device(const sc_core::sc_module_name& name, const Options& options);
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;
  ~Device() override;

  // One socket for each engine, and one more for a shared buffer. They use the addresses from 0 up
  // to memory_bytes(). The last of those stand for the program, whose bytes are read but not used.
  std::size_t sockets() const;
  tlm::tlm_initiator_socket<>& socket(std::size_t engine);
  std::uint64_t memory_bytes() const;

  const sc_core::sc_event& finished() const;
  // Throws unless it has finished. An error during the run, such as the memory's error response,
  // pauses the simulation, and is thrown here.
  Report report() const;

 private:
  class Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace packsim
