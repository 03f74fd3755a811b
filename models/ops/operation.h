// The list of all operators. Each has a unit of its own in this folder, and joins the list with an
// include and its name.
#pragma once

#include <variant>

#include "models/ops/add.h"
#include "models/ops/attention.h"
#include "models/ops/attention_layer.h"
#include "models/ops/concat.h"
#include "models/ops/conv.h"
#include "models/ops/conv_transpose.h"
#include "models/ops/decoder.h"
#include "models/ops/div.h"
#include "models/ops/embedding.h"
#include "models/ops/encoder.h"
#include "models/ops/extremes.h"
#include "models/ops/flatten.h"
#include "models/ops/function.h"
#include "models/ops/gather.h"
#include "models/ops/gelu.h"
#include "models/ops/groupnorm.h"
#include "models/ops/host_node.h"
#include "models/ops/layernorm.h"
#include "models/ops/linear.h"
#include "models/ops/lrn.h"
#include "models/ops/matmul.h"
#include "models/ops/mul.h"
#include "models/ops/pad.h"
#include "models/ops/pixel_shuffles.h"
#include "models/ops/pool.h"
#include "models/ops/prelu.h"
#include "models/ops/recurrent.h"
#include "models/ops/reduce.h"
#include "models/ops/repetitions.h"
#include "models/ops/rescale.h"
#include "models/ops/reshape.h"
#include "models/ops/resize.h"
#include "models/ops/rmsnorm.h"
#include "models/ops/rotary.h"
#include "models/ops/slice.h"
#include "models/ops/softmax.h"
#include "models/ops/sub.h"
#include "models/ops/token_steps.h"
#include "models/ops/tradd.h"
#include "models/ops/transpose.h"
#include "models/ops/triangle_indices.h"
#include "models/ops/trmm.h"
#include "models/ops/trmul.h"
#include "models/ops/vgemm.h"

namespace packsim {

// Most operators are both a kind of layer and its one step, and a new one goes here. The two lists
// after it add the few that are only one of those.
// clang-format off
template <class... Others>
using OneStepOperatorsAnd = std::variant<
    Conv, Linear, Matmul, MaxPool, AvgPool,
    Add, Sub, Mul, Div, Max, Min, Prelu, Concat, Rescale, Gelu, Function,
    Flatten, Reshape, Transpose, Slice, Gather, Embedding, Pad, Expand, Tile, DepthToSpace, SpaceToDepth,
    Resize, Reduce, ArgMax, ArgMin, HostNode,
    Softmax, LayerNorm, RmsNorm, GroupNorm, InstanceNorm, Lrn,
    Vgemm, Trmm, Tradd, Trmul, TriuIndices, TrilIndices,
    Others...>;
// clang-format on

// What a step does. Each is a StepOperator.
using Operation = OneStepOperatorsAnd<Attention, Offsets, PadTokens, UnpadTokens, AppendTokens,
                                      DepthWindows, VolumePool, Interleave, Rotate>;
// What a layer's `op` names. Each is a LayerOperator, and one that is not always one step has
// `add_steps`.
using LayerKind = OneStepOperatorsAnd<AttentionLayer, Encoder, Decoder, ConvTranspose, Rotary, Lstm,
                                      Gru, Named<Activation::sigmoid>, Named<Activation::silu>,
                                      Named<Activation::hardswish>, Named<Activation::hardsigmoid>,
                                      Named<Activation::tanh>, Named<Activation::leaky_relu>,
                                      Named<Activation::elu>, Named<Activation::mish>>;

std::string_view name_of(const Operation& op);
Storage storage_of(const Operation& op);
// int8 if the operator takes only 8 bits as this input.
Type widest_input(const Operation& op, std::size_t input);
// If the output is a stretch of the input's very bytes, the element at which it begins.
std::optional<Index> view_offset(const Operation& op, const Shape& input);
// Throws a KeyError for inputs that do not fit the operator, or for an output that is too large.
Shape output_shape(const Operation& op, const InputShapes& inputs);
Work work_of(const Operation& op, const InputShapes& inputs, const Shape& output);
ScaledOutput scales_of(const Operation& op, ScaleRule& rule);

// One of each, with its defaults.
const std::vector<LayerKind>& layer_kinds();
// Null if no layer has this `op`.
const LayerKind* find_layer_kind(std::string_view name);
std::string_view name_of(const LayerKind& kind);
int input_count(const LayerKind& kind);
KnownInputs known_inputs(const LayerKind& kind);
// They point into both arguments.
LayerKeys keys_of(LayerKind& kind, StepSettings& settings);
// All that a layer of this kind may have: `name`, `op`, `input` and those of its table.
std::vector<std::string_view> key_names(const LayerKind& kind);
// Whether `op` names a kind of layer that has this key.
bool has_key(std::string_view op, std::string_view key);
// Returns the layer's output.
OperandId add_steps(const LayerKind& kind, StepBuilder& builder,
                    const std::vector<OperandId>& inputs, const StepSettings& settings);

}  // namespace packsim
