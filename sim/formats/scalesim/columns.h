// Which column of a topology gives what. Headings that are recognised decide, in any order. Without
// them the order is SCALE-Sim's.
#pragma once

#include <optional>
#include <set>

#include "sim/formats/scalesim/cells.h"
#include "sim/formats/scalesim/sizes.h"

namespace packsim::scalesim {

// What each column gives a layer of one kind; no size is in two.
using Reading = std::vector<Sizes>;

struct Columns {
  std::optional<std::size_t> name;
  // One or both: a table may have columns for each kind of layer.
  std::optional<Reading> convolution;
  std::optional<Reading> product;
  std::set<std::size_t> labels;  // names and indices
  std::set<std::size_t> sparsity;
  std::vector<std::string> notes;
};

// `above` has the lines before the first layer's. Refuses a header that has no reading, or several.
Columns columns_of(std::span<const Line> above, const Row& first);

// Whether a row without sizes is a header, and no mere title.
bool looks_like_header(const Row& row);

}  // namespace packsim::scalesim
