// Cuts feature maps into blocks, for a step that only streams and so needs no search.
#pragma once

#include <functional>

#include "sim/compiler/emit/step_context.h"

namespace packsim {

class MapBlocks {
 public:
  // `extent` is (image, y, x, channel). The blocks are the largest that stream well and of which
  // `fits` holds, or else single elements.
  MapBlocks(const Config& config, const Dims& extent, const std::function<bool(const Dims&)>& fits);

  Index count() const { return element_count(counts_); }
  Box operator[](Index i) const;

 private:
  Dims extent_;
  Dims block_;
  Shape counts_;
};

}  // namespace packsim
