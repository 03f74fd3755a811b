#include "sim/report/value_lines.h"

#include <fmt/format.h>

#include <algorithm>

#include "sim/report/text_table.h"

namespace packsim {

std::string describe_saturation(const Result& result) {
  constexpr double kHarmless = 0.03;
  constexpr std::size_t kMostNamed = 3;
  std::vector<const Entry*> worst;
  for (const Entry& layer : result.layers) {
    if (layer.saturated.value_or(0) > kHarmless) worst.push_back(&layer);
  }
  std::ranges::stable_sort(worst, std::greater(), &Entry::saturated);
  std::string text;
  for (const Entry* layer : std::span(worst).first(std::min(worst.size(), kMostNamed))) {
    text += fmt::format("{} {:.1f}% in {}", text.empty() ? "saturated results:" : ",",
                        100 * layer->saturated.value(), layer->name);
  }
  if (worst.size() > kMostNamed)
    text +=
        fmt::format(", and over {:.0f}% in {} more", 100 * kHarmless, worst.size() - kMostNamed);
  return text;
}

void write_notes(std::ostream& out, const std::vector<std::string>& notes) {
  for (const std::string& note : notes) out << "note:   " << printable(note) << '\n';
}

void write_saturation(std::ostream& out, const Result& result) {
  if (const std::string worst = describe_saturation(result); !worst.empty())
    write_notes(out, {worst});
}

void write_fidelity(std::ostream& out, Fidelity fidelity) {
  out << "values: " << explain(fidelity) << '\n';
}

}  // namespace packsim
