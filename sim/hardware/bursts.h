// A request that is widened to whole, aligned bursts, for a memory that takes nothing else. A read
// fetches the bytes around it too, and a write masks them.
#pragma once

#include <span>
#include <vector>

#include "models/tensor/range.h"
#include "sim/hardware/dram_requester.h"
#include "sim/hardware/recycler.h"

namespace packsim {

struct Burst {
  Address address = 0;
  std::span<Byte> bytes;
  std::span<Byte> enables;  // TLM's, one for each byte; empty if all count
};

// It is the requester of each of its bursts. After the last it tells its own, and goes home.
class BurstGroup final : public DramRequester {
 public:
  void begin(Bytes burst_bytes, bool write, Address address, std::span<Byte> bytes,
             DramRequester& requester, Recycler<BurstGroup>& home);
  Index count() const { return whole_.count / burst_bytes_; }
  Burst burst(Index i);

  void served(Picoseconds done, bool write, const DramService& service) override;

 private:
  Bytes burst_bytes_ = 1;
  bool write_ = false;
  Range whole_;   // in the memory
  Range wanted_;  // within `bytes_`
  Byte* requesters_bytes_ = nullptr;
  std::vector<Byte> bytes_;
  std::vector<Byte> enables_;
  DramRequester* requester_ = nullptr;
  Recycler<BurstGroup>* home_ = nullptr;

  Index awaited_ = 0;
  Picoseconds done_ = 0;
};

}  // namespace packsim
