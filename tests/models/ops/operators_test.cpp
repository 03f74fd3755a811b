// What holds of every operator, whichever is added.
#include <regex>
#include <set>

#include "models/golden/operations.h"
#include "sim/compiler/lower/lowerings.h"
#include "sim/datapath/kernels.h"
#include "tests/support/random_cases.h"
#include "tests/support/runs.h"

namespace packsim {
namespace {

// A new operator or command gets nothing by default, not even from one that it derives from.
struct NewAdd : Add {};
struct NewPool : MaxPool {};
struct NewRowAction : RowMoments {};
struct WithoutMacs {
  static constexpr std::string_view kName = "new";
  static constexpr Storage kStorage = Storage::maps;
  static Shape shape(const InputShapes& inputs);
  static ScaledOutput scales(ScaleRule& rule);
};

template <class Op>
constexpr bool kIsLowered = requires(Op op, StepContext c) {
  lower(op, c);
};
template <class Op>
constexpr bool kHasWindowTask = requires(Op op, TaskContext c) {
  window_task(op, c);
};
template <class Op>
constexpr bool kHasGoldenVersion = requires(Op op, golden::Call call, Tensor out) {
  golden::compute(op, call, out);
};
template <class Kind>
constexpr bool kHasKernel = requires(Kind action, Buffers buffers) {
  apply(action, buffers);
};

static_assert(StepOperator<Add> && !StepOperator<WithoutMacs>);
static_assert(kIsLowered<Add> && !kIsLowered<NewAdd>);
static_assert(kHasWindowTask<MaxPool> && !kHasWindowTask<NewPool>);
static_assert(kHasGoldenVersion<Add> && !kHasGoldenVersion<NewAdd>);
static_assert(kHasKernel<RowMoments> && !kHasKernel<NewRowAction>);

TEST(Operators, EachOneAndEachOfItsKeysTurnsUpInRandomNetworks) {
  std::set<std::string> seen;
  for (int seed = 0; seed < 1000; ++seed) {
    for (const Node& layer : parse_yaml("[" + RandomCases(seed).network() + "]", "").items) {
      for (const Node& key : layer.items) seen.insert(layer.require("op").scalar + "." + key.key);
    }
  }
  for (const LayerKind& kind : layer_kinds()) {
    for (const std::string_view key : key_names(kind))
      EXPECT_TRUE(seen.contains(fmt::format("{}.{}", name_of(kind), key)))
          << name_of(kind) << "." << key;
  }
}

// The golden model is given the same scales as the hardware, so no other test would see a bad one.
// A network's first layer has generated inputs, whose statistics are what its rule expects.
TEST(Operators, TheScaleThatEachOneChoosesSeldomSaturates) {
  for (int seed = 0; seed < 1500; ++seed) {
    const Node first = parse_yaml("[" + RandomCases(seed).network() + "]", "").items[0];
    if (!has_key(first.require("op").scalar, "output") || first.find("output") != nullptr) continue;
    const Workload workload = layers(to_inline_yaml(first));
    const Config config = pack2304({"dram.model=ideal"});
    const Result result =
        run(Plan(workload, config), {.mode = RunOptions::Mode::no_check, .keep_outputs = true});
    const Tensor& output = result.outputs.at("l0");
    const Quantization& q = result.layers[0].quantization;
    const Step& step = workload.steps.back();
    // The softmax of one element is 1, which is just beyond its range.
    const auto* softmax = std::get_if<Softmax>(&step.op);
    const Shape& shape = output.shape();
    if (shape[resolve_axis(softmax != nullptr ? softmax->axis : -1, shape.size())] == 1) continue;
    // One divisor near 0 saturates all its quotients, so it is the divisors that must be many.
    const Index samples =
        step.is<Div>() ? element_count(workload.input(step, 1).shape) : output.size();
    if (size_of(q.type) > 1 || samples < 200) continue;
    const Index saturated = std::ranges::count_if(elements(output), [&](int value) {
      return value != q.zero_point && (value == lowest(q.type) || value == highest(q.type));
    });
    EXPECT_LE(saturated, output.size() / 20) << to_inline_yaml(first);
  }
}

TEST(Operators, EachOneAndEachOfItsKeysIsInTheManual) {
  const std::string manual = read_text(PACKSIM_SOURCE "/docs/workloads.md");
  for (const LayerKind& kind : layer_kinds()) {
    EXPECT_TRUE(
        std::regex_search(manual, std::regex(fmt::format("\n\\|[^|]* `{}`", name_of(kind)))))
        << "docs/workloads.md has no row for " << name_of(kind);
    for (const std::string_view key : key_names(kind)) {
      EXPECT_TRUE(std::regex_search(manual, std::regex(fmt::format("`{}[`:.]", key))))
          << "docs/workloads.md lacks `" << key << "`, of " << name_of(kind);
    }
  }
}

}  // namespace
}  // namespace packsim
