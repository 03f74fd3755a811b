#include "sim/compiler/mapper.h"

#include <fmt/core.h>

#include <limits>

#include "models/tensor/errors.h"
#include "sim/compiler/candidates.h"
#include "sim/compiler/stream.h"

namespace packsim {
namespace {

constexpr double kNever = std::numeric_limits<double>::infinity();
constexpr std::size_t kFinalists = 48;
// No mapping estimated this much worse than the best has a chance.
constexpr double kDoubt = 1.25;
// The effort that the rehearsals of one job may take together, and what one takes to set up.
constexpr double kRehearsalBudget = 6000;
constexpr double kRehearsalSetup = 60;

// A block larger than the layer is the whole layer.
Mapping clipped(const Job& job, Mapping pinned) {
  const Mapping most = whole(job);
  for (const MappingSize& size : kMappingSizes) {
    if (size.key.ends_with("engines")) continue;
    pinned.*size.field = std::min(pinned.*size.field, most.*size.field);
  }
  pinned.result = Mapping::Result::any;
  return pinned;
}

// Whether the banks are so small that blocks of whole passes and whole kernels leave little room
// for positions.
bool cramped(const Config& config, const Job& job) {
  Mapping m = whole(job);
  m.batch = 1;
  m.y = std::min<Index>(m.y, 8);
  m.x = std::min<Index>(m.x, 64 / m.y);
  m.groups = std::min(m.groups, config.engine.rows());
  m.w = std::min(m.w, 2 * config.engine.depth());
  m.z = std::min(m.z, config.engine.lanes * config.engine.columns());
  return !BlockBytes(job, m).fits(config);
}

}  // namespace

void Mapper::check(const Job& job, const Step& step) const {
  const auto refusal = [&](const std::string& why) { return InputError(step.origin + ": " + why); };
  const Mapping pinned = clipped(job, step.pinned);
  const Mapping least = smallest(job, pinned);
  if (least.position_engines * least.filter_engines > config_.engines) {
    throw refusal(
        fmt::format("the mapping needs {} engines, but the config has {}; lower "
                    "position_engines or filter_engines",
                    least.position_engines * least.filter_engines, config_.engines));
  }
  if ((pinned.z != 0 && pinned.z != least.z) || (pinned.w != 0 && pinned.w != least.w)) {
    throw refusal(
        fmt::format("a block of several groups holds them whole; set z to {} and w to "
                    "{}, or groups to 1",
                    job.filters, job.channels));
  }
  if (job.weights_per_image && pinned.batch > 1) {
    throw refusal("each matrix of a batched matmul is a block of its own; set batch to 1");
  }
  const BlockBytes bytes(job, least);
  for (const Buffer buffer : kBuffers) {
    if (bytes.bank[buffer] <= config_.bank_bytes(buffer)) continue;
    throw refusal(fmt::format(
        "the mapping needs {0} bytes of the {1} buffer, but a bank has "
        "{2}; pin a smaller block, or raise buffers.{1}_kib",
        bytes.bank[buffer], kBufferNames[static_cast<int>(buffer)], config_.bank_bytes(buffer)));
  }
}

void Mapper::rank(const Job& job, const Mapping& pinned, bool fine,
                  std::vector<Finalist>& best) const {
  const Candidates candidates(config_, job, pinned, fine);
  Estimator estimator(config_, job);
  double bar = kNever;
  const auto enter = [&](const Mapping& m, const Estimate& estimate) {
    if (estimate.cycles >= bar) return;
    const auto worse = std::find_if(best.begin(), best.end(), [&](const Finalist& f) {
      return f.estimate.cycles > estimate.cycles;
    });
    best.insert(worse, {m, estimate});
    // A job too large to rehearse needs only its winner.
    const double affordable = kRehearsalBudget / (best[0].estimate.effort + kRehearsalSetup);
    const auto room = std::clamp<std::size_t>(static_cast<std::size_t>(affordable), 1, kFinalists);
    if (best.size() > room) best.resize(room);
    bar = best.size() == room ? best.back().estimate.cycles : kNever;
    bar = std::min(bar, best[0].estimate.cycles * kDoubt);
  };

  for (Mapping m : candidates.filter_blocks) {
    m.batch = m.y = m.x = 1;
    if (!BlockBytes(job, m).fits(config_)) continue;
    estimator.set_filter_block(m);
    for (const Mapping& positions : candidates.position_blocks) {
      m.batch = positions.batch;
      m.y = positions.y;
      m.x = positions.x;
      const BlockBytes bytes(job, m);
      if (bytes.bank[Buffer::accumulator] > config_.bank_bytes(Buffer::accumulator)) break;
      if (!bytes.fits(config_)) continue;
      const BlockCounts counts(job, m);
      for (const Mapping& split : candidates.splits) {
        m.position_engines = split.position_engines;
        m.filter_engines = split.filter_engines;
        if ((m.position_engines > counts.positions() && pinned.position_engines == 0) ||
            (m.filter_engines > counts.filters() && pinned.filter_engines == 0)) {
          continue;
        }
        const double work = estimator.work_time(m, counts);
        if (work >= bar) continue;
        const bool one_loop =
            counts.positions() <= m.position_engines || counts.filters() <= m.filter_engines;
        for (const auto keep : {Mapping::Keep::weights, Mapping::Keep::inputs}) {
          // With one round of either loop, the two orders are the same program.
          const auto natural =
              counts.filters() <= m.filter_engines ? Mapping::Keep::weights : Mapping::Keep::inputs;
          if (pinned.keep != Mapping::Keep::any ? pinned.keep != keep : one_loop && keep != natural)
            continue;
          m.keep = keep;
          enter(m, estimator(m, counts, work));
        }
      }
    }
  }
}

Mapper::Search& Mapper::search(const Job& job, const Mapping& pins) {
  const Mapping pinned = clipped(job, pins);
  const auto [entry, fresh] = searches_.try_emplace({job, pinned});
  std::vector<Finalist>& finalists = entry->second.finalists;
  if (fresh && !cramped(config_, job)) rank(job, pinned, false, finalists);
  if (fresh && finalists.empty()) rank(job, pinned, true, finalists);
  return entry->second;
}

double Mapper::estimate(const Job& job, const Mapping& pinned) {
  const std::vector<Finalist>& finalists = search(job, pinned).finalists;
  return finalists.empty() ? kNever : finalists[0].estimate.cycles;
}

Mapping Mapper::choose(const WindowTask& task, const Mapping& pinned) {
  Search& found = search(task.job, pinned);
  if (found.choice) return *found.choice;
  found.choice = found.finalists.at(0).mapping;
  if (!rehearsal_ || found.finalists.size() == 1) return *found.choice;

  WindowTask trial = task;
  Cycles fewest = std::numeric_limits<Cycles>::max();
  double spent = 0;
  for (const Finalist& finalist : found.finalists) {
    spent += finalist.estimate.effort + kRehearsalSetup;
    if (spent > 2 * kRehearsalBudget) break;
    trial.mapping = finalist.mapping;
    Stream program(config_, 1, [&](std::size_t, Emitter& e) { return lower_windows(trial, e); });
    if (const Cycles cycles = rehearsal_(program); cycles < fewest) {
      fewest = cycles;
      found.choice = finalist.mapping;
    }
  }
  return *found.choice;
}

}  // namespace packsim
