#include "tests/sim/embed/test_memory.h"

#include <gtest/gtest.h>

namespace packsim {
namespace {

TLM_DECLARE_EXTENDED_PHASE(kIgnorablePhase);

constexpr std::uint64_t kPicosecondsPerByte = 250;
constexpr unsigned char kNeverWritten = 0xa5;

}  // namespace

TestMemory::TestMemory(const sc_core::sc_module_name& name, std::size_t bytes, std::size_t sockets,
                       const MemoryManners& manners)
    : sc_module(name), manners_(manners), bytes_(bytes, kNeverWritten) {
  for (int i = 0; i < static_cast<int>(sockets); ++i) {
    Socket& socket = *sockets_.emplace_back(std::make_unique<Socket>());
    socket.register_transport_dbg(this, &TestMemory::debug, i);
    if (manners.response == Signal::blocking) {
      socket.register_b_transport(this, &TestMemory::blocking, i);
    } else {
      socket.register_nb_transport_fw(this, &TestMemory::forward, i);
    }
  }
}

tlm::tlm_sync_enum TestMemory::forward(int socket, tlm::tlm_generic_payload& payload,
                                       tlm::tlm_phase& phase, sc_core::sc_time& delay) {
  if (phase == tlm::END_RESP)
    return manners_.completes_at_end_resp ? tlm::TLM_COMPLETED : tlm::TLM_ACCEPTED;
  const sc_core::sc_time done = book(payload, delay);
  const sc_core::sc_time wait = done - sc_core::sc_time_stamp();
  if (manners_.response == Signal::completed || manners_.response == Signal::updated) {
    access(payload);
    phase = tlm::BEGIN_RESP;
    delay = wait;
    return manners_.response == Signal::completed ? tlm::TLM_COMPLETED : tlm::TLM_UPDATED;
  }

  underway_[&payload] = {socket, done};
  if (manners_.ignorable_phases) calls_.notify(payload, kIgnorablePhase, sc_core::SC_ZERO_TIME);
  const auto call_by = [&](Signal signal, tlm::tlm_phase_enum next) {
    if (signal == Signal::scheduled) calls_.notify(payload, next, wait);
    if (signal == Signal::annotated) calls_.notify(payload, next, sc_core::SC_ZERO_TIME);
  };
  call_by(manners_.end_req, tlm::END_REQ);
  call_by(manners_.response, tlm::BEGIN_RESP);
  if (manners_.end_req != Signal::updated && manners_.end_req != Signal::at_once)
    return tlm::TLM_ACCEPTED;
  phase = tlm::END_REQ;
  if (manners_.end_req == Signal::updated) delay = wait;
  return tlm::TLM_UPDATED;
}

void TestMemory::call_back(tlm::tlm_generic_payload& payload, const tlm::tlm_phase& phase) {
  const Underway underway = underway_.at(&payload);
  tlm::tlm_phase sent = phase;
  sc_core::sc_time delay;
  if (phase != kIgnorablePhase || manners_.end_req == Signal::updated)
    delay = underway.done - sc_core::sc_time_stamp();
  if (phase == tlm::BEGIN_RESP) {
    underway_.erase(&payload);
    access(payload);
  }
  socket(underway.socket)->nb_transport_bw(payload, sent, delay);
  if (manners_.burst_bytes > 0 && phase == tlm::BEGIN_RESP) {
    EXPECT_EQ(sent, tlm::END_RESP) << "DRAMSys does not take TLM_COMPLETED for that";
  }
}

void TestMemory::blocking(int /*socket*/, tlm::tlm_generic_payload& payload,
                          sc_core::sc_time& delay) {
  wait(book(payload, delay) - sc_core::sc_time_stamp());
  delay = sc_core::SC_ZERO_TIME;
  access(payload);
}

unsigned TestMemory::debug(int /*socket*/, tlm::tlm_generic_payload& payload) {
  const unsigned length = std::min(payload.get_data_length(), manners_.most_debug_bytes);
  if (const unsigned burst = manners_.burst_bytes; burst > 0) {
    EXPECT_LE(payload.get_address() % burst + length, burst);
  }
  move(payload, length);
  return length;
}

sc_core::sc_time TestMemory::book(const tlm::tlm_generic_payload& payload,
                                  const sc_core::sc_time& delay) {
  bytes_moved_ += payload.get_data_length();
  free_at_ = std::max(free_at_, sc_core::sc_time_stamp() + delay) +
             sc_core::sc_time::from_value(payload.get_data_length() * kPicosecondsPerByte);
  return free_at_;
}

void TestMemory::access(tlm::tlm_generic_payload& payload) {
  const unsigned length = payload.get_data_length();
  const unsigned burst = manners_.burst_bytes;
  if (transactions_++ == manners_.failing_transaction)
    return payload.set_response_status(tlm::TLM_ADDRESS_ERROR_RESPONSE);
  if (burst > 0 && (length != burst || payload.get_address() % burst != 0))
    return payload.set_response_status(tlm::TLM_BURST_ERROR_RESPONSE);
  if (payload.get_byte_enable_ptr() != nullptr) ++masked_writes_;
  move(payload, length);
  payload.set_dmi_allowed(true);
  payload.set_response_status(tlm::TLM_OK_RESPONSE);
}

void TestMemory::move(tlm::tlm_generic_payload& payload, unsigned length) {
  const unsigned char* enables = payload.get_byte_enable_ptr();
  for (unsigned i = 0; i < length; ++i) {
    if (enables != nullptr && enables[i % payload.get_byte_enable_length()] == TLM_BYTE_DISABLED)
      continue;
    unsigned char& stored = bytes_.at(payload.get_address() + i);
    unsigned char& carried = payload.get_data_ptr()[i];
    (payload.is_read() ? carried : stored) = payload.is_read() ? stored : carried;
  }
}

}  // namespace packsim
