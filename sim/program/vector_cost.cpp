#include "sim/program/vector_cost.h"

#include <stdexcept>

#include "sim/arch/sram.h"
#include "sim/program/footprint.h"
#include "sim/program/requantiser_plan.h"
#include "sim/program/vector_beats.h"

namespace packsim {
namespace {

// The depths of the pipelines. On macros they have crossbars at both ends, and shorter stages.
constexpr Cycles kIdealRequantiseLatency = 6;
constexpr Cycles kIdealVectorLatency = 8;
constexpr Cycles kStagesForMacros = 6;

// What some commands add to them. The tables of 2^-x and of GELU's distribution function are ROMs
// in each lane. A layer's scale reaches them through a multiplier, which the lanes load first.
constexpr Cycles kMultiplyStages = 4;
constexpr Cycles kLoadScale = 1;
constexpr Cycles kReadRom = 1;
// To octaves; the coarse power times the fine one.
constexpr Cycles kExponentialStages = kLoadScale + kReadRom + 2 * kMultiplyStages;
// To a real value; the interpolation; the product with the element.
constexpr Cycles kGeluStages = kLoadScale + kReadRom + 3 * kMultiplyStages;
// The same for the lanes' own table, which is a RAM: two neighbouring entries, and their blend.
constexpr Cycles kTableStages = kLoadScale + kReadRom + kMultiplyStages;
// Its even and its odd entries are two memories, each of which is written an entry a cycle.
constexpr Cycles kWriteTable = kTableEntries / 2;
// Finding the leading bit, and then a ROM as that table. A divisor's reciprocal takes as long.
constexpr Cycles kLogarithmStages = 2 + kReadRom + kMultiplyStages;
// By the row's inverse deviation and by the weight, before the scale that every command has.
constexpr Cycles kNormaliseStages = 2 * (kLoadScale + kMultiplyStages);

// One pipelined divider works ahead of the lanes, and gives a factor a cycle. It takes 4 cycles to
// read the divisor, 2 to normalise it, one for each of 33 bits, and 1 to round.
constexpr Cycles kDivideLatency = 40;
// Before it, a norm's row has its variance worked out, and takes one of 8 units that find its root
// a bit a cycle.
constexpr Cycles kVarianceStages = 2 * kMultiplyStages;
constexpr Cycles kRootCycles = 64;
constexpr Cycles kRootInterval = kRootCycles / 8;
// In energy: either adds up about as many bits as two multiplies do.
constexpr Index kMultipliesInADivision = 2;

// The cycles of a command's beats, on ideal memory and on the config's.
struct BeatCycles {
  Cycles ideal = 0;
  Cycles real = 0;

  BeatCycles operator+(const BeatCycles& other) const {
    return {ideal + other.ideal, real + other.real};
  }
};

// The slower of the unit's own cycles and the ports.
BeatCycles slower_of(Cycles own, const Streams& streams) {
  return {std::max(own, streams.ideal_cycles()), std::max(own, streams.cycles())};
}

Cycles stages_of(const OutputStage& finish) {
  if (finish.table && !finish.table->gates) return kTableStages;
  return finish.gelu || finish.table ? kGeluStages : 0;
}

// For each element, besides the one that scales it.
Index multiplies_of(const OutputStage& finish) {
  if (finish.table && finish.table->gates) return 3;
  return finish.table && finish.table->interpolated ? 1 : 0;
}

// What a Combine asks of a lane for each result. A lane has two multipliers of 32 bits, so more
// multiplies take more passes.
struct LaneWork {
  Index multiplies = 1;
  Cycles stages = 0;

  Index passes() const { return ceil_div(std::max<Index>(multiplies, 1), 2); }
};

LaneWork lane_work(const Combine& c) {
  // A product with a wide operand passes 32 bits, and is scaled in two halves.
  const Index wide = c.reads_wide() ? 1 : 0;
  switch (c.kind) {
    case Combine::Kind::fill: return {0};
    case Combine::Kind::rescale:
    case Combine::Kind::add: return {1};
    case Combine::Kind::multiply: return {1 + 2 * wide, wide * kMultiplyStages};
    case Combine::Kind::divide: return {2, kLogarithmStages};
    case Combine::Kind::rotate: return {3 + wide, kMultiplyStages};
    case Combine::Kind::prelu: return {2 + wide, kMultiplyStages};
    case Combine::Kind::wide_add:
    case Combine::Kind::subtract:
    case Combine::Kind::maximum:
    case Combine::Kind::minimum: break;
  }
  return {2};
}

// With anything wide, its products pass 32 bits, and are made in two halves.
Index normalising_passes(const RowNormalise& r) {
  const bool wide_weights = r.weights && is_wide(r.weights->type);
  return is_wide(r.source.type) || wide_weights || is_wide(r.finish.type) ? 2 : 1;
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
    const Index elements = volume(c.extent);
    const LaneWork work = lane_work(c);
    BeatCycles beats = in_order(work.passes() * full_beats(elements));
    if (config_.has_macros()) beats.real = std::max(beats.real, broadcast_beats(config_, c));
    return cost(beats, work.stages + stages_of(c.finish), elements,
                elements * (work.multiplies + multiplies_of(c.finish)));
  }

  VectorCost operator()(const GainAndBias& both) const {
    const Index elements = volume(both.gain.extent);
    const Index columns = both.gain.extent[3];
    BeatCycles beats;
    for (const Combine* part : {&both.gain, &both.bias}) {
      Streams load(config_);
      load.read(part->operands[1].place.buffer, columns);
      beats = beats + slower_of(full_beats(columns), load);
    }
    // The rows then pass as the windows of a pool of one element would.
    const Index rows = elements / columns;
    const PoolWindows like{{1, {}, {rows, rows}, columns, 1, columns}, both.gain.operands[0]};
    Streams streams(config_);
    streams.read(like.input.place.buffer, elements);
    streams.write(elements);
    BeatCycles pass = slower_of(full_beats(elements), streams);
    if (config_.has_macros()) pass.real = std::max(pass.ideal, pool_beats(config_, like));
    return cost(beats + pass, 2 * kMultiplyStages + stages_of(both.bias.finish), 2 * elements,
                elements * (2 + multiplies_of(both.bias.finish)));
  }

  VectorCost operator()(const LoadTable& /*t*/) const {
    return cost(in_order(kWriteTable), 0, kTableEntries * config_.vector_elements, 0);
  }

  // It reads as a pool does. Each neighbour is multiplied by its weight.
  VectorCost operator()(const Resample& r) const {
    const Index channels = r.to.extent[3];
    const auto slide = [&](int axis) {
      const Index stride = std::max<Index>(r.samplings[axis].step >> Sampling::kBits, 1);
      return Slide{r.from.extent[1 + axis], r.to.extent[1 + axis], r.taps() > 1 ? 2 : 1, stride};
    };
    const Index reads = volume(r.to.extent) * r.taps();
    const BeatCycles beats =
        by_lines({{1, slide(0), slide(1), channels, 1, channels}, r.input}, reads);
    return cost(beats, r.taps() > 1 ? 2 * kMultiplyStages : 0, reads, reads);
  }

  // A pass for each neighbour's square. Then the energy's logarithm, its power and the product take
  // four more.
  VectorCost operator()(const LocalResponse& l) const {
    const Index passes = l.window.count + 4;
    const Index reads = l.positions * l.channels.count * passes;
    const Windows lines{1, {}, {l.positions, l.positions, passes}, l.channels.count, 1, l.held};
    return cost(by_lines({lines, l.input}, reads),
                kLogarithmStages + kExponentialStages + 2 * kMultiplyStages, reads, reads);
  }

  // A mean is the sum times its window's reciprocal. A second multiply finds the remainder, which
  // makes the rounding exact.
  VectorCost operator()(const PoolWindows& p) const {
    const Index outputs = p.windows.positions() * p.windows.groups;
    const Index elements = outputs * p.windows.taps();
    const bool divides = p.average && p.last;
    const Index divisions = divides ? p.windows.positions() : 0;
    const BeatCycles beats = by_lines(p, elements, divisions);
    if (!divides) return cost(beats, 0, elements, 0);
    return cost(beats, kDivideLatency + kMultiplyStages, elements,
                2 * outputs + kMultipliesInADivision * divisions);
  }

  VectorCost operator()(const RowMaximum& r) const {
    return cost(by_rows(r, Writes::state), 0, r.elements(), 0);
  }
  VectorCost operator()(const RowMoments& r) const {
    const Index elements = r.elements();
    return cost(by_rows(r, Writes::state), 0, elements, elements);
  }
  VectorCost operator()(const RowExponentials& r) const {
    const Index elements = r.elements();
    return cost(by_rows(r, r.weights ? Writes::both : Writes::state), kExponentialStages, elements,
                elements);
  }
  // No row takes less than a cycle, so only the first waits for the divider.
  VectorCost operator()(const RowShares& r) const {
    const Index elements = r.elements();
    const Cycles stages = kDivideLatency + (r.exponential ? kExponentialStages : 0) +
                          (r.logarithms ? kLogarithmStages : 0) + stages_of(r.finish);
    return cost(by_rows(r, Writes::elements, size_of(r.finish.type)), stages, elements,
                elements + kMultipliesInADivision * r.rows);
  }
  // Rows that are longer than the lanes' tables go in parts, and each part finds their roots again.
  VectorCost operator()(const RowNormalise& r) const {
    const Index part =
        (r.weights || r.bias) && !r.run ? std::min(r.columns, kNormTableColumns) : r.columns;
    BeatCycles beats;
    Index roots = 0;
    for (Index first = 0; first < r.columns; first += part) {
      beats = beats + normalise_part(r, std::min(part, r.columns - first));
      roots += r.rows;
    }
    const Cycles stages =
        kVarianceStages + kRootCycles + kDivideLatency + kNormaliseStages + stages_of(r.finish);
    const Index elements = r.elements();
    return cost(beats, stages, elements,
                normalising_passes(r) * elements + 2 * kMultipliesInADivision * roots);
  }

  // The scalar unit takes a row a cycle, or a root in its turn.
  VectorCost operator()(const RowResults& r) const {
    const bool roots = r.of == RowResults::Of::root_of_second;
    return cost(in_order(r.rows * (roots ? kRootInterval : 1)),
                (roots ? kRootCycles : 0) + stages_of(r.finish), r.rows,
                r.rows * (2 + (roots ? kMultipliesInADivision : 0)));
  }

  // Each sum needs the one before.
  VectorCost operator()(const RunningSum& r) const {
    return cost(in_order(r.count), 0, r.count, 0);
  }
  VectorCost operator()(const Enumerate& e) const {
    const Index elements = 2 * e.elements.count;
    return cost(in_order(full_beats(elements)), 0, elements, 0);
  }

  VectorCost operator()(const Transfer& /*t*/) const { throw of_another_unit(); }
  VectorCost operator()(const Product& /*p*/) const { throw of_another_unit(); }
  VectorCost operator()(const Bundle& /*b*/) const { throw of_another_unit(); }

 private:
  enum class Writes { state, elements, both };

  static std::logic_error of_another_unit() {
    return std::logic_error("the vector unit was given another unit's action");
  }

  VectorCost cost(BeatCycles beats, Cycles more_stages, Index elements, Index multiplies) const {
    return {.cycles = beats.real + vector_latency(config_) + more_stages,
            .elements = elements,
            .multiplies = multiplies,
            .conflict = beats.real - beats.ideal};
  }

  Cycles full_beats(Index elements) const { return ceil_div(elements, config_.vector_elements); }

  // Each operand of the action is one stream.
  BeatCycles in_order(Cycles own) const {
    Streams streams(config_);
    for (const Access& access : footprint_of(config_, action_)) {
      streams.read(access.place.buffer, access.read);
      streams.write(access.written);
    }
    return slower_of(own, streams);
  }

  // Of a command that reads its `elements` as this pool would.
  BeatCycles by_lines(const PoolWindows& like, Index elements, Cycles at_least = 0) const {
    BeatCycles beats = in_order(std::max(full_beats(elements), at_least));
    if (config_.has_macros()) beats.real = std::max(beats.ideal, pool_beats(config_, like));
    return beats;
  }

  // Two rows never share a cycle of the lanes. Whole rows are one stretch of the buffer, and masked
  // ones a stretch each.
  BeatCycles by_rows(const Rows& r, Writes writes, Bytes result = 1) const {
    Streams streams(config_);
    streams.read(Buffer::accumulator, r.rows * Rows::kStateBytes);
    if (writes != Writes::elements) streams.write(r.rows * Rows::kStateBytes);
    const Index alike = r.diagonal ? r.heads : r.rows;
    const Index stretches = r.diagonal ? alike : 1;
    Cycles own = 0;
    for (Index row = 0; row < r.rows; row += alike) {
      const Index columns = r.visited(row);
      const Index stretch = r.diagonal ? columns : alike * columns;
      own += alike * full_beats(columns);
      streams.read(r.source.place.buffer, stretch * size_of(r.source.type), stretches);
      if (writes != Writes::state) streams.write(stretch * result, stretches);
    }
    return slower_of(own, streams);
  }

  // The lanes load their tables, and then take these columns of every row. A run's weight and bias
  // are read with it instead, and two runs never share a cycle.
  BeatCycles normalise_part(const RowNormalise& r, Index columns) const {
    BeatCycles beats;
    for (const std::optional<Source>& table : {r.weights, r.bias}) {
      if (!table || r.run) continue;
      Streams load(config_);
      load.read(table->place.buffer, columns * size_of(table->type));
      beats = beats + slower_of(full_beats(columns), load);
    }
    const Index stretches = columns == r.columns ? 1 : r.rows;
    const Index stretch = r.rows / stretches * columns;
    Streams streams(config_);
    streams.read(Buffer::accumulator, r.rows * Rows::kStateBytes);
    streams.read(r.source.place.buffer, stretch * size_of(r.source.type), stretches);
    streams.write(stretch * size_of(r.finish.type), stretches);
    if (r.run && r.weights)
      streams.read(r.weights->place.buffer, size_of(r.weights->type), r.parameters());
    if (r.run && r.bias) streams.read(r.bias->place.buffer, 4, r.parameters());
    const Cycles row = r.run ? columns / *r.run * full_beats(*r.run) : full_beats(columns);
    return beats +
           slower_of(r.rows * std::max(normalising_passes(r) * row, kRootInterval), streams);
  }

  const Config& config_;
  const Action& action_;
};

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
  return std::visit(VectorCosts(config, action), action);
}

VectorCost vector_cost(const Config& config, const Requantise& action) {
  const Cycles ideal = ideal_requantise_beats(config, action);
  Cycles beats = ideal;
  if (config.has_macros()) {
    const RequantiserShape shape = requantiser_shape(config);
    beats = plan_requantiser(config, shape, action).beats * shape.beat_cycles;
  }
  const Index elements = action.sum_rows() * action.columns;
  const Index results = action.rows * action.columns;
  return {.cycles = beats + requantise_latency(config) + stages_of(action.finish),
          .elements = elements,
          .multiplies = action.keeps_sums() ? 0 : elements + results * multiplies_of(action.finish),
          // Narrow strips can fill lanes that whole rows would leave empty.
          .conflict = std::max<Cycles>(beats - ideal, 0)};
}

Cycles least_pool_time(const Config& config, Index elements) {
  Streams streams(config);
  streams.read(Buffer::input, elements);
  return std::max(ceil_div(elements, config.vector_elements), streams.cycles()) +
         vector_latency(config);
}

Cycles requantise_latency(const Config& config) {
  return kIdealRequantiseLatency + (config.has_macros() ? kStagesForMacros : 0);
}

Cycles vector_latency(const Config& config) {
  return kIdealVectorLatency + (config.has_macros() ? kStagesForMacros : 0);
}

}  // namespace packsim
