// One engine's AXI port, between its DMA and DRAM: rtl/dma and rtl/core/axi_master.sv.
//
// A run is one burst, or two where it crosses a boundary. Each way, a cycle takes one address and
// one beat. A read holds an ID until it and all before it are done. With ideal SRAM there is no
// such core, and runs go straight to DRAM.
#pragma once

#include <functional>

#include "sim/arch/core_shape.h"
#include "sim/hardware/clock.h"
#include "sim/hardware/dram_port.h"
#include "sim/hardware/performance_monitor.h"
#include "sim/hardware/read_channel.h"

namespace packsim {

// Some runs, all read or all written.
class BusJob {
 public:
  virtual ~BusJob() = default;
  // As soon as it is known when the last beat or answer will have passed, which is now or later.
  virtual void done_at(Cycles end) = 0;

  std::size_t stage = 0;  // whose traffic it is
  Index bursts_left = 0;
  Cycles end = 0;
};

class MemoryBus final : public sc_core::sc_module {
 public:
  DramPort dram;

  MemoryBus(const sc_core::sc_module_name& name, Agenda& agenda, const Config& config,
            PerformanceMonitor& monitor);

  // The run's bytes must stay where they are until it is done.
  void add(bool write, Address address, std::span<Byte> bytes, BusJob& job);
  // After a job's last run, as memory may answer at once.
  void send() { dram.send(); }
  // A read of the program goes before all others, and needs no ID.
  void fetch(Address address, Bytes bytes, Cycles from, BusJob& job);

  // It takes another piece's reads once only the last run, and one burst before that, are to go
  // out. If it does not, `on_taking_reads` is called when it does.
  bool takes_reads() const { return std::ssize(unsent_reads_) <= last_runs_bursts_ + 1; }
  std::function<void()> on_taking_reads;

 private:
  struct Request final : DramRequester {
    enum class Kind { read, write, fetch };

    MemoryBus* bus = nullptr;
    BusJob* job = nullptr;
    Kind kind = Kind::read;
    Address address = 0;
    std::span<Byte> bytes;
    Cycles from = 0;  // it reaches DRAM no earlier
    Cycles end = 0;   // once that is known

    void served(Picoseconds done, bool /*write*/, const DramService& service) override {
      bus->served(*this, done, service);
    }
    bool needs_data() const override { return kind != Kind::fetch; }
  };

  Request& request_for(Request::Kind kind, Address address, std::span<Byte> bytes, BusJob& job);
  void send_fetches(Cycles now);
  void send_reads(Cycles now);
  void send_writes(Cycles now);
  void wake_at(Cycles cycle);
  void resume();
  void served(Request& request, Picoseconds done, const DramService& service);
  void book_beats(Request& read);
  static bool oldest_is_served(const Fifo<Request*>& open);
  void return_fetches();
  void retire_reads();
  void answer_writes();
  void complete(Request& request);

  Agenda& agenda_;
  PerformanceMonitor& monitor_;
  Clock clock_;
  std::optional<BusShape> shape_;
  Recycler<Request> requests_;
  Fifo<Request*> unsent_fetches_;
  Fifo<Request*> unsent_reads_;
  Fifo<Request*> unsent_writes_;
  Fifo<Request*> open_fetches_;
  Fifo<Request*> open_reads_;
  Fifo<Cycles> ids_free_;  // when each ID that is known to come back does
  Fifo<Request*> open_writes_;
  Index last_runs_bursts_ = 0;  // of the reads
  Cycles last_retired_ = 0;
  Cycles last_answer_ = 0;
  ReadChannel read_channel_;
  Cycles addresses_free_ = 0;  // of the reads
  Cycles fetches_free_ = 0;
  Cycles write_beats_free_ = 0;
  std::array<Byte, kFetchBytes> fetched_{};
  Alarm due_{agenda_, Alarm::calling<&MemoryBus::resume>(this)};
};

}  // namespace packsim
