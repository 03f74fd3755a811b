// The memory behind pack_core's AXI port. Its bytes are a DramContents, and its time is that of the
// SystemC DRAM, whose socket it must be bound to. It throws a CheckError if the core breaks a rule
// of AXI4.
//
// If the bench stalls, every channel waits at random, bursts come late and out of order, and their
// beats interleave. A read takes its bytes as it is asked for, and a write gives its own as it is
// answered, so a load that does not wait for a store gets stale ones.
#pragma once

#include <deque>
#include <list>

#include "sim/arch/core_shape.h"
#include "sim/cosim/rtl_model.h"
#include "sim/datapath/dram_contents.h"
#include "sim/hardware/clock.h"
#include "sim/hardware/dram_port.h"
#include "sim/hardware/read_channel.h"

namespace packsim {

struct CoreMemory {
  Address base = 0;  // of the image, on the bus
  Address program_address = 0;
  std::span<const Byte> program;
  DramContents* tensors = nullptr;  // without them, reads give noise and writes are dropped

  // One burst that is answered with an error, counted among those of its kind.
  enum class Kind { fetch, read, write };
  std::optional<std::pair<Kind, Index>> failing;
};

class AxiBridge {
 public:
  DramPort dram;

  AxiBridge(RtlModel& model, const Config& config, const CoreMemory& memory, Agenda& agenda);

  // A cycle is: drive, let the logic settle, sample.
  void drive();
  void sample();

  bool idle() const { return reads_.empty() && writes_.empty() && write_beats_.empty(); }
  bool has_failed_a_burst() const { return failed_a_burst_; }
  // Of the first burst that lay outside all tensors; empty if none has.
  const std::string& stray_burst() const { return stray_burst_; }

 private:
  static constexpr Cycles kUnscheduled = INT64_MAX;

  struct Request final : DramRequester {
    AxiBridge* bridge = nullptr;
    Index id = 0;
    Address address = 0;  // in the image
    Index beats = 0;
    Index beats_passed = 0;
    std::vector<Byte> bytes;  // that are wanted
    bool failed = false;
    Cycles due = kUnscheduled;  // of its first beat, or of its answer
    bool booked = false;        // on the read channel

    void served(Picoseconds done, bool write, const DramService& /*service*/) override {
      bridge->schedule(*this, done, write);
    }
  };
  struct WriteBeat {
    std::vector<Byte> data;
    std::vector<bool> strobes;
    bool last = false;
  };
  struct AddressPorts {
    AddressPorts(RtlModel& model, const std::string& channel);
    Port valid, ready, id, address, length, size, burst;
  };

  Request& take_address(const AddressPorts& ports, std::list<Request>& open);
  bool fails(CoreMemory::Kind kind);
  Byte* find(Request& request);
  void take_read();
  void take_write_beat();
  void match_write_beats();
  void schedule(Request& request, Picoseconds done, bool write);
  void delay(Request& request);
  Request* choose_read();
  void drive_read();
  void drive_answer();

  RtlModel& model_;
  const CoreMemory& memory_;
  BusShape shape_;
  Clock clock_;
  AddressPorts read_address_, write_address_;
  Port read_user_, read_valid_, read_ready_, read_id_, read_data_, read_response_, read_last_;
  Port write_valid_, write_ready_, write_data_, write_strobes_, write_last_;
  Port answer_valid_, answer_ready_, answer_id_, answer_response_;

  std::list<Request> reads_;  // these two, in the order of their addresses
  std::list<Request> writes_;
  Index unfilled_writes_ = 0;          // the last so many lack beats
  std::deque<WriteBeat> write_beats_;  // that have come before their address
  std::vector<Request*> scheduled_reads_;
  Request* reading_ = nullptr;  // whose beat is on offer
  ReadChannel read_channel_;
  std::array<Index, 3> bursts_{};  // so far, of each kind
  bool failed_a_burst_ = false;
  std::string stray_burst_;
};

}  // namespace packsim
