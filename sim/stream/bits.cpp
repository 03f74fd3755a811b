#include "sim/stream/bits.h"

#include <algorithm>

namespace packsim {

void Bits::append(std::int64_t value, int width) {
  for (int bit = width - 1; bit >= 0; --bit) bits_.push_back(static_cast<Byte>(value >> bit & 1));
}

std::string Bits::hex() const {
  std::string text;
  for (Index low = round_up(size(), 4) - 4; low >= 0; low -= 4) {
    int digit = 0;
    for (Index i = low; i < std::min(low + 4, size()); ++i)
      digit |= ((*this)[i] ? 1 : 0) << (i - low);
    text += "0123456789abcdef"[digit];
  }
  return text;
}

}  // namespace packsim
