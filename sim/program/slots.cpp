#include "sim/program/slots.h"

#include "sim/program/schedule.h"
#include "sim/program/sections.h"

namespace packsim {

ReductionSlots::ReductionSlots(const Config& config, const Product& product, Index groups)
    : config_(config),
      p_(product),
      groups_(groups),
      run_(slot_channels(config.engine, product)),
      channels_(groups * product.windows.channels),
      kernel_x_(product.windows.columns.kernel),
      kernel_y_(product.windows.rows.kernel) {
  const Windows& w = product.windows;
  if (product.winograd_tile != 0) {
    kernel_x_ = kernel_y_ = product.winograd_tile + 2;
    return;
  }
  const bool without_gaps = w.groups == 1 && w.pitch == w.channels && w.columns.dilation == 1 &&
                            (!product.by_filter || product.by_filter->tap == w.channels);
  if (without_gaps && ceil_div(kernel_x_ * channels_, run_) < kernel_x_ * packs()) {
    channels_ *= kernel_x_;
    kernel_x_ = 1;
  }
}

Bytes ReductionSlots::input_x_step() const {
  return kernel_x_ == 1 ? 0 : p_.windows.columns.dilation * p_.windows.pitch;
}

Bytes ReductionSlots::input_y_step() const {
  return kernel_y_ == 1 ? 0 : p_.windows.rows.dilation * p_.windows.line();
}

Bytes ReductionSlots::weight_step() const {
  const Index taps = kernel_x_ == 1 ? p_.windows.columns.kernel : 1;
  return taps * p_.by_filter.value().tap * p_.weight_size();
}

// A granule is a power of two, so an OR of distances has the same one as their gcd.
Beats ReductionSlots::input_beats(Index per_pass) const {
  const Windows& w = p_.windows;
  const Bytes lines = w.images * w.rows.input > 1 ? w.line() : 0;
  const Bytes sets = w.groups > groups_ ? groups_ * w.channels : 0;
  return {.macros = config_.macros(Buffer::input),
          .run = std::min(channels_, run_),
          .granule = offset_in_bank(config_, p_.input.place) | w.pitch | lines | sets,
          .slots = {per_pass, kernel_x_, input_x_step(), kernel_y_, input_y_step(), packs(), run_}};
}

// Where groups share the arrays, each column's run begins its own group's channels earlier.
Beats ReductionSlots::weight_beats(Index per_pass) const {
  const Windows& w = p_.windows;
  const Product::ByFilter& pitch = p_.by_filter.value();
  const Bytes size = p_.weight_size();
  const Index taps = p_.winograd_tile != 0 ? p_.kernel_elements() : kernel_y_ * kernel_x_;
  if (p_.weight_group != 0) {
    const Bytes run = nibble_bytes(run_);
    return {.macros = config_.macros(Buffer::weight),
            .run = run,
            .granule = offset_in_bank(config_, p_.weights.place) | pitch.filter | run_ % 2,
            .slots = {.count = per_pass, .packs = packs(), .pack_step = run}};
  }
  const Index shifts =
      pitch.filter | (w.groups > 1 ? pitch.group : 0) | (groups_ > 1 ? w.channels : 0);
  return {.macros = config_.macros(Buffer::weight),
          .run = std::min(size * channels_, run_),
          .granule = offset_in_bank(config_, p_.weights.place) | size * shifts,
          .slots = {per_pass, size, run_, taps, weight_step(), packs(), size * run_}};
}

Beats ReductionSlots::group_beats(Index slots) const {
  return {.macros = config_.macros(Buffer::weight),
          .run = ceil_div((slots - 1) * run_, p_.weight_group) + 1,
          .granule = 1};
}

}  // namespace packsim
