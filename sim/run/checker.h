// Holds steps against the golden model, on the host's other cores while the simulation goes on.
#pragma once

#include <atomic>
#include <deque>
#include <future>
#include <map>

#include "sim/run/result.h"

namespace packsim {

class Checker {
 public:
  using Values = std::map<OperandId, std::shared_ptr<const Tensor>>;

  // The operands of the steps that are being checked stay within this. A larger step is checked
  // alone.
  static constexpr Bytes kMostBytes = Bytes{64} << 20;

  explicit Checker(const Workload& workload) : workload_(workload) {}
  Checker(const Checker&) = delete;
  Checker& operator=(const Checker&) = delete;
  // Checks that are still under way, as after an interruption, are given up.
  ~Checker() { abandoned_ = true; }

  // `values` has all that the step touches, as the hardware had it. It may wait for earlier steps.
  void check(const Step& step, const Values& values);
  // Waits for all, and gives that of the earliest step.
  const std::optional<Mismatch>& mismatch();

 private:
  struct Pending {
    std::future<std::optional<Mismatch>> mismatch;
    Bytes bytes = 0;
  };

  void finish_oldest();

  const Workload& workload_;
  std::atomic<bool> abandoned_ = false;
  std::deque<Pending> pending_;
  Bytes pending_bytes_ = 0;
  std::optional<Mismatch> mismatch_;
};

}  // namespace packsim
