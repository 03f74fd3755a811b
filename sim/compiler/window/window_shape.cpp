#include "sim/compiler/window/window_shape.h"

#include <algorithm>

namespace packsim {

Mapping whole(const WindowShape& shape) {
  return {.batch = shape.images,
          .y = shape.rows.output,
          .x = shape.columns.output,
          .groups = shape.groups,
          .z = shape.filters,
          .w = shape.channels,
          .kernel_y = shape.rows.kernel,
          .kernel_x = shape.columns.kernel,
          .position_engines = 1,
          .filter_engines = 1};
}

std::string winograd_obstacle(const Config& config, const WindowShape& shape) {
  for (const Slide& s : {shape.rows, shape.columns}) {
    if (s.kernel != 3) return "its kernel is not 3x3";
    if (s.stride != 1) return "its stride is not 1";
    if (s.dilation != 1) return "its dilation is not 1";
  }
  if (shape.zero_points) return "its filters have zero points of their own";
  if (shape.planes() > 1) return "its input is int16";
  return config.engine.winograd_tile() == 0 ? "the engine has no Winograd" : "";
}

Product full_block(const WindowShape& shape, const Mapping& m) {
  Product p{.windows = {shape.planes() * m.batch, shape.rows, shape.columns, m.groups, m.w},
            .filters = m.z,
            .filter_lanes = m.lanes == Mapping::Lanes::filters,
            .winograd_tile = m.algorithm == Mapping::Algorithm::winograd ? shape.winograd_tile : 0,
            .weights_transformed = uses_transformed_weights(shape, m),
            .weight_group = shape.weight_group};
  p.windows.rows.output = m.y;
  p.windows.rows.kernel = m.kernel_y;
  p.windows.columns.output = m.x;
  p.windows.columns.kernel = m.kernel_x;
  // Only the columns that are read are fetched.
  if (m.kernel_x == 1 && !shape.input_on_chip) p.windows.columns.stride = 1;
  return p;
}

Dims weight_block(const WindowShape& shape, const Mapping& m) {
  const Index side = shape.winograd_tile + 2;
  const bool points = uses_transformed_weights(shape, m);
  return shape.in_weight_order(Dims{points ? side : m.kernel_y, points ? side : m.kernel_x,
                                    shape.weight_channels(m.w), m.groups * m.z});
}

View transformed_weights(const WindowShape& shape) {
  const Dims extent{shape.winograd_tile + 2, shape.winograd_tile + 2, shape.channels,
                    shape.groups * shape.filters};
  return shape.in_weight_order(
      View{.element = 2, .extent = extent, .stride = dense_strides(extent, 2)});
}

BlockCounts::BlockCounts(const WindowShape& shape, const Mapping& m)
    : batch(ceil_div(shape.images, m.batch)),
      y(ceil_div(shape.rows.output, m.y)),
      x(ceil_div(shape.columns.output, m.x)),
      groups(ceil_div(shape.groups, m.groups)),
      z(ceil_div(shape.filters, m.z)),
      w(ceil_div(shape.channels, m.w)),
      kernel_y(ceil_div(shape.rows.kernel, m.kernel_y)),
      kernel_x(ceil_div(shape.columns.kernel, m.kernel_x)) {}

Bytes input_bytes_read(const WindowShape& shape) {
  return shape.images * elements_read(shape.rows) * elements_read(shape.columns) * shape.groups *
         shape.channels * shape.input.element;
}

}  // namespace packsim
