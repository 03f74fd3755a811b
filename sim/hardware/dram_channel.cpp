#include "sim/hardware/dram_channel.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

namespace packsim {
namespace {

// The bus is booked this many clocks ahead, which trades a little reordering for fewer events.
constexpr Index kLookahead = 64;
constexpr Index kLongestRun = 32;
constexpr Index kBusTurnaround = 2;

int log2_of(Index power) { return std::countr_zero(static_cast<std::uint64_t>(power)); }

}  // namespace

DramChannel::DramChannel(const DramDevice& device)
    : device_(device),
      burst_shift_(log2_of(device.burst_bytes())),
      bank_shift_(log2_of(device.bank_groups * device.row_bytes) - burst_shift_),
      row_shift_(bank_shift_ + log2_of(device.banks_per_group)),
      spacing_(std::max(
          {device.burst_clocks(), device.ccd_s, ceil_div(device.ccd_l, device.bank_groups)})),
      period_(device.clock_ns * 1000),
      banks_(device.bank_groups * device.banks_per_group),
      groups_(device.bank_groups),
      next_refresh_(device.refi) {}

void DramChannel::accept(DramRequest& request, Address address, Bytes bytes, bool first,
                         Picoseconds now) {
  const Index begin = address >> burst_shift_;
  Index added = ((address + bytes - 1) >> burst_shift_) + 1 - begin;
  Run* last = first && !runs_.empty() ? &runs_.back() : nullptr;
  const Index last_end = last != nullptr ? last->first + last->bursts : 0;
  if (last != nullptr && last->write == request.write && begin >= last_end - 1 &&
      begin <= last_end && begin >> bank_shift_ == last->first >> bank_shift_ &&
      (begin < last_end || last->bursts < kLongestRun)) {
    added -= last_end - begin;
    last->bursts += added;
    request.next_rider = std::exchange(last->riders, &request);
  } else {
    const auto arrival = static_cast<Clocks>(std::ceil(static_cast<double>(now) / period_));
    runs_.push_back({begin, added, request.write, arrival, &request});
  }
  request.bursts += added;
  request.bus_bytes += added << burst_shift_;
  ++request.runs_left;
}

Picoseconds DramChannel::due(Picoseconds now) const {
  if (runs_.empty()) return DramTiming::kIdle;
  return std::max(now, static_cast<Picoseconds>(static_cast<double>(next_column_) * period_));
}

DramChannel::Clocks DramChannel::bus_allows(const Run& run) const {
  const DramDevice& d = device_;
  const Group& group = groups_[group_of(run, 0)];
  const Clocks turned = run.write ? last_read_ + d.cl + d.burst_clocks() + kBusTurnaround - d.cwl
                                  : std::max(last_write_ + d.wtr_s, group.written + d.wtr_l) +
                                        d.cwl + d.burst_clocks();
  return std::max({next_column_, run.visible, turned, group.accessed + d.ccd_l});
}

// A row is opened as early as the run was visible, behind the bursts of other banks.
DramChannel::Clocks DramChannel::activation(const Run& run, Index i) const {
  const Bank& bank = banks_[bank_of(run, i)];
  const Clocks closed =
      bank.row < 0 ? run.visible : std::max(bank.may_precharge, run.visible) + device_.rp;
  return std::max({closed, bank.may_activate, activations_[3] + device_.rrd_s,
                   groups_[group_of(run, i)].activated + device_.rrd_l,
                   activations_[0] + device_.faw});
}

DramChannel::Clocks DramChannel::earliest(const Run& run, Clocks on_bus) const {
  for (Index i = 0; i < std::min(run.bursts, device_.bank_groups); ++i) {
    const Bank& bank = banks_[bank_of(run, i)];
    const Clocks open =
        bank.row == row_of(run) ? bank.may_access : activation(run, i) + device_.rcd;
    on_bus = std::max(on_bus, open - i * spacing_);
  }
  return on_bus;
}

std::size_t DramChannel::pick() const {
  std::size_t best = 0;
  Clocks soonest = std::numeric_limits<Clocks>::max();
  const std::size_t choices = overtaken_ < 2 * kWindow ? std::min(runs_.size(), kWindow) : 1;
  auto run = runs_.begin();
  for (std::size_t i = 0; i < choices && soonest > next_column_ + device_.ccd_l - spacing_;
       ++i, ++run) {
    const Clocks on_bus = bus_allows(*run);
    if (on_bus >= soonest) continue;
    if (const Clocks start = earliest(*run, on_bus); start < soonest) {
      soonest = start;
      best = i;
    }
  }
  return best;
}

// All banks close and refresh together. Of the refreshes of an idle time only the last matters.
void DramChannel::refresh(Clocks before) {
  next_refresh_ += (before - next_refresh_) / device_.refi * device_.refi;
  Clocks closed = next_refresh_;
  for (const Bank& bank : banks_) {
    if (bank.row >= 0)
      closed = std::max(closed, std::max(bank.may_precharge, next_refresh_) + device_.rp);
  }
  std::fill(banks_.begin(), banks_.end(), Bank{.may_activate = closed + device_.rfc});
  next_refresh_ += device_.refi;
}

// Returns the clock at which the last burst has crossed the bus.
DramChannel::Clocks DramChannel::serve(const Run& run) {
  const DramDevice& d = device_;
  const Clocks on_bus = bus_allows(run);
  if (const Clocks start = earliest(run, on_bus); start >= next_refresh_) refresh(start);
  const Index banks = std::min(run.bursts, d.bank_groups);
  for (Index i = 0; i < banks; ++i) {
    Bank& bank = banks_[bank_of(run, i)];
    if (bank.row == row_of(run)) continue;
    const Clocks at = activation(run, i);
    bank = {row_of(run), at + d.rcd, at + d.ras, at + d.ras + d.rp};
    groups_[group_of(run, i)].activated = at;
    activations_ = {activations_[1], activations_[2], activations_[3], at};
    ++run.owner->row_misses;
  }
  const Clocks start = earliest(run, on_bus);
  const Clocks recovery = run.write ? d.cwl + d.burst_clocks() + d.wr : d.rtp;
  for (Index i = run.bursts - banks; i < run.bursts; ++i) {
    const Clocks at = start + i * spacing_;
    Bank& bank = banks_[bank_of(run, i)];
    bank.may_precharge = std::max(bank.may_precharge, at + recovery);
    Group& group = groups_[group_of(run, i)];
    group.accessed = at;
    if (run.write) group.written = at;
  }
  const Clocks last = start + (run.bursts - 1) * spacing_;
  (run.write ? last_write_ : last_read_) = last;
  next_column_ = last + spacing_;
  return last + (run.write ? d.cwl : d.cl) + d.burst_clocks();
}

void DramChannel::advance(Picoseconds now, std::vector<DramRequest*>& scheduled) {
  if (runs_.empty()) return;
  const auto clock = static_cast<Clocks>(std::ceil(static_cast<double>(now) / period_));
  next_column_ = std::max(next_column_, clock);
  while (!runs_.empty() && next_column_ <= clock + kLookahead) {
    const std::size_t choice = pick();
    overtaken_ = choice == 0 ? 0 : overtaken_ + 1;
    const Run run = runs_[choice];
    if (runs_.size() > kWindow)
      runs_[kWindow].visible = std::max(runs_[kWindow].visible, next_column_);
    runs_.erase(runs_.begin() + static_cast<std::ptrdiff_t>(choice));

    const auto done = static_cast<Picoseconds>(
        std::ceil(static_cast<double>(serve(run)) * period_ + device_.controller_ns * 1000));
    const auto credit = [&](DramRequest& request) {
      request.done = std::max(request.done, done);
      if (--request.runs_left == 0) scheduled.push_back(&request);
    };
    credit(*run.owner);
    for (DramRequest* rider = run.riders; rider != nullptr; rider = rider->next_rider)
      credit(*rider);
  }
}

}  // namespace packsim
