#include "sim/hardware/counters.h"

#include <algorithm>

namespace packsim {

Counters& Counters::operator+=(const Counters& other) {
  cycles += other.cycles;
  for (std::size_t i = 0; i < kCauseNames.size(); ++i) {
    breakdown.cycles[i] += other.breakdown.cycles[i];
  }
  for (std::size_t i = 0; i < busy.size(); ++i) busy[i] += other.busy[i];
  events += other.events;
  issued_macs += other.issued_macs;
  token_padding_macs += other.token_padding_macs;
  dram.read_bytes += other.dram.read_bytes;
  dram.write_bytes += other.dram.write_bytes;
  dram.bursts += other.dram.bursts;
  dram.row_hits += other.dram.row_hits;
  for (const Buffer b : kBuffers) {
    buffers[b].read_bytes += other.buffers[b].read_bytes;
    buffers[b].write_bytes += other.buffers[b].write_bytes;
    buffers[b].peak_bytes = std::max(buffers[b].peak_bytes, other.buffers[b].peak_bytes);
  }
  return *this;
}

}  // namespace packsim
