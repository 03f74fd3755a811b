#include "sim/hardware/counters.h"

#include <algorithm>
#include <numeric>

namespace packsim {
namespace {

// Calls visit(own, other's) for each count that adds up.
template <class Visit>
void for_each_count(Counters& own, const Counters& other, Visit visit) {
  visit(own.cycles, other.cycles);
  for (std::size_t i = 0; i < kCauseNames.size(); ++i) {
    visit(own.breakdown.cycles[i], other.breakdown.cycles[i]);
    visit(own.conflicts.cycles[i], other.conflicts.cycles[i]);
  }
  for (std::size_t i = 0; i < kBusyNames.size(); ++i) visit(own.busy[i], other.busy[i]);
  for (const auto field : kEventFields) visit(own.events.*field, other.events.*field);
  visit(own.issued_macs, other.issued_macs);
  visit(own.token_padding_macs, other.token_padding_macs);
  for (const auto field :
       {&DramCounters::read_bytes, &DramCounters::write_bytes, &DramCounters::command_bytes,
        &DramCounters::bursts, &DramCounters::row_hits})
    visit(own.dram.*field, other.dram.*field);
  for (const Buffer b : kBuffers) {
    visit(own.buffers[b].read_bytes, other.buffers[b].read_bytes);
    visit(own.buffers[b].write_bytes, other.buffers[b].write_bytes);
  }
  visit(own.shared_buffer.read_bytes, other.shared_buffer.read_bytes);
  visit(own.shared_buffer.write_bytes, other.shared_buffer.write_bytes);
  visit(own.shared_port_cycles, other.shared_port_cycles);
}

}  // namespace

Cycles Breakdown::total() const { return std::accumulate(cycles.begin(), cycles.end(), Cycles{0}); }

Counters& Counters::operator+=(const Counters& other) {
  for_each_count(*this, other, [](Index& own, Index more) { own += more; });
  for (const Buffer b : kBuffers)
    buffers[b].peak_bytes = std::max(buffers[b].peak_bytes, other.buffers[b].peak_bytes);
  shared_buffer.peak_bytes = std::max(shared_buffer.peak_bytes, other.shared_buffer.peak_bytes);
  return *this;
}

void Counters::extrapolate(Index part, Index all) {
  for_each_count(*this, *this, [&](Index& own, Index counted) {
    own = static_cast<Index>((Wide{counted} * all + part - 1) / part);
  });
  cycles = breakdown.total();
}

}  // namespace packsim
