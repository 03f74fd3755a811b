// The records of commands that make each result from a window of elements.
#include "sim/program/vector/vector_records.h"

namespace packsim {
namespace {

// The taps of an output that meet the input.
Range taps_within(const Slide& slide, Index output) {
  const Index first = slide.source(output, 0);
  const Index end =
      std::min(slide.kernel, ceil_div(std::max<Index>(slide.input - first, 0), slide.dilation));
  return Range::between(std::min(ceil_div(std::max<Index>(-first, 0), slide.dilation), end), end);
}

// Neighbouring outputs along one axis whose windows are alike.
struct LikeWindows {
  Range outputs;
  Range taps;
  Index divisor = 1;
};

std::vector<LikeWindows> like_windows(const Slide& slide, const Slide* divisor = nullptr) {
  std::vector<LikeWindows> all;
  for (Index output = 0; output < slide.output; ++output) {
    const LikeWindows own{{output, 1},
                          taps_within(slide, output),
                          divisor != nullptr ? taps_within(*divisor, output).count : 1};
    if (all.empty() || all.back().taps != own.taps || all.back().divisor != own.divisor) {
      all.push_back(own);
    } else {
      ++all.back().outputs.count;
    }
  }
  return all;
}

// A sum over a count, rounded to even. A multiplication finds the nearest half, and the remainder
// then says on which side of that the mean lies, if on either.
void finish_mean(LaneSteps& steps, LaneStep sum, Index count, const Source& input) {
  steps.add(sum.to(LaneRegister::value).to(LaneRegister::partner));
  steps.add(
      LaneStep::value().scaled(Multiplier::of(2 / to_real(count))).to(LaneRegister::argument));
  steps.add(LaneStep::argument(-count).plus_value().joined().within(-1, 1).to(LaneRegister::value));
  steps.store(LaneStep::argument(2).plus_value().scaled({1, 2}).plus(input.zero_point), input.type);
}

LaneSteps pool_steps(const PoolWindows& p, bool has_taps, Index count) {
  const JoiningCode how = p.average ? JoiningCode::sum : JoiningCode::maximum;
  LaneStep partial = LaneStep::element({StreamCode::second, {.type = Type::int32}});
  LaneSteps steps;
  LaneStep state = LaneStep::operand({StreamCode::first, p.input}).folded().joining(how);
  if (!has_taps) {
    state = p.first
                ? LaneStep::zero().plus(p.average ? 0 : lowest(p.input.type) - p.input.zero_point)
                : partial;
  } else if (!p.first) {
    steps.add(partial.to(LaneRegister::partner));
    state.joined(how);
  }

  if (!p.last) {
    steps.store(state, Type::int32);
  } else if (p.rescaling) {
    steps.add(state.to(LaneRegister::value));
    steps.finish(LaneStep::value().scaled(p.rescaling->to_output.divided_by(count)),
                 p.rescaling->finish);
  } else if (p.average) {
    finish_mean(steps, state, count, p.input);
  } else {
    steps.store(state.plus(p.input.zero_point), p.input.type);
  }
  return steps;
}

// The outputs of a resize's row: those before the input's first element, those between its ends,
// and those from its last on.
std::array<Range, 3> sampled_parts(const Sampling& sampling, Range outputs) {
  const auto first_from = [&](std::int64_t place) {
    Index output = outputs.first;
    while (output < outputs.end() && sampling.start + output * sampling.step < place) ++output;
    return output;
  };
  const Index inside = first_from(0);
  const Index beyond = first_from((sampling.input - 1) << Sampling::kBits);
  return {Range::between(outputs.first, inside), Range::between(inside, beyond),
          Range::between(beyond, outputs.end())};
}

// `down` and `across` are the bytes to the second neighbours, or 0 without one.
LaneSteps resampling_steps(const Resample& r, Index row_weight, Bytes down, Bytes across) {
  constexpr Index kWhole = Index{1} << Sampling::kWeightBits;
  const auto corner = [&](Bytes offset, Index gain) {
    return LaneStep::operand({StreamCode::first, r.input, offset}, gain);
  };
  LaneSteps steps;
  if (down == 0 && across == 0) {
    steps.finish(corner(0, kWhole * kWhole).scaled(r.to_output), r.finish);
    return steps;
  }
  // The left blend, and the right one less that.
  steps.add(corner(0, kWhole - row_weight).to(LaneRegister::value));
  steps.add(corner(across, kWhole - row_weight).to(LaneRegister::partner));
  steps.add(corner(down, row_weight).plus_value().to(LaneRegister::value));
  steps.add(corner(down + across, -row_weight)
                .plus_value()
                .times(-1)
                .joined()
                .to(LaneRegister::argument));
  steps.add(LaneStep::value().times(kWhole).to(LaneRegister::value));
  steps.finish(LaneStep::argument().times_fraction().plus_value().scaled(r.to_output), r.finish);
  return steps;
}

}  // namespace

void add_records(const PoolWindows& action, VectorRecords& records) {
  const Windows& w = action.windows;
  const bool divides = action.average && action.last;
  const Bytes result = action.last ? size_of(action.result_type()) : 4;
  const auto step = [&](Bytes input, Index positions) {
    return StreamsFields{.first = input,
                         .second = 4 * positions * w.groups,
                         .result = result * positions * w.groups};
  };

  const std::vector<LikeWindows> across =
      like_windows(w.columns, divides ? &action.divisor[1] : nullptr);
  for (const LikeWindows& y : like_windows(w.rows, divides ? action.divisor.data() : nullptr)) {
    for (const LikeWindows& x : across) {
      const bool has_taps = y.taps.count > 0 && x.taps.count > 0;
      const Bytes pitch = has_taps ? w.pitch : 0;
      const Bytes line = has_taps ? w.line() : 0;
      LineWalk walk(w.groups);
      walk.start = step(w.rows.source(y.outputs.first, y.taps.first) * line +
                            w.columns.source(x.outputs.first, x.taps.first) * pitch,
                        y.outputs.first * w.columns.output + x.outputs.first);
      walk.start.first += records.at(action.input.place);
      walk.start.second = action.first ? 0 : walk.start.second + records.at(action.partial);
      walk.start.result += records.at(action.last ? action.results : action.partial);
      walk.start.columns = w.groups;
      walk.column = {.first = size_of(action.input.type), .second = 4, .result = result};
      walk.loops = {{{x.outputs.count, step(w.columns.stride * pitch, 1)},
                     {y.outputs.count, step(w.rows.stride * line, w.columns.output)},
                     {w.images, step(w.rows.input * line, w.rows.output * w.columns.output)}}};
      for (LineWalk::Loop& loop : walk.loops) loop.stride.second *= action.first ? 0 : 1;
      if (has_taps) {
        const Bytes x_jump = x.taps.count > 1 ? w.columns.dilation * pitch : 0;
        const Bytes y_jump =
            y.taps.count > 1 ? w.rows.dilation * line - (x.taps.count - 1) * x_jump : 0;
        walk.taps = {x.taps.count - 1, y.taps.count - 1, x_jump, y_jump};
      }
      const Index count = divides ? std::max<Index>(y.divisor * x.divisor * action.planes, 1) : 1;
      records.sweep(walk, pool_steps(action, has_taps, count));
    }
  }
}

// A row of results at a time. Within the input, the walk's fraction counts along it.
void add_records(const Resample& action, VectorRecords& records) {
  constexpr std::int64_t kFraction = (std::int64_t{1} << Sampling::kBits) - 1;
  const Sampling& along = action.samplings[1];
  const Index channels = action.to.extent[3];
  const Bytes line = action.from.extent[2] * channels;
  const std::array<Range, 3> parts =
      sampled_parts(along, {action.to.origin[2], action.to.extent[2]});

  Address results = records.at(action.results);
  for (Index y = action.to.origin[1]; y <= action.to.last(1); ++y) {
    const Sampling::Neighbours row = action.samplings[0].at(y);
    for (const Range& part : parts) {
      if (part.count == 0) continue;
      const bool inside = &part == &parts[1];
      LineWalk walk(channels);
      walk.start.first = records.at(action.input.place) +
                         (row.first - action.from.origin[1]) * line +
                         (along.at(part.first).first - action.from.origin[2]) * channels;
      walk.start.result = std::exchange(results, results + part.count * channels);
      walk.column = {.first = 1, .result = 1};
      walk.loops[0] = {
          part.count,
          {.first = inside ? (along.step >> Sampling::kBits) * channels : 0, .result = channels}};
      if (inside)
        walk.fraction = {(along.start + part.first * along.step) & kFraction,
                         along.step & kFraction, channels};
      records.sweep(walk, resampling_steps(action, row.weight, (row.second - row.first) * line,
                                           inside && along.linear ? channels : 0));
    }
  }
}

void add_records(const LocalResponse& action, VectorRecords& records) {
  constexpr Index kOne = 1 << 16;
  const Index first = action.channels.first;
  const Slide neighbours{.input = action.held,
                         .output = action.channels.count,
                         .kernel = action.window.count,
                         .pad_before = -(first + action.window.first)};

  LaneSteps steps;
  steps.add(LaneStep::square({StreamCode::first, action.input}).folded().to(LaneRegister::value));
  steps.add(LaneStep::value().scaled(action.damping.gain()).plus(kOne).to(LaneRegister::argument));
  steps.add(LaneStep::logarithm().plus(-16 * kOne).to(LaneRegister::value));
  steps.add_power(LaneStep::value().scaled(action.damping.beta()));
  steps.finish(LaneStep::operand({StreamCode::second, action.input})
                   .times_value()
                   .scaled(action.damping.to_output()),
               action.finish);

  for (const LikeWindows& like : like_windows(neighbours)) {
    const Address block = records.at(action.input.place);
    LineWalk walk(like.outputs.count);
    walk.start.first = block + neighbours.source(like.outputs.first, like.taps.first);
    walk.start.second = block + first + like.outputs.first;
    walk.start.result = records.at(action.results) + like.outputs.first;
    walk.column = {.first = 1, .second = 1, .result = 1};
    walk.loops[0] = {
        action.positions,
        {.first = action.held, .second = action.held, .result = action.channels.count}};
    walk.taps = {.last_x = like.taps.count - 1, .x_jump = 1};
    records.sweep(walk, steps);
  }
}

}  // namespace packsim
