#include "sim/program/vector_beats.h"

#include <numeric>

#include "sim/program/macros.h"
#include "sim/program/sections.h"

namespace packsim {
namespace {

// The consecutive bytes that a buffer gives or takes in a cycle.
Bytes stream_width(const Config& config, Buffer buffer) {
  return std::min(config.ports[buffer], longest_stretch(config.macros(buffer)));
}

// One operand of a set of lines.
struct LineOperand {
  Place place;
  Direction direction = Direction::read;
  Bytes element = 1;      // 0 if one byte stands for a whole line
  Bytes line_stride = 0;  // 0 if all lines are the same
  Bytes other_steps = 0;  // the gcd of all else that moves a line's address
  Index visits = 1;       // for each beat of results
};

class LineWalk {
 public:
  // The lanes work on each beat of results `visits` times.
  LineWalk(const Config& config, Index visits)
      : config_(config),
        visits_(visits),
        run_(std::min({config.vector_elements, config.macros(Buffer::input).word,
                       config.macros(Buffer::accumulator).word})) {}

  void add(const LineOperand& operand) { operands_[count_++] = operand; }

  Cycles cycles(Index lines, Index length) const {
    const Index width = config_.vector_elements;
    const Cycles wide = length < width ? 0 : length / width * lines * beat(1, width);
    const Index rest = length % width;
    if (rest == 0) return wide;
    const Cycles narrow = ceil_div(rest, run_) * narrow_strip(lines, std::min(rest, run_));
    return wide + std::min(narrow, lines * beat(1, rest));
  }

 private:
  Cycles narrow_strip(Index lines, Index length) const {
    const Index slots = config_.vector_elements / run_;
    const Index rest = lines % slots;
    return (lines < slots ? 0 : lines / slots * beat(slots, length)) +
           (rest == 0 ? 0 : beat(rest, length));
  }

  // The busiest port's cycles for `length` elements of so many lines.
  Cycles beat(Index lines, Index length) const {
    PerBuffer<Cycles> reads;
    Cycles writes = 0;
    for (const LineOperand& operand : std::span(operands_).first(count_)) {
      Cycles& port = operand.direction == Direction::read ? reads[operand.place.buffer] : writes;
      port += operand.visits * access(operand, operand.line_stride == 0 ? 1 : lines, length);
    }
    return std::max({visits_, writes, std::ranges::max(reads.values)});
  }

  Cycles access(const LineOperand& operand, Index lines, Index length) const {
    const Buffer buffer = operand.place.buffer;
    const MacroSet macros = config_.macros(buffer);
    const Bytes bytes = std::max<Bytes>(length * operand.element, 1);
    const Index most = bytes > macros.word ? 1 : std::min(config_.ports[buffer] / bytes, lines);
    if (most <= 1) return lines * ceil_div(bytes, stream_width(config_, buffer));
    const Bytes strip_steps = std::gcd(run_, config_.vector_elements) * operand.element;
    const Bytes granule = std::gcd(std::gcd(offset_in_bank(config_, operand.place), strip_steps),
                                   std::gcd(operand.line_stride, operand.other_steps));
    return ceil_div(lines, runs_at_once(macros, operand.line_stride, bytes, granule, most));
  }

  const Config& config_;
  Index visits_;
  Index run_;
  std::array<LineOperand, 3> operands_;
  std::size_t count_ = 0;
};

// A line is one output's channels. `lines` outputs lie `outputs_apart` from each other, and their
// windows `input_stride` bytes.
Cycles pool_walk(const Config& config, const PoolWindows& p, Index lines, Index outputs_apart,
                 Bytes input_stride) {
  const Windows& w = p.windows;
  LineWalk walk(config, w.taps());
  const Bytes size = size_of(p.input.type);
  walk.add(
      {p.input.place, Direction::read, size, input_stride, std::gcd(w.pitch, w.line()), w.taps()});
  const auto by_output = [&](Address address, Direction direction, Bytes element) {
    const Bytes line = element * w.groups;
    walk.add({{.address = address}, direction, element, outputs_apart * line, line});
  };
  if (!p.first) by_output(p.partial, Direction::read, 4);
  by_output(p.last ? p.results : p.partial, Direction::write,
            p.last ? size_of(p.result_type()) : 4);
  return w.positions() / lines * walk.cycles(lines, w.groups);
}

// Neighbouring axes of a Combine along which the same operands are broadcast act as one.
struct MergedAxis {
  Index extent = 1;
  std::array<bool, 2> broadcast{};
};

// The fastest of them, and the next.
std::array<MergedAxis, 2> fastest_axes(const Combine& c) {
  std::array<MergedAxis, 2> merged;
  std::size_t at = 0;
  for (int axis = 3; axis >= 0; --axis) {
    if (c.extent[axis] == 1) continue;
    const std::array broadcast{c.extents[0][axis] == 1, c.extents[1][axis] == 1};
    if (merged[at].extent > 1 && merged[at].broadcast != broadcast && ++at == merged.size()) break;
    merged[at] = {merged[at].extent * c.extent[axis], broadcast};
  }
  return merged;
}

}  // namespace

void Streams::add(Load& load, Buffer buffer, Bytes bytes, Index count) const {
  if (bytes == 0) return;
  load.bytes += count * bytes;
  if (config_.has_macros()) load.beats += count * ceil_div(bytes, stream_width(config_, buffer));
}

Cycles Streams::ideal_cycles() const {
  Cycles cycles = ceil_div(writes_.bytes, config_.ports[Buffer::accumulator]);
  for (const Buffer buffer : kBuffers) {
    if (reads_[buffer].bytes > 0)
      cycles = std::max(cycles, ceil_div(reads_[buffer].bytes, config_.ports[buffer]));
  }
  return cycles;
}

Cycles Streams::cycles() const {
  if (!config_.has_macros()) return ideal_cycles();
  Cycles cycles = writes_.beats;
  for (const Load& load : reads_.values) cycles = std::max(cycles, load.beats);
  return cycles;
}

Cycles pool_beats(const Config& config, const PoolWindows& pool) {
  const Windows& w = pool.windows;
  const Cycles across = pool_walk(config, pool, w.columns.output, 1, w.columns.stride * w.pitch);
  if (w.rows.output == 1 || w.groups % config.vector_elements == 0) return across;
  return std::min(
      across, pool_walk(config, pool, w.rows.output, w.columns.output, w.rows.stride * w.line()));
}

Cycles broadcast_beats(const Config& config, const Combine& combine) {
  const auto operands = std::span(combine.extents).first(combine.operand_count());
  if (std::ranges::count(operands, combine.extent) == std::ssize(operands)) return 0;
  const auto [along, down] = fastest_axes(combine);
  LineWalk walk(config, 1);
  for (int side = 0; side < combine.operand_count(); ++side) {
    const Bytes element = size_of(combine.operands[side].type);
    const Bytes line = element * (along.broadcast[side] ? 1 : along.extent);
    walk.add({combine.operands[side].place, Direction::read, along.broadcast[side] ? 0 : element,
              down.broadcast[side] ? 0 : line, line});
  }
  const Bytes result = size_of(combine.finish.type);
  walk.add({{.address = combine.results}, Direction::write, result, result * along.extent});
  return volume(combine.extent) / (along.extent * down.extent) *
         walk.cycles(down.extent, along.extent);
}

}  // namespace packsim
