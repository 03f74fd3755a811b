#include "sim/embed/device.h"

#include <fmt/format.h>

#include <bit>
#include <sstream>

#include "models/tensor/errors.h"
#include "sim/api/external_run.h"
#include "sim/api/session.h"
#include "sim/hardware/accelerator.h"

namespace packsim {

namespace {

Bytes burst_bytes_of(const Device::Options& options) {
  if (options.burst_bytes == 0 ||
      (std::has_single_bit(options.burst_bytes) && options.burst_bytes <= kPieceBytes))
    return static_cast<Bytes>(options.burst_bytes);
  throw InputError(fmt::format("`burst_bytes` must be 0, or a power of two up to {}, but is {}",
                               kPieceBytes, options.burst_bytes));
}

}  // namespace

class Device::Parts {
 public:
  explicit Parts(const Options& options)
      : burst_bytes(burst_bytes_of(options)),
        session({.data_folder = options.data_folder}),
        run(compile(options),
            {.write = [this](auto at, auto bytes) { copy(tlm::TLM_WRITE_COMMAND, at, bytes); },
             .read = [this](auto at, auto bytes) { copy(tlm::TLM_READ_COMMAND, at, bytes); },
             .finished = [this] { finished.notify(sc_core::SC_ZERO_TIME); }}),
        accelerator("accelerator", run.config(), run.program(), run.machine_options(), agenda) {
    for (DramPort* port : accelerator.dram_ports()) port->cut_into_bursts(burst_bytes);
  }

  Bytes burst_bytes;
  Session session;
  ExternalRun run;
  Agenda agenda{"agenda", Agenda::Pace::in_step};
  Accelerator accelerator;
  sc_core::sc_event finished;

 private:
  Simulation compile(const Options& options) {
    const LoadedWorkload workload =
        session.load_workload({.source = options.workload, .parameters = options.parameters});
    return session.compile(workload, session.load_config({options.config, options.settings}));
  }

  // No call crosses a burst, as the next may be another channel's. A target may serve fewer bytes
  // than it is asked for.
  void copy(tlm::tlm_command command, Address address, std::span<Byte> bytes) const {
    const Bytes most = burst_bytes > 0 ? burst_bytes : kPieceBytes;
    while (!bytes.empty()) {
      const Bytes asked = std::min(std::ssize(bytes), most - address % most);
      tlm::tlm_generic_payload payload;
      payload.set_command(command);
      payload.set_address(address);
      payload.set_data_ptr(bytes.data());
      payload.set_data_length(asked);
      payload.set_streaming_width(asked);
      const Bytes served = accelerator.dram_ports()[0]->socket->transport_dbg(payload);
      if (served == 0 || served > asked) {
        throw std::runtime_error(
            fmt::format("the memory does not serve debug transport at address {:#x}", address));
      }
      address += served;
      bytes = bytes.subspan(served);
    }
  }
};

Device::Device(const sc_core::sc_module_name& name, const Options& options) : sc_module(name) {
  if (sc_core::sc_get_time_resolution() != sc_core::sc_time(1, sc_core::SC_PS))
    throw std::runtime_error("packsim needs a time resolution of 1 ps");
  parts_ = std::make_unique<Parts>(options);
}

Device::~Device() = default;

std::size_t Device::sockets() const { return parts_->accelerator.dram_ports().size(); }
tlm::tlm_initiator_socket<>& Device::socket(std::size_t engine) {
  return parts_->accelerator.dram_ports().at(engine)->socket;
}
std::uint64_t Device::memory_bytes() const {
  return round_up(parts_->run.memory_bytes(), std::max<Bytes>(parts_->burst_bytes, 1));
}
const sc_core::sc_event& Device::finished() const { return parts_->finished; }

Device::Report Device::report() const {
  parts_->agenda.rethrow();
  const Result result = parts_->run.result(parts_->accelerator.counters());
  std::ostringstream json;
  parts_->session.report(json, ReportFormat::json, result);
  return {result.total.cycles, result.total.macs, !result.mismatch, json.str()};
}

}  // namespace packsim
