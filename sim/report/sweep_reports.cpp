#include "sim/report/sweep_reports.h"

#include <fmt/ranges.h>

#include <cmath>

#include "sim/document/spelling.h"
#include "sim/report/escapes.h"
#include "sim/report/text_table.h"
#include "sim/report/value_lines.h"

namespace packsim {
namespace {

constexpr std::size_t kMostRowsShown = 25;

std::string rounded(double value) {
  return value >= 1000 ? grouped(std::llround(value)) : fmt::format("{:.3g}", value);
}

}  // namespace

void write_csv(std::ostream& out, const SweepResults& results) {
  const std::vector<const Metric*> columns = results.sweep().columns();
  // The usual metrics come before `pareto`, and any others after it.
  const auto write_metrics = [&](const std::string& pareto, const auto& text) {
    for (std::size_t i = 0; i < columns.size(); ++i)
      out << ',' << text(*columns[i]) << (i + 1 == kUsualMetrics ? "," + pareto : "");
  };
  out << "workload";
  for (const SweepAxis& axis : results.sweep().axes) out << ',' << csv_text(axis.key);
  out << ",status";
  write_metrics("pareto", [](const Metric& metric) { return metric.name; });
  out << (results.checked() ? ",check" : "") << (results.extrapolated() ? ",extrapolated" : "");
  const bool notes = !results.notes().empty();
  out << (notes ? ",values,notes\n" : ",values\n");
  results.for_each_row([&](const SweepRow& row) {
    out << csv_text(row.workload);
    for (const std::string& value : row.values)
      out << ',' << (parse_number(value) ? value : csv_text(value));
    out << ',' << csv_text(row.status);
    write_metrics(row.pareto ? "true" : "false", [&](const Metric& metric) {
      return row.measures ? metric.text(*row.measures) : "";
    });
    out << (results.checked() ? "," + csv_text(row.check) : "");
    if (results.extrapolated()) out << (row.extrapolated() ? ",true" : ",false");
    out << ',' << (row.fidelity ? name_of(*row.fidelity) : "");
    if (notes) out << ',' << csv_text(fmt::format("{}", fmt::join(row.notes, " | ")));
    out << '\n';
  });
}

void write_table(std::ostream& out, const SweepResults& results) {
  const Sweep& sweep = results.sweep();
  std::vector<SweepRow> front;
  Index points = 0;
  Index over = 0;
  Index without = 0;
  std::string first_problem;
  results.for_each_row([&](const SweepRow& row) {
    if (row.workload != results.groups().back()) return;
    ++points;
    if (row.measures && row.status != "ok") ++over;
    if (!row.measures && without++ == 0) first_problem = row.status;
    if (row.pareto) front.push_back(row);
  });
  out << fmt::format(
      "{}: {} points, {} over a limit, {} illegal or crashed, {} on the front of {}\n",
      printable(sweep.name), grouped(points), grouped(over), grouped(without),
      grouped(std::ssize(front)), printable(results.groups().back()));
  if (without > 0) out << "the first without figures is " << printable_lines(first_problem) << '\n';
  write_notes(out, results.notes());
  if (results.checked()) out << "check:  of " << kWhatTheCheckCompares << '\n';
  for (const std::string& line : results.fidelities()) out << "values: " << printable(line) << '\n';
  if (front.empty()) return;

  const Metric& first = *sweep.objectives[0];
  std::ranges::stable_sort(front, {},
                           [&](const SweepRow& row) { return first.cost(row.measures.value()); });
  TextTable table(std::string(sweep.axes.size(), 'l') + std::string(sweep.objectives.size(), 'r') +
                  "l");
  TextTable::Row head;
  for (const SweepAxis& axis : sweep.axes) head.push_back(axis.key);
  for (const Metric* metric : sweep.objectives) head.emplace_back(metric->name);
  if (results.checked()) head.emplace_back("check");
  table.add(head);
  for (const SweepRow& row : std::span(front).first(std::min(front.size(), kMostRowsShown))) {
    TextTable::Row cells = row.values;
    for (const Metric* metric : sweep.objectives)
      cells.push_back(rounded(metric->of(row.measures.value())));
    if (results.checked()) cells.push_back(row.check);
    table.add(cells);
  }
  table.print(out << '\n');
  if (front.size() > kMostRowsShown)
    out << fmt::format("and {} more\n", front.size() - kMostRowsShown);
  out << "\nEnergy and area are estimates.\n";
}

}  // namespace packsim
