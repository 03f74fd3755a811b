#include <fmt/format.h>

#include "models/tensor/errors.h"
#include "sim/cosim/ideal/drivers.h"

namespace packsim {

TransposerDriver::TransposerDriver(const Config& config, PackTop& model, Buffers* buffers)
    : config_(config),
      model_(model),
      buffers_(buffers),
      pieces_(model, "piece"),
      reads_(model, "source"),
      writes_(model, "target"),
      source_(model, "source", true),
      target_(model, "target", false),
      source_space_(model.port("source_space_o")),
      source_last_(model.port("source_last_o")),
      target_space_(model.port("target_space_o")),
      target_last_(model.port("target_last_o")),
      clock_(model, "transposer"),
      expected_(config) {}

void TransposerDriver::offer(const Turn& turn, Cycles arrival) {
  pending_.push_back({turn, arrival, expected_.turn(arrival, turn.cost(config_))});
  const Cycles cut_off = pending_.size() == 1 ? model_.false_start(pending_[0].due - arrival) : 0;
  if (cut_off == 0) return;
  for (Cycles cycle = 0; cycle < cut_off && !tick(arrival, false); ++cycle) {
  }
  pieces_.withdraw();
  clock_.reset();
  sent_ = read_ = 0;
}

bool TransposerDriver::run(Cycles cycle) {
  const Pending& oldest = pending_.front();
  check_progress(model_.bench(), "transposer", ++waited_,
                 2 * ceil_div(kPieceBytes, config_.turn_rate()) + 3);
  if (!tick(cycle, true)) return false;
  if (model_.bench().exact_cycles && cycle + 1 != oldest.due) {
    throw CheckError(fmt::format(
        "a piece of {} bytes takes {} cycles in the RTL, but {} in the model",
        oldest.turn.piece.bytes(), cycle + 1 - oldest.arrival, oldest.due - oldest.arrival));
  }
  pending_.pop_front();
  --sent_;
  --read_;
  waited_ = 0;
  return true;
}

bool TransposerDriver::tick(Cycles cycle, bool keep_writes) {
  if (sent_ < pending_.size() && pending_[sent_].arrival <= cycle && pieces_.free())
    pieces_.offer(encode(model_.index_bits(), pending_[sent_].turn));
  reads_.decide();
  writes_.decide();
  clock_.settle();
  if ((reads_.taken() && read_ >= sent_) || (writes_.taken() && read_ == 0))
    throw CheckError("the RTL's transposer moves bytes of a piece that it does not have");
  const bool ends = writes_.taken() && target_last_.bit();
  const bool taken = pieces_.taken();
  if (reads_.taken()) source_.read(region(source_space_, read_, true));
  if (reads_.taken() && source_last_.bit()) ++read_;
  if (writes_.taken()) target_.write(region(target_space_, 0, keep_writes), 1);
  clock_.edge();
  source_.answer();
  if (taken) pieces_.withdraw();
  sent_ += taken ? 1 : 0;
  return ends;
}

Region TransposerDriver::region(const Port& space, std::size_t piece, bool real) const {
  const Turn& turn = pending_[piece].turn;
  const Index code = space.field(0, 2);
  const Turn::Space named = code == code_of({}) ? Turn::Space() : static_cast<Buffer>(code);
  return {buffers_ != nullptr && real ? turn.side(named, *buffers_) : nullptr,
          {0, named ? config_.buffer_bytes(*named) : turn.piece.bytes()}};
}

}  // namespace packsim
