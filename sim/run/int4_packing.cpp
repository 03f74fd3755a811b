#include "sim/run/int4_packing.h"

#include "models/operand/groups.h"

namespace packsim {

std::vector<Byte> pack_int4(const Operand& weights, const Tensor& nibbles, Index block_channels) {
  const WeightGroups groups = group_values(weights);
  const Index channels = weights.shape[1];
  std::vector<Byte> packed(weights.bytes());
  Byte* to = packed.data();
  Index group = 0;
  for (Index filter = 0; filter < weights.shape[0]; ++filter) {
    for (Index first = 0; first < channels; first += block_channels) {
      const Index count = std::min(block_channels, channels - first);
      const Byte* from = nibbles.data() + filter * channels + first;
      for (Index i = 0; i < count / 2; ++i)
        to[i] = static_cast<Byte>((from[2 * i] & 15) | from[2 * i + 1] << 4);
      if (count % 2 != 0) to[count / 2] = from[count - 1] & 15;
      to += nibble_bytes(count);
      for (Index i = 0; i < ceil_div(count, groups.size); ++i, ++group) {
        *to++ = static_cast<Byte>((groups.multipliers->at(group) - 1) << 4 |
                                  (groups.zero_points->at(group) & 15));
      }
    }
  }
  return packed;
}

}  // namespace packsim
