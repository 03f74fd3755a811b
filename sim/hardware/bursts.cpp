#include "sim/hardware/bursts.h"

#include <algorithm>

namespace packsim {

void BurstGroup::begin(Bytes burst_bytes, bool write, Address address, std::span<Byte> bytes,
                       DramRequester& requester, Recycler<BurstGroup>& home) {
  burst_bytes_ = burst_bytes;
  write_ = write;
  wanted_ = {address % burst_bytes, std::ssize(bytes)};
  whole_ = {address - wanted_.first, round_up(wanted_.end(), burst_bytes)};
  requesters_bytes_ = bytes.data();
  requester_ = &requester;
  home_ = &home;
  awaited_ = count();
  done_ = 0;
  bytes_.assign(whole_.count, 0);
  if (!write) return;
  std::ranges::copy(bytes, bytes_.begin() + wanted_.first);
  enables_.assign(whole_.count, TLM_BYTE_DISABLED);
  std::fill_n(enables_.begin() + wanted_.first, wanted_.count, TLM_BYTE_ENABLED);
}

Burst BurstGroup::burst(Index i) {
  const Range place{i * burst_bytes_, burst_bytes_};
  const bool masked = write_ && (place.first < wanted_.first || place.end() > wanted_.end());
  return {whole_.first + place.first, std::span(bytes_).subspan(place.first, place.count),
          masked ? std::span(enables_).subspan(place.first, place.count) : std::span<Byte>()};
}

void BurstGroup::served(Picoseconds done, bool write, const DramService& /*service*/) {
  done_ = std::max(done_, done);
  if (--awaited_ > 0) return;
  if (!write) std::copy_n(bytes_.begin() + wanted_.first, wanted_.count, requesters_bytes_);
  DramService all;
  all.bytes = whole_.count;
  requester_->served(done_, write, all);
  home_->give_back(*this);
}

}  // namespace packsim
