#include "tests/support/function_tables.h"

#include <fmt/format.h>

#include <functional>
#include <stdexcept>

#include "models/tensor/logarithm.h"

namespace packsim {
namespace {

// The last entry first, as the lowest bits come last.
std::string rom(const char* name, const char* comment, int bits, Index entries,
                const std::function<Index(Index)>& entry) {
  const Index in_a_line = 384 / bits;
  std::string text =
      fmt::format("\n// {}\nlocalparam logic [{}*{}-1:0] {} = {{\n", comment, entries, bits, name);
  for (Index first = (entries - 1) / in_a_line * in_a_line; first >= 0; first -= in_a_line) {
    const Index count = std::min(in_a_line, entries - first);
    text += fmt::format("  {}'h", count * bits);
    for (Index i = first + count - 1; i >= first; --i)
      text += fmt::format("{:0{}x}{}", entry(i), bits / 4, i > first ? "_" : "");
    text += first > 0 ? ",\n" : "\n};\n";
  }
  return text;
}

Index weight_and_last_place(Index part) {
  const auto weight = [&](Index place) { return Exponential::weight_at(part * 256 + place); };
  Index last = 0;
  while (last < 255 && weight(last + 1) == weight(0)) ++last;
  for (Index place = last + 1; place < 256; ++place) {
    if (weight(place) != weight(0) - 1)
      throw std::logic_error("a weight changes twice within a 256th of an octave");
  }
  return weight(0) << 8 | last;
}

}  // namespace

std::string function_tables_source() {
  const auto& normal = normal_cdf_table();
  const auto& logarithms = logarithm_table();
  return "// The contents of the lanes' ROMs; a part of engine_pkg. "
         "tests/support/function_tables.cpp writes it.\n" +
         rom("COARSE_POWERS", "2^(-i / 256) in Q30.", 32, 256,
             [](Index i) { return Exponential::power(i << 8); }) +
         rom("FINE_POWERS", "2^(-i / 65536) in Q30.", 32, 256, Exponential::power) +
         rom("NORMAL",
             "The normal distribution function of i / 64 - 8 in Q24, above 20 bits of its rise to "
             "the next.",
             48, 1025,
             [&](Index i) { return Index{normal[i]} << 20 | (normal[i + 1] - normal[i]); }) +
         rom("LOGARITHMS", "log2(1 + i / 256) in Q20, above 16 bits of its rise to the next.", 36,
             256,
             [&](Index i) { return logarithms[i] << 16 | (logarithms[i + 1] - logarithms[i]); }) +
         rom("ATTENTION_WEIGHTS",
             "255 * 2^(-i / 256), rounded, above the last 256th of the way to the next at which it "
             "still holds.",
             16, 9 * 256, weight_and_last_place);
}

}  // namespace packsim
