#include "models/tensor/shape.h"

namespace packsim {

Index element_count(const Shape& shape) {
  Index count = 1;
  for (const Index extent : shape) count *= extent;
  return count;
}

Shape row_major_strides(const Shape& shape) {
  Shape strides(shape.size(), 1);
  for (std::size_t axis = shape.size(); axis > 1; --axis) {
    strides[axis - 2] = strides[axis - 1] * shape[axis - 1];
  }
  return strides;
}

Shape coordinates(const Shape& shape, Index index) {
  Shape at(shape.size());
  for (std::size_t axis = shape.size(); axis-- > 0;) {
    at[axis] = index % shape[axis];
    index /= shape[axis];
  }
  return at;
}

Shape with_rank(const Shape& shape, std::size_t rank) {
  Shape longer(rank > shape.size() ? rank - shape.size() : 0, 1);
  longer.insert(longer.end(), shape.begin(), shape.end());
  return longer;
}

std::string to_text(const Shape& shape) {
  std::string text = "[";
  for (const Index extent : shape) {
    if (text.size() > 1) text += ',';
    text += std::to_string(extent);
  }
  return text + "]";
}

}  // namespace packsim
