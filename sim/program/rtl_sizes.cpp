#include "sim/program/rtl_sizes.h"

#include <bit>

#include "sim/arch/transposer_shape.h"
#include "sim/program/piece.h"
#include "sim/program/sections.h"

namespace packsim {
namespace {

constexpr Index kFewestRows = 8;  // so that a quarter of a bank still has an address

int bits_for(Index count) {
  return static_cast<int>(std::bit_width(static_cast<std::uint64_t>(count - 1)));
}

}  // namespace

RtlSizes rtl_sizes(const Config& config) {
  const EngineConfig& engine = config.engine;
  RtlSizes sizes;
  // No beat has more bytes than 72 for each row or column.
  Bytes largest =
      std::max(kPieceBytes, 72 * engine.lanes * std::max(engine.depth(), engine.columns()));
  for (const Buffer buffer : kBuffers) {
    const Bytes row = config.macros(buffer).row();
    sizes.row_bits[buffer] =
        bits_for(std::max(ceil_div(config.bank_bytes(buffer), row), kFewestRows)) + 1;
    largest = std::max(largest, row << sizes.row_bits[buffer]);
  }
  largest = std::max(largest, transposer_shape(config).macros.row()
                                  << std::max(piece_row_bits(config), staging_row_bits(config)));
  // A sign, and room for a step out of the buffer and for the difference of two such.
  sizes.field_bits = bits_for(largest) + 3;
  return sizes;
}

int piece_row_bits(const Config& config) {
  const Bytes row = transposer_shape(config).macros.row();
  return bits_for(std::max(ceil_div(kPieceBankBytes, row), kFewestRows)) + 1;
}

int staging_row_bits(const Config& config) {
  // Other engines' shared loads land here too, on top of what this engine's DMA has room for. The
  // transposer needs four pieces at most: one on offer, two in its banks, and the end of a fill.
  const Bytes ring = std::max(config.staging_kib * kKiB, config.engines > 1 ? 4 * kPieceBytes : 0);
  return bits_for(std::max<Index>(ceil_div(ring, transposer_shape(config).macros.row()), 2));
}

Bytes RtlAddresses::bank_bytes(Buffer buffer) const {
  return config_.macros(buffer).row() << (sizes_.row_bits[buffer] - 1);
}

// An accumulator bank lies so that its sections meet where the RTL's do.
Address RtlAddresses::first_byte(Buffer buffer) const {
  return buffer == Buffer::accumulator ? bank_bytes(buffer) / 4 * 3 - results_section(config_) : 0;
}

Address RtlAddresses::of(Place place) const {
  const Index bank = place.address / config_.bank_bytes(place.buffer);
  return bank * bank_bytes(place.buffer) + first_byte(place.buffer) +
         offset_in_bank(config_, place);
}

std::optional<Address> RtlAddresses::in_config(Buffer buffer, Address address) const {
  const Address offset = address % bank_bytes(buffer) - first_byte(buffer);
  if (offset < 0 || offset >= config_.bank_bytes(buffer)) return std::nullopt;
  return address / bank_bytes(buffer) * config_.bank_bytes(buffer) + offset;
}

}  // namespace packsim
