#include "sim/embed/device.h"

#include <sstream>

#include "sim/formats/config_file.h"
#include "sim/formats/shipped.h"
#include "sim/formats/workload_file.h"
#include "sim/hardware/accelerator.h"
#include "sim/report/reports.h"
#include "sim/run/result_of.h"
#include "sim/run/run.h"

namespace packsim {

// The host keeps its own image of DRAM. This copies what the host writes there to the user's
// memory, and what the hardware writes back again.
class Device::Parts final : public Observer {
 public:
  explicit Parts(const Options& options)
      : workload(load_workload(options.workload, options.parameters)),
        config(load_config(options.config, options.settings)),
        plan(workload, config),
        program(plan.program()),
        host(plan, true, {}),
        accelerator("accelerator", config, *program,
                    {.contents = &host.contents(), .observer = this}) {}

  void stage_begins(std::size_t stage) override {
    host.stage_begins(stage);
    for (const Range& bytes : host.contents().allocations()) {
      if (copied_.insert(bytes.first).second) copy(tlm::TLM_WRITE_COMMAND, bytes);
    }
  }
  void stage_ended(std::size_t stage) override {
    const Step& step = workload.steps[stage];
    const Stage& planned = plan.stages()[stage];
    if (planned.output_in_dram && !planned.on_host)
      copy(tlm::TLM_READ_COMMAND,
           {plan.layout()[step.output].stored.base, workload.output(step).bytes()});
    host.stage_ended(stage);
    if (stage + 1 == workload.steps.size()) finished.notify(sc_core::SC_ZERO_TIME);
  }
  void probed(const Probe& probe, const Byte* accumulators) override {
    host.probed(probe, accumulators);
  }

  const Workload workload;
  const Config config;
  const Plan plan;
  const std::unique_ptr<Program> program;
  Host host;
  Accelerator accelerator;
  sc_core::sc_event finished;

 private:
  void copy(tlm::tlm_command command, Range bytes) {
    for (Index i = 0; i < ceil_div(bytes.count, kPieceBytes); ++i) {
      const Range piece = block_of(i, kPieceBytes, bytes.count);
      tlm::tlm_generic_payload payload;
      payload.set_command(command);
      payload.set_address(bytes.first + piece.first);
      payload.set_data_ptr(host.contents().find(bytes.first + piece.first, piece.count));
      payload.set_data_length(piece.count);
      if (accelerator.dmas()[0]->socket->transport_dbg(payload) != piece.count) {
        throw std::runtime_error("the memory does not serve debug transport at address " +
                                 std::to_string(payload.get_address()));
      }
    }
  }

  std::set<Address> copied_;
};

Device::Device(const sc_core::sc_module_name& name, const Options& options) : sc_module(name) {
  if (sc_core::sc_get_time_resolution() != sc_core::sc_time(1, sc_core::SC_PS))
    throw std::runtime_error("packsim needs a time resolution of 1 ps");
  set_data_folder(options.data_folder);
  parts_ = std::make_unique<Parts>(options);
}

Device::~Device() = default;

std::size_t Device::sockets() const { return parts_->accelerator.dmas().size(); }
tlm::tlm_initiator_socket<>& Device::socket(std::size_t engine) {
  return parts_->accelerator.dmas().at(engine)->socket;
}
std::uint64_t Device::memory_bytes() const { return parts_->plan.layout().end(); }
const sc_core::sc_event& Device::finished() const { return parts_->finished; }

Device::Report Device::report() const {
  Kernel::rethrow_failure();
  Result result = result_of(parts_->plan, parts_->accelerator.counters());
  result.checked = true;
  result.mismatch = parts_->host.mismatch();
  std::ostringstream json;
  write_json(json, result);
  return {result.total.cycles, result.total.macs, !result.mismatch, json.str()};
}

}  // namespace packsim
