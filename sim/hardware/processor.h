// The pack engine and the vector unit, as the sequencer sees them: each takes one command at a
// time, changes the buffers as it starts, and stays busy for the command's time.
#pragma once

#include "sim/hardware/kernel.h"
#include "sim/hardware/ledger.h"
#include "sim/hardware/machine.h"
#include "sim/hardware/unit.h"

namespace packsim {

class Processor : public sc_core::sc_module, public Unit {
 public:
  bool accepts() const final { return current_ == nullptr; }
  void start(Ticket& ticket) final;

 protected:
  SC_HAS_PROCESS(Processor);
  Processor(const sc_core::sc_module_name& name, const Config& config);
  virtual Cycles execute(const Command& command) = 0;

 private:
  void finish();

  Clock clock_;
  sc_core::sc_event done_;
  Ticket* current_ = nullptr;
};

class EngineUnit final : public Processor {
 public:
  // Without an engine of its own, it is the model.
  EngineUnit(const sc_core::sc_module_name& name, const Config& config, Buffers* buffers,
             Ledger& ledger, std::unique_ptr<PackEngine> engine);

 private:
  Cycles execute(const Command& command) override;

  const Config& config_;
  Buffers* buffers_;
  Ledger& ledger_;
  std::unique_ptr<PackEngine> engine_;
};

class VectorUnit final : public Processor {
 public:
  VectorUnit(const sc_core::sc_module_name& name, const Config& config, Buffers* buffers,
             Observer& observer)
      : Processor(name, config), config_(config), buffers_(buffers), observer_(observer) {}

 private:
  Cycles execute(const Command& command) override;

  const Config& config_;
  Buffers* buffers_;
  Observer& observer_;
};

}  // namespace packsim
