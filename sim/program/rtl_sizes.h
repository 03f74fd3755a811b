// The sizes of a built engine_top, and where a config's buffers lie in it.
//
// The RTL rounds each bank up to a power of two. It runs any config with its macros whose banks are
// no larger, so the regression can vary them without building again.
#pragma once

#include "sim/program/actions.h"

namespace packsim {

// engine_pkg's sizes_t.
struct RtlSizes {
  int field_bits = 0;
  PerBuffer<int> row_bits;  // with the bank's bit
};
RtlSizes rtl_sizes(const Config& config);
// Of the transposer's banks, with the bank's bit, and of a ring of staging.
int piece_row_bits(const Config& config);
int staging_row_bits(const Config& config);

class RtlAddresses {
 public:
  // The config must outlive it.
  RtlAddresses(const Config& config, const RtlSizes& sizes) : config_(config), sizes_(sizes) {}

  const RtlSizes& sizes() const { return sizes_; }
  // Addresses within one bank keep their distances, and their places in a word.
  Address of(Place place) const;
  // The other way; nothing for a byte of the RTL that the config does not have.
  std::optional<Address> in_config(Buffer buffer, Address address) const;

 private:
  Bytes bank_bytes(Buffer buffer) const;
  Address first_byte(Buffer buffer) const;

  const Config& config_;
  RtlSizes sizes_;
};

}  // namespace packsim
