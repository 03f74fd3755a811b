#include "sim/stream/core_sizes.h"

#include <fmt/format.h>

#include "models/tensor/errors.h"
#include "sim/arch/core_shape.h"
#include "sim/arch/transposer_shape.h"
#include "sim/program/requantiser_plan.h"
#include "sim/program/rtl_sizes.h"
#include "sim/system/digest.h"

namespace packsim {

std::vector<CoreSize> core_sizes(const Config& config) {
  const EngineConfig& engine = config.engine;
  const RtlSizes sizes = rtl_sizes(config);
  const RequantiserShape requantiser = requantiser_shape(config);
  const BusShape bus = bus_shape(config);
  const VectorShape lanes = vector_shape(config);
  std::vector<CoreSize> all{
      {"ROWS", engine.rows()},
      {"COLUMNS", engine.columns()},
      {"TAPS", engine.taps},
      {"LANES", engine.lanes},
      {"TILE", engine.winograd_tile()},
      {"AHEAD", engine.transforms_ahead() ? 1 : 0},
      {"FIELD_BITS", sizes.field_bits},
      {"BANKS", config.banks()},
      {"WORD_BYTES", config.macros(Buffer::input).word},
      {"SUM_WORD_BYTES", config.macros(Buffer::accumulator).word},
      {"INPUT_MACROS", config.macros(Buffer::input).count},
      {"WEIGHT_MACROS", config.macros(Buffer::weight).count},
      {"SUM_MACROS", config.macros(Buffer::accumulator).count},
      {"INPUT_ROW_BITS", sizes.row_bits[Buffer::input]},
      {"WEIGHT_ROW_BITS", sizes.row_bits[Buffer::weight]},
      {"SUM_ROW_BITS", sizes.row_bits[Buffer::accumulator]},
      {"REQUANTISER_SLOTS", requantiser.slots},
      {"REQUANTISER_RUN", requantiser.run},
      {"TURN_SLOTS", transposer_shape(config).slots},
      {"TURN_RUN", transposer_shape(config).run},
      {"PIECE_ROW_BITS", piece_row_bits(config)},
      {"STAGING_ROW_BITS", staging_row_bits(config)},
      {"STAGING_BYTES", config.staging_kib * kKiB},
      {"BUS_BYTES", bus.bytes},
      {"PIECES", bus.pieces},
      {"READ_IDS", bus.read_ids},
      {"VECTOR_LANES", lanes.lanes},
      {"VECTOR_INPUT_BYTES", lanes.beat[Buffer::input]},
      {"VECTOR_WEIGHT_BYTES", lanes.beat[Buffer::weight]},
      {"VECTOR_BYTES", lanes.beat[Buffer::accumulator]},
      {"DIVIDER_STAGES", lanes.divider_stages},
      {"ROOT_STAGES", lanes.root_stages},
  };
  Digest digest;
  for (const CoreSize& size : all) digest.add(fmt::format("{}={}", size.name, size.value));
  all.push_back({"SIGNATURE", static_cast<Index>(digest.value() & INT32_MAX)});
  return all;
}

void check_has_core(const Config& config) {
  const auto refuse = [&](const std::string& has, const std::string& instead) {
    throw InputError(fmt::format("{} has {}, but pack_core {}", config.name, has, instead));
  };
  if (config.engine.matrix()) refuse("a matrix engine", "has a pack engine; set engine.kind=pack");
  if (config.engines > 1)
    refuse(fmt::format("{} engines", config.engines), "has one; set engines=1");
  if (config.shared_buffer.present())
    refuse("a shared buffer", "has none; set shared_buffer.kib=0");
  if (!config.has_macros()) refuse("ideal SRAM", "is made of macros; set buffers.sram=macros");
  for (const Buffer buffer : kBuffers) {
    const char* name = kBufferNames[static_cast<int>(buffer)];
    if (const Bytes most = config.macros(buffer).longest_stretch();
        most < kLeastVectorBeat[buffer]) {
      refuse(
          fmt::format("{} macros that give {} consecutive bytes", name, most),
          fmt::format("reads {} at once; raise buffers.{}_macros", kLeastVectorBeat[buffer], name));
    }
  }
}

}  // namespace packsim
