#include "sim/datapath/dram_contents.h"

namespace packsim {

void DramContents::allocate(Address address, Bytes bytes) {
  last_found_ = {};
  allocations_[address].resize(bytes);
}

void DramContents::release(Address address) {
  last_found_ = {};
  allocations_.erase(address);
}

Byte* DramContents::find(Address address, Bytes bytes) {
  if (!last_found_.holds(address)) {
    auto after = allocations_.upper_bound(address);
    if (after == allocations_.begin()) return nullptr;
    auto& [base, contents] = *--after;
    last_found_ = {base, std::ssize(contents)};
    last_bytes_ = contents.data();
  }
  return address + bytes <= last_found_.end() ? last_bytes_ + (address - last_found_.first)
                                              : nullptr;
}

// The host's own prefetcher finds the rest of a long run.
void DramContents::prefetch(Address address, Bytes bytes) {
  const Byte* first = find(address, bytes);
  for (Bytes at = 0; first != nullptr && at < std::min<Bytes>(bytes, 512); at += 64)
    __builtin_prefetch(first + at);
}

std::vector<Range> DramContents::allocations() const {
  std::vector<Range> all;
  all.reserve(allocations_.size());
  for (const auto& [address, bytes] : allocations_) all.push_back({address, std::ssize(bytes)});
  return all;
}

}  // namespace packsim
