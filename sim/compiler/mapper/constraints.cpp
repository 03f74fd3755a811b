#include "sim/compiler/mapper/constraints.h"

#include <fmt/format.h>

#include "models/tensor/errors.h"
#include "sim/compiler/mapper/candidates.h"
#include "sim/compiler/window/block_layout.h"

namespace packsim {

Mapping clipped(const WindowShape& shape, Mapping pinned) {
  const Mapping most = whole(shape);
  for (const MappingSize& size : kMappingSizes) {
    if (size.key.ends_with("engines")) continue;
    pinned.*size.field = std::min(pinned.*size.field, most.*size.field);
  }
  pinned.w = shape.in_whole_groups(pinned.w);
  pinned.result = Mapping::Result::any;
  return pinned;
}

void check_pins(const Config& config, const WindowShape& shape, const Step& step) {
  const auto refusal = [&](const std::string& why) { return InputError(step.origin + ": " + why); };
  const Mapping pinned = clipped(shape, step.pinned);
  const Mapping least = smallest(shape, pinned);
  if (pinned.algorithm == Mapping::Algorithm::winograd) {
    std::string obstacle = winograd_obstacle(config, shape);
    if (obstacle.empty() && (pinned.kernel_y % 3 != 0 || pinned.kernel_x % 3 != 0))
      obstacle = "its mapping splits the kernel";
    if (!obstacle.empty())
      throw refusal("it cannot run by Winograd, as " + obstacle + "; set algorithm to auto");
  }
  if (least.position_engines * least.filter_engines > config.engines) {
    throw refusal(
        fmt::format("the mapping needs {} engines, but the config has {}; lower "
                    "position_engines or filter_engines",
                    least.position_engines * least.filter_engines, config.engines));
  }
  if ((pinned.z != 0 && pinned.z != least.z) || (pinned.w != 0 && pinned.w != least.w)) {
    throw refusal(
        fmt::format("a block of several groups holds them whole; set z to {} and w to "
                    "{}, or groups to 1",
                    shape.filters, shape.channels));
  }
  if (shape.weights_per_image && pinned.batch > 1) {
    throw refusal("each matrix of a batched matmul is a block of its own; set batch to 1");
  }
  const BlockBytes bytes(shape, least);
  for (const Buffer buffer : kBuffers) {
    if (bytes.bank[buffer] <= config.bank_bytes(buffer)) continue;
    throw refusal(fmt::format(
        "the mapping needs {0} bytes of the {1} buffer, but a bank has "
        "{2}; pin a smaller block, or raise buffers.{1}_kib",
        bytes.bank[buffer], kBufferNames[static_cast<int>(buffer)], config.bank_bytes(buffer)));
  }
}

}  // namespace packsim
