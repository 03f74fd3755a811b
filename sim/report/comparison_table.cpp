// A comparison, for people.
#include <fmt/format.h>

#include "sim/arch/clock_limit.h"
#include "sim/report/reports.h"
#include "sim/report/text_table.h"
#include "sim/report/value_lines.h"
#include "sim/run/energy.h"

namespace packsim {
namespace {

// A row of one quantity: each run's, and after all but the first, its ratio to the first's.
TextTable::Row row_of(const std::string& name, const Comparison& comparison,
                      const std::function<Index(const Result&)>& quantity) {
  const Index first = quantity(comparison.runs()[0]);
  TextTable::Row row{name, grouped(first)};
  for (std::size_t run = 1; run < comparison.runs().size(); ++run) {
    const Index value = quantity(comparison.runs()[run]);
    row.push_back(grouped(value));
    row.push_back(first == 0 ? ""
                             : fmt::format("{:.2f}", static_cast<double>(value) /
                                                         static_cast<double>(first)));
  }
  return row;
}

void print(std::ostream& out, const Difference& d) {
  if (d.cycles == 0) {
    out << fmt::format("  {}: the same cycles\n", printable(d.layer));
    return;
  }
  out << fmt::format("  {}: {} takes {} cycles more\n", printable(d.layer), printable(d.slower),
                     grouped(d.cycles));
  for (const Part& part : d.causes)
    out << fmt::format("    {:>12}  {}\n", "+" + grouped(part.cycles), part.cause);
}

}  // namespace

void write_table(std::ostream& out, const Comparison& comparison) {
  const std::vector<Result>& runs = comparison.runs();
  TextTable table("l" + std::string(2 * runs.size() - 1, 'r'));
  const auto add_texts = [&](const std::string& name, const std::string& between,
                             const std::function<std::string(std::size_t)>& text) {
    TextTable::Row row{name, text(0)};
    for (std::size_t run = 1; run < runs.size(); ++run) row.insert(row.end(), {text(run), between});
    table.add(row);
  };
  add_texts(runs[0].workload + ": cycles", "ratio",
            [&](std::size_t run) { return comparison.labels()[run]; });
  for (std::size_t i = 0; i < runs[0].layers.size(); ++i) {
    const Entry& layer = runs[0].layers[i];
    table.add(row_of(layer.name + (is_left_to_host(layer.op) ? " (host)" : ""), comparison,
                     [&](const Result& r) { return r.layers[i].figures.cycles; }));
    for (std::size_t s = 0; s < layer.steps.size(); ++s) {
      table.add(row_of("  " + layer.steps[s].name, comparison,
                       [&](const Result& r) { return r.layers[i].steps[s].figures.cycles; }));
    }
  }
  table.add(row_of("total", comparison, [](const Result& r) { return r.total.cycles; }));
  for (std::size_t cause = 0; cause < kCauseNames.size(); ++cause) {
    table.add(row_of(std::string("  ") + kCauseNames[cause], comparison,
                     [&](const Result& r) { return r.total.breakdown.cycles[cause]; }));
  }
  table.add(row_of("of those, macro conflicts", comparison,
                   [](const Result& r) { return r.total.conflict_cycles(); }));
  table.add({});
  table.add(row_of("MAC units", comparison, [](const Result& r) { return r.config.mac_units(); }));
  table.add(row_of("DRAM bytes", comparison, [](const Result& r) { return dram_bytes(r.total); }));
  table.add(
      row_of("buffer bytes", comparison, [](const Result& r) { return buffer_bytes(r.total); }));
  add_texts("time, ms", "", [&](std::size_t run) {
    return fmt::format("{:.4g}", 1000 * runs[run].total.seconds(runs[run].config));
  });
  add_texts("utilisation", "", [&](std::size_t run) {
    return fmt::format("{:.1f}%", 100 * runs[run].total.utilization(runs[run].config));
  });
  add_texts("energy, mJ (estimate)", "", [&](std::size_t run) {
    return fmt::format("{:.4g}", sum_of(energy_pj(runs[run].total, runs[run].config)) / 1e9);
  });
  add_texts("area, mm2 (estimate)", "", [&](std::size_t run) {
    return fmt::format("{:.3g}", sum_of(area_mm2(runs[run].config)));
  });
  add_texts("max clock, MHz (estimate)", "",
            [&](std::size_t run) { return fmt::format("{}", max_clock_mhz(runs[run].config)); });
  add_texts("supply, V (estimate)", "",
            [&](std::size_t run) { return fmt::format("{:.2f}", supply_volts(runs[run].config)); });
  add_texts("check", "", [&](std::size_t run) { return runs[run].verdict(); });
  table.print(out);
  write_notes(out << '\n', runs[0].notes);
  for (const Result& run : std::span(runs).subspan(1)) {
    if (clock_is_out_of_reach(run.config)) write_notes(out, {note_on_the_clock(run.config)});
  }
  write_saturation(out, runs[0]);
  if (runs[0].checked) out << "check:  of " << kWhatTheCheckCompares << '\n';
  write_fidelity(out, runs[0].fidelity);

  for (std::size_t run = 1; run < runs.size(); ++run) {
    out << fmt::format("\n{} against {}\n", printable(comparison.labels()[run]),
                       printable(comparison.labels()[0]));
    const std::vector<Difference> layers = comparison.largest_differences(run);
    if (layers.size() != 1) print(out, comparison.total_difference(run));
    for (const Difference& layer : layers) print(out, layer);
  }
}

}  // namespace packsim
