#include "sim/hardware/processor.h"

#include <utility>

#include "models/tensor/overloaded.h"
#include "sim/datapath/kernels.h"
#include "sim/program/vector_cost.h"

namespace packsim {

Processor::Processor(Agenda& agenda, const Config& config, const Fittings& fittings,
                     SharedPorts& ports, Busy unit)
    : config_(config),
      fittings_(fittings),
      ports_(ports),
      unit_(unit),
      clock_(agenda, config.clock_mhz),
      done_(agenda, Alarm::calling<&Processor::finish>(this)) {}

void Processor::start(Ticket& ticket) {
  current_ = &ticket;
  Witness* witness = fittings_.witness;
  if (witness != nullptr) witness->before(ticket.command.action, *fittings_.buffers);
  const Cycles work = execute(ticket);
  ticket.taken_bytes = ticket.records.first_bytes;
  ticket.taken_at = clock_.now();
  ticket.taking = work;
  ports_.begin(unit_, ticket.ports, clock_.now(), work);
  done_.set(clock_.after(work));
  if (witness != nullptr) witness->after(ticket.command.action, *fittings_.buffers);
}

void Processor::finish() {
  const Cycles now = clock_.now();
  const SharedPorts::Outlook outlook = ports_.look_ahead(unit_, now);
  if (outlook.end > now) return done_.set(clock_.after(outlook.end - now));
  count_losses(current_->command, outlook);
  std::exchange(current_, nullptr)->finish();
}

Cycles EngineUnit::execute(const Ticket& ticket) {
  const Command& command = ticket.command;
  const std::span<const Product> products = products_of(command.action);
  if (deadline_ != nullptr) {
    const Cycles soonest_end = now() + deadline_->work[command.engine] - work_begun_;
    if (soonest_end > deadline_->cycles) throw DeadlineMissed{soonest_end};
  }
  EngineWork work = work_of(config(), products);
  work_begun_ += work.time.total();
  if (fittings().substitute != nullptr) {
    work.time = fittings().substitute->multiply(products);
  } else if (fittings().buffers != nullptr) {
    for (const Product& product : products) apply(product, *fittings().buffers);
  }
  monitor_.count_work(command, work);
  return work.time.total();
}

void EngineUnit::count_losses(const Command& command, const SharedPorts::Outlook& outlook) {
  monitor_.count_engine_holds(command, outlook);
}

Cycles VectorUnit::execute(const Ticket& ticket) {
  const Command& command = ticket.command;
  Buffers* buffers = fittings().buffers;
  const VectorCost& cost = ticket.records.vector;
  monitor_.count_work(command, cost);
  conflict_ = cost.conflict;
  Cycles time = cost.cycles;
  const Requantise* plain = plain_requantisation(command.action);
  if (fittings().substitute != nullptr && plain != nullptr) {
    time = fittings().substitute->requantise(*plain);
  } else if (buffers != nullptr) {
    const auto gain_and_bias = [&](const GainAndBias& both) {
      apply(both.gain, *buffers);
      if (command.probe && command.midway_tensor) {
        Probe midway = *command.probe;
        midway.view.tensor = *command.midway_tensor;
        observer_.probed(midway, buffers->accumulators(0));
      }
      apply(both.bias, *buffers);
    };
    std::visit(Overloaded{[](const Transfer& /*never*/) {}, [](const Bundle& /*never*/) {},
                          gain_and_bias, [&](const auto& action) { apply(action, *buffers); }},
               command.action);
  }
  if (buffers != nullptr && command.probe)
    observer_.probed(*command.probe, buffers->accumulators(0));
  return time;
}

void VectorUnit::count_losses(const Command& command, const SharedPorts::Outlook& outlook) {
  monitor_.count_vector_conflict(command.engine, conflict_ + outlook.lost());
}

}  // namespace packsim
