// Seeded random layers, as YAML maps with commas between them.
#pragma once

#include <string>

#include "models/tensor/random.h"
#include "models/tensor/shape.h"

namespace packsim {

class LayerDice {
 public:
  explicit LayerDice(std::uint64_t seed) : stream_(RandomStream().branch(seed)) {}

  Index between(Index low, Index high) {
    return low + static_cast<Index>(stream_.word(rolls_++) % (high - low + 1));
  }
  bool chance(int percent) { return between(0, 99) < percent; }
  template <class T>
  T pick(std::initializer_list<T> options) {
    return options.begin()[between(0, std::ssize(options) - 1)];
  }
  double fraction() { return stream_.fraction(rolls_++); }

  // A short network of every kind of layer. The layers are named l0, l1 and so on.
  std::string network();
  // One convolution that is forced to Winograd, and gives its plain sums.
  std::string winograd_layer();

 private:
  std::string tensor(const Shape& shape);
  std::string finish();
  std::string window(const Shape& input, bool pool);
  std::string next_layers(const Shape& input, const std::string& previous, const std::string& name);
  std::string on_maps(const Shape& input, const std::string& previous, const std::string& name);
  std::string ragged_layer();
  std::string techniques(std::initializer_list<const char*> keys);
  std::string vgemm_layer();
  std::string triangular_layer();
  std::string indices_layer();

  RandomStream stream_;
  std::uint64_t rolls_ = 0;
};

}  // namespace packsim
