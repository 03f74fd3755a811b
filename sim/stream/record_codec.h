// The binary form of a program: docs/command_stream.md.
#pragma once

#include <ostream>
#include <span>
#include <variant>

#include "commands/fields.h"
#include "sim/program/rtl_sizes.h"

namespace packsim {

struct Record {
  HeaderFields header;
  std::variant<TrainFields, ProductFields, RequantiseFields, SweepFields, RowsFields> body;
};

// Between records and bytes, for one core.
class RecordCodec {
 public:
  // The config must outlive it.
  explicit RecordCodec(const Config& core);

  // Sets the header's version, words and check. Throws an InputError for a value that its field
  // cannot hold.
  void append(Record record, std::vector<Byte>& stream) const;
  // An `index_t` comes back with its sign, and any other field as its bits. Throws an InputError,
  // with the offset, wherever the core's dispatcher would stop.
  std::vector<Record> decode(std::span<const Byte> stream) const;

 private:
  Bytes bytes_of(const Record& record) const;
  Record decode_first(std::span<const Byte> rest) const;

  const Config& core_;
  RtlSizes sizes_;
  Bytes word_;
  Byte check_;
};

// A line, with each field that is not 0.
void write_record(std::ostream& out, const Record& record);

}  // namespace packsim
