#include "sim/cli/failures.h"

#include <sstream>

#include "models/tensor/errors.h"
#include "tests/support/runs.h"

namespace packsim {
namespace {

template <class Error>
std::pair<int, std::string> outcome_of(const Error& error) {
  std::ostringstream message;
  const int status = status_of([&]() -> ExitStatus { throw Error(error); }, message);
  return {status, message.str()};
}

TEST(ExitStatus, TellsEachKindOfFailureFromTheOthers) {
  using Told = std::pair<int, std::string>;
  EXPECT_EQ(outcome_of(CheckError("a hang")), Told(1, "packsim: a hang\n"));
  EXPECT_EQ(outcome_of(KeyError("op", "a typo")), Told(2, "packsim: a typo\n"));
  EXPECT_EQ(outcome_of(EnvironmentError("no disk")), Told(3, "packsim: no disk\n"));
  EXPECT_EQ(outcome_of(std::bad_alloc()).first, 3);
  EXPECT_EQ(outcome_of(std::filesystem::filesystem_error("gone", std::error_code())).first, 3);
  EXPECT_EQ(outcome_of(std::logic_error("a bug")), Told(4, "packsim: internal error: a bug\n"));
  EXPECT_EQ(outcome_of(std::bad_optional_access()).first, 4);
}

}  // namespace
}  // namespace packsim
