#include "sim/datapath/product_operands.h"

#include <cstring>
#include <vector>

#include "models/tensor/instructions.h"
#include "sim/datapath/transposition.h"

namespace packsim {
namespace {

// The copies are kept between calls, so that a block costs no allocation.
Byte* room_in(std::vector<Byte>& copy, Bytes bytes) {
  if (std::ssize(copy) < bytes) copy.resize(bytes);
  return copy.data();
}

const Byte* without_gaps_between_lines(const Windows& w, const Byte* input) {
  static thread_local std::vector<Byte> copy;
  const Index lines = w.images * w.rows.input;
  const Bytes line = w.columns.input * w.pitch;
  if (lines <= 1 || line == 0 || line == w.line()) return input;
  Byte* const to = room_in(copy, lines * line);
  for (Index i = 0; i < lines; ++i)
    std::memcpy(to + i * line, input + i * w.line(), line - w.pitch + w.groups * w.channels);
  return to;
}

// From weights with these strides in elements, along (tap, channel, group, filter).
const Byte* dense_by_tap(const Product& p, const Dims& strides, const Byte* weights) {
  static thread_local std::vector<Byte> copy;
  const Windows& w = p.windows;
  const Bytes size = p.weight_size();
  const Dims extent{p.kernel_elements(), p.weight_channels(), w.groups, p.filters};
  View view{.element = size, .extent = extent, .stride = strides};
  for (Index& stride : view.stride) stride *= size;
  Byte* const to = room_in(copy, volume(extent) * size);
  for (const Piece& piece : patterns(view, {.extent = extent}, 0, dense_strides(extent, size)))
    copy_to_near(piece, weights, to);
  return to;
}

// From [packed byte][filter] to int8 [channel][filter].
const Byte* expanded(const Product& p, const Byte* packed) {
  static thread_local std::vector<Byte> copy;
  const Index channels = p.windows.channels;
  const Index filters = p.filters;
  const Index pitch = p.resolved(p.weight_strides).row;
  Byte* const all = room_in(copy, channels * filters);
  for (Index c = 0; c < channels; ++c) {
    const Byte* __restrict nibbles = packed + c / 2 * pitch;
    const Byte* __restrict groups = packed + (nibble_bytes(channels) + c / p.weight_group) * pitch;
    Byte* __restrict to = all + c * filters;
    const int shift = c % 2 == 0 ? 0 : 4;
    // With their sign bits flipped, both are 8 more than they mean.
    for (Index f = 0; f < filters; ++f) {
      to[f] = static_cast<Byte>((((nibbles[f] >> shift & 15) ^ 8) - ((groups[f] & 15) ^ 8)) *
                                ((groups[f] >> 4) + 1));
    }
  }
  return all;
}

}  // namespace

ProductOperands::ProductOperands(const Product& in_buffers, Buffers& buffers)
    : product(in_buffers),
      input(without_gaps_between_lines(product.windows, buffers.at(product.input.place))),
      weights(buffers.at(product.weights.place)),
      sums(buffers.sums(product.sums)) {
  product.windows.line_pitch = 0;
  if (product.zero_points) zero_points = buffers.at({Buffer::weight, *product.zero_points});
  if (const auto& pitch = in_buffers.by_filter) {
    weights = dense_by_tap(product, {pitch->tap, 1, pitch->group, pitch->filter}, weights);
  } else if (product.weight_tap != 0) {
    const auto [channel, group] = product.weight_strides;
    weights = dense_by_tap(product, {product.weight_tap, channel, group, 1}, weights);
  }
  if (product.by_filter || product.weight_tap != 0) product.weight_strides = {};
  product.by_filter.reset();
  product.weight_tap = 0;
  if (product.weight_group == 0) return;
  weights = vectorised<expanded>(product, weights);
  product.weight_group = 0;
  product.weight_strides = {};
}

ProductOperands ProductOperands::plane(bool high) const {
  ProductOperands half = *this;
  half.product = product.plane(high);
  half.input += half.product.input.place.address - product.input.place.address;
  half.sums += (half.product.sums - product.sums) / 4;
  return half;
}

}  // namespace packsim
