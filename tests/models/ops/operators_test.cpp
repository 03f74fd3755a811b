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

TEST(Operators, EachOneAndEachOfItsKeysIsInTheManual) {
  const std::string manual = read_text(PACKSIM_SOURCE "/docs/workloads.md");
  for (const LayerKind& kind : layer_kinds()) {
    std::vector<std::string_view> words = key_names(kind);
    words.push_back(name_of(kind));
    for (const std::string_view word : words) {
      EXPECT_TRUE(std::regex_search(manual, std::regex(fmt::format("`{}[`:.]", word))))
          << "docs/workloads.md lacks `" << word << "`, of " << name_of(kind);
    }
  }
}

}  // namespace
}  // namespace packsim
