#include "sim/api/external_run.h"

#include "sim/arch/clock_limit.h"
#include "sim/program/command_records.h"
#include "sim/run/result_of.h"

namespace packsim {

ExternalRun::ExternalRun(Simulation simulation, Platform platform)
    : simulation_(std::move(simulation)),
      plan_(simulation_.plan()),
      platform_(std::move(platform)),
      program_(plan_.program()),
      memory_bytes_(program_->address() + program_bytes(config(), *plan_.program())),
      saturation_(plan_.workload()),
      host_(plan_, true, std::bind_front(&Saturation::measure, &saturation_)) {}

Result ExternalRun::result(const std::vector<Counters>& stages) {
  Result result = result_of(plan_, stages);
  if (clock_is_out_of_reach(config())) result.add_note(note_on_the_clock(config()));
  result.checked = true;
  result.mismatch = host_.mismatch();
  saturation_.add_to(result);
  return result;
}

void ExternalRun::stage_begins(std::size_t stage) {
  host_.stage_begins(stage);
  write_new_allocations();
}

void ExternalRun::command_started(const Command& command) {
  host_.command_started(command);
  if (queue_of(command.action) == Queue::prefetch) write_new_allocations();
}

void ExternalRun::write_new_allocations() {
  for (const Range& bytes : host_.contents().allocations()) {
    if (written_.insert(bytes.first).second) platform_.write(bytes.first, image_of(bytes));
  }
}

void ExternalRun::stage_ended(std::size_t stage) {
  const Workload& workload = plan_.workload();
  const Step& step = workload.steps[stage];
  const Stage& planned = plan_.stages()[stage];
  const View& stored = plan_.layout()[step.output].stored;
  if (planned.output_stored && !planned.on_host && !plan_.shared().holds(stored)) {
    const Address base = stored.base;
    platform_.read(base, image_of({base, workload.output(step).bytes()}));
  }
  host_.stage_ended(stage);
  if (stage + 1 == workload.steps.size()) platform_.finished();
}

std::span<Byte> ExternalRun::image_of(Range bytes) {
  if (bytes.count == 0) return {};
  return {host_.contents().find(bytes.first, bytes.count), static_cast<std::size_t>(bytes.count)};
}

}  // namespace packsim
