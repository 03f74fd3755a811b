// The bytes of one engine's three buffers, and of its lanes' table.
#pragma once

#include <cstdlib>
#include <memory>
#include <new>

#include "sim/program/actions.h"

namespace packsim {

class Buffers {
 public:
  // calloc leaves the pages that a run never touches unallocated.
  explicit Buffers(const Config& config) {
    for (const Buffer buffer : kBuffers) {
      bytes_[buffer].reset(static_cast<Byte*>(std::calloc(config.buffer_bytes(buffer), 1)));
      if (!bytes_[buffer]) throw std::bad_alloc();
    }
  }

  Byte* at(Place place) { return bytes_[place.buffer].get() + place.address; }
  Byte* accumulators(Address address) { return at({Buffer::accumulator, address}); }
  // The compiler keeps sums 4-byte aligned.
  std::int32_t* sums(Address address) {
    return reinterpret_cast<std::int32_t*>(accumulators(address));
  }
  TableEntries& table() { return table_; }

 private:
  struct Free {
    void operator()(Byte* bytes) const { std::free(bytes); }
  };
  PerBuffer<std::unique_ptr<Byte, Free>> bytes_;
  TableEntries table_{};
};

}  // namespace packsim
