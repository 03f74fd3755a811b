// From what a command throws to its message and its exit status.
#pragma once

#include <functional>
#include <ostream>

namespace packsim {

enum ExitStatus {
  kDone = 0,
  kCheckFailed = 1,
  kBadInput = 2,
  kEnvironmentFailed = 3,
  kInternalError = 4,
};

// The command's own status, or else that of its exception, whose message goes to `errors`.
ExitStatus status_of(const std::function<ExitStatus()>& command, std::ostream& errors);

}  // namespace packsim
