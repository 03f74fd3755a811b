#include "sim/stream/product_command.h"

#include "sim/program/schedule.h"
#include "sim/program/slots.h"

namespace packsim {
namespace {

StoredFields stored(const Source& source) { return {source.type == Type::int8, source.zero_point}; }

PhasesFields phase_fields(const Phases& phases) {
  return {phases.lanes, phases.slots, phases.in_use};
}

// A step that is never taken may be too long for its field.
Index if_taken(Index count, Index step) { return count > 1 ? step : 0; }

class ProductEncoder {
 public:
  ProductEncoder(const Config& config, const RtlAddresses& addresses, const Product& product)
      : engine_(config.engine),
        addresses_(addresses),
        p_(product),
        w_(product.windows),
        s_(schedule_of(config, product)),
        slots_(config, product, s_.groups_per_set),
        sums_(product.resolved(product.sum_strides)),
        weights_(product.by_filter.value()),
        at_once_(s_.tile * s_.position_lanes),
        row_issues_(ceil_div(w_.columns.output, at_once_)),
        backwards_(product.mask && product.triangle().lower()) {}

  ProductFields fields() const {
    return {.accumulate = p_.accumulate,
            .winograd = p_.winograd_tile != 0,
            .inputs = stored(p_.has_planes() ? p_.plane_values(false) : p_.input),
            .high_inputs = stored(p_.plane_values(true)),
            .weights = stored(p_.weights),
            .first = position(backwards_ ? (row_issues_ - 1) * at_once_ : 0),
            .lane_step = step(p_.filter_lanes ? 0 : s_.tile),
            .reduction = reduction(),
            .filters = filters(),
            .reach = reach(),
            .columns = columns(),
            .groups = groups(),
            .issues = issues()};
  }

 private:
  // Output x of the first row. Every field is linear in x.
  PositionFields position(Index x) const {
    const Index column = w_.columns.source(x, 0);
    PositionFields at{.input_address = addresses_.of(p_.input.place) +
                                       w_.rows.source(0, 0) * w_.line() + column * w_.pitch,
                      .sum_address = addresses_.of({.address = p_.sums}) + 4 * x * sums_.row,
                      .low = -column * w_.pitch,
                      .high = (w_.columns.input - column) * w_.pitch,
                      .outputs_left = w_.columns.output - x};
    if (p_.mask && p_.mask->axis == Axis::channels) {
      const Index diagonal = x + p_.triangle().diagonal().offset;
      at.low = backwards_ ? 0 : diagonal;
      at.high = backwards_ ? diagonal + 1 : w_.channels;
    }
    return at;
  }
  // Beyond the row's end only `outputs_left` matters.
  PositionFields step(Index positions) const {
    if (std::abs(positions) >= w_.columns.output) return {.outputs_left = -positions};
    const PositionFields from = position(0);
    const PositionFields to = position(positions);
    return {to.input_address - from.input_address, to.sum_address - from.sum_address,
            to.low - from.low, to.high - from.high, -positions};
  }

  Index sets() const { return ceil_div(w_.groups, s_.groups_per_set); }
  Index last_groups() const { return w_.groups - (sets() - 1) * s_.groups_per_set; }

  ReductionFields reduction() const {
    return {.int4 = p_.weight_group != 0,
            .passes = s_.reduction_passes,
            .channels = slots_.channels(),
            .last_channels = slots_.channels() / s_.groups_per_set * last_groups(),
            .kernel_y = slots_.kernel_y(),
            .kernel_x = slots_.kernel_x(),
            .dilation_y = if_taken(slots_.kernel_y(), w_.rows.dilation),
            .input_y_step = slots_.input_y_step(),
            .input_x_step = slots_.input_x_step(),
            .weight_step = if_taken(w_.taps(), slots_.weight_step())};
  }

  FiltersFields filters() const {
    const Index groups = s_.groups_per_set;
    const Bytes pack = engine_.columns() * weights_.filter * p_.weight_size();
    return {.on_lanes = p_.filter_lanes,
            .fused = p_.fused_groups,
            .sets = sets(),
            .filters = groups * p_.filters,
            .last_filters = last_groups() * p_.filters,
            .weight_pack_step = if_taken(ceil_div(p_.filters, engine_.columns()), pack),
            .weight_set_step = if_taken(sets(), groups * weights_.group * p_.weight_size()),
            .input_set_step = if_taken(sets(), groups * w_.channels),
            .sum_set_step = if_taken(sets(), 4 * groups * sums_.group)};
  }

  // The counters' form of issues_of.
  ReachFields reach() const {
    const Index outputs = w_.columns.output;
    if (!p_.mask) return {.whole = outputs, .most = outputs, .first = outputs};
    const Triangle triangle = p_.triangle();
    const Index offset = triangle.diagonal().offset;
    const bool channels = p_.mask->axis == Axis::channels;
    const Index step = channels ? s_.depth : p_.fused_groups ? triangle.columns() : s_.width;
    ReachFields reach{.first_pass_whole = channels && !p_.accumulate};
    if (backwards_) {
      reach.whole = reach.most = row_issues_ * at_once_;
      reach.first = reach.whole + offset;
    } else {
      reach.whole = outputs;
      reach.most = std::min(triangle.columns() - offset, outputs);
      reach.first = step - offset;
    }
    if (channels || !p_.fused_groups)
      (channels ? reach.pass_step : reach.filters_step) = backwards_ ? -step : step;
    return reach;
  }

  // A group's run begins so early that its channels fall on its own rows of the array.
  ColumnsFields columns() const {
    const Bytes size = p_.weight_size();
    const Index groups = s_.groups_per_set;
    const Index group_filters = s_.weight_beats / groups;
    const Bytes filter_step = if_taken(group_filters, size * weights_.filter);
    const Bytes group_step = if_taken(groups, size * (weights_.group - w_.channels));
    const Bytes width = size * (groups > 1 ? w_.channels : engine_.rows());
    return {.address = addresses_.of(p_.weights.place) + (groups - 1) * group_step +
                       (group_filters - 1) * filter_step,
            .beats = s_.weight_beats,
            .cycles = s_.beat_interval - s_.group_interval,
            .column_jump = -filter_step,
            .group_jump = (group_filters - 1) * filter_step - group_step,
            .group_filters = group_filters,
            .low = (groups - 1) * width,
            .width = width,
            .phases = phase_fields(s_.phases[Buffer::weight])};
  }

  GroupsFields groups() const {
    if (p_.weight_group == 0) return {};
    return {.offset = nibble_bytes(w_.channels),
            .shift = std::countr_zero(static_cast<unsigned>(p_.weight_group / kSmallestGroup)),
            .cycles = s_.group_interval,
            .phases = phase_fields(s_.group_phases)};
  }

  IssuesFields issues() const {
    const PositionFields x_jump = step(backwards_ ? -at_once_ : at_once_);
    const Index row_steps = ceil_div(w_.rows.output, s_.tile);
    const Index y_stride = if_taken(row_steps, s_.tile * w_.rows.stride);
    const Bytes sum_line = 4 * sums_.row * w_.columns.output;
    // How far the addresses have moved at the last issue of a row, and of an image.
    const Bytes input_row = (row_issues_ - 1) * x_jump.input_address;
    const Bytes sum_row = (row_issues_ - 1) * x_jump.sum_address;
    const Bytes input_image = input_row + (row_steps - 1) * y_stride * w_.line();
    const Bytes sum_image = sum_row + (row_steps - 1) * s_.tile * sum_line;
    return {.cycles = s_.issue_interval,
            .positions = at_once_,
            .x_jump = x_jump,
            .rows = w_.rows.output,
            .input_rows = w_.rows.input,
            .top = w_.rows.source(0, 0),
            .y_stride = y_stride,
            .input_y_jump = if_taken(row_steps, y_stride * w_.line() - input_row),
            .sum_y_jump = if_taken(row_steps, s_.tile * sum_line - sum_row),
            .images = w_.images,
            .high_images = p_.has_planes() ? w_.images / 2 : 0,
            .input_image_jump = if_taken(w_.images, w_.rows.input * w_.line() - input_image),
            .sum_image_jump = if_taken(w_.images, w_.rows.output * sum_line - sum_image),
            .sum_x_step = if_taken(s_.tile, 4 * sums_.row),
            .sum_y_step = if_taken(s_.tile, sum_line),
            .tail = s_.tail,
            .input_phases = phase_fields(s_.phases[Buffer::input]),
            .sum_phases = phase_fields(s_.phases[Buffer::accumulator])};
  }

  const EngineConfig& engine_;
  const RtlAddresses& addresses_;
  const Product& p_;
  const Windows& w_;
  Schedule s_;
  ReductionSlots slots_;
  Product::Strides sums_;
  Product::ByFilter weights_;
  Index at_once_;     // the positions of a row that an issue takes
  Index row_issues_;  // without a triangle
  bool backwards_;    // all passes of a lower triangle cover the row's end
};

}  // namespace

std::vector<ProductFields> product_commands(const Config& config, const RtlAddresses& addresses,
                                            std::span<const Product> products) {
  const PortSet ports = ports_of(config, Bundle{{products.begin(), products.end()}});
  std::vector<ProductFields> commands;
  for (const Product& product : products) {
    ProductFields fields = ProductEncoder(config, addresses, product).fields();
    fields.last = &product == &products.back();
    fields.ports = ports;
    commands.push_back(fields);
  }
  return commands;
}

}  // namespace packsim
