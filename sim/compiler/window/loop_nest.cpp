// The loop nest of a WindowShape. Sums stay in the accumulators until they are complete.
//
//   for each round of filter blocks        } in this order under `keep: weights`,
//     for each round of position blocks    } and swapped under `keep: inputs`
//       for each block of the reduction:   load what the banks do not hold; multiply
//       requantise, add the residual, store
//
// All engines use the same bank addresses, so a block that several of them need is fetched once.
#include "sim/compiler/emit/arithmetic.h"
#include "sim/compiler/emit/emitter.h"
#include "sim/compiler/window/block_slides.h"
#include "sim/compiler/window/outer_loops.h"
#include "sim/compiler/window/window_blocks.h"
#include "sim/compiler/window/window_task.h"

namespace packsim {
namespace {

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
        blocks_(task, pitches_, emitter) {
    // A result kept on chip always lies in the bank that its stage did not read.
    PingPong& inputs = banks(Buffer::input);
    if (shape_.input_on_chip || shape_.result_to_chip) inputs.turn();
    if (shape_.result_to_chip) inputs.hold_still();
  }

  Index reductions() const { return counts_.reductions(); }

  void begin_round(Round round) {
    round_ = std::move(round);
    for (Portion& portion : round_.portions) portion.engine += task_.first_engine;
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
    const WeightPlaces weight_places{weights.address, weights.address + bytes_.zero_points};
    for (const Portion& portion : round_.portions) {
      if (!weights.fetch || !portion.leads_weights) continue;
      blocks_.load_weights(portion, part, weight_places, round_.weight_copies,
                           static_cast<int>(m_.filter_engines));
    }
    for (const Portion& portion : round_.portions) {
      Reduction own = part;
      if (shape_.diagonal) own.w = reached_by(portion.x, channels, k == 0);
      if (own.w.count == 0) continue;
      const PlacedInput placed = place_input(portion, own, input);
      if (shape_.pool) {
        blocks_.pool(portion, placed, places(), k == 0, k + 1 == reductions());
      } else {
        blocks_.multiply(portion, placed, part, own.w, weight_places, sums_, k > 0);
      }
    }
  }

  void end_round() {
    Index& held = parameters_held_[sums_ == 0 ? 0 : 1];
    const bool fetch_parameters = std::exchange(held, round_.of_filters) != round_.of_filters;
    for (const Portion& portion : round_.portions) {
      const Box box = blocks_.output_box(portion);
      if (fetch_parameters)
        blocks_.load_parameters(portion.engine, {box.origin[3], box.extent[3]}, places());
      if (!shape_.pool) blocks_.requantise(portion.engine, box, places());
      if (shape_.result_to_chip) keep(portion.engine, box);
      if (shape_.result_to_dram) blocks_.store(portion.engine, box, places().results);
    }
  }

 private:
  PingPong& banks(Buffer buffer) { return emitter_.banks(task_.first_engine, buffer); }

  ResultPlaces places() const {
    return {sums_, sums_ + bytes_.multipliers, sums_ + bytes_.bias, sums_ + bytes_.results,
            sums_ + bytes_.residual};
  }

  void keep(int engine, const Box& box) {
    const View bank{.tensor = task_.final_result.tensor,
                    .base = banks(Buffer::input).other(),
                    .extent = task_.output.extent,
                    .stride = task_.kept_strides};
    emitter_.emit(engine,
                  Transfer{.route = Transfer::Route::forward,
                           .view = bank,
                           .box = box,
                           .block = {.address = places().results},
                           .strides = blocks_.result_strides(box)},
                  {.kept = KeptPart{task_.output.tensor, box}});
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

  // Loads the input if it must, and says where the windows find it.
  PlacedInput place_input(const Portion& portion, const Reduction& part, PingPong::Use bank) {
    Windows w = blocks_.windows_of(portion, part);
    const Index channels = stored_channels(shape_, w.groups * w.channels);
    const auto lay_out = [&] {
      Dims strides = pitches_.input.strides({w.images, w.rows.input, w.columns.input, channels});
      w.line_pitch = strides[1];
      w.pitch = strides[2];
      strides[3] = shape_.input_size();
      return strides;
    };
    const Index first_channel = portion.groups.first * shape_.channels + part.w.first;
    Source source = at(task_.input_values, {Buffer::input, bank.address});
    if (shape_.input_on_chip) {
      source.place.address += portion.batch.first * lay_out()[0] + first_channel;
      Box needed{.origin = {portion.batch.first, 0, 0, first_channel},
                 .extent = {w.images, 1, 1, w.groups * w.channels}};
      crop(w.rows, needed, 1);
      crop(w.columns, needed, 2);
      return {w, source, KeptPart{task_.input.tensor, needed}};
    }
    Transfer load{.view = task_.input,
                  .box = {.origin = {portion.batch.first, 0, 0, first_channel},
                          .extent = {w.images, 1, 1, w.groups * w.channels}},
                  .block = source.place,
                  .copies = round_.input_copies};
    if (task_.offsets) load.view.base += task_.offsets(std::exchange(load.box.origin[0], 0))[0];
    w.rows = crop(w.rows, load.box, 1);
    w.columns = crop(w.columns, load.box, 2);
    load.strides = lay_out();
    if (shape_.planes() > 1) load.plane = w.images * load.strides[0];
    if (bank.fetch && portion.leads_inputs && load.bytes() > 0) emitter_.emit(portion.engine, load);
    return {w, source};
  }

  const WindowTask& task_;
  const WindowShape& shape_;
  const Mapping& m_;
  const BlockCounts counts_;
  const Pitches pitches_;
  const BlockBytes bytes_;
  Emitter& emitter_;
  const WindowBlocks blocks_;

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
