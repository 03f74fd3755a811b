// A product or a pool in a fused chain. A block has the whole reduction, though its products may
// each take some of the kernel's rows.
#include <algorithm>

#include "sim/compiler/chain/members.h"
#include "sim/compiler/emit/arithmetic.h"
#include "sim/compiler/mapper/candidates.h"
#include "sim/compiler/mapper/constraints.h"
#include "sim/compiler/mapper/estimate.h"
#include "sim/compiler/window/block_layout.h"
#include "sim/program/sections.h"
#include "sim/program/vector_cost.h"

namespace packsim {
namespace {

// Whole groups, or else some filters of the only one.
Portion portion_of(const WindowShape& shape, int engine, const Box& box) {
  const Range channels{box.origin[3], box.extent[3]};
  const bool by_groups = shape.groups > 1;
  return {.engine = engine,
          .batch = {box.origin[0], 1},
          .y = {box.origin[1], box.extent[1]},
          .x = {box.origin[2], box.extent[2]},
          .groups = by_groups
                        ? Range{channels.first / shape.filters, channels.count / shape.filters}
                        : Range{0, 1},
          .z = by_groups ? Range{0, shape.filters} : channels};
}

WindowTask as_cut(WindowTask task, const MemberCut& cut, bool last) {
  task.mapping = cut.mapping;
  task.shape.input_on_chip = true;
  task.shape.result_to_dram = last;
  return task;
}

// The kernel's rows, as a block's products take them in turn.
std::vector<Range> kernel_slices(const WindowShape& shape, const Mapping& m) {
  std::vector<Range> slices;
  for (Index i = 0; i < ceil_div(shape.rows.kernel, m.kernel_y); ++i)
    slices.push_back(block_of(i, m.kernel_y, shape.rows.kernel));
  return slices;
}

// Each slice's weights begin with a word.
Bytes slice_room(const Config& config, const WindowShape& shape, const Mapping& m,
                 const Pitches& pitches) {
  const Bytes bytes = BlockBytes(shape, m, pitches).bank[Buffer::weight];
  return m.kernel_y == shape.rows.kernel ? bytes
                                         : round_up(bytes, config.macros(Buffer::weight).word);
}

// Its parameters are the multipliers of all filters, and then their biases.
class WindowMemberBlocks final : public MemberBlocks {
 public:
  WindowMemberBlocks(const MemberOutline& outline, const WindowTask& task, const MemberCut& cut,
                     bool last, Emitter& emitter)
      : outline_(outline),
        task_(as_cut(task, cut, last)),
        shape_(task_.shape),
        pitches_(cut.pitches),
        slices_(kernel_slices(shape_, cut.mapping)),
        slice_room_(slice_room(emitter.config(), shape_, cut.mapping, pitches_)),
        zero_points_(BlockBytes(shape_, cut.mapping, pitches_).zero_points),
        blocks_(task_, pitches_, emitter) {}

  void load_weights(const ChainBlock& b, int engines) const override {
    for (std::size_t i = 0; i < slices_.size(); ++i)
      blocks_.load_weights(portion(b), reduction(i), weights(b, i), engines, 1);
  }

  void multiply(const ChainBlock& b) const override {
    for (std::size_t i = 0; i < slices_.size(); ++i) {
      blocks_.multiply(portion(b), input(b, i), reduction(i), {0, shape_.channels}, weights(b, i),
                       b.sums, i > 0);
    }
  }

  void load_parameters(int engine, Address to) const override {
    blocks_.load_parameters(engine, {0, outline_.output[3]}, parameters(to, 0));
  }

  std::vector<FinishedBlock> finish(const ChainBlock& b) const override {
    const Box box = outline_.results_of(b.image, b.rows, b.channels);
    const Dims strides = blocks_.result_strides(box);
    ResultPlaces places = parameters(b.parameters, b.channels.first);
    places.sums = b.sums;
    places.results = b.results;
    places.residual = b.results + strides[0];
    if (shape_.pool) {
      blocks_.pool(portion(b), input(b, 0), places, true, true);
    } else {
      blocks_.requantise(b.engine, box, places);
    }
    return {{box, b.results, strides}};
  }

  void store(int engine, const FinishedBlock& block) const override {
    blocks_.store(engine, block.box, block.address);
  }

 private:
  Portion portion(const ChainBlock& b) const {
    return portion_of(shape_, b.engine, outline_.results_of(b.image, b.rows, b.channels));
  }

  ResultPlaces parameters(Address all, Index filter) const {
    const Address biases = all + outline_.output[3] * shape_.multiplier_bytes();
    return {.multipliers = all + filter * shape_.multiplier_bytes(),
            .bias = biases + filter * shape_.bias_bytes()};
  }

  Reduction reduction(std::size_t slice) const {
    return {{0, shape_.channels}, slices_[slice], {0, shape_.columns.kernel}};
  }

  WeightPlaces weights(const ChainBlock& b, std::size_t slice) const {
    const Address first = b.weights + static_cast<Index>(slice) * slice_room_;
    return {first, first + zero_points_};
  }

  PlacedInput input(const ChainBlock& b, std::size_t slice) const {
    const Portion own = portion(b);
    Windows w = blocks_.windows_of(own, reduction(slice));
    Slide& rows = outline_.axis == 1 ? w.rows : w.columns;
    rows.pad_before += b.input_rows.first;
    rows.input = b.input_rows.count;
    const Dims strides =
        pitches_.input.strides({1, w.rows.input, w.columns.input, task_.input.extent[3]});
    w.line_pitch = strides[1];
    w.pitch = strides[2];
    return {w,
            at(task_.input_values, {Buffer::input, b.input + own.groups.first * shape_.channels})};
  }

  const MemberOutline& outline_;
  const WindowTask task_;
  const WindowShape& shape_;
  const Pitches& pitches_;
  const std::vector<Range> slices_;
  const Bytes slice_room_;
  const Address zero_points_;  // from the weights
  const WindowBlocks blocks_;
};

class WindowMember final : public ChainMember {
 public:
  WindowMember(MemberOutline outline, const WindowTask& task, const Config& config)
      : ChainMember(std::move(outline)),
        task_(task),
        shape_(task.shape),
        config_(config),
        traffic_(config) {
    // The input buffer has all channels of a few rows, and pitches do not depend on how many.
    shape_.input_on_chip = true;
    shape_.images = 1;
    (task.on_maps ? shape_.rows : shape_.columns).input = 1;
  }

  std::optional<MemberCut> cut(Index band, Bytes result_room) const override {
    std::optional<MemberCut> best;
    const auto time = [](const MemberCut& cut) {
      double cycles = 0;
      for (const BandPart& part : cut.parts) cycles += std::max(part.engine, part.vector);
      return cycles;
    };
    for (const Mapping& manner : manners(band)) {
      std::optional<MemberCut> cut = widest_blocks(manner, result_room);
      if (cut && (!best || time(*cut) < time(*best))) best = std::move(cut);
    }
    return best;
  }

  std::unique_ptr<MemberBlocks> blocks(const MemberCut& cut, bool last,
                                       Emitter& emitter) const override {
    return std::make_unique<WindowMemberBlocks>(outline(), task_, cut, last, emitter);
  }

 private:
  // Whole bands, by each algorithm and each use of the lanes that the pins allow.
  std::vector<Mapping> manners(Index band) const {
    using enum Mapping::Algorithm;
    const Mapping& pins = outline().pins;
    Mapping m = whole(shape_);
    (task_.on_maps ? m.y : m.x) = band;
    std::vector<Mapping> all;
    for (const auto lanes : {Mapping::Lanes::filters, Mapping::Lanes::positions}) {
      const bool same =
          lanes == Mapping::Lanes::positions && (shape_.pool || config_.engine.lane_count() == 1);
      if (pins.lanes == Mapping::Lanes::any ? same : pins.lanes != lanes) continue;
      for (const auto algorithm : {direct, winograd}) {
        if (pins.algorithm != any && pins.algorithm != algorithm) continue;
        m.lanes = lanes;
        m.algorithm = algorithm;
        if (algorithm == direct || shape_.winograd_tile != 0) all.push_back(m);
      }
    }
    // Small groups share a large array along its diagonal, and more of them fit with fewer taps.
    if (!config_.engine.matrix() || shape_.pool || shape_.groups == 1) return all;
    for (std::size_t i = 0, whole_kernels = all.size(); i < whole_kernels; ++i) {
      for (Index rows = 1; rows < shape_.rows.kernel; ++rows) {
        all.push_back(all[i]);
        all.back().kernel_y = rows;
      }
    }
    std::erase_if(all, [&](const Mapping& one) {
      return pins.kernel_y != 0 && pins.kernel_y != one.kernel_y;
    });
    return all;
  }

  std::optional<MemberCut> widest_blocks(Mapping m, Bytes result_room) const {
    const EngineConfig& engine = config_.engine;
    const bool by_groups = shape_.groups > 1;
    Index& size = by_groups ? m.groups : m.z;
    const Index all = size;
    const Index pinned = by_groups ? outline().pins.groups : outline().pins.z;
    const Index lanes = m.lanes == Mapping::Lanes::filters ? engine.lane_count() : 1;
    const Index grain =
        by_groups ? group_grain(config_, shape_, m.algorithm) : lanes * engine.columns();
    for (Index count = 1;; count = std::max(count + 1, ceil_div(all, size - grain))) {
      size = pinned != 0 ? pinned : std::min(round_up(ceil_div(all, count), grain), all);
      // The dense block is quicker to try.
      if (fits(m, {}, result_room)) {
        const Pitches pitches = padded_pitches(config_, shape_, m);
        if (fits(m, pitches, result_room)) return cut_of(m, pitches);
      }
      if (pinned != 0 || size <= grain) return std::nullopt;
    }
  }

  bool fits(const Mapping& m, const Pitches& pitches, Bytes result_room) const {
    const Index positions = m.y * m.x;
    const Index filters = m.groups * m.z;
    const Bytes sums = shape_.pool ? 0 : 4 * positions * std::max(pitches.outputs.sum_row, filters);
    const Bytes results = positions * std::max(pitches.outputs.result_row, filters) *
                          (shape_.output.element + (shape_.residual ? 1 : 0));
    return sums <= results_section(config_) && results <= result_room &&
           weight_room(m, pitches) <= config_.bank_bytes(Buffer::weight);
  }

  Bytes weight_room(const Mapping& m, const Pitches& pitches) const {
    return ceil_div(shape_.rows.kernel, m.kernel_y) * slice_room(config_, shape_, m, pitches);
  }

  MemberCut cut_of(const Mapping& m, const Pitches& pitches) const {
    MemberCut cut{.band = task_.on_maps ? m.y : m.x, .mapping = m, .pitches = pitches};
    const Index all = outline().output[3];
    const Index full = m.groups * m.z;
    for (Index i = 0; i < ceil_div(all, full); ++i) {
      const Range channels = block_of(i, full, all);
      const bool as_before = i > 0 && channels.count == full;
      cut.parts.push_back(as_before ? cut.parts.back() : cost_of(cut, channels.count));
      cut.parts.back().channels = channels;
    }
    return cut;
  }

  BandPart cost_of(const MemberCut& cut, Index channels) const {
    Mapping m = cut.mapping;
    (shape_.groups > 1 ? m.groups : m.z) = shape_.groups > 1 ? channels / shape_.filters : channels;
    const Box results{.extent = {1, m.y, m.x, channels}};
    BandPart part{.stored = traffic_.of(shape_.output, results, false, shape_.shared.output)};
    const auto product_of = [&](const Mapping& block) {
      Product product = full_block(shape_, block);
      product.windows.columns.input = task_.input.extent[2];
      lay_out(config_, cut.pitches, task_.input.extent[3], product);
      return product;
    };
    if (shape_.pool) {
      const PoolWindows pool{product_of(m).windows, {{Buffer::input}}, task_.average};
      part.vector = to_real(vector_cost(config_, pool).cycles);
      return part;
    }

    for (const Range slice : kernel_slices(shape_, cut.mapping)) {
      m.kernel_y = slice.count;
      const Product product = product_of(m);
      const Schedule schedule = schedule_of(config_, product);
      part.engine += to_real(schedule.time(product.windows.patch()).total());
      part.engine_overhead += to_real(schedule.first_load + schedule.latency);
      part.least_engine += to_real(schedule.time({}).total());
      part.weights = part.weights + traffic_.of(weights_as_fetched(shape_, m),
                                                {.extent = weight_block(shape_, m)}, false,
                                                shape_.shared.weights);
    }
    part.vector = to_real(finishing_cycles(config_, shape_, m, cut.pitches.outputs));
    part.weight_room = weight_room(cut.mapping, cut.pitches);
    if (shape_.residual)
      part.fetched = traffic_.of(shape_.output, results, false, shape_.shared.residual);
    return part;
  }

  const WindowTask& task_;
  WindowShape shape_;
  const Config& config_;
  TrafficModel traffic_;
};

}  // namespace

std::shared_ptr<const ChainMember> window_member(const MemberContext& c, const WindowTask& task) {
  const WindowShape& shape = task.shape;
  const Slide& rows = task.on_maps ? shape.rows : shape.columns;
  const bool rows_of_padding =
      rows.source(0, rows.kernel - 1) < 0 || rows.source(rows.output - 1, 0) >= rows.input;
  const bool of_bytes = shape.input.element == 1 && shape.weight_group == 0 &&
                        (shape.output.element == 1 || !shape.residual);
  if (shape.weights_per_image || shape.diagonal || rows_of_padding || !of_bytes) return nullptr;

  const std::size_t end = c.stage + (shape.residual ? 2 : 1);
  MemberOutline outline{.stage = c.stage,
                        .end_stage = end,
                        .axis = task.on_maps ? 1 : 2,
                        .rows = rows,
                        .input = task.input,
                        .input_shared = shape.shared.input,
                        .output = task.output.extent,
                        .output_tensor = task.final_result.tensor,
                        .output_element = task.output.element,
                        .uses_engine = !shape.pool,
                        .parameter_bytes = shape.groups * shape.filters *
                                           (shape.multiplier_bytes() + shape.bias_bytes()),
                        .table = c.table(c.stage) ? c.table(c.stage) : c.table(end - 1),
                        .pins = clipped(shape, c.workload.steps[c.stage].pinned),
                        .signature = {shape, {}}};
  // Those were choices for the stage apart.
  WindowShape& alike = outline.signature.first;
  alike.input_on_chip = alike.result_to_chip = alike.result_to_dram = false;
  outline.pins.result = c.workload.steps[c.stage].pinned.result;
  return std::make_shared<WindowMember>(std::move(outline), task, c.config);
}

}  // namespace packsim
