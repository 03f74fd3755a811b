#include "sim/compiler/emit/emitter.h"

namespace packsim {

Emitter::Emitter(const Config& config)
    : config_(config), engines_(config.engines), barriers_(!config.fuse_layers) {
  for (Engine& engine : engines_) {
    for (const Buffer buffer : kBuffers) engine.banks[buffer] = PingPong(config, buffer);
  }
}

void Emitter::begin_stage(std::size_t stage) {
  open_stages({static_cast<Index>(stage), 1});
  work_for(stage);
  for (Engine& engine : engines_) {
    for (const Buffer buffer : kBuffers) engine.banks[buffer].begin_stage();
  }
}

void Emitter::emit(int engine, const Action& action, const Remarks& remarks) {
  if (muted_) return;
  if (sink_) return sink_(engine, action);
  const Queue queue = queue_of(action);
  const Token self{engine, queue, ++engines_[engine].emitted[static_cast<int>(queue)]};
  const auto* transfer = std::get_if<Transfer>(&action);
  std::vector<Token> after;
  after.reserve(4);

  const Footprint footprint = footprint_of(config_, action);
  const auto part = [&](const Access& access) {
    return remarks.kept && access.place.buffer == Buffer::input ? &*remarks.kept : nullptr;
  };
  for (int copy = 0; copy < (transfer != nullptr ? transfer->copies : 1); ++copy) {
    auto& hazards = engines_[engine + (copy == 0 ? 0 : copy * transfer->engine_interval)].hazards;
    for (const Access& access : footprint)
      hazards[access.place.buffer].find(access, part(access), after);
    for (const Access& access : footprint)
      hazards[access.place.buffer].record(access, part(access), self);
  }
  if (transfer == nullptr) {
    // The engine and the vector unit finish one command before they begin the next.
    std::erase_if(after, [&](const Token& t) { return t.engine == engine && t.queue == queue; });
  } else if (transfer->route == Transfer::Route::load) {
    dram_.find(*transfer, after);
  } else if (transfer->route == Transfer::Route::store) {
    dram_.record(*transfer, self);
  }
  commands_.push_back({action, engine, stage_, open_stages_, barriers_, std::move(after),
                       remarks.probe, remarks.midway_tensor});
}

std::optional<Command> Emitter::take() {
  if (taken_ < commands_.size()) return std::move(commands_[taken_++]);
  commands_.clear();
  taken_ = 0;
  return std::nullopt;
}

}  // namespace packsim
