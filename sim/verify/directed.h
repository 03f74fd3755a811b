// The layers that chance would seldom give: extreme values, ties, the corners of the walk, the
// windows and sizes of real networks, full banks, and every pair of operands.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "sim/arch/config.h"

namespace packsim {

// Any so many seeds in a row run every directed test.
inline constexpr Index kSeedsInARound = 20;

struct DirectedTest {
  std::string name;
  std::string layers;  // YAML maps, separated by commas

  // Puts a value in the place of a word of those.
  void set(const std::string& word, const std::string& value);
};

// Whether the compiler takes these layers, if only this buffer is as small as the seed made it.
using Fits = std::function<bool(const std::string& layers, Buffer buffer)>;

// The tests of this seed, sized for this engine. The whole core has more, but not the pairs.
std::vector<DirectedTest> directed_tests(const Config& config, std::uint64_t seed, const Fits& fits,
                                         bool on_core = false);

}  // namespace packsim
