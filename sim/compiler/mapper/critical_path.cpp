#include "sim/compiler/mapper/critical_path.h"

#include <algorithm>

#include "sim/program/piece.h"
#include "sim/program/turn_cost.h"

namespace packsim {
namespace {

double staging_bytes(const Config& config) { return to_real(config.staging_kib * kKiB); }

}  // namespace

CriticalPaths::CriticalPaths(const MappedStage& stage) : s_(stage), t_(stage.transfers) {
  rounds_ = t_.results.fetches;
  products_ = rounds_ * to_real(s_.counts.reductions());
  // A piece holds its place in staging from its request until the transposer has turned it.
  turn_per_byte_ = 1 / to_real(s_.config.turn_rate());
  const double held = s_.dram_latency + 2 * kPieceBytes * turn_per_byte_;
  load_per_byte_ = std::max(turn_per_byte_, held / staging_bytes(s_.config));

  const Index full = s_.mapping.w;
  first_share_ = to_real(s_.shape.channels - (s_.counts.w - 1) * full) / to_real(full);
  first_work_ = s_.work / rounds_ * first_share_ * to_real(full) / to_real(s_.shape.channels);
  first_fetch_ = transfer_time(
      t_.input.block.bytes + t_.weights.block.bytes,
      t_.input.block.cycles * t_.input.at_once + t_.weights.block.cycles * t_.weights.at_once);
  store_ = transfer_time(t_.results);
  start_up_ = start_up();
  memory_ = memory_busy();
}

double CriticalPaths::through_engine() const {
  const double last_block = (s_.finish + store_) * t_.results.share;
  // With one bank, the engine also waits while each earlier block is finished.
  const double one_block = s_.finish * t_.results.share;
  const double earlier_blocks = s_.config.double_buffered ? 0 : one_block * rounds_ - one_block;
  return start_up_ + s_.work + (fetch_stalls() + triangle_stalls()) + last_block + earlier_blocks;
}

// While the last block is multiplied and finished, only the store before it keeps DRAM busy.
double CriticalPaths::through_memory() const {
  const double idle = s_.work / products_ + s_.finish - (rounds_ > 1 ? store_ : 0);
  return 2 * s_.dram_latency + memory_ + std::max(idle, 0.0) * t_.results.share;
}

double CriticalPaths::through_vector_unit() const {
  const double finishing = s_.finish * t_.results.share * rounds_;
  return start_up_ + s_.work / rounds_ + finishing + store_ * t_.results.share;
}

// One bank may get all the full blocks, and the other the edge blocks.
double CriticalPaths::through_accumulator_bank() const {
  const double finishing = s_.shape.pool ? s_.work : s_.finish * rounds_;
  const double draining = std::max(store_, transfer_time(t_.residual)) * rounds_;
  const double own_share = rounds_ > 1 ? 1 / to_real(s_.config.banks()) : 0;
  return start_up_ + s_.work / rounds_ + (finishing + draining) * own_share;
}

// Of a transfer on its own: the slower of DRAM and transposer, and then one piece through the other
// of them and through the transposer's second bank.
double CriticalPaths::transfer_time(double bytes, double dram_cycles) const {
  if (bytes == 0) return 0;
  const double turning = bytes * turn_per_byte_;
  const double one_piece = std::min(kPieceBytes / bytes, 1.0);
  return (dram_cycles > 0 ? s_.dram_latency : 0) + std::max(dram_cycles, bytes * load_per_byte_) +
         (std::min(dram_cycles, turning) + turning) * one_piece +
         to_real(TransposerClock(s_.config).latency());
}

double CriticalPaths::transfer_time(const OperandTransfers& operand) const {
  return transfer_time(operand.block.bytes, operand.block.cycles * operand.at_once);
}

double CriticalPaths::memory_busy() const {
  const double loaded = t_.input.engine_bytes() + t_.weights.engine_bytes() +
                        t_.parameters.engine_bytes() + t_.residual.engine_bytes();
  return std::max({t_.all().cycles, (loaded + t_.results.engine_bytes()) * turn_per_byte_,
                   loaded * load_per_byte_});
}

// A short first block arrives sooner, but may be done before the second is there.
double CriticalPaths::start_up() const {
  const double streaming = first_fetch_ - s_.dram_latency;
  const double saved = std::max(streaming, 0.0) * (1 - first_share_);
  const double wait_for_second = first_share_ < 1 ? std::max(streaming - first_work_, 0.0) : 0;
  return first_fetch_ - saved + wait_for_second;
}

// For which the engine waits for blocks after the first.
double CriticalPaths::fetch_stalls() const {
  // A fetch queues behind the stores that DRAM has already taken: on average half of those that
  // staging holds, for the share of the time that there are any.
  const OperandTransfers& results = t_.results;
  const double queued = results.block.cycles * results.at_once *
                        std::min(staging_bytes(s_.config) / results.block.bytes, 1.0) *
                        std::min(results.all().cycles / s_.work, 1.0) / 2;
  double stalls = 0;
  for (const OperandTransfers* operand : {&t_.input, &t_.weights}) {
    if (operand->fetches <= 1) continue;
    const bool one_bank =
        !s_.config.double_buffered || (operand == &t_.input && s_.shape.result_to_chip);
    const double own = exposed_fetch(*operand, one_bank, queued) * (operand->fetches - 1);
    // With two banks, the waits for the two operands overlap.
    stalls = one_bank ? stalls + own : std::max(stalls, own);
  }
  if (first_share_ < 1 && std::min(t_.input.fetches, t_.weights.fetches) >= products_) {
    // In every round, only the short block's work covers the fetch of the full one after it.
    // A triangle skips blocks, but those that it reaches take their whole time.
    const double cover = first_work_ / reached_share(s_.shape, s_.mapping);
    const double exposed = first_fetch_ - s_.dram_latency + queued - cover;
    stalls = std::max(stalls, (rounds_ - 1) * exposed);
  }
  return stalls;
}

// A bank is refilled only after its last use, so a fetch hides behind the uses of the other.
double CriticalPaths::exposed_fetch(const OperandTransfers& operand, bool one_bank,
                                    double queued) const {
  const double fetch = transfer_time(operand) * operand.share + queued;
  if (one_bank) return fetch;
  const bool kept = (&operand == &t_.weights) == (s_.mapping.keep == Mapping::Keep::weights);
  const double cover =
      s_.counts.reductions() == 1 && kept ? s_.work / operand.fetches : s_.work / products_;
  // With an even number of channel blocks, one bank never gets the short one.
  const double unevenness =
      s_.counts.w % 2 == 0 ? to_real(s_.counts.w * s_.mapping.w) / to_real(s_.shape.channels) : 1;
  return std::max({fetch - s_.dram_latency - cover, (fetch + cover) * unevenness / 2 - cover, 0.0});
}

// The block at the diagonal is of any size, and the first rounds of a triangle cover nothing.
double CriticalPaths::triangle_stalls() const {
  if (!s_.shape.diagonal) return 0;
  const bool weights_stay = t_.weights.fetches < products_;
  const double fetch = weights_stay ? transfer_time(t_.input) : first_fetch_;
  const double uncovered =
      std::min(fetch * products_ * reached_share(s_.shape, s_.mapping) / s_.work, 1.0);
  return rounds_ * fetch * uncovered / 2 +
         (weights_stay ? t_.weights.fetches * transfer_time(t_.weights) : 0);
}

}  // namespace packsim
