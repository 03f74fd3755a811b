// The loop nest of a WindowShape. Sums stay in the accumulators until they are complete.
//
//   for each round of filter blocks        } in this order under `keep: weights`,
//     for each round of position blocks    } and swapped under `keep: inputs`
//       for each block of the reduction:   load what the banks do not hold; multiply
//       requantise, add the residual, store
//
// All engines use the same bank addresses, so a block that several of them need is fetched once.
// As in a Mapping, y and x are output rows and columns, w is input channels, and z is filters.
#include "sim/compiler/emit/arithmetic.h"
#include "sim/compiler/emit/emitter.h"
#include "sim/compiler/window/block_slides.h"
#include "sim/compiler/window/outer_loops.h"
#include "sim/compiler/window/window_task.h"

namespace packsim {
namespace {

struct Reduction {
  Range w, kernel_y, kernel_x;
};

class LoopNest {
 public:
  LoopNest(const WindowTask& task, Emitter& emitter)
      : task_(task),
        shape_(task.shape),
        m_(task.mapping),
        counts_(shape_, m_),
        pitches_(pitches_of(emitter.config(), shape_, m_)),
        bytes_(shape_, m_, pitches_),
        emitter_(emitter),
        weights_(fetched_weights(task)),
        product_(full_block(shape_, m_)) {
    // A result kept on chip always lies in the bank that its stage did not read.
    PingPong& inputs = banks(Buffer::input);
    if (shape_.input_on_chip || shape_.result_to_chip) inputs.turn();
    if (shape_.result_to_chip) inputs.hold_still();
  }

  Index reductions() const { return counts_.reductions(); }

  void begin_round(Round round) {
    round_ = std::move(round);
    sums_ = banks(Buffer::accumulator).turn();
  }

  // Block `k` of the reduction, on every engine of the round.
  void reduce(Index k) {
    Reduction part = reduction_block(k);
    const Range channels = part.w;
    if (shape_.diagonal) {
      const Range reached = reached_by_any(channels, k == 0);
      if (reached.count == 0) return;
      // Weights that stay for later rounds are fetched whole.
      if (m_.keep != Mapping::Keep::weights || reductions() > emitter_.config().banks())
        part.w = reached;
    }
    PingPong& inputs = banks(Buffer::input);
    const auto input =
        shape_.input_on_chip ? PingPong::Use{inputs.current(), false} : inputs.use(input_name(k));
    const auto weights =
        shape_.pool ? PingPong::Use{0, false} : banks(Buffer::weight).use(weights_name(k, part.w));
    for (const Portion& portion : round_.portions) {
      if (weights.fetch && portion.leads_weights) load_weights(portion, part, weights.address);
    }
    for (const Portion& portion : round_.portions) {
      Reduction own = part;
      if (shape_.diagonal) own.w = reached_by(portion.x, channels, k == 0);
      if (own.w.count == 0) continue;
      const auto [windows, source] = place_input(portion, own, input);
      if (shape_.pool) {
        pool(portion, windows, source, k);
        continue;
      }
      Product product = product_of(portion, windows, source, own.w);
      const Index skipped_channels = own.w.first - part.w.first;
      product.weights.place = {Buffer::weight, weights.address};
      if (shape_.by_filter) {
        product.by_filter = weight_pitches(portion, part);
        product.weights.place.address += skipped_channels;
      } else if (const Index row = pitches_.weights.row; row != 0) {
        product.weight_tap = row;
        product.weight_strides = {windows.taps() * row, portion.z.count};
        product.weights.place.address += skipped_channels * row;
      } else {
        product.weights.place.address += skipped_channels * portion.z.count;
      }
      if (shape_.zero_points) product.zero_points = zero_points_in(weights.address);
      product.accumulate = k > 0;
      multiply(portion, product);
    }
  }

  void end_round() {
    Index& held = parameters_held_[sums_ == 0 ? 0 : 1];
    const bool fetch_parameters = std::exchange(held, round_.of_filters) != round_.of_filters;
    for (const Portion& portion : round_.portions) {
      const Box box = output_box(portion);
      if (fetch_parameters) load_parameters(portion.engine, box);
      if (!shape_.pool) requantise(portion.engine, box);
      if (shape_.result_to_chip) {
        const View bank{.tensor = task_.final_result.tensor,
                        .base = banks(Buffer::input).other(),
                        .extent = task_.output.extent,
                        .stride = task_.kept_strides};
        emitter_.emit(portion.engine, Transfer{.route = Transfer::Route::forward,
                                               .view = bank,
                                               .box = box,
                                               .block = {.address = results()},
                                               .strides = result_strides(box)});
      }
      if (shape_.result_to_dram)
        emitter_.store(portion.engine, results(), task_.output, box, result_strides(box));
    }
  }

 private:
  PingPong& banks(Buffer buffer) { return emitter_.banks(0, buffer); }
  Address zero_points_in(Address bank) const { return bank + bytes_.zero_points; }
  Address results() const { return sums_ + bytes_.results; }
  // A block of results with the padding of its rows.
  Dims padded_results(const Box& box) const {
    Dims extent = box.extent;
    extent[3] = std::max(extent[3], pitches_.outputs.result_row);
    return extent;
  }
  Dims result_strides(const Box& box) const {
    return dense_strides(padded_results(box), task_.output.element);
  }
  // The kernel's rows and columns as they lie in the bank.
  std::pair<Index, Index> stored_kernel(const Reduction& part) const {
    if (!product_.weights_transformed) return {part.kernel_y.count, part.kernel_x.count};
    return {shape_.winograd_tile + 2, shape_.winograd_tile + 2};
  }
  Product::ByFilter weight_pitches(const Portion& portion, const Reduction& part) const {
    const auto [rows, columns] = stored_kernel(part);
    return pitches_.weights.of(rows * columns, part.w.count, portion.z.count);
  }

  // Two blocks have the same name if they have the same contents on every engine. An input block
  // depends on the filters only through their groups.
  PingPong::Key input_name(Index reduction) const {
    const Index positions = round_.of_positions;
    Index groups = 0;
    if (shape_.groups > 1)
      groups = m_.filter_engines == 1 ? round_.portions[0].groups.first : round_.of_filters;
    return {positions, groups, reduction};
  }
  // Weights depend on the positions only in a batched matmul. In a triangle, a later round may need
  // more channels of the same block.
  PingPong::Key weights_name(Index reduction, Range channels) const {
    const Index filters = round_.of_filters;
    Index images = 0;
    if (shape_.weights_per_image)
      images = m_.position_engines == 1 ? round_.portions[0].batch.first : round_.of_positions;
    return {filters, images, reduction, channels.count};
  }

  Range filters_of(const Portion& s) const {
    return {s.groups.first * shape_.filters + s.z.first, s.groups.count * s.z.count};
  }
  Box output_box(const Portion& s) const {
    const Range filters = filters_of(s);
    return {.origin = {s.batch.first, s.y.first, s.x.first, filters.first},
            .extent = {s.batch.count, s.y.count, s.x.count, filters.count}};
  }
  std::optional<Probe> final_probe(const Box& box) const {
    if (shape_.result_to_dram) return std::nullopt;
    return Probe{task_.final_result, box, results(), result_strides(box)};
  }

  Reduction reduction_block(Index k) const {
    const Index x = k % counts_.kernel_x;
    const Index y = k / counts_.kernel_x % counts_.kernel_y;
    return {.w = channel_block(k / counts_.kernel_x / counts_.kernel_y),
            .kernel_y = block_of(y, m_.kernel_y, shape_.rows.kernel),
            .kernel_x = block_of(x, m_.kernel_x, shape_.columns.kernel)};
  }

  // The short block goes first, so that the engine starts sooner. In a triangle the blocks go from
  // the side that all rows reach towards the diagonal.
  Range channel_block(Index i) const {
    if (!shape_.diagonal) return block_of(counts_.w - 1 - i, m_.w, shape_.channels);
    const Range block = block_of(i, m_.w, shape_.channels);
    return shape_.diagonal->side == Side::lower ? block
                                                : Range{shape_.channels - block.end(), block.count};
  }

  // Of these channels of a triangle. The block that overwrites the sums always has one.
  Range reached_by(Range rows, Range channels, bool overwrites) const {
    const Triangle triangle = shape_.triangle();
    Index count =
        std::max<Index>(triangle.columns_of(rows).within(channels).count, overwrites ? 1 : 0);
    if (triangle.lower()) return {channels.first, count};
    // Whole passes, so that the one that is not full lies at the diagonal.
    count = std::min(round_up(count, emitter_.config().engine.depth()), channels.count);
    return {channels.end() - count, count};
  }
  Range reached_by_any(Range channels, bool overwrites) const {
    Range widest;
    for (const Portion& portion : round_.portions) {
      const Range own = reached_by(portion.x, channels, overwrites);
      if (own.count > widest.count) widest = own;
    }
    return widest;
  }

  Product product_of(const Portion& portion, const Windows& windows, const Source& input,
                     Range channels) const {
    Product product = product_;
    product.windows = windows;
    product.filters = portion.z.count;
    product.input = input;
    product.weights =
        product.weights_transformed ? Source{.type = Type::uint8} : task_.weight_values;
    product.sums = sums_;
    product.sum_strides = {pitches_.outputs.sum_row, portion.z.count};
    if (shape_.diagonal) {
      const Triangle triangle = shape_.triangle().block(portion.x, channels);
      if (triangle.count() < portion.x.count * channels.count)
        product.mask = {Axis::channels, triangle.diagonal()};
    }
    return product;
  }

  // On a ragged batch without fused_tokens, each sequence's rows are a command of their own.
  void multiply(const Portion& portion, const Product& product) {
    if (!task_.sequences) return emitter_.emit(portion.engine, product);
    const Ragged& batch = *task_.sequences;
    for (Range rows{portion.x.first, 0}; rows.end() < portion.x.end();) {
      rows = task_.fused_tokens ? portion.x
                                : batch.slot(batch.sequence_at(rows.end())).within(portion.x);
      Product part = product;
      part.windows.columns =
          narrowed(product.windows.columns, {rows.first - portion.x.first, rows.count}, {0, 1});
      part.sums += 4 * (rows.first - portion.x.first) * product.resolved(product.sum_strides).row;
      part.tokens = {.real = batch.tokens_in(rows)};
      emitter_.emit(portion.engine, part);
    }
  }

  void load_weights(const Portion& portion, const Reduction& part, Address bank) {
    const Range filters = filters_of(portion);
    const auto [rows, columns] = stored_kernel(part);
    const Dims origin{part.kernel_y.first, part.kernel_x.first, part.w.first, filters.first};
    const Dims extent{rows, columns, part.w.count, filters.count};
    Transfer load{.view = weights_,
                  .box = {shape_.in_weight_order(origin), shape_.in_weight_order(extent)},
                  .block = {Buffer::weight, bank},
                  .copies = round_.weight_copies,
                  .engine_interval = static_cast<int>(m_.filter_engines)};
    if (shape_.by_filter) {
      const Product::ByFilter pitch = weight_pitches(portion, part);
      const Bytes size = weights_.element;
      load.strides = {pitch.filter * size, columns * pitch.tap * size, pitch.tap * size, size};
    } else if (const Index row = pitches_.weights.row; row != 0) {
      // In the order of a filter in DRAM, so that its weights are one long run.
      load.strides = {columns * row, row, rows * columns * row, 1};
    }
    if (task_.offsets) load.view.base += task_.offsets(portion.batch.first)[1];
    emitter_.emit(portion.engine, load);
    if (!shape_.zero_points) return;
    load.view = task_.zero_points;
    load.box = {.origin = {0, 0, 0, filters.first}, .extent = {1, 1, 1, filters.count}};
    load.block.address = zero_points_in(bank);
    load.strides = {};
    emitter_.emit(portion.engine, load);
  }

  // Loads the input if it must, and says where the windows find it.
  std::pair<Windows, Source> place_input(const Portion& portion, const Reduction& part,
                                         PingPong::Use bank) {
    Windows w{.images = portion.batch.count,
              .rows = narrowed(shape_.rows, portion.y, part.kernel_y),
              .columns = narrowed(shape_.columns, portion.x, part.kernel_x),
              .groups = portion.groups.count,
              .channels = part.w.count};
    const Index channels = stored_channels(shape_, w.groups * w.channels);
    const auto lay_out = [&] {
      const Dims strides =
          pitches_.input.strides({w.images, w.rows.input, w.columns.input, channels});
      w.line_pitch = strides[1];
      w.pitch = strides[2];
      return strides;
    };
    const Index first_channel = portion.groups.first * shape_.channels + part.w.first;
    Source source = at(task_.input_values, {Buffer::input, bank.address});
    if (shape_.input_on_chip) {
      source.place.address += portion.batch.first * lay_out()[0] + first_channel;
      return {w, source};
    }
    Transfer load{.view = task_.input,
                  .box = {.origin = {portion.batch.first, 0, 0, first_channel},
                          .extent = {w.images, 1, 1, channels}},
                  .block = source.place,
                  .copies = round_.input_copies};
    if (task_.offsets) load.view.base += task_.offsets(std::exchange(load.box.origin[0], 0))[0];
    w.rows = crop(w.rows, load.box, 1);
    w.columns = crop(w.columns, load.box, 2);
    load.strides = lay_out();
    if (bank.fetch && portion.leads_inputs && load.bytes() > 0) emitter_.emit(portion.engine, load);
    return {w, source};
  }

  void pool(const Portion& portion, const Windows& windows, const Source& input, Index k) {
    const bool last = k + 1 == reductions();
    emitter_.emit(portion.engine,
                  PoolWindows{.windows = windows,
                              .input = input,
                              .average = task_.average,
                              .first = k == 0,
                              .last = last,
                              .partial = sums_,
                              .divisor = {counted(shape_.rows, task_.count_padding, portion.y),
                                          counted(shape_.columns, task_.count_padding, portion.x)},
                              .results = results(),
                              .rescaling = task_.rescaling},
                  last ? final_probe(output_box(portion)) : std::nullopt);
  }

  void load_parameters(int engine, const Box& output) {
    const Box box{.origin = {0, 0, 0, output.origin[3]}, .extent = {1, 1, 1, output.extent[3]}};
    if (shape_.bias) emitter_.load(engine, task_.bias, box, {.address = sums_ + bytes_.bias});
    if (shape_.multipliers) {
      emitter_.load(engine, task_.multipliers, box, {.address = sums_ + bytes_.multipliers});
    }
  }

  void requantise(int engine, const Box& box) {
    Requantise r = task_.requantise;
    r.columns = box.extent[3];
    r.rows = volume(box.extent) / r.columns;
    r.sums = sums_;
    if (shape_.bias) r.bias = sums_ + bytes_.bias;
    if (shape_.multipliers) r.multipliers = sums_ + bytes_.multipliers;
    r.results = results();
    r.sum_pitch = pitches_.outputs.sum_row;
    r.result_pitch = pitches_.outputs.result_row;
    if (!shape_.residual) return emitter_.emit(engine, r, final_probe(box));

    const Place residual{.address = sums_ + bytes_.residual};
    emitter_.load(engine, task_.residual, box, residual, result_strides(box));
    emitter_.emit(engine, r, Probe{task_.unfused_result, box, results(), result_strides(box)});
    // The addition streams through the rows' padding too.
    Combine add = task_.addition;
    add.extent = padded_results(box);
    add.extents = {add.extent, add.extent};
    add.operands[task_.residual_side].place = residual;
    add.operands[1 - task_.residual_side].place = {.address = results()};
    add.results = results();
    emitter_.emit(engine, add, final_probe(box));
  }

  const WindowTask& task_;
  const WindowShape& shape_;
  const Mapping& m_;
  const BlockCounts counts_;
  const Pitches pitches_;
  const BlockBytes bytes_;
  Emitter& emitter_;
  const View weights_;
  const Product product_;

  Round round_;
  Address sums_ = 0;
  std::array<Index, 2> parameters_held_{-1, -1};  // the filter round, by accumulator bank
};

}  // namespace

Lowering lower_windows(const WindowTask& task, Emitter& emitter, std::vector<Range> stretches) {
  LoopNest nest(task, emitter);
  const OuterLoops rounds(task.shape, task.mapping);
  if (stretches.empty()) stretches.push_back({0, rounds.size()});
  for (const Range stretch : stretches) {
    // Silent rounds leave in the banks what the whole run would have there. Two turns of a loop
    // also leave the same bank free as the stretch before did.
    const Index silent = 2 * (rounds.inner() <= stretch.count ? rounds.inner() : 1);
    for (Index round = std::max<Index>(stretch.first - silent, 0); round < stretch.end(); ++round) {
      emitter.mute(round < stretch.first);
      nest.begin_round(rounds[round]);
      for (Index k = 0; k < nest.reductions(); ++k) {
        nest.reduce(k);
        co_yield Pause{};
      }
      nest.end_round();
    }
  }
}

}  // namespace packsim
