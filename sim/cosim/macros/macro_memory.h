// The back door to the three buffers of a Verilated engine_top.
//
// The machine's buffers hold the true bytes, since units without RTL work on them too. So a
// command's blocks are put into the macros before it runs, and what it changed is taken out after.
// All other words keep the noise that they started with, or older blocks.
#pragma once

#include "sim/cosim/rtl_model.h"
#include "sim/program/footprint.h"
#include "sim/program/rtl_sizes.h"

namespace packsim {

class MacroMemory {
 public:
  // Without buffers nothing is loaded or stored, but stray writes are still found.
  MacroMemory(const Config& config, const RtlAddresses& addresses, const RtlModel& model,
              Buffers* buffers);

  void load(Place place, Bytes span);
  // Copies each byte that the RTL has changed into the buffers. Throws a CheckError for one that
  // lies in none of the written blocks.
  void store_changes(std::span<const Access> blocks);
  void undo_changes();

 private:
  struct Macro {
    std::span<Byte> words;
    std::vector<Byte> known;  // as they were last loaded or stored
    Address first = 0;        // of its first word, in the RTL
  };
  void load_within_a_bank(Place place, Bytes span);
  void store_byte(Buffer buffer, Address in_rtl, Byte value, std::span<const Access> blocks);

  const Config& config_;
  const RtlAddresses& addresses_;
  Buffers* buffers_;
  PerBuffer<std::vector<Macro>> macros_;  // by section, and then by number
};

}  // namespace packsim
