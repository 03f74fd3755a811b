#include "sim/hardware/memory_bus.h"

namespace packsim {
namespace {

constexpr Cycles kUnknown = INT64_MAX / 2;
// From a read's last beat until its ID is on a new address.
constexpr Cycles kIdTurnaround = 3;
// From a piece's leaving the transposer to its first beat, through the splitter and staging.
constexpr Cycles kWriteLead = 9;
// From a piece's setting out to its first address.
constexpr Cycles kReadLead = 4;
// From room in the fetch unit to its address, and from that to the next.
constexpr Cycles kFetchLead = 2;
constexpr Cycles kFetchesApart = 2;

}  // namespace

MemoryBus::MemoryBus(const sc_core::sc_module_name& name, Agenda& agenda, const Config& config,
                     PerformanceMonitor& monitor)
    : sc_module(name),
      dram("dram", agenda),
      agenda_(agenda),
      monitor_(monitor),
      clock_(agenda, config.clock_mhz) {
  if (config.has_macros()) {
    shape_ = bus_shape(config);
    for (Index id = 0; id < shape_->read_ids; ++id) ids_free_.push(0);
  }
}

MemoryBus::Request& MemoryBus::request_for(Request::Kind kind, Address address,
                                           std::span<Byte> bytes, BusJob& job) {
  Request& request = requests_.take();
  request.bus = this;
  request.job = &job;
  request.kind = kind;
  request.address = address;
  request.bytes = bytes;
  request.end = kUnknown;
  if (job.bursts_left++ == 0) job.end = 0;
  return request;
}

void MemoryBus::add(bool write, Address address, std::span<Byte> bytes, BusJob& job) {
  const Request::Kind kind = write ? Request::Kind::write : Request::Kind::read;
  if (!shape_) return dram.request(write, address, bytes, request_for(kind, address, bytes, job));

  const Bytes span = shape_->burst_span();
  if (!write) last_runs_bursts_ = ceil_div(address % span + std::ssize(bytes), span);
  while (!bytes.empty()) {
    const Bytes count = std::min(std::ssize(bytes), span - address % span);
    Request& request = request_for(kind, address, bytes.first(count), job);
    if (write) {
      write_beats_free_ =
          std::max(write_beats_free_, clock_.now() + kWriteLead) + shape_->beats(address, count);
    }
    request.from = write ? write_beats_free_ - 1 : clock_.now() + kReadLead;
    Fifo<Request*>& unsent = write ? unsent_writes_ : unsent_reads_;
    if (unsent.empty()) wake_at(request.from);
    unsent.push(&request);
    address += count;
    bytes = bytes.subspan(count);
  }
}

void MemoryBus::fetch(Address address, Bytes bytes, Cycles from, BusJob& job) {
  Request& request =
      request_for(Request::Kind::fetch, address, std::span(fetched_).first(bytes), job);
  request.from = std::max(fetches_free_, from + kFetchLead);
  fetches_free_ = request.from + kFetchesApart;
  unsent_fetches_.push(&request);
  wake_at(request.from);
}

void MemoryBus::send_fetches(Cycles now) {
  for (; !unsent_fetches_.empty(); unsent_fetches_.pop()) {
    Request& fetch = *unsent_fetches_.front();
    if (fetch.from > now) return wake_at(fetch.from);
    addresses_free_ = std::max(addresses_free_, now) + 1;
    if (shape_) open_fetches_.push(&fetch);
    dram.request(false, fetch.address, fetch.bytes, fetch);
  }
}

void MemoryBus::send_reads(Cycles now) {
  for (; !unsent_reads_.empty(); unsent_reads_.pop()) {
    if (ids_free_.empty()) return;
    const Cycles from = std::max({addresses_free_, unsent_reads_.front()->from, ids_free_.front()});
    if (from > now) return wake_at(from);
    ids_free_.pop();
    Request& read = *unsent_reads_.front();
    open_reads_.push(&read);
    addresses_free_ = std::max(addresses_free_, now) + 1;
    dram.request(false, read.address, read.bytes, read);
  }
}

void MemoryBus::send_writes(Cycles now) {
  for (; !unsent_writes_.empty() && unsent_writes_.front()->from <= now; unsent_writes_.pop()) {
    Request& write = *unsent_writes_.front();
    open_writes_.push(&write);
    dram.request(true, write.address, write.bytes, write);
  }
  if (!unsent_writes_.empty()) wake_at(unsent_writes_.front()->from);
}

void MemoryBus::wake_at(Cycles cycle) { due_.set(clock_.start_of(cycle)); }

void MemoryBus::resume() {
  const bool took_reads = takes_reads();
  const Cycles now = clock_.now();
  send_fetches(now);
  send_reads(now);
  send_writes(now);
  dram.send();
  if (!took_reads && takes_reads()) on_taking_reads();
}

void MemoryBus::served(Request& request, Picoseconds done, const DramService& service) {
  BusJob& job = *request.job;
  const bool write = request.kind == Request::Kind::write;
  monitor_.count_dram(job.stage, write, service);
  if (request.kind == Request::Kind::fetch) monitor_.count_fetch(job.stage, service.bytes);

  request.end = ceil_div(done, clock_.period());
  if (!shape_) {
    complete(request);
  } else if (write) {
    answer_writes();
  } else if (request.kind == Request::Kind::fetch) {
    return_fetches();
  } else {
    book_beats(request);
    retire_reads();
  }
}

void MemoryBus::book_beats(Request& read) {
  const Cycles beats = shape_->beats(read.address, std::ssize(read.bytes));
  read.end = read_channel_.book(clock_.now(), read.end, beats).end();
}

bool MemoryBus::oldest_is_served(const Fifo<Request*>& open) {
  return !open.empty() && open.front()->end != kUnknown;
}

// They have one ID, so they keep their order.
void MemoryBus::return_fetches() {
  while (oldest_is_served(open_fetches_)) {
    Request& fetch = *open_fetches_.pop();
    book_beats(fetch);
    complete(fetch);
  }
}

// So have writes, and a cycle brings one answer.
void MemoryBus::answer_writes() {
  while (oldest_is_served(open_writes_)) {
    Request& write = *open_writes_.pop();
    write.end = last_answer_ = std::max(write.end, last_answer_ + 1);
    complete(write);
  }
}

// IDs come back in turn, one a cycle.
void MemoryBus::retire_reads() {
  while (oldest_is_served(open_reads_)) {
    Request& read = *open_reads_.pop();
    read.end = last_retired_ = std::max(read.end, last_retired_ + 1);
    if (ids_free_.empty() && !unsent_reads_.empty()) wake_at(read.end + kIdTurnaround);
    ids_free_.push(read.end + kIdTurnaround);
    complete(read);
  }
}

void MemoryBus::complete(Request& request) {
  BusJob& job = *request.job;
  job.end = std::max(job.end, request.end);
  requests_.give_back(request);
  if (--job.bursts_left == 0) job.done_at(job.end);
}

}  // namespace packsim
