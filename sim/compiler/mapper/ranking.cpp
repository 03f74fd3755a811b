#include "sim/compiler/mapper/ranking.h"

#include <algorithm>
#include <limits>

#include "models/tensor/interruption.h"
#include "sim/compiler/mapper/candidates.h"
#include "sim/compiler/window/block_layout.h"

namespace packsim {
namespace {

// No mapping estimated this much worse than the best has a chance.
constexpr double kDoubt = 1.25;

// Whether the banks are so small that blocks of whole passes and whole kernels leave little room
// for positions.
bool cramped(const Config& config, const WindowShape& shape) {
  Mapping m = whole(shape);
  m.batch = 1;
  m.y = std::min<Index>(m.y, 8);
  m.x = std::min<Index>(m.x, 64 / m.y);
  m.w = std::min(m.w, 2 * channels_of_whole_passes(config.engine, m));
  m.z = std::min(m.z, config.engine.lane_count() * config.engine.columns());
  m.groups = std::clamp<Index>(config.engine.rows() / shape.channels, 1, shape.groups);
  return !BlockBytes(shape, m).fits(config);
}

// A block that does not fit with all its padding gives up some; see pitches_of().
enum class Padding { all, of_operands, none };

Pitches pitches_with(Padding padding, const Config& config, const WindowShape& shape,
                     const Mapping& m) {
  if (padding == Padding::none) return {};
  Pitches pitches = padded_pitches(config, shape, m);
  if (padding == Padding::of_operands) pitches.outputs = {};
  return pitches;
}

class Ranking {
 public:
  Ranking(const Config& config, const WindowShape& shape, const Mapping& pinned,
          const std::function<std::size_t(double)>& wanted)
      : config_(config),
        shape_(shape),
        pinned_(pinned),
        wanted_(wanted),
        estimator_(config, shape) {}

  std::vector<Finalist>& best() { return best_; }

  // Of the blocks that fit with this padding, and with no more.
  void search(const Candidates& candidates, Padding padding) {
    std::vector<double> counts_of_positions;
    counts_of_positions.reserve(candidates.position_blocks.size());
    for (const Mapping& block : candidates.position_blocks)
      counts_of_positions.push_back(
          static_cast<double>(BlockCounts(shape_, smallest(shape_, block)).positions()));
    // A little more, against rounding.
    const double engines = static_cast<double>(config_.engines) * 1.000001;
    for (Mapping m : candidates.filter_blocks) {
      m.batch = m.y = m.x = 1;
      if (!BlockBytes(shape_, m).fits(config_)) continue;
      interruption_point();
      const Pitches pitches = pitches_with(padding, config_, shape_, m);
      const Pitches more =
          padding == Padding::all
              ? Pitches{}
              : pitches_with(padding == Padding::none ? Padding::of_operands : Padding::all,
                             config_, shape_, m);
      estimator_.set_filter_block(m, pitches);
      for (std::size_t i = 0; i < counts_of_positions.size(); ++i) {
        if (estimator_.least_work(counts_of_positions[i]) >= bar_ * engines) continue;
        const Mapping& positions = candidates.position_blocks[i];
        m.batch = positions.batch;
        m.y = positions.y;
        m.x = positions.x;
        const BlockBytes bytes(shape_, m, pitches);
        if (bytes.bank[Buffer::accumulator] > config_.bank_bytes(Buffer::accumulator)) break;
        if (!bytes.fits(config_)) continue;
        if (padding != Padding::all && BlockBytes(shape_, m, more).fits(config_)) continue;
        const BlockCounts counts(shape_, m);
        for (const Mapping& split : candidates.splits) {
          m.position_engines = split.position_engines;
          m.filter_engines = split.filter_engines;
          try_orders(m, counts);
        }
      }
    }
  }

 private:
  void try_orders(Mapping m, const BlockCounts& counts) {
    if ((m.position_engines > counts.positions() && pinned_.position_engines == 0) ||
        (m.filter_engines > counts.filters() && pinned_.filter_engines == 0)) {
      return;
    }
    const double work = estimator_.work_time(m, counts);
    if (work >= bar_) return;
    // With one round of either loop, the two orders are the same program.
    Mapping::Keep only = pinned_.keep;
    if (only == Mapping::Keep::any && counts.filters() <= m.filter_engines)
      only = Mapping::Keep::weights;
    if (only == Mapping::Keep::any && counts.positions() <= m.position_engines)
      only = Mapping::Keep::inputs;
    for (const auto keep : {Mapping::Keep::weights, Mapping::Keep::inputs}) {
      m.keep = keep;
      if (only == keep || only == Mapping::Keep::any) enter({m, estimator_(m, counts, work)});
    }
  }

  void enter(const Finalist& finalist) {
    if (finalist.estimate.cycles >= bar_) return;
    best_.insert(std::upper_bound(best_.begin(), best_.end(), finalist,
                                  [](const Finalist& a, const Finalist& b) {
                                    return a.estimate.cycles < b.estimate.cycles;
                                  }),
                 finalist);
    const std::size_t room = wanted_(best_[0].estimate.effort);
    bar_ = best_[0].estimate.cycles * kDoubt;
    while (best_.size() > room || best_.back().estimate.cycles > bar_) best_.pop_back();
    if (best_.size() == room) bar_ = best_.back().estimate.cycles;
  }

  const Config& config_;
  const WindowShape& shape_;
  const Mapping& pinned_;
  const std::function<std::size_t(double)>& wanted_;
  Estimator estimator_;
  std::vector<Finalist> best_;
  double bar_ = std::numeric_limits<double>::infinity();  // that a newcomer must get under
};

}  // namespace

bool is_legal(const Config& config, const WindowShape& shape, const Mapping& m) {
  const bool whole_groups = m.z == shape.filters && m.w == shape.channels;
  const bool whole_kernel = m.kernel_y == shape.rows.kernel && m.kernel_x == shape.columns.kernel;
  return (m.groups == 1 || whole_groups) && m.w == shape.in_whole_groups(m.w) &&
         (whole_kernel || m.algorithm != Mapping::Algorithm::winograd) &&
         (m.batch == 1 || !shape.weights_per_image) && BlockBytes(shape, m).fits(config);
}

std::vector<Finalist> rank_mappings(const Config& config, const WindowShape& shape,
                                    const Mapping& pinned, bool thorough,
                                    const std::function<std::size_t(double)>& wanted) {
  Ranking ranking(config, shape, pinned, wanted);
  const bool little_room = cramped(config, shape);
  if (!thorough && !little_room)
    ranking.search(Candidates(config, shape, pinned, false), Padding::all);
  if (!ranking.best().empty()) return std::move(ranking.best());
  const Candidates fine(config, shape, pinned, true);
  ranking.search(fine, Padding::all);
  if (config.has_macros() && (thorough || little_room || ranking.best().empty())) {
    ranking.search(fine, Padding::of_operands);
    ranking.search(fine, Padding::none);
  }
  return std::move(ranking.best());
}

}  // namespace packsim
