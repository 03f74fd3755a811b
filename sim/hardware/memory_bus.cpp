#include "sim/hardware/memory_bus.h"

namespace packsim {
namespace {

constexpr Cycles kUnknown = INT64_MAX / 2;
// From a read's last beat until its ID is on a new address.
constexpr Cycles kIdTurnaround = 3;
// From a piece's leaving the transposer to its first beat, through the splitter and staging.
constexpr Cycles kWriteLead = 9;
// From a load's start to its first address. Later pieces hide that behind the bursts before.
constexpr Cycles kReadLead = 5;
// From room in the fetch unit to its address, and from that to the next.
constexpr Cycles kFetchLead = 3;
constexpr Cycles kFetchesApart = 2;

}  // namespace

MemoryBus::MemoryBus(const sc_core::sc_module_name& name, Failure& failure, const Config& config,
                     PerformanceMonitor& monitor)
    : sc_module(name),
      dram("dram", failure),
      failure_(failure),
      monitor_(monitor),
      clock_(config.clock_mhz) {
  if (config.has_macros()) shape_ = bus_shape(config);
  SC_METHOD(resume);
  sensitive << due_;
  dont_initialize();
}

MemoryBus::Request& MemoryBus::request_for(Request::Kind kind, Address address,
                                           std::span<Byte> bytes, BusJob& job) {
  Request& request = requests_.take();
  request.bus = this;
  request.job = &job;
  request.kind = kind;
  request.address = address;
  request.bytes = bytes;
  request.time = kUnknown;
  if (job.bursts_left++ == 0) job.end = 0;
  return request;
}

void MemoryBus::add(bool write, Address address, std::span<Byte> bytes, BusJob& job) {
  const Request::Kind kind = write ? Request::Kind::write : Request::Kind::read;
  if (!shape_) return dram.request(write, address, bytes, request_for(kind, address, bytes, job));

  if (!write && reads_sent() && addresses_free_ < clock_.now())
    addresses_free_ = clock_.now() + kReadLead;
  for (const Bytes span = shape_->burst_span(); !bytes.empty();) {
    const Bytes count = std::min(std::ssize(bytes), span - address % span);
    Request& request = request_for(kind, address, bytes.first(count), job);
    if (write) {
      write_beats_free_ =
          std::max(write_beats_free_, clock_.now() + kWriteLead) + shape_->beats(address, count);
      request.time = write_beats_free_ - 1;
    }
    (write ? unsent_writes_ : unsent_reads_).push_back(&request);
    address += count;
    bytes = bytes.subspan(count);
  }
}

void MemoryBus::fetch(Address address, Bytes bytes, BusJob& job) {
  Request& request =
      request_for(Request::Kind::fetch, address, std::span(fetched_).first(bytes), job);
  request.time = std::max(fetches_free_, clock_.now() + kFetchLead);
  fetches_free_ = request.time + kFetchesApart;
  unsent_fetches_.push_back(&request);
  wake_at(request.time);
}

void MemoryBus::send() {
  const Cycles now = clock_.now();
  if (!unsent_fetches_.empty()) send_fetches(now);
  if (!unsent_reads_.empty()) send_reads(now);
  if (!unsent_writes_.empty()) send_writes(now);
  dram.send();
}

void MemoryBus::send_fetches(Cycles now) {
  for (; !unsent_fetches_.empty(); unsent_fetches_.pop_front()) {
    Request& fetch = *unsent_fetches_.front();
    if (fetch.time > now) return wake_at(fetch.time);
    addresses_free_ = std::max(addresses_free_, now) + 1;
    dram.request(false, fetch.address, fetch.bytes, fetch);
  }
}

void MemoryBus::send_reads(Cycles now) {
  for (; !unsent_reads_.empty(); unsent_reads_.pop_front()) {
    if (addresses_free_ > now) return wake_at(addresses_free_);
    if (std::ssize(with_ids_) == shape_->read_ids) {
      const Cycles free = with_ids_.front()->time + kIdTurnaround;
      if (free > now) return wake_at(free);
      requests_.give_back(*with_ids_.front());
      with_ids_.pop_front();
    }
    Request& read = *with_ids_.emplace_back(unsent_reads_.front());
    addresses_free_ = std::max(addresses_free_, now) + 1;
    dram.request(false, read.address, read.bytes, read);
  }
}

void MemoryBus::send_writes(Cycles now) {
  for (; !unsent_writes_.empty() && unsent_writes_.front()->time <= now;
       unsent_writes_.pop_front()) {
    Request& write = *unsent_writes_.front();
    dram.request(true, write.address, write.bytes, write);
  }
  if (!unsent_writes_.empty()) wake_at(unsent_writes_.front()->time);
}

void MemoryBus::wake_at(Cycles cycle) {
  if (cycle < kUnknown) due_.notify(clock_.time_until(cycle));
}

void MemoryBus::resume() {
  failure_.guard([this] {
    const bool had_reads = !reads_sent();
    send();
    if (had_reads && reads_sent()) on_reads_sent();
  });
}

void MemoryBus::served(Request& request, Picoseconds done, const DramService& service) {
  BusJob& job = *request.job;
  const bool write = request.kind == Request::Kind::write;
  monitor_.count_dram(job.stage, write, service);
  if (request.kind == Request::Kind::fetch) monitor_.count_fetch(job.stage, service.bytes);

  Cycles end = ceil_div(done, clock_.period());
  if (shape_ && !write)
    end = read_channel_
              .book(clock_.now(), end, shape_->beats(request.address, std::ssize(request.bytes)))
              .end();
  if (shape_ && request.kind == Request::Kind::read) {
    request.time = end;
    if (!reads_sent() && &request == with_ids_.front()) wake_at(end + kIdTurnaround);
  } else {
    requests_.give_back(request);
  }
  job.end = std::max(job.end, end);
  if (--job.bursts_left == 0) job.done_at(job.end);
}

}  // namespace packsim
