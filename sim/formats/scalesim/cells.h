// The lines of a topology, as cells that know their place.
#pragma once

#include "sim/document/node.h"

namespace packsim::scalesim {

// Without the empty cells at its end.
using Row = std::vector<Node>;

struct Line {
  Row cells;              // up to a comment
  Row all_cells;          // with "#" as any other character, which in a heading it may be
  bool indented = false;  // by tabs, which make no cells
};

std::vector<Line> lines_of(const std::string& text, const std::filesystem::path& path);

bool is_number(const Node& cell);
// As a layer's row has, and neither a header nor a title.
bool has_sizes(const Row& row);

}  // namespace packsim::scalesim
