// DRAM behind a TLM-2.0 socket that any number of initiators may bind. It accepts every request at
// once, and responds as soon as it knows the finishing time, which it annotates.
#pragma once

#include <tlm_utils/multi_passthrough_target_socket.h>

#include "sim/datapath/dram_contents.h"
#include "sim/hardware/clock.h"
#include "sim/hardware/dram_access.h"
#include "sim/hardware/dram_timing.h"
#include "sim/hardware/recycler.h"

namespace packsim {

class Dram : public sc_core::sc_module {
 public:
  tlm_utils::multi_passthrough_target_socket<Dram> socket{"socket"};

  // Without contents it only keeps time.
  Dram(const sc_core::sc_module_name& name, Agenda& agenda, const Config& config,
       DramContents* contents, DramSink on_access = {});

 private:
  struct Pending : DramRequest {
    tlm::tlm_generic_payload* payload = nullptr;
    int initiator = 0;
  };

  tlm::tlm_sync_enum forward(int initiator, tlm::tlm_generic_payload& payload,
                             tlm::tlm_phase& phase, sc_core::sc_time& delay);
  void wake_at(Picoseconds time);
  void await_requests();
  void advance();
  void respond(Pending& request);

  Agenda& agenda_;
  DramContents* contents_;
  DramSink on_access_;
  std::unique_ptr<DramTiming> timing_;
  Recycler<Pending> requests_;
  std::vector<DramRequest*> scheduled_;
  Alarm due_{agenda_, Alarm::calling<&Dram::await_requests>(this)};
  Alarm requests_in_{agenda_, Alarm::calling<&Dram::advance>(this)};
  Picoseconds due_at_ = DramTiming::kIdle;
};

}  // namespace packsim
