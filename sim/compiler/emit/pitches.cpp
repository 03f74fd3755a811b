#include "sim/compiler/emit/pitches.h"

#include "models/tensor/memo.h"
#include "sim/program/schedule.h"
#include "sim/program/winograd.h"

namespace packsim {
namespace {

// Tries a few pitches for each operand in turn, until its phases hide behind its port.
class PitchSearch {
 public:
  PitchSearch(const Config& config, const Product& product, Index stored_channels, bool turned)
      : config_(config),
        product_(product),
        stored_channels_(stored_channels),
        turned_(turned),
        unhindered_(schedule_of(config, product, Conflicts::ignored)) {}

  Pitches best() && {
    choose_sums();
    choose_input();
    if (takes_weights_by_filter(config_)) choose_weights();
    return std::move(chosen_);
  }

 private:
  // Of all passes of one issue or weight beat, if that buffer alone held them up.
  Cycles cycles(Buffer buffer, const Schedule& s) const {
    const Cycles anyway = buffer == Buffer::weight || config_.engine.matrix()
                              ? s.port_time[buffer]
                              : unhindered_.issue_interval;
    return s.reduction_passes * (std::max(s.phases[buffer].count, anyway) +
                                 (buffer == Buffer::weight ? s.group_interval : 0));
  }
  Product laid_out(const Pitches& pitches) const {
    Product p = product_;
    lay_out(config_, pitches, stored_channels_, p);
    return p;
  }
  Cycles cycles(Buffer buffer, const Pitches& pitches) const {
    return cycles(buffer, schedule_of(config_, laid_out(pitches)));
  }
  // Padded taps in the weights would undo a line of narrow taps in the input, so that is checked
  // too.
  void keep_if_better(Buffer buffer, const Pitches& pitches) {
    const Schedule before = schedule_of(config_, laid_out(chosen_));
    const Schedule after = schedule_of(config_, laid_out(pitches));
    if (cycles(buffer, after) < cycles(buffer, before) &&
        cycles(Buffer::input, after) <= cycles(Buffer::input, before))
      chosen_ = pitches;
  }

  void choose_sums() {
    const Bytes word = config_.macros(Buffer::accumulator).word;
    const Bytes dense = 4 * product_.windows.groups * product_.filters;
    Pitches padded = chosen_;
    padded.outputs.sum_row = odd_words(round_up(dense, word), word) / 4;
    keep_if_better(Buffer::accumulator, padded);
  }

  void choose_weights() {
    const Bytes size = product_.weight_size();
    const Index word = config_.macros(Buffer::weight).word / size;
    const Index channels = product_.weight_channels();
    const Index taps = product_.kernel_elements();
    const auto with = [&](Index tap, Index filter) {
      Pitches pitches = chosen_;
      pitches.weights = {tap, filter};
      return pitches;
    };
    if (turned_) chosen_ = with(channels, odd_words(taps * channels, word));
    const Index whole = round_up(channels, word);
    for (const Index tap : {channels, whole, odd_words(whole, word)}) {
      if (!turned_) keep_if_better(Buffer::weight, with(tap, round_up(taps * tap, word)));
      keep_if_better(Buffer::weight, with(tap, odd_words(taps * tap, word)));
    }
    // A pass of nibbles is half as long, and so the lanes may be half as far apart.
    for (Bytes part = word / 2; product_.weight_group != 0 && part > 0; part /= 2)
      keep_if_better(Buffer::weight, with(channels, odd_words(channels, part)));
  }

  // Taps an even number of positions apart cannot all be kept apart by whole words.
  void choose_input() {
    const Windows& w = product_.windows;
    const Bytes word = config_.macros(Buffer::input).word;
    const Bytes odd = odd_words(round_up(stored_channels_, word), word);
    std::vector<std::pair<Bytes, Bytes>> candidates{{odd, word}, {stored_channels_, word}};
    if (stored_channels_ < word) std::swap(candidates[0], candidates[1]);
    for (const Index words : {1, 2, 3, 4, 6}) candidates.emplace_back(odd + words * word, word);
    if (w.columns.dilation % 2 == 0 || w.rows.dilation % 2 == 0) {
      for (Bytes part = word / 2; part > 0; part /= 2) candidates.emplace_back(odd + part, part);
    }
    Cycles fewest = INT64_MAX;
    for (const auto& [position, grain] : candidates) {
      Pitches pitches = chosen_;
      pitches.input = {position, grain};
      if (const Cycles taken = choose_lines(pitches); taken < fewest) {
        fewest = taken;
        chosen_ = pitches;
      }
      if (fewest <= cycles(Buffer::input, unhindered_)) return;
    }
  }

  // Finds the places in a row of macros at which a line may end, and returns their cycles.
  Cycles choose_lines(Pitches& pitches) const {
    constexpr Index kMostPlacesTried = 256;
    if (product_.windows.rows.kernel == 1) {
      pitches.input.grain = 1;
      return cycles(Buffer::input, pitches);
    }
    const Bytes row = config_.macros(Buffer::input).row();
    const Bytes grain = pitches.input.grain;
    const Index places = row / grain;
    Product p = laid_out(pitches);
    // So long that no two lines share a word.
    const Slide& x = p.windows.columns;
    const Index reach = (config_.engine.lane_count() * x.stride + x.kernel * x.dilation) *
                        WinogradForm::kLongestSide;
    const Bytes long_line = round_up(reach * p.windows.pitch, row) + row;
    std::vector<Cycles> taken(places, INT64_MAX);
    for (Index place = 0; place < std::min(places, kMostPlacesTried); ++place) {
      p.windows.line_pitch = long_line + place * grain;
      taken[place] = cycles(Buffer::input, schedule_of(config_, p, Conflicts::of_inputs));
    }
    const Cycles fewest = std::ranges::min(taken);
    std::vector<Bytes>& paddings = pitches.input.paddings;
    paddings.resize(places);
    for (Index i = 2 * places - 1; i >= 0; --i)
      paddings[i % places] = taken[i % places] == fewest ? 0 : paddings[(i + 1) % places] + grain;
    return fewest;
  }

  const Config& config_;
  const Product& product_;
  Index stored_channels_;
  bool turned_;
  Schedule unhindered_;
  Pitches chosen_;
};

// All that the search looks at.
struct PitchQuestion {
  PitchQuestion(const Config& config, const Product& p, Index stored_channels, bool turned)
      : engine{config.engine.rows(),  config.engine.columns(),
               config.engine.taps,    config.engine.lanes,
               config.engine.tile[0], static_cast<Index>(config.engine.flow())},
        ports(config.ports),
        macros(config.macro_counts),
        block{p.windows.groups, p.windows.channels, p.filters,
              stored_channels,  p.winograd_tile,    p.weight_group},
        rows{p.windows.rows.kernel, p.windows.rows.stride, p.windows.rows.dilation},
        columns{p.windows.columns.kernel, p.windows.columns.stride, p.windows.columns.dilation},
        flags{config.engine.matrix(), config.engine.overlap, p.filter_lanes, p.weights_transformed,
              turned} {}

  std::array<Index, 6> engine;
  PerBuffer<Bytes> ports;
  PerBuffer<Index> macros;
  std::array<Index, 6> block;
  std::array<Index, 3> rows;
  std::array<Index, 3> columns;
  std::array<bool, 8> flags;
};

}  // namespace

Bytes Pitches::Input::line(Index columns, Index channels) const {
  const Index grains = ceil_div(columns * (position != 0 ? position : channels), grain);
  // There are a power of two of them.
  return grains * grain + (paddings.empty() ? 0 : paddings[grains & (std::ssize(paddings) - 1)]);
}

Dims Pitches::Input::strides(const Dims& extent) const {
  const Bytes pitch = line(extent[2], extent[3]);
  return {extent[1] * pitch, pitch, position != 0 ? position : extent[3], 1};
}

Product::ByFilter Pitches::Weights::of(Index taps, Index channels, Index filters) const {
  if (tap == 0) return {channels, taps * channels, filters * taps * channels};
  return {tap, filter, filters * filter};
}

Bytes odd_words(Bytes bytes, Bytes word) {
  return bytes < word ? bytes : (ceil_div(bytes, word) | 1) * word;
}

void lay_out(const Config& config, const Pitches& pitches, Index stored_channels,
             Product& product) {
  Windows& w = product.windows;
  w.pitch = pitches.input.position != 0 ? pitches.input.position : stored_channels;
  w.line_pitch = pitches.input.line(w.columns.input, stored_channels);
  if (pitches.outputs.sum_row != 0)
    product.sum_strides = {pitches.outputs.sum_row, product.filters};
  if (takes_weights_by_filter(config))
    product.by_filter =
        pitches.weights.of(product.kernel_elements(), product.weight_channels(), product.filters);
}

// The mapper asks this of every block that it considers, and many layers share theirs.
Pitches pitches_for(const Config& config, const Product& product, Index stored_channels,
                    bool turned) {
  constexpr Index kManyPositions = 63;
  static thread_local Memo<PitchQuestion, Pitches> known(1 << 14);
  if (!config.has_macros()) return {};
  return known.answer({config, product, stored_channels, turned}, [&] {
    Product typical = product;
    typical.windows.images = 1;
    for (Slide* s : {&typical.windows.rows, &typical.windows.columns})
      s->input = s->output = kManyPositions;
    return PitchSearch(config, typical, stored_channels, turned).best();
  });
}

}  // namespace packsim
