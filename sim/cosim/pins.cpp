#include "sim/cosim/pins.h"

#include <fmt/format.h>

#include <utility>

#include "models/tensor/errors.h"

namespace packsim {

BlockClock::BlockClock(RtlModel& model, const std::string& block)
    : model_(model), clock_(model.port(block + "_clk_i")), reset_(model.port(block + "_rst_ni")) {
  reset();
}

void BlockClock::reset() {
  reset_.set(false);
  settle();
  edge();
  reset_.set(true);
}

void BlockClock::evaluate(bool high) {
  clock_.set(high);
  model_.evaluate();
}

Sender::Sender(RtlModel& model, const std::string& name)
    : model_(model),
      valid_(model.port(name + "_valid_i")),
      ready_(model.port(name + "_ready_o")),
      data_(model.port(name + "_i")) {
  valid_.set(false);
}

void Sender::offer(const Bits& command) {
  data_.set(command);
  valid_.set(true);
}

void Sender::withdraw() {
  valid_.set(false);
  model_.disturb(data_);
}

SramPort::SramPort(RtlModel& model, const std::string& name, bool reads, Bytes unit)
    : model_(model),
      name_(name),
      mask_(model.port(name + "_mask_o")),
      addresses_(model.port(name + "_address_o")),
      data_(model.port(name + (reads ? "_data_i" : "_data_o"))),
      unit_(unit),
      size_(data_.width() / 8 / mask_.width()),
      run_(mask_.width() * model.index_bits() / addresses_.width()),
      answer_(data_.width() / 8) {}

template <class Visit>
void SramPort::for_each_element(const Region& region, Bytes bytes, Visit visit) const {
  const Index count = mask_.width();
  const int bits = model_.index_bits();
  for (Index port = 0, i = 0; i < count; ++port) {
    for (Index place = 0; place < run_; ++place, ++i) {
      if (!mask_.bit(i)) continue;
      const Address address = addresses_.field(port, bits) * unit_ + place * size_;
      if (address < region.addresses.first || address + bytes > region.addresses.end()) {
        throw CheckError(fmt::format("the RTL's {} port touched byte {}, outside its block {}..{}",
                                     name_, address, region.addresses.first,
                                     region.addresses.end() - 1));
      }
      if (region.bytes != nullptr) visit(i * size_, region.bytes + address);
    }
  }
}

void SramPort::read(const Region& region) {
  model_.disturb({answer_.data(), data_.width()});
  for_each_element(region, size_, [&](Index at, const Byte* stored) {
    for (Bytes b = 0; b < size_; ++b) answer_[at + b] = stored[b];
  });
  answers_ = true;
}

void SramPort::write(const Region& region, Bytes bytes) {
  for_each_element(region, bytes,
                   [&](Index at, Byte* stored) { std::copy_n(data_.bytes() + at, bytes, stored); });
}

void SramPort::answer() {
  if (std::exchange(answers_, false)) std::ranges::copy(answer_, data_.bytes());
}

void check_progress(const RtlBench& bench, const char* block, Cycles taken, Cycles expected) {
  if (taken <= (bench.stalls ? 30 : 4) * expected + 1000) return;
  throw CheckError(
      fmt::format("the RTL hangs: after {} cycles the {} has not finished what takes the model {}",
                  taken, block, expected));
}

}  // namespace packsim
