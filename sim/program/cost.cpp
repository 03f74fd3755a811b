#include "sim/program/cost.h"

#include <stdexcept>

#include "sim/program/footprint.h"

namespace packsim {
namespace {

// The slower of the unit's own cycles and the ports of the buffers that it reads and writes.
Cycles time_with_ports(const Config& config, Cycles own, const PerBuffer<Bytes>& through_port) {
  for (const Buffer buffer : kBuffers) {
    if (through_port[buffer] > 0)
      own = std::max(own, ceil_div(through_port[buffer], config.ports[buffer]));
  }
  return own + kVectorLatency;
}

// The cost of each action of the vector unit.
class VectorCosts {
 public:
  VectorCosts(const Config& config, const Action& action) : config_(config), action_(action) {}

  // An action that has no line here does not compile.
  template <class Other>
  VectorCost operator()(const Other&) const = delete;

  VectorCost operator()(const Requantise& r) const { return vector_cost(config_, r); }
  VectorCost operator()(const Combine& c) const {
    return packed(volume(c.extent), volume(c.extent));
  }
  VectorCost operator()(const PoolWindows& p) const {
    const Index outputs = p.windows.positions() * p.windows.groups;
    return packed(outputs * p.windows.taps(), p.average && p.last ? outputs : 0);
  }
  VectorCost operator()(const RowMaximum& r) const { return by_rows(r, Scaled::no); }
  VectorCost operator()(const RowExponentials& r) const { return by_rows(r, Scaled::yes); }
  VectorCost operator()(const RowShares& r) const { return by_rows(r, Scaled::yes); }
  VectorCost operator()(const RowMoments& r) const { return by_rows(r, Scaled::yes); }
  VectorCost operator()(const RowNormalise& r) const { return by_rows(r, Scaled::yes); }
  // Each sum needs the one before.
  VectorCost operator()(const RunningSum& r) const { return {time(r.count), r.count, 0}; }
  VectorCost operator()(const Enumerate& e) const { return packed(2 * e.elements.count, 0); }

  VectorCost operator()(const Transfer& /*t*/) const { throw of_another_unit(); }
  VectorCost operator()(const Product& /*p*/) const { throw of_another_unit(); }
  VectorCost operator()(const Bundle& /*b*/) const { throw of_another_unit(); }

 private:
  enum class Scaled { no, yes };

  static std::logic_error of_another_unit() {
    return std::logic_error("the vector unit was given another unit's action");
  }

  // Every cycle but the last is full.
  VectorCost packed(Index elements, Index multiplies) const {
    return {time(ceil_div(elements, config_.vector_elements)), elements, multiplies};
  }

  // Two rows never share a cycle.
  VectorCost by_rows(const Rows& r, Scaled scaled) const {
    // Under a mask, only the rows of one query are alike.
    const Index alike = r.diagonal ? r.heads : r.rows;
    Cycles cycles = 0;
    Index elements = 0;
    for (Index row = 0; row < r.rows; row += alike) {
      const Index columns = r.visited(row);
      cycles += alike * ceil_div(columns, config_.vector_elements);
      elements += alike * columns;
    }
    return {time(cycles), elements, scaled == Scaled::yes ? elements : 0};
  }

  // A port reads and writes at the same time.
  Cycles time(Cycles own) const {
    PerBuffer<Bytes> read;
    PerBuffer<Bytes> written;
    PerBuffer<Bytes> through_port;
    for (const Access& access : footprint_of(config_, action_)) {
      const Buffer b = access.place.buffer;
      through_port[b] = std::max(read[b] += access.read, written[b] += access.written);
    }
    return time_with_ports(config_, own, through_port);
  }

  const Config& config_;
  const Action& action_;
};

}  // namespace

VectorCost vector_cost(const Config& config, const Action& action) {
  return std::visit(VectorCosts(config, action), action);
}

// It goes in strips of columns, each with a beat of biases and two of multipliers, and then as many
// whole rows a beat as fit.
VectorCost vector_cost(const Config& config, const Requantise& action) {
  const Index lanes = config.requantiser_lanes();
  const Index tables = (action.bias ? 1 : 0) + (action.multipliers ? 2 : 0);
  const Index rest = action.columns % lanes;
  const Index beats = action.columns / lanes * (tables + action.rows) +
                      (rest == 0 ? 0 : tables + ceil_div(action.rows, lanes / rest));
  const Index elements = action.rows * action.columns;
  return {
      .cycles = beats * ceil_div(4 * lanes, config.ports[Buffer::accumulator]) + kRequantiseLatency,
      .elements = elements,
      .multiplies = action.finish.type == Type::int32 ? 0 : elements};
}

Cycles least_pool_time(const Config& config, Index elements) {
  PerBuffer<Bytes> through_port;
  through_port[Buffer::input] = elements;
  return time_with_ports(config, ceil_div(elements, config.vector_elements), through_port);
}

}  // namespace packsim
