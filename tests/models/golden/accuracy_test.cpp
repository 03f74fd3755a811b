// The integer operations against double precision. Each test prints the worst error that it saw.
#include <cmath>

#include <fmt/ranges.h>
#include "models/operand/values.h"
#include "tests/support/folder.h"
#include "tests/support/random_cases.h"
#include "tests/support/runs.h"

namespace packsim {
namespace {

using Reals = std::vector<double>;

Reals reals(const Operand& operand, const Tensor& tensor) {
  Reals all(tensor.size());
  for (Index i = 0; i < tensor.size(); ++i) {
    all[i] = operand.quantization.scale * (tensor.at(i) - operand.quantization.zero_point);
  }
  return all;
}

double rms(const Reals& a, const Reals& b = {}) {
  double sum = 0;
  for (std::size_t i = 0; i < a.size(); ++i) sum += std::pow(a[i] - (b.empty() ? 0 : b[i]), 2);
  return std::sqrt(sum / static_cast<double>(a.size()));
}

void softmax(std::span<double> row) {
  const double top = *std::max_element(row.begin(), row.end());
  double total = 0;
  for (double& x : row) total += x = std::exp(x - top);
  for (double& x : row) x /= total;
}

void normalise(std::span<double> row, double epsilon) {
  double mean = 0;
  double variance = 0;
  for (const double x : row) mean += x / static_cast<double>(row.size());
  for (const double x : row) variance += (x - mean) * (x - mean) / static_cast<double>(row.size());
  for (double& x : row) x = (x - mean) / std::sqrt(variance + epsilon);
}

void divide_by_rms(std::span<double> row, double epsilon) {
  const double root = std::sqrt(std::pow(rms({row.begin(), row.end()}), 2) + epsilon);
  for (double& x : row) x /= root;
}

// A workload in double precision, with the real values of its inputs and weights, and no rounding.
class Reference {
 public:
  explicit Reference(const Workload& workload) : workload_(workload) {
    for (const Step& step : workload.steps)
      if (!step.is<Offsets>()) values_[step.output] = evaluate(step);
  }
  const Reals& output() const { return values_.at(workload_.steps.back().output); }

 private:
  const Reals& of(OperandId id) {
    const Operand& operand = workload_.operands[id];
    if (!values_.contains(id)) values_[id] = reals(operand, *values_of(operand));
    return values_[id];
  }

  Reals evaluate(const Step& step) {
    const Index width = workload_.output(step).shape.back();
    Reals y = of(step.inputs[0]);
    if (step.is<Linear>()) y = linear(y, of(step.weights.value()), width);
    if (const auto* op = std::get_if<Attention>(&step.op))
      y = attention(step, width, width / op->heads);
    for (auto row = y.begin(); row != y.end(); row += width) {
      if (step.is<Softmax>()) softmax({row, row + width});
      if (const auto* op = std::get_if<LayerNorm>(&step.op))
        normalise({row, row + width}, op->epsilon);
      if (const auto* op = std::get_if<RmsNorm>(&step.op))
        divide_by_rms({row, row + width}, op->epsilon);
    }
    for (std::size_t i = 0; i < y.size(); ++i) {
      if (step.is<Add>()) y[i] += of(step.inputs[1])[i];
      if (!step.is<Linear>() && step.weights) y[i] *= of(*step.weights)[i % width];
      if (step.bias) y[i] += of(*step.bias)[i % width];
      if (step.activation == Activation::relu) y[i] = std::max(y[i], 0.0);
      if (step.activation == Activation::gelu) y[i] *= 0.5 * (1 + std::erf(y[i] / std::sqrt(2.0)));
    }
    return y;
  }

  static Reals linear(const Reals& x, const Reals& w, Index features) {
    const Index k = std::ssize(w) / features;
    Reals y(x.size() / k * features);
    for (Index i = 0; i < std::ssize(y); ++i) {
      for (Index j = 0; j < k; ++j) y[i] += x[i / features * k + j] * w[i % features * k + j];
    }
    return y;
  }

  Reals attention(const Step& step, Index hidden, Index size) {
    const Reals& q = of(step.inputs[0]);
    const Reals& k = of(step.inputs[1]);
    const Reals& v = of(step.inputs[2]);
    Reals y(q.size());
    for (Index s = 0; s < step.sequences->sequences(); ++s) {
      const Index first = step.sequences->tokens_before(s) * hidden;
      const Index length = step.sequences->length(s);
      for (Index at = first; at < first + length * hidden; at += size) {
        const auto other = [&](Index i) {
          return first + i / size * hidden + at % hidden + i % size;
        };
        Reals p(length);
        for (Index i = 0; i < length * size; ++i)
          p[i / size] += q[at + i % size] * k[other(i)] / std::sqrt(size);
        softmax(p);
        for (Index i = 0; i < length * size; ++i) y[at + i % size] += p[i / size] * v[other(i)];
      }
    }
    return y;
  }

  const Workload& workload_;
  std::map<OperandId, Reals> values_;
};

Reals simulated(const Workload& workload) {
  const Layer& last = workload.layers.back();
  return reals(workload.output(last), checked(workload, pack2304()).outputs.at(last.name));
}

// In output LSBs, against the reference held to the output's range.
double worst_error(const std::string& layer) {
  const Workload workload = layers(layer);
  const Quantization& q = workload.output(workload.layers[0]).quantization;
  const Reals exact = Reference(workload).output();
  const Reals found = simulated(workload);
  double worst = 0;
  for (std::size_t i = 0; i < exact.size(); ++i) {
    const double lsbs = std::clamp<double>(exact[i] / q.scale, lowest(q.type) - q.zero_point,
                                           highest(q.type) - q.zero_point);
    worst = std::max(worst, std::abs(found[i] / q.scale - lsbs));
  }
  return worst;
}

TEST(Accuracy, SoftmaxGeluAndNormsAreWithinOneLsb) {
  for (const char* op :
       {"softmax", "gelu", "layernorm, bias: true", "layernorm, affine: false, epsilon: 0.1",
        "rmsnorm", "rmsnorm, affine: false, epsilon: 0.1"}) {
    double worst = 0;
    // At the larger scales, softmax's rows are sharply peaked.
    for (const double scale : {0.0001, 0.02, 0.1, 2.0}) {
      for (const int length : {1, 2, 13, 512, 5000}) {
        worst =
            std::max(worst, worst_error(fmt::format(
                                "{{op: {}, input: {{shape: [20, {}], scale: {}, zero_point: 9}}}}",
                                op, length, scale)));
      }
    }
    std::cout << op << ": " << worst << " LSBs\n";
    EXPECT_LE(worst, 1.0) << op;
  }
}

TEST(Accuracy, AttentionIsWithinAFewPercentOfTheReferencesRms) {
  const Folder folder;
  RandomCases random(1);
  for (const int deviation : {1, 2, 3, 4}) {
    for (const Index length : {1, 64, 512}) {
      // Normal values of 32 steps' deviation, scaled so that the scores have theirs.
      std::array<std::string, 3> inputs;
      for (int i = 0; i < 3; ++i) {
        std::vector<int> values(length * 128);
        for (int& value : values)
          value = std::clamp(static_cast<int>(std::lround(32 * random.normal())), -128, 127);
        inputs[i] = fmt::format("{{file: \"{}\", scale: {}}}",
                                folder.save(fmt::format("{}.npy", i), {length, 128}, values),
                                std::sqrt(deviation) / 32);
      }
      const auto attention = [&](double scale) {
        return layers(fmt::format(
            "{{op: attention, heads: 2, lengths: [{}], input: [{}], output: {{scale: {}}}}}",
            length, fmt::join(inputs, ", "), scale));
      };
      const Reals exact = Reference(attention(1)).output();
      const auto [low, high] = std::minmax_element(exact.begin(), exact.end());
      const double error =
          rms(simulated(attention(std::max(-*low, *high) / 127)), exact) / rms(exact);
      std::cout << fmt::format("deviation {}, {} tokens: {:.2f}%\n", deviation, length,
                               100 * error);
      EXPECT_LE(error, deviation == 1 ? 0.025 : 0.06);
    }
  }
}

TEST(Accuracy, AWholeEncoderLayerIsWithin5PercentOfTheReferencesRms) {
  const Workload workload = load_workload("encoder", {"lengths=[1,39,200]", "batch=3"});
  const Reals exact = Reference(workload).output();
  const double error = rms(simulated(workload), exact) / rms(exact);
  std::cout << fmt::format("{:.2f}%\n", 100 * error);
  EXPECT_LE(error, 0.05);
}

}  // namespace
}  // namespace packsim
