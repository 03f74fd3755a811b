#include "sim/cosim/core/axi_bridge.h"

#include <fmt/format.h>

#include "models/tensor/errors.h"

namespace packsim {
namespace {

constexpr Index kIncrementing = 1;
constexpr Index kOkay = 0;
constexpr Index kSlaveError = 2;
constexpr Index kDecodeError = 3;

void expect_of_axi(bool holds, const char* rule) {
  if (!holds) throw CheckError(fmt::format("the core breaks a rule of AXI: {}", rule));
}

}  // namespace

AxiBridge::AddressPorts::AddressPorts(RtlModel& model, const std::string& channel)
    : valid(model.port(channel + "valid")),
      ready(model.port(channel + "ready")),
      id(model.port(channel + "id")),
      address(model.port(channel + "addr")),
      length(model.port(channel + "len")),
      size(model.port(channel + "size")),
      burst(model.port(channel + "burst")) {}

AxiBridge::AxiBridge(RtlModel& model, const Config& config, const CoreMemory& memory,
                     Agenda& agenda)
    : dram("bridge", agenda),
      model_(model),
      memory_(memory),
      shape_(bus_shape(config)),
      clock_(agenda, config.clock_mhz),
      read_address_(model, "m_axi_ar"),
      write_address_(model, "m_axi_aw"),
      read_user_(model.port("m_axi_aruser")),
      read_valid_(model.port("m_axi_rvalid")),
      read_ready_(model.port("m_axi_rready")),
      read_id_(model.port("m_axi_rid")),
      read_data_(model.port("m_axi_rdata")),
      read_response_(model.port("m_axi_rresp")),
      read_last_(model.port("m_axi_rlast")),
      write_valid_(model.port("m_axi_wvalid")),
      write_ready_(model.port("m_axi_wready")),
      write_data_(model.port("m_axi_wdata")),
      write_strobes_(model.port("m_axi_wstrb")),
      write_last_(model.port("m_axi_wlast")),
      answer_valid_(model.port("m_axi_bvalid")),
      answer_ready_(model.port("m_axi_bready")),
      answer_id_(model.port("m_axi_bid")),
      answer_response_(model.port("m_axi_bresp")) {}

void AxiBridge::drive() {
  for (const Port* ready : {&read_address_.ready, &write_address_.ready, &write_ready_})
    ready->set(!model_.stalls());
  drive_read();
  drive_answer();
}

void AxiBridge::sample() {
  if (read_address_.valid.bit() && read_address_.ready.bit()) take_read();
  if (write_address_.valid.bit() && write_address_.ready.bit()) {
    take_address(write_address_, writes_);
    ++unfilled_writes_;
  }
  if (write_valid_.bit() && write_ready_.bit()) take_write_beat();
  match_write_beats();
  dram.send();

  if (reading_ != nullptr) {
    expect_of_axi(read_ready_.bit(), "it promises to take every beat at once");
    if (++reading_->beats_passed == reading_->beats) {
      std::erase(scheduled_reads_, reading_);
      reads_.remove_if([&](const Request& read) { return &read == reading_; });
    }
  }
  if (answer_valid_.bit()) {
    expect_of_axi(answer_ready_.bit(), "it promises to take every answer at once");
    writes_.pop_front();
  }
}

AxiBridge::Request& AxiBridge::take_address(const AddressPorts& ports, std::list<Request>& open) {
  Request& request = open.emplace_back();
  request.bridge = this;
  request.id = ports.id.value();
  request.address = ports.address.value() - memory_.base;
  request.beats = ports.length.value() + 1;
  expect_of_axi(
      ports.burst.value() == kIncrementing && Index{1} << ports.size.value() == shape_.bytes,
      "its bursts increment by whole beats");
  expect_of_axi(
      ports.address.value() % (4 * kKiB) / shape_.bytes + request.beats <= 4 * kKiB / shape_.bytes,
      "no burst may cross 4 KiB");
  return request;
}

bool AxiBridge::fails(CoreMemory::Kind kind) {
  const bool chosen = memory_.failing == std::pair(kind, bursts_[static_cast<int>(kind)]++);
  failed_a_burst_ = failed_a_burst_ || chosen;
  return chosen;
}

Byte* AxiBridge::find(Request& request) {
  if (memory_.tensors == nullptr) return nullptr;
  Byte* bytes = memory_.tensors->find(request.address, std::ssize(request.bytes));
  if (bytes != nullptr) return bytes;
  request.failed = true;
  if (stray_burst_.empty())
    stray_burst_ =
        fmt::format("{} bytes at {:#x} lie in no tensor", request.bytes.size(), request.address);
  return nullptr;
}

void AxiBridge::take_read() {
  Request& read = take_address(read_address_, reads_);
  const Bytes count = (read.beats - 1) * shape_.bytes + read_user_.value() + 1 -
                      (read.address & (shape_.bytes - 1));
  expect_of_axi(count > 0 && read.address >= 0, "a read wants some bytes of the image");
  read.bytes.resize(count);

  const Address offset = read.address - memory_.program_address;
  const bool fetches = offset >= 0 && offset + count <= std::ssize(memory_.program);
  read.failed = fails(fetches ? CoreMemory::Kind::fetch : CoreMemory::Kind::read);
  if (const Byte* bytes = fetches ? &memory_.program[offset] : find(read))
    std::copy_n(bytes, count, read.bytes.begin());
  dram.request(false, read.address, read.bytes, read);
}

void AxiBridge::take_write_beat() {
  WriteBeat& beat = write_beats_.emplace_back();
  beat.data.assign(write_data_.bytes(), write_data_.bytes() + shape_.bytes);
  for (Bytes i = 0; i < shape_.bytes; ++i) beat.strobes.push_back(write_strobes_.bit(i));
  beat.last = write_last_.bit();
}

void AxiBridge::match_write_beats() {
  for (; !write_beats_.empty() && unfilled_writes_ > 0; write_beats_.pop_front()) {
    const auto open = std::prev(writes_.end(), unfilled_writes_);
    const WriteBeat& beat = write_beats_.front();
    const Address first = (open->address & -shape_.bytes) + open->beats_passed++ * shape_.bytes;
    for (Bytes i = 0; i < shape_.bytes; ++i) {
      expect_of_axi(beat.strobes[i] ? first + i == open->address + std::ssize(open->bytes)
                                    : beat.data[i] == 0,
                    "a write's strobes run on from its address, and its other bytes are 0");
      if (beat.strobes[i]) open->bytes.push_back(beat.data[i]);
    }
    expect_of_axi(beat.last == (open->beats_passed == open->beats),
                  "WLAST marks a burst's last beat");
    if (!beat.last) continue;
    --unfilled_writes_;
    expect_of_axi(open->address >= 0 &&
                      shape_.beats(open->address, std::ssize(open->bytes)) == open->beats &&
                      !open->bytes.empty(),
                  "each beat of a write has some bytes of the image");
    open->failed = fails(CoreMemory::Kind::write);
    dram.request(true, open->address, open->bytes, *open);
  }
}

void AxiBridge::schedule(Request& request, Picoseconds done, bool write) {
  request.due = ceil_div(done, clock_.period());
  if (write) return delay(request);
  // A read has its turn on the bus only after the earlier ones of its ID.
  for (Request& read : reads_) {
    if (read.id != request.id || read.booked) continue;
    if (read.due == kUnscheduled) return;
    read.due = read_channel_.book(clock_.now(), read.due, read.beats).first;
    read.booked = true;
    delay(read);
    scheduled_reads_.push_back(&read);
  }
}

// Mostly a little, and now and then long enough for all IDs to be in use.
void AxiBridge::delay(Request& request) {
  if (model_.bench().stalls)
    request.due += static_cast<Cycles>(model_.roll() % (model_.roll() % 64 == 0 ? 600 : 24));
}

// Bursts of one ID keep their order.
AxiBridge::Request* AxiBridge::choose_read() {
  const std::size_t count = scheduled_reads_.size();
  const std::size_t first = model_.bench().stalls && count > 0 ? model_.roll() % count : 0;
  for (std::size_t i = 0; i < count; ++i) {
    Request* read = scheduled_reads_[(first + i) % count];
    if (read->due <= clock_.now() && &*std::ranges::find(reads_, read->id, &Request::id) == read)
      return read;
  }
  return nullptr;
}

void AxiBridge::drive_read() {
  reading_ = model_.stalls() ? nullptr : choose_read();
  read_valid_.set(reading_ != nullptr);
  for (const Port* port : {&read_id_, &read_data_, &read_response_, &read_last_})
    model_.disturb(*port);
  if (reading_ == nullptr) return;

  const Request& read = *reading_;
  const Address first = read.beats_passed * shape_.bytes - read.address % shape_.bytes;
  const Range wanted = Range{first, shape_.bytes}.within({0, std::ssize(read.bytes)});
  if (!read.failed)
    std::copy_n(&read.bytes[wanted.first], wanted.count,
                read_data_.bytes() + (wanted.first - first));
  read_id_.set_value(read.id);
  read_response_.set_value(read.failed ? kSlaveError : kOkay);
  read_last_.set(read.beats_passed + 1 == read.beats);
}

void AxiBridge::drive_answer() {
  const bool answers = !writes_.empty() && writes_.front().due <= clock_.now() && !model_.stalls();
  answer_valid_.set(answers);
  model_.disturb(answer_response_);
  if (!answers) return;

  Request& write = writes_.front();
  if (Byte* bytes = find(write)) std::ranges::copy(write.bytes, bytes);
  answer_id_.set_value(write.id);
  answer_response_.set_value(write.failed ? kDecodeError : kOkay);
}

}  // namespace packsim
