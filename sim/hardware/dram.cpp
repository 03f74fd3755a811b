#include "sim/hardware/dram.h"

#include <cstring>
#include <utility>

#include "sim/hardware/dram_service.h"

namespace packsim {

Dram::Dram(const sc_core::sc_module_name& name, Agenda& agenda, const Config& config,
           DramContents* contents, DramSink on_access)
    : sc_module(name),
      agenda_(agenda),
      contents_(contents),
      on_access_(std::move(on_access)),
      timing_(make_dram_timing(config, clock_period(config.clock_mhz))) {
  socket.register_nb_transport_fw(this, &Dram::forward);
}

tlm::tlm_sync_enum Dram::forward(int initiator, tlm::tlm_generic_payload& payload,
                                 tlm::tlm_phase& phase, sc_core::sc_time& delay) {
  if (phase != tlm::BEGIN_REQ) return tlm::TLM_COMPLETED;
  Pending& request = requests_.take();
  request = {{.address = static_cast<Address>(payload.get_address()),
              .bytes = payload.get_data_length(),
              .write = payload.is_write()},
             &payload,
             initiator};
  if (contents_ != nullptr) contents_->prefetch(request.address, request.bytes);
  const Picoseconds arrival = agenda_.time_of(delay);
  if (on_access_) on_access_({arrival, request.address, request.bytes, request.write});
  wake_at(timing_->accept(request, arrival));
  phase = tlm::END_REQ;
  return tlm::TLM_UPDATED;
}

void Dram::wake_at(Picoseconds time) {
  if (time >= due_at_) return;
  due_at_ = time;
  due_.set(time);
}

// What the scheduler sees must not hang on the order of simultaneous processes.
void Dram::await_requests() { requests_in_.set_for_next_delta(); }

void Dram::advance() {
  scheduled_.clear();
  const Picoseconds next = timing_->advance(std::exchange(due_at_, DramTiming::kIdle), scheduled_);
  wake_at(next);
  for (DramRequest* request : scheduled_) respond(*static_cast<Pending*>(request));
}

void Dram::respond(Pending& request) {
  tlm::tlm_generic_payload& payload = *request.payload;
  payload.set_response_status(tlm::TLM_OK_RESPONSE);
  auto* service = payload.get_extension<DramService>();
  if (contents_ != nullptr && (service == nullptr || service->needs_data)) {
    Byte* stored = contents_->find(request.address, request.bytes);
    if (stored == nullptr) {
      payload.set_response_status(tlm::TLM_ADDRESS_ERROR_RESPONSE);
    } else if (request.write) {
      std::memcpy(stored, payload.get_data_ptr(), request.bytes);
    } else {
      std::memcpy(payload.get_data_ptr(), stored, request.bytes);
    }
  }
  if (service != nullptr) {
    service->bytes = request.bus_bytes;
    service->bursts = request.bursts;
    service->row_hits = request.bursts - request.row_misses;
  }
  tlm::tlm_phase phase = tlm::BEGIN_RESP;
  sc_core::sc_time delay = agenda_.delay_of(request.done);
  const int initiator = request.initiator;
  requests_.give_back(request);
  socket[initiator]->nb_transport_bw(payload, phase, delay);
}

}  // namespace packsim
