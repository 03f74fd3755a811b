// What the units of one engine pay when they want the same port of the same macros.
//
// As in rtl/memory/port_arbiter.sv, the transposer goes before the vector unit, and that before the
// engine. A processor claims its ports for a whole command, and a piece for each of its two moves.
// The later unit is held for as long as the claim lasts. The earlier one first waits for the
// handover, in which the other's beats leave its pipeline.
#pragma once

#include <array>
#include <vector>

#include "models/tensor/range.h"
#include "sim/hardware/counters.h"
#include "sim/hardware/fifo.h"
#include "sim/program/sections.h"

namespace packsim {

class SharedPorts {
 public:
  // What a command has lost, and when it ends for all that is known so far.
  struct Outlook {
    Cycles end = 0;
    Cycles handover = 0;
    Cycles held_by_vector = 0;
    Cycles held_by_transposer = 0;

    Cycles lost() const { return handover + held_by_vector + held_by_transposer; }
  };

  explicit SharedPorts(const Config& config);

  // Of the engine or the vector unit, for a command that takes `work` cycles alone.
  void begin(Busy unit, PortSet ports, Cycles now, Cycles work);
  // Ask again at that end, as later claims may have moved it. If they have not, the command is
  // over.
  Outlook look_ahead(Busy unit, Cycles now);

  // How long a move of the transposer must wait, if its first beat is due in that cycle.
  Cycles handover_to_transposer(PortSet ports, Cycles first_beat) const;
  void claim_for_transposer(PortSet ports, Range cycles, Cycles now);

 private:
  struct Hold {
    Range cycles;
    Busy by = Busy::transposer;
  };
  struct Claim {
    PortSet ports = 0;
    Range cycles;
  };
  struct Processor {
    Cycles rest_time = 0;  // from being held until its pipeline is empty
    PortSet ports = 0;     // none while it is idle
    Cycles began = 0;
    Cycles work = 0;
    Cycles handover = 0;
    std::vector<Hold> holds;  // by their first cycle

    void hold(Range cycles, Busy by);
    void yield_to(const Claim& claim);
    Outlook outlook() const;
    Cycles time_to_rest(PortSet wanted, Cycles from) const;
  };

  Processor& processor(Busy unit) { return unit == Busy::engine ? engine_ : vector_; }
  void hold_engine_for_vector(Cycles now);

  Processor engine_;
  Processor vector_;
  Fifo<Claim> claims_;  // of the transposer, that are not yet over
};

}  // namespace packsim
