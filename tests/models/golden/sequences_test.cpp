// Recurrent layers and rotary embedding, against their definitions.
#include <complex>

#include "tests/models/golden/by_formula.h"

namespace packsim {
namespace {

// ONNX's equations, in double precision.
class RecurrentByFormula : public ByFormula {
 protected:
  using State = std::vector<double>;
  enum class Cell { lstm, gru, gru_linear_before_reset };
  static constexpr Index kTimes = 5;
  static constexpr Index kBatch = 2;
  static constexpr Index kFeatures = 7;
  static constexpr Index kHidden = 6;

  void expect_equations(Cell cell, const std::string& direction, bool first_states) {
    const Index directions = direction == "bidirectional" ? 2 : 1;
    const Index rows = (cell == Cell::lstm ? 4 : 3) * kHidden;
    x_ = drawn({kTimes, kBatch, kFeatures}, 0.01, 5);
    w_ = drawn({directions, rows, kFeatures}, 0.008, -3);
    r_ = drawn({directions, rows, kHidden}, 0.005, 2);
    bias_ = drawn({directions, 2 * rows}, 0.004, 0, Type::int32);
    const Known first_h = drawn({directions, kBatch, kHidden}, 0.006);
    const Known first_c = drawn({directions, kBatch, kHidden}, 0.02, 4);

    std::map<Shape, double> states;
    for_each_place({directions, kBatch}, [&](const Shape& at) {
      const auto [d, b] = std::pair(at[0], at[1]);
      State h(kHidden);
      State c(kHidden);
      for (Index j = 0; first_states && j < kHidden; ++j) {
        h[j] = first_h({d, b, j});
        c[j] = first_c({d, b, j});
      }
      for (Index i = 0; i < kTimes; ++i) {
        const Moment now{d == 1 || direction == "reverse" ? kTimes - 1 - i : i, d, b};
        h = cell == Cell::lstm ? lstm(now, h, c) : gru(now, h, cell != Cell::gru);
        for (Index j = 0; j < kHidden; ++j) states[{now.time, d, b, j}] = h[j];
      }
    });

    std::string inputs = x_.yaml;
    if (first_states) inputs += ", " + first_h.yaml;
    if (first_states && cell == Cell::lstm) inputs += ", " + first_c.yaml;
    constexpr std::array kOps{"lstm", "gru", "gru, linear_before_reset: true"};
    // Beside the output, the state that the engine multiplies is rounded at each time.
    expect_formula(fmt::format("op: {}, hidden: {}, direction: {}, input: [{}], weights: {}, "
                               "recurrent_weights: {}, bias: {}",
                               kOps[static_cast<int>(cell)], kHidden, direction, inputs, w_.yaml,
                               r_.yaml, bias_.yaml),
                   {kTimes, directions, kBatch, kHidden}, 1.5,
                   [&](const Shape& at) { return states.at(at); });
  }

 private:
  struct Moment {
    Index time, direction, sequence;
  };

  static double logistic(double x) { return 1 / (1 + std::exp(-x)); }

  double from_input(const Moment& m, Index gate, Index j) const {
    const Index row = gate * kHidden + j;
    double sum = bias_({m.direction, row});
    for (Index k = 0; k < kFeatures; ++k)
      sum += w_({m.direction, row, k}) * x_({m.time, m.sequence, k});
    return sum;
  }
  double from_state(const Moment& m, Index gate, Index j, const State& h) const {
    const Index row = gate * kHidden + j;
    double sum = bias_({m.direction, r_.shape[1] + row});
    for (Index k = 0; k < kHidden; ++k) sum += r_({m.direction, row, k}) * h[k];
    return sum;
  }
  double from_both(const Moment& m, Index gate, Index j, const State& h) const {
    return from_input(m, gate, j) + from_state(m, gate, j, h);
  }

  State lstm(const Moment& m, const State& h, State& c) const {
    State next(kHidden);
    for (Index j = 0; j < kHidden; ++j) {
      c[j] = logistic(from_both(m, 2, j, h)) * c[j] +
             logistic(from_both(m, 0, j, h)) * std::tanh(from_both(m, 3, j, h));
      next[j] = logistic(from_both(m, 1, j, h)) * std::tanh(c[j]);
    }
    return next;
  }
  State gru(const Moment& m, const State& h, bool linear_before_reset) const {
    const auto reset = [&](Index j) { return logistic(from_both(m, 1, j, h)); };
    State after_reset = h;
    for (Index j = 0; j < kHidden; ++j) after_reset[j] *= reset(j);
    State next(kHidden);
    for (Index j = 0; j < kHidden; ++j) {
      const double recalled = linear_before_reset ? reset(j) * from_state(m, 2, j, h)
                                                  : from_state(m, 2, j, after_reset);
      next[j] = std::lerp(std::tanh(from_input(m, 2, j) + recalled), h[j],
                          logistic(from_both(m, 0, j, h)));
    }
    return next;
  }

  Known x_, w_, r_, bias_;
};

TEST_F(RecurrentByFormula, EachCellFollowsItsEquationsInEachDirection) {
  for (const Cell cell : {Cell::lstm, Cell::gru, Cell::gru_linear_before_reset}) {
    expect_equations(cell, "forward", false);
    expect_equations(cell, "reverse", true);
    expect_equations(cell, "bidirectional", true);
  }
}

TEST_F(ByFormula, RotaryEmbeddingTurnsEachPairByItsTokensPosition) {
  const Known x = drawn({2, 3, 16}, 0.05, 6);
  for (const bool interleaved : {false, true}) {
    for (const bool listed : {false, true}) {
      const Shape positions = listed ? Shape{7, 0, 4000} : Shape{0, 1, 2};
      const auto turned = [&](const Shape& at) {
        const Index within = at[2] % 8;
        const Index pair = interleaved ? within / 2 : within % 4;
        const Index first = at[2] - within + (interleaved ? 2 * pair : pair);
        const double angle = to_real(positions[at[1]]) / std::pow(100, to_real(pair) / 4);
        const std::complex before(x({at[0], at[1], first}),
                                  x({at[0], at[1], first + (interleaved ? 1 : 4)}));
        const std::complex after = before * std::polar(1.0, angle);
        return at[2] == first ? after.real() : after.imag();
      };
      expect_formula(fmt::format("op: rotary, heads: 2, theta: 100, output: {{scale: 0.07}}, "
                                 "interleaved: {}, input: {}, {}",
                                 interleaved, x.yaml, listed ? "positions: [7,0,4000]" : ""),
                     x.shape, kRounded, turned);
    }
  }
}

TEST_F(ByHand, RotaryEmbeddingTakesGivenCosinesAndSines) {
  expect_results(
      "op: rotary, output: {scale: 1}, input: [" + given({1, 4}, {10, 20, 30, 40}) + ", " +
          given({4}, {6, 8, 8, -6}, "scale: 0.1") + "]",
      {{"interleaved: false", {-18, 40, 26, 20}}, {"interleaved: true", {-10, 20, 48, 14}}});
}

}  // namespace
}  // namespace packsim
