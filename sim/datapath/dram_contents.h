// The bytes in DRAM. Only live tensors take host memory, and touching anything else is a fault.
#pragma once

#include <map>
#include <vector>

#include "models/tensor/range.h"

namespace packsim {

class DramContents {
 public:
  // Zero-filled.
  void allocate(Address address, Bytes bytes);
  void release(Address address);
  // Null unless the whole range lies in one allocation.
  Byte* find(Address address, Bytes bytes);
  // Only a hint to the host's cache.
  void prefetch(Address address, Bytes bytes);
  std::vector<Range> allocations() const;

 private:
  std::map<Address, std::vector<Byte>> allocations_;
  Range last_found_;
  Byte* last_bytes_ = nullptr;
};

}  // namespace packsim
