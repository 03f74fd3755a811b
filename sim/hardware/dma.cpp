#include "sim/hardware/dma.h"

#include <algorithm>
#include <utility>

#include "sim/arch/transposer_shape.h"
#include "sim/hardware/shared_run.h"

namespace packsim {

Dma::Dma(const sc_core::sc_module_name& name, Failure& failure, const Config& config, int engine,
         const std::vector<std::unique_ptr<Transposer>>& transposers, PerformanceMonitor& monitor,
         Observer& observer, Buffers* buffers, DramContents* contents)
    : sc_module(name),
      dram("dram", failure),
      failure_(failure),
      clock_(config.clock_mhz),
      engine_(engine),
      transposers_(transposers),
      monitor_(monitor),
      observer_(observer),
      buffers_(buffers),
      contents_(contents),
      whole_pieces_(contents == nullptr && !config.dram.has_device()),
      staging_word_(config.has_macros() ? transposer_shape(config).macros.word : 1),
      tile_side_(config.has_macros() ? transposer_shape(config).tile_side() : 1),
      room_{config.staging_kib * kKiB, config.staging_kib * kKiB} {
  on_chip_.set_extension(new SharedRun);  // the payload owns it
  SC_METHOD(take_arrivals);
  sensitive << arrived_;
  dont_initialize();
}

void Dma::start(Ticket& ticket) {
  const auto& transfer = std::get<Transfer>(ticket.command.action);
  const Dims strides = transfer.block_strides();
  const auto later = std::find_if(flights_.begin(), flights_.end(), [&](const Flight& flight) {
    return flight.ticket->serial > ticket.serial;
  });
  flights_.insert(later, {&ticket, &transfer,
                          PieceCursor(patterns(transfer.view, transfer.box, transfer.block.address,
                                               strides, transfer.plane),
                                      tile_side_)});
  fill_staging();
}

void Dma::fill_staging() {
  std::array<bool, 2> full{};
  for (Flight& flight : flights_) {
    const bool load = flight.transfer->route == Transfer::Route::load;
    Bytes& room = room_for(*flight.transfer);
    for (bool& stop = full[load ? 0 : 1]; !stop && !flight.pieces.done(); flight.pieces.advance()) {
      const Bytes bytes = room_of(flight.pieces.current());
      stop = bytes > room;
      if (stop) break;
      room -= bytes;
      ++flight.underway;
      Shipment& shipment = shipments_.take();
      shipment.dma = this;
      shipment.flight = &flight;
      shipment.transfer = flight.transfer;
      shipment.stage = flight.ticket->command.stage;
      shipment.command = flight.ticket->serial;
      shipment.piece = flight.pieces.current();
      shipment.serial = shipped_++;
      if (load) {
        request(shipment);
      } else {
        transposers_[engine_]->push(shipment);
      }
    }
  }
}

void Dma::request(Shipment& shipment) {
  if (at_dram_++ == 0) monitor_.set_dram_busy(engine_, true, clock_.now());
  shipment.awaited = 0;
  shipment.arrival = 0;
  if (shipment.transfer->shared_offset) return request_on_chip(shipment);
  const bool write = shipment.transfer->route == Transfer::Route::store;
  Byte* data = shipment.staging.data();
  (whole_pieces_ ? shipment.piece.staged() : shipment.piece)
      .for_each_run([&](Address address, Bytes bytes) {
        dram.request(write, address, {data, data + bytes}, shipment);
        data += bytes;
        ++shipment.awaited;
      });
  dram.send();
}

// The shared buffer answers each run at once, with the time at which it is done.
void Dma::request_on_chip(Shipment& shipment) {
  const bool write = shipment.transfer->route == Transfer::Route::store;
  const Bytes offset = shipment.transfer->shared_offset.value();
  Byte* data = shipment.staging.data();
  sc_core::sc_time delay;
  on_chip_.set_command(write ? tlm::TLM_WRITE_COMMAND : tlm::TLM_READ_COMMAND);
  SharedRun& run = *on_chip_.get_extension<SharedRun>();
  run.stage = shipment.stage;
  run.continues_piece = false;
  shipment.piece.for_each_run([&](Address address, Bytes bytes) {
    on_chip_.set_address(address + offset);
    on_chip_.set_data_ptr(data);
    on_chip_.set_data_length(bytes);
    delay = sc_core::SC_ZERO_TIME;
    shared_buffer->b_transport(on_chip_, delay);
    run.continues_piece = true;
    // The host checks the tensor, so it keeps a copy, which no load ever reads.
    if (write && contents_ != nullptr) std::copy_n(data, bytes, contents_->find(address, bytes));
    data += bytes;
  });
  shipment.awaited = 1;
  served(shipment, time_now() + picoseconds(delay));
}

void Dma::served(Shipment& shipment, Picoseconds done) {
  shipment.arrival = std::max(shipment.arrival, done);
  if (--shipment.awaited > 0) return;
  shipment.arrival = round_up(shipment.arrival, clock_.period());
  arriving_.push(&shipment);
  arrived_.notify(as_time(shipment.arrival - time_now()));
}

void Dma::take_arrivals() {
  failure_.guard([this] {
    const Picoseconds now = time_now();
    while (!arriving_.empty() && arriving_.top()->arrival <= now) {
      Shipment& shipment = *arriving_.top();
      arriving_.pop();
      if (--at_dram_ == 0) monitor_.set_dram_busy(engine_, false, clock_.now());
      const Transfer& transfer = *shipment.transfer;
      if (transfer.route == Transfer::Route::store) {
        deliver(shipment);
        continue;
      }
      shipment.awaited = transfer.copies;
      for (int copy = 0; copy < transfer.copies; ++copy) {
        transposers_[engine_ + copy * transfer.engine_interval]->push(shipment);
      }
    }
    if (!arriving_.empty()) arrived_.notify(as_time(arriving_.top()->arrival - now));
  });
}

void Dma::turned(Shipment& shipment) {
  const Transfer::Route route = shipment.transfer->route;
  if (route == Transfer::Route::store) return request(shipment);
  if (route == Transfer::Route::forward || --shipment.awaited == 0) deliver(shipment);
}

void Dma::deliver(Shipment& shipment) {
  Flight& flight = *shipment.flight;
  room_for(*flight.transfer) += room_of(shipment.piece);
  shipments_.give_back(shipment);
  if (--flight.underway == 0 && flight.pieces.done()) {
    const std::optional<Probe>& probe = flight.ticket->command.probe;
    if (probe && buffers_ != nullptr) observer_.probed(*probe, buffers_->accumulators(0));
    flight.ticket->finish();
    flights_.remove_if([&](const Flight& other) { return &other == &flight; });
  }
  fill_staging();
}

}  // namespace packsim
