#include "sim/cli/failures.h"

#include "models/tensor/errors.h"

namespace packsim {

ExitStatus status_of(const std::function<ExitStatus()>& command, std::ostream& errors) {
  const auto complain = [&](const std::string& message, ExitStatus status) {
    errors << "packsim: " << message << '\n';
    return status;
  };
  try {
    return command();
  } catch (const InputError& error) {
    return complain(error.what(), kBadInput);
  } catch (const CheckError& error) {
    return complain(error.what(), kCheckFailed);
  } catch (const std::bad_alloc&) {
    return complain("the host is out of memory; --timing-only needs very little",
                    kEnvironmentFailed);
  } catch (const std::exception& error) {
    if (!is_internal(error)) return complain(error.what(), kEnvironmentFailed);
    return complain(std::string("internal error: ") + error.what(), kInternalError);
  }
}

}  // namespace packsim
