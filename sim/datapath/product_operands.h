// A product's operands as the kernels take them: lines of input that follow each other, and weights
// that lie [kernel y][kernel x][channel][group][filter]. Those that lie otherwise are copied,
// and int4 weights expanded.
#pragma once

#include "sim/datapath/buffers.h"

namespace packsim {

// Use one of these at a time.
struct ProductOperands {
  ProductOperands(const Product& in_buffers, Buffers& buffers);
  // Of an int16 input.
  ProductOperands plane(bool high) const;

  Product product;  // describes the operands below; its places mean nothing
  const Byte* input;
  const Byte* weights;
  const Byte* zero_points = nullptr;
  std::int32_t* sums;
};

}  // namespace packsim
