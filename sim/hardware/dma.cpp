#include "sim/hardware/dma.h"

#include <algorithm>
#include <utility>

#include "sim/arch/transposer_shape.h"
#include "sim/hardware/shared_run.h"

namespace packsim {

Dma::Dma(const sc_core::sc_module_name& name, Agenda& agenda, const Config& config, int engine,
         const std::vector<std::unique_ptr<Transposer>>& transposers, PerformanceMonitor& monitor,
         Observer& observer, Buffers* buffers, DramContents* contents)
    : sc_module(name),
      bus("bus", agenda, config, monitor),
      agenda_(agenda),
      config_(config),
      clock_(agenda, config.clock_mhz),
      engine_(engine),
      transposers_(transposers),
      monitor_(monitor),
      observer_(observer),
      buffers_(buffers),
      contents_(contents),
      whole_pieces_(contents == nullptr && !config.dram.has_device() && !config.has_macros()),
      program_word_(bus_shape(config).program_word()) {
  if (config.has_macros()) {
    stages_ = {.load_lead = 2,
               .store_lead = 1,
               .pieces_apart = 3,
               .room_back = 1,
               .load = 3,
               .store = 3,
               .forward = 2,
               .stores_apart = 3,
               .forwards_apart = 2};
  }
  rings_.fill(
      {config.staging_kib * kKiB, config.has_macros() ? bus_shape(config).pieces : INT64_MAX});
  bus.on_taking_reads = [this] { fill_staging(); };
  on_chip_.set_extension(new SharedRun);  // the payload owns it
}

void Dma::start(Ticket& ticket) {
  const auto later = std::find_if(flights_.begin(), flights_.end(), [&](const Flight& flight) {
    return flight.ticket->serial > ticket.serial;
  });
  Flight& flight = *flights_.insert(later, {&ticket, &std::get<Transfer>(ticket.command.action)});
  flight.offered = clock_.now();
  begin_train(flight);
  fill_staging();
}

void Dma::begin_train(Flight& flight) const {
  const Turn turn(*flight.transfer, flight.ticket->records.trains[flight.train], 0, nullptr);
  flight.piece = 0;
  flight.room = turn.staging_room(config_);
  flight.needs = needs_of(config_, turn);
}

// Each way, only the earliest command that offers a record may have room.
void Dma::fill_staging() {
  const Cycles now = clock_.now();
  std::array<bool, 2> stopped{};
  for (Flight& flight : flights_) {
    bool& stop = stopped[flight.loads() ? 0 : 1];
    while (!stop && !flight.all_sent()) {
      if (flight.offered > now) {
        may_launch_.set(clock_.start_of(flight.offered));
        break;
      }
      stop = !may_ship(flight, now);
      if (!stop) ship(flight);
    }
  }
}

// If only time is wanting, it sees that it is asked again then.
bool Dma::may_ship(const Flight& flight, Cycles now) {
  const Ring& ring = ring_of(*flight.transfer);
  if (flight.room > ring.room || ring.pieces == 0) return false;
  if (flight.loads() ? !bus.takes_reads() : store_offered_) return false;
  const Cycles lead = flight.loads() ? stages_.load_lead : stages_.store_lead;
  const Cycles from = std::max(ring.next_launch, flight.offered + lead);
  if (from > now) may_launch_.set(clock_.start_of(from));
  return from <= now;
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

  if (flight.loads()) {
    launch(flight);
    return request(shipment);
  }
  store_offered_ = true;
  transposers_[engine_]->push(shipment);
}

// A train's last piece takes its record from the queue, which only then puts the next together.
void Dma::launch(Flight& flight) {
  const Cycles now = clock_.now();
  const CommandRecords& records = flight.ticket->records;
  ring_of(*flight.transfer).next_launch = now + stages_.pieces_apart;
  if (++flight.piece < records.trains[flight.train].pieces()) return;
  flight.ticket->take_record(now);
  flight.offered = now + assembly_cycles(records.first_bytes, program_word_);
  if (++flight.train < records.trains.size()) begin_train(flight);
}

void Dma::chosen(Shipment& shipment) {
  if (shipment.flight->loads()) return;
  store_offered_ = false;
  launch(*shipment.flight);
  may_launch_.set(clock_.after(stages_.pieces_apart));
}

void Dma::request(Shipment& shipment) {
  const Transfer& transfer = *shipment.flight->transfer;
  ring_of(transfer).at_memory.push(&shipment);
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
    delay = agenda_.delay_of(agenda_.now());
    shared_buffer->b_transport(on_chip_, delay);
    run.continues_piece = true;
    // The host checks the tensor, so it keeps a copy, which no load ever reads.
    if (write && contents_ != nullptr) std::copy_n(data, bytes, contents_->find(address, bytes));
    data += bytes;
  });
  expect(shipment, ceil_div(agenda_.time_of(delay), clock_.period()));
}

void Dma::expect(Shipment& shipment, Cycles done) {
  const Transfer& transfer = *shipment.flight->transfer;
  const bool forwards = transfer.route == Transfer::Route::forward;
  done += shipment.flight->loads() ? stages_.load : forwards ? stages_.forward : stages_.store;
  shipment.arrival = done;
  if (&shipment == ring_of(transfer).at_memory.front()) arrived_.set(clock_.start_of(done));
}

void Dma::take_arrivals() {
  const Cycles now = clock_.now();
  for (Ring& ring : rings_) {
    while (!ring.at_memory.empty() && ring.at_memory.front()->arrival) {
      Shipment& oldest = *ring.at_memory.front();
      const bool stores = oldest.flight->transfer->route == Transfer::Route::store;
      const Cycles apart = oldest.flight->loads() ? 0
                           : stores               ? stages_.stores_apart
                                                  : stages_.forwards_apart;
      const Cycles arrival = std::max(*oldest.arrival, ring.last_arrival + apart);
      if (arrival > now) {
        arrived_.set(clock_.start_of(arrival));
        break;
      }
      ring.last_arrival = now;
      ring.at_memory.pop();
      arrive(oldest);
    }
  }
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
  if (ring.room < kPieceBytes || ring.pieces == 0)
    ring.next_launch = std::max(ring.next_launch, clock_.now() + stages_.room_back);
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
