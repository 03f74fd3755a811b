#include "sim/cosim/core/core_upsets.h"

#include <fmt/format.h>

#include "models/tensor/errors.h"
#include "sim/cosim/core/core_attempt.h"
#include "sim/stream/record_codec.h"

namespace packsim {
namespace {

constexpr auto kBaseLow = static_cast<Address>(RegisterCode::base_low);

void expect_of_core(bool holds, const std::string& what) {
  if (!holds) throw CheckError("the core is wrong: " + what);
}

// Each setting keeps the bits that it has, byte by byte. No other address may be written.
void try_registers(CorePins& pins) {
  constexpr std::array<Index, 5> kBits{0xfffff000, 0xff, 0xfffff000, 0xff, 0xffffffff};
  expect_of_core(pins.read(RegisterCode::status) == 0 && pins.read(RegisterCode::error) == 0 &&
                     pins.read(RegisterCode::control) == 0 &&
                     pins.counter(CounterCode::cycles) == 0 && !pins.interrupt(),
                 "a reset must leave it idle");
  std::array<Index, 5> held{};
  for (Address at = 0; at < 256; at += 4) {
    const Index setting = (at - kBaseLow) / 4;
    const bool is_setting = at >= kBaseLow && setting < std::ssize(held);
    const bool is_counter = Range{static_cast<Address>(RegisterCode::counters),
                                  8 * (static_cast<Index>(CounterCode::vector_busy) + 1)}
                                .holds(at);
    expect_of_core(pins.try_read(at).has_value() == (at < kBaseLow || is_setting || is_counter),
                   fmt::format("a read of address {}", at));
    for (int round = 0;
         round < (is_setting ? 3 : 1) && at != static_cast<Address>(RegisterCode::control);
         ++round) {
      const auto value = static_cast<Index>(pins.model().roll() % (std::uint64_t{1} << 32));
      const auto strobes = static_cast<Index>(pins.model().roll() % 16);
      expect_of_core(pins.try_write(at, value, strobes) == is_setting,
                     fmt::format("a write of address {}", at));
      for (int byte = 0; is_setting && byte < 4; ++byte) {
        if ((strobes >> byte & 1) != 0)
          held[setting] ^= (held[setting] ^ value) & Index{255} << 8 * byte & kBits[setting];
      }
    }
  }
  for (Index i = 0; i < std::ssize(held); ++i)
    expect_of_core(pins.try_read(kBaseLow + 4 * i) == held[i],
                   fmt::format("the value of address {}", kBaseLow + 4 * i));
}

// The program's first commands, so that a run of them is short.
class ShortProgram {
 public:
  ShortProgram(const CoreJob& job, RtlModel& model)
      : codec_(job.core), records_(codec_.decode(job.program)), model_(model) {
    constexpr std::size_t kMostRecords = 40;
    std::size_t count = std::min(1 + model.roll() % kMostRecords, records_.size());
    while (!records_[count - 1].header.last) ++count;
    records_.resize(count);
    const Bytes word = bus_shape(job.core).program_word();
    for (const Record& record : records_)
      last_ = std::exchange(size_, size_ + record.header.words * word);
    bytes_.assign(job.program.begin(), job.program.begin() + size_);
    word_ = word;
  }

  const std::vector<Byte>& bytes() const { return bytes_; }
  Address last_record() const { return last_; }

  // Its last record. Byte 0 has the version above the bit `last` and the opcode.
  void spoil(FaultCode fault) {
    const auto below = [&](Index limit) { return static_cast<Index>(model_.roll() % limit); };
    Byte* const record = &bytes_[last_];
    if (fault == FaultCode::version) record[0] ^= (1 + below(7)) << 5;
    if (fault == FaultCode::opcode) record[0] = (record[0] & 0xf0) | (9 + below(8)) % 16;
    if (fault == FaultCode::length) record[1] = below(2) == 0 ? 0 : 255;
    if (fault == FaultCode::check) record[2 + below(size_ - last_ - 2)] ^= 1 << below(8);
    if (fault == FaultCode::truncated && size_ - last_ > word_ && below(2) == 0)
      return bytes_.resize(size_ - word_);
    if (fault == FaultCode::truncated)
      change_last([](HeaderFields& header) { header.last = false; });
    if (fault == FaultCode::deadlock)
      change_last([&](HeaderFields& header) { header.after[below(6)] += 100; });
  }

 private:
  // Its check is made right again.
  template <class Change>
  void change_last(Change change) {
    change(records_.back().header);
    bytes_.resize(last_);
    codec_.append(records_.back(), bytes_);
  }

  RecordCodec codec_;
  std::vector<Record> records_;
  RtlModel& model_;
  std::vector<Byte> bytes_;
  Bytes word_ = 0;
  Bytes size_ = 0;
  Address last_ = 0;
};

// A failed core stays so, whatever it is told.
void expect_end(CorePins& pins, FaultCode fault) {
  const Index state = fault == FaultCode::none ? kStatusDone : kStatusFailed;
  const Index found = pins.read(RegisterCode::error);
  expect_of_core(
      pins.read(RegisterCode::status) == (state | kStatusInterrupt) &&
          found == static_cast<Index>(fault),
      fmt::format("it must end with fault {}, and has {}", static_cast<int>(fault), found));
  pins.write(RegisterCode::control, 0);
  expect_of_core(pins.interrupt(), "its interrupt must stay until it is cleared");
  if (fault == FaultCode::none && pins.model().roll() % 2 == 0)
    return;  // the next start must do that
  pins.write(RegisterCode::control, kControlClear | (fault == FaultCode::none ? 0 : kControlStart));
  expect_of_core(pins.read(RegisterCode::status) == state && !pins.interrupt(),
                 "its interrupt must clear, and nothing else");
}

// Says whether the core needs a reset after it.
bool meet_fault(CorePins& pins, const CoreJob& job, CoreMemory memory, FaultCode fault) {
  ShortProgram program(job, pins.model());
  program.spoil(fault);
  memory.program = program.bytes();
  const bool of_bus = fault >= FaultCode::fetch;
  if (of_bus) {
    const auto kind =
        static_cast<CoreMemory::Kind>(static_cast<int>(fault) - static_cast<int>(FaultCode::fetch));
    memory.program = job.program;
    memory.failing = {kind, pins.model().roll() % 4};
  }

  CoreAttempt attempt(pins, job, memory);
  // Nothing ends so soon that these could come too late, unless the bench stalls.
  if (!pins.model().bench().stalls) {
    expect_of_core(!pins.try_write(kBaseLow, 0), "it must refuse a setting while it is busy");
  }
  attempt.run();
  if (of_bus && !attempt.bridge().has_failed_a_burst()) fault = FaultCode::none;
  expect_end(pins, fault);
  if (fault != FaultCode::none && fault < FaultCode::deadlock)
    expect_of_core(pins.read(RegisterCode::error_at) == program.last_record(),
                   "it must name the bad record");
  return fault != FaultCode::none;
}

}  // namespace

void upset_core(CorePins& pins, const CoreJob& job, CoreMemory memory) {
  constexpr std::uint64_t kFaults = static_cast<int>(FaultCode::write) + 1;
  try_registers(pins);
  if (job.program.empty()) return;
  memory.tensors = nullptr;

  // Any twenty seeds in a row meet each fault, with stalls and without.
  if (meet_fault(pins, job, memory,
                 static_cast<FaultCode>(pins.model().bench().seed / 2 % kFaults)))
    pins.reset();
  if (pins.model().roll() % 2 == 0) return;
  CoreAttempt(pins, job, memory).run(static_cast<Cycles>(pins.model().roll() % 2000));
  pins.reset();
}

}  // namespace packsim
