#include "sim/run/result_of.h"

#include "models/workload/count.h"
#include "sim/compiler/graph/liveness.h"
#include "sim/program/schedule.h"

namespace packsim {
namespace {

// The batch of the first layer that works on feature maps.
Index frames_of(const Plan& plan) {
  for (const Stage& stage : plan.stages()) {
    if (stage.task && stage.task->on_maps) return stage.task->shape.images;
  }
  return 0;
}

std::optional<DecoderStep> decoding_of(const Workload& workload) {
  std::optional<DecoderStep> found;
  for (const Step& step : workload.steps) {
    const auto* append = std::get_if<AppendTokens>(&step.op);
    if (append == nullptr) continue;
    DecoderStep own{.cache_bytes = found.value_or(DecoderStep{}).cache_bytes +
                                   append->cache->tokens() * workload.output(step).shape[1]};
    for (Index s = 0; s < step.sequences->sequences(); ++s) {
      const Index fresh = step.sequences->length(s);
      own.prefill = own.prefill || fresh > 1 || (fresh == 1 && append->cache->length(s) == 1);
    }
    found = own;
  }
  return found;
}

Entry entry_of(const Plan& plan, std::size_t stage, const Counters& counters, Bytes compulsory,
               Bytes activations) {
  const Step& step = plan.workload().steps[stage];
  const Operand& output = plan.workload().output(step);
  const Count size = count(plan.workload(), step);
  const EngineConfig& engine = plan.config().engine;
  const std::optional<WindowTask>& task = plan.stages()[stage].task;
  const bool winograd = task && task->mapping.algorithm == Mapping::Algorithm::winograd;
  const Index tile = engine.winograd_tile();
  Entry entry{
      .name = step.name,
      .op = std::string(name_of(step.op)),
      .shape = output.shape,
      .quantization = output.quantization,
      .ragged = step.sequences != nullptr || plan.workload().work(step).padded_macs.has_value(),
      .sequences = step.sequences,
      .fused = plan.stages()[stage].fused,
      .figures = {counters, size.macs, size.padded_macs,
                  ceil_div(counters.issued_macs, engine.pack_slots(winograd)), compulsory,
                  activations, static_cast<double>(size.macs)},
      .first_stage = stage};
  if (task) entry.figures.multiplies *= to_real(task->shape.planes());
  if (winograd) {
    const Macs kernels = size.macs / 9;
    entry.figures.multiplies =
        static_cast<double>(kernels * engine.winograd_points()) / static_cast<double>(tile * tile);
  }
  if (const std::shared_ptr<const Chain>& chain = plan.stages()[stage].chain)
    entry.chain = plan.workload().output(plan.workload().steps[chain->stages().first]).name;
  if (task) entry.mapping = task->mapping;
  entry.on_engine = task && !task->shape.pool;
  entry.has_algorithm = task && has_key(entry.op, "algorithm");
  if (entry.on_engine)
    entry.idleness = describe_idleness(plan.config(), full_block(task->shape, task->mapping));
  return entry;
}

// What holds of only some of the steps, such as a mapping, is dropped.
void merge(Entry& sum, const Entry& step) {
  sum.figures += step.figures;
  sum.fused = sum.fused && step.fused;
  sum.extrapolated = sum.extrapolated || step.extrapolated;
  if (sum.mapping == step.mapping) return;
  sum.mapping.reset();
  sum.has_algorithm = false;
  sum.idleness.clear();
}

Entry entry_of(const Layer& layer, const std::function<Entry(std::size_t)>& entry_of_stage) {
  std::vector<Entry> steps;
  std::map<std::string, std::size_t> places;  // in those, by name
  Entry whole;
  for (std::size_t stage = layer.first_step; stage < layer.end_step; ++stage) {
    whole = entry_of_stage(stage);
    if (const auto [place, fresh] = places.emplace(whole.name, steps.size()); fresh) {
      steps.push_back(whole);
    } else {
      merge(steps[place->second], whole);
    }
  }
  whole.name = layer.name;
  whole.op = layer.op;
  whole.first_stage = layer.first_step;
  if (layer.end_step - layer.first_step == 1) return whole;
  whole.figures = {};
  for (const Entry& step : steps) whole.figures += step.figures;
  whole.extrapolated = std::ranges::any_of(steps, &Entry::extrapolated);
  whole.mapping.reset();
  whole.has_algorithm = false;
  whole.idleness.clear();
  whole.fused = false;
  whole.chain.clear();
  // A decoder's head sees only some of its tokens.
  for (const Entry& step : steps) {
    if (!whole.sequences) whole.sequences = step.sequences;
  }
  whole.ragged = whole.ragged || whole.sequences != nullptr;
  whole.steps = std::move(steps);
  return whole;
}

}  // namespace

Result result_of(const Plan& plan, std::vector<Counters> stages, const std::vector<Counters>& model,
                 const Sample& sample) {
  for (const auto& [stage, part] : sample)
    stages[stage].extrapolate(part.outputs, part.all_outputs);
  const Workload& workload = plan.workload();
  Result result{.workload = workload.name,
                .seed = workload.seed,
                .frames = frames_of(plan),
                .notes = notes_of(workload),
                .skipped = workload.skipped,
                .fidelity = fidelity_of(workload),
                .guessed_scales = guessed_scales_of(workload),
                .config = plan.config(),
                .rtl = !model.empty(),
                .decoding = decoding_of(workload)};
  const std::vector<Bytes> activations = activation_bytes(plan);
  const std::vector<Bytes> compulsory = compulsory_bytes(plan);
  const std::vector<Bytes> shared = plan.shared().bytes_held(stages.size());
  const auto entry_of_stage = [&](std::size_t stage) {
    stages[stage].shared_buffer.peak_bytes = shared[stage];
    Entry entry = entry_of(plan, stage, stages[stage], compulsory[stage], activations[stage]);
    entry.extrapolated = sample.contains(stage);
    if (!model.empty()) entry.figures.model_cycles = model[stage].cycles;
    return entry;
  };
  for (const Layer& layer : workload.layers)
    result.total += result.layers.emplace_back(entry_of(layer, entry_of_stage)).figures;
  return result;
}

}  // namespace packsim
