// Columns of text, lined up for a terminal.
#pragma once

#include <ostream>
#include <string>
#include <vector>

#include "models/tensor/units.h"

namespace packsim {

// As 4,089,184,256.
std::string grouped(Index number);
// With control characters made visible, so that a name cannot drive the terminal.
std::string printable(std::string_view text);
// The same for a message of several lines. All but the first are indented.
std::string printable_lines(std::string_view text);

class TextTable {
 public:
  using Row = std::vector<std::string>;

  // One of 'l' and 'r' for each column.
  explicit TextTable(std::string alignment) : alignment_(std::move(alignment)) {}
  void add(Row row);
  void print(std::ostream& out) const;

 private:
  std::string alignment_;
  std::vector<Row> rows_;
};

}  // namespace packsim
