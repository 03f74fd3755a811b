#include "models/operand/values.h"

#include "models/tensor/instructions.h"

namespace packsim {
namespace {

// Each word of the stream gives eight elements.
void draw_bytes(const Generator& generator, RandomStream stream, Byte* out, Index count) {
  for (Index i = 0; i < count / 8; ++i) write_as(out, i, stream.word(i));
  for (Index i = count / 8 * 8; i < count; ++i) out[i] = Byte(stream.word(i / 8) >> (i % 8 * 8));
  const auto width = static_cast<std::uint16_t>(generator.high - generator.low + 1);
  const auto low = static_cast<Byte>(generator.low);
  for (Index i = 0; i < count; ++i) {
    out[i] = static_cast<Byte>(low + (static_cast<std::uint16_t>(out[i] * width + width / 2) >> 8));
  }
}

void draw(const Generator& generator, RandomStream stream, Range elements, Tensor& tensor) {
  if (!is_wide(tensor.type()))
    return vectorised<draw_bytes>(generator, stream, tensor.data() + elements.first,
                                  elements.count);
  const std::int64_t width = std::int64_t{generator.high} - generator.low + 1;
  for (Index i = 0; i < elements.count; ++i) {
    const auto drawn = static_cast<std::int64_t>(stream.word(i) % width);
    tensor.set(elements.first + i, static_cast<std::int32_t>(generator.low + drawn));
  }
}

// The range is about the mean zero point, and each filter's values move to its own.
void follow_zero_points(const Operand& weights, Tensor& values) {
  const Quantization& q = weights.quantization;
  const Index each = values.size() / weights.shape[0];
  for (Index i = 0; i < values.size(); ++i) {
    values.set(i, std::clamp(values.at(i) - q.zero_point + weights.filter_zero_points[i / each],
                             lowest(q.type), highest(q.type)));
  }
}

}  // namespace

std::shared_ptr<const Tensor> values_of(const Operand& operand) {
  if (!operand.generator) return operand.file;
  const Generator& generator = *operand.generator;
  auto tensor = std::make_shared<Tensor>(operand.shape, operand.quantization.type);
  if (const auto& batch = generator.sequences) {
    const Index row = operand.shape.back();
    for (Index s = 0; s < batch->sequences(); ++s) {
      draw(generator, generator.stream.branch(s),
           {batch->slot(s).first * row, batch->length(s) * row}, *tensor);
    }
  } else {
    draw(generator, generator.stream, {0, tensor->size()}, *tensor);
  }
  if (!operand.filter_zero_points.empty()) follow_zero_points(operand, *tensor);
  return tensor;
}

}  // namespace packsim
