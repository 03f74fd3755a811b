// Work that the accelerator leaves to the host, such as a non-maximum suppression. Its inputs must
// reach DRAM. Neither its time nor its result is modelled: the output is one 0, which feeds no
// layer.
#pragma once

#include "models/ops/common/operator.h"

namespace packsim {

struct HostNode : TakesWide {
  static constexpr std::string_view kName = "host";
  static constexpr int kInputs = kAnyNumberOrNone;
  static constexpr Storage kStorage = Storage::row_major;

  static LayerKeys keys(StepSettings& /*s*/) { return {}; }
  static Shape shape(const InputShapes& /*inputs*/) { return {1}; }
  static Work work(const InputShapes& /*inputs*/, const Shape& /*output*/) { return kNoMacs; }
  static ScaledOutput scales(ScaleRule& /*rule*/) {
    return {.quantization = {.type = Type::int64}};
  }
  static bool draw(RandomLayer& /*layer*/) { return true; }
};

}  // namespace packsim
