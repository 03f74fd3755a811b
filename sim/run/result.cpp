#include "sim/run/result.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

namespace packsim {
namespace {

double ratio(Index a, double b) { return b > 0 ? static_cast<double>(a) / b : 0; }

}  // namespace

Figures& Figures::operator+=(const Figures& other) {
  Counters::operator+=(other);
  macs += other.macs;
  padded_macs += other.padded_macs;
  packs += other.packs;
  compulsory_bytes += other.compulsory_bytes;
  peak_activation_bytes = std::max(peak_activation_bytes, other.peak_activation_bytes);
  multiplies += other.multiplies;
  model_cycles += other.model_cycles;
  return *this;
}

double Figures::seconds(const Config& config) const {
  return ratio(cycles, config.clock_mhz * 1e6);
}

double Figures::utilization(const Config& config) const {
  return cycles == 0
             ? 0
             : multiplies / static_cast<double>(config.mac_units()) / static_cast<double>(cycles);
}

Cycles Figures::compute_bound(const Config& config) const {
  return static_cast<Cycles>(std::ceil(multiplies / static_cast<double>(config.mac_units())));
}

Cycles Figures::dram_bound(const Config& config) const {
  return static_cast<Cycles>(
      std::ceil(ratio(compulsory_bytes, config.peak_dram_bytes_per_cycle())));
}

double Figures::dram_bytes_per_cycle() const {
  return ratio(dram.read_bytes + dram.write_bytes, static_cast<double>(cycles));
}

Cause Figures::main_wait() const {
  const auto& all = breakdown.cycles;
  return static_cast<Cause>(std::max_element(all.begin() + 1, all.end()) - all.begin());
}

bool Result::ragged() const {
  return std::any_of(layers.begin(), layers.end(), [](const Entry& layer) { return layer.ragged; });
}

bool Result::extrapolated() const { return std::ranges::any_of(layers, &Entry::extrapolated); }

void Result::add_note(const std::string& note) {
  notes.insert(notes.end() - (extrapolated() && !notes.empty() ? 1 : 0), note);
}

Index Result::tokens() const {
  std::set<const Ragged*> seen{nullptr};
  Index sum = 0;
  for (const Entry& layer : layers) {
    if (seen.insert(layer.sequences.get()).second) sum += layer.sequences->tokens();
  }
  return sum;
}

double Result::frames_per_second() const { return ratio(frames, total.seconds(config)); }

std::string describe_mismatch(const Result& result) {
  std::string text = fmt::format("seed {}, ", result.seed);
  if (const auto& m = result.mismatch) {
    text += fmt::format("layer {}, {}: expected {}, got {} (elements that differ: {})", m->tensor,
                        to_text(m->element), m->expected, m->found, m->differing);
  }
  if (const auto& wrong = result.wrong_command) {
    const WrongValue& value = wrong->value;
    if (result.mismatch) text += "; the first wrong command is in ";
    text += fmt::format("layer {}, {} of {}, byte {} of the {} buffer{}: expected {}, got {}",
                        wrong->layer, value.kind_name(), wrong->name, value.address,
                        value.space_name(), value.meaning.empty() ? "" : " (" + value.meaning + ")",
                        value.expected, value.found);
  }
  return text;
}

std::string describe_failure(const Result& result) {
  return fmt::format("{} differs from the {}: {}", result.config.name,
                     result.mismatch ? "golden model" : "model", describe_mismatch(result));
}

}  // namespace packsim
