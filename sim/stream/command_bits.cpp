#include "sim/stream/command_bits.h"

#include <fmt/format.h>

#include <stdexcept>

#include "models/tensor/errors.h"

namespace packsim {

void FieldPacker::append(const char* name, Index value, int width) {
  if (width == kIndexField) {
    width = index_bits_;
    // The difference of two indices must fit as well.
    if (std::abs(value) >= Index{1} << (width - 2)) {
      throw InputError(
          fmt::format("a block's {} is {}, which the RTL's {}-bit fields cannot hold; they grow "
                      "with the largest "
                      "buffer, so raise that, or lower the layer's stride, dilation or padding",
                      name, value, width));
    }
  } else if (value >= Index{1} << width || value < -(Index{1} << (width - 1))) {
    throw InputError(fmt::format(
        "a command's {} is {}, which the RTL's {} bits cannot hold; make the layer smaller", name,
        value, width));
  }
  bits_.append(value, width);
}

}  // namespace packsim
