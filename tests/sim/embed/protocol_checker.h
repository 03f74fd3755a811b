// Stands between an initiator and a target, and notes each breach of TLM-2.0's base protocol
// (IEEE 1666-2011, 14.5 to 14.17 and 15.2) by either. A phase counts from its annotated time.
#pragma once

#include <tlm_utils/passthrough_target_socket.h>
#include <tlm_utils/simple_initiator_socket.h>

#include <map>
#include <set>

namespace packsim {

class ProtocolChecker : public sc_core::sc_module {
 public:
  tlm_utils::passthrough_target_socket<ProtocolChecker> from_initiator{"from_initiator"};
  tlm_utils::simple_initiator_socket<ProtocolChecker> to_target{"to_target"};

  explicit ProtocolChecker(const sc_core::sc_module_name& name);

  // Once the simulation has ended.
  std::set<std::string> violations() const;

 private:
  struct Transaction {
    tlm::tlm_phase phase;
    sc_core::sc_time time;  // of that phase
    tlm::tlm_command command;
    const unsigned char* data;
    unsigned length;
  };
  // Only one request, and one response, may be open at a time.
  struct Exclusion {
    const tlm::tlm_generic_payload* open = nullptr;
    sc_core::sc_time ended;
  };

  tlm::tlm_sync_enum forward(tlm::tlm_generic_payload& payload, tlm::tlm_phase& phase,
                             sc_core::sc_time& delay);
  tlm::tlm_sync_enum backward(tlm::tlm_generic_payload& payload, tlm::tlm_phase& phase,
                              sc_core::sc_time& delay);
  unsigned debug(tlm::tlm_generic_payload& payload) { return to_target->transport_dbg(payload); }

  template <class Call>
  tlm::tlm_sync_enum pass_on(tlm::tlm_generic_payload& payload, tlm::tlm_phase& phase,
                             sc_core::sc_time& delay, Call call);
  void begin(tlm::tlm_generic_payload& payload, const sc_core::sc_time& time);
  void advance(const tlm::tlm_generic_payload& payload, const tlm::tlm_phase& phase,
               const sc_core::sc_time& time);
  void check_response(const tlm::tlm_generic_payload& payload);
  void require(bool holds, const char* violation);

  std::map<const tlm::tlm_generic_payload*, Transaction> open_;
  Exclusion request_;
  Exclusion response_;
  bool in_call_ = false;
  std::set<std::string> violations_;
};

}  // namespace packsim
