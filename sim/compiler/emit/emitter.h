// Lowerings emit actions in an order that would be right on a machine that did one thing at a
// time. The emitter adds the tokens that keep it right when the queues run side by side.
#pragma once

#include <functional>

#include "sim/compiler/emit/hazards.h"
#include "sim/compiler/emit/ping_pong.h"

namespace packsim {

// What an action cannot say about itself.
struct Remarks {
  std::optional<Probe> probe;  // these two, as in a Command
  std::optional<Index> midway_tensor;
  std::optional<KeptPart> kept;  // of its access to the input buffer
};

class Emitter {
 public:
  explicit Emitter(const Config& config);

  const Config& config() const { return config_; }
  PingPong& banks(int engine, Buffer buffer) { return engines_[engine].banks[buffer]; }

  void begin_stage(std::size_t stage);
  // For a fused chain, whose stages take turns.
  void open_stages(Range stages) { open_stages_ = stages; }
  // What follows is the work of this one of them.
  void work_for(std::size_t stage) { stage_ = stage; }
  // From now on no stage overlaps the one before. Without `fuse_layers` that is so from the start.
  void keep_stages_apart() { barriers_ = true; }
  // While muted it drops every action, though the banks note what they would hold.
  void mute(bool muted) { muted_ = muted; }
  // From now on each action goes to `sink`, and no command is made of it.
  void divert(std::function<void(int engine, const Action&)> sink) { sink_ = std::move(sink); }
  void emit(int engine, const Action& action, const Remarks& remarks = {});
  // The block in the buffer has these strides, or is dense.
  void load(int engine, const View& view, const Box& box, Place to, const Dims& strides = {}) {
    emit(engine, Transfer{.view = view, .box = box, .block = to, .strides = strides});
  }
  void store(int engine, Address from, const View& view, const Box& box, const Dims& strides = {}) {
    emit(engine, Transfer{.route = Transfer::Route::store,
                          .view = view,
                          .box = box,
                          .block = {.address = from},
                          .strides = strides});
  }

  // The oldest command not yet taken.
  std::optional<Command> take();

 private:
  struct Engine {
    PerBuffer<PingPong> banks;
    PerBuffer<BufferHazards> hazards;
    std::array<Index, kQueues> emitted{};
  };

  const Config& config_;
  std::vector<Engine> engines_;
  bool barriers_;
  DramHazards dram_;
  std::size_t stage_ = 0;
  Range open_stages_{0, 1};
  bool muted_ = false;
  std::function<void(int, const Action&)> sink_;
  std::vector<Command> commands_;
  std::size_t taken_ = 0;  // of those
};

}  // namespace packsim
