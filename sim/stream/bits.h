// A command as the bits of a packed struct.
#pragma once

#include <string>
#include <vector>

#include "models/tensor/units.h"

namespace packsim {

class Bits {
 public:
  // Puts a field below those that are there.
  void append(std::int64_t value, int width);
  Index size() const { return std::ssize(bits_); }
  // From the least significant.
  bool operator[](Index i) const { return bits_[size() - 1 - i] != 0; }
  std::string hex() const;

 private:
  std::vector<Byte> bits_;
};

}  // namespace packsim
