#include "sim/compiler/graph/shared_placement.h"

#include <algorithm>
#include <numeric>
#include <set>

namespace packsim {
namespace {

constexpr Bytes kSharedAlignment = 64;
constexpr Bytes kSmallestPrefetch = 32 * kKiB;

struct Applicant {
  SharedPlacement::Tenant tenant;
  std::size_t first_user = 0;
};

// The owners of the tensors that the user or the host must find in DRAM, or puts there. Among those
// are padded batches: only their tokens are stored, between zeros that the host has written.
std::set<OperandId> bound_to_dram(const Graph& graph) {
  const Workload& workload = graph.workload;
  std::vector<int> by_steps(workload.operands.size());
  for (const Step& step : workload.steps) {
    for (const OperandId id : step.inputs) ++by_steps[id];
  }
  std::set<OperandId> bound;
  for (std::size_t i = 0; i < graph.stages.size(); ++i) {
    for (const OperandId id : workload.steps[i].touched()) {
      const bool output = graph.readers[id] == 0 || graph.readers[id] > by_steps[id];
      if (graph.stages[i].on_host || output || !workload.operands[id].computed())
        bound.insert(graph.layout[id].owner);
    }
    if (workload.steps[i].is<PadTokens>())
      bound.insert(graph.layout[workload.steps[i].output].owner);
  }
  return bound;
}

// The constants of a product that are worth a prefetch, and their bytes.
std::vector<std::pair<View, Bytes>> constants_of(const Step& step, const WindowTask& task) {
  std::vector<std::pair<View, Bytes>> all;
  const auto add = [&](const View& view) {
    all.emplace_back(view, volume(view.extent) * view.element);
  };
  if (task.shape.multipliers) add(task.multipliers);
  if (task.shape.bias) add(task.bias);
  if (step.weights) add(fetched_weights(task));
  return all;
}

// In the order of their first stages, and there the results first. A port that is slower than DRAM
// would only hinder. A constant passes it twice, so for those it must be twice as fast.
std::vector<Applicant> applicants_of(const Graph& graph) {
  const Workload& workload = graph.workload;
  const Config& config = graph.config;
  const double wanted =
      std::min(config.peak_dram_bytes_per_cycle(), to_real(config.engines * config.turn_rate()));
  const double port = to_real(config.shared_buffer.bytes_per_cycle);
  std::set<OperandId> left_out = bound_to_dram(graph);
  std::map<Address, Applicant> all;
  for (std::size_t i = 0; i < graph.stages.size(); ++i) {
    const Step& step = workload.steps[i];
    const std::optional<WindowTask>& task = graph.stages[i].task;
    const Range together = run_together(graph.stages, i);
    const auto apply = [&](const View& view, Bytes bytes, bool constant) {
      const SharedPlacement::Tenant fresh{view.tensor, {view.base, bytes}, 0, together, constant};
      Range& stages = all.try_emplace(view.base, Applicant{fresh, i}).first->second.tenant.stages;
      stages = Range::between(stages.first, together.end());
    };

    std::vector<OperandId> touched = step.touched();
    if (task && task->join) touched.push_back(task->join->whole.tensor);
    const bool kept = task && !task->shape.result_to_dram && !task->shape.residual;
    const bool kept_sum = graph.stages[i].fused && graph.stages[i - 1].task &&
                          !graph.stages[i - 1].task->shape.result_to_dram;
    if (!graph.stages[i].output_stored || kept || kept_sum) left_out.insert(step.output);
    for (const OperandId id : touched) {
      const OperandId owner = graph.layout[id].owner;
      if (port >= wanted && !left_out.contains(owner))
        apply(graph.layout[owner].stored, workload.operands[owner].bytes(), false);
    }
    if (!task || port < 2 * wanted || graph.shared_use == SharedUse::results) continue;
    for (const auto& [view, bytes] : constants_of(step, *task)) apply(view, bytes, true);
  }

  std::vector<Applicant> order;
  for (auto& [address, applicant] : all) {
    if (applicant.tenant.in_dram.count > 0) order.push_back(std::move(applicant));
  }
  std::ranges::stable_sort(order, {}, [](const Applicant& a) {
    return std::tuple(a.tenant.stages.first, a.tenant.constant, a.first_user,
                      a.tenant.in_dram.count);
  });
  return order;
}

}  // namespace

// For each stretch of the buffer, the tenant that has it last so far.
class SharedPlacement::Room {
 public:
  Room(Bytes size, const std::vector<Tenant>& tenants)
      : size_(size), tenants_(tenants), stretches_{{0, kNobody}, {size, kNobody}} {}

  // Of the places that are free by the tenant's first stage: for a result the lowest, and for a
  // constant the one whose bytes have been free for longest.
  std::optional<Address> find(const Tenant& tenant) const {
    const Bytes bytes = tenant.in_dram.count;
    std::optional<Address> best;
    double earliest = 0;
    for (auto from = stretches_.begin(); from->first + bytes <= size_ && from->first < size_;
         ++from) {
      double mean = 0;
      bool free = true;
      for (auto at = from; free && at->first < from->first + bytes; ++at) {
        const Address end = std::min(std::next(at)->first, from->first + bytes);
        mean += to_real(free_from(at->second)) * to_real(end - at->first);
        free = free_from(at->second) <= tenant.stages.first;
      }
      if (!free || (best && mean >= earliest)) continue;
      best = from->first;
      earliest = mean;
      if (!tenant.constant || mean == 0) break;
    }
    return best;
  }

  std::vector<std::size_t> last_tenants(Range bytes) const {
    std::vector<std::size_t> all;
    for (auto at = std::prev(stretches_.upper_bound(bytes.first)); at->first < bytes.end(); ++at) {
      if (at->second != kNobody) all.push_back(at->second);
    }
    return all;
  }

  void give(Range bytes, std::size_t tenant) {
    const Address end = std::min(round_up(bytes.end(), kSharedAlignment), size_);
    stretches_.emplace(end, std::prev(stretches_.upper_bound(end))->second);
    stretches_.erase(stretches_.upper_bound(bytes.first), stretches_.find(end));
    stretches_[bytes.first] = tenant;
  }

  Index free_from(std::size_t tenant) const {
    return tenant == kNobody ? 0 : tenants_[tenant].stages.end();
  }

 private:
  static constexpr std::size_t kNobody = SIZE_MAX;

  Bytes size_;
  const std::vector<Tenant>& tenants_;
  std::map<Address, std::size_t> stretches_;  // each reaches to the next
};

SharedPlacement::SharedPlacement(const Graph& graph) {
  const Bytes size = graph.config.shared_buffer.bytes();
  if (size == 0 || graph.shared_use == SharedUse::nothing) return;
  // Half of the queue can then fill the buffer.
  const Bytes part = std::max(kSmallestPrefetch, size / (kPrefetchWindow / 2));
  Room room(size, tenants_);
  for (auto& [tenant, first_user] : applicants_of(graph)) {
    const std::optional<Address> address = room.find(tenant);
    if (!address) continue;
    tenant.address = *address;
    const Bytes bytes = tenant.in_dram.count;
    if (!tenant.constant) tenant.predecessors = room.last_tenants({*address, bytes});
    tenant.prefetches = {std::ssize(prefetches_), tenant.constant ? ceil_div(bytes, part) : 0};
    for (Index i = 0; i < tenant.prefetches.count; ++i) {
      Prefetch prefetch{tenants_.size(), block_of(i, part, bytes), 0, first_user};
      prefetch.predecessors =
          room.last_tenants({*address + prefetch.bytes.first, prefetch.bytes.count});
      Index from = prefetches_.empty() ? 0 : static_cast<Index>(prefetches_.back().from_stage);
      for (const std::size_t other : prefetch.predecessors)
        from = std::max(from, room.free_from(other));
      // A full queue would hold up the commands behind it.
      if (const Index earlier = std::ssize(prefetches_) - kPrefetchWindow; earlier >= 0)
        from = std::max(from, static_cast<Index>(prefetches_[earlier].for_stage));
      prefetch.from_stage = std::min(from, tenant.stages.first);
      prefetches_.push_back(std::move(prefetch));
    }
    room.give({*address, bytes}, tenants_.size());
    by_address_[tenant.in_dram.first] = tenants_.size();
    tenants_.push_back(std::move(tenant));
  }
}

std::optional<std::size_t> SharedPlacement::tenant_of(const View& view) const {
  const auto after = by_address_.upper_bound(view.base);
  if (after == by_address_.begin()) return std::nullopt;
  const std::size_t tenant = std::prev(after)->second;
  return tenants_[tenant].in_dram.holds(view.base) ? std::optional(tenant) : std::nullopt;
}

bool SharedPlacement::holds_result(const View& view) const {
  const std::optional<std::size_t> tenant = tenant_of(view);
  return tenant && !tenants_[*tenant].constant;
}

std::vector<Bytes> SharedPlacement::bytes_held(std::size_t stages) const {
  std::vector<Bytes> change(stages + 1);
  for (const Tenant& tenant : tenants_) {
    if (!tenant.constant) change[tenant.stages.first] += tenant.in_dram.count;
    change[tenant.stages.end()] -= tenant.in_dram.count;
  }
  for (const Prefetch& prefetch : prefetches_) change[prefetch.from_stage] += prefetch.bytes.count;
  change.pop_back();
  std::partial_sum(change.begin(), change.end(), change.begin());
  return change;
}

void mark_shared_operands(const Graph& graph, const SharedPlacement& placement) {
  for (Stage& stage : graph.stages) {
    if (!stage.task) continue;
    WindowTask& task = *stage.task;
    task.shape.shared = {.input = placement.holds(task.input),
                         .weights = !task.shape.pool && placement.holds(task.weights),
                         .residual = task.shape.residual && placement.holds(task.residual),
                         .output = placement.holds(task.join ? task.join->whole : task.output)};
  }
}

}  // namespace packsim
