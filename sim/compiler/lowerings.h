// The lowerings of the steps that need no search. All arguments must outlive the lowering.
#pragma once

#include "sim/compiler/emitter.h"
#include "sim/compiler/layout.h"
#include "sim/compiler/lowering.h"

namespace packsim {

// Add, Mul, Tradd, Trmul, Gelu, Concat and Transpose.
Lowering lower_elements(const Workload& workload, const Step& step, const Layout& layout,
                        Emitter& emitter);
// Softmax and LayerNorm.
Lowering lower_rows(const Workload& workload, const Step& step, const Layout& layout,
                    Emitter& emitter);
Lowering lower_attention(const Workload& workload, const Step& step, const Layout& layout,
                         Emitter& emitter);
Lowering lower_vgemm(const Workload& workload, const Step& step, const Layout& layout,
                     Emitter& emitter);
Lowering lower_offsets(const Workload& workload, const Step& step, const Layout& layout,
                       Emitter& emitter);
Lowering lower_indices(const Workload& workload, const Step& step, const Layout& layout,
                       Emitter& emitter);
// Pad and Unpad.
Lowering lower_padding(const Workload& workload, const Step& step, const Layout& layout,
                       Emitter& emitter);
// The elements of one sequence in the input of such a step, and where they begin in its output.
std::pair<Range, Index> token_move(const Step& step, Index sequence, Index width);

// The block of a step that only streams: large enough to hide DRAM's latency, and small enough
// that there are several for each engine to overlap.
inline Index streaming_block(const Config& config, Index elements) {
  return std::clamp<Index>(elements / (8 * config.engines), 2 * kKiB, 16 * kKiB);
}

}  // namespace packsim
