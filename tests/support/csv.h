// CSV as RFC 4180 has it, read independently of the product.
#pragma once

#include <map>
#include <string>
#include <vector>

namespace packsim {

using CsvRecord = std::map<std::string, std::string>;  // by column

inline std::vector<CsvRecord> read_csv(const std::string& text) {
  std::vector<std::vector<std::string>> rows{{""}};
  bool quoted = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '"' && !(quoted && text[i + 1] == '"')) {
      quoted = !quoted;
    } else if (!quoted && text[i] == ',') {
      rows.back().emplace_back();
    } else if (!quoted && text[i] == '\n') {
      rows.push_back({""});
    } else {
      rows.back().back() += text[text[i] == '"' ? ++i : i];
    }
  }
  std::vector<CsvRecord> records(rows.size() - 2);
  for (std::size_t row = 0; row < records.size(); ++row) {
    for (std::size_t column = 0; column < rows[row + 1].size(); ++column)
      records[row][rows[0].at(column)] = rows[row + 1][column];
  }
  return records;
}

}  // namespace packsim
