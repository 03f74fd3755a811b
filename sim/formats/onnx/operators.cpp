#include "sim/formats/onnx/operators.h"

#include "sim/formats/onnx/translation.h"

namespace packsim::onnx_import {
namespace {

using T = Translation;

std::vector<OperatorRow> reducing_rows() {
  constexpr auto kPool =
      "auto_pad ceil_mode count_include_pad dilations kernel_shape pads storage_order strides";
  constexpr auto kRecurrent =
      "activations direction hidden_size input_forget layout linear_before_reset";
  std::vector<OperatorRow> rows{
      {"Conv",
       Kind::product,
       "auto_pad dilations group kernel_shape pads strides sums",
       shapes::conv,
       &T::convolve,
       {},
       element::of_sums},
      {"ConvTranspose", Kind::product,
       "auto_pad dilations group kernel_shape output_padding output_shape pads strides",
       shapes::conv_transpose, &T::convolve_transposed},
      {"MatMul", Kind::product, "sums", shapes::matmul, &T::multiply, {}, element::of_sums},
      {"LSTM", Kind::product, kRecurrent, shapes::recurrent, &T::recur},
      {"GRU", Kind::product, kRecurrent, shapes::recurrent, &T::recur},
      // Four of packsim's own, which expansions and patterns make.
      {"packsim.Linear",
       Kind::product,
       "transB sums",
       shapes::gemm,
       &T::multiply_by_weights,
       {},
       element::of_sums},
      {"packsim.Projection", Kind::product, "shape bias", shapes::projection, &T::project},
      {"packsim.Attention", Kind::product, "heads kv_heads sequences causal projected",
       shapes::same, &T::attend},
      {"packsim.Rotary", Kind::window, "interleaved", shapes::same, &T::rotate},
      {"MaxPool", Kind::window, kPool, shapes::pool, &T::pool, {}, element::then_indices},
      {"AveragePool", Kind::window, kPool, shapes::pool, &T::pool},
      {"GlobalMaxPool", Kind::window, "", shapes::pool, &T::pool},
      {"GlobalAveragePool", Kind::window, "", shapes::pool, &T::pool},
      {"Softmax", Kind::window, "axis", shapes::same, &T::softmax},
      {"LogSoftmax", Kind::window, "axis", shapes::same, &T::softmax},
      {"LayerNormalization", Kind::window, "axis epsilon stash_type", shapes::same,
       &T::normalise_rows},
      {"RMSNormalization", Kind::window, "axis epsilon stash_type", shapes::same,
       &T::normalise_rows},
      {"GroupNormalization", Kind::window, "epsilon num_groups stash_type", shapes::same,
       &T::normalise_groups},
      {"LRN", Kind::window, "alpha beta bias size", shapes::same, &T::normalise_locally},
  };
  for (const char* type : {"ArgMax", "ArgMin"})
    rows.push_back({type,
                    Kind::elements,
                    "axis keepdims select_last_index",
                    shapes::reduce,
                    &T::find_extreme,
                    {},
                    element::indices});
  for (const char* type : {"ReduceSum", "ReduceMean", "ReduceMax", "ReduceMin", "ReduceL1",
                           "ReduceL2", "ReduceSumSquare", "ReduceProd"})
    rows.push_back({type,
                    Kind::elements,
                    "axes keepdims noop_with_empty_axes",
                    shapes::reduce,
                    &T::reduce,
                    {fold::reduce}});
  return rows;
}

std::vector<OperatorRow> elementwise_rows() {
  const auto unchanged = [](const ScalarCall& c) { return c.x; };
  const auto row = [](const ScalarOperator& op, ShapeRule shapes, ElementRule element) {
    return OperatorRow{op.type, Kind::elements, op.attributes, shapes, &T::combine,
                       {},      element,        op.rule};
  };
  std::vector<OperatorRow> rows{
      row({"QuantizeLinear", quantised, "axis block_size output_dtype precision saturate"},
          shapes::scaled, element::of_zero_point),
      row({"DequantizeLinear", dequantised, "axis block_size output_dtype"}, shapes::scaled,
          element::of_second_input),
      row({"Cast", unchanged, "to saturate round_mode"}, shapes::same, element::cast_to)};
  for (const ScalarOperator& op : arithmetic_operators())
    rows.push_back(row(op, shapes::broadcast,
                       op.type == "Where" ? element::of_second_input : element::of_first_input));
  for (const ScalarOperator& op : logical_operators())
    rows.push_back(row(op, shapes::broadcast, element::boolean));
  return rows;
}

std::vector<OperatorRow> arranging_rows() {
  return {
      {"Reshape",
       Kind::move,
       "allowzero shape",
       shapes::reshape,
       &T::combine,
       {fold::same_numbers}},
      {"Transpose", Kind::move, "perm", shapes::transpose, &T::transpose, {fold::transpose}},
      {"Concat", Kind::move, "axis", shapes::concat, &T::concatenate, {fold::concat}},
      {"Slice", Kind::move, "starts ends axes steps", shapes::slice, &T::slice, {fold::slice}},
      {"Gather", Kind::move, "axis", shapes::gather, &T::gather, {fold::gather}},
      {"Pad", Kind::move, "mode pads value", shapes::pad, &T::pad, {fold::pad}},
      {"Expand", Kind::move, "shape", shapes::expand, &T::repeat, {fold::expand}},
      {"Tile", Kind::move, "repeats", shapes::tile, &T::repeat, {fold::tile}},
      {"DepthToSpace", Kind::move, "blocksize mode", shapes::shuffle, &T::shuffle},
      {"SpaceToDepth", Kind::move, "blocksize mode", shapes::shuffle, &T::shuffle},
      {"Resize",
       Kind::elements,
       "antialias axes coordinate_transformation_mode cubic_coeff_a exclude_outside "
       "extrapolation_value keep_aspect_ratio_policy mode nearest_mode scales sizes",
       shapes::resize,
       &T::resize,
       {fold::resize}},
  };
}

std::vector<OperatorRow> host_rows() {
  constexpr Kind kHost = Kind::host;
  std::vector<OperatorRow> rows{
      // Tensors that are made from settings or from shapes
      {"Constant",
       kHost,
       "value value_float value_floats value_int value_ints",
       shapes::constant,
       {},
       {fold::constant},
       element::of_attribute},
      {"ConstantOfShape",
       kHost,
       "value",
       shapes::filled,
       {},
       {fold::filled},
       element::of_attribute},
      {"Range", kHost, "", shapes::range, {}, {fold::range}},
      {"Shape",
       kHost,
       "start end",
       shapes::shape,
       {},
       {fold::shape, Needs::shapes},
       element::indices},
      {"Size", kHost, "", shapes::scalar, {}, {fold::size, Needs::shapes}, element::indices},
      // Addresses, or sizes, that follow from values
      {"GatherElements", kHost, "axis", shapes::of_indices, {}, {fold::gather_elements}},
      {"GatherND", kHost, "batch_dims", shapes::gather_nd, {}, {fold::gather_nd}},
      {"ScatterND", kHost, "reduction", shapes::same, {}, {fold::scatter_nd}},
      {"ScatterElements", kHost, "axis reduction", shapes::same},
      {"NonZero", kHost, "", shapes::non_zero, {}, {fold::non_zero}, element::indices},
      {"TopK", kHost, "axis k largest sorted", shapes::top_k, {}, {}, element::then_indices},
      {"OneHot", kHost, "axis", shapes::one_hot},
      {"GridSample", kHost, "align_corners mode padding_mode", shapes::grid_sample},
      {"RoiAlign", kHost,
       "coordinate_transformation_mode mode output_height output_width sampling_ratio "
       "spatial_scale",
       shapes::roi_align},
      {"NonMaxSuppression", kHost, "center_point_box", shapes::unknown, {}, {}, element::indices},
      {"Unique", kHost, "axis sorted", shapes::unknown, {}, {}, element::then_indices},
      {"Compress", kHost, "axis", shapes::unknown},
      // Others that the vector unit cannot do
      {"CumSum", kHost, "exclusive reverse", shapes::same, {}, {fold::running_sum}},
      {"Trilu", kHost, "upper k", shapes::same, {}, {fold::triangle}},
  };
  for (const char* type : {"RandomNormalLike", "RandomUniformLike"})
    rows.push_back({type, kHost, "dtype high low mean scale seed", shapes::same});
  return rows;
}

}  // namespace

const OperatorRow* find_operator(const std::string& type) {
  static const std::map<std::string_view, OperatorRow> kTable = [] {
    std::map<std::string_view, OperatorRow> table;
    for (const std::vector<OperatorRow>& rows :
         {reducing_rows(), elementwise_rows(), arranging_rows(), host_rows()}) {
      for (const OperatorRow& row : rows) table.emplace(row.type, row);
    }
    return table;
  }();
  const auto row = kTable.find(type);
  return row != kTable.end() ? &row->second : nullptr;
}

}  // namespace packsim::onnx_import
