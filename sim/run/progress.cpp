#include "sim/run/progress.h"

#include "models/workload/count.h"

namespace packsim {
namespace {

// What moving a byte costs the simulator, in MACs.
constexpr double kMacsPerByte = 50;

}  // namespace

Progress::Progress(const Workload& workload, Observer& next, ProgressSink listener)
    : workload_(workload),
      next_(next),
      listener_(std::move(listener)),
      work_before_{0},
      stored_(workload.steps.size()) {
  for (const Step& step : workload.steps) {
    const Count size = count(workload, step);
    work_before_.push_back(work_before_.back() + static_cast<double>(size.macs) +
                           kMacsPerByte * static_cast<double>(size.input_bytes + size.weight_bytes +
                                                              size.output_bytes));
  }
}

// A stage has come as far as the share of its output that it has stored.
void Progress::command_started(const Command& command) {
  next_.command_started(command);
  if (!listener_ || queue_of(command.action) != Queue::store) return;
  const std::size_t stage = command.stage;
  const Operand& output = workload_.output(workload_.steps[stage]);
  const auto& transfer = std::get<Transfer>(command.action);
  if (transfer.route == Transfer::Route::store) stored_[stage] += transfer.bytes();
  const double share = static_cast<double>(stored_[stage]) /
                       static_cast<double>(std::max(output.bytes(), stored_[stage]));
  const double done = work_before_[stage] + share * (work_before_[stage + 1] - work_before_[stage]);
  listener_(output.name, done / work_before_.back());
}

}  // namespace packsim
