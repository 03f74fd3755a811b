#include "sim/hardware/processor.h"

#include <utility>

#include "models/tensor/overloaded.h"
#include "sim/datapath/kernels.h"
#include "sim/program/cost.h"

namespace packsim {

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
      engine_(std::move(engine)) {}

Cycles EngineUnit::execute(const Command& command) {
  const std::span<const Product> products = products_of(command.action);
  EngineWork work = work_of(config_, products);
  if (engine_) {
    work.time = engine_->multiply(products, buffers_);
  } else if (buffers_ != nullptr) {
    for (const Product& product : products) apply(product, *buffers_);
  }
  ledger_.count_work(command, work);
  return work.time.total();
}

Cycles VectorUnit::execute(const Command& command) {
  if (buffers_ != nullptr) {
    std::visit(Overloaded{[](const Transfer& /*never*/) {}, [](const Bundle& /*never*/) {},
                          [&](const auto& action) { apply(action, *buffers_); }},
               command.action);
    if (command.probe) observer_.probed(*command.probe, buffers_->accumulators(0));
  }
  return vector_time(config_, command.action);
}

}  // namespace packsim
