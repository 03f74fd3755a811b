// Work on single elements at the head of a fused chain: the parts of a concatenation, and a gain
// and a bias for each channel. Its blocks are loaded into the accumulators, and change in their
// place.
#include <algorithm>

#include "sim/compiler/chain/members.h"
#include "sim/compiler/emit/arithmetic.h"
#include "sim/program/vector_cost.h"

namespace packsim {
namespace {

struct ChannelSource {
  View view;
  Range channels;  // of the results
  bool shared = false;
  std::optional<Combine> rescaling;
};

struct ChannelScaling {
  std::size_t stage = 0;
  GainAndBias action;
  View gains, biases;
  Index product_tensor = 0;
  View result;  // as it lies in a Tensor
};

struct ChannelWork {
  std::vector<ChannelSource> sources;
  std::optional<View> joined;  // the concatenation, as it lies in a Tensor
  std::optional<ChannelScaling> scaling;
  View output;
  bool output_shared = false;
};

// The channels of a map, and the last axis of anything else.
std::size_t channel_axis(const Shape& shape) { return shape.size() == 4 ? 1 : shape.size() - 1; }

// Of a sum or a product, whose operands may come in either order.
Step with_the_whole_first(const Workload& workload, Step step) {
  if (workload.input(step).shape != workload.output(step).shape)
    std::swap(step.inputs[0], step.inputs[1]);
  return step;
}

bool by_channel(const Workload& workload, const Step& step) {
  const Shape& shape = workload.output(step).shape;
  if (shape.empty() || touches_wide(workload, step) || workload.input(step).shape != shape)
    return false;
  Shape each(shape.size(), 1);
  each[channel_axis(shape)] = shape[channel_axis(shape)];
  return with_rank(workload.input(step, 1).shape, shape.size()) == each;
}

bool joins_channels(const MemberContext& c, const Step& step) {
  if (!step.is<Concat>() || touches_wide(c.workload, step)) return false;
  const Shape& shape = c.workload.output(step).shape;
  return resolve_axis(std::get<Concat>(step.op).axis, shape.size()) == channel_axis(shape) &&
         std::ranges::none_of(step.inputs,
                              [&](OperandId id) { return c.layout[id].joined_in_place; });
}

// In DRAM, along (image, y, x, channel).
View by_channels(const MemberContext& c, OperandId id) {
  const Shape& shape = c.workload.operands[id].shape;
  if (shape.size() == 4) return c.layout[id].stored;
  return c.layout.matrix(id, element_count(shape) / shape.back(), shape.back());
}

View as_in_a_tensor(const MemberContext& c, OperandId id) {
  return logical_view(c.layout, id, by_channels(c, id));
}

ChannelScaling scaling_of(const MemberContext& c, std::size_t stage) {
  const Step gain = with_the_whole_first(c.workload, c.workload.steps[stage]);
  const Step bias = with_the_whole_first(c.workload, c.workload.steps[stage + 1]);
  const Index channels = element_count(c.workload.input(gain, 1).shape);
  return {.stage = stage,
          .action = {multiplication(c.workload, gain), addition(c.workload, bias)},
          .gains = c.layout.matrix(gain.inputs[1], 1, channels),
          .biases = c.layout.matrix(bias.inputs[1], 1, channels),
          .product_tensor = static_cast<Index>(gain.output),
          .result = as_in_a_tensor(c, bias.output)};
}

// The channels of a block that one load brings.
struct ChannelPiece {
  const ChannelSource* source;
  Range channels;
};

// A piece lies dense, and the transposer writes a short run of each of several positions at once.
// Those meet in no macro if a position takes at most two words.
std::vector<ChannelPiece> pieces_of(const Config& config, const ChannelWork& work, Range channels) {
  std::vector<ChannelPiece> pieces;
  for (const ChannelSource& source : work.sources) {
    const bool in_rows = source.view.stride[3] == 1 && !source.view.blocked();
    const Index widest = in_rows || !config.has_macros()
                             ? channels.count
                             : std::max<Index>(2 * config.macros(Buffer::accumulator).word, 8);
    for (Range rest = source.channels.within(channels); rest.count > 0;) {
      pieces.push_back({&source, {rest.first, std::min(rest.count, widest)}});
      rest = Range::between(pieces.back().channels.end(), rest.end());
    }
  }
  return pieces;
}

// On so many positions of some channels, in their place.
Combine in_place(Combine combine, Index positions, Index channels, Address address) {
  combine.extent = combine.extents[0] = {1, 1, positions, channels};
  combine.operands[0].place = {.address = address};
  combine.results = address;
  return combine;
}

// The parameters are the gains of all channels, and then their biases.
GainAndBias scaling_in_place(const ChannelWork& work, Index positions, Range channels,
                             Address address, Address parameters) {
  GainAndBias both = work.scaling.value().action;
  for (Combine* part : {&both.gain, &both.bias}) {
    *part = in_place(*part, positions, channels.count, address);
    part->extents[1] = {1, 1, 1, channels.count};
    part->operands[1].place = {.address = parameters + channels.first};
    parameters += work.output.extent[3];
  }
  return both;
}

class ChannelMemberBlocks final : public MemberBlocks {
 public:
  ChannelMemberBlocks(const MemberOutline& outline, const ChannelWork& work, bool last,
                      Emitter& emitter)
      : outline_(outline), work_(work), last_(last), emitter_(emitter) {}

  void load_parameters(int engine, Address to) const override {
    if (!work_.scaling) return;
    const Box all{.extent = work_.scaling->gains.extent};
    emitter_.work_for(work_.scaling->stage);
    emitter_.load(engine, work_.scaling->gains, all, {.address = to});
    emitter_.load(engine, work_.scaling->biases, all, {.address = to + all.extent[3]});
  }

  std::vector<FinishedBlock> finish(const ChainBlock& b) const override {
    std::vector<FinishedBlock> finished;
    Address address = b.results;
    for (const ChannelPiece& piece : pieces_of(emitter_.config(), work_, b.channels)) {
      const Box box = outline_.results_of(b.image, b.rows, piece.channels);
      bring(b.engine, *piece.source, box, address);
      if (const std::optional<ChannelScaling>& scaling = work_.scaling) {
        emitter_.work_for(scaling->stage);
        emitter_.emit(b.engine,
                      scaling_in_place(work_, volume(box.extent) / box.extent[3], piece.channels,
                                       address, b.parameters),
                      {Probe{scaling->result, box, address}, scaling->product_tensor});
      }
      finished.push_back({box, address, dense_strides(box.extent, 1)});
      address += volume(box.extent);
    }
    return finished;
  }

  void store(int engine, const FinishedBlock& block) const override {
    emitter_.store(engine, block.address, work_.output, block.box);
  }

 private:
  void bring(int engine, const ChannelSource& source, const Box& box, Address address) const {
    Remarks shown;
    if (work_.joined && (work_.scaling || !last_)) shown.probe = {*work_.joined, box, address};
    Box own = box;
    own.origin[3] -= source.channels.first;
    emitter_.work_for(outline_.stage);
    emitter_.emit(engine, Transfer{.view = source.view, .box = own, .block = {.address = address}},
                  source.rescaling ? Remarks{} : shown);
    if (!source.rescaling) return;
    const Index positions = volume(box.extent) / box.extent[3];
    emitter_.emit(engine, in_place(*source.rescaling, positions, box.extent[3], address), shown);
  }

  const MemberOutline& outline_;
  const ChannelWork& work_;
  bool last_;
  Emitter& emitter_;
};

class ChannelMember final : public ChainMember {
 public:
  ChannelMember(MemberOutline outline, ChannelWork work, const Config& config)
      : ChainMember(std::move(outline)),
        work_(std::move(work)),
        config_(config),
        traffic_(config) {}

  // Blocks of half the room go through their three steps sooner, and are still long enough.
  std::optional<MemberCut> cut(Index band, Bytes result_room) const override {
    const Index positions = band * outline().positions_in_a_row();
    const Index all = outline().output[3];
    const Index grain = std::min(round_up(32, config_.dram.block[2]), all);
    const Index most = std::max(result_room / 2 / positions / grain, Index{1}) * grain;
    const Index full = std::min(round_up(even_block(all, most), grain), all);
    if (positions * full > result_room) return std::nullopt;
    MemberCut cut{.band = band};
    for (Index i = 0; i < ceil_div(all, full); ++i)
      cut.parts.push_back(cost_of(band, block_of(i, full, all)));
    return cut;
  }

  std::unique_ptr<MemberBlocks> blocks(const MemberCut& /*cut*/, bool last,
                                       Emitter& emitter) const override {
    return std::make_unique<ChannelMemberBlocks>(outline(), work_, last, emitter);
  }

 private:
  BandPart cost_of(Index band, Range channels) const {
    const Index positions = band * outline().positions_in_a_row();
    BandPart part{.channels = channels};
    for (const auto& [source, own] : pieces_of(config_, work_, channels)) {
      const Box box = outline().results_of(0, {0, band}, own);
      part.fetched = part.fetched + traffic_.of(source->view, box, false, source->shared);
      part.stored = part.stored + traffic_.of(work_.output, box, false, work_.output_shared);
      if (source->rescaling)
        part.vector += cycles_of(in_place(*source->rescaling, positions, own.count, 0));
      if (work_.scaling) part.vector += cycles_of(scaling_in_place(work_, positions, own, 0, 0));
    }
    return part;
  }

  double cycles_of(const Action& action) const {
    return to_real(vector_cost(config_, action).cycles);
  }

  ChannelWork work_;
  const Config& config_;
  TrafficModel traffic_;
};

}  // namespace

bool is_gain_and_bias(const Workload& workload, const std::vector<int>& readers,
                      std::size_t stage) {
  if (stage + 1 >= workload.steps.size() || !workload.steps[stage].is<Mul>() ||
      !workload.steps[stage + 1].is<Add>())
    return false;
  const Step gain = with_the_whole_first(workload, workload.steps[stage]);
  const Step bias = with_the_whole_first(workload, workload.steps[stage + 1]);
  return by_channel(workload, gain) && by_channel(workload, bias) &&
         bias.inputs[0] == gain.output && readers[gain.output] == 1 && !gain.table &&
         gain.activation != Activation::gelu;
}

std::shared_ptr<const ChainMember> channel_member(const MemberContext& c) {
  const Workload& workload = c.workload;
  const Step& first = workload.steps[c.stage];
  const bool joins = joins_channels(c, first);
  const std::size_t gain = c.stage + (joins ? 1 : 0);
  const auto scaled = [&] {
    return with_the_whole_first(workload, workload.steps[gain]).inputs[0];
  };
  const bool scales =
      is_gain_and_bias(workload, c.readers, gain) &&
      (!joins || (scaled() == first.output && c.readers[first.output] == 1 && !first.table));
  if (!joins && !scales) return nullptr;

  const std::vector<OperandId> sources = joins ? first.inputs : std::vector{scaled()};
  ChannelWork work;
  const std::size_t end = scales ? gain + 2 : gain;
  const OperandId output = workload.steps[end - 1].output;
  for (std::size_t i = 0, channel = 0; i < sources.size(); ++i) {
    ChannelSource& source = work.sources.emplace_back();
    source.view = by_channels(c, sources[i]);
    source.channels = {static_cast<Index>(channel), source.view.extent[3]};
    source.shared = c.shared(sources[i]);
    if (joins && changes_values(workload, first, i))
      source.rescaling = rescaling(workload, first, i);
    channel += source.channels.count;
  }
  if (joins) work.joined = as_in_a_tensor(c, first.output);
  if (scales) work.scaling = scaling_of(c, gain);
  work.output = by_channels(c, output);
  work.output_shared = c.shared(output);

  const int axis = workload.operands[output].shape.size() == 4 ? 1 : 2;
  const Dims extent = work.output.extent;
  MemberOutline outline{.stage = c.stage,
                        .end_stage = end,
                        .axis = axis,
                        .rows = {extent[axis], extent[axis]},
                        .output = extent,
                        .output_tensor = static_cast<Index>(output),
                        .parameter_bytes = scales ? 2 * extent[3] : 0,
                        .table = c.table(end - 1),
                        .signature = {{.output = {.extent = extent, .block = work.output.block}},
                                      {scales ? 1 : 0, work.output_shared ? 1 : 0}}};
  for (const ChannelSource& s : work.sources) {
    std::vector<Index>& numbers = outline.signature.second;
    numbers.insert(numbers.end(),
                   {s.channels.count, s.view.block[0], s.shared ? 1 : 0, s.rescaling ? 1 : 0});
  }
  return std::make_shared<ChannelMember>(std::move(outline), std::move(work), c.config);
}

}  // namespace packsim
