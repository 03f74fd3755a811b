#include "sim/stream/record_codec.h"

#include <fmt/format.h>

#include <numeric>

#include "models/tensor/errors.h"
#include "models/tensor/overloaded.h"
#include "sim/program/field_widths.h"
#include "sim/program/records.h"
#include "sim/stream/command_bits.h"
#include "sim/stream/core_sizes.h"

namespace packsim {
namespace {

// Takes fields from the bits below `top`, the most significant first. Bits beyond the bytes are 0.
class FieldReader {
 public:
  FieldReader(std::span<const Byte> bytes, Index top, int index_bits)
      : bytes_(bytes), top_(top), index_bits_(index_bits) {}

  template <class Value>
  void operator()(const char* /*name*/, Value& value, int width) {
    Index bits = 0;
    for (int i = width == kIndexField ? index_bits_ : width; i > 0; --i) {
      --top_;
      bits = bits << 1 | (top_ / 8 < std::ssize(bytes_) ? bytes_[top_ / 8] >> top_ % 8 & 1 : 0);
    }
    if (width == kIndexField) bits -= bits >> (index_bits_ - 1) << index_bits_;
    value = static_cast<Value>(bits);
  }
  template <class Fields>
  void nested(const char* /*name*/, Fields& fields) {
    Fields::visit(fields, *this);
  }

 private:
  std::span<const Byte> bytes_;
  Index top_;
  int index_bits_;
};

// The struct whose lowest bit is `first`.
template <class Fields>
Fields read_fields(std::span<const Byte> bytes, Index first, int index_bits) {
  Fields fields;
  FieldReader(bytes, first + bits_of<Fields>(index_bits), index_bits).nested("", fields);
  return fields;
}

class FieldPrinter {
 public:
  template <class Value>
  void operator()(const char* name, Value value, int /*width*/) {
    if (value != Value{})
      text.insert(0, fmt::format(" {}{}={}", path_, name, static_cast<Index>(value)));
  }
  template <class Fields>
  void nested(const char* name, const Fields& fields) {
    const std::string outer = std::exchange(path_, path_ + name + (*name != 0 ? "." : ""));
    Fields::visit(fields, *this);
    path_ = outer;
  }

  std::string text;  // from the least significant field on

 private:
  std::string path_;
};

Byte parity_of(std::span<const Byte> bytes) {
  return std::accumulate(bytes.begin(), bytes.end(), Byte{0},
                         [](Byte a, Byte b) { return static_cast<Byte>(a ^ b); });
}

}  // namespace

RecordCodec::RecordCodec(const Config& core)
    : core_(core),
      sizes_(rtl_sizes(core)),
      word_(RecordSizes(core).word()),
      check_(static_cast<Byte>(core_signature(core))) {}

Bytes RecordCodec::bytes_of(const Record& record) const {
  const RecordSizes sizes(core_, sizes_);
  return std::visit(
      Overloaded{[&](const TrainFields&) { return sizes.train(); },
                 [&](const ProductFields&) { return sizes.product(); },
                 [&](const RequantiseFields&) { return sizes.requantise(); },
                 [&](const SweepFields& sweep) { return sizes.sweep(sweep.last_step + 1); },
                 [&](const RowsFields&) { return sizes.rows(); }},
      record.body);
}

void RecordCodec::append(Record record, std::vector<Byte>& stream) const {
  constexpr std::size_t kCheckByte = 2;
  const Bytes size = bytes_of(record);
  record.header.version = VersionCode::current;
  record.header.words = size / word_;
  record.header.check = 0;

  FieldPacker packer(sizes_);
  std::visit([&](const auto& body) { packer.nested("", body); }, record.body);
  packer.nested("", record.header);

  stream.resize(stream.size() + size);
  const std::span<Byte> bytes = std::span(stream).last(size);
  const Bits& bits = packer.bits();
  for (Index i = 0; i < std::min(bits.size(), 8 * size); ++i)
    bytes[i / 8] |= (bits[i] ? 1 : 0) << i % 8;
  bytes[kCheckByte] = parity_of(bytes) ^ check_;
}

Record RecordCodec::decode_first(std::span<const Byte> rest) const {
  const int index_bits = sizes_.field_bits;
  Record record{read_fields<HeaderFields>(rest, 0, index_bits)};
  const HeaderFields& header = record.header;
  if (header.version != VersionCode::current)
    throw InputError(
        fmt::format("is of version {}, and only 1 is known", static_cast<int>(header.version)));
  if (header.opcode < Opcode::load_input || header.opcode > Opcode::store)
    throw InputError(fmt::format("has the unknown opcode {}", static_cast<int>(header.opcode)));
  if (header.words * word_ > std::ssize(rest)) throw InputError("is cut short");

  const std::span<const Byte> bytes = rest.first(header.words * word_);
  const auto read_body = [&]<class Fields>(const Fields& /*kind*/) {
    record.body = read_fields<Fields>(bytes, bits_of<HeaderFields>(index_bits), index_bits);
  };
  switch (header.opcode) {
    case Opcode::product: read_body(ProductFields{}); break;
    case Opcode::requantise: read_body(RequantiseFields{}); break;
    case Opcode::sweep: read_body(SweepFields{}); break;
    case Opcode::rows: read_body(RowsFields{}); break;
    default: read_body(TrainFields{});
  }
  if (bytes_of(record) != std::ssize(bytes))
    throw InputError("has a length that does not suit its opcode");
  if (parity_of(bytes) != check_) throw InputError("is damaged, or is for another core");
  return record;
}

std::vector<Record> RecordCodec::decode(std::span<const Byte> stream) const {
  std::vector<Record> records;
  for (std::size_t at = 0; at < stream.size(); at += records.back().header.words * word_) {
    try {
      records.push_back(decode_first(stream.subspan(at)));
    } catch (const InputError& error) {
      throw InputError(fmt::format("the record at byte {} of the program {}", at, error.what()));
    }
  }
  if (!records.empty() && !records.back().header.last)
    throw InputError("the program ends within a command");
  return records;
}

void write_record(std::ostream& out, const Record& record) {
  constexpr std::array kBodies{"train", "product", "requantise", "sweep", "rows"};
  FieldPrinter header;
  FieldPrinter body;
  header.nested("", record.header);
  std::visit([&](const auto& fields) { body.nested("", fields); }, record.body);
  out << kBodies[record.body.index()] << header.text << ':' << body.text << '\n';
}

}  // namespace packsim
