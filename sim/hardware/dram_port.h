// One unit's way to DRAM. The socket speaks the TLM-2.0 base protocol, non-blocking, with one
// transaction for each run of consecutive bytes, or for each burst.
//
// A phase takes effect at its annotated time, whichever path it comes by. So the next request
// waits for the time of END_REQ, or of the BEGIN_RESP or TLM_COMPLETED that stands for it.
// A response is taken at once.
#pragma once

#include <tlm_utils/simple_initiator_socket.h>

#include "sim/hardware/agenda.h"
#include "sim/hardware/bursts.h"
#include "sim/hardware/fifo.h"

namespace packsim {

class DramPort final : public sc_core::sc_module, private tlm::tlm_mm_interface {
 public:
  tlm_utils::simple_initiator_socket<DramPort> socket{"socket"};

  DramPort(const sc_core::sc_module_name& name, Agenda& agenda);

  // From now on every transaction has this size, and an address that is a multiple of it.
  void cut_into_bursts(Bytes burst_bytes) { burst_bytes_ = burst_bytes; }

  // It goes out with the next `send`. The bytes must stay where they are until it is served.
  void request(bool write, Address address, std::span<Byte> bytes, DramRequester& requester);
  void send();

 private:
  struct Transaction final : tlm::tlm_generic_payload {
    DramRequester* requester = nullptr;
    DramService* service = nullptr;  // the payload owns it
    Address address = 0;             // an interconnect may change the payload's
  };

  void queue(bool write, const Burst& burst, DramRequester& requester);
  void begin_request(Transaction& transaction);
  void end_request(const sc_core::sc_time& delay);
  tlm::tlm_sync_enum backward(tlm::tlm_generic_payload& payload, tlm::tlm_phase& phase,
                              sc_core::sc_time& delay);
  void responded(Transaction& transaction, const sc_core::sc_time& delay);
  void free(tlm::tlm_generic_payload* payload) override;

  Agenda& agenda_;
  Bytes burst_bytes_ = 0;  // 0: requests stay whole
  Recycler<BurstGroup> groups_;
  Recycler<Transaction> transactions_;
  Fifo<Transaction*> unsent_;
  Transaction* unaccepted_ = nullptr;  // no request may follow until its END_REQ,
  Picoseconds accepted_at_ = 0;        // nor before the time of that
  Alarm accepted_{agenda_, Alarm::calling<&DramPort::send>(this)};
};

}  // namespace packsim
