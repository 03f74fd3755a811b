// Turns pieces between staging and the buffers, in either direction. Each direction's pieces keep
// their order. Of the first of each, it takes the earlier command's.
#pragma once

#include "sim/hardware/clock.h"
#include "sim/hardware/fifo.h"
#include "sim/hardware/performance_monitor.h"
#include "sim/hardware/substitute.h"
#include "sim/hardware/unit.h"
#include "sim/program/turn_cost.h"

namespace packsim {

// What each piece of a train asks of the transposer.
struct TurnNeeds {
  TurnCost cost;
  PortSet source = 0;
  PortSet target = 0;
};
TurnNeeds needs_of(const Config& config, const Turn& turn);

// A piece on its way, with its room in staging.
class Parcel {
 public:
  virtual ~Parcel() = default;
  // It is the next that the transposer takes.
  virtual void chosen() = 0;
  // The transposer has done with it.
  virtual void turned() = 0;

  const Ticket* ticket = nullptr;
  const Train* train = nullptr;
  Index number = 0;  // in that
  TurnNeeds needs;
  std::array<Byte, kPieceBytes> staging{};
};

class Transposer {
 public:
  Transposer(Agenda& agenda, const Config& config, int engine, const Fittings& fittings,
             SharedPorts& ports, PerformanceMonitor& monitor);

  void push(Parcel& parcel);
  // Runs the cycle that has just ended on the substitute, if there is a piece. Returns whether
  // there was.
  bool clock_substitute();

 private:
  struct Queued {
    Parcel* parcel;
    Cycles done;  // in the model
    Cycles conflict;
  };

  struct Admission {
    Cycles arrival;
    Cycles handover;
  };

  Cycles next_move() const;
  void choose_next();
  void note_load();
  void take(Parcel& parcel);
  Admission admit(PortSet source, PortSet target, const TurnCost& cost, Cycles now) const;
  void sleep();
  void wake();
  void resume();

  Agenda& agenda_;
  const Config& config_;
  Clock clock_;
  TransposerClock banks_;
  int engine_;
  Fittings fittings_;
  SharedPorts& ports_;
  PerformanceMonitor& monitor_;
  std::array<Fifo<Parcel*>, 2> waiting_;  // loads, and the others
  // The DMA's register for the next piece, which takes this long to fill and to empty.
  Parcel* next_ = nullptr;
  Cycles register_stage_;
  Cycles register_ready_ = 0;
  Fifo<Queued> parcels_;          // whose times are booked
  Cycles since_ = 0;              // when the first of them became so
  bool substitute_done_ = false;  // with it
  Alarm due_{agenda_, Alarm::calling<&Transposer::wake>(this)};
  Alarm movable_{agenda_, Alarm::calling<&Transposer::resume>(this)};
  Alarm candidates_in_{agenda_, Alarm::calling<&Transposer::choose_next>(this)};
};

}  // namespace packsim
