// A program is a stream of commands. Each joins one in-order queue of one engine, and starts when
// the commands that it names have finished.
#pragma once

#include <optional>
#include <vector>

#include "sim/program/actions.h"

namespace packsim {

// The last is the shared buffer's own, and counts as the first engine's.
enum class Queue { load_input, load_weight, load_accumulator, compute, vector, store, prefetch };
inline constexpr int kQueues = 7;
inline constexpr std::array<const char*, kQueues> kQueueNames{
    "load_input", "load_weight", "load_accumulator", "compute", "vector", "store", "prefetch"};
// The prefetches that the shared buffer's queue holds.
inline constexpr Index kPrefetchWindow = 128;

// Met once the first `count` commands of that queue have finished.
struct Token {
  int engine = 0;
  Queue queue = Queue::compute;
  Index count = 0;
};

// Shows an observer a block of results that never reaches DRAM, once a command of the vector unit
// or a load has put it in the accumulators. It takes no time.
struct Probe {
  View view;  // of the tensor in its logical layout
  Box box;
  Address results = 0;
  Dims strides{};  // as a Transfer's
};

struct Command {
  Action action;
  int engine = 0;
  std::size_t stage = 0;  // whose work it is
  // The stages that the program is at: one, or those of a fused chain, whose commands take turns.
  // They never go back. Only a prefetch is the work of a later stage than these.
  Range open_stages{0, 1};
  // It also waits until all stages before those have ended. A transfer runs ahead all the same.
  bool barrier = false;
  std::vector<Token> after;
  std::optional<Probe> probe;
  // Of a GainAndBias: the tensor of its product, whose blocks the probe then shows too.
  std::optional<Index> midway_tensor;
};

inline Queue queue_of(const Action& action) {
  if (const auto* transfer = std::get_if<Transfer>(&action)) {
    if (transfer->route == Transfer::Route::prefetch) return Queue::prefetch;
    const bool load = transfer->route == Transfer::Route::load;
    return load ? static_cast<Queue>(transfer->block.buffer) : Queue::store;
  }
  return products_of(action).empty() ? Queue::vector : Queue::compute;
}

// Commands are made as they are asked for: a large workload has millions.
class Program {
 public:
  virtual ~Program() = default;
  virtual std::size_t stages() const = 0;
  virtual std::optional<Command> next() = 0;
  // Where its records lie in DRAM.
  virtual Address address() const { return 0; }
};

}  // namespace packsim
