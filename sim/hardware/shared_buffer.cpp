#include "sim/hardware/shared_buffer.h"

#include <algorithm>
#include <stdexcept>
#include <string>

namespace packsim {
namespace {

// Unlike DRAM, it is not cleared by the host. A program that relies on that then fails its check.
constexpr Byte kPowerUpByte = 0xa5;

Bytes bytes_in_flight(const Config& config) {
  constexpr double kLatenciesCovered = 2;
  const double rate =
      std::min(config.peak_dram_bytes_per_cycle(), to_real(config.shared_buffer.bytes_per_cycle));
  const double latency =
      config.dram_latency_cycles() + to_real(config.shared_buffer.latency_cycles);
  return 2 * kPieceBytes + static_cast<Bytes>(kLatenciesCovered * latency * rate);
}

}  // namespace

SharedBuffer::SharedBuffer(const sc_core::sc_module_name& name, Agenda& agenda,
                           const Config& config, PerformanceMonitor& monitor, bool values)
    : sc_module(name),
      dram("dram", agenda),
      agenda_(agenda),
      size_(config.shared_buffer),
      clock_(agenda, config.clock_mhz),
      monitor_(monitor),
      values_(values),
      room_(bytes_in_flight(config)) {
  socket.register_b_transport(this, &SharedBuffer::transport);
}

void SharedBuffer::transport(int /*initiator*/, tlm::tlm_generic_payload& payload,
                             sc_core::sc_time& delay) {
  const Range place{static_cast<Address>(payload.get_address()), payload.get_data_length()};
  const Picoseconds done = access(*payload.get_extension<SharedRun>(), payload.is_write(), place,
                                  payload.get_data_ptr(), agenda_.time_of(delay));
  delay = agenda_.delay_of(done);
  payload.set_response_status(tlm::TLM_OK_RESPONSE);
}

Picoseconds SharedBuffer::access(const SharedRun& run, bool write, Range place, Byte* data,
                                 Picoseconds from) {
  if (place.first < 0 || place.end() > size_.bytes())
    throw std::logic_error("the shared buffer has no address " + std::to_string(place.first));
  if (values_) {
    // Only what is used takes the host's memory.
    if (place.end() > std::ssize(contents_)) contents_.resize(place.end(), kPowerUpByte);
    Byte* stored = contents_.data() + place.first;
    std::copy_n(write ? data : stored, place.count, write ? stored : data);
  }
  const bool shares = run.continues_piece && window_left_.holds(place.first);
  const Range rest = Range::between(shares ? window_left_.end() : place.first, place.end());
  const Cycles cycles = ceil_div(rest.count, size_.bytes_per_cycle);
  window_left_ = Range::between(place.end(), rest.first + cycles * size_.bytes_per_cycle);
  port_free_ = std::max(port_free_, ceil_div(from, clock_.period())) + cycles;
  monitor_.count_shared(run.stage, write, place.count, cycles);
  return (port_free_ + size_.latency_cycles) * clock_.period();
}

void SharedBuffer::start(Ticket& ticket) {
  const auto& transfer = std::get<Transfer>(ticket.command.action);
  const Range bytes{transfer.view.base + transfer.box.origin[3], transfer.bytes()};
  ticket.take_record(clock_.now());
  prefetches_.push_back({&ticket, bytes, transfer.shared_offset.value(), bytes.count});
  request_pieces();
}

void SharedBuffer::request_pieces() {
  for (Prefetch& prefetch : prefetches_) {
    for (Range& rest = prefetch.unrequested; rest.count > 0 && room_ >= kPieceBytes;) {
      const Range piece{rest.first, std::min(rest.count, kPieceBytes)};
      rest = Range::between(piece.end(), rest.end());
      room_ -= kPieceBytes;
      Arrival& arrival = arrivals_.take();
      arrival.buffer = this;
      arrival.prefetch = &prefetch;
      arrival.place = {piece.first + prefetch.offset, piece.count};
      arrival.written = false;
      dram.request(false, piece.first, std::span(arrival.bytes).first(piece.count), arrival);
    }
    if (room_ < kPieceBytes) break;
  }
  dram.send();
}

void SharedBuffer::Arrival::served(Picoseconds done, bool write, const DramService& service) {
  buffer->monitor_.count_dram(prefetch->ticket->command.stage, write, service);
  buffer->wake_at(round_up(done, buffer->clock_.period()), *this);
}

void SharedBuffer::wake_at(Picoseconds time, Arrival& arrival) {
  due_.emplace(time, &arrival);
  woken_.set(time);
}

void SharedBuffer::wake() {
  const Picoseconds now = agenda_.now();
  while (!due_.empty() && due_.begin()->first <= now) {
    Arrival& arrival = *due_.extract(due_.begin()).mapped();
    Prefetch& prefetch = *arrival.prefetch;
    if (!std::exchange(arrival.written, true)) {
      SharedRun run;
      run.stage = prefetch.ticket->command.stage;
      wake_at(access(run, true, arrival.place, arrival.bytes.data(), now), arrival);
      continue;
    }
    room_ += kPieceBytes;
    prefetch.unwritten -= arrival.place.count;
    if (prefetch.unwritten == 0) prefetch.ticket->finish();
    arrivals_.give_back(arrival);
  }
  while (!prefetches_.empty() && prefetches_.front().unwritten == 0) prefetches_.pop_front();
  request_pieces();
  if (!due_.empty()) woken_.set(due_.begin()->first);
}

}  // namespace packsim
