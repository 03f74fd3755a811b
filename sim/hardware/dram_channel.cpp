#include "sim/hardware/dram_channel.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "sim/arch/dram_prices.h"

namespace packsim {
namespace {

// The bus is booked this many clocks ahead, which trades a little reordering for fewer events.
constexpr Index kLookahead = 64;
constexpr Index kLongestRun = 32;
constexpr Index kBusTurnaround = 2;
// However deep the queues, the scheduler compares only so many of their oldest runs.
constexpr std::size_t kMostChoices = 64;
// Once the oldest run has been passed over so often, it goes next.
constexpr std::size_t kMostOvertakings = 64;

int log2_of(Index power) { return std::countr_zero(static_cast<std::uint64_t>(power)); }

// For a value >= 0. std::ceil is a call on plain x86-64.
Index rounded_up(double value) {
  const auto whole = static_cast<Index>(value);
  return whole + (static_cast<double>(whole) < value ? 1 : 0);
}

}  // namespace

DramChannel::DramChannel(const DramDevice& device, Index queue_depth)
    : device_(device),
      burst_shift_(log2_of(device.burst_bytes())),
      bank_shift_(log2_of(device.bank_groups * device.row_bytes) - burst_shift_),
      row_shift_(bank_shift_ + log2_of(device.banks_per_group)),
      burst_clocks_(device.burst_clocks()),
      spacing_(std::max(
          {device.burst_clocks(), device.ccd_s, ceil_div(device.ccd_l, device.bank_groups)})),
      period_(device.clock_ns * 1000),
      queue_depth_(queue_depth),
      banks_(device.bank_groups * device.banks_per_group),
      groups_(device.bank_groups),
      next_refresh_(device.refi) {}

inline DramChannel::Clocks DramChannel::clock_at(Picoseconds time) {
  if (time != last_asked_.first)
    last_asked_ = {time, rounded_up(static_cast<double>(time) / period_)};
  return last_asked_.second;
}

void DramChannel::accept(DramRequest& request, Address address, Bytes bytes, bool first,
                         Picoseconds now) {
  const Index begin = address >> burst_shift_;
  Index added = ((address + bytes - 1) >> burst_shift_) + 1 - begin;
  Run* last = first && waiting() > 0 ? &runs_.back() : nullptr;
  const Index last_end = last != nullptr ? last->first + last->bursts : 0;
  // A burst is shared with the bytes that follow, and not with a second request for the same ones.
  const auto follows = [&] {
    const DramRequest& latest = *(last->riders != nullptr ? last->riders : last->owner);
    return request.address >= latest.address + latest.bytes;
  };
  if (last != nullptr && last->write == request.write && begin >= last_end - 1 &&
      begin <= last_end && begin >> bank_shift_ == last->first >> bank_shift_ &&
      (begin < last_end ? follows() : last->bursts < kLongestRun)) {
    added -= last_end - begin;
    last->bursts += added;
    if (admitted_ == waiting()) queued_[last->queue()] += added;
    request.next_rider = std::exchange(last->riders, &request);
  } else {
    runs_.push_back({begin, added, request.write, clock_at(now), &request});
    admit(0);
  }
  request.bursts += added;
  request.bus_bytes += added << burst_shift_;
  ++request.runs_left;
}

// Of any read or write, as far as the bus and its last turn go.
inline DramChannel::Clocks DramChannel::bus_allows(bool write) const {
  const DramDevice& d = device_;
  const Clocks turned =
      write ? last_read_ + d.cl + kBusTurnaround - d.cwl : last_write_ + d.wtr_s + d.cwl;
  return std::max(next_column_, turned + burst_clocks_);
}

inline DramChannel::Clocks DramChannel::group_allows(const Run& run) const {
  const DramDevice& d = device_;
  const Group& group = groups_[group_of(run, 0)];
  const Clocks spaced = std::max(run.visible, group.accessed + d.ccd_l);
  return run.write ? spaced : std::max(spaced, group.written + d.wtr_l + d.cwl + burst_clocks_);
}

// A row is opened as early as the run was visible, behind the bursts of other banks.
inline DramChannel::Clocks DramChannel::activation(const Run& run, const Bank& bank,
                                                   Index group) const {
  const Clocks closed =
      bank.row < 0 ? run.visible : std::max(bank.may_precharge, run.visible) + device_.rp;
  return std::max(std::max(closed, bank.may_activate),
                  std::max(next_activation_, groups_[group].activated + device_.rrd_l));
}

// Once that is sure to be `too_late`, it looks no further.
inline DramChannel::Clocks DramChannel::earliest(const Run& run, Clocks on_bus,
                                                 Clocks too_late) const {
  const Bank* const banks = &banks_[first_bank_of(run)];
  const Index row = row_of(run);
  const Index touched = std::min(run.bursts, device_.bank_groups);
  for (Index i = 0; i < touched && on_bus < too_late; ++i) {
    const Index group = group_of(run, i);
    const Bank& bank = banks[group];
    const Clocks open =
        bank.row == row ? bank.may_access : activation(run, bank, group) + device_.rcd;
    on_bus = std::max(on_bus, open - i * spacing_);
  }
  return on_bus;
}

// A run counts as queued once its first burst is. The rest follow as that one leaves, and until
// they all fit nothing passes them.
inline void DramChannel::admit(Clocks now) {
  std::array room{queue_depth_, queue_depth_};
  // Whichever way the bus is going also fills the queues of the banks in use, one in each group.
  room[last_write_ > last_read_ ? 1 : 0] += kBankQueueDepth * device_.bank_groups;
  while (admitted_ < waiting() && queued_[0] <= room[0] && queued_[1] <= room[1]) {
    Run& run = runs_[oldest_ + admitted_];
    if (queued_[run.queue()] == room[run.queue()]) return;
    queued_[run.queue()] += run.bursts;
    run.visible = std::max(run.visible, now);
    ++admitted_;
  }
}

inline DramChannel::Choice DramChannel::pick() const {
  Choice best{.start = kNever};
  const std::size_t choices = overtaken_ < kMostOvertakings ? std::min(admitted_, kMostChoices) : 1;
  const std::array bus{bus_allows(false), bus_allows(true)};
  const Clocks unbeatable =
      std::min(queued_[0] > 0 ? bus[0] : kNever, queued_[1] > 0 ? bus[1] : kNever);
  const Clocks soon_enough = std::max(next_column_ + device_.ccd_l - spacing_, unbeatable);
  const Run* const runs = &runs_[oldest_];
  for (std::size_t i = 0; i < choices; ++i) {
    const Run& run = runs[i];
    if (bus[run.queue()] >= best.start) continue;
    const Clocks on_bus = std::max(bus[run.queue()], group_allows(run));
    if (const Clocks start = earliest(run, on_bus, best.start); start < best.start)
      best = {i, on_bus, start};
    if (best.start <= soon_enough) break;
  }
  return best;
}

// The runs that this brings into the queues, or among the scheduler's choices, are visible from now
// on.
inline DramChannel::Run DramChannel::take(std::size_t place) {
  Run* const runs = &runs_[oldest_];
  const Run run = runs[place];
  overtaken_ = place == 0 ? 0 : overtaken_ + 1;
  if (waiting() > kMostChoices)
    runs[kMostChoices].visible = std::max(runs[kMostChoices].visible, next_column_);
  std::copy_backward(runs, runs + place, runs + place + 1);
  if (++oldest_ > 4 * waiting() + kMostChoices) {
    runs_.erase(runs_.begin(),
                runs_.begin() + static_cast<std::ptrdiff_t>(std::exchange(oldest_, 0)));
  }
  --admitted_;
  queued_[run.queue()] -= run.bursts;
  admit(next_column_);
  return run;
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
inline DramChannel::Clocks DramChannel::serve(const Run& run, const Choice& choice) {
  const DramDevice& d = device_;
  if (choice.start >= next_refresh_) refresh(choice.start);
  Bank* const banks = &banks_[first_bank_of(run)];
  const Index touched = std::min(run.bursts, d.bank_groups);
  const Index row = row_of(run);
  Index misses = 0;
  for (Index i = 0; i < touched; ++i) {
    Bank& bank = banks[group_of(run, i)];
    if (bank.row == row) continue;
    const Clocks at = activation(run, bank, group_of(run, i));
    bank = {row, at + d.rcd, at + d.ras, at + d.ras + d.rp};
    groups_[group_of(run, i)].activated = at;
    activations_ = {activations_[1], activations_[2], activations_[3], at};
    next_activation_ = std::max(at + d.rrd_s, activations_[0] + d.faw);
    ++misses;
  }
  run.owner->row_misses += misses;
  const Clocks start = misses == 0 ? choice.start : earliest(run, choice.on_bus, kNever);
  const Clocks recovery = run.write ? d.cwl + burst_clocks_ + d.wr : d.rtp;
  for (Index i = run.bursts - touched; i < run.bursts; ++i) {
    const Clocks at = start + i * spacing_;
    const Index place = group_of(run, i);
    banks[place].may_precharge = std::max(banks[place].may_precharge, at + recovery);
    groups_[place].accessed = at;
    if (run.write) groups_[place].written = at;
  }
  const Clocks last = start + (run.bursts - 1) * spacing_;
  (run.write ? last_write_ : last_read_) = last;
  next_column_ = last + spacing_;
  return last + (run.write ? d.cwl : d.cl) + burst_clocks_;
}

void DramChannel::advance(Picoseconds now, std::vector<DramRequest*>& scheduled) {
  if (waiting() == 0) return;
  const Clocks clock = clock_at(now);
  next_column_ = std::max(next_column_, clock);
  while (waiting() > 0 && next_column_ <= clock + kLookahead) {
    const Choice choice = pick();
    const Run run = take(choice.place);
    const Picoseconds done = rounded_up(static_cast<double>(serve(run, choice)) * period_ +
                                        device_.controller_ns * 1000);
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
