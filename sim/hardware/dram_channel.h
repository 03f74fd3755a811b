// One channel of a DRAM device, open page. It works on runs of bursts, not clock by clock: for
// each run it finds the earliest clock that the device's timings allow, and books the bus.
//
// From the lowest address bits up: byte in the burst, bank group, column, bank, row. So a run
// takes the bank groups in turn, in one row of one bank of each.
//
// The controller has a queue of reads and one of writes, each of `queue_depth` bursts, and behind
// them a short one for each bank. Runs enter in the order of their arrival, so one that finds no
// room holds up all after it. Of the runs in the queues, the one that can start first goes first.
#pragma once

#include "sim/hardware/dram_timing.h"

namespace packsim {

class DramChannel {
 public:
  DramChannel(const DramDevice& device, Index queue_depth);

  // Bytes of one row, at an address within the channel. If they are the `first` of their request
  // and continue the run before, they join it.
  void accept(DramRequest& request, Address address, Bytes bytes, bool first, Picoseconds now);
  void advance(Picoseconds now, std::vector<DramRequest*>& scheduled);
  Picoseconds due(Picoseconds now) const {
    if (waiting() == 0) return DramTiming::kIdle;
    return std::max(now, static_cast<Picoseconds>(static_cast<double>(next_column_) * period_));
  }

 private:
  using Clocks = Index;
  static constexpr Clocks kLongAgo = -(1 << 20);
  static constexpr Clocks kNever = INT64_MAX;

  struct Run {
    Index first = 0;  // burst
    Index bursts = 0;
    bool write = false;
    Clocks visible = 0;  // to the scheduler
    DramRequest* owner = nullptr;
    DramRequest* riders = nullptr;

    std::size_t queue() const { return write ? 1 : 0; }
  };
  struct Choice {
    std::size_t place = 0;  // among the waiting runs
    Clocks on_bus = 0;      // as far as the bus goes
    Clocks start = 0;
  };
  struct Bank {
    Index row = -1;
    Clocks may_access = 0;
    Clocks may_precharge = 0;
    Clocks may_activate = 0;
  };
  struct Group {
    Clocks activated = kLongAgo;
    Clocks accessed = kLongAgo;
    Clocks written = kLongAgo;
  };

  std::size_t waiting() const { return runs_.size() - oldest_; }
  Clocks clock_at(Picoseconds time);
  Index row_of(const Run& run) const { return run.first >> row_shift_; }
  Index group_of(const Run& run, Index i) const {
    return (run.first + i) & (device_.bank_groups - 1);
  }
  // Its bank of each group follows.
  Index first_bank_of(const Run& run) const {
    return ((run.first >> bank_shift_) & (device_.banks_per_group - 1)) * device_.bank_groups;
  }
  Clocks bus_allows(bool write) const;
  Clocks group_allows(const Run& run) const;
  Clocks activation(const Run& run, const Bank& bank, Index group) const;
  Clocks earliest(const Run& run, Clocks on_bus, Clocks too_late) const;
  void admit(Clocks now);
  Choice pick() const;
  Run take(std::size_t place);
  void refresh(Clocks before);
  Clocks serve(const Run& run, const Choice& choice);

  DramDevice device_;
  int burst_shift_, bank_shift_, row_shift_;
  Clocks burst_clocks_;
  Clocks spacing_;  // of a run's bursts
  double period_;   // ps
  Index queue_depth_;

  std::vector<Run> runs_;  // those before the oldest are served
  std::size_t oldest_ = 0;
  std::size_t overtaken_ = 0;      // how often the oldest was
  std::size_t admitted_ = 0;       // of the waiting runs, the oldest so many are in the queues
  std::array<Index, 2> queued_{};  // their bursts: to read, and to write
  std::vector<Bank> banks_;
  std::vector<Group> groups_;
  std::array<Clocks, 4> activations_{kLongAgo, kLongAgo, kLongAgo,
                                     kLongAgo};  // the last, oldest first
  Clocks next_activation_ = kLongAgo;            // as those allow
  Clocks next_column_ = 0;
  Clocks last_read_ = kLongAgo;
  Clocks last_write_ = kLongAgo;
  Clocks next_refresh_;
  std::pair<Picoseconds, Clocks> last_asked_;  // of clock_at
};

}  // namespace packsim
