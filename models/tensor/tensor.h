// A dense tensor of stored values on the host, in its logical (row-major) layout.
#pragma once

#include <utility>
#include <vector>

#include "models/tensor/shape.h"
#include "models/tensor/type.h"

namespace packsim {

class Tensor {
 public:
  Tensor() = default;
  Tensor(Shape shape, Type type)
      : shape_(std::move(shape)),
        type_(type),
        size_(element_count(shape_)),
        bytes_(size_ * size_of(type)) {}

  const Shape& shape() const { return shape_; }
  Type type() const { return type_; }
  Index size() const { return size_; }
  Bytes byte_count() const { return static_cast<Bytes>(bytes_.size()); }
  Byte* data() { return bytes_.data(); }
  const Byte* data() const { return bytes_.data(); }

  // Also of int64, which holds only indices along one axis.
  std::int32_t at(Index i) const {
    return static_cast<std::int32_t>(read_integer(type_, data(), i));
  }
  void set(Index i, std::int32_t value) { write_integer(type_, data(), i, value); }

  bool operator==(const Tensor&) const = default;

 private:
  Shape shape_;
  Type type_ = Type::int8;
  Index size_ = 0;
  std::vector<Byte> bytes_;
};

}  // namespace packsim
