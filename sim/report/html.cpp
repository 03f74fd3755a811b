#include "sim/report/html.h"

#include "models/tensor/errors.h"
#include "sim/report/document.h"
#include "sim/report/escapes.h"
#include "sim/report/value_lines.h"
#include "sim/system/files.h"

namespace packsim {
namespace {

// With no "<", so that no text can end its script element.
std::string embedded(const Json& value) {
  std::string safe;
  for (const char c : compact(value)) safe += c == '<' ? "\\u003c" : std::string(1, c);
  return safe;
}

// A wheel brings its own copy. Any other installation uses the system's.
std::filesystem::path chart_library(const ShippedFiles& shipped) {
  const std::filesystem::path own = shipped.folder() / "web/chart.min.js";
  std::error_code error;
  return std::filesystem::exists(own, error) ? own : PACKSIM_CHART_JS;
}

// `script` names one of the pages, and `write_data` writes its JSON.
void write_page(std::ostream& out, const ShippedFiles& shipped, const std::string& title,
                const std::string& script, const std::function<void()>& write_data) {
  const std::filesystem::path web = shipped.folder() / "web";
  out << "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
         "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n<title>"
      << markup_text(title) << " - packsim</title>\n<style>\n"
      << read_bytes(web / "report.css")
      << "</style>\n</head>\n<body>\n<main><noscript>This report is drawn by "
         "JavaScript.</noscript></main>\n"
         "<script id=\"data\" type=\"application/json\">";
  write_data();
  out << "</script>\n<script>\n"
      << read_bytes(chart_library(shipped)) << "\n</script>\n<script>\n"
      << read_bytes(web / "page.js") << read_bytes(web / (script + ".js"))
      << "</script>\n</body>\n</html>\n";
}

// For `drawVerdicts` in page.js.
Json verdicts_of(const Result& result) {
  return {{"checked", result.checked},
          {"compared", kWhatTheCheckCompares},
          {"values", explain(result.fidelity)},
          {"saturation", describe_saturation(result)}};
}

// For each layer, or else each of its steps, the spans of its first stage.
Json spans_of(const Result& result) {
  Json all = Json::array();
  for (const Entry& layer : result.layers) {
    for (const Entry& entry : layer.steps.empty() ? std::span(&layer, 1) : std::span(layer.steps)) {
      Json& spans = all.emplace_back(Json::array());
      if (result.timeline.empty()) continue;
      for (const Span& s : result.timeline[entry.first_stage])
        spans.push_back({s.track, static_cast<int>(s.activity), s.cycles.first, s.cycles.end()});
    }
  }
  return all;
}

}  // namespace

void check_html_files(const ShippedFiles& shipped) {
  if (std::error_code error; !std::filesystem::exists(chart_library(shipped), error))
    throw EnvironmentError("an HTML report needs " PACKSIM_CHART_JS
                           "; install the package 'libjs-chart.js'");
}

void write_html(std::ostream& out, const ShippedFiles& shipped, const Result& result) {
  Json data{{"report", document_of(result)},
            {"tracks", track_names(result.config, 0)},
            {"activities", kActivityNames},
            {"dram_bytes_per_cycle", result.config.peak_dram_bytes_per_cycle()},
            {"verdicts", verdicts_of(result)},
            {"spans", spans_of(result)}};
  data["batches"] = Json::array();
  std::vector<const Ragged*> seen{nullptr};
  for (const Entry& layer : result.layers) {
    if (std::ranges::find(seen, layer.sequences.get()) != seen.end()) continue;
    seen.push_back(layer.sequences.get());
    Shape lengths(layer.sequences->sequences());
    for (Index s = 0; s < std::ssize(lengths); ++s) lengths[s] = layer.sequences->length(s);
    data["batches"].push_back({{"layer", layer.name}, {"lengths", lengths}});
  }
  write_page(out, shipped, result.workload + " on " + result.config.name, "run",
             [&] { out << embedded(data); });
}

void write_html(std::ostream& out, const ShippedFiles& shipped, const Comparison& comparison) {
  Json data = document_of(comparison);
  data["verdicts"] = verdicts_of(comparison.runs()[0]);
  write_page(out, shipped, comparison.runs()[0].workload + " compared", "compare",
             [&] { out << embedded(data); });
}

void write_html(std::ostream& out, const ShippedFiles& shipped, const SweepResults& results) {
  const Sweep& sweep = results.sweep();
  Json head{{"name", sweep.name},
            {"config", sweep.config},
            {"workloads", results.groups()},
            {"extrapolated", results.extrapolated()},
            {"checked", results.checked()},
            {"compared", kWhatTheCheckCompares},
            {"values", results.fidelities()},
            {"notes", results.notes()},
            {"keys", Json::array()}};
  for (const SweepAxis& axis : sweep.axes) head["keys"].push_back(axis.key);
  for (const Metric* metric : sweep.objectives)
    head["objectives"].push_back({{"name", metric->name}, {"maximised", metric->maximised}});
  for (const Metric* metric : sweep.columns()) head["metrics"].push_back(metric->name);
  write_page(out, shipped, sweep.name, "sweep", [&] {
    out << "{\"sweep\":" << embedded(head) << ",\"rows\":[";
    const char* separator = "\n";
    results.for_each_row([&](const SweepRow& row) {
      Json fields{{"workload", row.workload}, {"values", row.values}, {"status", row.status},
                  {"pareto", row.pareto},     {"check", row.check},   {"command", row.command}};
      for (const Metric* metric : sweep.columns()) {
        if (row.measures) fields[metric->name] = metric->of(*row.measures);
      }
      out << std::exchange(separator, ",\n") << embedded(fields);
    });
    out << "]}";
  });
}

}  // namespace packsim
