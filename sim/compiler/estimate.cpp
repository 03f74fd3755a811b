#include "sim/compiler/estimate.h"

#include <algorithm>
#include <cmath>

#include "sim/program/cost.h"
#include "sim/program/piece.h"

namespace packsim {
namespace {

constexpr double kTypicalPiece = kPieceBytes / 2.0;

double real(Index n) { return static_cast<double>(n); }

// Calls visit(size, how many) for the full blocks and for the edge block.
template <class Visit>
void for_each_size(Index extent, Index block, Visit visit) {
  visit(block, extent / block);
  if (extent % block != 0) visit(extent % block, 1);
}

// Of the full blocks' input along one axis, the share that all blocks fetch on average.
double fetched_share(const Slide& s, Index outputs, Index blocks, Index kernel) {
  const double full = real(input_span(s, outputs, kernel) * blocks);
  if (kernel == 1) return std::min(real(s.output) / full, 1.0);
  const Index halo = (kernel - 1) * s.dilation + 1 - s.stride;
  const Index once = std::min(s.output * s.stride + halo - s.pad_before, s.input);
  return std::clamp(real(once + (blocks - 1) * halo) / full, 0.1, 1.0);
}

// The share of the channels that a round reaches, on average, on its busiest engine.
double reached_share(const Job& job, const Mapping& m) {
  if (!job.diagonal) return 1;
  const Triangle triangle = job.triangle();
  const Index rows = m.x * m.position_engines;
  const Index rounds = ceil_div(triangle.rows(), rows);
  const Index samples = std::min<Index>(rounds, 16);
  double reached = 0;
  for (Index i = 0; i < samples; ++i) {
    const Range round = block_of((2 * i + 1) * rounds / (2 * samples), rows, triangle.rows());
    reached += real(std::max<Index>(triangle.columns_of(round).count, 1));
  }
  return reached / real(samples * job.channels);
}

}  // namespace

// One operand's transfers.
struct OperandTraffic {
  Traffic block;       // a full block
  double share = 1;    // an average block, of a full one
  double fetches = 0;  // by one engine
  double total = 0;    // by all, in full blocks, with a shared fetch counted once
  double at_once = 1;  // different blocks in one round

  Traffic all() const { return block * total; }
  double engine_bytes() const { return block.bytes * share * fetches; }
};

struct Estimator::Streams {
  OperandTraffic input, weights, parameters, residual, results;
};

Estimator::Estimator(const Config& config, const Job& job)
    : config_(config), job_(job), traffic_(config) {}

void Estimator::set_filter_block(const Mapping& m) {
  kinds_.clear();
  input_ = weights_ = results_ = parameters_ = {};
  const auto add = [&](Index groups, Index z, Index w, Index count) {
    for_each_size(job_.rows.kernel, m.kernel_y, [&](Index kernel_y, Index ny) {
      for_each_size(job_.columns.kernel, m.kernel_x, [&](Index kernel_x, Index nx) {
        Mapping block = m;
        block.groups = groups;
        block.z = z;
        block.w = w;
        block.kernel_y = kernel_y;
        block.kernel_x = kernel_x;
        kinds_.push_back({job_.pool ? Schedule{} : schedule_of(config_, full_block(job_, block)),
                          groups * kernel_y * kernel_x, real(count) * real(ny * nx)});
      });
    });
  };
  for_each_size(job_.groups, m.groups, [&](Index groups, Index ng) {
    for_each_size(job_.filters, m.z, [&](Index z, Index nz) {
      for_each_size(job_.channels, m.w,
                    [&](Index w, Index nw) { add(groups, z, w, ng * nz * nw); });
    });
  });
  issuing_ = each_block_ = least_block_ = 0;
  if (job_.diagonal) return;
  least_block_ = time_of({});
  if (job_.pool) return;
  for (const Kind& kind : kinds_) {
    const Schedule& s = kind.schedule;
    issuing_ +=
        kind.count * real(s.time({job_.images, job_.rows.output, job_.columns.output}).compute);
    each_block_ += kind.count * real(s.first_load + s.latency);
  }
}

Traffic Estimator::traffic_of(LastTraffic& last, const View& view, const Box& box,
                              bool halo) const {
  if (last.extent != box.extent) last = {box.extent, traffic_.of(view, box, halo)};
  return last.traffic;
}

// Of one position block, over all filter blocks and the whole reduction.
double Estimator::time_of(const Patch& patch) const {
  double time = 0;
  if (job_.pool) {
    const Index width = std::min(config_.vector_elements, config_.ports[Buffer::input]);
    for (const Kind& kind : kinds_) {
      time += kind.count * real(ceil_div(patch.positions() * kind.pooled, width) + kVectorLatency);
    }
    return time;
  }

  for (const Kind& kind : kinds_) time += kind.count * real(kind.schedule.time(patch).total());
  return time;
}

double Estimator::work_time(const Mapping& m, const BlockCounts& counts) const {
  double time = 0;
  if (m.position_engines > 1) {
    time = time_of({m.batch, m.y, m.x}) * real(ceil_div(counts.positions(), m.position_engines));
  } else {
    for_each_size(job_.images, m.batch, [&](Index batch, Index nb) {
      for_each_size(job_.rows.output, m.y, [&](Index y, Index ny) {
        for_each_size(job_.columns.output, m.x, [&](Index x, Index nx) {
          time += real(nb * ny * nx) * time_of({batch, y, x});
        });
      });
    });
  }
  time *= reached_share(job_, m);
  if (m.filter_engines == 1) return time;
  // The busiest engine has full blocks, which are this share of the filters each.
  return time * real(ceil_div(counts.filters(), m.filter_engines)) *
         std::max(1 / real(counts.filters()),
                  real(m.groups * m.z) / real(job_.groups * job_.filters));
}

// The vector unit's time to finish one full block.
double Estimator::finishing_time(const Mapping& m) const {
  if (job_.pool) return 0;
  Requantise r{.rows = m.batch * m.y * m.x, .columns = m.groups * m.z};
  if (job_.bias) r.bias = 0;
  if (job_.multipliers) r.multipliers = 0;
  r.finish.type = job_.output.element == 1 ? Type::int8 : Type::int32;
  Cycles time = requantise_time(config_, r);
  if (job_.residual) {
    const Dims extent{1, 1, r.rows, r.columns};
    time += vector_time(
        config_,
        Combine{.kind = Combine::Kind::add, .extent = extent, .extents = {extent, extent}});
  }
  return real(time);
}

Estimator::Streams Estimator::streams(const Mapping& m, const BlockCounts& counts) const {
  const double position_rounds = real(ceil_div(counts.positions(), m.position_engines));
  const double filter_rounds = real(ceil_div(counts.filters(), m.filter_engines));
  const double reductions = real(counts.reductions());
  const double positions_share = real(job_.images * job_.rows.output * job_.columns.output) /
                                 real(counts.positions() * m.batch * m.y * m.x);
  const double filters_share =
      real(job_.groups * job_.filters) / real(counts.filters() * m.groups * m.z);
  const double channels_share = reached_share(job_, m) * real(job_.channels) / real(counts.w * m.w);
  const bool keep_weights = m.keep == Mapping::Keep::weights;
  // A block is fetched once if the banks hold all the blocks that are used before its next use.
  const auto stays = [&](bool kept, double own_rounds, double banks) {
    return reductions * (kept ? 1 : own_rounds) <= banks;
  };
  Streams s;

  if (!job_.input_on_chip) {
    Box box{.extent = {job_.weights_per_image ? 1 : m.batch, input_span(job_.rows, m.y, m.kernel_y),
                       input_span(job_.columns, m.x, m.kernel_x), m.groups * m.w},
            .step = {1, m.kernel_y == 1 ? job_.rows.stride : 1,
                     m.kernel_x == 1 ? job_.columns.stride : 1, 1}};
    s.input.block =
        traffic_of(input_, job_.input, box, m.kernel_x > 1 || job_.columns.pad_before > 0);
    s.input.share = fetched_share(job_.rows, m.y, counts.y, m.kernel_y) *
                    fetched_share(job_.columns, m.x, counts.x, m.kernel_x) * channels_share *
                    real(job_.images * job_.groups) /
                    real(counts.batch * m.batch * counts.groups * m.groups);
    double visits = filter_rounds;
    if (stays(!keep_weights, position_rounds, job_.result_to_chip ? 1 : config_.banks())) {
      visits = job_.groups == 1 || m.filter_engines == 1 ? real(counts.groups) : visits;
    }
    const double apart = job_.groups == 1 ? 1 : real(counts.filters()) / filter_rounds;
    s.input.fetches = position_rounds * reductions * visits;
    s.input.total = real(counts.positions()) * reductions * visits * apart * s.input.share;
    s.input.at_once = real(m.position_engines) * apart;
  }

  if (!job_.pool) {
    const Box box{.extent = weight_block(job_, m)};
    View view = uses_transformed_weights(job_, m) ? transformed_weights(job_) : job_.weights;
    if (job_.packed_weights) view.stride = dense_strides(box.extent, view.element);
    s.weights.block = traffic_of(weights_, view, box);
    s.weights.share = filters_share * channels_share *
                      real(job_.rows.kernel * job_.columns.kernel) /
                      real(counts.kernel_y * m.kernel_y * counts.kernel_x * m.kernel_x);
    double visits = position_rounds;
    if (stays(keep_weights, filter_rounds, config_.banks())) {
      visits = job_.weights_per_image ? std::min(real(job_.images), visits) : 1;
    }
    const double apart = job_.weights_per_image ? real(counts.positions()) / position_rounds : 1;
    s.weights.fetches = filter_rounds * reductions * visits;
    s.weights.total = real(counts.filters()) * reductions * visits * apart * s.weights.share;
    s.weights.at_once = real(m.filter_engines) * apart;
  }

  const double engines = real(m.position_engines * m.filter_engines);
  const double rounds = position_rounds * filter_rounds;
  s.results = {
      .block = traffic_of(results_, job_.output, {.extent = {m.batch, m.y, m.x, m.groups * m.z}}),
      .share = positions_share * filters_share,
      .fetches = rounds,
      .total = real(counts.positions() * counts.filters()) * positions_share * filters_share,
      .at_once = engines};
  if (job_.residual) s.residual = s.results;
  if (!job_.result_to_dram) s.results.block = {.bytes = s.results.block.bytes};
  if (job_.result_to_dram && job_.result_to_chip) s.results.block.bytes *= 2;
  if (const Bytes each = job_.bias_bytes() + job_.multiplier_bytes(); each > 0) {
    const View table{.element = each, .stride = {0, 0, 0, each}};
    const double visits = keep_weights || filter_rounds <= config_.banks()
                              ? std::min<double>(position_rounds, config_.banks())
                              : position_rounds;
    s.parameters = {.block = traffic_of(parameters_, table, {.extent = {1, 1, 1, m.groups * m.z}}),
                    .fetches = filter_rounds * visits,
                    .total = filter_rounds * visits * engines};
  }
  return s;
}

Estimate Estimator::operator()(const Mapping& m, const BlockCounts& counts, double work) const {
  const Streams s = streams(m, counts);
  const double latency = traffic_.latency();
  const double rounds = s.results.fetches;
  const double steps = rounds * real(counts.reductions());
  // A piece holds its place in staging from its request until the transposer has turned it.
  const double turn = 1 / real(config_.transposer_bytes);
  const double staging = real(config_.staging_kib * kKiB);
  const double per_byte = std::max(turn, (latency + 2 * kPieceBytes * turn) / staging);
  // A transfer on its own: the slower of DRAM and transposer, and one piece through the other
  // and through the second bank.
  const auto alone = [&](double bytes, double dram) {
    if (bytes == 0) return 0.0;
    return (dram > 0 ? latency : 0) + std::max(dram, bytes * per_byte) +
           (std::min(dram, bytes * turn) + bytes * turn) * std::min(kPieceBytes / bytes, 1.0) + 3;
  };
  const auto transfer = [&](const OperandTraffic& of) {
    return alone(of.block.bytes, of.block.cycles * of.at_once);
  };

  const Traffic all =
      s.input.all() + s.weights.all() + s.parameters.all() + s.residual.all() + s.results.all();
  const double loaded = s.input.engine_bytes() + s.weights.engine_bytes() +
                        s.parameters.engine_bytes() + s.residual.engine_bytes();
  const double memory =
      std::max({all.cycles, (loaded + s.results.engine_bytes()) * turn, loaded * per_byte});
  const double finish = finishing_time(m);
  const double vector = finish * s.results.share * rounds;
  const double store = transfer(s.results);
  const double first_fetch =
      alone(s.input.block.bytes + s.weights.block.bytes,
            s.input.block.cycles * s.input.at_once + s.weights.block.cycles * s.weights.at_once);
  // The first block of channels is the short one, and may be done before the second has arrived.
  const double lead = real(job_.channels - (counts.w - 1) * m.w) / real(m.w);
  const double lead_work = work / rounds * lead * real(m.w) / real(job_.channels);
  const double head = first_fetch - std::max(first_fetch - latency, 0.0) * (1 - lead) +
                      (lead < 1 ? std::max(first_fetch - latency - lead_work, 0.0) : 0);
  const double tail = (finish + store) * s.results.share;

  // A bank is refilled only after its last use, so a fetch hides behind the uses of the other.
  // Its requests also queue behind the stores that DRAM has already taken.
  const double behind_stores = s.results.block.cycles * s.results.at_once *
                               std::min(staging / s.results.block.bytes, 1.0) *
                               std::min(s.results.all().cycles / work, 1.0) / 2;
  // With an even number of channel blocks, one bank never gets the short one.
  const double unevenness = counts.w % 2 == 0 ? real(counts.w * m.w) / real(job_.channels) : 1;
  double stall = 0;
  for (const OperandTraffic* of : {&s.input, &s.weights}) {
    if (of->fetches <= 1) continue;
    const bool one_bank = !config_.double_buffered || (of == &s.input && job_.result_to_chip);
    const double fetch = transfer(*of) * of->share + behind_stores;
    const double cover =
        counts.reductions() == 1 && (of == &s.weights) == (m.keep == Mapping::Keep::weights)
            ? work / of->fetches
            : work / steps;
    const double exposed =
        one_bank
            ? fetch
            : std::max({fetch - latency - cover, (fetch + cover) * unevenness / 2 - cover, 0.0});
    stall = one_bank ? stall + exposed * (of->fetches - 1)
                     : std::max(stall, exposed * (of->fetches - 1));
  }
  if (lead < 1 && std::min(s.input.fetches, s.weights.fetches) >= steps) {
    // In every round, only the short block's work covers the fetch of the full one after it.
    stall = std::max(stall, (rounds - 1) * (first_fetch - latency + behind_stores - lead_work));
  }
  if (job_.diagonal) {
    // The block at the diagonal is of any size, and the first rounds of a triangle cover nothing.
    const bool weights_stay = s.weights.fetches < steps;
    const double fetch = weights_stay ? transfer(s.input) : first_fetch;
    stall += rounds * fetch * std::min(fetch * steps * reached_share(job_, m) / work, 1.0) / 2 +
             (weights_stay ? s.weights.fetches * transfer(s.weights) : 0);
  }
  const double banks = config_.banks();
  // One accumulator bank may get all the full blocks, and the other the edge blocks.
  const double drain = std::max(store, transfer(s.residual)) * rounds;
  const std::array chains{
      head + work + stall + tail +
          (config_.double_buffered ? 0 : vector - finish * s.results.share),
      // While the last block is multiplied and finished, only the store before it keeps DRAM busy.
      2 * latency + memory +
          std::max(work / steps + finish - (rounds > 1 ? store : 0), 0.0) * s.results.share,
      head + work / rounds + vector + store * s.results.share,
      head + work / rounds +
          ((job_.pool ? work : finish * rounds) + drain) * (rounds > 1 ? 1 / banks : 0)};

  // Chains of similar length hinder each other, and of two equals the one that moves less is
  // better.
  std::array sorted = chains;
  std::sort(sorted.rbegin(), sorted.rend());
  const double closeness = sorted[1] / sorted[0];
  const double effort = all.bytes / kTypicalPiece + all.runs / 8 +
                        s.results.at_once * (4 * steps * (1 + s.results.at_once / 32) + 8);
  return {.cycles = sorted[0] * (1 + 0.05 * std::pow(closeness, 8)) + 0.01 * memory + 0.02 * effort,
          .effort = effort};
}

}  // namespace packsim
