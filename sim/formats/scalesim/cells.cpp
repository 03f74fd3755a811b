#include "sim/formats/scalesim/cells.h"

#include <algorithm>
#include <array>
#include <sstream>

#include "sim/document/spelling.h"

namespace packsim::scalesim {
namespace {

// The one that most lines have three or more of; or else two, as M, N and K without a name have.
char separator_of(const std::string& text) {
  std::pair<Index, char> best{0, ','};
  for (Index least = 3; least >= 2 && best.first == 0; --least) {
    for (const char separator : {',', ';', '\t', '|'}) {
      std::istringstream lines(text);
      Index votes = 0;
      for (std::string line; std::getline(lines, line);)
        votes += std::ranges::count(line, separator) >= least ? 1 : 0;
      if (votes > best.first) best = {votes, separator};
    }
  }
  return best.second;
}

// A spreadsheet's errors also begin with "#".
bool begins_comment(std::string_view line, std::size_t at) {
  const auto is_there = [&](std::string_view error) { return line.substr(at).starts_with(error); };
  return line[at] == '#' &&
         std::ranges::none_of(std::array{"#REF!", "#N/A", "#VALUE!", "#DIV/0!", "#NAME?", "#NUM!"},
                              is_there);
}

enum class Comments { dropped, kept };

Row cells_of(const std::string& line, char separator, Where where, Comments comments) {
  Row row;
  for (std::size_t at = 0; at <= line.size(); ++at) {
    where.column = static_cast<int>(std::min(line.find_first_not_of(' ', at), line.size())) + 1;
    std::string text;
    bool quoted = false;
    for (; at < line.size() && (quoted || line[at] != separator); ++at) {
      if (comments == Comments::dropped && !quoted && begins_comment(line, at) &&
          (!row.empty() || trimmed(text).empty())) {
        at = line.size();
        break;
      }
      const bool quote = line[at] == '"' && (quoted || trimmed(text).empty());
      if (quote && !(quoted && line[at + 1] == '"')) {
        quoted = !quoted;
      } else {
        text += line[quote ? ++at : at];
      }
    }
    text = trimmed(text);
    row.push_back({.kind = text.empty() ? Node::Kind::null : Node::Kind::scalar,
                   .scalar = text,
                   .where = where});
  }
  while (!row.empty() && row.back().scalar.empty()) row.pop_back();
  return row;
}

}  // namespace

std::vector<Line> lines_of(const std::string& text, const std::filesystem::path& path) {
  const char separator = separator_of(text);
  Where where{std::make_shared<std::string>(path.string()), 0, 1};
  std::vector<Line> all;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    ++where.line;
    // Tabs may indent a row, even where they separate its cells.
    const std::size_t indent = std::min(line.find_first_not_of('\t'), line.size());
    const bool named =
        indent < line.size() && std::isalpha(static_cast<unsigned char>(line[indent])) != 0;
    if (named) line.replace(0, indent, indent, ' ');
    all.push_back({.cells = cells_of(line, separator, where, Comments::dropped),
                   .all_cells = cells_of(line, separator, where, Comments::kept),
                   .indented = named && indent > 0});
  }
  return all;
}

bool is_number(const Node& cell) { return parse_number(cell.scalar).has_value(); }

bool has_sizes(const Row& row) {
  return !row.empty() && std::any_of(row.begin() + 1, row.end(), is_number);
}

}  // namespace packsim::scalesim
