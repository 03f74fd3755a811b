#include "sim/run/checker.h"

#include "models/golden/golden.h"
#include "models/tensor/interruption.h"

namespace packsim {
namespace {

// A step with fewer bytes is checked in less time than a thread takes to start.
constexpr Bytes kWorthAThread = 32 * kKiB;

std::optional<Mismatch> compare(const Workload& workload, const Step& step,
                                const Checker::Values& values, const std::atomic<bool>& abandoned) {
  const Interruptible interruptible([&] {
    if (abandoned) throw std::runtime_error("nobody waits for this check");
  });
  const Tensor& output = *values.at(step.output);
  const Tensor expected = golden::evaluate(
      workload, step, [&](OperandId id) -> const Tensor& { return *values.at(id); });
  if (expected == output) return std::nullopt;
  Mismatch mismatch{.tensor = workload.output(step).name};
  for (Index i = 0; i < output.size(); ++i) {
    const std::int64_t wanted = read_integer(output.type(), expected.data(), i);
    const std::int64_t found = read_integer(output.type(), output.data(), i);
    if (wanted == found || mismatch.differing++ > 0) continue;
    mismatch.element = coordinates(output.shape(), i);
    mismatch.expected = wanted;
    mismatch.found = found;
  }
  return mismatch;
}

}  // namespace

void Checker::check(const Step& step, const Values& values) {
  Values own;
  Bytes bytes = 0;
  for (const OperandId id : step.touched()) bytes += (own[id] = values.at(id))->byte_count();
  static const std::size_t kMostSteps =
      2 * std::size_t{std::max(std::thread::hardware_concurrency(), 1U)};
  while (!pending_.empty() &&
         (pending_.size() >= kMostSteps || pending_bytes_ + bytes > kMostBytes))
    finish_oldest();
  if (mismatch_) return;
  // Given both, it falls back on this thread if no other can be had. It then takes its arguments
  // a second time, so they are not moved.
  const std::launch where =
      bytes < kWorthAThread ? std::launch::deferred : std::launch::async | std::launch::deferred;
  pending_.push_back({std::async(where, compare, std::cref(workload_), std::cref(step), own,
                                 std::cref(abandoned_)),
                      bytes});
  pending_bytes_ += bytes;
  if (bytes > kMostBytes) finish_oldest();
}

const std::optional<Mismatch>& Checker::mismatch() {
  while (!pending_.empty()) finish_oldest();
  return mismatch_;
}

void Checker::finish_oldest() {
  while (pending_.front().mismatch.wait_for(kBetweenInterruptions) == std::future_status::timeout)
    interruption_point();
  std::optional<Mismatch> found = pending_.front().mismatch.get();
  if (!mismatch_) mismatch_ = std::move(found);
  pending_bytes_ -= pending_.front().bytes;
  pending_.pop_front();
}

}  // namespace packsim
