#include "models/operand/from_spec.h"

#include <fmt/format.h>

#include <cmath>
#include <numeric>

#include "models/operand/groups.h"
#include "models/tensor/errors.h"
#include "models/tensor/limits.h"

namespace packsim {
namespace {

// Generated values then have a deviation near 1.
constexpr double kGeneratedScale = 1.0 / 64;
constexpr double kGeneratedInt16Scale = 0x1p-14;
constexpr double kGeneratedInt32Scale = 0x1p-22;
constexpr std::int32_t kGeneratedInt32Reach = 1 << 23;

Shape settle_shape(const TensorSpec& spec, const OperandRole& role) {
  if (spec.file && spec.shape && spec.file->shape() != *spec.shape) {
    throw KeyError(role.key,
                   fmt::format("{} holds {}, but shape is {}; correct it or leave it out",
                               spec.file_name, to_text(spec.file->shape()), to_text(*spec.shape)));
  }
  const std::optional<Shape> given = spec.file ? spec.file->shape() : spec.shape;
  if (given && role.shape && *given != *role.shape) {
    throw KeyError(role.key, fmt::format("{} is {}, but this layer needs {}; change one to match",
                                         spec.file ? spec.file_name : "the shape of " + role.key,
                                         to_text(*given), to_text(*role.shape)));
  }
  if (!given && !role.shape) {
    throw KeyError(role.key, "the tensor's shape is unknown; give 'shape' or 'file'");
  }
  Shape shape = given ? *given : *role.shape;
  check_size(shape, role.key);
  return shape;
}

std::string_view types_up_to(Type widest) {
  if (widest == Type::int32) return "int8, uint8, int16 or int32";
  return widest == Type::int16 ? "int8, uint8 or int16" : "int8 or uint8";
}

Operand make_operand(const TensorSpec& spec, const OperandRole& role, Type usual) {
  Operand operand{.name = role.name, .shape = settle_shape(spec, role), .file = spec.file};
  const Type type = spec.file ? spec.file->type() : spec.type.value_or(usual);
  if (spec.type && *spec.type != type) {
    throw KeyError(role.key, fmt::format("{} holds {}, but type is {}; files are never cast, so "
                                         "correct the type or save the file again",
                                         spec.file_name, name_of(type), name_of(*spec.type)));
  }
  if (size_of(type) < size_of(usual) ||
      size_of(type) > std::max(size_of(usual), size_of(role.widest))) {
    throw KeyError(
        role.key,
        fmt::format("{} is {}; it must be {}", spec.file ? spec.file_name : role.key, name_of(type),
                    usual == Type::int32 ? "int32" : types_up_to(role.widest)));
  }
  if (spec.groups && !role.may_be_int4)
    throw KeyError(role.key, "only the weights of a linear layer can be int4; use int8");
  operand.quantization = {.type = type, .zero_point = spec.zero_point.value_or(0)};
  check_zero_point(operand.quantization, role.key);
  if (spec.range && spec.file)
    throw KeyError(role.key, "range is for generated values; remove it, or the file");
  if (spec.range && ((*spec.range)[0] < lowest(type) || (*spec.range)[1] > highest(type))) {
    throw KeyError(role.key, fmt::format("the range goes beyond {}; keep it within {} to {}",
                                         name_of(type), lowest(type), highest(type)));
  }
  if (!spec.file) {
    operand.generator = Generator{.stream = RandomStream(role.seed).branch(role.name)};
  }
  return operand;
}

// Zero points that are all equal are one zero point.
void set_zero_points(Operand& weights, const std::vector<std::int32_t>& all,
                     const std::string& key) {
  if (std::ssize(all) != weights.shape[0]) {
    throw KeyError(key, fmt::format("{} zero points for {} filters; give one, or one per filter",
                                    all.size(), weights.shape[0]));
  }
  Quantization& q = weights.quantization;
  for (const std::int32_t zero_point : all) check_zero_point({q.type, 1, zero_point}, key);
  q.zero_point = static_cast<std::int32_t>(std::accumulate(all.begin(), all.end(), Index{0}) /
                                           std::ssize(all));
  if (std::ranges::count(all, all[0]) != std::ssize(all)) weights.filter_zero_points = all;
}

// A file of int32 is far from filling its type, so its values are looked at.
void set_int32_range(Operand& operand, const TensorSpec& spec) {
  auto [low, high] = spec.range.value_or(
      spec.file ? std::array{0, 1} : std::array{-kGeneratedInt32Reach, kGeneratedInt32Reach});
  for (Index i = 0; spec.file && i < spec.file->size(); ++i) {
    low = std::min(low, spec.file->at(i));
    high = std::max(high, spec.file->at(i));
  }
  set_range(operand, low, high);
  operand.bound = operand.quantization.scale * std::max({1.0 * high, -1.0 * low, 1.0});
}

double generated_scale(Type type) {
  if (type == Type::int32) return kGeneratedInt32Scale;
  return type == Type::int16 ? kGeneratedInt16Scale : kGeneratedScale;
}

}  // namespace

Operand make_tensor(const TensorSpec& spec, const OperandRole& role) {
  Operand operand = make_operand(spec, role, Type::int8);
  Quantization& q = operand.quantization;
  q.scale = spec.scale.value_or(spec.file ? 1 : generated_scale(q.type));
  if (operand.is(Type::int32)) {
    set_int32_range(operand, spec);
    return operand;
  }
  if (const std::vector<double>& scales = spec.filter_scales; !scales.empty()) {
    const Index filters = role.filters != 0 ? role.filters : operand.shape[0];
    if (std::ssize(scales) != filters) {
      throw KeyError(role.key, fmt::format("{} scales for {} filters; give one, or one per filter",
                                           scales.size(), filters));
    }
    operand.filter_scales = scales;
    const double squares = std::inner_product(scales.begin(), scales.end(), scales.begin(), 0.0);
    q.scale = std::sqrt(squares / static_cast<double>(scales.size()));
  }
  if (spec.groups) {
    set_groups(operand, spec, role.key);
    return operand;
  }
  if (!spec.filter_zero_points.empty()) set_zero_points(operand, spec.filter_zero_points, role.key);
  // Around a zero point near the end of its type there is no room: take the whole type then.
  const auto room = [&](int zero_point) {
    return std::min(highest(q.type) - zero_point, zero_point - lowest(q.type));
  };
  int reach = room(q.zero_point);
  for (const int own : operand.filter_zero_points) reach = std::min(reach, std::max(room(own), 32));
  if (spec.range) {
    set_range(operand, (*spec.range)[0], (*spec.range)[1]);
  } else if (reach >= 32) {
    set_range(operand, q.zero_point - reach, q.zero_point + reach);
  } else {
    set_range(operand, lowest(q.type), highest(q.type));
  }
  return operand;
}

Operand make_bias(const TensorSpec& spec, const OperandRole& role, double scale, double deviation) {
  Operand operand = make_operand(spec, role, Type::int32);
  operand.quantization.scale = scale;
  const auto reach = static_cast<int>(std::clamp(std::sqrt(3.0) * deviation / scale, 1.0, 0x1p28));
  const auto [low, high] = spec.range.value_or(std::array{-reach, reach});
  set_range(operand, low, high);
  operand.expected.spatial = 0;
  return operand;
}

void set_range(Operand& operand, std::int32_t low, std::int32_t high) {
  operand.expected = expected_in_range(operand.quantization, low, high);
  if (operand.generator) {
    operand.generator->low = low;
    operand.generator->high = high;
  }
}

void set_scale(Operand& operand, double scale) {
  const double gain = scale / operand.quantization.scale;
  operand.quantization.scale = scale;
  operand.expected.mean *= gain;
  operand.expected.variance *= gain * gain;
  operand.expected.spatial *= gain * gain;
}

TensorSpec spec_of(const Operand& operand, std::shared_ptr<const Tensor> values) {
  TensorSpec spec{spec_of(operand.quantization)};
  spec.filter_scales = operand.filter_scales;
  spec.filter_zero_points = operand.filter_zero_points;
  spec.groups = operand.groups;
  spec.file = std::move(values);
  spec.file_name = operand.name;
  return spec;
}

void check_zero_point(const Quantization& q, const std::string& key) {
  if (q.type == Type::int32 && q.zero_point != 0) {
    throw KeyError(key, "int32 values have no zero point; leave it out");
  }
  if (q.zero_point < lowest(q.type) || q.zero_point > highest(q.type)) {
    throw KeyError(key, fmt::format("zero_point {} is no {} value; use {} to {}", q.zero_point,
                                    name_of(q.type), lowest(q.type), highest(q.type)));
  }
}

}  // namespace packsim
