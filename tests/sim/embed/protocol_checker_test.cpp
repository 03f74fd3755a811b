// The checker finds what it is there to find: an initiator here breaks one rule at a time.
#include "tests/sim/embed/protocol_checker.h"

#include <gtest/gtest.h>

#include "sim/hardware/kernel.h"
#include "tests/sim/embed/test_memory.h"

namespace packsim {
namespace {

class ScriptedInitiator : public sc_core::sc_module, public tlm::tlm_mm_interface {
 public:
  tlm_utils::simple_initiator_socket<ScriptedInitiator> socket{"socket"};
  std::array<tlm::tlm_generic_payload, 2> payloads;
  tlm::tlm_sync_enum answer_to_response = tlm::TLM_COMPLETED;
  tlm::tlm_sync_enum answer_to_others = tlm::TLM_ACCEPTED;

  explicit ScriptedInitiator(const sc_core::sc_module_name& name) : sc_module(name) {
    socket.register_nb_transport_bw(this, &ScriptedInitiator::backward);
    for (tlm::tlm_generic_payload& payload : payloads) {
      payload.set_mm(this);
      payload.acquire();
      payload.set_read();
      payload.set_data_ptr(data_.data());
      payload.set_data_length(data_.size());
      payload.set_streaming_width(data_.size());
    }
  }

  // The memory needs 10 ns for each.
  void send(int payload, int after_ns, tlm::tlm_phase phase = tlm::BEGIN_REQ) {
    sc_core::sc_time delay(after_ns, sc_core::SC_NS);
    socket->nb_transport_fw(payloads.at(payload), phase, delay);
  }

 private:
  tlm::tlm_sync_enum backward(tlm::tlm_generic_payload& /*payload*/, tlm::tlm_phase& phase,
                              sc_core::sc_time& /*delay*/) {
    return phase == tlm::BEGIN_RESP ? answer_to_response : answer_to_others;
  }
  void free(tlm::tlm_generic_payload* /*payload*/) override {}

  std::array<unsigned char, 40> data_{};
};

using Violations = std::set<std::string>;

Violations violations_of(const MemoryManners& manners,
                         const std::function<void(ScriptedInitiator&)>& script) {
  const Kernel kernel;
  ScriptedInitiator initiator("initiator");
  ProtocolChecker checker("checker");
  TestMemory memory("memory", 64, 1, manners);
  initiator.socket.bind(checker.from_initiator);
  checker.to_target.bind(memory.socket(0));
  sc_core::sc_start(1, sc_core::SC_NS);
  script(initiator);
  sc_core::sc_start(1, sc_core::SC_US);
  return checker.violations();
}

TEST(ProtocolChecker, HoldsTheNextRequestToTheAnnotatedTime) {
  for (const MemoryManners manners : {MemoryManners{Signal::updated, Signal::scheduled},
                                      MemoryManners{Signal::implied, Signal::completed}}) {
    for (const int second : {9, 10}) {
      EXPECT_EQ(violations_of(manners,
                              [&](ScriptedInitiator& initiator) {
                                initiator.send(0, 0);
                                initiator.send(1, second);
                              }),
                second < 10 ? Violations{"BEGIN_REQ before END_REQ"} : Violations{});
    }
  }
}

TEST(ProtocolChecker, FindsEachPlantedFault) {
  const MemoryManners returns_response{Signal::implied, Signal::updated};
  const MemoryManners completes{Signal::implied, Signal::completed};
  const auto expect = [](const char* violation, const MemoryManners& manners, auto script) {
    EXPECT_EQ(violations_of(manners, script), Violations{violation});
  };
  expect("a transaction never ended", returns_response, [](auto& it) { it.send(0, 0); });
  expect("a phase before the time of the last", returns_response, [](auto& it) {
    it.send(0, 0);
    it.send(0, 9, tlm::END_RESP);
  });
  expect("a phase of no open transaction", completes, [](auto& it) {
    it.send(0, 0);
    it.send(0, 10, tlm::END_RESP);
  });
  expect("a payload that was not reset", completes, [](auto& it) {
    it.send(0, 0);
    it.payloads[0].set_response_status(tlm::TLM_INCOMPLETE_RESPONSE);
    it.payloads[0].set_dmi_allowed(false);
    it.send(0, 10);
  });
  expect("a payload changed on its way", {}, [](auto& it) {
    it.send(0, 0);
    it.payloads[0].set_write();
  });
  expect("an ignorable phase was not ignored", {Signal::implied, Signal::scheduled, true},
         [](auto& it) {
           it.answer_to_others = tlm::TLM_UPDATED;
           it.send(0, 0);
         });
  expect("a transaction never ended", {}, [](auto& it) {
    it.answer_to_response = tlm::TLM_ACCEPTED;
    it.send(0, 0);
  });
}

}  // namespace
}  // namespace packsim
