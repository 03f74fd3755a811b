#include "sim/formats/workload/tensor_keys.h"

#include <algorithm>
#include <utility>

#include "models/tensor/errors.h"
#include "models/tensor/limits.h"
#include "sim/document/spelling.h"
#include "sim/formats/npy.h"

namespace packsim {
namespace {

constexpr double kFinestScale = 1e-30;
constexpr double kCoarsestScale = 1e30;

// A number, a list, or {file: x.npy}.
std::vector<double> read_scales(InputFiles& files, const Node& node) {
  std::vector<double> scales;
  if (node.is_map()) {
    node.allow({"file"});
    const Node& file = node.require("file");
    try {
      scales = read_npy_numbers(files, file.path()).numbers;
    } catch (const InputError& error) {
      file.fail(error.what());
    }
    const auto legal = [](double scale) {
      return scale >= kFinestScale && scale <= kCoarsestScale;
    };
    if (std::ranges::all_of(scales, legal)) return scales;
    file.fail(file.path().string() + " holds a scale that is not from 1e-30 to 1e30; correct it");
  }
  if (!node.is_list() || node.items.empty()) return {node.number(kFinestScale, kCoarsestScale)};
  for (const Node& item : node.items) scales.push_back(item.number(kFinestScale, kCoarsestScale));
  return scales;
}

double only_scale(const Node& node, const std::vector<double>& scales) {
  if (node.is_list() || scales.size() != 1) node.expected("one number");
  return scales[0];
}

bool is_int4(const Node& tensor) {
  const Node* type = tensor.find("type");
  return type != nullptr && lower_case(type->scalar) == "int4";
}

// With `by_filter` it is of weights: the zero point may be a list, and the type int4.
void read_type_and_zero_point(const Node& node, OutputSpec& spec,
                              std::vector<std::int32_t>* by_filter = nullptr) {
  if (const Node* type = node.find("type");
      type != nullptr && !(by_filter != nullptr && is_int4(node)))
    spec.type = static_cast<Type>(type->choice(kTypeNames));
  const Node* zero = node.find("zero_point");
  if (zero == nullptr) return;
  if (by_filter != nullptr && zero->is_list() && !zero->items.empty()) {
    const Shape all = zero->integers(INT8_MIN, UINT8_MAX);
    by_filter->assign(all.begin(), all.end());
  } else {
    spec.zero_point = static_cast<std::int32_t>(zero->integer(INT16_MIN, INT16_MAX));
  }
}

void read_file(InputFiles& files, const Node& file, TensorSpec& spec) {
  if (file.tensor) {
    spec.file_name = file.scalar;
    spec.file = file.tensor;
    return;
  }
  spec.file_name = file.path().string();
  try {
    spec.file = std::make_shared<const Tensor>(read_npy(files, file.path()));
  } catch (const InputError& error) {
    file.fail(error.what());
  }
}

WeightGroups read_groups(InputFiles& files, const Node& weights) {
  WeightGroups groups;
  const Node* node = weights.find("groups");
  if (node == nullptr) return groups;
  node->allow({"size", "multipliers", "zero_points"});
  if (const Node* size = node->find("size"))
    groups.size = size->integer(kSmallestGroup, kLargestGroup);
  const auto tensor = [&](std::string_view key) {
    TensorSpec spec;
    if (const Node* given = node->find(key)) {
      given->allow({"file"});
      read_file(files, given->require("file"), spec);
    }
    return spec.file;
  };
  groups.multipliers = tensor("multipliers");
  groups.zero_points = tensor("zero_points");
  return groups;
}

TensorSpec read_spec(InputFiles& files, const Node& node, bool by_filter) {
  if (!node.is_map()) node.expected("a tensor, such as {shape: [2, 3]} or {file: x.npy}");
  std::vector<std::string_view> keys{"shape", "file", "type", "scale", "zero_point", "range"};
  const bool int4 = by_filter && is_int4(node);
  if (int4) keys.emplace_back("groups");
  node.allow(keys);
  TensorSpec spec;
  if (int4) spec.groups = read_groups(files, node);
  if (const Node* range = node.find("range")) {
    const Shape ends = range->integers(INT32_MIN / 2, INT32_MAX / 2);
    if (ends.size() != 2 || ends[0] > ends[1]) range->expected("[lowest, highest]");
    spec.range = {static_cast<std::int32_t>(ends[0]), static_cast<std::int32_t>(ends[1])};
  }
  read_type_and_zero_point(node, spec, by_filter ? &spec.filter_zero_points : nullptr);
  if (const Node* shape = node.find("shape")) spec.shape = shape->integers(1, kLongestAxis);
  if (const Node* scale = node.find("scale")) {
    spec.filter_scales = read_scales(files, *scale);
    if (!by_filter || (spec.filter_scales.size() == 1 && !scale->is_list())) {
      spec.scale = only_scale(*scale, std::exchange(spec.filter_scales, {}));
    }
  }
  if (const Node* file = node.find("file")) read_file(files, *file, spec);
  return spec;
}

}  // namespace

TensorSpec read_tensor(InputFiles& files, const Node& node) {
  return read_spec(files, node, false);
}
TensorSpec read_weights(InputFiles& files, const Node& node) {
  return read_spec(files, node, true);
}

std::optional<TensorSpec> read_bias(InputFiles& files, const Node& node) {
  if (node.is_map()) {
    Node tensor = node;
    std::erase_if(tensor.items, [](const Node& item) { return item.key == "convert"; });
    TensorSpec spec = read_tensor(files, tensor);
    if (const Node* convert = node.find("convert")) spec.convert = convert->boolean();
    return spec;
  }
  return node.boolean() ? std::optional(TensorSpec{}) : std::nullopt;
}

OutputSpec read_output(InputFiles& files, const Node& node) {
  OutputSpec spec;
  node.allow({"type", "scale", "zero_point"});
  read_type_and_zero_point(node, spec);
  if (const Node* scale = node.find("scale")) {
    spec.scaled = lower_case(scale->scalar) == "auto";
    if (!spec.scaled) spec.scale = only_scale(*scale, read_scales(files, *scale));
  }
  return spec;
}

}  // namespace packsim
