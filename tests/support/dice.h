// Seeded random workloads and configs. A failing test prints both, ready to paste into a run.
#pragma once

#include <string>
#include <vector>

#include "models/tensor/random.h"
#include "models/tensor/shape.h"

namespace packsim {

class Dice {
 public:
  explicit Dice(std::uint64_t seed) : stream_(RandomStream().branch(seed)) {}

  Index between(Index low, Index high) {
    return low + static_cast<Index>(stream_.word(rolls_++) % (high - low + 1));
  }
  bool chance(int percent) { return between(0, 99) < percent; }
  template <class T>
  T pick(std::initializer_list<T> options) {
    return options.begin()[between(0, std::ssize(options) - 1)];
  }
  double normal();

  // A short network of every kind of layer, as YAML for `layers`.
  std::string network();
  // One convolution that is forced to Winograd, and gives its plain sums.
  std::string winograd_layer();
  // Settings for any kind and geometry of engine.
  std::vector<std::string> geometry();
  // Settings for everything around the engine, with buffers down to the smallest legal ones.
  std::vector<std::string> memory_system(const std::vector<std::string>& geometry);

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
