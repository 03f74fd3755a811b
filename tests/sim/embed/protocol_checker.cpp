#include "tests/sim/embed/protocol_checker.h"

#include <algorithm>
#include <span>

namespace packsim {
namespace {

// An auto extension, which the payload's memory manager must free.
struct SeenBefore : tlm::tlm_extension<SeenBefore> {
  tlm_extension_base* clone() const override { return new SeenBefore; }
  void copy_from(const tlm_extension_base& /*other*/) override {}
};

bool is_ignorable(const tlm::tlm_phase& phase) { return phase > tlm::END_RESP; }

}  // namespace

ProtocolChecker::ProtocolChecker(const sc_core::sc_module_name& name) : sc_module(name) {
  from_initiator.register_nb_transport_fw(this, &ProtocolChecker::forward);
  from_initiator.register_transport_dbg(this, &ProtocolChecker::debug);
  to_target.register_nb_transport_bw(this, &ProtocolChecker::backward);
}

std::set<std::string> ProtocolChecker::violations() const {
  std::set<std::string> all = violations_;
  if (!open_.empty()) all.insert("a transaction never ended");
  return all;
}

void ProtocolChecker::require(bool holds, const char* violation) {
  if (!holds) violations_.insert(violation);
}

template <class Call>
tlm::tlm_sync_enum ProtocolChecker::pass_on(tlm::tlm_generic_payload& payload,
                                            tlm::tlm_phase& phase, sc_core::sc_time& delay,
                                            Call call) {
  const sc_core::sc_time& now = sc_core::sc_time_stamp();
  const tlm::tlm_phase sent = phase;
  const sc_core::sc_time sent_for = now + delay;
  require(!in_call_, "a call from within a call");
  if (sent == tlm::BEGIN_REQ) {
    begin(payload, sent_for);
  } else if (!is_ignorable(sent)) {
    advance(payload, sent, sent_for);
  } else if (open_.contains(&payload)) {
    require(sent_for >= open_.at(&payload).time, "a phase before the time of the last");
  }

  in_call_ = true;
  const tlm::tlm_sync_enum status = call();
  in_call_ = false;

  require(now + delay >= sent_for, "a delay was shortened");
  if (status == tlm::TLM_ACCEPTED) {
    require(phase == sent && now + delay == sent_for, "TLM_ACCEPTED with a change");
  } else if (is_ignorable(sent)) {
    require(false, "an ignorable phase was not ignored");
  } else if (status == tlm::TLM_UPDATED) {
    require(sent == tlm::BEGIN_REQ ? phase != tlm::END_RESP : phase == tlm::END_RESP,
            "a phase on the wrong path");
    advance(payload, phase, now + delay);
  } else if (sent != tlm::END_RESP) {
    if (sent == tlm::BEGIN_REQ) check_response(payload);
    for (Exclusion* rule : {&request_, &response_}) {
      if (rule->open == &payload) *rule = {nullptr, now + delay};
    }
    open_.erase(&payload);
  }
  return status;
}

tlm::tlm_sync_enum ProtocolChecker::forward(tlm::tlm_generic_payload& payload,
                                            tlm::tlm_phase& phase, sc_core::sc_time& delay) {
  require(phase != tlm::END_REQ && phase != tlm::BEGIN_RESP, "a phase on the wrong path");
  return pass_on(payload, phase, delay,
                 [&] { return to_target->nb_transport_fw(payload, phase, delay); });
}

tlm::tlm_sync_enum ProtocolChecker::backward(tlm::tlm_generic_payload& payload,
                                             tlm::tlm_phase& phase, sc_core::sc_time& delay) {
  require(phase != tlm::BEGIN_REQ && phase != tlm::END_RESP, "a phase on the wrong path");
  return pass_on(payload, phase, delay,
                 [&] { return from_initiator->nb_transport_bw(payload, phase, delay); });
}

void ProtocolChecker::begin(tlm::tlm_generic_payload& payload, const sc_core::sc_time& time) {
  require(request_.open == nullptr && time >= request_.ended, "BEGIN_REQ before END_REQ");
  require(!open_.contains(&payload), "a payload that is still in use");
  require(payload.has_mm() && payload.get_ref_count() > 0, "a payload that nobody holds");
  require(payload.get_response_status() == tlm::TLM_INCOMPLETE_RESPONSE &&
              !payload.is_dmi_allowed() && payload.get_extension<SeenBefore>() == nullptr,
          "a payload that was not reset");
  require(payload.get_data_ptr() != nullptr && payload.get_data_length() > 0 &&
              payload.get_streaming_width() > 0,
          "a payload without data");
  if (payload.get_byte_enable_ptr() != nullptr) {
    const std::span enables(payload.get_byte_enable_ptr(), payload.get_byte_enable_length());
    const auto is_legal = [](int e) { return e == TLM_BYTE_ENABLED || e == TLM_BYTE_DISABLED; };
    require(!enables.empty() && std::ranges::all_of(enables, is_legal), "illegal byte enables");
  }
  if (payload.has_mm() && payload.get_extension<SeenBefore>() == nullptr)
    payload.set_auto_extension(new SeenBefore);
  request_.open = &payload;
  open_[&payload] = {tlm::BEGIN_REQ, time, payload.get_command(), payload.get_data_ptr(),
                     payload.get_data_length()};
}

void ProtocolChecker::advance(const tlm::tlm_generic_payload& payload, const tlm::tlm_phase& phase,
                              const sc_core::sc_time& time) {
  const auto found = open_.find(&payload);
  if (found == open_.end()) return require(false, "a phase of no open transaction");
  Transaction& transaction = found->second;
  require(
      phase > transaction.phase && (phase != tlm::END_RESP || transaction.phase == tlm::BEGIN_RESP),
      "a phase out of order");
  require(time >= transaction.time, "a phase before the time of the last");
  transaction.phase = phase;
  transaction.time = time;
  if (request_.open == &payload) request_ = {nullptr, time};
  if (phase == tlm::BEGIN_RESP) {
    require(response_.open == nullptr && time >= response_.ended, "BEGIN_RESP before END_RESP");
    response_.open = &payload;
    check_response(payload);
  } else if (phase == tlm::END_RESP) {
    response_ = {nullptr, time};
    open_.erase(found);
  }
}

void ProtocolChecker::check_response(const tlm::tlm_generic_payload& payload) {
  const Transaction& begun = open_.at(&payload);
  require(payload.get_response_status() != tlm::TLM_INCOMPLETE_RESPONSE,
          "a response without status");
  require(payload.get_command() == begun.command && payload.get_data_ptr() == begun.data &&
              payload.get_data_length() == begun.length,
          "a payload changed on its way");
}

}  // namespace packsim
