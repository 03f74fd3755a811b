// Short ways to describe, run and check a workload in a test.
#pragma once

#include <fmt/format.h>
#include <gtest/gtest.h>

#include "sim/api/session.h"
#include "sim/run/run.h"

namespace packsim {

using Settings = std::vector<std::string>;

// The one that these helpers use. Its messages are those of the command line.
Session& session();
Workload load_workload(const std::string& name, const Settings& parameters = {});
Config load_config(const std::string& name, const Settings& settings = {});

// The document is called test.yaml.
Workload document(const std::string& yaml);
// A workload of these layers: YAML maps, separated by commas.
Workload layers(const std::string& yaml);
inline Config pack2304(const Settings& settings = {}) { return load_config("pack2304", settings); }
inline Config tiny(const Settings& settings = {}) { return load_config("tiny", settings); }

// With rehearsals. Both must outlive the plan.
inline Plan compile(const Workload& workload, const Config& config) {
  return {workload, config, rehearse};
}

// With values. The test fails unless they equal the golden model's and the report is consistent.
Result checked(const Workload& workload, const Config& config, RunOptions options = {});
Result timed(const Workload& workload, const Config& config);
// What was read from DRAM besides the program.
inline Bytes tensor_reads(const Counters& counters) {
  return counters.dram.read_bytes - counters.dram.command_bytes;
}
// What holds of every report.
void expect_consistent(const Result& result);

// The message of the InputError that `action` throws. The test fails if there is none.
std::string refusal(const std::function<void()>& action);
testing::AssertionResult contains(const std::string& text, const std::string& part);

std::vector<int> elements(const Tensor& tensor);

}  // namespace packsim
