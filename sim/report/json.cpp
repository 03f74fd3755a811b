#include "sim/report/json.h"

namespace packsim {

constexpr int kReportVersion = 1;

Json heading() { return {{"version", kReportVersion}, {"packsim_version", PACKSIM_VERSION}}; }

void print_json(std::ostream& out, const Json& document) {
  out << document.dump(2, ' ', false, Json::error_handler_t::replace) << '\n';
}

std::string compact(const Json& value) {
  return value.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace packsim
