#include "sim/compiler/lower/map_blocks.h"

namespace packsim {

MapBlocks::MapBlocks(const Config& config, const Dims& extent,
                     const std::function<bool(const Dims&)>& fits)
    : extent_(extent), block_{1, extent[1], extent[2], extent[3]} {
  // Whole storage blocks are long runs in DRAM, and so many channels fill the lanes.
  const auto [rows, columns, channels] = config.dram.block;
  const Dims grain{1, rows, columns,
                   round_up(std::min<Index>(config.vector_elements, 32), channels)};
  const Index enough = std::max(streaming_block(config, volume(extent)), volume(grain));
  while (volume(block_) > 1 && (volume(block_) > enough || !fits(block_))) {
    const auto grains = [&](int a) {
      return block_[a] == 1 ? 0 : to_real(block_[a]) / to_real(grain[a]);
    };
    const int a = std::ranges::max(std::array{1, 2, 3}, {}, grains);
    block_[a] =
        block_[a] > grain[a] ? round_up(ceil_div(block_[a], 2), grain[a]) : ceil_div(block_[a], 2);
  }
  for (int a = 0; a < 4; ++a) counts_.push_back(ceil_div(extent[a], block_[a]));
}

Box MapBlocks::operator[](Index i) const {
  const Shape at = coordinates(counts_, i);
  Box box;
  for (int a = 0; a < 4; ++a) {
    const Range part = block_of(at[a], block_[a], extent_[a]);
    box.origin[a] = part.first;
    box.extent[a] = part.count;
  }
  return box;
}

}  // namespace packsim
