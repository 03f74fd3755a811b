#include "tests/support/runs.h"

#include "models/tensor/errors.h"
#include "sim/api/flag_names.h"
#include "sim/document/yaml.h"
#include "sim/run/limit.h"

namespace packsim {
namespace {

void expect_consistent(const Figures& f, const Config& config) {
  EXPECT_EQ(f.breakdown.total(), f.cycles);
  EXPECT_GE(*std::min_element(f.breakdown.cycles.begin(), f.breakdown.cycles.end()), 0);
  EXPECT_GE(f.conflict_cycles(), 0);
  Cycles explained = 0;
  for (const Part& part : parts_of(f, config)) {
    EXPECT_GE(part.cycles, 0) << part.cause;
    explained += part.cycles;
  }
  EXPECT_EQ(explained, f.cycles);
  EXPECT_LE(f.conflict_cycles(), config.has_macros() ? f.cycles : 0);
  EXPECT_LE(f.utilization(config), 1.0);
  EXPECT_GE(f.issued_macs, f.multiplies);
  if (config.engine.winograd_tile() == 0) {
    EXPECT_GE(f.multiplies, f.macs);
    EXPECT_LE(f.multiplies, 2 * f.macs);  // of int16
    EXPECT_GE(f.packs * config.engine.pack_slots(false), f.issued_macs);
  }
  EXPECT_GE(f.breakdown[Cause::compute], f.compute_bound(config));
  EXPECT_GE(f.dram.read_bytes + f.dram.write_bytes, f.compulsory_bytes);
  EXPECT_GE(f.dram.row_hits, 0);
  EXPECT_LE(f.dram.row_hits, f.dram.bursts);
  for (const Buffer buffer : kBuffers)
    EXPECT_LE(f.buffers[buffer].peak_bytes, config.buffer_bytes(buffer));
}

void expect_parts_add_up(const std::vector<Entry>& parts, const Figures& whole,
                         const Config& config) {
  Figures sum;
  for (const Entry& part : parts) {
    SCOPED_TRACE(part.name);
    expect_consistent(part.figures, config);
    if (!part.steps.empty()) expect_parts_add_up(part.steps, part.figures, config);
    sum += part.figures;
  }
  EXPECT_TRUE(sum == whole);
}

}  // namespace

Session& session() {
  static Session shared({.names = flag_names()});
  return shared;
}

Workload load_workload(const std::string& name, const Settings& parameters) {
  return *session().load_workload({name, parameters});
}

Config load_config(const std::string& name, const Settings& settings) {
  return session().load_config({name, settings});
}

Workload document(const std::string& yaml) {
  return *session().load_workload({parse_yaml(yaml, "test.yaml")});
}

Workload layers(const std::string& yaml) { return document("layers: [" + yaml + "]"); }

Result checked(const Workload& workload, const Config& config, RunOptions options) {
  options.keep_outputs = true;
  Result result = run(compile(workload, config), options);
  EXPECT_TRUE(result.checked);
  EXPECT_FALSE(result.failed()) << describe_mismatch(result);
  EXPECT_EQ(result.outputs.size(), workload.layers.size());
  expect_consistent(result);
  return result;
}

Result timed(const Workload& workload, const Config& config) {
  return run(compile(workload, config), {.mode = RunOptions::Mode::timing_only});
}

void expect_consistent(const Result& result) {
  expect_parts_add_up(result.layers, result.total, result.config);
  EXPECT_GE(result.total.cycles, result.total.dram_bound(result.config));
}

std::string refusal(const std::function<void()>& action) {
  try {
    action();
  } catch (const InputError& error) {
    return error.what();
  }
  ADD_FAILURE() << "the input was accepted";
  return "";
}

testing::AssertionResult contains(const std::string& text, const std::string& part) {
  if (text.find(part) != std::string::npos) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "\"" << part << "\" is not in:\n" << text;
}

std::vector<int> elements(const Tensor& tensor) {
  std::vector<int> all(tensor.size());
  for (Index i = 0; i < tensor.size(); ++i) all[i] = tensor.at(i);
  return all;
}

}  // namespace packsim
