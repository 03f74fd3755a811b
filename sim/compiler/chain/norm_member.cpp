// A norm over rows in a fused chain. A block is a whole band.
#include "sim/compiler/chain/members.h"
#include "sim/compiler/emit/arithmetic.h"
#include "sim/program/vector_cost.h"

namespace packsim {
namespace {

struct NormWork {
  RowNormalise action;  // whose parameters' places count from the first's
  bool centred = true;
  std::vector<std::pair<Address, View>> parameters;
  View output;
  bool output_shared = false;
  View result;  // as it lies in a Tensor
};

// The room for the results begins with the rows' states.
std::pair<RowMoments, RowNormalise> passes_of(const NormWork& work, const ChainBlock& b) {
  RowNormalise normalise = work.action;
  normalise.source.place = {Buffer::input, b.input};
  normalise.rows = b.rows.count;
  normalise.state = b.results;
  normalise.results = b.results + b.rows.count * Rows::kStateBytes;
  if (normalise.weights) normalise.weights->place.address += b.parameters;
  if (normalise.bias) normalise.bias->place.address += b.parameters;
  return {RowMoments{static_cast<const Rows&>(normalise), true, work.centred}, normalise};
}

class NormMemberBlocks final : public MemberBlocks {
 public:
  NormMemberBlocks(const MemberOutline& outline, const NormWork& work, Emitter& emitter)
      : outline_(outline), work_(work), emitter_(emitter) {}

  void load_parameters(int engine, Address to) const override {
    for (const auto& [offset, view] : work_.parameters)
      emitter_.load(engine, view, {.extent = view.extent}, {.address = to + offset});
  }

  std::vector<FinishedBlock> finish(const ChainBlock& b) const override {
    const auto [moments, normalise] = passes_of(work_, b);
    const Box box = outline_.results_of(b.image, b.rows, b.channels);
    emitter_.emit(b.engine, moments);
    emitter_.emit(b.engine, normalise, {Probe{work_.result, box, normalise.results}});
    return {{box, normalise.results, dense_strides(box.extent, 1)}};
  }

  void store(int engine, const FinishedBlock& block) const override {
    emitter_.store(engine, block.address, work_.output, block.box);
  }

 private:
  const MemberOutline& outline_;
  const NormWork& work_;
  Emitter& emitter_;
};

class NormMember final : public ChainMember {
 public:
  NormMember(MemberOutline outline, NormWork work, const Config& config)
      : ChainMember(std::move(outline)), work_(std::move(work)), config_(config) {}

  std::optional<MemberCut> cut(Index band, Bytes result_room) const override {
    const Range channels{0, work_.action.columns};
    if (band * (channels.count + Rows::kStateBytes) > result_room) return std::nullopt;
    const auto [moments, normalise] = passes_of(work_, {.rows = {0, band}});
    const Box box = outline().results_of(0, {0, band}, channels);
    const BandPart part{
        .channels = channels,
        .vector =
            to_real(vector_cost(config_, moments).cycles + vector_cost(config_, normalise).cycles),
        .stored = TrafficModel(config_).of(work_.output, box, false, work_.output_shared)};
    return MemberCut{.band = band, .parts = {part}};
  }

  std::unique_ptr<MemberBlocks> blocks(const MemberCut& /*cut*/, bool /*last*/,
                                       Emitter& emitter) const override {
    return std::make_unique<NormMemberBlocks>(outline(), work_, emitter);
  }

 private:
  NormWork work_;
  const Config& config_;
};

}  // namespace

std::shared_ptr<const ChainMember> norm_member(const MemberContext& c) {
  const Step& step = c.workload.steps[c.stage];
  if (!(step.is<LayerNorm>() || step.is<RmsNorm>()) || touches_wide(c.workload, step) ||
      (step.weights && c.workload.operands[*step.weights].wide()))
    return nullptr;
  const Shape& shape = c.workload.output(step).shape;
  const Index columns = shape.back();
  const Index rows = element_count(shape) / columns;
  const bool centred = step.is<LayerNorm>();
  const double epsilon =
      centred ? std::get<LayerNorm>(step.op).epsilon : std::get<RmsNorm>(step.op).epsilon;

  NormWork work{.action = normalising(c.workload, step, columns, epsilon),
                .centred = centred,
                .output = c.layout.matrix(step.output, rows, columns),
                .output_shared = c.shared(step.output)};
  work.result = logical_view(c.layout, step.output, work.output);
  work.action.source = source_of(c.workload.input(step));
  work.action.columns = columns;
  Bytes parameter_bytes = 0;
  const auto parameter = [&](std::optional<OperandId> id) -> std::optional<Source> {
    if (!id) return std::nullopt;
    const Operand& operand = c.workload.operands[*id];
    const Address offset = std::exchange(parameter_bytes, parameter_bytes + operand.bytes());
    work.parameters.emplace_back(offset, c.layout.matrix(*id, 1, columns));
    return source_of(operand, {.address = offset});
  };
  work.action.bias = parameter(step.bias);
  work.action.weights = parameter(step.weights);

  MemberOutline outline{.stage = c.stage,
                        .end_stage = c.stage + 1,
                        .axis = 2,
                        .rows = {rows, rows},
                        .input = c.layout.matrix(step.inputs[0], rows, columns),
                        .input_shared = c.shared(step.inputs[0]),
                        .output = work.output.extent,
                        .output_tensor = static_cast<Index>(step.output),
                        .parameter_bytes = parameter_bytes,
                        .table = c.table(c.stage)};
  outline.signature.second = {rows, columns, parameter_bytes, outline.input_shared ? 1 : 0,
                              work.output_shared ? 1 : 0};
  return std::make_shared<NormMember>(std::move(outline), std::move(work), c.config);
}

}  // namespace packsim
