#include "sim/compiler/lower/attention_pipeline.h"

#include <cmath>

#include "sim/compiler/emit/arithmetic.h"
#include "sim/compiler/emit/pitches.h"
#include "sim/compiler/lower/lane_packing.h"
#include "sim/program/schedule.h"

namespace packsim {
namespace {

enum Station { kScore, kWeigh, kMix, kDivide };

Box box_of(Range rows, Range sharers, Range heads, Range columns) {
  return {.origin = {rows.first, sharers.first, heads.first, columns.first},
          .extent = {rows.count, sharers.count, heads.count, columns.count}};
}

Source shifted(Source source, Bytes bytes) {
  source.place.address += bytes;
  return source;
}

}  // namespace

AttentionPipeline::AttentionPipeline(const StepContext& c, const AttentionBuffers& buffers,
                                     int engine)
    : workload_(c.workload),
      step_(c.step),
      layout_(c.layout),
      buffers_(buffers),
      emitter_(c.emitter),
      engine_(engine),
      attention_(std::get<Attention>(c.step.op)),
      batch_(*c.step.sequences),
      key_batch_(attention_.key_batch(batch_)),
      head_size_(c.output().shape[1] / attention_.heads),
      exponential_(c.input(kQ).quantization.scale * c.input(kK).quantization.scale /
                   std::sqrt(static_cast<double>(head_size_))),
      operands_{buffers.queries(), buffers.keys(), buffers.values()},
      scores_(buffers.scores()),
      fresh_weights_(buffers.fresh_weights()),
      weights_(buffers.weights()),
      sums_(buffers.sums()),
      results_(buffers.results()) {}

void AttentionPipeline::push(ScoreBlock block) {
  const Index tile = block.ends_tile ? tiles_++ : tiles_;
  passages_.push_front({std::move(block), tile});
  advance();
  if (!emitter_.config().double_buffered) flush();
}

void AttentionPipeline::flush() {
  while (!passages_.empty()) advance();
}

// On macros the engine scores and mixes in one bank, while the vector unit divides and weighs in
// the other. In that order each one's round begins by waiting for the end of the other's, so they
// change banks together. If weighing came first, it would start in the bank that is being mixed.
void AttentionPipeline::advance() {
  constexpr std::array kInStep{kScore, kDivide, kWeigh, kMix};
  constexpr std::array kAsSoonAsCanBe{kScore, kWeigh, kMix, kDivide};
  for (const Station station : emitter_.config().has_macros() ? kInStep : kAsSoonAsCanBe) {
    const auto passage = std::ranges::find(passages_, station, &Passage::station);
    if (passage == passages_.end()) continue;
    if (station == kScore) score(*passage);
    if (station == kWeigh) weigh(*passage);
    if (station == kMix && passage->block.weighs) mix(*passage);
    if (station == kDivide && passage->block.ends_tile) divide(*passage);
  }
  for (Passage& passage : passages_) ++passage.station;
  if (passages_.back().station > kDivide) passages_.pop_back();
}

std::vector<AttentionPipeline::Placed> AttentionPipeline::place(const ScoreBlock& block) const {
  std::vector<Placed> all;
  Index score = 0;
  for (const ScoreBlock::Part& part : block.parts) {
    const Index s = part.sequence;
    Placed& placed = all.emplace_back(
        Placed{part, batch_.slot(s).first + part.queries.first - block.query_rows.first,
               key_batch_.slot(s).first + part.keys.first - block.key_rows.first, score,
               part.queries.within({0, batch_.length(s)}).count,
               part.keys.within({0, key_batch_.length(s)}).count});
    const Triangle pairs = attention_.pairs(batch_, s).block(part.queries, part.keys);
    if (!pairs.holds(0, part.keys.count - 1)) placed.diagonal = pairs.diagonal();
    score += block.query_heads() * part.queries.count * part.keys.count;
  }
  return all;
}

// Axes (token, sharer, head, column).
View AttentionPipeline::by_token(OperandId id, const Ragged& batch, Index sharers) const {
  const Index heads = attention_.key_heads();
  return layout_.strided(id, {batch.rows(), sharers, heads, head_size_},
                         {heads * sharers * head_size_, head_size_, sharers * head_size_, 1});
}

// Q lies on chip as [token][sharer][head][column], so that a head's sharers are further positions
// of its product. One of K and V lies as [token][head][column], and the other is turned: K to
// [column][head][token], or for an engine that takes weights by filter, V to [head][column][token].
// On macros the rows are padded, if there is room.
Dims AttentionPipeline::strides_of(Input input, const Box& box) const {
  const Config& config = emitter_.config();
  const auto [tokens, sharers, heads, columns] = box.extent;
  const Buffer buffer = input == kQ ? Buffer::input : Buffer::weight;
  const auto pitch = [&](Index rows, Bytes row) {
    const Bytes padded = config.has_macros() ? odd_words(row, config.macros(buffer).word) : row;
    return rows * padded <= buffers_.operand_bytes(buffer) ? padded : row;
  };
  const bool by_filter = takes_weights_by_filter(config);
  if (input == kK && !by_filter) return {1, 0, tokens, pitch(columns, heads * tokens)};
  if (input == kV && by_filter) {
    const Bytes row = pitch(heads * columns, tokens);
    return {1, 0, columns * row, row};
  }
  const Bytes row = pitch(tokens * sharers, heads * columns);
  return {sharers * row, row, columns, 1};
}

PingPong::Key AttentionPipeline::key_of(Input input, const ScoreBlock& block, Range columns) const {
  const Range rows = input == kQ ? block.query_rows : block.key_rows;
  const Index sharer = input == kQ ? block.sharers.first : 0;
  return {rows.first, rows.count, block.heads.first * attention_.sharers() + sharer, columns.first};
}

AttentionPipeline::Fetched AttentionPipeline::fetch(Input input, const ScoreBlock& block,
                                                    Range columns) {
  const PingPong::Use bank = operands_[input].use(key_of(input, block, columns));
  const Place place{input == kQ ? Buffer::input : Buffer::weight, bank.address};
  const Box box = input == kQ ? box_of(block.query_rows, block.sharers, block.heads, columns)
                              : box_of(block.key_rows, {0, 1}, block.heads, columns);
  const Dims strides = strides_of(input, box);
  if (bank.fetch) {
    const OperandId id = step_.inputs[input];
    const View view =
        input == kQ ? by_token(id, batch_, attention_.sharers()) : by_token(id, key_batch_, 1);
    emitter_.load(engine_, view, box, place, strides);
  }
  return {source_of(workload_.input(step_, input), place), strides[0], strides[1], strides[2],
          strides[3]};
}

// `whole` has a position for each sharer of each query, and the keys on that axis. A mask moves on
// by a key with every position, so under one each sharer is a product of its own.
void AttentionPipeline::add_products(const Product& whole, const Placed& part, Axis keys,
                                     std::vector<Product>& products) {
  const Index sharers = whole.windows.positions() / part.queries.count;
  const Index apart = part.diagonal ? sharers : 1;
  const Product::Strides sums = whole.resolved(whole.sum_strides);
  for (Index sharer = 0; sharer < apart; ++sharer) {
    Product& p = products.emplace_back(whole);
    if (apart > 1) {
      p.windows.columns.input = p.windows.columns.output = part.queries.count;
      p.windows.pitch *= apart;
      p.input = shifted(p.input, sharer * whole.windows.pitch);
      p.sum_strides = {apart * sums.row, sums.group};
      p.sums += 4 * sharer * sums.row;
    }
    if (part.diagonal) p.mask = {keys, *part.diagonal};
    p.tokens = pairs_of(p, keys, part.real_queries * sharers / apart, part.real_keys);
  }
}

// From token `key` on. The tokens are that axis of the product, and the columns the other.
void AttentionPipeline::set_weights(Product& product, const Fetched& operand, Index key,
                                    Axis keys) const {
  const Bytes filter = keys == Axis::filters ? operand.token : operand.column;
  const Bytes channel = keys == Axis::filters ? operand.column : operand.token;
  product.weights = shifted(operand.source, key * operand.token);
  if (takes_weights_by_filter(emitter_.config())) {
    product.by_filter = {product.windows.channels, filter, operand.head};
  } else {
    product.weight_strides = {channel, operand.head};
  }
}

// New keys would arrive in the bank in which the head before last is still being mixed. Behind
// their values, which wait for that, they have it to themselves. But the blocks that are under way
// must need only one bank for theirs.
void AttentionPipeline::fetch_values_early(const ScoreBlock& block) {
  const auto weighed = std::ranges::find(passages_, kWeigh, &Passage::station);
  const auto mixed = std::ranges::find(passages_, kMix, &Passage::station);
  if (weighed == passages_.end() || mixed == passages_.end()) return;
  const ScoreBlock& before = mixed->block;
  if (!block.weighs || !before.weighs || !weighed->block.weighs) return;
  if (key_of(kV, before, before.columns) != key_of(kV, weighed->block, weighed->block.columns))
    return;
  fetch(kV, before, before.columns);
  fetch(kV, block, block.columns);
}

void AttentionPipeline::score(Passage& passage) {
  const ScoreBlock& block = passage.block;
  if (emitter_.config().has_macros()) fetch_values_early(block);
  const Index heads = block.heads.count;
  passage.scores = scores_.turn();
  for (Index i = 0; i < ceil_div(head_size_, buffers_.depth()); ++i) {
    const Range columns = block_of(i, buffers_.depth(), head_size_);
    const Fetched keys = fetch(kK, block, columns);
    const Fetched queries = fetch(kQ, block, columns);
    std::vector<Product> products;
    for (const Placed& part : place(block)) {
      Product p = matrix_product(heads, block.sharers.count * part.queries.count, columns.count,
                                 part.keys.count);
      p.windows.pitch = queries.sharer;
      p.input = shifted(queries.source, part.query * queries.token);
      set_weights(p, keys, part.key, Axis::filters);
      p.sums = passage.scores + 4 * part.score;
      p.accumulate = i > 0;
      add_products(p, part, Axis::filters, products);
    }
    emit_products(emitter_, engine_, products, step_.techniques);
  }
}

void AttentionPipeline::weigh(Passage& passage) {
  const ScoreBlock& block = passage.block;
  const Index heads = block.query_heads();
  std::vector<RowExponentials> exponentials;
  const Address fresh_weights = fresh_weights_.turn();
  Index scores = 0;
  for (const Placed& part : place(block)) {
    const Rows rows{.source = {{.address = passage.scores + 4 * part.score}, Type::int32, 0},
                    .rows = heads * part.queries.count,
                    .columns = part.keys.count,
                    .state = buffers_.state(passage.tile) + heads * part.query * Rows::kStateBytes,
                    .heads = heads,
                    .diagonal = part.diagonal,
                    .absent = part.keys.count - part.real_keys};
    if (block.finds_maxima) emitter_.emit(engine_, RowMaximum{rows, part.keys.first == 0});
    exponentials.push_back({rows, exponential_, fresh_weights + part.score});
    scores += rows.rows * rows.columns;
  }
  if (!block.weighs) return;
  for (const RowExponentials& action : exponentials) emitter_.emit(engine_, action);
  passage.weights = weights_.turn();
  const Dims extent{1, 1, 1, scores};
  const View bank{static_cast<Index>(step_.output), passage.weights, 1, extent, {0, 0, 0, 1}};
  emitter_.emit(
      engine_,
      Transfer{Transfer::Route::forward, bank, {.extent = extent}, {.address = fresh_weights}});
}

void AttentionPipeline::mix(Passage& passage) {
  const ScoreBlock& block = passage.block;
  const Index row = block.query_heads() * block.columns.count;
  const Fetched values = fetch(kV, block, block.columns);
  const bool accumulate = block.parts[0].keys.first > 0;
  passage.sums = accumulate ? sums_.current() : sums_.turn();
  std::vector<Product> products;
  for (const Placed& part : place(block)) {
    Product p = matrix_product(block.heads.count, block.sharers.count * part.queries.count,
                               part.keys.count, block.columns.count);
    p.input = {{Buffer::input, passage.weights + part.score}, Type::uint8, 0};
    set_weights(p, values, part.key, Axis::channels);
    p.sums = passage.sums + 4 * part.query * row;
    p.accumulate = accumulate;
    add_products(p, part, Axis::channels, products);
  }
  emit_products(emitter_, engine_, products, step_.techniques);
}

void AttentionPipeline::divide(const Passage& passage) {
  const ScoreBlock& block = passage.block;
  const Rows sums{{{.address = passage.sums}, Type::int32, 0},
                  block.query_rows.count * block.query_heads(),
                  block.columns.count,
                  buffers_.state(passage.tile)};
  const auto to_output = Multiplier::of(workload_.input(step_, kV).quantization.scale /
                                        workload_.output(step_).quantization.scale);
  const Address results = results_.turn();
  emitter_.emit(engine_,
                RowShares{sums, std::nullopt, to_output, finish_of(workload_, step_), results});
  emitter_.store(engine_, results, by_token(step_.output, batch_, attention_.sharers()),
                 box_of(block.query_rows, block.sharers, block.heads, block.columns));
}

}  // namespace packsim
