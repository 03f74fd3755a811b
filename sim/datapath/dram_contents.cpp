#include "sim/datapath/dram_contents.h"

namespace packsim {

void DramContents::allocate(Address address, Bytes bytes) { allocations_[address].resize(bytes); }

void DramContents::release(Address address) { allocations_.erase(address); }

Byte* DramContents::find(Address address, Bytes bytes) {
  auto after = allocations_.upper_bound(address);
  if (after == allocations_.begin()) return nullptr;
  auto& [base, contents] = *--after;
  return address + bytes <= base + std::ssize(contents) ? contents.data() + (address - base)
                                                        : nullptr;
}

std::vector<Range> DramContents::allocations() const {
  std::vector<Range> all;
  all.reserve(allocations_.size());
  for (const auto& [address, bytes] : allocations_) all.push_back({address, std::ssize(bytes)});
  return all;
}

}  // namespace packsim
