// The matrix product of two inputs, as NumPy's matmul.
#pragma once

#include "models/ops/common/operator.h"

namespace packsim {

// `batch` products of [m,k] by [k,n]. a_batch and b_batch have batch's rank, and broadcast to it.
struct MatmulShape {
  Shape batch, a_batch, b_batch;
  Index m = 1, k = 1, n = 1;
};
MatmulShape matmul_shape(const Shape& a, const Shape& b);

struct Matmul {
  static constexpr std::string_view kName = "matmul";
  static constexpr int kInputs = 2;
  static constexpr Storage kStorage = Storage::row_major;
  static constexpr bool kTakesInt16First = true;

  static LayerKeys keys(StepSettings& s);
  static Shape shape(const InputShapes& inputs);
  static Work work(const InputShapes& inputs, const Shape& output);
  static ScaledOutput scales(ScaleRule& rule);
  static bool draw(RandomLayer& layer);
};

}  // namespace packsim
