#include "models/golden/dot.h"

#include "models/tensor/instructions.h"

namespace packsim::golden {
namespace {

template <class Stored, class Element>
void subtract(const Byte* values, Index count, std::int32_t zero_point, Element* differences) {
  for (Index i = 0; i < count; ++i)
    differences[i] = static_cast<Element>(read_as<Stored>(values, i) - zero_point);
}

std::uint32_t narrow_dot(const std::int16_t* a, const std::int16_t* b, Index count) {
  std::int32_t sum = 0;  // this file is built with -fwrapv
  for (Index i = 0; i < count; ++i) sum += a[i] * b[i];
  return sum;
}

// A product has at most 25 bits, so 64 of them add up in 32, which is much quicker than in 64.
std::int64_t wide_dot(const std::int32_t* a, const std::int16_t* b, Index count) {
  constexpr Index kRun = 64;
  std::int64_t sum = 0;
  Index at = 0;
  for (; at + kRun <= count; at += kRun) {
    std::int32_t part = 0;
    for (Index i = 0; i < kRun; ++i) part += a[at + i] * b[at + i];
    sum += part;
  }
  for (; at < count; ++at) sum += std::int64_t{a[at]} * b[at];
  return sum;
}

constexpr Index kSide = 4;

// Sixteen dots in one loop, which reads each element once for four of them.
void square_of_dots(const std::int16_t* a, const std::int16_t* b, Index length, std::uint32_t* sums,
                    Index pitch) {
  std::array<std::array<std::int32_t, kSide>, kSide> square{};
  for (Index k = 0; k < length; ++k) {
    for (Index i = 0; i < kSide; ++i) {
      for (Index j = 0; j < kSide; ++j) square[i][j] += a[i * length + k] * b[j * length + k];
    }
  }
  for (Index i = 0; i < kSide; ++i) std::ranges::copy(square[i], sums + i * pitch);
}

void narrow_dots(Rows<std::int16_t> a, Rows<std::int16_t> b, Index length, std::uint32_t* sums) {
  const Index whole_a = a.count / kSide * kSide;
  const Index whole_b = b.count / kSide * kSide;
  for (Index j = 0; j < whole_b; j += kSide) {
    for (Index i = 0; i < whole_a; i += kSide) {
      square_of_dots(a.first + i * length, b.first + j * length, length, sums + i * b.count + j,
                     b.count);
    }
  }
  for (Index j = 0; j < b.count; ++j) {
    for (Index i = j < whole_b ? whole_a : 0; i < a.count; ++i)
      sums[i * b.count + j] = narrow_dot(a.first + i * length, b.first + j * length, length);
  }
}

}  // namespace

template <class Elements>
Elements centred(const Argument& x) {
  using Element = typename Elements::value_type;
  Elements copy(x.values.size());
  const std::int32_t zero_point = x.operand.quantization.zero_point;
  if (x.values.type() == Type::int8) {
    subtract<std::int8_t>(x.values.data(), x.values.size(), zero_point, copy.data());
  } else if (x.values.type() == Type::uint8) {
    subtract<std::uint8_t>(x.values.data(), x.values.size(), zero_point, copy.data());
  } else {
    for (Index i = 0; i < x.values.size(); ++i) copy[i] = static_cast<Element>(x[i]);
  }
  return copy;
}
template Centred centred(const Argument& x);
template WideCentred centred(const Argument& x);

std::uint32_t dot(const std::int16_t* a, const std::int16_t* b, Index count) {
  return vectorised<narrow_dot>(a, b, count);
}

std::int64_t dot(const std::int32_t* a, const std::int16_t* b, Index count) {
  return vectorised<wide_dot>(a, b, count);
}

std::vector<std::uint32_t> dots(Rows<std::int16_t> a, Rows<std::int16_t> b, Index length) {
  std::vector<std::uint32_t> sums(a.count * b.count);
  vectorised<narrow_dots>(a, b, length, sums.data());
  return sums;
}

std::vector<std::int64_t> dots(Rows<std::int32_t> a, Rows<std::int16_t> b, Index length) {
  std::vector<std::int64_t> sums(a.count * b.count);
  for (Index j = 0; j < b.count; ++j) {
    for (Index i = 0; i < a.count; ++i)
      sums[i * b.count + j] = dot(a.first + i * length, b.first + j * length, length);
  }
  return sums;
}

}  // namespace packsim::golden
