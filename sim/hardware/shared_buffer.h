// An SRAM between DRAM and all engines. It has no tags: the compiler says what lies where.
//
// Its one port serves the engines and its own prefetches, reads and writes, first come first
// served. In a cycle it reaches a window of consecutive bytes. Runs of one piece that follow each
// other in a window share that cycle, and any other short run takes a whole one.
//
// A prefetch travels from DRAM in pieces, of which just enough are in flight to keep DRAM busy.
// More would only stand in the way of the engines' own loads.
#pragma once

#include <tlm_utils/multi_passthrough_target_socket.h>

#include <deque>
#include <map>
#include <vector>

#include "sim/hardware/clock.h"
#include "sim/hardware/dram_port.h"
#include "sim/hardware/performance_monitor.h"
#include "sim/hardware/shared_run.h"
#include "sim/hardware/unit.h"
#include "sim/program/piece.h"

namespace packsim {

class SharedBuffer final : public sc_core::sc_module, public Unit {
 public:
  // Blocking transport, which never waits: it adds the time until the run is done to the delay.
  // A payload has a SharedRun.
  tlm_utils::multi_passthrough_target_socket<SharedBuffer> socket{"socket"};
  DramPort dram;

  // Without `values` it only keeps time.
  SharedBuffer(const sc_core::sc_module_name& name, Agenda& agenda, const Config& config,
               PerformanceMonitor& monitor, bool values);

  bool accepts() const override { return true; }
  void start(Ticket& ticket) override;

 private:
  struct Prefetch {
    Ticket* ticket = nullptr;
    Range unrequested;  // in DRAM
    Bytes offset = 0;   // from there to here
    Bytes unwritten = 0;
  };

  struct Arrival final : DramRequester {
    SharedBuffer* buffer = nullptr;
    Prefetch* prefetch = nullptr;
    Range place;  // in this buffer
    bool written = false;
    std::array<Byte, kPieceBytes> bytes{};

    void served(Picoseconds done, bool write, const DramService& service) override;
  };

  void transport(int initiator, tlm::tlm_generic_payload& payload, sc_core::sc_time& delay);
  // Books the port, and returns when the run is done.
  Picoseconds access(const SharedRun& run, bool write, Range place, Byte* data, Picoseconds from);
  void request_pieces();
  void wake_at(Picoseconds time, Arrival& arrival);
  void wake();

  Agenda& agenda_;
  SharedBufferConfig size_;
  Clock clock_;
  PerformanceMonitor& monitor_;
  std::vector<Byte> contents_;
  bool values_;
  Cycles port_free_ = 0;
  Range window_left_;  // of the port's last cycle, after the last run

  Bytes room_;  // for pieces in flight
  std::deque<Prefetch> prefetches_;
  Recycler<Arrival> arrivals_;
  std::multimap<Picoseconds, Arrival*> due_;  // to arrive from DRAM, or to have been written
  Alarm woken_{agenda_, Alarm::calling<&SharedBuffer::wake>(this)};
};

}  // namespace packsim
