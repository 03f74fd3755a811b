#include "sim/arch/logic.h"

#include <cmath>

#include "sim/arch/core_shape.h"
#include "sim/arch/sram.h"
#include "sim/arch/transposer_shape.h"

namespace packsim {
namespace {

// Unless a comment says "assumed", a figure is from the gates that scripts/timing.sh prints for
// pack2304, pack576w and tiny: one block's, or fitted to several.
constexpr double kFlipFlop = 4;
constexpr double kLoadableFlipFlop = 6;
// For a bit: a leg of a multiplexer towards a reader or a macro, and a stage of a rotator.
constexpr double kReadLeg = 1.4;
constexpr double kWriteLeg = 2.6;
constexpr double kRotatorStage = 1.3;

// The arrays.

struct CellKind {
  double gates;  // the mean of an array of kRowsMeasured, with `slots` weights in a cell
  Index slots;
  double input_bits;
  double weight_bits;
};
constexpr double kRowsMeasured = 8;
constexpr CellKind kPlainCell{2186, 1, 9, 9};
constexpr CellKind kTile2Cell{3638, 2, 11, 13};
constexpr CellKind kTile4Cell{6322, 4, 16, 15};

struct TransformGates {
  double input;  // for a row, and so is the next
  double weight;
  double output;  // for a column
};
constexpr TransformGates kTile2Transforms{5993, 5583, 12069};
constexpr TransformGates kTile4Transforms{39458, 13494, 127926};

constexpr double kOperandEdge = 135;  // for a byte
constexpr double kTreeAdder = 350;

// The registers of delay lines that are 0, 1, ... `lines` - 1 deep.
double staircase(Index lines) { return to_real(lines * (lines - 1) / 2); }

// A lane's slots in a beat, each of one run, as rtl/product/passes.svh has them.
struct LaneSlots {
  Index inputs;
  Index weights;
  Index sums;
};

LaneSlots lane_slots(const EngineConfig& engine) {
  const Index tile = engine.winograd_tile();
  const Index taps = engine.depth() / engine.rows();
  if (tile == 0) return {taps, taps, 1};
  const Index points = engine.winograd_points();
  return {std::max(taps, points), std::max(taps, engine.transforms_ahead() ? 2 * points : 9),
          tile * tile};
}

void add_transforms(const EngineConfig& engine, const CellKind& cell, ArrayLogic& logic) {
  const TransformGates& gates = engine.winograd_tile() == 4 ? kTile4Transforms : kTile2Transforms;
  const double lanes = to_real(engine.lanes);
  const double rows = lanes * to_real(engine.rows());
  const double places = to_real(engine.winograd_slots() * engine.taps);
  // Weights that were transformed ahead only wait for two cycles.
  const double waiting = 2 * to_real(engine.winograd_points()) * cell.weight_bits * kFlipFlop;
  const double deskew = staircase(engine.columns()) * to_real(lane_slots(engine).sums) * 32;
  logic.input_transforms = rows * (gates.input + places * cell.input_bits * kLoadableFlipFlop);
  logic.weight_transforms = rows * ((engine.transforms_ahead() ? waiting : gates.weight) +
                                    places * cell.weight_bits * kFlipFlop);
  logic.output_transforms = lanes * (to_real(engine.columns()) * gates.output + deskew * kFlipFlop);
}

ArrayLogic array_logic(const EngineConfig& engine) {
  constexpr double kSumBit = 12;  // assumed: a full adder and a flip-flop
  const Index tile = engine.winograd_tile();
  const CellKind& cell = tile == 0 ? kPlainCell : tile == 2 ? kTile2Cell : kTile4Cell;
  const Index slots = tile == 0 ? 1 : engine.winograd_slots();
  const double rows = to_real(engine.rows());
  const double taps = to_real(engine.depth()) / rows;

  ArrayLogic logic{.plain_cell = kPlainCell.gates};
  // A weight's bit has a working and a shadow register. The sums grow with the rows.
  logic.cell = cell.gates + to_real(slots - cell.slots) * cell.weight_bits * 2 * kLoadableFlipFlop +
               std::log2(rows / kRowsMeasured) * kSumBit;

  const LaneSlots beat = lane_slots(engine);
  const double skew =
      taps * staircase(engine.rows()) * (cell.input_bits + to_real(slots) * cell.weight_bits);
  const double deskew = tile == 0 ? staircase(engine.columns()) * 32 : 0;
  logic.edges = to_real(engine.lane_count()) *
                (rows * to_real(beat.inputs + beat.weights) * kOperandEdge +
                 (taps - 1) * to_real(engine.columns()) * kTreeAdder + (skew + deskew) * kFlipFlop);
  if (tile != 0) add_transforms(engine, cell, logic);
  return logic;
}

// The crossbars and switches of rtl/memory.

// Each slot picks a word from any macro, holds it and rotates it, and tells the macros its row.
double read_crossbar(Index slots, const MacroSet& macros) {
  constexpr double kCrosspoint = 2.4;  // for a bit of a slot and a macro
  constexpr double kAddress = 300;
  constexpr double kAddressToAMacro = 18;
  const double count = to_real(macros.count);
  const double word = to_real(macros.word);
  const double bit = count * kCrosspoint + kFlipFlop + std::log2(word) * kRotatorStage;
  return to_real(slots) * (8 * word * bit + kAddress + count * kAddressToAMacro);
}

// The same the other way, with a strobe for each byte.
double write_crossbar(Index slots, const MacroSet& macros) {
  constexpr double kStrobe = 48;
  return read_crossbar(slots, macros) + to_real(slots * macros.word) * kStrobe;
}

// Each reader takes from any section into a register. If several units write, a section also picks
// one of them.
double macro_switch(const MacroSet& macros, Index sections, Index readers, Index writers = 1) {
  const double reading = to_real(readers) * (kLoadableFlipFlop + to_real(sections) * kReadLeg);
  const double writing = writers > 1 ? to_real(writers * sections) * kWriteLeg : 0;
  return 8 * to_real(macros.row()) * (reading + writing);
}

// The engine's side of the buffers.

// The runs of a beat of one operand.
struct Runs {
  Index slots = 0;
  Index direct_slots = 0;  // of those
  Index elements = 0;      // of each
  // On an edge that takes one element of each of many positions, each has a register for a run.
  Index held = 0;
};

// A matrix engine has no RTL. It is assumed to be built of the same parts, with as many slots as
// its edges need; see sim/program/matrix_schedule.cpp.
PerBuffer<Runs> matrix_runs(const EngineConfig& engine) {
  const auto edge = [](Index length, Index run, bool of_positions) {
    const Index slots = ceil_div(length, run);
    return Runs{slots, slots, run, of_positions ? length : 0};
  };
  const Dataflow flow = engine.flow();
  const bool swapped = flow == Dataflow::inputs;
  return {{edge(swapped ? engine.columns() : engine.rows(), engine.run_channels(),
                flow != Dataflow::weights),
           edge(swapped ? engine.rows() : engine.columns(), engine.run_channels(), false),
           edge(engine.columns(), engine.run_sums(), swapped)}};
}

PerBuffer<Runs> pack_runs(const EngineConfig& engine) {
  const LaneSlots slots = lane_slots(engine);
  const Index lanes = engine.lanes;
  return {{Runs{lanes * slots.inputs, lanes * engine.taps, engine.rows()},
           Runs{lanes * slots.weights, lanes * engine.taps, engine.rows()},
           Runs{lanes * slots.sums, lanes, engine.columns()}}};
}

OperandLogic operand_logic(const Config& config, Buffer buffer, const Runs& runs) {
  // An input's run has bounds of its own, and the weights' runs share theirs.
  constexpr PerBuffer<double> kRun{{770, 290, 0}};
  constexpr PerBuffer<double> kElement{{90, 90, 830}};
  const bool sums = buffer == Buffer::accumulator;
  const MacroSet macros = config.macros(buffer);
  const double elements = to_real(runs.elements);
  return {.gather = to_real(runs.slots) * (kRun[buffer] + elements * kElement[buffer]) +
                    to_real(runs.held) * elements * (sums ? 32 : 8) * kLoadableFlipFlop,
          .crossbars =
              read_crossbar(runs.slots, macros) + (sums ? write_crossbar(runs.slots, macros) : 0),
          .direct_share = to_real(runs.direct_slots) / to_real(runs.slots)};
}

// Each slot holds its group's multiplier and offset, and each of its weights has a small
// multiplier.
double expander_logic(const Runs& weights) {
  constexpr double kSlot = 320;
  constexpr double kWeight = 290;
  return to_real(weights.direct_slots) * (kSlot + to_real(weights.elements) * kWeight);
}

// The command, and the tables of lanes and slots, for each of three passes.
double control_logic(Index lanes, Index input_slots) {
  constexpr double kCommand = 8000;
  constexpr double kLane = 10000;
  constexpr double kSlot = 2500;
  return kCommand + to_real(lanes) * kLane + to_real(input_slots / lanes) * kSlot;
}

// The other units.

// It reads and writes its banks, staging and the accumulators, and writes the other two buffers. A
// byte takes two of the read crossbars, and two of the others.
StreamLogic transposer_logic(const Config& config) {
  constexpr double kWalkers = 20000;
  constexpr double kSlot = 1000;
  constexpr double kByte = 100;
  const auto [run, slots, macros] = transposer_shape(config);
  const double within = 2 * (read_crossbar(slots, macros) + write_crossbar(slots, macros));
  double crossbars = within + read_crossbar(slots, config.macros(Buffer::accumulator));
  for (const Buffer buffer : kBuffers) crossbars += write_crossbar(slots, config.macros(buffer));
  const double switches = macro_switch(macros, 2, 1) + 2 * macro_switch(macros, 1, 1);
  return {.own = kWalkers + to_real(slots) * (kSlot + to_real(run) * kByte) + switches,
          .crossbars = crossbars,
          .crossed = within / to_real(slots * run)};
}

constexpr double kRequantiserLane = 19700;

StreamLogic requantiser_logic(const Config& config) {
  constexpr double kWalker = 12000;
  const MacroSet macros = config.macros(Buffer::accumulator);
  const Index lanes = config.requantiser_lanes();
  const Index slots = ceil_div(4 * lanes, macros.word);
  const double crossbars = read_crossbar(slots, macros) + write_crossbar(slots, macros);
  return {kWalker + to_real(lanes) * kRequantiserLane, crossbars, crossbars / to_real(lanes)};
}

// It reads all three buffers, and writes the accumulators.
StreamLogic vector_logic(const Config& config) {
  constexpr double kWalkerAndScalarUnit = 156000;
  constexpr double kLane = 77400;  // over half of it multipliers, and an eighth ROMs
  constexpr double kDividerStage = 1400;
  constexpr double kRootStage = 2870;
  const VectorShape shape = vector_shape(config);
  StreamLogic logic{.own = kWalkerAndScalarUnit + to_real(shape.lanes) * kLane +
                           to_real(shape.divider_stages) * kDividerStage +
                           to_real(shape.root_stages) * kRootStage};
  for (const Buffer buffer : kBuffers) {
    const MacroSet macros = config.macros(buffer);
    const Index slots = ceil_div(shape.beat[buffer], macros.word);
    logic.crossbars += read_crossbar(slots, macros);
    if (buffer == Buffer::accumulator) logic.crossbars += write_crossbar(slots, macros);
  }
  return logic;
}

// Their registers hold whole records, and only their ways to the bus grow with it.
double sequencer_logic(const Config& config) {
  return 79200 + 540 * to_real(bus_shape(config).program_word());
}
double dma_logic(const Config& config) { return 51000 + 785 * to_real(bus_shape(config).bytes); }

}  // namespace

Logic logic_of(const Config& config) {
  constexpr Index kUnitsOnTheAccumulators = 3;  // the engine, the vector unit and the transposer
  constexpr Index kReadersOfOperands = 2;       // the first two
  const EngineConfig& engine = config.engine;
  const PerBuffer<Runs> runs = engine.matrix() ? matrix_runs(engine) : pack_runs(engine);
  Logic logic{.arrays = array_logic(engine),
              .control = control_logic(engine.lane_count(), runs[Buffer::input].slots),
              .expanders = expander_logic(runs[Buffer::weight]),
              .transposer = transposer_logic(config),
              .requantiser = requantiser_logic(config),
              .vector = vector_logic(config),
              .sequencer = sequencer_logic(config),
              .dma = dma_logic(config)};
  for (const Buffer buffer : kBuffers) {
    const Sram sram = buffer_sram(config, buffer);
    logic.operands[buffer] = operand_logic(config, buffer, runs[buffer]);
    const bool sums = buffer == Buffer::accumulator;
    logic.switches[buffer] = macro_switch(config.macros(buffer), sram.banks * sram.sections,
                                          sums ? kUnitsOnTheAccumulators : kReadersOfOperands,
                                          sums ? kUnitsOnTheAccumulators : 1);
  }
  return logic;
}

// It has no RTL, and is assumed to be built of the parts above. Each way, a beat passes a register
// and a rotator that lines it up with the macros. A read picks one of the sections. Each engine has
// a register for what it reads, and a leg of the multiplexer that picks the one that writes.
double shared_switch_gates(const Config& config) {
  if (!config.shared_buffer.present()) return 0;
  const Sram sram = shared_sram(config);
  const double way = kLoadableFlipFlop + std::log2(to_real(sram.row)) * kRotatorStage;
  const double engines = to_real(config.engines) * (kLoadableFlipFlop + kWriteLeg);
  return 8 * to_real(sram.row) * (2 * way + to_real(sram.sections) * kReadLeg + engines);
}

}  // namespace packsim
