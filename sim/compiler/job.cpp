#include "sim/compiler/job.h"

#include <algorithm>
#include <map>

namespace packsim {
namespace {

// Each kernel element reads an evenly spaced run. Runs can overlap only within a residue of the
// stride, and there they begin in the order of the kernel elements.
Index elements_read(const Slide& s) {
  std::map<Index, Index> covered_to;
  Index total = 0;
  for (Index k = 0; k < s.kernel; ++k) {
    const Index start = s.source(0, k);
    const Index residue = (start % s.stride + s.stride) % s.stride;
    const Index first = (start - residue) / s.stride;
    const Index end =
        std::min(first + s.output, ceil_div(std::max<Index>(s.input - residue, 0), s.stride));
    Index& covered = covered_to[residue];
    total += std::max<Index>(end - std::max(first, covered), 0);
    covered = std::max(covered, end);
  }
  return total;
}

}  // namespace

Mapping whole(const Job& job) {
  return {.batch = job.images,
          .y = job.rows.output,
          .x = job.columns.output,
          .groups = job.groups,
          .z = job.filters,
          .w = job.channels,
          .kernel_y = job.rows.kernel,
          .kernel_x = job.columns.kernel,
          .position_engines = 1,
          .filter_engines = 1};
}

std::string winograd_obstacle(const Config& config, const Job& job) {
  for (const Slide& s : {job.rows, job.columns}) {
    if (s.kernel != 3) return "its kernel is not 3x3";
    if (s.stride != 1) return "its stride is not 1";
    if (s.dilation != 1) return "its dilation is not 1";
  }
  if (job.zero_points) return "its filters have zero points of their own";
  return config.engine.winograd_tile() == 0 ? "the engine has no Winograd" : "";
}

Product full_block(const Job& job, const Mapping& m) {
  Product p{.windows = {m.batch, job.rows, job.columns, m.groups, m.w},
            .filters = m.z,
            .filter_lanes = m.lanes == Mapping::Lanes::filters,
            .winograd_tile = m.algorithm == Mapping::Algorithm::winograd ? job.winograd_tile : 0,
            .weights_transformed = uses_transformed_weights(job, m)};
  p.windows.rows.output = m.y;
  p.windows.rows.kernel = m.kernel_y;
  p.windows.columns.output = m.x;
  p.windows.columns.kernel = m.kernel_x;
  if (m.kernel_x == 1) p.windows.columns.stride = 1;  // only the columns that are read are fetched
  return p;
}

Dims weight_block(const Job& job, const Mapping& m) {
  const Index side = job.winograd_tile + 2;
  if (uses_transformed_weights(job, m)) return {side, side, m.w, m.groups * m.z};
  return {m.kernel_y, m.kernel_x, m.w, m.groups * m.z};
}

View transformed_weights(const Job& job) {
  const Dims extent{job.winograd_tile + 2, job.winograd_tile + 2, job.channels,
                    job.groups * job.filters};
  return {.element = 2, .extent = extent, .stride = dense_strides(extent, 2)};
}

BlockCounts::BlockCounts(const Job& job, const Mapping& m)
    : batch(ceil_div(job.images, m.batch)),
      y(ceil_div(job.rows.output, m.y)),
      x(ceil_div(job.columns.output, m.x)),
      groups(ceil_div(job.groups, m.groups)),
      z(ceil_div(job.filters, m.z)),
      w(ceil_div(job.channels, m.w)),
      kernel_y(ceil_div(job.rows.kernel, m.kernel_y)),
      kernel_x(ceil_div(job.columns.kernel, m.kernel_x)) {}

BlockBytes::BlockBytes(const Job& job, const Mapping& m) {
  const Index filters = m.groups * m.z;
  const Index outputs = m.batch * m.y * m.x * filters;
  const bool whole_window = m.kernel_y == job.rows.kernel && m.kernel_x == job.columns.kernel;
  multipliers = job.pool && whole_window ? 0 : 4 * outputs;
  bias = multipliers + filters * job.multiplier_bytes();
  results = bias + filters * job.bias_bytes();
  residual = results + outputs * job.output.element;
  bank[Buffer::accumulator] = residual + (job.residual ? outputs : 0);
  if (!job.input_on_chip) {
    bank[Buffer::input] = m.batch * input_span(job.rows, m.y, m.kernel_y) *
                          input_span(job.columns, m.x, m.kernel_x) * m.groups * m.w;
  }
  if (!job.pool)
    bank[Buffer::weight] =
        volume(weight_block(job, m)) * (uses_transformed_weights(job, m) ? 2 : 1) +
        (job.zero_points ? filters : 0);
}

bool BlockBytes::fits(const Config& config) const {
  return std::all_of(kBuffers.begin(), kBuffers.end(),
                     [&](Buffer buffer) { return bank[buffer] <= config.bank_bytes(buffer); });
}

Bytes input_bytes_read(const Job& job) {
  return job.images * elements_read(job.rows) * elements_read(job.columns) * job.groups *
         job.channels;
}

}  // namespace packsim
