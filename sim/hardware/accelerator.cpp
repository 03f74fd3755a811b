#include "sim/hardware/accelerator.h"

namespace packsim {

Accelerator::Accelerator(const sc_core::sc_module_name& name, const Config& config,
                         Program& program, const MachineOptions& options, Agenda& agenda)
    : sc_module(name),
      monitor_(config, program.stages(), options.timeline),
      sequencer_(agenda, config, program, monitor_,
                 options.observer != nullptr ? *options.observer : nobody_, options.jitter),
      ports_(config.engines, SharedPorts(config)) {
  Observer& observer = options.observer != nullptr ? *options.observer : nobody_;
  for (int e = 0; e < config.engines; ++e) {
    buffers_.push_back(options.contents != nullptr ? std::make_unique<Buffers>(config) : nullptr);
    substitutes_.push_back(
        options.make_substitute ? options.make_substitute(e, buffers_.back().get()) : nullptr);
    const Fittings fittings{buffers_.back().get(), substitutes_.back().get(), options.witness};
    transposers_.push_back(
        std::make_unique<Transposer>(agenda, config, e, fittings, ports_[e], monitor_));
    dmas_.push_back(std::make_unique<Dma>(("dma" + std::to_string(e)).c_str(), agenda, config, e,
                                          transposers_, monitor_, observer, fittings.buffers,
                                          options.contents));
    dram_ports_.push_back(&dmas_.back()->bus.dram);
    sequencer_.fetch_through(dmas_.back()->bus);
    for (const Queue queue :
         {Queue::load_input, Queue::load_weight, Queue::load_accumulator, Queue::store}) {
      sequencer_.attach(e, queue, *dmas_.back());
    }
    processors_.push_back(std::make_unique<EngineUnit>(agenda, config, fittings, ports_[e],
                                                       monitor_, options.deadline));
    sequencer_.attach(e, Queue::compute, *processors_.back());
    processors_.push_back(
        std::make_unique<VectorUnit>(agenda, config, fittings, ports_[e], monitor_, observer));
    sequencer_.attach(e, Queue::vector, *processors_.back());
  }
  if (!config.shared_buffer.present()) return;
  shared_buffer_ = std::make_unique<SharedBuffer>("shared_buffer", agenda, config, monitor_,
                                                  options.contents != nullptr);
  for (const auto& dma : dmas_) dma->shared_buffer.bind(shared_buffer_->socket);
  sequencer_.attach(0, Queue::prefetch, *shared_buffer_);
  dram_ports_.push_back(&shared_buffer_->dram);
}

bool Accelerator::clock_substitutes() {
  bool any = false;
  for (const auto& transposer : transposers_) any = transposer->clock_substitute() || any;
  return any;
}

std::vector<Counters> Accelerator::counters() const {
  sequencer_.expect_finished();
  return monitor_.stages();
}

}  // namespace packsim
