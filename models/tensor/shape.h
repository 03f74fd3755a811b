// Row-major shapes, outermost axis first.
#pragma once

#include <string>
#include <vector>

#include "models/tensor/units.h"

namespace packsim {

using Shape = std::vector<Index>;

Index element_count(const Shape& shape);
Shape row_major_strides(const Shape& shape);
// The coordinates of the element at a row-major index.
Shape coordinates(const Shape& shape, Index index);
// `shape` with ones in front, up to `rank` axes.
Shape with_rank(const Shape& shape, std::size_t rank);
// As "[1,3,224,224]".
std::string to_text(const Shape& shape);

}  // namespace packsim
