// From the structs that scripts/command_fields.cmake writes, to the bits of a command.
#pragma once

#include "commands/fields.h"
#include "sim/program/rtl_sizes.h"
#include "sim/stream/bits.h"

namespace packsim {

class FieldPacker {
 public:
  explicit FieldPacker(const RtlSizes& sizes) : index_bits_(sizes.field_bits) {}

  // Throws an InputError for a value that the field cannot hold.
  template <class Value>
  void operator()(const char* name, Value value, int width) {
    append(name, static_cast<Index>(value), width);
  }
  template <class Fields>
  void nested(const char* /*name*/, const Fields& fields) {
    Fields::visit(fields, *this);
  }
  const Bits& bits() const { return bits_; }

 private:
  void append(const char* name, Index value, int width);

  int index_bits_;
  Bits bits_;
};

template <class Fields>
Bits packed(const Fields& fields, const RtlSizes& sizes) {
  FieldPacker packer(sizes);
  packer.nested("", fields);
  return packer.bits();
}

}  // namespace packsim
