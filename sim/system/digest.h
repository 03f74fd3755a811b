// A 64-bit digest of some texts, to name a cached result by all that it depends on.
#pragma once

#include <cstdint>
#include <string_view>

namespace packsim {

class Digest {
 public:
  // Each text seeds the next, so ("ab", "c") differs from ("a", "bc").
  Digest& add(std::string_view text);
  std::uint64_t value() const { return value_; }

 private:
  std::uint64_t value_ = 0;
};

}  // namespace packsim
