// How each operator runs. It has either a `window_task`, which the mapper cuts into blocks, or a
// `lower` here, which needs no search. One that has neither does not compile.
#pragma once

#include "sim/compiler/emit/step_context.h"
#include "sim/compiler/window/window_task.h"

namespace packsim {

// Nothing unless the step is a product or a pool.
std::optional<WindowTask> window_task_of(const TaskContext& context);
// Attention has a search of its own. The mapping must outlive the lowering.
struct AttentionMapping;
Lowering lower_attention(const AttentionMapping& mapping, StepContext c);
// For any other step.
Lowering lower_step(StepContext context);

// No operator borrows the lowering of one that it derives from.
template <class Op>
Lowering lower(const Op& op, StepContext c) = delete;

// lower_elements.cpp
Lowering lower(const Add& op, StepContext c);
Lowering lower(const Mul& op, StepContext c);
Lowering lower(const Tradd& op, StepContext c);
Lowering lower(const Trmul& op, StepContext c);
Lowering lower(const Gelu& op, StepContext c);
Lowering lower(const Rescale& op, StepContext c);
Lowering lower(const Concat& op, StepContext c);
Lowering lower(const Sub& op, StepContext c);
Lowering lower(const Div& op, StepContext c);
Lowering lower(const Max& op, StepContext c);
Lowering lower(const Min& op, StepContext c);
Lowering lower(const Prelu& op, StepContext c);
Lowering lower(const Rotate& op, StepContext c);
Lowering lower(const Function& op, StepContext c);

// lower_moves.cpp
Lowering lower(const Transpose& op, StepContext c);
Lowering lower(const Slice& op, StepContext c);
Lowering lower(const Gather& op, StepContext c);
Lowering lower(const Pad& op, StepContext c);
Lowering lower(const Expand& op, StepContext c);
Lowering lower(const Tile& op, StepContext c);
Lowering lower(const DepthToSpace& op, StepContext c);
Lowering lower(const SpaceToDepth& op, StepContext c);
Lowering lower(const DepthWindows& op, StepContext c);

// lower_maps.cpp
Lowering lower(const Resize& op, StepContext c);
Lowering lower(const Lrn& op, StepContext c);
Lowering lower(const Interleave& op, StepContext c);
Lowering lower(const VolumePool& op, StepContext c);
// lower_rows.cpp
Lowering lower(const Softmax& op, StepContext c);
Lowering lower(const LayerNorm& op, StepContext c);
Lowering lower(const RmsNorm& op, StepContext c);
Lowering lower(const GroupNorm& op, StepContext c);
Lowering lower(const InstanceNorm& op, StepContext c);
Lowering lower(const Reduce& op, StepContext c);
Lowering lower(const ArgMax& op, StepContext c);
Lowering lower(const ArgMin& op, StepContext c);
// lower_vgemm.cpp
Lowering lower(const Vgemm& op, StepContext c);
// lower_indices.cpp
Lowering lower(const Offsets& op, StepContext c);
Lowering lower(const TriuIndices& op, StepContext c);
Lowering lower(const TrilIndices& op, StepContext c);
// lower_tokens.cpp
Lowering lower(const PadTokens& op, StepContext c);
Lowering lower(const UnpadTokens& op, StepContext c);
Lowering lower(const AppendTokens& op, StepContext c);
Lowering lower(const Embedding& op, StepContext c);
// These take no command: the layout gives the output the input's bytes.
inline Lowering lower(const Flatten& /*op*/, StepContext /*c*/) { return {}; }
inline Lowering lower(const Reshape& /*op*/, StepContext /*c*/) { return {}; }

// Nor does the host's work.
inline Lowering lower(const HostNode& /*op*/, StepContext /*c*/) { return {}; }

// For a PadTokens or an UnpadTokens with rows of this width: the stretch of one sequence in its
// input, and where that begins in its output.
std::pair<Range, Index> token_move(const Step& step, Index sequence, Index width);

}  // namespace packsim
