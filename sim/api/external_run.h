// A checked run in someone else's SystemC simulation, on their memory. They make the Accelerator
// from `program` and `machine_options`, and bind it.
#pragma once

#include <span>

#include "sim/api/simulation.h"
#include "sim/run/host.h"
#include "sim/run/saturation.h"

namespace packsim {

// The host keeps its own image of DRAM. This copies what the host writes there to the platform's
// memory, and what the hardware writes back again.
class ExternalRun final : private Observer {
 public:
  // None takes simulated time.
  struct Platform {
    std::function<void(Address, std::span<Byte>)> write;
    std::function<void(Address, std::span<Byte>)> read;
    std::function<void()> finished;
  };

  ExternalRun(Simulation simulation, Platform platform);

  const Config& config() const { return plan_.config(); }
  Program& program() { return *program_; }
  MachineOptions machine_options() { return {.contents = &host_.contents(), .observer = this}; }
  // It uses the addresses below this: the tensors', and then the program's.
  Address memory_bytes() const { return memory_bytes_; }
  // Once it has finished, from the accelerator's counters.
  Result result(const std::vector<Counters>& stages);

 private:
  void stage_begins(std::size_t stage) override;
  void stage_ended(std::size_t stage) override;
  void command_started(const Command& command) override;
  void probed(const Probe& probe, const Byte* accumulators) override {
    host_.probed(probe, accumulators);
  }
  void write_new_allocations();
  std::span<Byte> image_of(Range bytes);

  Simulation simulation_;
  const Plan& plan_;
  Platform platform_;
  std::unique_ptr<Program> program_;
  Address memory_bytes_;
  Saturation saturation_;
  Host host_;
  std::set<Address> written_;  // allocations that the platform has
};

}  // namespace packsim
