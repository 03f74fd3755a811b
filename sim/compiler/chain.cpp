#include "sim/compiler/retention.h"

#include <fmt/core.h>

#include <cmath>
#include <limits>

#include "models/tensor/errors.h"

namespace packsim {
namespace {

struct Link {
  std::size_t stage = 0;
  std::string obstacle;  // why its result cannot stay; empty if it can
  bool only_reader = false;
  std::array<bool, 2> input_kept{};  // on the cheapest way here, by whether the result is kept
};

Job with_flags(Job job, const Link& link, bool input_kept, bool result_kept) {
  job.input_on_chip = input_kept;
  job.result_to_chip = result_kept;
  job.result_to_dram = !result_kept || !link.only_reader;
  return job;
}

Link link_of(const Workload& workload, const Config& config, const std::vector<int>& readers,
             const std::vector<Stage>& stages, std::size_t stage) {
  const WindowTask& task = stages[stage].task.value();
  const std::size_t next = stage + (task.job.residual ? 2 : 1);
  const OperandId result = workload.steps[next - 1].output;
  Link link{.stage = stage, .only_reader = readers[result] == 1};
  const WindowTask* reader =
      next < stages.size() && stages[next].task ? &*stages[next].task : nullptr;
  if (reader == nullptr || workload.steps[next].inputs[0] != result ||
      reader->job.weights_per_image || reader->job.input != task.job.output) {
    link.obstacle = "the next layer is no product or pool that takes it as it is";
  } else if (!config.double_buffered) {
    link.obstacle = "the input buffer has one bank";
  } else if (const Bytes bytes = workload.operands[result].bytes();
             bytes > config.bank_bytes(Buffer::input)) {
    link.obstacle = fmt::format("it needs {} bytes of the input buffer, but a bank has {}", bytes,
                                config.bank_bytes(Buffer::input));
  } else {
    for (const Mapping& pins : {workload.steps[stage].pinned, workload.steps[next].pinned}) {
      if (pins.position_engines > 1 || pins.filter_engines > 1) {
        link.obstacle = "it would have to pass between engines";
      }
    }
  }
  return link;
}

}  // namespace

void retain_results(const Workload& workload, const Config& config, const std::vector<int>& readers,
                    Mapper& mapper, std::vector<Stage>& stages) {
  constexpr double kNever = std::numeric_limits<double>::infinity();
  std::vector<Link> chain;
  std::array<double, 2> cost{0, kNever};  // so far, by whether the last result is kept
  for (std::size_t stage = 0; stage < stages.size(); ++stage) {
    const std::optional<WindowTask>& task = stages[stage].task;
    if (!task) continue;
    const Step& step = workload.steps[stage];
    Link& link = chain.emplace_back(link_of(workload, config, readers, stages, stage));
    if (step.pinned.result == Mapping::Result::chip && !link.obstacle.empty()) {
      throw InputError(fmt::format("{}: the result cannot stay on chip: {}; set result to dram",
                                   step.origin, link.obstacle));
    }
    const std::array allowed{step.pinned.result != Mapping::Result::chip,
                             step.pinned.result != Mapping::Result::dram && link.obstacle.empty()};
    std::array<double, 2> next{kNever, kNever};
    for (const bool kept : {false, true}) {
      for (const bool input_kept : {false, true}) {
        if (!allowed[kept ? 1 : 0] || std::isinf(cost[input_kept ? 1 : 0])) continue;
        const double total =
            cost[input_kept ? 1 : 0] +
            mapper.estimate(with_flags(task->job, link, input_kept, kept), step.pinned);
        if (total >= next[kept ? 1 : 0]) continue;
        next[kept ? 1 : 0] = total;
        link.input_kept[kept ? 1 : 0] = input_kept;
      }
    }
    cost = next;
  }

  bool kept = false;
  for (auto link = chain.rbegin(); link != chain.rend(); ++link) {
    Job& job = stages[link->stage].task.value().job;
    job = with_flags(job, *link, link->input_kept[kept ? 1 : 0], kept);
    kept = job.input_on_chip;
  }
}

}  // namespace packsim
