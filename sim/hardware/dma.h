// Moves blocks between the transposer and DRAM or the shared buffer, a piece at a time. A piece
// holds its room in staging from its first request until it has arrived, so staging bounds the
// bytes in flight, in each direction. Free room goes to the command that is earliest in the
// program.
#pragma once

#include <tlm_utils/simple_initiator_socket.h>

#include <list>
#include <queue>

#include "sim/datapath/dram_contents.h"
#include "sim/hardware/dram_port.h"
#include "sim/hardware/machine.h"
#include "sim/hardware/recycler.h"
#include "sim/hardware/transposer.h"
#include "sim/hardware/unit.h"

namespace packsim {

class Dma final : public sc_core::sc_module, public Unit {
 public:
  DramPort dram;
  tlm_utils::simple_initiator_socket_optional<Dma> shared_buffer{"shared_buffer"};

  SC_HAS_PROCESS(Dma);
  // `transposers` are those of all engines: a shared load goes to several. `buffers`
  // are its own engine's. Both they and `contents` are null in a timing-only run.
  Dma(const sc_core::sc_module_name& name, Failure& failure, const Config& config, int engine,
      const std::vector<std::unique_ptr<Transposer>>& transposers, PerformanceMonitor& monitor,
      Observer& observer, Buffers* buffers, DramContents* contents);

  bool accepts() const override { return true; }
  void start(Ticket& ticket) override;

 private:
  struct Flight {
    Ticket* ticket;
    const Transfer* transfer;
    PieceCursor pieces;
    Index underway = 0;
  };
  struct Shipment final : Parcel, DramRequester {
    Dma* dma = nullptr;
    Flight* flight = nullptr;
    int awaited = 0;  // responses, or transposers
    Picoseconds arrival = 0;
    Index serial = 0;

    void turned() override { dma->turned(*this); }
    void served(Picoseconds done, bool write, const DramService& service) override {
      dma->monitor_.count_dram(stage, write, service);
      dma->served(*this, done);
    }
  };
  struct Later {
    bool operator()(const Shipment* a, const Shipment* b) const {
      return std::pair(a->arrival, a->serial) > std::pair(b->arrival, b->serial);
    }
  };

  Bytes& room_for(const Transfer& transfer) {
    return room_[transfer.route == Transfer::Route::load ? 0 : 1];
  }
  Bytes room_of(const Piece& piece) const { return round_up(piece.bytes(), staging_word_); }
  void fill_staging();
  void request(Shipment& shipment);
  void request_on_chip(Shipment& shipment);
  void served(Shipment& shipment, Picoseconds done);
  void take_arrivals();
  void turned(Shipment& shipment);
  void deliver(Shipment& shipment);

  Failure& failure_;
  Clock clock_;
  int engine_;
  const std::vector<std::unique_ptr<Transposer>>& transposers_;
  PerformanceMonitor& monitor_;
  Observer& observer_;
  Buffers* buffers_;
  DramContents* contents_;
  // A piece is one transaction, which is faster, and right if only its size matters to DRAM.
  bool whole_pieces_;
  Bytes staging_word_;  // each piece begins with one
  Index tile_side_;
  std::array<Bytes, 2> room_;  // inbound, outbound

  std::list<Flight> flights_;  // in program order
  Recycler<Shipment> shipments_;
  tlm::tlm_generic_payload on_chip_;
  Index shipped_ = 0;
  Index at_dram_ = 0;
  std::priority_queue<Shipment*, std::vector<Shipment*>, Later> arriving_;
  sc_core::sc_event arrived_;
};

}  // namespace packsim
