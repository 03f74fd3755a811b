#include <algorithm>
#include <map>
#include <set>
#include <sstream>

#include "models/tensor/limits.h"
#include "sim/document/compose.h"
#include "sim/document/spelling.h"
#include "sim/formats/scalesim/scalesim.h"

namespace packsim {
namespace {

using Row = std::vector<Node>;

constexpr std::array<const char*, 7> kConvolutionColumns{
    "height", "width", "kernel height", "kernel width", "channels", "filters", "stride"};
constexpr std::array<const char*, 3> kProductColumns{"M", "N", "K"};

// The one that most lines have three or more of.
char separator_of(const std::string& text) {
  std::pair<Index, char> best{0, ','};
  for (const char separator : {',', ';', '\t', '|'}) {
    std::istringstream lines(text);
    Index votes = 0;
    for (std::string line; std::getline(lines, line);)
      votes += std::ranges::count(line, separator) >= 3 ? 1 : 0;
    if (votes > best.first) best = {votes, separator};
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

// Up to a comment, and without the empty cells at its end.
Row cells_of(const std::string& line, char separator, Where where) {
  Row row;
  for (std::size_t at = 0; at <= line.size(); ++at) {
    where.column = static_cast<int>(std::min(line.find_first_not_of(' ', at), line.size())) + 1;
    std::string text;
    bool quoted = false;
    for (; at < line.size() && (quoted || line[at] != separator); ++at) {
      if (!quoted && begins_comment(line, at) && (!row.empty() || trimmed(text).empty())) {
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

bool is_number(const Node& cell) { return parse_number(cell.scalar).has_value(); }

class Topology {
 public:
  void read(Row row) {
    if (row.empty()) return;
    if (std::none_of(row.begin() + 1, row.end(), is_number)) return read_words(row);
    const auto sizes = std::find_if_not(row.begin() + 1, row.end(),
                                        [](const Node& cell) {
                                          return !cell.scalar.empty() &&
                                                 cell.scalar.find(':') == std::string::npos;
                                        }) -
                       row.begin() - 1;
    // The first row decides, so that a later one with a cell too few is an error and no product.
    if (sizes_ == 0) sizes_ = sizes >= 6 || header_.size() >= 8 ? 7 : 3;
    if (header_.size() > 3 &&
        std::set(header_.begin() + 1, header_.begin() + 4) == std::set<std::string>{"m", "n", "k"})
      sizes_ = 3;
    if (lower_case(row[0].scalar) == "total")
      row[0].fail("this row looks like a sum, not a layer; remove it, or rename it");
    const Where end = row.back().where;
    row.resize(std::max(row.size(), sizes_ + 1), {.where = end});
    Node layer;
    set(layer, "name", unique(row[0].scalar));
    const Index batch = read_extras(row);
    sizes_ == 7 ? convolution(row, batch, layer) : product(row, batch, layer);
    set_place(layer, row[0].where);
    layers.push_back(std::move(layer));
  }

  std::vector<Node> layers;
  std::map<std::string, std::string> notes;  // one of each kind

 private:
  // A header, or a title.
  void read_words(const Row& row) {
    if (std::ranges::count_if(row, &Node::is_scalar) < 4) return;
    std::vector<std::string> words;
    for (const Node& cell : row) words.push_back(lower_case(cell.scalar));
    if (!layers.empty() && words != header_)
      row[1].fail("this row has no numbers, and is not the header; give its sizes, or remove it");
    if (words.size() > header_.size()) header_ = words;
  }

  std::string unique(const std::string& given) {
    const std::string name = given.empty() ? "layer" : given;
    std::string candidate = name;
    for (Index& copy = copies_[name]; !names_.insert(candidate).second;)
      candidate = fmt::format("{}_{}", name, ++copy + 1);
    return candidate;
  }

  static Index size(Node cell, const char* column) {
    cell.key = column;
    return cell.integer(1, kLongestAxis);
  }

  // Returns the batch.
  Index read_extras(const Row& row) {
    Index batch = 1;
    for (std::size_t i = sizes_ + 1; i < row.size(); ++i) {
      const std::string& text = row[i].scalar;
      const std::string heading = i < header_.size() ? header_[i] : "";
      const std::size_t colon = text.find(':');
      if (text.empty() ||
          (colon != std::string::npos && text.substr(0, colon) == text.substr(colon + 1)))
        continue;
      if (heading.find("batch") != std::string::npos) {
        batch = size(row[i], "batch");
      } else if (colon != std::string::npos || heading.find("spars") != std::string::npos) {
        notes.try_emplace("sparsity", row[i].where.text() +
                                          ": sparsity is not modelled, so the layers run dense");
      } else {
        notes.try_emplace(
            "spare", row[i].where.text() + ": this column, and any other spare one, is not used");
      }
    }
    return batch;
  }

  static void convolution(const Row& row, Index batch, Node& layer) {
    std::array<Index, 7> n{};
    for (std::size_t i = 0; i < n.size(); ++i) n[i] = size(row[i + 1], kConvolutionColumns[i]);
    const auto [height, width, kernel_y, kernel_x, channels, filters, stride] = n;
    // SCALE-Sim makes a layer of each channel; together they are these groups.
    const Index groups = row[0].scalar.find("DP") != std::string::npos ? channels : 1;
    // It rounds output sizes up.
    const auto beyond = [step = stride](Index input, Index kernel) {
      return input > kernel ? round_up(input - kernel, step) - (input - kernel) : 0;
    };
    Node input;
    set(input, "shape", Shape{batch, channels, height, width});
    set(layer, "op", "conv");
    set(layer, "input", input);
    set(layer, "filters", groups * filters);
    set(layer, "kernel", Shape{kernel_y, kernel_x});
    if (stride != 1) set(layer, "stride", stride);
    if (groups != 1) set(layer, "groups", groups);
    const Shape padding{0, 0, beyond(height, kernel_y), beyond(width, kernel_x)};
    if (padding != Shape(4)) set(layer, "padding", padding);
  }

  void product(const Row& row, Index batch, Node& layer) const {
    std::array<Index, 3> n{};
    for (std::size_t i = 0; i < n.size(); ++i) {
      const std::size_t named =
          std::ranges::find(header_, lower_case(kProductColumns[i])) - header_.begin();
      n[i] = size(row[named >= 1 && named <= 3 && named < header_.size() ? named : i + 1],
                  kProductColumns[i]);
    }
    Node input;
    set(input, "shape", Shape{batch * n[0], n[2]});
    set(layer, "op", "linear");
    set(layer, "input", input);
    set(layer, "features", n[1]);
  }

  std::vector<std::string> header_;
  std::size_t sizes_ = 0;  // in a row
  std::set<std::string> names_;
  std::map<std::string, Index> copies_;
};

}  // namespace

Node parse_scalesim_topology(const std::string& text, const std::filesystem::path& path) {
  const char separator = separator_of(text);
  Where where{std::make_shared<std::string>(path.string()), 0, 1};
  Topology topology;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    ++where.line;
    // Tabs may indent a row, even where they separate its cells.
    const std::size_t indent = std::min(line.find_first_not_of('\t'), line.size());
    const bool named =
        indent < line.size() && std::isalpha(static_cast<unsigned char>(line[indent])) != 0;
    if (named) line.replace(0, indent, indent, ' ');
    topology.read(cells_of(line, separator, where));
  }
  where.line = 1;
  if (topology.layers.empty())
    where.fail(
        "there is no layer; give rows of name,H,W,kernel_h,kernel_w,channels,filters,stride or of "
        "name,M,N,K");
  Node document;
  set(document, "version", 1);
  set(document, "name", path.stem().string());
  std::vector<std::string> notes;
  for (const auto& note : topology.notes) notes.push_back(note.second);
  if (!notes.empty()) set(document, "notes", notes);
  set(document, "layers", topology.layers);
  set_place(document, where);
  return document;
}

}  // namespace packsim
