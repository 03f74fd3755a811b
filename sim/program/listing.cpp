#include "sim/program/listing.h"

#include <fmt/format.h>

#include <stdexcept>

#include "models/tensor/overloaded.h"
#include "sim/program/footprint.h"
#include "sim/program/vector_cost.h"
#include "sim/program/walk.h"

namespace packsim {
namespace {

std::string text(const Box& box) {
  std::string all;
  for (int a = 0; a < 4; ++a) {
    all += fmt::format("{}{}:{}", a == 0 ? "[" : ",", box.origin[a], box.last(a) + 1);
    if (box.step[a] > 1) all += fmt::format(":{}", box.step[a]);
  }
  return all + "]";
}

std::string text(const Windows& w) {
  return fmt::format("{}x{}x{} positions, {}x{} kernel, {} x {} channels", w.images, w.rows.output,
                     w.columns.output, w.rows.kernel, w.columns.kernel, w.groups, w.channels);
}

const char* text(Combine::Kind kind) {
  switch (kind) {
    case Combine::Kind::rescale: return "rescale";
    case Combine::Kind::fill: return "fill";
    case Combine::Kind::add: return "add";
    case Combine::Kind::wide_add: return "wide_add";
    case Combine::Kind::subtract: return "subtract";
    case Combine::Kind::maximum: return "maximum";
    case Combine::Kind::minimum: return "minimum";
    case Combine::Kind::divide: return "divide";
    case Combine::Kind::prelu: return "prelu";
    case Combine::Kind::rotate: return "rotate";
    case Combine::Kind::multiply: return "multiply";
  }
  throw std::logic_error("no kind of Combine");
}

std::string text(const char* name, const Rows& r) {
  return fmt::format("{} {}x{}", name, r.rows, r.columns);
}

std::string text(const Config& config, const Product& p) {
  const Schedule s = schedule_of(config, p);
  const Patch patch = p.windows.patch();
  std::string manner = p.filter_lanes ? "lanes on filters" : "lanes on positions";
  if (p.fused_groups) manner += " across groups";
  if (config.engine.matrix()) manner = config.engine.dataflow;
  if (p.has_planes()) manner += ", int16 inputs";
  if (p.weight_group != 0) manner += ", int4 weights";
  const std::string mask =
      !p.mask ? ""
              : fmt::format(" ({} in all, in the {} triangle at {})", issue_count(p, s),
                            kSideNames[static_cast<int>(p.mask->diagonal.side)],
                            p.mask->diagonal.offset);
  return fmt::format("{} {}, {} filters, {}, {} passes of {} steps{}",
                     p.winograd_tile != 0 ? "winograd" : "product", text(p.windows), p.filters,
                     manner, s.passes(patch), s.issues(patch), mask);
}

}  // namespace

std::string to_text(const Token& token) {
  return fmt::format("e{}.{}#{}", token.engine, kQueueNames[static_cast<int>(token.queue)],
                     token.count);
}

std::string to_text(const Config& config, const Command& command, Index number,
                    const std::function<std::string(Index)>& tensor_name) {
  const Queue queue = queue_of(command.action);
  std::string line = fmt::format("{:<25} ", to_text(Token{command.engine, queue, number}));
  line += std::visit(
      Overloaded{
          [&](const Transfer& t) {
            constexpr std::array kRoutes{"load", "store", "forward", "prefetch"};
            return fmt::format("{} {}{}{}{}", kRoutes[static_cast<int>(t.route)],
                               tensor_name(t.view.tensor), text(t.box),
                               t.shared_offset ? " in the shared buffer" : "",
                               t.copies > 1 ? fmt::format(" for {} engines", t.copies) : "");
          },
          [&](const Product& p) { return text(config, p); },
          [&](const Bundle& b) {
            std::string all;
            for (const Product& p : b.products) all += (all.empty() ? "" : " + ") + text(config, p);
            return all;
          },
          [](const RunningSum& r) { return fmt::format("running_sum {}", r.count); },
          [](const Enumerate& e) {
            return fmt::format("enumerate {}:{}", e.elements.first, e.elements.end());
          },
          [](const Requantise& r) { return fmt::format("requantise {}x{}", r.rows, r.columns); },
          [](const Combine& c) { return fmt::format("{} {}", text(c.kind), volume(c.extent)); },
          [](const GainAndBias& g) {
            return fmt::format("gain_and_bias {}", volume(g.gain.extent));
          },
          [](const PoolWindows& p) { return (p.average ? "mean " : "maximum ") + text(p.windows); },
          [](const LoadTable& /*t*/) { return std::string("load_table"); },
          [](const Resample& r) { return "resample " + text(r.to); },
          [](const LocalResponse& l) {
            return fmt::format("local_response {}x{}", l.positions, l.channels.count);
          },
          [](const RowResults& r) { return fmt::format("row_results {}", r.rows); },
          [](const RowMaximum& r) { return text(r.smallest ? "row_minimum" : "row_maximum", r); },
          [](const RowExponentials& r) { return text("row_exponentials", r); },
          [](const RowShares& r) { return text("row_shares", r); },
          [](const RowMoments& r) { return text("row_moments", r); },
          [](const RowNormalise& r) { return text("row_normalise", r); },
      },
      command.action);
  if (queue == Queue::compute)
    line += fmt::format(", {} cycles", work_of(config, products_of(command.action)).time.total());
  if (queue == Queue::vector)
    line += fmt::format(", {} cycles", vector_cost(config, command.action).cycles);
  for (const Access& access : footprint_of(config, command.action)) {
    line += fmt::format("; {} {}@{}+{}", access.written > 0 ? "writes" : "reads",
                        kBufferNames[static_cast<int>(access.place.buffer)], access.place.address,
                        access.span);
  }
  if (!command.after.empty()) line += "; after";
  for (const Token& token : command.after) line += " " + to_text(token);
  return line;
}

}  // namespace packsim
