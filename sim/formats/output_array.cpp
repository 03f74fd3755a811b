#include "sim/formats/output_array.h"

#include <fmt/format.h>

#include "models/tensor/errors.h"
#include "models/workload/result_scales.h"
#include "sim/formats/float16.h"
#include "sim/formats/npy.h"

namespace packsim {
namespace {

class OutputConversion {
 public:
  OutputConversion(const Workload& workload, const Output& output, const Tensor& result)
      : workload_(workload), output_(output), result_(result) {}

  OutputArray to(OutputType type) const {
    switch (type) {
      case OutputType::float16: return reals("<f2", to_float16);
      case OutputType::float32: return reals("<f4", [](double x) { return static_cast<float>(x); });
      case OutputType::float64: return reals("<f8", [](double x) { return x; });
      case OutputType::int8: return integers<std::int8_t>(Type::int8);
      case OutputType::uint8: return integers<std::uint8_t>(Type::uint8);
      case OutputType::int16: return integers<std::int16_t>(Type::int16);
      case OutputType::uint16:
        return array_of("<u2",
                        [&](Index i) { return static_cast<std::uint16_t>(stored(i) - INT16_MIN); });
      case OutputType::int32: return integers<std::int32_t>(Type::int32);
      case OutputType::int64: return integers<std::int64_t>(Type::int64);
      case OutputType::boolean: break;
    }
    return array_of("|b1", [&](Index i) { return stored(i) != 0; });
  }

 private:
  std::int64_t stored(Index i) const { return read_integer(result_.type(), result_.data(), i); }

  template <class Function>
  OutputArray array_of(std::string_view description, Function element) const {
    OutputArray array{description, output_.shape,
                      std::vector<Byte>(result_.size() * sizeof(decltype(element(0))))};
    for (Index i = 0; i < result_.size(); ++i) write_as(array.bytes.data(), i, element(i));
    return array;
  }

  template <class Function>
  OutputArray reals(std::string_view description, Function narrow) const {
    const Layer& layer = workload_.layers[output_.layer.value()];
    const ResultScales scales = result_scales(workload_, layer).value();
    const std::int64_t zero_point = workload_.output(layer).quantization.zero_point;
    return array_of(description, [&](Index i) {
      return narrow(scales.at(i) * static_cast<double>(stored(i) - zero_point));
    });
  }

  template <class T>
  OutputArray integers(Type type) const {
    return array_of(npy_description(type), [&](Index i) {
      const auto value = static_cast<T>(stored(i));
      if (value == stored(i)) return value;
      throw InputError(fmt::format("{}: element {} is {}, which is no {}; give it a wider type",
                                   output_.origin, to_text(coordinates(output_.shape, i)),
                                   stored(i), name_of(type)));
    });
  }

  const Workload& workload_;
  const Output& output_;
  const Tensor& result_;
};

}  // namespace

OutputArray stored_array(const Tensor& tensor) {
  return {npy_description(tensor.type()),
          tensor.shape(),
          {tensor.data(), tensor.data() + tensor.byte_count()}};
}

OutputArray output_array(const Workload& workload, const Output& output, const Tensor& result) {
  if (output.type) return OutputConversion(workload, output, result).to(*output.type);
  OutputArray array = stored_array(result);
  array.shape = output.shape;
  return array;
}

std::function<void(const Layer&, const Tensor&)> output_array_sink(
    const Workload& workload, std::function<void(const Output&, OutputArray)> take) {
  std::multimap<std::string, Output> by_layer;
  for (const Output& output : outputs_of(workload)) {
    if (output.layer) by_layer.emplace(workload.layers[*output.layer].name, output);
  }
  return [by_layer, &workload, take = std::move(take)](const Layer& layer, const Tensor& result) {
    for (auto [at, end] = by_layer.equal_range(layer.name); at != end; ++at)
      take(at->second, output_array(workload, at->second, result));
  };
}

}  // namespace packsim
