// The fixture for comparing a layer with its definition in double precision.
#pragma once

#include <cmath>

#include "tests/models/golden/by_hand.h"
#include "tests/support/random_cases.h"

namespace packsim {

class ByFormula : public ByHand {
 protected:
  // The real value at these coordinates.
  using Formula = std::function<double(const Shape& at)>;

  // A tensor's YAML, and its real values.
  struct Known {
    std::string yaml;
    Shape shape;
    std::vector<double> values;

    bool holds(const Shape& at) const {
      return std::ranges::equal(at, shape, [](Index i, Index size) { return i >= 0 && i < size; });
    }
    // 0 outside.
    double operator()(const Shape& at) const {
      if (!holds(at)) return 0;
      Index place = 0;
      for (std::size_t axis = 0; axis < at.size(); ++axis) place = place * shape[axis] + at[axis];
      return values[place];
    }
  };

  Known known(const Shape& shape, const Values& stored, double scale, int zero_point = 0,
              Type type = Type::int8) {
    const std::string keys = fmt::format("scale: {}, zero_point: {}", scale, zero_point);
    Known tensor{given(shape, stored, keys, type), shape, {}};
    for (const int value : stored) tensor.values.push_back(scale * (value - zero_point));
    return tensor;
  }
  Known drawn(const Shape& shape, double scale, int zero_point = 0, Type type = Type::int8) {
    Values stored(element_count(shape));
    for (int& value : stored) value = static_cast<int>(random_.between(-128, 127));
    return known(shape, stored, scale, zero_point, type);
  }

  static void for_each_place(const Shape& shape, const std::function<void(const Shape&)>& visit) {
    for (Index i = 0; i < element_count(shape); ++i) visit(coordinates(shape, i));
  }

  // The tolerance of a result that is rounded once, in LSBs.
  static constexpr double kRounded = 0.51;

  // The layer's output has this shape, and is within so many LSBs of the saturated formula.
  static void expect_formula(const std::string& layer, const Shape& shape, double lsbs,
                             const Formula& formula) {
    SCOPED_TRACE(layer);
    const Result run = checked(layers("{name: y, " + layer + "}"), tiny());
    const Tensor& y = run.outputs.at("y");
    const Quantization& q = run.layers.back().quantization;
    ASSERT_EQ(y.shape(), shape);
    double worst = 0;
    Index telling = 0;
    for (Index i = 0; i < y.size(); ++i) {
      const double exact = formula(coordinates(shape, i)) / q.scale + q.zero_point;
      ASSERT_TRUE(std::isfinite(exact));
      const double stored = std::clamp<double>(exact, lowest(q.type), highest(q.type));
      worst = std::max(worst, std::abs(y.at(i) - stored));
      if (stored == exact && std::abs(exact - q.zero_point) > 2 * lsbs) ++telling;
    }
    EXPECT_LE(worst, lsbs);
    EXPECT_GT(telling, y.size() / 4) << "too many results saturate or vanish to tell much";
  }

 private:
  RandomCases random_{1};
};

}  // namespace packsim
