#include "sim/formats/layer_keys.h"

#include <utility>

#include "models/tensor/errors.h"
#include "models/workload/shapes.h"
#include "sim/formats/npy.h"
#include "sim/formats/spelling.h"

namespace packsim {
namespace {

double read_scale(const Node& node) { return node.number(1e-30, 1e30); }

// A number, a list, or {file: x.npy}.
std::vector<double> read_scales(const Node& node) {
  std::vector<double> scales;
  if (node.is_map()) {
    node.allow({"file"});
    const Node& file = node.require("file");
    try {
      scales = read_npy_numbers(file.path()).numbers;
    } catch (const InputError& error) {
      file.fail(error.what());
    }
    if (std::ranges::all_of(scales, [](double s) { return s >= 1e-30 && s <= 1e30; }))
      return scales;
    file.fail(file.path().string() + " holds a scale that is not from 1e-30 to 1e30; correct it");
  }
  if (!node.is_list() || node.items.empty()) return {read_scale(node)};
  for (const Node& item : node.items) scales.push_back(read_scale(item));
  return scales;
}

double only_scale(const Node& node, const std::vector<double>& scales) {
  if (node.is_list() || scales.size() != 1) node.expected("one number");
  return scales[0];
}

// With `by_filter`, the zero point may be a list.
void read_quantization(const Node& node, OutputSpec& spec,
                       std::vector<std::int32_t>* by_filter = nullptr) {
  if (const Node* type = node.find("type")) spec.type = static_cast<Type>(type->choice(kTypeNames));
  const Node* zero = node.find("zero_point");
  if (zero == nullptr) return;
  if (by_filter != nullptr && zero->is_list() && !zero->items.empty()) {
    const Shape all = zero->integers(INT8_MIN, UINT8_MAX);
    by_filter->assign(all.begin(), all.end());
  } else {
    spec.zero_point = static_cast<std::int32_t>(zero->integer(INT8_MIN, UINT8_MAX));
  }
}

std::array<Index, 2> read_pair(const Node& node, Index min) {
  if (!node.is_list()) return {node.integer(min, kLongestAxis), node.integer(min, kLongestAxis)};
  if (node.items.size() != 2) node.expected("a number, or [height, width]");
  return {node.items[0].integer(min, kLongestAxis), node.items[1].integer(min, kLongestAxis)};
}

void read_padding(const Node& node, Window& window) {
  if (node.is_scalar() && !parse_number(node.scalar)) {
    window.same = node.choice(std::array<std::string_view, 2>{"valid", "same"}) == 1;
  } else if (node.is_list() && node.items.size() != 2) {
    if (node.items.size() != 4) node.expected("n, [height, width] or [top, left, bottom, right]");
    std::ranges::copy(node.integers(0, kLongestAxis), window.padding.begin());
  } else {
    const auto [height, width] = read_pair(node, 0);
    window.padding = {height, width, height, width};
  }
}

}  // namespace

TensorSpec read_tensor(const Node& node, bool weights) {
  if (!node.is_map()) node.expected("a tensor, such as {shape: [2, 3]} or {file: x.npy}");
  node.allow({"shape", "file", "type", "scale", "zero_point", "range"});
  TensorSpec spec;
  if (const Node* range = node.find("range")) {
    const Shape ends = range->integers(INT32_MIN / 2, INT32_MAX / 2);
    if (ends.size() != 2 || ends[0] > ends[1]) range->expected("[lowest, highest]");
    spec.range = {static_cast<std::int32_t>(ends[0]), static_cast<std::int32_t>(ends[1])};
  }
  read_quantization(node, spec, weights ? &spec.filter_zero_points : nullptr);
  if (const Node* shape = node.find("shape")) spec.shape = shape->integers(1, kLongestAxis);
  if (const Node* scale = node.find("scale")) {
    spec.filter_scales = read_scales(*scale);
    if (!weights || (spec.filter_scales.size() == 1 && !scale->is_list())) {
      spec.scale = only_scale(*scale, std::exchange(spec.filter_scales, {}));
    }
  }
  if (const Node* held = node.find("file"); held != nullptr && held->tensor) {
    spec.file_name = held->scalar;
    spec.file = held->tensor;
  } else if (const Node* file = node.find("file")) {
    spec.file_name = file->path().string();
    try {
      spec.file = std::make_shared<const Tensor>(read_npy(file->path()));
    } catch (const InputError& error) {
      file->fail(error.what());
    }
  }
  return spec;
}

OutputSpec read_quantized(const Node& output) {
  OutputSpec spec;
  output.allow({"type", "scale", "zero_point"});
  read_quantization(output, spec);
  if (const Node* scale = output.find("scale"))
    spec.scale = only_scale(*scale, read_scales(*scale));
  return spec;
}

OutputSpec read_output(const Node& layer) {
  const Node* output = layer.find("output");
  return output != nullptr ? read_quantized(*output) : OutputSpec{};
}

std::optional<TensorSpec> read_bias(const Node* bias) {
  if (bias != nullptr && bias->is_map()) return read_tensor(*bias);
  return bias != nullptr && bias->boolean() ? std::optional(TensorSpec{}) : std::nullopt;
}

Activation read_activation(const Node& layer, Activation usual) {
  const Node* node = layer.find("activation");
  return node != nullptr ? static_cast<Activation>(node->choice(kActivationNames)) : usual;
}

Index read_size(const Node& layer, std::string_view key, std::optional<Index> usual) {
  return usual && layer.find(key) == nullptr ? *usual : layer.require(key).integer(1, kLongestAxis);
}

Window read_window(const Node& layer, bool pool) {
  Window window;
  const Node& kernel = layer.require("kernel");
  if (pool && lower_case(kernel.scalar) == "global") {
    for (const char* key : {"stride", "dilation", "padding", "ceil"}) {
      if (const Node* spare = layer.find(key)) {
        spare->key_where.fail("a global pool takes the whole map once; remove '" + spare->key +
                              "'");
      }
    }
    return {.global = true};
  }
  window.kernel = read_pair(kernel, 1);
  if (pool) window.stride = window.kernel;
  if (const Node* stride = layer.find("stride")) window.stride = read_pair(*stride, 1);
  if (const Node* dilation = layer.find("dilation")) window.dilation = read_pair(*dilation, 1);
  if (const Node* padding = layer.find("padding")) read_padding(*padding, window);
  if (const Node* ceil = layer.find("ceil")) window.ceil = ceil->boolean();
  return window;
}

Mapping read_mapping(const Node& node, bool pool) {
  std::vector<std::string_view> keys{"lanes", "keep", "result"};
  for (const MappingSize& size : kMappingSizes) keys.push_back(size.key);
  if (pool) std::erase_if(keys, [](std::string_view key) { return !applies_to_pools(key); });
  node.allow(keys);

  Mapping m;
  for (const MappingSize& size : kMappingSizes) {
    if (const Node* value = node.find(size.key)) m.*size.field = value->integer(1, kLongestAxis);
  }
  if (const Node* lanes = node.find("lanes")) m.lanes = Mapping::Lanes(lanes->choice(kLanesNames));
  if (const Node* keep = node.find("keep")) m.keep = Mapping::Keep(keep->choice(kKeepNames));
  if (const Node* result = node.find("result"))
    m.result = Mapping::Result(result->choice(kResultNames));
  return m;
}

}  // namespace packsim
