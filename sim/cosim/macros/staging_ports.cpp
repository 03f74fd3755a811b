#include "sim/cosim/macros/staging_ports.h"

#include <utility>

namespace packsim {

StagingPorts::StagingPorts(RtlModel& model, const TransposerShape& shape)
    : model_(model),
      clock_(model.port("staging_clk_i")),
      write_(model.port("staging_write_i")),
      read_(model.port("staging_read_i")),
      words_(model.port("staging_words_o")),
      macros_(shape.macros),
      row_bits_(static_cast<int>((read_.width() - 1) / macros_.count)) {}

Address StagingPorts::take(Address& next, Bytes bytes) const {
  const Bytes ring = macros_.row() << row_bits_;
  return std::exchange(next, (next + round_up(bytes, macros_.word)) % ring);
}

// A row's number is cut to the bits of its field, which is how a piece wraps round.
void StagingPorts::write_inbound(Address first, std::span<const Byte> bytes) {
  const Bytes width = macros_.row();
  const Range piece{first, std::ssize(bytes)};
  for (Index row = first / width; row * width < piece.end(); ++row) {
    const Address low = row * width;
    Bits write;  // a staging_write_t
    for (Address at = low + width - 1; at >= low; --at) write.append(piece.holds(at) ? 1 : 0, 1);
    for (Index macro = 0; macro < macros_.count; ++macro) write.append(row, row_bits_);
    for (Address at = low + width - 1; at >= low; --at)
      write.append(piece.holds(at) ? bytes[at - first] : static_cast<Byte>(model_.roll()), 8);
    write_.set(write);
    tick();
  }
  write_.clear();
}

void StagingPorts::read_outbound(Address first, std::span<Byte> bytes) {
  const Bytes width = macros_.row();
  const Range piece{first, std::ssize(bytes)};
  // A row takes two cycles, so the next is asked for meanwhile.
  ask_for(first / width);
  for (Index row = first / width; row * width < piece.end(); ++row) {
    ask_for(row + 1);
    for (Bytes i = 0; i < width; ++i) {
      if (piece.holds(row * width + i)) bytes[row * width + i - first] = words_.bytes()[i];
    }
  }
  read_.clear();
}

void StagingPorts::ask_for(Index row) {
  Bits read;  // a staging_read_t
  read.append(1, 1);
  for (Index macro = 0; macro < macros_.count; ++macro) read.append(row, row_bits_);
  read_.set(read);
  tick();
}

void StagingPorts::tick() {
  for (const bool high : {false, true}) {
    clock_.set(high);
    model_.evaluate();
  }
}

}  // namespace packsim
