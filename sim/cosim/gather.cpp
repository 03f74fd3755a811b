#include "sim/cosim/gather.h"

#include "sim/datapath/kernels.h"

namespace packsim {

Gather::Gather(const EngineConfig& engine, const Product& product, const Schedule& schedule)
    : engine_(engine), product_(product), schedule_(schedule), elements_(engine.depth()) {}

void Gather::begin_pass(Index pass) {
  const Windows& w = product_.windows;
  reduction_pass_ = pass % schedule_.reduction_passes;
  filter_set_ = pass / schedule_.reduction_passes % schedule_.filter_sets;
  first_group_ =
      pass / schedule_.reduction_passes / schedule_.filter_sets * schedule_.groups_per_set;
  end_group_ = std::min(first_group_ + schedule_.groups_per_set, w.groups);

  const Index channels = schedule_.groups_per_set * w.channels;
  for (Index slot = 0; slot < engine_.depth(); ++slot) {
    const Index k = reduction_pass_ * engine_.depth() + slot;
    elements_[slot] = {};
    if (k >= channels * w.taps()) continue;
    const Index pack = k / (engine_.rows() * w.taps()) * engine_.rows();
    const Index width = std::min(engine_.rows(), channels - pack);
    const Index tap = (k - pack * w.taps()) / width;
    const Index channel = pack + (k - pack * w.taps()) % width;
    if (const Index group = first_group_ + channel / w.channels; group < end_group_) {
      elements_[slot] = {group, channel % w.channels, tap / w.columns.kernel,
                         tap % w.columns.kernel};
    }
  }
}

Index Gather::first_filter(Index lane) const {
  const Index set = product_.filter_lanes ? filter_set_ * engine_.lanes + lane : filter_set_;
  return first_group_ * product_.filters + set * engine_.columns();
}

void Gather::weights(Index lane, Index column, std::vector<Index>& offsets) const {
  const Windows& w = product_.windows;
  const Index filter = first_filter(lane) + column;
  for (std::size_t slot = 0; slot < elements_.size(); ++slot) {
    const Element& e = elements_[slot];
    const Index row = (e.kernel_y * w.columns.kernel + e.kernel_x) * w.channels + e.channel;
    offsets[slot] = e.group == filter / product_.filters
                        ? row * w.groups * product_.filters + filter
                        : kNothing;
  }
}

Gather::Destination Gather::inputs(Index lane, Index step, std::vector<Index>& offsets) const {
  const Windows& w = product_.windows;
  const Index steps_in_row = ceil_div(w.columns.output, schedule_.position_lanes);
  const Index row = step / steps_in_row;
  const Index x =
      step % steps_in_row * schedule_.position_lanes + (product_.filter_lanes ? 0 : lane);
  const Index image = row / w.rows.output;
  const Index y = row % w.rows.output;
  const bool active = x < w.columns.output;
  for (std::size_t slot = 0; slot < elements_.size(); ++slot) {
    const Element& e = elements_[slot];
    const Index point =
        active && e.group != kNothing ? point_of(w, image, y, x, e.kernel_y, e.kernel_x) : -1;
    offsets[slot] = point < 0 ? kNothing : point * w.pitch + e.group * w.channels + e.channel;
  }
  const Index filters = active ? end_group_ * product_.filters - first_filter(lane) : 0;
  return {.word = (row * w.columns.output + x) * w.groups * product_.filters + first_filter(lane),
          .columns = std::clamp<Index>(filters, 0, engine_.columns())};
}

}  // namespace packsim
