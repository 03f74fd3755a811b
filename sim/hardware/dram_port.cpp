#include "sim/hardware/dram_port.h"

#include <fmt/format.h>

#include <stdexcept>

namespace packsim {

DramPort::DramPort(const sc_core::sc_module_name& name, Agenda& agenda)
    : sc_module(name), agenda_(agenda) {
  socket.register_nb_transport_bw(this, &DramPort::backward);
}

void DramPort::request(bool write, Address address, std::span<Byte> bytes,
                       DramRequester& requester) {
  if (burst_bytes_ == 0) return queue(write, {address, bytes}, requester);
  BurstGroup& group = groups_.take();
  group.begin(burst_bytes_, write, address, bytes, requester, groups_);
  for (Index i = 0; i < group.count(); ++i) queue(write, group.burst(i), group);
}

void DramPort::queue(bool write, const Burst& burst, DramRequester& requester) {
  Transaction& t = transactions_.take();
  if (t.service == nullptr) {
    t.set_mm(this);
    t.set_extension(t.service = new DramService);
  }
  t.acquire();
  t.requester = &requester;
  t.address = burst.address;
  t.service->bytes = std::ssize(burst.bytes);
  t.service->needs_data = requester.needs_data();
  t.service->bursts = t.service->row_hits = 0;
  t.set_command(write ? tlm::TLM_WRITE_COMMAND : tlm::TLM_READ_COMMAND);
  t.set_address(burst.address);
  t.set_data_ptr(burst.bytes.data());
  t.set_data_length(burst.bytes.size());
  t.set_streaming_width(burst.bytes.size());
  t.set_byte_enable_ptr(burst.enables.data());
  t.set_byte_enable_length(burst.enables.size());
  t.set_dmi_allowed(false);
  t.set_response_status(tlm::TLM_INCOMPLETE_RESPONSE);
  unsent_.push(&t);
}

void DramPort::send() {
  while (unaccepted_ == nullptr && !unsent_.empty()) {
    if (accepted_at_ > agenda_.now()) return accepted_.set(accepted_at_);
    begin_request(*unsent_.pop());
  }
}

void DramPort::begin_request(Transaction& transaction) {
  unaccepted_ = &transaction;
  tlm::tlm_phase phase = tlm::BEGIN_REQ;
  sc_core::sc_time delay = agenda_.delay_of(agenda_.now());
  const tlm::tlm_sync_enum status = socket->nb_transport_fw(transaction, phase, delay);
  if (status == tlm::TLM_COMPLETED) {
    end_request(delay);
    responded(transaction, delay);
  } else if (status == tlm::TLM_UPDATED && phase == tlm::END_REQ) {
    end_request(delay);
  } else if (status == tlm::TLM_UPDATED && phase == tlm::BEGIN_RESP) {
    end_request(delay);
    phase = tlm::END_RESP;
    sc_core::sc_time ended = delay;  // which the target may change
    socket->nb_transport_fw(transaction, phase, ended);
    responded(transaction, delay);
  }
}

void DramPort::end_request(const sc_core::sc_time& delay) {
  unaccepted_ = nullptr;
  accepted_at_ = agenda_.time_of(delay);
}

tlm::tlm_sync_enum DramPort::backward(tlm::tlm_generic_payload& payload, tlm::tlm_phase& phase,
                                      sc_core::sc_time& delay) {
  if (phase != tlm::END_REQ && phase != tlm::BEGIN_RESP) return tlm::TLM_ACCEPTED;  // ignorable
  if (&payload == unaccepted_) {
    end_request(delay);
    accepted_.set(accepted_at_);
  }
  if (phase == tlm::END_REQ) return tlm::TLM_ACCEPTED;
  // This is the target's process, into which no exception of ours may pass.
  agenda_.guard([&] { responded(static_cast<Transaction&>(payload), delay); });
  // TLM_COMPLETED would be as legal, but DRAMSys passes over it, and waits for END_RESP for ever.
  phase = tlm::END_RESP;
  return tlm::TLM_UPDATED;
}

void DramPort::responded(Transaction& transaction, const sc_core::sc_time& delay) {
  if (!transaction.is_response_ok()) {
    throw std::runtime_error(
        fmt::format("the memory answered a {} of {} bytes at address {:#x} with {}",
                    transaction.is_write() ? "write" : "read", transaction.get_data_length(),
                    transaction.address, transaction.get_response_string()));
  }
  transaction.requester->served(agenda_.time_of(delay), transaction.is_write(),
                                *transaction.service);
  transaction.release();
}

void DramPort::free(tlm::tlm_generic_payload* payload) {
  payload->reset();  // frees the auto extensions that others gave it
  transactions_.give_back(*static_cast<Transaction*>(payload));
}

}  // namespace packsim
