// A topology's rows become named layers, and what they leave unused becomes notes.
#include <algorithm>
#include <map>
#include <set>

#include "sim/document/compose.h"
#include "sim/document/spelling.h"
#include "sim/formats/scalesim/row_layer.h"
#include "sim/formats/scalesim/scalesim.h"

namespace packsim {
namespace scalesim {
namespace {

class Topology {
 public:
  // `above` has the lines before the first layer's, and must outlive it.
  Topology(std::span<const Line> above, const Row& first)
      : above_(above), columns_(columns_of(above, first)) {}

  void read(const Row& row) {
    if (!has_sizes(row)) return check_words(row);
    const Node& label =
        columns_.name && *columns_.name < row.size() ? row[*columns_.name] : kNoName;
    for (const Node* cell : {&row.front(), &label}) {
      if (lower_case(cell->scalar) == "total")
        cell->fail("this row looks like a sum, not a layer; remove it, or rename it");
    }
    Node layer;
    set(layer, "name", unique(label.scalar));
    if (is_convolution(row)) {
      add_convolution(row, columns_.convolution.value(), label.scalar, layer);
    } else {
      add_product(row, columns_.product.value(), layer);
    }
    note_unused(row, (is_convolution(row) ? columns_.convolution : columns_.product).value());
    set_place(layer, row[0].where);
    layers_.push_back(std::move(layer));
  }

  const std::vector<Node>& layers() const { return layers_; }
  std::vector<std::string> notes() const {
    std::vector<std::string> all = columns_.notes;
    for (const auto& note : notes_) all.push_back(note.second);
    return all;
  }

 private:
  static inline const Node kNoName;

  // Between the layers there may be titles, and the header again.
  void check_words(const Row& row) const {
    const auto word = [](const Node& cell) { return lower_case(cell.scalar); };
    const auto is_repeated = [&](const Line& line) {
      return std::ranges::equal(line.cells, row, {}, word, word);
    };
    if (looks_like_header(row) && std::ranges::none_of(above_, is_repeated))
      row[1].fail("this row has no numbers, and is not the header; give its sizes, or remove it");
  }

  // In a table of both kinds, a product has no map and no kernel.
  bool is_convolution(const Row& row) const {
    if (!columns_.convolution || !columns_.product) return columns_.convolution.has_value();
    for (std::size_t i = 0; i < std::min(row.size(), columns_.convolution->size()); ++i) {
      if (((*columns_.convolution)[i] & (kMap | kKernel)) != 0 && row[i].is_scalar()) return true;
    }
    return false;
  }

  std::string unique(const std::string& given) {
    const std::string name = given.empty() ? "layer" : given;
    std::string candidate = name;
    for (Index& copy = copies_[name]; !names_.insert(candidate).second;)
      candidate = fmt::format("{}_{}", name, ++copy + 1);
    return candidate;
  }

  void note_unused(const Row& row, const Reading& reading) {
    for (std::size_t i = 0; i < row.size(); ++i) {
      const std::string& text = row[i].scalar;
      const std::size_t colon = text.find(':');
      const bool dense =
          colon != std::string::npos && text.substr(0, colon) == text.substr(colon + 1);
      if (text.empty() || dense || columns_.labels.contains(i) ||
          (i < reading.size() && reading[i] != 0))
        continue;
      if (colon != std::string::npos || columns_.sparsity.contains(i)) {
        notes_.try_emplace("sparsity", row[i].where.text() +
                                           ": sparsity is not modelled, so the layers run dense");
      } else {
        notes_.try_emplace(
            "spare", row[i].where.text() + ": this column, and any other spare one, is not used");
      }
    }
  }

  std::span<const Line> above_;
  Columns columns_;
  std::vector<Node> layers_;
  std::map<std::string, std::string> notes_;  // one of each kind
  std::set<std::string> names_;
  std::map<std::string, Index> copies_;
};

}  // namespace
}  // namespace scalesim

Node parse_scalesim_topology(const std::string& text, const std::filesystem::path& path) {
  const Where where{std::make_shared<std::string>(path.string()), 1, 1};
  const std::vector<scalesim::Line> lines = scalesim::lines_of(text, path);
  const auto first = std::ranges::find_if(lines, scalesim::has_sizes, &scalesim::Line::cells);
  if (first == lines.end())
    where.fail(
        "there is no layer; give rows of name,H,W,kernel_h,kernel_w,channels,filters,stride or of "
        "name,M,N,K");
  scalesim::Topology topology({lines.begin(), first}, first->cells);
  for (auto line = first; line != lines.end(); ++line) topology.read(line->cells);

  Node document;
  set(document, "version", 1);
  set(document, "name", path.stem().string());
  if (const std::vector<std::string> notes = topology.notes(); !notes.empty())
    set(document, "notes", notes);
  set(document, "layers", topology.layers());
  set_place(document, where);
  return document;
}

}  // namespace packsim
