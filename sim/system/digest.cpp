#include "sim/system/digest.h"

// From its header alone, so that neither the program nor a user's platform links one more library.
#define XXH_INLINE_ALL
#include <xxhash.h>

namespace packsim {

Digest& Digest::add(std::string_view text) {
  value_ = XXH3_64bits_withSeed(text.data(), text.size(), value_);
  return *this;
}

}  // namespace packsim
