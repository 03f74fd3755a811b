// The pack engine and the vector unit, as the sequencer sees them: each takes one command at a
// time, changes the buffers as it starts, and stays busy for the command's time, and for as long
// as other units keep it from its ports.
#pragma once

#include "sim/hardware/clock.h"
#include "sim/hardware/machine.h"
#include "sim/hardware/performance_monitor.h"
#include "sim/hardware/unit.h"

namespace packsim {

class Processor : public Unit {
 public:
  bool accepts() const final { return current_ == nullptr; }
  void start(Ticket& ticket) final;

 protected:
  Processor(Agenda& agenda, const Config& config, const Fittings& fittings, SharedPorts& ports,
            Busy unit);
  virtual Cycles execute(const Ticket& ticket) = 0;
  virtual void count_losses(const Command& command, const SharedPorts::Outlook& outlook) = 0;

  const Config& config() const { return config_; }
  Cycles now() const { return clock_.now(); }
  const Fittings& fittings() const { return fittings_; }

 private:
  void finish();

  const Config& config_;
  Fittings fittings_;
  SharedPorts& ports_;
  Busy unit_;
  Clock clock_;
  Alarm done_;
  Ticket* current_ = nullptr;
};

class EngineUnit final : public Processor {
 public:
  EngineUnit(Agenda& agenda, const Config& config, const Fittings& fittings, SharedPorts& ports,
             PerformanceMonitor& monitor, const Deadline* deadline)
      : Processor(agenda, config, fittings, ports, Busy::engine),
        monitor_(monitor),
        deadline_(deadline) {}

 private:
  Cycles execute(const Ticket& ticket) override;
  void count_losses(const Command& command, const SharedPorts::Outlook& outlook) override;

  PerformanceMonitor& monitor_;
  const Deadline* deadline_;
  Cycles work_begun_ = 0;
};

class VectorUnit final : public Processor {
 public:
  VectorUnit(Agenda& agenda, const Config& config, const Fittings& fittings, SharedPorts& ports,
             PerformanceMonitor& monitor, Observer& observer)
      : Processor(agenda, config, fittings, ports, Busy::vector),
        monitor_(monitor),
        observer_(observer) {}

 private:
  Cycles execute(const Ticket& ticket) override;
  void count_losses(const Command& command, const SharedPorts::Outlook& outlook) override;

  PerformanceMonitor& monitor_;
  Observer& observer_;
  Cycles conflict_ = 0;  // of the command alone
};

}  // namespace packsim
