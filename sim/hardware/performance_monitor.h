// Keeps the counters, and gives every cycle of every engine exactly one cause and one stage. While
// an engine works, they are its own. While it waits, they are those of the command at the end of
// the chain that it waits for. The conflicts of that unit count as far as the wait has room for
// them.
#pragma once

#include <vector>

#include "sim/hardware/counters.h"
#include "sim/hardware/dram_service.h"
#include "sim/hardware/shared_ports.h"
#include "sim/hardware/stage_times.h"
#include "sim/hardware/timeline.h"
#include "sim/program/program.h"
#include "sim/program/walk.h"

namespace packsim {

struct Wait {
  enum class On { nothing, transfer, prefetch, vector, control };
  On on = On::control;
  int engine = 0;  // whose transfer or vector unit
  std::size_t stage = 0;

  bool operator==(const Wait&) const = default;
};

class PerformanceMonitor {
 public:
  PerformanceMonitor(const Config& config, std::size_t stages, Timeline* timeline);

  void count_accesses(const Command& command, const Footprint& footprint);
  void count_work(const Command& command, const EngineWork& work);
  void count_work(const Command& command, const VectorCost& cost);
  // As a command ends.
  void count_engine_holds(const Command& command, const SharedPorts::Outlook& outlook);
  void count_vector_conflict(int engine, Cycles cycles) {
    engines_[engine].vector_conflict += cycles;
  }
  void count_command(const Command& command, Range cycles);
  // `cycles` are those in which it was the transposer's oldest.
  void count_piece(int engine, std::size_t stage, Range cycles, Cycles conflict);
  void count_dram(std::size_t stage, bool write, const DramService& service);
  void count_fetch(std::size_t stage, Bytes bytes) { stages_[stage].dram.command_bytes += bytes; }
  void count_shared(std::size_t stage, bool write, Bytes bytes, Cycles at_port);

  // From now on.
  void set_wait(int engine, const Wait& wait, Cycles now);
  // From the next `set_idle_wait` on, and until it is given a wait of its own, it has theirs.
  void set_idle(int engine);
  bool has_idle_engines() const { return idle_engines_ > 0; }
  void set_idle_wait(const Wait& wait, Cycles now);
  // A transfer waits for the transposer while pieces queue there, or while DRAM has nothing of
  // this engine's to do. Otherwise it waits for DRAM.
  void set_transposer_load(int engine, std::size_t pieces, Cycles now);
  void set_dram_busy(int engine, bool busy, Cycles now);

  void end_stage(std::size_t stage, Cycles now);
  // Once all have ended.
  std::vector<Counters> stages() const;

 private:
  // The way between DRAM and one engine's buffers.
  struct Path {
    std::size_t pieces = 0;
    bool dram_busy = false;
    Cycles since = 0;
    Cycles transposing = 0;  // up to `since`

    Cycles transposing_until(Cycles now) const {
      return transposing + (pieces > 2 || !dram_busy ? now - since : 0);
    }
  };
  // One engine's wait, or that of the idle ones, as far as it has been counted.
  struct Waiting {
    Wait wait;
    Cycles since = 0;
    Cycles transposing_then = 0;
    Cycles awaited_conflict_then = 0;

    bool operator==(const Waiting&) const = default;
  };
  // Of the stages that have not ended, which are few.
  using SpentByStage = std::vector<std::pair<std::size_t, TimeSpent>>;
  struct Engine {
    // Of all commands and pieces that have ended, whether anyone waited for them or not.
    Cycles vector_conflict = 0;
    Cycles transposer_conflict = 0;
    Path path;
    Waiting waiting;
    // An idle engine is counted alone until its Waiting equals the others'. From then on they are
    // counted once for all, and it gets what they have gained when it leaves.
    enum class State { busy, idle_alone, idle_with_others } state = State::busy;
    SpentByStage others_on_joining;
  };
  // What one engine has of a stage that has not ended.
  struct Share {
    TimeSpent spent;
    PerBuffer<std::array<Bytes, 2>> highest;  // byte used, by bank
  };

  Share& share_of(std::size_t stage, int engine);
  Cycles awaited_conflict(const Wait& wait) const;
  template <class SpentIn>
  void settle(Waiting& waiting, Cycles now, SpentIn spent_in);
  void settle(int engine, Cycles now);
  void settle_idle(Cycles now);
  Waiting waiting_from(const Wait& wait, Cycles now) const;
  void change_wait(int engine, const Wait& wait, Cycles now);
  void catch_up_with_others(int engine);
  Path& path_at(int engine, Cycles now);

  const Config& config_;
  Timeline* timeline_;
  std::vector<Counters> stages_;
  std::vector<std::vector<Share>> shares_;  // by stage and engine
  std::vector<StageTime> times_;
  std::vector<Engine> engines_;
  Index idle_engines_ = 0;
  std::vector<int> idle_alone_;  // some may be so no longer
  Waiting idle_waiting_;
  SpentByStage idle_spent_;
};

}  // namespace packsim
