// Moves blocks between the transposer and DRAM or the shared buffer, a piece at a time, as rtl/dma
// does. A piece holds its room in staging from its first request until it has arrived, so staging
// bounds the bytes in flight, in each direction. Free room goes to the command that is earliest in
// the program. Staging is a ring, so pieces come back from memory in the order in which they set
// out.
#pragma once

#include <tlm_utils/simple_initiator_socket.h>

#include <list>

#include "sim/datapath/dram_contents.h"
#include "sim/hardware/machine.h"
#include "sim/hardware/memory_bus.h"
#include "sim/hardware/recycler.h"
#include "sim/hardware/transposer.h"
#include "sim/hardware/unit.h"

namespace packsim {

class Dma final : public sc_core::sc_module, public Unit {
 public:
  MemoryBus bus;
  tlm_utils::simple_initiator_socket_optional<Dma> shared_buffer{"shared_buffer"};

  // `transposers` are those of all engines: a shared load goes to several. `buffers`
  // are its own engine's. Both they and `contents` are null in a timing-only run.
  Dma(const sc_core::sc_module_name& name, Agenda& agenda, const Config& config, int engine,
      const std::vector<std::unique_ptr<Transposer>>& transposers, PerformanceMonitor& monitor,
      Observer& observer, Buffers* buffers, DramContents* contents);

  bool accepts() const override { return true; }
  void start(Ticket& ticket) override;

 private:
  // The stages of rtl/dma. With ideal SRAM there is no such DMA, and all are 0.
  struct Stages {
    Cycles load_lead = 0;  // from a record's being offered to its first piece's setting out
    Cycles store_lead = 0;
    Cycles pieces_apart = 0;
    Cycles room_back = 0;  // from a piece's end until its room can be used
    Cycles load = 0;       // from its last beat until the transposer may choose it
    Cycles store = 0;      // from its last answer to its end
    Cycles forward = 0;    // from the transposer to its end
    Cycles stores_apart = 0;
    Cycles forwards_apart = 0;
  };

  struct Flight {
    Ticket* ticket;
    const Transfer* transfer;
    std::size_t train = 0;  // these two are the next piece's
    Index piece = 0;
    Index underway = 0;
    Cycles offered = 0;  // from then on, its queue has that train's record
    // Of each piece of that train.
    Bytes room = 0;
    TurnNeeds needs;

    bool loads() const { return transfer->route == Transfer::Route::load; }
    bool all_sent() const { return train == ticket->records.trains.size(); }
  };

  struct Shipment final : Parcel, BusJob {
    Dma* dma = nullptr;
    Flight* flight = nullptr;
    Bytes room = 0;
    int copies_left = 0;            // for the transposers to turn
    std::optional<Cycles> arrival;  // from memory

    void chosen() override { dma->chosen(*this); }
    void turned() override { dma->turned(*this); }
    void done_at(Cycles cycle) override { dma->expect(*this, cycle); }
  };

  // The pieces of one direction.
  struct Ring {
    Bytes room = 0;
    Index pieces = 0;           // that it still has room for
    Fifo<Shipment*> at_memory;  // in order
    Cycles next_launch = 0;
    Cycles last_arrival = 0;
  };

  Ring& ring_of(const Transfer& transfer) {
    return rings_[transfer.route == Transfer::Route::load ? 0 : 1];
  }
  void begin_train(Flight& flight) const;
  void fill_staging();
  bool may_ship(const Flight& flight, Cycles now);
  void ship(Flight& flight);
  void launch(Flight& flight);
  void chosen(Shipment& shipment);
  void request(Shipment& shipment);
  void request_on_chip(Shipment& shipment, const Piece& piece);
  void expect(Shipment& shipment, Cycles done);
  void take_arrivals();
  void arrive(Shipment& shipment);
  void turned(Shipment& shipment);
  void deliver(Shipment& shipment);

  Agenda& agenda_;
  const Config& config_;
  Clock clock_;
  int engine_;
  const std::vector<std::unique_ptr<Transposer>>& transposers_;
  PerformanceMonitor& monitor_;
  Observer& observer_;
  Buffers* buffers_;
  DramContents* contents_;
  // A piece is one transaction, which is faster, and right if only its size matters to DRAM.
  bool whole_pieces_;
  Stages stages_;
  Bytes program_word_;
  bool store_offered_ = false;  // to the transposer, which has not yet chosen it
  std::array<Ring, 2> rings_;   // inbound, outbound
  std::list<Flight> flights_;   // in program order
  Recycler<Shipment> shipments_;
  tlm::tlm_generic_payload on_chip_;
  Index at_dram_ = 0;
  Alarm arrived_{agenda_, Alarm::calling<&Dma::take_arrivals>(this)};
  Alarm may_launch_{agenda_, Alarm::calling<&Dma::fill_staging>(this)};
};

}  // namespace packsim
