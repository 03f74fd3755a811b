#include "sim/formats/layer_keys.h"

#include "models/tensor/errors.h"
#include "models/workload/shapes.h"
#include "sim/formats/npy.h"
#include "sim/formats/spelling.h"

namespace packsim {
namespace {

double read_scale(const Node& node) { return node.number(1e-30, 1e30); }

void read_quantization(const Node& node, OutputSpec& spec) {
  if (const Node* type = node.find("type")) spec.type = static_cast<Type>(type->choice(kTypeNames));
  if (const Node* zero = node.find("zero_point")) {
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

TensorSpec read_tensor(const Node& node) {
  if (!node.is_map()) node.expected("a tensor, such as {shape: [2, 3]} or {file: x.npy}");
  node.allow({"shape", "file", "type", "scale", "zero_point"});
  TensorSpec spec;
  read_quantization(node, spec);
  if (const Node* shape = node.find("shape")) spec.shape = shape->integers(1, kLongestAxis);
  if (const Node* scale = node.find("scale")) {
    if (!scale->is_list() || scale->items.empty() || node.key != "weights")
      spec.scale = read_scale(*scale);
    for (const Node& item : scale->items) spec.filter_scales.push_back(read_scale(item));
  }
  if (const Node* file = node.find("file")) {
    spec.file_name = file->path().string();
    try {
      spec.file = std::make_shared<const Tensor>(read_npy(file->path()));
    } catch (const InputError& error) {
      file->fail(error.what());
    }
  }
  return spec;
}

OutputSpec read_output(const Node& layer) {
  OutputSpec spec;
  if (const Node* node = layer.find("output")) {
    node->allow({"type", "scale", "zero_point"});
    read_quantization(*node, spec);
    if (const Node* scale = node->find("scale")) spec.scale = read_scale(*scale);
  }
  return spec;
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
