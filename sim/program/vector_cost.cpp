#include "sim/program/vector_cost.h"

#include "sim/program/records.h"
#include "sim/program/requantiser_plan.h"
#include "sim/program/vector/sweep_cycles.h"
#include "sim/program/vector/vector_records.h"

namespace packsim {
namespace {

// On macros the requantiser has crossbars at both ends, and shorter stages.
constexpr Cycles kIdealRequantiseLatency = 6;
constexpr Cycles kStagesForMacros = 6;
// In energy: a division or a root adds up about as many bits as two multiplies do.
constexpr Index kMultipliesInADivision = 2;

// A multiplier that only passes a value on hardly switches.
Index multiplies_of(const StepFields& step) {
  const FrontFields& f = step.front;
  const bool front =
      f.lookup != LookupCode::none || f.right != RightCode::gain || std::abs(f.gain) > 1;
  const bool scaler =
      step.scaling.scale != ScaleCode::constant || std::abs(step.scaling.mantissa) > 1;
  return (front ? 1 : 0) + (scaler ? 1 : 0);
}

class RecordCosts final : public VectorRecords {
 public:
  RecordCosts(const Config& config, const VectorShape& shape, const RtlAddresses& addresses)
      : VectorRecords(shape, addresses), sizes_(config, addresses.sizes()) {}

  const VectorCost& cost() const { return cost_; }

  void take(const RowsFields& rows) override {
    add_time(record_cycles(shape(), rows), sizes_.rows());
    const bool roots = rows.kind == RowCode::root || rows.kind == RowCode::deviation;
    const Index divisions = (roots ? 1 : 0) + (rows.kind >= RowCode::share ? 1 : 0);
    cost_.elements += rows.last + 1;
    cost_.multiplies += (rows.last + 1) * divisions * kMultipliesInADivision;
  }

 private:
  void take(const SweepFields& sweep, Index columns) override {
    add_time(record_cycles(shape(), sweep), sizes_.sweep(sweep.last_step + 1));
    for (Index i = 0; i <= sweep.last_step; ++i) {
      const StepFields& step = sweep.step[i];
      Index elements = i < sweep.leading ? columns / (sweep.loop[0].last + 1) : columns;
      if (step.load.folds) elements *= (sweep.taps.last_x + 1) * (sweep.taps.last_y + 1);
      cost_.elements += elements;
      cost_.multiplies += elements * multiplies_of(step);
    }
  }

  // The queue puts a record together while the one before runs.
  void add_time(Cycles cycles, Bytes record) {
    if (cost_.record_bytes > 0)
      cost_.cycles += std::max<Cycles>(assembly_cycles(record, sizes_.word()) - last_cycles_, 0);
    cost_.cycles += last_cycles_ = cycles;
    if (cost_.record_bytes == 0) cost_.first_record_bytes = record;
    cost_.record_bytes += record;
  }

  RecordSizes sizes_;
  VectorCost cost_;
  Cycles last_cycles_ = 0;
};

VectorCost cost_of_records(const Config& config, const Action& action) {
  const RtlAddresses addresses(config, rtl_sizes(config));
  const auto on = [&](const VectorShape& shape) {
    RecordCosts costs(config, shape, addresses);
    costs.add(action);
    return costs.cost();
  };
  const VectorShape shape = vector_shape(config);
  VectorCost cost = on(shape);
  if (const VectorShape ideal = ideal_vector_shape(config); ideal != shape)
    cost.conflict = std::max<Cycles>(cost.cycles - on(ideal).cycles, 0);
  return cost;
}

// Strips as wide as the lanes, each with its tables and then as many whole rows a beat as fit.
Cycles ideal_requantise_beats(const Config& config, const Requantise& action) {
  const Index lanes = config.requantiser_lanes();
  const Index tables = table_beats(action);
  const Index rest = action.columns % lanes;
  const Index planes = action.planes ? 2 : 1;
  const Index beats = action.columns / lanes * (tables + planes * action.rows) +
                      (rest == 0 ? 0 : tables + planes * ceil_div(action.rows, lanes / rest));
  return beats * ceil_div(4 * lanes, config.ports[Buffer::accumulator]);
}

}  // namespace

VectorCost vector_cost(const Config& config, const Action& action) {
  const Requantise* plain = plain_requantisation(action);
  if (plain == nullptr) return cost_of_records(config, action);
  VectorCost cost = requantiser_cost(config, *plain);
  cost.record_bytes = cost.first_record_bytes = RecordSizes(config).requantise();
  return cost;
}

VectorCost requantiser_cost(const Config& config, const Requantise& action) {
  const Cycles ideal = ideal_requantise_beats(config, action);
  Cycles beats = ideal;
  if (config.has_macros()) {
    const RequantiserShape shape = requantiser_shape(config);
    beats = plan_requantiser(config, shape, action).beats * shape.beat_cycles;
  }
  const Index elements = action.sum_rows() * action.columns;
  return {.cycles = beats + requantise_latency(config),
          .elements = elements,
          .multiplies = action.keeps_sums() ? 0 : elements,
          // Narrow strips can fill lanes that whole rows would leave empty.
          .conflict = std::max<Cycles>(beats - ideal, 0)};
}

Cycles least_pool_time(const Config& config, Index runs, Index channels) {
  const VectorShape shape = vector_shape(config);
  const Index width = std::min(shape.lanes, shape.beat[Buffer::input]);
  return runs * ceil_div(channels, width) + kSweepLatency;
}

Cycles requantise_latency(const Config& config) {
  return kIdealRequantiseLatency + (config.has_macros() ? kStagesForMacros : 0);
}

Cycles sweep_latency() { return kSweepLatency; }

}  // namespace packsim
