#include "sim/compiler/mapper/estimate.h"

#include <algorithm>
#include <cmath>

#include "sim/arch/transposer_shape.h"
#include "sim/compiler/mapper/critical_path.h"
#include "sim/program/macros.h"
#include "sim/program/piece.h"
#include "sim/program/vector_cost.h"

namespace packsim {
namespace {

// These weights only order mappings whose longest paths are about equal. They model no hardware;
// the mapper's tests hold its choices against the best that simulation finds.

// Two paths of similar length hinder each other: by this share if they are equal, and soon by
// nothing as they differ.
constexpr double kHindrance = 0.05;
constexpr double kHindranceFalloff = 8;
// Of two equals, the better one keeps DRAM less busy, and is quicker to simulate.
constexpr double kCyclesPerMemoryCycle = 0.01;
constexpr double kCyclesPerEffort = 0.02;

// In pieces moved, which is what the simulator spends most on.
double effort_of(const Transfers& transfers, const BlockCounts& counts) {
  constexpr double kTypicalPiece = kPieceBytes / 2.0;
  constexpr double kRunsPerPiece = 8;
  constexpr double kPiecesPerProduct = 4;  // with its loads
  constexpr double kPiecesPerEngine = 8;
  const Traffic all = transfers.all();
  const double engines = transfers.results.at_once;
  const double products = transfers.results.fetches * to_real(counts.reductions());
  return all.bytes / kTypicalPiece + all.runs / kRunsPerPiece +
         engines * (kPiecesPerProduct * products * crowding(engines) + kPiecesPerEngine);
}

// Calls visit(size, how many) for the full blocks and for the edge block.
template <class Visit>
void for_each_size(Index extent, Index block, Visit visit) {
  visit(block, extent / block);
  if (extent % block != 0) visit(extent % block, 1);
}

// How many times its ideal beats the transposer takes for weights that DRAM has with each channel's
// filters together. It writes a piece's few channels of several filters at once, if the filters'
// pitch lets it.
double turning_slowdown(const Config& config, const WindowShape& shape, const Mapping& m,
                        const Pitches& pitches) {
  const View& weights = shape.weights;
  if (!config.has_macros() || !shape.by_filter || shape.packed_weights ||
      weights.stride[0] != weights.element)
    return 1;
  const Index side = transposer_shape(config).tile_side();
  const Bytes pitch = pitches.weights.of(m.kernel_y * m.kernel_x, m.w, m.z).filter;
  const Index filters =
      runs_at_once(config.macros(Buffer::weight), pitch, side, side | pitch, side);
  const Bytes channels = std::max(side, kPieceBytes / (m.groups * m.z));
  return std::max(to_real(side * side) / to_real(filters * channels), 1.0);
}

}  // namespace

Estimator::Estimator(const Config& config, const WindowShape& shape)
    : config_(config), shape_(shape), transfers_(config, shape) {}

Schedule Estimator::schedule_of_block(const Mapping& block, const Pitches& pitches) const {
  if (shape_.pool) return {};
  Product product = full_block(shape_, block);
  // The schedule serves for any block of positions.
  product.windows.rows.output = shape_.rows.output;
  product.windows.columns.output = shape_.columns.output;
  lay_out(config_, pitches, stored_channels(shape_, block.groups * block.w), product);
  return schedule_of(config_, product);
}

void Estimator::set_filter_block(const Mapping& m, const Pitches& pitches) {
  output_pitches_ = pitches.outputs;
  weights_slowdown_ = turning_slowdown(config_, shape_, m, pitches);
  kinds_.clear();
  transfers_.forget();
  const auto add = [&](Index groups, Index z, Index w, Index count) {
    for_each_size(shape_.rows.kernel, m.kernel_y, [&](Index kernel_y, Index ny) {
      for_each_size(shape_.columns.kernel, m.kernel_x, [&](Index kernel_x, Index nx) {
        Mapping block = m;
        block.groups = groups;
        block.z = z;
        block.w = w;
        block.kernel_y = kernel_y;
        block.kernel_x = kernel_x;
        kinds_.push_back({schedule_of_block(block, pitches), kernel_y * kernel_x, groups,
                          to_real(count) * to_real(ny * nx)});
      });
    });
  };
  for_each_size(shape_.groups, m.groups, [&](Index groups, Index ng) {
    for_each_size(shape_.filters, m.z, [&](Index z, Index nz) {
      for_each_size(shape_.channels, m.w,
                    [&](Index w, Index nw) { add(groups, z, w, ng * nz * nw); });
    });
  });
  issuing_ = each_block_ = least_block_ = 0;
  if (shape_.diagonal) return;
  least_block_ = time_of({});
  if (shape_.pool) return;
  for (const Kind& kind : kinds_) {
    const Schedule& s = kind.schedule;
    issuing_ +=
        kind.count *
        to_real(s.time({shape_.planes() * shape_.images, shape_.rows.output, shape_.columns.output})
                    .compute);
    each_block_ += kind.count * to_real(s.first_load + s.latency);
  }
}

// Of one position block, over all filter blocks and the whole reduction.
double Estimator::time_of(const Patch& patch) const {
  double time = 0;
  if (shape_.pool) {
    for (const Kind& kind : kinds_)
      time += kind.count *
              to_real(least_pool_time(config_, patch.positions() * kind.taps, kind.channels));
    return time;
  }

  const Patch planes{shape_.planes() * patch.images, patch.rows, patch.columns};
  for (const Kind& kind : kinds_) time += kind.count * to_real(kind.schedule.time(planes).total());
  return time;
}

double Estimator::work_time(const Mapping& m, const BlockCounts& counts) const {
  double time = 0;
  if (m.position_engines > 1) {
    time = time_of({m.batch, m.y, m.x}) * to_real(ceil_div(counts.positions(), m.position_engines));
  } else {
    for_each_size(shape_.images, m.batch, [&](Index batch, Index nb) {
      for_each_size(shape_.rows.output, m.y, [&](Index y, Index ny) {
        for_each_size(shape_.columns.output, m.x, [&](Index x, Index nx) {
          time += to_real(nb * ny * nx) * time_of({batch, y, x});
        });
      });
    });
  }
  time *= reached_share(shape_, m);
  if (m.filter_engines == 1) return time;
  // The busiest engine has full blocks, which are this share of the filters each.
  return time * to_real(ceil_div(counts.filters(), m.filter_engines)) *
         std::max(1 / to_real(counts.filters()),
                  to_real(m.groups * m.z) / to_real(shape_.groups * shape_.filters));
}

Cycles finishing_cycles(const Config& config, const WindowShape& shape, const Mapping& m,
                        const Pitches::Outputs& pitches) {
  if (shape.pool) return 0;
  Requantise r{.rows = m.batch * m.y * m.x,
               .columns = m.groups * m.z,
               .sum_pitch = pitches.sum_row,
               .result_pitch = pitches.result_row,
               .planes = shape.planes() > 1};
  if (shape.bias) r.bias = 0;
  if (shape.multipliers) r.multipliers = 0;
  r.finish.type = shape.output.element == 1   ? Type::int8
                  : shape.output.element == 2 ? Type::int16
                                              : Type::int32;
  Cycles time = requantiser_cost(config, r).cycles;
  if (shape.residual) {
    const Dims extent{1, 1, r.rows, r.result_row()};
    const Source operand{.type = r.finish.type};
    time += vector_cost(config, Combine{.kind = Combine::Kind::add,
                                        .extent = extent,
                                        .operands = {operand, operand},
                                        .extents = {extent, extent},
                                        .finish = r.finish})
                .cycles;
  }
  return time;
}

Estimate Estimator::operator()(const Mapping& m, const BlockCounts& counts, double work) {
  Transfers transfers = transfers_.count(m, counts);
  const double effort = effort_of(transfers, counts);
  transfers.weights.block.bytes *= weights_slowdown_;
  // Planes are parted in tiles of which only as many rows are filled.
  if (shape_.planes() > 1 && config_.has_macros()) {
    transfers.input.block.bytes *=
        std::max(to_real(transposer_shape(config_).tile_side()) / to_real(shape_.planes()), 1.0);
  }
  const CriticalPaths paths({config_, shape_, m, counts, transfers, transfers_.dram_latency(), work,
                             to_real(finishing_cycles(config_, shape_, m, output_pitches_))});
  std::array lengths{paths.through_engine(), paths.through_memory(), paths.through_vector_unit(),
                     paths.through_accumulator_bank()};
  std::ranges::sort(lengths, std::greater<>());
  const double hindrance = kHindrance * std::pow(lengths[1] / lengths[0], kHindranceFalloff);
  return {.cycles = lengths[0] * (1 + hindrance) + kCyclesPerMemoryCycle * paths.memory_time() +
                    kCyclesPerEffort * effort,
          .effort = effort};
}

}  // namespace packsim
