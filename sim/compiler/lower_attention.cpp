// Attention, with the scores never leaving the chip. A tile is some queries of some heads of one
// sequence, and meets the keys a block at a time:
//
//   front:  scores = Q K^T (the transposer turns K); P = 255 exp(scores - the row's maximum)
//   back:   P goes to the input buffer; sums += P V; at the end, sums / sum of P is stored
//
// Each back is emitted after the next front, so the engine multiplies while the vector unit takes
// exponentials. If the keys come in several blocks, a pass of their own first finds the maxima.
#include <cmath>

#include "sim/compiler/arithmetic.h"
#include "sim/compiler/lowerings.h"
#include "sim/program/schedule.h"

namespace packsim {
namespace {

struct Blocking {
  Index heads = 1;
  Index queries = 1;
  Index keys = 1;
  Index depth = 1;  // of a head's columns
};

struct Tile {
  int engine = 0;
  Blocking block;
  Index first_token = 0;  // of the sequence
  Index length = 0;
  Index head = 0, heads = 0;
  Index query = 0, queries = 0;
  Index column = 0, columns = 0;  // of the output, within a head
};

// Every buffer is used in halves: Q and P, K and V, and two of everything in the accumulators.
class Room {
 public:
  explicit Room(const Config& config) : config_(config) {}

  Bytes half(Buffer buffer) const { return config_.buffer_bytes(buffer) / 2; }
  // The part of an accumulator half that holds a tile's state, sums and results.
  static Bytes tile_bytes(Index rows, Index depth) {
    return round_up(rows * (Rows::kStateBytes + 5 * depth), 4);
  }

  Blocking choose(Index length, Index heads, Index head_size) const {
    const Index weight_load = config_.engine.lane_count() * config_.engine.columns();
    Blocking b{.queries = std::min(length, weight_load), .keys = length, .depth = head_size};
    while (!fits(b)) {
      Index& longest = b.keys >= std::max(b.queries, b.depth) ? b.keys
                       : b.depth >= b.queries                 ? b.depth
                                                              : b.queries;
      longest = ceil_div(longest, 2);
    }
    b.queries = ceil_div(length, ceil_div(length, largest(b, &Blocking::queries, length)));
    if (b.queries == length && b.keys == length && b.depth == head_size) {
      b.heads = ceil_div(heads, ceil_div(heads, largest(b, &Blocking::heads, heads)));
    }
    return b;
  }

 private:
  bool fits(const Blocking& b) const {
    const Index rows = b.heads * b.queries;
    return rows * std::max(b.keys, b.depth) <= half(Buffer::input) &&
           b.heads * b.keys * b.depth <= half(Buffer::weight) &&
           tile_bytes(rows, b.depth) + round_up(5 * rows * b.keys, 4) <= half(Buffer::accumulator);
  }
  Index largest(Blocking b, Index Blocking::*size, Index limit) const {
    Index low = b.*size;
    while (low < limit) {
      b.*size = (low + limit + 1) / 2;
      if (fits(b)) {
        low = b.*size;
      } else {
        limit = b.*size - 1;
      }
    }
    return low;
  }

  const Config& config_;
};

class Pipeline {
 public:
  Pipeline(const Workload& workload, const Step& step, const Layout& layout, Emitter& emitter)
      : workload_(workload),
        step_(step),
        layout_(layout),
        emitter_(emitter),
        room_(emitter.config()),
        heads_(std::get<Attention>(step.op).heads),
        head_size_(workload.output(step).shape[1] / heads_),
        exponential_(scale(0) * scale(1) / std::sqrt(static_cast<double>(head_size_))),
        lanes_(emitter.config().engines) {}

  // The tiles of one sequence, each given to the engine with the least work so far.
  std::vector<Tile> tiles_of(Index sequence) {
    const Index length = step_.sequences->length(sequence);
    std::vector<Tile> tiles;
    if (length == 0) return tiles;
    const Blocking b = room_.choose(length, heads_, head_size_);
    for (Index head = 0; head < heads_; head += b.heads) {
      for (Index query = 0; query < length; query += b.queries) {
        for (Index column = 0; column < head_size_; column += b.depth) {
          const auto lane = std::min_element(lanes_.begin(), lanes_.end(),
                                             [](auto& x, auto& y) { return x.work < y.work; });
          const Tile& tile = tiles.emplace_back(Tile{
              static_cast<int>(lane - lanes_.begin()), b, step_.sequences->offset(sequence), length,
              head, std::min(b.heads, heads_ - head), query, std::min(b.queries, length - query),
              column, std::min(b.depth, head_size_ - column)});
          lane->work += tile.heads * tile.queries * length;
        }
      }
    }
    return tiles;
  }

  // With `weigh` false this only finds the rows' maxima.
  void front(const Tile& t, Index key, bool weigh) {
    Lane& lane = lanes_[t.engine];
    const bool one_block = t.block.keys == t.length;
    const Index rows = t.heads * t.queries;
    const Index keys = std::min(t.block.keys, t.length - key);
    const Bytes half = room_.half(Buffer::accumulator);
    // A tile's state lies at the start of its half, and scores at the end of theirs. The pass for
    // the maxima has nothing to overlap with; a tile's last scores always lie in its own half, so
    // that the next tile, whatever its blocking, has the other half to itself.
    if (!weigh) finish(t.engine);
    if (key == 0 && (one_block || !weigh)) lane.tile_half ^= 1;
    const Index blocks_to_come = (t.length - 1 - key) / t.block.keys;
    const Address state = lane.tile_half * half;
    const Address scores =
        ((lane.tile_half + blocks_to_come) % 2 + 1) * half - round_up(5 * rows * keys, 4);

    for (Index column = 0; column < head_size_; column += t.block.depth) {
      multiply_keys(t, {key, keys}, column, scores);
    }
    const Rows block{{{.address = scores}, Type::int32, 0}, rows, keys, state};
    if (one_block || !weigh) emitter_.emit(t.engine, RowMaximum{block, key == 0});
    if (!weigh) return;
    emitter_.emit(t.engine, RowExponentials{block, exponential_, scores + 4 * rows * keys});
    finish(t.engine);
    lane.back = Back{t, key, keys, scores, state};
    if (!emitter_.config().double_buffered) finish(t.engine);
  }

  // Emits the back that the engine still owes.
  void finish(int engine) {
    const std::optional<Back> owed = std::exchange(lanes_[engine].back, std::nullopt);
    if (!owed) return;
    const auto& [t, key, keys, scores, state] = *owed;
    const Index rows = t.heads * t.queries;
    const Place weights{Buffer::input, room_.half(Buffer::input)};
    const Place values{Buffer::weight, room_.half(Buffer::weight)};
    const Dims extent{1, 1, 1, rows * keys};
    const View bank{static_cast<Index>(step_.output), weights.address, 1, extent, {0, 0, 0, 1}};
    load(t, 2, by_token(step_.inputs[2]), part(t, key, keys, t.column, t.columns), values);
    emitter_.emit(engine, Transfer{Transfer::Route::forward,
                                   bank,
                                   {.extent = extent},
                                   {.address = scores + 4 * rows * keys}});
    const Address sums = state + rows * Rows::kStateBytes;
    multiply(t, keys,
             {.filters = t.columns,
              .input = {weights, Type::uint8, 0},
              .weights = source_of(workload_.input(step_, 2), values),
              .sums = sums,
              .accumulate = key > 0});
    if (key + keys < t.length) return;

    const Address results = sums + 4 * rows * t.columns;
    const Rows block{{{.address = sums}, Type::int32, 0}, rows, t.columns, state};
    const auto to_steps = Multiplier::of(scale(2) / workload_.output(step_).quantization.scale);
    emitter_.emit(engine,
                  RowShares{block, std::nullopt, to_steps, finish_of(workload_, step_), results});
    emitter_.store(engine, results, by_token(step_.output),
                   part(t, t.query, t.queries, t.column, t.columns));
  }

 private:
  struct Back {
    Tile tile;
    Index key = 0;
    Index keys = 0;
    Address scores = 0;
    Address state = 0;
  };
  struct Lane {
    Index work = 0;
    int tile_half = 0;
    std::optional<Back> back;
    std::array<std::optional<std::pair<Dims, Dims>>, 3> held;  // the boxes of Q, K and V on chip
  };

  double scale(std::size_t input) const { return workload_.input(step_, input).quantization.scale; }

  // Axes (1, token, head, column).
  View by_token(OperandId id) const {
    return layout_.strided(id, {1, step_.sequences->tokens(), heads_, head_size_},
                           {0, heads_ * head_size_, head_size_, 1});
  }
  static Box part(const Tile& t, Index token, Index tokens, Index column, Index columns) {
    return {.origin = {0, t.first_token + token, t.head, column},
            .extent = {1, tokens, t.heads, columns}};
  }

  void load(const Tile& t, std::size_t input, const View& view, const Box& box, Place to) {
    const std::pair wanted{box.origin, box.extent};
    if (std::exchange(lanes_[t.engine].held[input], wanted) == wanted) return;
    emitter_.load(t.engine, view, box, to);
  }

  void multiply_keys(const Tile& t, std::pair<Index, Index> keys, Index column, Address scores) {
    const Index depth = std::min(t.block.depth, head_size_ - column);
    View transposed = by_token(step_.inputs[1]);
    Box box = part(t, keys.first, keys.second, column, depth);
    for (Dims* dims : {&transposed.extent, &transposed.stride, &box.origin, &box.extent}) {
      std::swap((*dims)[1], (*dims)[3]);
    }
    load(t, 1, transposed, box, {Buffer::weight, 0});
    load(t, 0, by_token(step_.inputs[0]), part(t, t.query, t.queries, column, depth),
         {Buffer::input, 0});
    multiply(t, depth,
             {.filters = keys.second,
              .input = source_of(workload_.input(step_, 0), {Buffer::input, 0}),
              .weights = source_of(workload_.input(step_, 1), {Buffer::weight, 0}),
              .sums = scores,
              .accumulate = column > 0});
  }

  // Each head is a group. The lanes go whichever way is faster.
  void multiply(const Tile& t, Index channels, Product product) {
    product.windows = {.columns = {.input = t.queries, .output = t.queries},
                       .groups = t.heads,
                       .channels = channels,
                       .pitch = t.heads * channels};
    const auto time = [&](bool filter_lanes) {
      product.filter_lanes = filter_lanes;
      return schedule_of(emitter_.config(), product).time(product.windows.patch()).total();
    };
    const Cycles on_positions = time(false);
    product.filter_lanes = time(true) <= on_positions;
    emitter_.emit(t.engine, product);
  }

  const Workload& workload_;
  const Step& step_;
  const Layout& layout_;
  Emitter& emitter_;
  Room room_;
  Index heads_;
  Index head_size_;
  Exponential exponential_;
  std::vector<Lane> lanes_;  // one for each engine
};

}  // namespace

Lowering lower_attention(const Workload& workload, const Step& step, const Layout& layout,
                         Emitter& emitter) {
  Pipeline pipeline(workload, step, layout, emitter);
  for (Index sequence = 0; sequence < step.sequences->sequences(); ++sequence) {
    const std::vector<Tile> tiles = pipeline.tiles_of(sequence);
    for (const Tile& tile : tiles) {
      for (int pass = tile.block.keys == tile.length ? 1 : 0; pass < 2; ++pass) {
        for (Index key = 0; key < tile.length; key += tile.block.keys) {
          pipeline.front(tile, key, pass == 1);
          co_yield Pause{};
        }
      }
    }
  }
  for (int engine = 0; engine < emitter.config().engines; ++engine) pipeline.finish(engine);
}

}  // namespace packsim
