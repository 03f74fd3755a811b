#include "sim/program/cost.h"

#include "sim/program/footprint.h"

namespace packsim {
namespace {

Cycles issue_time(Index width, const Action& action) {
  return std::visit(
      [width]<class Kind>(const Kind& a) -> Cycles {
        if constexpr (std::is_base_of_v<Rows, Kind>) {
          // Two rows never share a cycle.
          if (!a.diagonal) return a.rows * ceil_div(a.columns, width);
          Cycles time = 0;
          for (Index row = 0; row < a.rows; row += a.heads)
            time += a.heads * ceil_div(a.visited(row), width);
          return time;
        } else if constexpr (std::is_same_v<Kind, RunningSum>) {
          return a.count;
        } else if constexpr (std::is_same_v<Kind, Enumerate>) {
          return ceil_div(2 * a.elements.count, width);
        } else if constexpr (std::is_same_v<Kind, Combine>) {
          return ceil_div(volume(a.extent), width);
        } else if constexpr (std::is_same_v<Kind, PoolWindows>) {
          return ceil_div(a.windows.positions() * a.windows.groups * a.windows.taps(), width);
        } else {
          return 0;
        }
      },
      action);
}

}  // namespace

Cycles requantise_time(const Config& config, const Requantise& r) {
  const Index lanes = config.requantiser_lanes();
  const Index tables = (r.bias ? 1 : 0) + (r.multipliers ? 2 : 0);
  const Index rest = r.columns % lanes;
  const Index beats = r.columns / lanes * (tables + r.rows) +
                      (rest == 0 ? 0 : tables + ceil_div(r.rows, lanes / rest));
  return beats * ceil_div(4 * lanes, config.ports[Buffer::accumulator]) + kRequantiseLatency;
}

Cycles vector_time(const Config& config, const Action& action) {
  if (const auto* r = std::get_if<Requantise>(&action)) return requantise_time(config, *r);
  PerBuffer<Bytes> read;
  PerBuffer<Bytes> written;
  for (const Access& access : footprint_of(config, action)) {
    read[access.place.buffer] += access.read;
    written[access.place.buffer] += access.written;
  }
  Cycles time = issue_time(config.vector_elements, action);
  for (const Buffer buffer : kBuffers) {
    time = std::max(time, ceil_div(std::max(read[buffer], written[buffer]), config.ports[buffer]));
  }
  return time + kVectorLatency;
}

}  // namespace packsim
