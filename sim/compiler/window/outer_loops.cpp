#include "sim/compiler/window/outer_loops.h"

namespace packsim {

OuterLoops::OuterLoops(const WindowShape& shape, const Mapping& mapping)
    : shape_(shape),
      m_(mapping),
      counts_(shape, mapping),
      positions_(ceil_div(counts_.positions(), mapping.position_engines)),
      filters_(ceil_div(counts_.filters(), mapping.filter_engines)) {}

Round OuterLoops::operator[](Index round) const {
  Round r{.of_positions = round / inner(), .of_filters = round % inner()};
  if (m_.keep == Mapping::Keep::weights) std::swap(r.of_positions, r.of_filters);
  const Range positions = block_of(r.of_positions, m_.position_engines, counts_.positions());
  const Range filters = block_of(r.of_filters, m_.filter_engines, counts_.filters());
  r.input_copies = shape_.groups == 1 ? static_cast<int>(filters.count) : 1;
  r.weight_copies = shape_.weights_per_image ? 1 : static_cast<int>(positions.count);
  for (Index i = 0; i < positions.count; ++i) {
    for (Index j = 0; j < filters.count; ++j) {
      const Index p = positions.first + i;
      const Index f = filters.first + j;
      r.portions.push_back({.engine = static_cast<int>(i * m_.filter_engines + j),
                            .leads_inputs = j == 0 || r.input_copies == 1,
                            .leads_weights = i == 0 || r.weight_copies == 1,
                            .batch = block_of(p / counts_.x / counts_.y, m_.batch, shape_.images),
                            .y = block_of(p / counts_.x % counts_.y, m_.y, shape_.rows.output),
                            .x = block_of(p % counts_.x, m_.x, shape_.columns.output),
                            .groups = block_of(f / counts_.z, m_.groups, shape_.groups),
                            .z = block_of(f % counts_.z, m_.z, shape_.filters)});
    }
  }
  return r;
}

}  // namespace packsim
