// How many bits the structs of rtl/commands have.
#pragma once

#include "commands/fields.h"

namespace packsim {

struct FieldWidths {
  Index fixed_bits = 0;
  Index indices = 0;

  template <class Value>
  constexpr void operator()(const char* /*name*/, const Value& /*value*/, int width) {
    fixed_bits += width;
    indices += width == kIndexField ? 1 : 0;
  }
  template <class Fields>
  constexpr void nested(const char* /*name*/, const Fields& fields) {
    Fields::visit(fields, *this);
  }
};

// If an `index_t` has `field_bits`.
template <class Fields>
Index bits_of(int field_bits) {
  constexpr FieldWidths kWidths = [] {
    FieldWidths widths;
    widths.nested("", Fields{});
    return widths;
  }();
  return kWidths.fixed_bits + kWidths.indices * field_bits;
}

}  // namespace packsim
