// The sizes of the records that a program is stored as. rtl/commands defines their fields, and
// sim/stream encodes them.
#pragma once

#include "sim/program/rtl_sizes.h"

namespace packsim {

// In bytes, with the header, and padded to whole words.
class RecordSizes {
 public:
  explicit RecordSizes(const Config& config) : RecordSizes(config, rtl_sizes(config)) {}
  RecordSizes(const Config& config, const RtlSizes& sizes);

  Bytes word() const { return word_; }
  Bytes train() const;
  Bytes product() const;
  Bytes requantise() const;
  Bytes rows() const;
  Bytes sweep(Index steps) const;

 private:
  Bytes with_header(Index body_bits) const;

  Bytes word_;
  int field_bits_;
};

// A queue puts a record together a word a cycle, so it can offer one this long after the one
// before.
inline Cycles assembly_cycles(Bytes record, Bytes word) { return record / word + 2; }

}  // namespace packsim
