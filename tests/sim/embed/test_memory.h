// One memory, which moves 4 bytes a nanosecond for one transaction after another, and which can
// tell of that in each way that TLM-2.0's base protocol allows.
#pragma once

#include <tlm_utils/peq_with_cb_and_phase.h>
#include <tlm_utils/simple_target_socket.h>

#include <map>
#include <memory>
#include <optional>
#include <vector>

namespace packsim {

// How a phase reaches the initiator.
enum class Signal {
  scheduled,  // by the backward path, at its time
  annotated,  // by the backward path, early and with a delay
  updated,    // by TLM_UPDATED, with a delay
  at_once,    // END_REQ only: by TLM_UPDATED with no delay, as if there were an endless queue
  implied,    // END_REQ only: by the response
  completed,  // the response only: by TLM_COMPLETED, with a delay
  blocking,   // the response only: b_transport waits, behind the socket's own conversion
};

struct MemoryManners {
  Signal end_req = Signal::scheduled;
  Signal response = Signal::scheduled;
  bool ignorable_phases = false;             // one follows each BEGIN_REQ
  bool completes_at_end_resp = false;        // rather than accepting it
  unsigned burst_bytes = 0;                  // if not 0, anything but such a burst is an error
  unsigned most_debug_bytes = UINT32_MAX;    // in one call
  std::optional<int> failing_transaction{};  // its number
};

class TestMemory : public sc_core::sc_module {
 public:
  using Socket = tlm_utils::simple_target_socket_tagged<TestMemory>;

  TestMemory(const sc_core::sc_module_name& name, std::size_t bytes, std::size_t sockets,
             const MemoryManners& manners);

  Socket& socket(std::size_t i) { return *sockets_.at(i); }
  std::size_t bytes_moved() const { return bytes_moved_; }
  int masked_writes() const { return masked_writes_; }

 private:
  struct Underway {
    int socket;
    sc_core::sc_time done;
  };

  tlm::tlm_sync_enum forward(int socket, tlm::tlm_generic_payload& payload, tlm::tlm_phase& phase,
                             sc_core::sc_time& delay);
  void blocking(int socket, tlm::tlm_generic_payload& payload, sc_core::sc_time& delay);
  unsigned debug(int socket, tlm::tlm_generic_payload& payload);
  // Returns when the bus is done with it.
  sc_core::sc_time book(const tlm::tlm_generic_payload& payload, const sc_core::sc_time& delay);
  void access(tlm::tlm_generic_payload& payload);
  void move(tlm::tlm_generic_payload& payload, unsigned length);
  void call_back(tlm::tlm_generic_payload& payload, const tlm::tlm_phase& phase);

  MemoryManners manners_;
  std::vector<unsigned char> bytes_;
  std::vector<std::unique_ptr<Socket>> sockets_;
  tlm_utils::peq_with_cb_and_phase<TestMemory> calls_{this, &TestMemory::call_back};
  std::map<const tlm::tlm_generic_payload*, Underway> underway_;
  sc_core::sc_time free_at_;
  int transactions_ = 0;
  int masked_writes_ = 0;
  std::size_t bytes_moved_ = 0;
};

}  // namespace packsim
