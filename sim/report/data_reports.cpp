// JSON and CSV.
#include <algorithm>

#include "sim/report/document.h"
#include "sim/report/escapes.h"
#include "sim/report/reports.h"

namespace packsim {
namespace {

// Nested fields become dotted columns. An encoder's steps and the mapping are only in JSON.
void flatten(const Json& fields, const std::string& prefix, Json& row) {
  for (const auto& [key, value] : fields.items()) {
    if (prefix.empty() &&
        (key == "steps" || key == "mapping" || key == "fused" || key == "algorithm"))
      continue;
    if (value.is_object()) {
      flatten(value, prefix + key + ".", row);
    } else {
      row[prefix + key] = value;
    }
  }
}

std::string cell(const Json& value) {
  if (value.is_null()) return "";
  if (value.is_string()) return csv_text(value.get<std::string>());
  return value.is_array() ? csv_text(value.dump()) : value.dump();
}

void print_csv(std::ostream& out, const Json& document) {
  Json columns;
  for (const Json& layer : document["layers"]) flatten(layer, "", columns);
  // Release 0.1's columns keep their places, for those who read by position.
  for (const char* part : {"crossbars", "shared_buffer", "dram_idle"}) {
    const std::string name = std::string("energy_breakdown_pj.") + part;
    if (columns.contains(name)) {
      columns.erase(name);
      columns[name] = nullptr;
    }
  }
  const auto print = [&](const Json& fields, bool names) {
    Json row;
    flatten(fields, "", row);
    const char* separator = "";
    for (const auto& column : columns.items()) {
      out << std::exchange(separator, ",") << cell(names ? Json(column.key()) : row[column.key()]);
    }
    out << '\n';
  };
  print(columns, true);
  for (const Json& layer : document["layers"]) print(layer, false);
  Json total = document["total"];
  total["name"] = "total";
  print(total, false);
}

}  // namespace

void write_json(std::ostream& out, const Result& result) { print_json(out, document_of(result)); }
void write_json_total(std::ostream& out, const Result& result) {
  print_json(out, total_of(result));
}
void write_json(std::ostream& out, const Workload& workload) {
  print_json(out, document_of(workload));
}
void write_json(std::ostream& out, const Comparison& comparison) {
  print_json(out, document_of(comparison));
}
void write_csv(std::ostream& out, const Comparison& comparison) {
  print_csv(out, document_of(comparison));
}
void write_csv(std::ostream& out, const Result& result) { print_csv(out, document_of(result)); }
void write_csv(std::ostream& out, const Workload& workload) {
  print_csv(out, document_of(workload));
}

}  // namespace packsim
