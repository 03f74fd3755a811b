#include "sim/cosim/gather.h"

#include "sim/datapath/kernels.h"

namespace packsim {

BeatShape::BeatShape(const EngineConfig& engine)
    : input_bytes(engine.depth()), weight_bytes(engine.depth()) {
  const Index tile = engine.winograd_tile();
  if (tile == 0) return;
  const Index kernel_bytes = engine.transforms_ahead() ? 2 * engine.winograd_points() : 9;
  input_bytes = std::max(input_bytes, engine.winograd_points() * engine.rows());
  weight_bytes = std::max(weight_bytes, kernel_bytes * engine.rows());
  points = tile * tile;
}

Gather::Gather(const EngineConfig& engine, const Product& product, const Schedule& schedule)
    : engine_(engine),
      product_(product),
      schedule_(schedule),
      elements_(product.winograd_tile != 0 ? engine.winograd_points() * engine.rows()
                                           : engine.depth()) {}

void Gather::begin_pass(Index pass) {
  reduction_pass_ = pass % schedule_.reduction_passes;
  filter_set_ = pass / schedule_.reduction_passes % schedule_.filter_sets;
  first_group_ =
      pass / schedule_.reduction_passes / schedule_.filter_sets * schedule_.groups_per_set;
  end_group_ = std::min(first_group_ + schedule_.groups_per_set, product_.windows.groups);
  for (Index place = 0; place < std::ssize(elements_); ++place)
    elements_[place] = element_at(place);
}

Gather::Element Gather::element_at(Index place) const {
  const Windows& w = product_.windows;
  const Index rows = engine_.rows();
  const Index channels = schedule_.groups_per_set * w.channels;
  Index channel = reduction_pass_ * rows + place % rows;
  Index tap = place / rows;
  if (product_.winograd_tile == 0) {
    const Index k = reduction_pass_ * engine_.depth() + place;
    if (k >= channels * w.taps()) return {};
    const Index pack = k / (rows * w.taps()) * rows;
    const Index width = std::min(rows, channels - pack);
    tap = (k - pack * w.taps()) / width;
    channel = pack + (k - pack * w.taps()) % width;
  }
  const Index group = first_group_ + channel / w.channels;
  return group < end_group_ ? Element{group, channel % w.channels, tap} : Element{};
}

Index Gather::first_filter(Index lane) const {
  const Index set = product_.filter_lanes ? filter_set_ * engine_.lanes + lane : filter_set_;
  return first_group_ * product_.filters + set * engine_.columns();
}

void Gather::weights(Index lane, Index column, std::vector<Index>& offsets) const {
  const Windows& w = product_.windows;
  const Index filter = first_filter(lane) + column;
  const Bytes size = product_.weights_transformed ? 2 : 1;
  const Index taps = product_.kernel_bytes() / size;
  std::fill(offsets.begin(), offsets.end(), kNothing);
  for (Index place = 0; place < std::ssize(elements_); ++place) {
    const Element& e = elements_[place];
    if (e.group != filter / product_.filters || e.tap >= taps) continue;
    const Index element = (e.tap * w.channels + e.channel) * w.groups * product_.filters + filter;
    for (Bytes byte = 0; byte < size; ++byte) offsets[place * size + byte] = element * size + byte;
  }
}

std::array<Index, 3> Gather::corner(Index lane, Index step) const {
  const Index tile = schedule_.tile;
  const Index across = ceil_div(product_.windows.columns.output, tile * schedule_.position_lanes);
  const Index down = ceil_div(product_.windows.rows.output, tile);
  return {step / across / down, step / across % down * tile,
          (step % across * schedule_.position_lanes + (product_.filter_lanes ? 0 : lane)) * tile};
}

void Gather::inputs(Index lane, Index step, std::vector<Index>& offsets) const {
  const Windows& w = product_.windows;
  const auto [image, y, x] = corner(lane, step);
  const Index side = product_.winograd_tile != 0 ? schedule_.tile + 2 : w.columns.kernel;
  std::fill(offsets.begin(), offsets.end(), kNothing);
  for (Index place = 0; place < std::ssize(elements_) && x < w.columns.output; ++place) {
    const Element& e = elements_[place];
    const Index point =
        e.group != kNothing ? point_of(w, image, y, x, e.tap / side, e.tap % side) : -1;
    if (point >= 0) offsets[place] = point * w.pitch + e.group * w.channels + e.channel;
  }
}

Gather::Destination Gather::destination(Index lane, Index step, Index point) const {
  const Windows& w = product_.windows;
  const Index tile = schedule_.tile;
  const auto [image, top, left] = corner(lane, step);
  const Index y = top + point / tile;
  const Index x = left + point % tile;
  if (point >= tile * tile || y >= w.rows.output || x >= w.columns.output) return {};
  const Index position = (image * w.rows.output + y) * w.columns.output + x;
  return {.word = position * w.groups * product_.filters + first_filter(lane),
          .columns = std::clamp<Index>(end_group_ * product_.filters - first_filter(lane), 0,
                                       engine_.columns())};
}

}  // namespace packsim
