#include "sim/compiler/graph/residency.h"

#include <fmt/format.h>

#include <limits>
#include <set>

#include "models/tensor/errors.h"
#include "models/workload/count.h"
#include "sim/compiler/mapper/constraints.h"
#include "sim/compiler/mapper/estimate.h"

namespace packsim {
namespace {

constexpr double kNever = std::numeric_limits<double>::infinity();

// Why the stage's result cannot stay on chip for stage `next`; empty if it can.
std::string obstacle(const Workload& workload, const Config& config,
                     const std::vector<Stage>& stages, std::size_t stage, std::size_t next) {
  const OperandId result = workload.steps[next - 1].output;
  const WindowShape* reader =
      next < stages.size() && stages[next].task ? &stages[next].task.value().shape : nullptr;
  if (reader == nullptr || workload.steps[next].inputs[0] != result || reader->weights_per_image ||
      reader->input != stages[stage].task.value().shape.output) {
    return "the next layer is no product or pool that takes it as it is";
  }
  if (workload.operands[result].wide()) return "it is wider than 8 bits";
  if (stages[next].chain) return "the next layer runs tile by tile";
  if (!config.double_buffered) return "the input buffer has one bank";
  if (const Bytes bytes = workload.operands[result].bytes();
      bytes > config.bank_bytes(Buffer::input)) {
    return fmt::format("it needs {} bytes of the input buffer, but a bank has {}", bytes,
                       config.bank_bytes(Buffer::input));
  }
  for (const Mapping& pins : {workload.steps[stage].pinned, workload.steps[next].pinned}) {
    if (pins.position_engines > 1 || pins.filter_engines > 1)
      return "it would have to pass between engines";
  }
  return "";
}

// A stage that has a window task.
struct Link {
  WindowTask* task = nullptr;
  const Step* step = nullptr;
  bool only_reader = false;
  std::vector<bool> options;  // for keeping its result

  void set(bool input_kept, bool result_kept) const {
    task->shape.input_on_chip = input_kept;
    task->shape.result_to_chip = result_kept;
    task->shape.result_to_dram = !result_kept || !only_reader;
  }
};

std::vector<Link> links_of(const Graph& graph) {
  const auto& [workload, config, layout, readers, stages, shared_use] = graph;
  std::vector<Link> links;
  for (std::size_t stage = 0; stage < stages.size(); ++stage) {
    std::optional<WindowTask>& task = stages[stage].task;
    if (!task || stages[stage].chain) continue;
    const Step& step = workload.steps[stage];
    task->shape.input_on_chip = false;
    check_pins(config, task->shape, step);
    const std::size_t next = stage + (task->shape.residual ? 2 : 1);
    const std::string why_not = obstacle(workload, config, stages, stage, next);
    Link& link =
        links.emplace_back(Link{&*task, &step, readers[workload.steps[next - 1].output] == 1});
    if (step.pinned.result != Mapping::Result::chip) link.options.push_back(false);
    const bool may_stay =
        step.pinned.result == Mapping::Result::any || step.pinned.result == Mapping::Result::chip;
    if (may_stay && why_not.empty()) link.options.push_back(true);
    if (link.options.empty()) {
      throw InputError(fmt::format("{}: the result cannot stay on chip: {}; set result to dram",
                                   step.origin, why_not));
    }
  }
  return links;
}

// Calls visit(link's index, input kept, result kept), with the link's shape set so, for every way
// that each link can run.
template <class Visit>
void for_each_variant(const std::vector<Link>& links, Visit visit) {
  for (std::size_t i = 0; i < links.size(); ++i) {
    for (const bool input_kept : i == 0 ? std::vector{false} : links[i - 1].options) {
      for (const bool kept : links[i].options) {
        links[i].set(input_kept, kept);
        visit(i, input_kept, kept);
      }
    }
  }
}

std::size_t count_shapes(const std::vector<Link>& links) {
  std::set<WindowShape> shapes;
  for_each_variant(links, [&](std::size_t i, bool, bool) { shapes.insert(links[i].task->shape); });
  return shapes.size();
}

// A wrong guess only costs time. Weights and results are about the least that is moved.
bool likely_to_be_improved(const Graph& graph) {
  if (graph.stages.size() < 2) return false;
  // What it holds changes, so a rehearsal could not be had again.
  if (graph.config.shared_buffer.present()) return true;
  double effort = 0;
  double links = 0;
  for (const Stage& stage : graph.stages) {
    const std::optional<WindowTask>& task = stage.task;
    if (!task) continue;
    ++links;
    effort +=
        to_real(volume(task->shape.weights.extent) + volume(task->shape.output.extent)) / kKiB;
  }
  return 4 * links * effort <= Mapper::kWorkloadEffort;
}

// For each link, whether its result is kept, and which of the mapper's choices it takes.
struct Decision {
  bool kept = false;
  std::size_t choice = 0;
};
using Decisions = std::vector<Decision>;

}  // namespace

// The links in order. Each one's choice binds the next: a result that stays is that one's input.
class Residency::Links {
 public:
  Links(const Graph& graph, Mapper& mapper)
      : config_(graph.config), links_(links_of(graph)), mapper_(mapper) {}

  Index count() const { return std::ssize(links_); }

  // By the sum of the links' own times.
  Decisions cheapest() {
    struct Way {
      double cycles = kNever;
      bool input_kept = false;
    };
    std::vector<std::map<bool, Way>> ways(links_.size());  // to each link, by whether it keeps
    for_each_variant(links_, [&](std::size_t i, bool input_kept, bool kept) {
      const double cycles = (i == 0 ? 0 : ways[i - 1][input_kept].cycles) + choices(i).cycles;
      if (cycles < ways[i][kept].cycles) ways[i][kept] = {cycles, input_kept};
    });
    Decisions decisions(links_.size());
    for (std::size_t i = links_.size(); i-- > 1;)
      decisions[i - 1].kept = ways[i][decisions[i].kept].input_kept;
    return decisions;
  }

  void apply(const Decisions& decisions) {
    for (std::size_t i = 0; i < links_.size(); ++i) {
      links_[i].set(i > 0 && decisions[i - 1].kept, decisions[i].kept);
      const Mapper::Choices& found = choices(i);
      Mapping& mapping = links_[i].task->mapping;
      mapping = found.mappings[std::min(decisions[i].choice, found.mappings.size() - 1)];
      mapping.result = decisions[i].kept ? Mapping::Result::chip : Mapping::Result::dram;
      links_[i].task->effort = found.effort;
      links_[i].task->cycles = found.cycles;
      if (const WindowShape& shape = links_[i].task->shape; shape.input_on_chip) {
        WindowTask& before = *links_[i - 1].task;
        before.kept_strides =
            pitches_of(config_, shape, mapping).input.strides(before.output.extent);
      }
    }
  }

  // Tries each run of neighbouring links the other way, since a run pays more than its parts. Then
  // refines the two best, with the trials that are left.
  Decisions improve(const Decisions& start, Index trials, const std::function<Cycles()>& time) {
    std::multimap<Cycles, Decisions> tried;
    const auto attempt = [&](const Decisions& decisions) {
      apply(decisions);
      return tried.emplace(time(), decisions)->first;
    };
    attempt(start);
    for (std::size_t first = 0; first < links_.size(); ++first) {
      Decisions changed = start;
      for (std::size_t i = first;
           i < links_.size() && links_[i].options.size() == 2 && std::ssize(tried) < trials / 2;
           ++i) {
        if (start[i].kept != start[first].kept) continue;
        changed[i].kept = !start[i].kept;
        attempt(changed);
      }
    }
    std::vector<std::pair<Cycles, Decisions>> leaders(tried.begin(), tried.end());
    leaders.resize(std::min<std::size_t>(leaders.size(), 2));
    for (std::size_t choice = 1; choice < Mapper::kMostChoices; ++choice) {
      for (auto& [fewest, best] : leaders) {
        for (std::size_t i = 0; i < links_.size() && std::ssize(tried) < trials; ++i) {
          apply(best);
          if (choice >= choices(i).mappings.size()) continue;
          Decisions changed = best;
          changed[i].choice = choice;
          if (const Cycles cycles = attempt(changed); cycles < fewest) {
            fewest = cycles;
            best = changed;
          }
        }
      }
    }
    return tried.begin()->second;
  }

 private:
  const Mapper::Choices& choices(std::size_t i) {
    return mapper_.choose(*links_[i].task, links_[i].step->pinned);
  }

  const Config& config_;
  std::vector<Link> links_;
  Mapper& mapper_;
};

double effort_of(const Graph& graph) {
  const Config& config = graph.config;
  double effort = 0;
  for (std::size_t i = 0; i < graph.stages.size(); ++i) {
    if (const std::optional<WindowTask>& task = graph.stages[i].task) {
      effort += task->effort;
      continue;
    }
    const Count size = count(graph.workload, graph.workload.steps[i]);
    // The smaller the accumulators, the more commands attention takes.
    effort += static_cast<double>(size.input_bytes + size.output_bytes) / 256 +
              static_cast<double>(size.macs) /
                  static_cast<double>(config.bank_bytes(Buffer::accumulator));
  }
  return effort * crowding(to_real(config.engines));
}

Index whole_trials(const Graph& graph) {
  return static_cast<Index>(Mapper::kWorkloadEffort / 2 / std::max(effort_of(graph), 1.0));
}

Residency::Residency(const Graph& graph, const Rehearsal& rehearsal)
    : graph_(graph),
      mapper_(graph.config, rehearsal, count_shapes(links_of(graph)),
              likely_to_be_improved(graph) ? Mapper::Wanted::ranking : Mapper::Wanted::winner) {}

Residency::~Residency() = default;

void Residency::map() {
  links_ = std::make_unique<Links>(graph_, mapper_);
  links_->apply(links_->cheapest());
}

void Residency::improve(const std::function<Cycles()>& time) {
  if (graph_.stages.size() < 2 || links_->count() == 0) return;
  const auto trials = whole_trials(graph_);
  if (trials < 2 * links_->count()) return;
  mapper_.want_rankings();
  links_->apply(links_->improve(links_->cheapest(), trials, time));
}

}  // namespace packsim
