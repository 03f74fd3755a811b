#include "sim/compiler/graph/plan.h"

#include <tuple>

#include "models/tensor/errors.h"
#include "sim/compiler/chain/lower_chain.h"
#include "sim/compiler/emit/stream.h"
#include "sim/compiler/graph/chain_adoption.h"
#include "sim/compiler/graph/chain_runs.h"
#include "sim/compiler/graph/neighbours.h"
#include "sim/compiler/graph/residency.h"
#include "sim/compiler/graph/shared_program.h"
#include "sim/compiler/lower/lowerings.h"

namespace packsim {
namespace {

constexpr double kMostBlocks = 0x1p32;
constexpr double kSampleShare = 1.0 / 16;  // of the effort from which on there is a sample
constexpr double kQuickToRehearse = Mapper::kWorkloadEffort / 8;
// The shared buffer also saves energy, so less of it must take under this share of the cycles.
constexpr double kWorthLess = 0.995;
constexpr Index kFewestAttentionTrials = 4;

void take_attention(const Graph& graph, const AttentionChoices& choices, std::size_t choice) {
  for (const std::size_t step : choices.steps)
    graph.stages[step].attention = choices.mappings[choice];
}

// Attention was rehearsed alone. A small workload tries the runners-up among their neighbours.
void improve_attention(const Graph& graph, const std::vector<AttentionChoices>& attention,
                       const std::function<Cycles()>& time) {
  if (std::ranges::none_of(graph.stages, [](const Stage& s) { return s.task.has_value(); })) return;
  for (const AttentionChoices& choices : attention) {
    const Index trials =
        std::min(whole_trials(graph) / std::ssize(attention), std::ssize(choices.mappings));
    if (trials < kFewestAttentionTrials) continue;
    std::vector<Cycles> cycles;
    for (Index choice = 0; choice < trials; ++choice) {
      take_attention(graph, choices, choice);
      cycles.push_back(time());
    }
    take_attention(graph, choices, std::ranges::min_element(cycles) - cycles.begin());
  }
}

}  // namespace

// The shared buffer can cost a small workload more in latency than it saves. Such a one is quick to
// rehearse, so it also tries putting less there.
Plan::Plan(const Workload& workload, const Config& config, const Rehearsal& rehearsal)
    : workload_(workload), config_(config), layout_(workload, config) {
  const double effort = decide(SharedUse::results_and_constants, rehearsal);
  if (!rehearsal || config.shared_buffer.kib == 0 || effort > kQuickToRehearse) return;
  double fewest = to_real(rehearsal(config, *program(), nullptr));
  for (const SharedUse less : {SharedUse::results, SharedUse::nothing}) {
    auto before = std::tuple(layout_, std::move(stages_), std::move(shared_));
    decide(less, rehearsal);
    if (const double cycles = to_real(rehearsal(config, *program(), nullptr));
        cycles < fewest * kWorthLess) {
      fewest = cycles;
    } else {
      std::tie(layout_, stages_, shared_) = std::move(before);
    }
  }
}

double Plan::decide(SharedUse shared_use, const Rehearsal& rehearsal) {
  const Workload& workload = workload_;
  const Config& config = config_;
  layout_ = Layout(workload, config);
  stages_ = std::vector<Stage>(workload.steps.size());
  std::vector<int> readers(workload.operands.size());
  for (std::size_t i = 0; i < stages_.size(); ++i) {
    const Step& step = workload.steps[i];
    for (const OperandId id : step.inputs) ++readers[id];
    stages_[i].task = window_task_of({workload, step, layout_, config});
    if (step.table) stages_[i].table = layout_.add_table(step.output, sizeof(TableEntries), 1);
  }
  for (std::size_t i = 0; i < stages_.size(); ++i) {
    const Step& step = workload.steps[i];
    stages_[i].on_host = step.is<HostNode>() ||
                         (step.is<PadTokens>() && !workload.input(step).computed()) ||
                         (step.is<UnpadTokens>() && readers[step.output] == 0);
  }
  // The user reads the outputs, so none is fused away or kept only on chip.
  for (const Output& output : workload.outputs) {
    if (output.layer) ++readers[workload.steps_of(workload.layers[*output.layer]).back().output];
  }
  const Graph graph{workload, config, layout_, readers, stages_, shared_use};
  fuse_additions(graph);
  if (config.fuse_layers) join_in_place(graph);
  map_stages(graph, rehearsal);
  note_mappings();
  shared_ = SharedPlacement(graph);
  return effort_of(graph);
}

// Mappings depend on what the shared buffer holds, and that on what they keep within an engine. So
// it is filled first as if they kept nothing.
void Plan::map_stages(const Graph& graph, const Rehearsal& rehearsal) {
  shared_ = SharedPlacement(graph);
  mark_shared_operands(graph, shared_);
  Rehearsal of_a_part;
  if (rehearsal) {
    of_a_part = [&](const Config& config, Program& part, const Deadline* deadline) {
      return rehearsal(config, *as_if_prefetched(part, shared_), deadline);
    };
  }
  const auto attention = map_attention(workload_, layout_, config_, of_a_part);
  for (const AttentionChoices& choices : attention) take_attention(graph, choices, 0);

  Residency residency(graph, of_a_part);
  residency.map();
  const auto time = [&] {
    shared_ = SharedPlacement(graph);
    return rehearsal(config_, *program(), nullptr);
  };
  if (config_.fuse_layers) {
    const Index trials = rehearsal ? whole_trials(graph) : 0;
    const std::vector<ChainOption> chains = find_chains(
        graph, shared_, of_a_part, [this](Range stages) { return program_of(stages); },
        trials < kFewestChainTrials ? Mapper::Wanted::winner : Mapper::Wanted::ranking);
    adopt_chains(graph, chains, trials, [&] {
      residency.map();
      return time();
    });
    residency.map();
  }
  check_pinned_chains(graph, shared_);
  if (rehearsal) {
    improve_attention(graph, attention, time);
    residency.improve(time);
  }
  if (config_.fuse_layers) spread_branches(graph);
}

void Plan::note_mappings() {
  for (std::size_t i = 0; i < stages_.size(); ++i) {
    const std::optional<WindowTask>& task = stages_[i].task;
    if (!task) continue;
    const Step& step = workload_.steps[i];
    const WindowShape& shape = task->shape;
    const BlockCounts counts(shape, task->mapping);
    if (static_cast<double>(counts.positions()) * static_cast<double>(counts.filters()) *
            static_cast<double>(counts.reductions()) >
        kMostBlocks)
      throw InputError(step.origin +
                       ": it needs over 2^32 commands, which would take days to simulate; make it "
                       "smaller, or the buffers larger");
    if (shape.packed_weights && !uses_transformed_weights(shape, task->mapping))
      layout_.block_weights(step.weights.value(), weight_block(shape, task->mapping));
    if (!shape.result_to_dram) stages_[i + (shape.residual ? 1 : 0)].output_stored = false;
  }
}

// It passes through the end of the bank that the stage's first block takes, where no sums lie.
void Plan::load_table(std::size_t stage, Emitter& emitter) const {
  if (stages_[stage].fused) return;
  const bool of_addition =
      stage + 1 < stages_.size() && stages_[stage + 1].fused && !stages_[stage].table;
  const std::optional<View>& table = stages_[of_addition ? stage + 1 : stage].table;
  if (!table) return;
  const Address entries = emitter.banks(0, Buffer::accumulator).other() +
                          config_.bank_bytes(Buffer::accumulator) - table->extent[3];
  emitter.emit(0, Transfer{.view = *table,
                           .box = {.extent = table->extent},
                           .block = {.address = entries},
                           .copies = static_cast<int>(config_.engines)});
  for (int engine = 0; engine < config_.engines; ++engine) emitter.emit(engine, LoadTable{entries});
}

Lowering Plan::lower(std::size_t stage, const Sample& sample, Emitter& emitter) const {
  // What a sampled stage gained or lost by its neighbours would be multiplied.
  if (!sample.empty()) emitter.keep_stages_apart();
  const auto part = sample.find(stage);
  const std::vector<Range> stretches =
      part != sample.end() ? part->second.stretches : std::vector<Range>{};
  if (const std::shared_ptr<const Chain>& chain = stages_[stage].chain) {
    if (stage != chain->outline(0).stage) return {};
    return lower_chain(*chain, emitter, stretches.empty() ? chain->rounds() : stretches[0].count);
  }
  load_table(stage, emitter);
  if (const auto& task = stages_[stage].task) return lower_windows(*task, emitter, stretches);
  if (stages_[stage].fused || stages_[stage].on_host) return {};
  const StepContext context{workload_, workload_.steps[stage], layout_, emitter};
  if (const auto& mapping = stages_[stage].attention) return lower_attention(*mapping, context);
  return lower_step(context);
}

Sample Plan::sample(double most_effort) const {
  double effort = 0;
  double tasks = 0;
  for (const Stage& stage : stages_) {
    effort += stage.task ? stage.task->effort : 0;
    tasks += stage.task ? 1 : 0;
  }
  Sample sample;
  for (std::size_t i = 0; i < stages_.size() && effort > most_effort; ++i) {
    const std::optional<WindowTask>& task = stages_[i].task;
    if (!task) continue;
    const double allowed = most_effort * kSampleShare / tasks;
    const std::shared_ptr<const Chain>& chain = stages_[i].chain;
    const std::optional<StageSample> part =
        chain ? sample_of(*chain, allowed / task->effort) : sample_of(*task, allowed);
    const Range together = chain ? chain->stages() : Range{static_cast<Index>(i), 1};
    for (Index stage = together.first; part && stage < together.end(); ++stage)
      sample[stage] = *part;
  }
  return sample;
}

std::unique_ptr<Program> Plan::program_of(Range stages, Sample sample) const {
  return std::make_unique<Stream>(
      config_, stages.end(),
      [this, stages, parts = std::move(sample)](std::size_t stage, Emitter& emitter) {
        return stages.holds(static_cast<Index>(stage)) ? lower(stage, parts, emitter) : Lowering();
      },
      layout_.end());
}

std::unique_ptr<Program> Plan::program(Sample sample) const {
  return through_shared_buffer(program_of({0, std::ssize(stages_)}, std::move(sample)), shared_,
                               config_.engines);
}

}  // namespace packsim
