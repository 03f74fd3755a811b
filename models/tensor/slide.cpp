#include "models/tensor/slide.h"

#include <algorithm>
#include <map>

namespace packsim {

// Each kernel element reads an evenly spaced run. Runs can overlap only within a residue of the
// stride, and there they begin in the order of the kernel elements.
Index elements_read(const Slide& slide) {
  std::map<Index, Index> covered_to;
  Index total = 0;
  for (Index k = 0; k < slide.kernel; ++k) {
    const Index start = slide.source(0, k);
    const Index residue = (start % slide.stride + slide.stride) % slide.stride;
    const Index first = (start - residue) / slide.stride;
    const Index end = std::min(first + slide.output,
                               ceil_div(std::max<Index>(slide.input - residue, 0), slide.stride));
    Index& covered = covered_to[residue];
    total += std::max<Index>(end - std::max(first, covered), 0);
    covered = std::max(covered, end);
  }
  return total;
}

}  // namespace packsim
