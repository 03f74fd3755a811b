#include "sim/compiler/mapper/attention_estimate.h"

#include <cmath>

#include "sim/compiler/lower/attention_tasks.h"
#include "sim/compiler/mapper/estimate.h"

namespace packsim {
namespace {

// What simulating each of these takes.
constexpr double kAttentionCommandEffort = 4;
constexpr double kAttentionPieceEffort = 0.6;
constexpr double kAttentionRunEffort = 0.1;

// Units that are about equally busy keep each other waiting. This is the norm of order 16, which
// adds 4% for two equal times. Square roots are exact, and so the same on every host.
double slowest_of(std::initializer_list<double> times) {
  constexpr double kNoMatter = 0.7;  // of the longest; it would add 0.02%
  const double most = std::max(times);
  double sum = 0;
  for (const double time : times) {
    if (time <= most * kNoMatter) continue;
    double power = time / most;
    for (int i = 0; i < 4; ++i) power *= power;
    sum += power;
  }
  if (sum <= 1) return most;
  for (int i = 0; i < 4; ++i) sum = std::sqrt(sum);
  return most * sum;
}

// Of some tiles on one team.
struct TilesCost {
  double cycles = 0;          // in a full pipeline
  double edges = 0;           // what filling and draining it adds
  AttentionCosts::Move dram;  // of all the team's engines
  double commands = 0;        // of each

  void add(const TilesCost& other, double times) {
    cycles += other.cycles * times;
    dram = dram + other.dram * times;
    commands += other.commands * times;
  }
};

// The cost of one task. `joined` whole sequences like its own share its tile.
class TaskEstimate {
 public:
  TaskEstimate(const Config& config, AttentionCosts& costs, const AttentionBlocks& blocks,
               Index sequence, const AttentionBlock& block, double joined)
      : config_(config),
        costs_(costs),
        blocks_(blocks),
        sequence_(sequence),
        block_(block),
        joined_(joined),
        moves_(costs.moves(blocks, block.tile_heads)),
        team_size_(blocks.mapping().team_size),
        columns_(to_real(blocks.column_blocks())),

        key_and_value_(moves_.key * columns_ + moves_.value) {}

  // Under a mask the tiles differ, and so each of a few stretches of queries has its own.
  TilesCost total() {
    constexpr Index kMostStretches = 3;
    const Range queries = block_.queries;
    const Index tiles =
        ceil_div(queries.count, blocks_.tile_queries(sequence_, block_, queries.end()));
    const Index stretches = blocks_.shape().causal() ? std::min(tiles, kMostStretches) : 1;
    const Index sharers = block_.tile_sharers * (block_.by_sharers ? team_size_ : 1);
    const double repeats = to_real(ceil_div(blocks_.shape().sharers(), sharers)) * columns_;
    TilesCost all;
    for (Index i = 0; i < stretches; ++i) {
      const Range stretch = even_part(i, stretches, queries.count);
      const Index middle = queries.first + stretch.first + stretch.count / 2;
      const Index tallest = blocks_.tile_queries(sequence_, block_, middle + 1);
      const Index height = even_block(queries.count, tallest);
      const Index own = ceil_div(height, block_.by_sharers ? 1 : team_size_);
      // A tile fetches the keys of its last query. While those stream, the team keeps pace with the
      // engine that has the most.
      const Index end = std::min(middle + 1 + height / 2, queries.end());
      const TilesCost one =
          tile(block_.tile_sharers * own,
               keys_before(block_.keys_stay ? middle + 1 : end - own / 2), keys_before(end));
      all.add(one, repeats * to_real(ceil_div(queries.count, height)) / to_real(stretches));
      all.edges = one.edges;
    }
    if (block_.keys_stay) add_keys_that_stay(all);
    // The first tile's first pass runs beside another task's tile, and has its K to itself.
    if (!block_.keys_stay && block_.method == AttentionMethod::two_passes && passes_share_keys()) {
      const Move again = moves_.key * to_real(block_.keys);
      all.cycles = slowest_of({all.cycles, streaming(all.dram + again)});
      all.dram = all.dram + again;
    }
    return all;
  }

  bool early_weights() const { return early_weights_; }

  // What a task that is cut in two fetches twice.
  AttentionCosts::Move staying() const {
    return block_.keys_stay ? key_and_value_ * (joined_ * to_real(block_.keys))
                            : AttentionCosts::Move{};
  }

 private:
  using Move = AttentionCosts::Move;
  using Stations = AttentionCosts::Stations;

  // To five bits, so that few sizes of block need to be priced.
  Index keys_before(Index end) const {
    const Index keys = blocks_.shape().keys_before(sequence_, end);
    const auto grain = std::max<Index>(std::bit_floor<std::uint64_t>(keys) / 16, 1);
    return std::min(round_up(keys, grain), block_.keys);
  }
  // Only where they run side by side, on all of a head's columns.
  bool passes_share_keys() const { return config_.double_buffered && columns_ == 1; }

  // Without its latency, while every team asks for as much.
  double streaming(const Move& move) const {
    const double in_staging = move.bytes / kPieceBytes * costs_.latency() + move.turn;
    return slowest_of({move.turn, move.dram * to_real(blocks_.mapping().teams),
                       in_staging / costs_.staged_pieces()});
  }
  // Blocks alternate between the banks, each of which is loaded and then used.
  double paced_by_loads(double use, const Move& load) const {
    const double stream = streaming(load);
    return slowest_of({use, stream, (costs_.latency() + stream + use) / config_.banks()});
  }

  void add_keys_that_stay(TilesCost& all) const {
    const Move load = staying();
    const double alone = costs_.latency() + streaming(load);
    if (block_.room == KeyRoom::side_by_side) {
      const double use = all.cycles + load.turn * kUnhiddenTurning;
      all.cycles = paced_by_loads(use, load);
      // What every task waits for its keys, the first does not wait twice.
      all.edges += std::max(alone * kFirstKeysShare - (all.cycles - use), 0.0);
    } else {
      all.cycles += alone * kFirstKeysShare;
    }
    all.dram = all.dram + load;
    all.commands += 2;
  }

  // With products of `size` keys each.
  Stations in_parts(Index rows, Index keys, Index size) {
    Stations all = costs_.stations(blocks_, block_.tile_heads, rows, keys);
    if (size < keys) {
      const Stations full = costs_.stations(blocks_, block_.tile_heads, rows, size);
      all.score = full.score * to_real(keys / size);
      all.mix = full.mix * to_real(keys / size);
      if (keys % size != 0) {
        const Stations rest = costs_.stations(blocks_, block_.tile_heads, rows, keys % size);
        all.score += rest.score;
        all.mix += rest.mix;
      }
    }
    const double saved = (joined_ - 1) * costs_.fill_and_drain();
    return {all.score * joined_ - saved, all.maxima * joined_,      all.weigh * joined_,
            all.forward * joined_,       all.mix * joined_ - saved, all.divide * joined_ - saved};
  }

  // Each engine works on so many rows and keys, of the `fetched` ones.
  TilesCost tile(Index rows, Index keys, Index fetched) {
    const bool two_passes = block_.method == AttentionMethod::two_passes;
    const Move queries = moves_.query * (to_real(rows) * joined_);
    TilesCost cost =
        two_passes ? two_pass_tile(rows, fetched) : one_pass_tile(rows, keys, fetched, queries);
    // Q comes in, and the results go out. Beyond two blocks of columns, Q comes for each product.
    const double products = to_real(ceil_div(keys, std::min(block_.fetch_keys, block_.bank_keys)));
    const double query_loads =
        columns_ > config_.banks() ? columns_ * products * (two_passes ? 2 : 1) : 1;
    const Move of_team{queries.turn, queries.dram * to_real(team_size_), queries.bytes};
    const double trip = costs_.latency() + streaming(of_team);
    cost.cycles = config_.double_buffered ? slowest_of({cost.cycles, (query_loads + 1) * trip / 2})
                                          : cost.cycles + (query_loads - 1) * trip;
    cost.edges += 2 * trip;
    cost.dram = cost.dram + queries * (to_real(team_size_) * (query_loads + 1));
    cost.commands += query_loads + 2;
    return cost;
  }

  TilesCost one_pass_tile(Index rows, Index keys, Index fetched, const Move& queries) {
    const Index size = std::min(block_.fetch_keys, block_.bank_keys);
    const Stations s = in_parts(rows, keys, size);
    const double fetches = to_real(ceil_div(fetched, size));
    const double vector = s.maxima + s.weigh + s.divide;
    TilesCost cost{.commands =
                       fetches * (columns_ + 1) * (block_.keys_stay ? 1 : 2) + 2 * joined_ + 1};
    double engine = s.score + s.mix;
    double ahead = 0;  // of loads, while the vector unit works
    if (!block_.keys_stay) {
      cost.dram = key_and_value_ * to_real(fetched);
      const Move key = moves_.key * (to_real(fetched) / fetches);
      const Move value = moves_.value * (to_real(fetched) / fetches);
      engine = fetches * (columns_ * paced_by_loads(s.score / fetches / columns_, key) +
                          paced_by_loads(s.mix / fetches, value));
      cost.edges = costs_.latency() + streaming(key) + s.mix / fetches;
      ahead = (config_.banks() - 1) * streaming(value);
    }
    if (block_.method == AttentionMethod::one_bank && config_.double_buffered) {
      if (config_.has_macros()) engine += effect_of_input_banks(s, queries);
      const double turning = s.forward + 2 * queries.turn + cost.dram.turn;
      // P and the results leave by one queue, and share its staging.
      const double leaving =
          s.forward + (costs_.latency() + streaming(queries)) / costs_.staged_pieces();
      cost.cycles =
          slowest_of({engine, vector, turning, leaving, (s.forward + s.mix + vector) / 2});
      cost.edges += std::max(engine + vector + s.forward - cost.cycles, 0.0);
    } else {
      cost.cycles = engine + std::max(vector + s.forward - ahead, 0.0);
    }
    return cost;
  }

  // What the engine loses because P or Q arrives in the input bank that it reads, or gains by
  // having its two products in one command.
  double effect_of_input_banks(const Stations& s, const Move& queries) {
    const double ready = s.divide + s.maxima + s.weigh;
    const double late = ready + s.forward - s.score - s.mix;
    early_weights_ = early_weights_ || ready < s.score || late < s.forward / 4;
    if (!blocks_.mapping().early_weights) return ready < s.score ? s.forward : 0;
    return std::clamp(late, 0.0, s.forward) +
           (block_.keys_stay ? -costs_.fill_and_drain() : queries.turn);
  }

  TilesCost two_pass_tile(Index rows, Index keys) {
    TilesCost cost;
    const Index size = block_.bank_keys;
    // Under a mask the last block may have any length. It is taken for half of one.
    const bool masked = blocks_.shape().causal() && keys > size && keys < block_.keys;
    const Index rest = masked ? ceil_div(size, 2) : keys % size;
    const double full = to_real(keys - rest) / to_real(size);
    for (const auto& [count, block_keys] : {std::pair{full, size}, {1.0, rest}}) {
      if (block_keys == 0) continue;
      const TilesCost one = round(rows, block_keys);
      cost.add(one, count);
      cost.edges += count * one.edges;
    }
    const Stations& s = costs_.stations(blocks_, block_.tile_heads, rows, size);
    cost.cycles +=
        2 * costs_.fill_and_drain() + std::max(s.maxima + s.divide - s.score - s.mix, 0.0);
    cost.edges += s.forward + s.mix + s.divide + costs_.latency();
    return cost;
  }

  TilesCost round(Index rows, Index keys) {
    const Stations s = costs_.stations(blocks_, block_.tile_heads, rows, keys);
    const bool shared = passes_share_keys();
    TilesCost cost{.commands = 3 + 2 * columns_};
    if (!block_.keys_stay) {
      cost.dram = (key_and_value_ + moves_.key * (shared ? 0 : columns_)) * to_real(keys);
      cost.commands += shared ? 2 : 1 + 2 * columns_;
    }
    if (config_.double_buffered) {
      const double bundle = s.mix + s.score - costs_.fill_and_drain();
      const double units = std::max(s.score, s.weigh) + std::max({bundle, s.maxima, s.forward});
      cost.cycles = slowest_of({units, s.forward + cost.dram.turn});
      cost.edges = s.score + s.maxima;
    } else {
      cost.cycles = 2 * s.score + s.maxima + s.weigh + s.forward + s.mix;
    }
    if (!block_.keys_stay) cost.cycles = paced_by_loads(cost.cycles, cost.dram);
    if (!shared) cost.cycles += columns_ * costs_.latency();
    return cost;
  }

  // The share of the next task's turning for which P waits behind it in the transposer.
  static constexpr double kUnhiddenTurning = 0.1;
  // Of the loading of K and V, what a task waits for if they could not come ahead: all of K, and
  // what its first scores do not hide of V.
  static constexpr double kFirstKeysShare = 0.6;

  const Config& config_;
  AttentionCosts& costs_;
  const AttentionBlocks& blocks_;
  Index sequence_;
  const AttentionBlock& block_;
  double joined_;
  const AttentionCosts::Moves& moves_;
  Index team_size_;
  double columns_;  // blocks of them
  Move key_and_value_;
  bool early_weights_ = false;
};

// So many tasks of one cost.
struct EqualTasks {
  TilesCost cost;
  double count = 0;
  double most_parts = 1;  // that each can be cut into
  AttentionCosts::Move staying;
};

// How many sequences like this one share a tile.
double joined_sequences(const AttentionBlocks& blocks, Index sequence,
                        const AttentionBlock& block) {
  if (!blocks.joinable(sequence, block)) return 1;
  const TileRoom own = blocks.room_taken(sequence);
  const TileRoom room = blocks.room();
  return to_real(std::min(
      {room.rows / own.rows, room.scores / own.scores, room.keys / own.keys, blocks.sequences()}));
}

void cut_finely(std::vector<EqualTasks>& all, Index teams) {
  double total = 0;
  for (const EqualTasks& tasks : all) total += tasks.count * tasks.cost.cycles;
  const double most = total / kFineTasksPerTeam / to_real(teams);
  for (EqualTasks& tasks : all) {
    const double parts = std::min(std::ceil(tasks.cost.cycles / most), tasks.most_parts);
    TilesCost part{.edges = tasks.cost.edges, .dram = tasks.staying * (1 - 1 / parts)};
    part.add(tasks.cost, 1 / parts);
    tasks.cost = part;
    tasks.count *= parts;
  }
}

// Of the busiest team. Some team gets its share of the n longest tasks, whatever n is.
double longest_share(std::vector<EqualTasks>& all, Index teams) {
  std::ranges::stable_sort(all, std::greater{}, [](const EqualTasks& t) { return t.cost.cycles; });
  double count = 0;
  double total = 0;
  double longest = 0;
  for (const EqualTasks& tasks : all) {
    count += tasks.count;
    total += tasks.count * tasks.cost.cycles;
    if (teams > 1)
      longest = std::max(longest, std::ceil(count / to_real(teams)) * tasks.cost.cycles);
  }
  return std::max(longest, total / to_real(teams));
}

}  // namespace

AttentionEstimate AttentionEstimator::operator()(const AttentionMapping& mapping) {
  const AttentionBlocks blocks(config_, shape_, mapping);
  std::vector<EqualTasks> all;
  bool early_weights = false;
  for (const Kind& kind : kinds_among(blocks.sequences())) {
    for (const AttentionBlock& block : blocks.of(kind.sequence)) {
      const double joined = joined_sequences(blocks, kind.sequence, block);
      TaskEstimate task(config_, costs_, blocks, kind.sequence, block, joined);
      const Index of_heads = ceil_div(blocks.heads(), block.tile_heads);
      const Index tiles = ceil_div(block.queries.count,
                                   blocks.tile_queries(kind.sequence, block, block.queries.end()));
      all.push_back({task.total(), kind.count * to_real(of_heads) / joined,
                     joined * to_real(tiles * block.tile_heads) / to_real(mapping.heads),
                     task.staying()});
      early_weights = early_weights || task.early_weights();
    }
  }
  if (all.empty()) return {};
  if (mapping.fine_tasks) cut_finely(all, mapping.teams);
  const double busiest = longest_share(all, mapping.teams);
  TilesCost sum;
  for (const EqualTasks& tasks : all) sum.add(tasks.cost, tasks.count);

  const double pieces = sum.dram.bytes / kPieceBytes + sum.commands * to_real(mapping.team_size);
  return {.cycles = slowest_of({busiest + all.front().cost.edges, sum.dram.dram}),
          .dram_bytes = sum.dram.bytes,
          .effort = crowding(to_real(mapping.engines())) *
                        (kAttentionCommandEffort * sum.commands * to_real(mapping.team_size) +
                         kAttentionPieceEffort * pieces) +
                    kAttentionRunEffort * sum.dram.runs,
          .early_weights = early_weights};
}

double AttentionEstimator::effort_of_one() {
  const double of_a_kind = shape_.causal() ? 1 : 0.5;
  return of_a_kind * to_real(1 + std::ssize(kinds_among(shape_.sequences())));
}

// Sequences of equal lengths are one kind. If that leaves too many, the longest stays one, and
// neighbours by work make up the others.
const std::vector<AttentionEstimator::Kind>& AttentionEstimator::kinds_among(Index sequences) {
  constexpr Index kMostKinds = 6;
  const auto [entry, fresh] = kinds_.try_emplace(sequences);
  std::vector<Kind>& kinds = entry->second;
  if (!fresh) return kinds;

  std::map<std::tuple<double, Index, Index>, Kind, std::greater<>> by_work;
  const auto work = [&](Index s) { return shape_.work(s, {0, shape_.queries(s)}); };
  for (Index s = 0; s < sequences; ++s) {
    if (shape_.queries(s) == 0) continue;
    by_work.try_emplace({work(s), shape_.queries(s), shape_.keys(s)}, Kind{s})
        .first->second.count++;
  }
  for (const auto& [lengths, kind] : by_work) kinds.push_back(kind);
  if (std::ssize(kinds) <= kMostKinds) return kinds;

  std::vector<Kind> few{kinds[0]};
  for (Index i = 0; i < kMostKinds - 1; ++i) {
    const Range group = even_part(i, kMostKinds - 1, std::ssize(kinds) - 1);
    Kind& middle = few.emplace_back(Kind{kinds[1 + group.first + group.count / 2].sequence});
    for (const Kind& kind : std::span(kinds).subspan(1 + group.first, group.count))
      middle.count += kind.count * work(kind.sequence) / work(middle.sequence);
  }
  return kinds = few;
}

}  // namespace packsim
