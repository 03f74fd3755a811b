#include "sim/hardware/dma.h"

#include <algorithm>
#include <utility>

#include "sim/arch/transposer_shape.h"
#include "sim/hardware/shared_run.h"

namespace packsim {
namespace {

// The stages of rtl/dma: between a load's last beat and the transposer, and before the end of a
// store or a forward is known.
constexpr Cycles kLoadStages = 4;
constexpr Cycles kStoreStages = 4;
constexpr Cycles kForwardStages = 3;

}  // namespace

Dma::Dma(const sc_core::sc_module_name& name, Failure& failure, const Config& config, int engine,
         const std::vector<std::unique_ptr<Transposer>>& transposers, PerformanceMonitor& monitor,
         Observer& observer, Buffers* buffers, DramContents* contents)
    : sc_module(name),
      bus("bus", failure, config, monitor),
      failure_(failure),
      config_(config),
      clock_(config.clock_mhz),
      engine_(engine),
      transposers_(transposers),
      monitor_(monitor),
      observer_(observer),
      buffers_(buffers),
      contents_(contents),
      whole_pieces_(contents == nullptr && !config.dram.has_device() && !config.has_macros()) {
  rings_.fill(
      {config.staging_kib * kKiB, config.has_macros() ? bus_shape(config).pieces : INT64_MAX});
  bus.on_reads_sent = [this] { fill_staging(); };
  on_chip_.set_extension(new SharedRun);  // the payload owns it
  SC_METHOD(take_arrivals);
  sensitive << arrived_;
  dont_initialize();
}

void Dma::start(Ticket& ticket) {
  const auto later = std::find_if(flights_.begin(), flights_.end(), [&](const Flight& flight) {
    return flight.ticket->serial > ticket.serial;
  });
  begin_train(*flights_.insert(later, {&ticket, &std::get<Transfer>(ticket.command.action)}));
  fill_staging();
}

void Dma::begin_train(Flight& flight) const {
  const Turn turn(*flight.transfer, flight.ticket->records.trains[flight.train], 0, nullptr);
  flight.piece = 0;
  flight.room = turn.staging_room(config_);
  flight.needs = needs_of(config_, turn);
}

// The bus takes one load's runs after the other, so room is not given out before it is wanted.
void Dma::fill_staging() {
  std::array<bool, 2> full{};
  for (Flight& flight : flights_) {
    const bool load = flight.transfer->route == Transfer::Route::load;
    const Ring& ring = ring_of(*flight.transfer);
    for (bool& stop = full[load ? 0 : 1]; !stop && !flight.all_sent();) {
      stop = flight.room > ring.room || ring.pieces == 0 || (load && !bus.reads_sent());
      if (!stop) ship(flight);
    }
  }
}

void Dma::ship(Flight& flight) {
  Ring& ring = ring_of(*flight.transfer);
  ring.room -= flight.room;
  --ring.pieces;
  ++flight.underway;

  Shipment& shipment = shipments_.take();
  shipment.dma = this;
  shipment.flight = &flight;
  shipment.room = flight.room;
  shipment.arrival.reset();
  shipment.ticket = flight.ticket;
  shipment.train = &flight.ticket->records.trains[flight.train];
  shipment.number = flight.piece;
  shipment.needs = flight.needs;
  if (++flight.piece == shipment.train->pieces() &&
      ++flight.train < flight.ticket->records.trains.size())
    begin_train(flight);

  if (flight.transfer->route == Transfer::Route::load) return request(shipment);
  transposers_[engine_]->push(shipment);
}

void Dma::request(Shipment& shipment) {
  const Transfer& transfer = *shipment.flight->transfer;
  ring_of(transfer).at_memory.push_back(&shipment);
  if (transfer.route == Transfer::Route::forward) return expect(shipment, clock_.now());
  if (at_dram_++ == 0) monitor_.set_dram_busy(engine_, true, clock_.now());

  shipment.stage = shipment.ticket->command.stage;
  const Piece piece = shipment.train->piece(shipment.number);
  if (transfer.shared_offset) return request_on_chip(shipment, piece);
  Byte* data = shipment.staging.data();
  (whole_pieces_ ? piece.staged() : piece).for_each_run([&](Address address, Bytes bytes) {
    bus.add(transfer.route == Transfer::Route::store, address, {data, data + bytes}, shipment);
    data += bytes;
  });
  bus.send();
}

// The shared buffer answers each run at once, with the time at which it is done.
void Dma::request_on_chip(Shipment& shipment, const Piece& piece) {
  const Transfer& transfer = *shipment.flight->transfer;
  const bool write = transfer.route == Transfer::Route::store;
  const Bytes offset = transfer.shared_offset.value();
  Byte* data = shipment.staging.data();
  sc_core::sc_time delay;
  on_chip_.set_command(write ? tlm::TLM_WRITE_COMMAND : tlm::TLM_READ_COMMAND);
  SharedRun& run = *on_chip_.get_extension<SharedRun>();
  run.stage = shipment.stage;
  run.continues_piece = false;
  piece.for_each_run([&](Address address, Bytes bytes) {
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
  expect(shipment, ceil_div(time_now() + picoseconds(delay), clock_.period()));
}

void Dma::expect(Shipment& shipment, Cycles done) {
  const Transfer& transfer = *shipment.flight->transfer;
  if (config_.has_macros())
    done += std::array{kLoadStages, kStoreStages, kForwardStages}[static_cast<int>(transfer.route)];
  shipment.arrival = done;
  if (&shipment == ring_of(transfer).at_memory.front()) arrived_.notify(clock_.time_until(done));
}

void Dma::take_arrivals() {
  failure_.guard([this] {
    const Cycles now = clock_.now();
    for (Ring& ring : rings_) {
      while (!ring.at_memory.empty() && ring.at_memory.front()->arrival) {
        Shipment& oldest = *ring.at_memory.front();
        if (*oldest.arrival > now) {
          arrived_.notify(clock_.time_until(*oldest.arrival));
          break;
        }
        ring.at_memory.pop_front();
        arrive(oldest);
      }
    }
  });
}

void Dma::arrive(Shipment& shipment) {
  const Transfer& transfer = *shipment.flight->transfer;
  if (transfer.route != Transfer::Route::forward && --at_dram_ == 0)
    monitor_.set_dram_busy(engine_, false, clock_.now());
  if (transfer.route != Transfer::Route::load) return deliver(shipment);
  shipment.copies_left = transfer.copies;
  for (int copy = 0; copy < transfer.copies; ++copy)
    transposers_[engine_ + copy * transfer.engine_interval]->push(shipment);
}

void Dma::turned(Shipment& shipment) {
  if (shipment.flight->transfer->route != Transfer::Route::load) return request(shipment);
  if (--shipment.copies_left == 0) deliver(shipment);
}

void Dma::deliver(Shipment& shipment) {
  Flight& flight = *shipment.flight;
  Ring& ring = ring_of(*flight.transfer);
  ring.room += shipment.room;
  ++ring.pieces;
  shipments_.give_back(shipment);
  if (--flight.underway == 0 && flight.all_sent()) {
    const std::optional<Probe>& probe = flight.ticket->command.probe;
    if (probe && buffers_ != nullptr) observer_.probed(*probe, buffers_->accumulators(0));
    flight.ticket->finish();
    flights_.remove_if([&](const Flight& other) { return &other == &flight; });
  }
  fill_staging();
}

}  // namespace packsim
