// What trmm, tradd and trmul share. On the last two axes, entries outside a triangle count as 0.
#pragma once

#include "models/ops/common/operator.h"
#include "models/tensor/triangle.h"

namespace packsim {

// NumPy's k.
inline LayerKey offset_key(Index& offset) {
  return {"offset", key::Whole{&offset, INT64_MIN, INT64_MAX}};
}

struct Triangular {
  Diagonal diagonal;

  // Throws a KeyError unless the shape has two axes or more.
  Triangle triangle_of(const Shape& shape) const;

 protected:
  LayerKeys triangular_keys(StepSettings& s);
  // Draws the offset, and returns the shape of a first input.
  Shape draw_matrices(RandomChoices& random);
};

// On two inputs of one shape, both of which are masked.
struct TriangularElementwise : Triangular {
  static constexpr int kInputs = 2;
  static constexpr Storage kStorage = Storage::row_major;

  LayerKeys keys(StepSettings& s) { return triangular_keys(s); }
  Shape shape(const InputShapes& inputs) const;
  Work work(const InputShapes& inputs, const Shape& output) const;
  bool draw(RandomLayer& layer);

 protected:
  // Throws a KeyError if a wider output is asked for.
  static ScaleRule& with_8_bits(ScaleRule& rule);
};

}  // namespace packsim
