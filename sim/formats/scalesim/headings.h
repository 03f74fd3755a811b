// What one heading of a topology may mean, by its words alone.
#pragma once

#include <string>
#include <vector>

#include "sim/formats/scalesim/sizes.h"

namespace packsim::scalesim {

struct Heading {
  enum class Kind {
    empty,
    unknown,
    unclear,  // it speaks of strides, padding, dilation, groups or a batch, but not in a known way
    name,
    index,
    sparsity,
    spare,  // no layer depends on it: MACs, say, or the output's height
    sizes,
  };
  Kind kind = Kind::empty;
  // Each is all that its column would give. "K" has three: filters, a kernel, and a product's K.
  std::vector<Sizes> readings;

  bool recognised() const {
    return kind != Kind::empty && kind != Kind::unknown && kind != Kind::unclear;
  }
  // What any reading gives.
  Sizes reach() const;
};

Heading heading_of(const std::string& text);

}  // namespace packsim::scalesim
