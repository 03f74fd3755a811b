#include "sim/arch/area.h"

#include <cmath>

namespace packsim {
namespace {

// Gates, from scripts/synthesise.sh on pack2304; docs/verification.md has its table.
constexpr double kCell = 158784.0 / 64;                               // of a systolic_array
constexpr double kEdge = (6002306.0 - 36 * 158784) / (36 * (8 + 8));  // the rest of pack_engine
constexpr double kWalker = 28148;
constexpr double kInputGatherByte = 581276.0 / 288;
constexpr double kWeightGatherByte = 352684.0 / 288;
constexpr double kTransposerByte = 262153.0 / 64;
constexpr double kVectorLane = 949188.0 / 32;

// The same with --engine-only on pack576w, with either tile.
struct WinogradGates {
  double cell;
  Index slots;  // of that cell
  double weight_bits;
  double edge;
  double input_transform;  // for a row, and so is the next
  double weight_transform;
  double output_transform;  // for a column
};
constexpr WinogradGates kTile4{456480.0 / 64, 4, 15, 318590.0 / (9 * 16), 52377, 19116, 148538};
constexpr WinogradGates kTile2{254544.0 / 64, 2, 13, 104308.0 / (9 * 16), 7325, 7717, 19430};

constexpr double kFlipFlop = 4;
constexpr double kMultiplexer = 3;
constexpr Bytes kTransposerBanks = 4 * kKiB;

struct Contents {
  const char* part;
  double gates;
  Bytes sram = 0;
};

// Of one engine.
std::vector<Contents> contents_of(const Config& config) {
  const Logic logic(config);
  const auto buffer = [&](const char* part, Buffer b) {
    return Contents{part, to_real(config.ports[b]) * logic.port_byte[b], config.buffer_bytes(b)};
  };
  return {
      {"macs", to_real(config.engine.mac_units()) * logic.cell + logic.edges},
      {"transforms", logic.input_transforms + logic.weight_transforms + logic.output_transforms},
      {"gather", logic.input_gather + logic.weight_gather},
      buffer("input_buffer", Buffer::input),
      buffer("weight_buffer", Buffer::weight),
      buffer("accumulator_buffer", Buffer::accumulator),
      {"transposer", to_real(config.transposer_bytes) * logic.transposer_byte,
       kTransposerBanks + 2 * config.staging_kib * kKiB},
      {"vector", to_real(config.vector_elements) * logic.vector_lane}};
}

Shares weighed(const Config& config, double gate, double bit) {
  Shares all;
  for (const auto& [part, gates, sram] : contents_of(config))
    all.push_back({part, to_real(config.engines) * (gates * gate + 8 * to_real(sram) * bit)});
  return all;
}

}  // namespace

double sum_of(const Shares& shares) {
  double sum = 0;
  for (const Share& share : shares) sum += share.value;
  return sum;
}

Logic::Logic(const Config& config)
    : plain_cell(kCell), cell(kCell), transposer_byte(kTransposerByte), vector_lane(kVectorLane) {
  const EngineConfig& engine = config.engine;
  const double lanes = to_real(engine.lane_count());
  const double rows = to_real(engine.rows());
  const double taps = to_real(engine.depth()) / rows;
  double edge = kEdge;
  double inputs = taps;  // bytes of a beat, for each lane and row
  double weights = taps;
  if (engine.winograd_tile() != 0) {
    const WinogradGates& w = engine.winograd_tile() == 4 ? kTile4 : kTile2;
    // A weight's bit has a working and a shadow register, which load, swap and rotate.
    cell = w.cell + to_real(engine.winograd_slots() - w.slots) * w.weight_bits *
                        (2 * kFlipFlop + 3 * kMultiplexer);
    edge = w.edge;
    input_transforms = lanes * rows * w.input_transform;
    weight_transforms = engine.transforms_ahead() ? 0 : lanes * rows * w.weight_transform;
    output_transforms = lanes * to_real(engine.columns()) * w.output_transform;
    inputs = std::max(taps, to_real(engine.winograd_points()));
    weights = std::max(taps, engine.transforms_ahead() ? 2 * to_real(engine.winograd_points()) : 9);
  }
  edges = lanes * taps * (rows + to_real(engine.columns())) * edge;
  input_gather = kWalker + lanes * rows * inputs * kInputGatherByte;
  weight_gather = lanes * rows * weights * kWeightGatherByte;
  for (const Buffer buffer : kBuffers)
    port_byte[buffer] = 8 * (kMultiplexer * std::log2(to_real(config.ports[buffer])) + kFlipFlop);
}

Shares area_mm2(const Config& config) {
  return weighed(config, config.technology.gate_um2 / 1e6, config.technology.sram_bit_um2 / 1e6);
}

double leakage_watts(const Config& config) {
  return sum_of(
      weighed(config, config.technology.gate_nw / 1e9, config.technology.sram_bit_nw / 1e9));
}

}  // namespace packsim
