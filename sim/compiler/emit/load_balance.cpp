#include "sim/compiler/emit/load_balance.h"

#include <algorithm>
#include <limits>
#include <numeric>

namespace packsim {
namespace {

std::size_t least(const std::vector<double>& work) {
  return std::min_element(work.begin(), work.end()) - work.begin();
}

}  // namespace

TasksByEngine share_out(const std::vector<TaskSize>& tasks, Index engines, bool balance) {
  std::vector<std::size_t> order(tasks.size());
  std::iota(order.begin(), order.end(), 0);
  if (balance) {
    std::stable_sort(order.begin(), order.end(),
                     [&](std::size_t a, std::size_t b) { return tasks[a].work > tasks[b].work; });
  }
  TasksByEngine shares(engines);
  std::vector<double> work(engines);
  for (const std::size_t task : order) {
    const std::size_t engine = balance ? least(work) : tasks[task].member % engines;
    shares[engine].push_back(task);
    work[engine] += tasks[task].work;
  }
  return shares;
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): a coroutine outlives its arguments
Lowering interleave(Index engines, EngineLowering lower) {
  std::vector<double> done(engines);
  std::vector<Lowering> lowerings(engines);
  for (int engine = 0; engine < engines; ++engine) lowerings[engine] = lower(engine, done[engine]);
  for (Index running = engines; running > 0;) {
    const std::size_t engine = least(done);
    if (!lowerings[engine].resume()) {
      done[engine] = std::numeric_limits<double>::infinity();
      --running;
    }
    co_yield Pause{};
  }
}

}  // namespace packsim
