// A Program made of one lowering a stage.
#pragma once

#include <functional>

#include "models/tensor/interruption.h"
#include "sim/compiler/emit/emitter.h"
#include "sim/compiler/emit/lowering.h"

namespace packsim {

class Stream final : public Program {
 public:
  using Lower = std::function<Lowering(std::size_t stage, Emitter&)>;

  Stream(const Config& config, std::size_t stages, Lower lower, Address address = 0)
      : emitter_(config), stages_(stages), lower_(std::move(lower)), address_(address) {}

  std::size_t stages() const override { return stages_; }
  Address address() const override { return address_; }
  std::optional<Command> next() override {
    while (true) {
      if (auto command = emitter_.take()) return command;
      interruption_point();
      if (lowering_.resume()) continue;
      if (next_stage_ == stages_) return std::nullopt;
      emitter_.begin_stage(next_stage_);
      lowering_ = lower_(next_stage_++, emitter_);
    }
  }

 private:
  Emitter emitter_;
  std::size_t stages_;
  Lower lower_;
  Address address_;
  std::size_t next_stage_ = 0;
  Lowering lowering_;
};

}  // namespace packsim
