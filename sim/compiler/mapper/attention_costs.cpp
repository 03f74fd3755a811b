#include "sim/compiler/mapper/attention_costs.h"

#include "sim/arch/transposer_shape.h"
#include "sim/compiler/lower/attention_keys.h"
#include "sim/compiler/lower/lane_packing.h"
#include "sim/program/schedule.h"
#include "sim/program/turn_cost.h"
#include "sim/program/vector_cost.h"

namespace packsim {
namespace {

// For each byte of the first piece of a box.
double turn_cycles_per_byte(const Config& config, const View& view, const Box& box,
                            const Dims& strides, std::optional<Buffer> source, Buffer target) {
  const Index tile = config.has_macros() ? transposer_shape(config).tile_side() : 1;
  const Piece piece = trains_of(patterns(view, box, 0, strides)[0], tile)[0].first;
  const TurnCost cost = turn_cost(config, {piece}, source, target);
  return to_real(std::max(cost.fill, cost.drain)) / to_real(piece.bytes());
}

// With at least two pieces under way, so that one fills a bank while the other drains.
double forward_cycles_per_byte(const Config& config) {
  const Dims extent{1, 1, 1, kPieceBytes};
  return turn_cycles_per_byte(config, {.extent = extent, .stride = {0, 0, 0, 1}},
                              {.extent = extent}, {0, 0, 0, 1}, Buffer::accumulator, Buffer::input);
}

double fill_and_drain_cycles(const Config& config) {
  const Schedule schedule = schedule_of(config, one_pass_product(config), Conflicts::ignored);
  return to_real(schedule.overlap ? schedule.latency + schedule.first_load
                                  : schedule.latency - schedule.drain);
}

// All of a mapping that the strides of a block depend on.
Index layout_key(const AttentionBlocks& blocks) {
  return 2 * blocks.mapping().depth + (blocks.mapping().pads_keys ? 1 : 0);
}

// Runs at a pitch of whole rounds of the bank groups all meet the same groups. If those are few,
// their bursts cannot follow each other at the bus's pace.
double bank_group_slowdown(const Config& config, Bytes run, Bytes pitch) {
  const DramDevice& d = config.dram.device;
  if (!config.dram.has_device() || pitch % (d.bank_groups * d.burst_bytes()) != 0) return 1;
  const Index groups_met = std::min(ceil_div(run, d.burst_bytes()), d.bank_groups);
  return std::max(to_real(d.ccd_l) / to_real(groups_met * std::max(d.burst_clocks(), d.ccd_s)),
                  1.0);
}

}  // namespace

AttentionCosts::AttentionCosts(const Config& config, const AttentionShape& shape,
                               const Layout& layout, const Step& step)
    : config_(config),
      shape_(shape),
      queries_(attention_view(shape, layout, step.inputs[0], false)),
      keys_(attention_view(shape, layout, step.inputs[1], true)),
      dram_(config),
      latency_(dram_.latency() +
               to_real(TransposerClock(config).latency() + kPieceBytes / config.turn_rate())),
      fill_and_drain_(fill_and_drain_cycles(config)),
      forward_per_byte_(forward_cycles_per_byte(config) * std::max(2 / staged_pieces(), 1.0)) {}

const AttentionCosts::Stations& AttentionCosts::stations(const AttentionBlocks& blocks, Index heads,
                                                         Index rows, Index keys) {
  const Index depth = blocks.mapping().depth;
  const auto [entry, fresh] = stations_.try_emplace({layout_key(blocks), heads, rows, keys});
  if (!fresh) return entry->second;

  const auto operand = [&](AttentionInput input, Buffer buffer, Index tokens) {
    return AttentionOperand{{{buffer, 0}},
                            blocks.buffers().strides(input, {tokens, 1, heads, depth})};
  };
  const AttentionSizes sizes{
      .heads = heads, .queries = rows, .keys = keys, .columns = depth, .row_keys = keys};
  std::vector<Product> score;
  std::vector<Product> mix;
  add_score_products(config_, sizes, operand(AttentionInput::q, Buffer::input, 1),
                     operand(AttentionInput::k, Buffer::weight, keys), 0, false, score);
  add_mix_products(config_, sizes, 0, operand(AttentionInput::v, Buffer::weight, keys), 0, false,
                   mix);
  const auto on_engine = [&](const std::vector<Product>& products) {
    return to_real(cycles_of_products(config_, products, shape_.techniques()));
  };
  const auto on_vector_unit = [&](const Action& action) {
    return to_real(vector_cost(config_, action).cycles);
  };
  const Rows scores{{{}, Type::int32, 0}, heads * rows, keys};
  const Rows sums{{{}, Type::int32, 0}, heads * rows, depth};
  return entry->second = {.score = on_engine(score) * to_real(blocks.column_blocks()),
                          .maxima = on_vector_unit(RowMaximum{scores}),
                          .weigh = on_vector_unit(RowExponentials{scores, Exponential(1), 0}),
                          .forward = forward_per_byte_ * to_real(heads * rows * keys),
                          .mix = on_engine(mix),
                          .divide = on_vector_unit(RowShares{sums})};
}

const AttentionCosts::Moves& AttentionCosts::moves(const AttentionBlocks& blocks, Index heads) {
  const auto [entry, fresh] = moves_.try_emplace({layout_key(blocks), heads});
  if (fresh) {
    entry->second = {move(blocks, AttentionInput::q, heads), move(blocks, AttentionInput::k, heads),
                     move(blocks, AttentionInput::v, heads)};
  }
  return entry->second;
}

AttentionCosts::Move AttentionCosts::move(const AttentionBlocks& blocks, AttentionInput input,
                                          Index heads) const {
  constexpr Index kTypicalTokens = 128;
  const bool queries = input == AttentionInput::q;
  const View& view = queries ? queries_ : keys_;
  const Box box{.extent = {kTypicalTokens, 1, heads, blocks.mapping().depth}};
  const Dims strides =
      blocks.buffers()
          .strides(input, {queries ? 1 : kTypicalTokens, 1, heads, blocks.mapping().depth})
          .dims();
  const Traffic traffic = dram_.of(view, box, false);
  const auto run = static_cast<Bytes>(traffic.bytes / std::max(traffic.runs, 1.0));
  const Move all{
      .turn = traffic.bytes * turn_cycles_per_byte(config_, view, box, strides, std::nullopt,
                                                   queries ? Buffer::input : Buffer::weight),
      .dram = traffic.cycles * bank_group_slowdown(config_, run, view.stride[0]),
      .bytes = traffic.bytes,
      .runs = traffic.runs};
  return all * (1.0 / kTypicalTokens);
}

}  // namespace packsim
