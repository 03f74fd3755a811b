#include "sim/compiler/mapper/rehearsal.h"

#include "sim/program/walk.h"

namespace packsim {
namespace {

std::vector<Cycles> work_of_engines(const Config& config, std::size_t stages,
                                    const Stream::Lower& lower) {
  std::vector<Cycles> work(config.engines);
  Stream program(config, stages, [&](std::size_t stage, Emitter& emitter) {
    emitter.divert([&](int engine, const Action& action) {
      if (queue_of(action) == Queue::compute)
        work[engine] += engine_time(config, products_of(action)).total();
    });
    return lower(stage, emitter);
  });
  program.next();  // with no command to return, it lowers all
  return work;
}

}  // namespace

Cycles rehearse_lowering(const Rehearsal& rehearsal, const Config& config, std::size_t stages,
                         const Stream::Lower& lower, std::optional<Cycles> of_interest) {
  Stream program(config, stages, lower);
  if (!of_interest) return rehearsal(config, program, nullptr);
  const Deadline deadline{*of_interest, work_of_engines(config, stages, lower)};
  const Cycles busiest = std::ranges::max(deadline.work);
  return busiest > deadline.cycles ? busiest : rehearsal(config, program, &deadline);
}

}  // namespace packsim
