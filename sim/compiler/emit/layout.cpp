#include "sim/compiler/emit/layout.h"

namespace packsim {
namespace {

constexpr Bytes kAlignment = 4 * kKiB;

// `order` lists the logical axis behind each of the view's.
View logical_view(const Shape& shape, Bytes element, const Dims& order) {
  const Shape strides = row_major_strides(shape);
  View view{.element = element};
  for (int a = 0; a < 4; ++a) {
    view.extent[a] = shape[order[a]];
    view.stride[a] = strides[order[a]] * element;
  }
  return view;
}

// The operands that must be row-major, whatever the config says.
std::vector<bool> row_major_operands(const Workload& workload) {
  std::vector<bool> row_major(workload.operands.size());
  for (const Step& step : workload.steps) {
    const bool on_maps = storage_of(step.op) == Storage::maps &&
                         workload.output(step).shape.size() == 4 && !workload.view_offset(step);
    if (on_maps) continue;
    for (const OperandId id : step.inputs) row_major[id] = true;
    row_major[step.output] = true;
  }
  return row_major;
}

}  // namespace

Layout::Layout(const Workload& workload, const Config& config) {
  const std::vector<bool> row_major = row_major_operands(workload);
  const auto [height, width, channels] = config.dram.block;
  for (OperandId id = 0; id < workload.operands.size(); ++id) {
    const Operand& operand = workload.operands[id];
    const bool map = operand.shape.size() == 4;
    const Bytes element = size_of(operand.quantization.type);
    const Shape shape = operand.shape.size() <= 4 ? with_rank(operand.shape, 4)
                                                  : Shape{1, 1, 1, element_count(operand.shape)};
    View logical = logical_view(shape, element, {0, 2, 3, 1});
    logical.tensor = static_cast<Index>(id);
    View stored = logical;
    stored.base = allocate(operand.bytes());
    if (map && config.dram.blocked() && !row_major[id]) stored.block = {1, height, width, channels};
    placements_.push_back({.owner = id, .stored = stored, .logical = logical});
  }

  for (const Step& step : workload.steps) {
    const std::optional<Index> offset = workload.view_offset(step);
    if (!offset) continue;
    const Placement& source = placements_[step.inputs[0]];
    Placement& alias = placements_[step.output];
    alias.owner = source.owner;
    alias.stored.tensor = source.stored.tensor;
    alias.stored.base = source.stored.base + *offset * source.stored.element;
  }
}

View Layout::as_filters(OperandId id, Shape shape, const Dims& order) {
  shape.resize(4, 1);
  const View filters = logical_view(shape, 1, order);
  Placement& weights = placements_[id];
  for (View* view : {&weights.stored, &weights.logical})
    *view = {view->tensor, view->base, 1, filters.extent, filters.stride};
  return weights.stored;
}

View Layout::strided(OperandId id, const Dims& extent, const Dims& strides, Index offset) const {
  View view = placements_[id].stored;
  view.base += offset * view.element;
  view.extent = extent;
  for (int a = 0; a < 4; ++a) view.stride[a] = strides[a] * view.element;
  return view;
}

View Layout::add_table(OperandId belongs_to, Index entries, Bytes entry) {
  return {.tensor = static_cast<Index>(belongs_to),
          .base = allocate(entries * entry),
          .element = entry,
          .extent = {1, 1, 1, entries},
          .stride = {0, 0, 0, entry}};
}

Address Layout::allocate(Bytes bytes) {
  const Address address = end_;
  end_ += round_up(std::max<Bytes>(bytes, 1), kAlignment);
  return address;
}

}  // namespace packsim
