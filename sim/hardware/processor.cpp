#include "sim/hardware/processor.h"

#include <utility>

#include "models/tensor/overloaded.h"
#include "sim/datapath/kernels.h"
#include "sim/program/cost.h"

namespace packsim {
namespace {

class ModelEngine final : public PackEngine {
 public:
  EngineTime multiply(const Product& product, const Schedule& schedule, Buffers* buffers) override {
    if (buffers != nullptr) apply(product, *buffers);
    return schedule.time(product.windows.patch());
  }
};

}  // namespace

Processor::Processor(const sc_core::sc_module_name& name, const Config& config)
    : sc_module(name), clock_(config.clock_mhz) {
  SC_METHOD(finish);
  sensitive << done_;
  dont_initialize();
}

void Processor::start(Ticket& ticket) {
  current_ = &ticket;
  done_.notify(clock_.time_of(execute(ticket.command)));
}

void Processor::finish() { std::exchange(current_, nullptr)->finish(); }

EngineUnit::EngineUnit(const sc_core::sc_module_name& name, const Config& config, Buffers* buffers,
                       Ledger& ledger, std::unique_ptr<PackEngine> engine)
    : Processor(name, config),
      config_(config),
      buffers_(buffers),
      ledger_(ledger),
      engine_(engine ? std::move(engine) : std::make_unique<ModelEngine>()) {}

Cycles EngineUnit::execute(const Command& command) {
  const auto& product = std::get<Product>(command.action);
  const Schedule schedule = schedule_of(config_, product);
  const EngineTime time = engine_->multiply(product, schedule, buffers_);
  const Patch patch = product.windows.patch();
  const Cycles issuing = schedule.passes(patch) * schedule.steps(patch) * schedule.slots;
  ledger_.count_product(command, time, issuing * config_.engine.mac_units());
  return time.total();
}

Cycles VectorUnit::execute(const Command& command) {
  if (buffers_ != nullptr) {
    std::visit(Overloaded{[](const Transfer& /*never*/) {},
                          [&](const auto& action) { apply(action, *buffers_); }},
               command.action);
    if (command.probe) observer_.probed(*command.probe, buffers_->accumulators(0));
  }
  return vector_time(config_, command.action);
}

}  // namespace packsim
