#include "sim/formats/scalesim/columns.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "sim/document/spelling.h"
#include "sim/formats/scalesim/headings.h"

namespace packsim::scalesim {
namespace {

struct Form {
  Sizes required;
  Sizes optional;
  std::vector<Sizes> order;  // SCALE-Sim's, after the name
  const char* example;

  Sizes all() const { return required | optional; }
};

const Form kConvolution{
    kMap | kKernel | kChannels | kFilters,
    kStride | kDilation | kPadding | kGroups | kBatch,
    {kHeight, kWidth, kKernelHeight, kKernelWidth, kChannels, kFilters, kStride},
    "IFMAP Height, IFMAP Width, Filter Height, Filter Width, Channels, Num Filter, Strides"};
const Form kProduct{kM | kN | kK, kGroups | kBatch | kHeads, {kM, kN, kK}, "M, N, K"};

struct Column : Heading {
  std::string text;
  Where where;
};
using Header = std::vector<Column>;

Header header_of(const Row& row) {
  Header header;
  for (const Node& cell : row) header.push_back({heading_of(cell.scalar), cell.scalar, cell.where});
  // Beside Q, P is the output's height; and beside E, F is its width.
  for (const auto& [letter, twin] : {std::pair{"p", "q"}, {"f", "e"}}) {
    const auto find = [&](const char* text) {
      return std::ranges::find(header, text, [](const Column& c) { return lower_case(c.text); });
    };
    if (find(letter) != header.end() && find(twin) != header.end())
      static_cast<Heading&>(*find(letter)) = {Heading::Kind::spare};
  }
  return header;
}

Index sizes_in(const Header& header) {
  return std::ranges::count(header, Heading::Kind::sizes, &Heading::kind);
}

std::vector<Sizes> readings_in(const Column& column, const Form& form) {
  std::vector<Sizes> own = column.readings;
  std::erase_if(own, [&](Sizes sizes) { return (sizes & ~form.all()) != 0; });
  return own;
}

// What every such reading gives.
Sizes certain_in(const Column& column, const Form& form) {
  Sizes certain = column.reach() & form.all();
  for (const Sizes sizes : readings_in(column, form)) certain &= sizes;
  return certain;
}

// ---- Finding the header ----

// Rows may begin with a cell that has no heading, as R writes them, and pandas with tabs.
bool lacks_first_heading(const Header& header, bool indented, const Row& first) {
  const bool longer = first.size() == header.size() + 1 && is_number(first.back());
  const auto is_word = [&](std::size_t i) {
    return std::isalpha(static_cast<unsigned char>(first[i].scalar[0])) != 0;
  };
  if (header[0].kind == Heading::Kind::sizes) return longer || is_word(0);
  return longer && header[0].kind == Heading::Kind::name &&
         (indented || (is_word(1) && !is_word(0)));
}

// The line that names the most sizes, and then the longest. A comment must fit the rows to count.
Header find_header(std::span<const Line> above, const Row& first) {
  Header best;
  bool indented = false;
  for (const Line& line : above) {
    for (const Row* row : {&line.cells, &line.all_cells}) {
      if (has_sizes(*row) || !looks_like_header(*row)) continue;
      Header header = header_of(*row);
      const bool fits =
          sizes_in(header) >= 3 && header[0].recognised() && row->size() >= first.size();
      if (line.cells.empty() && !fits) continue;
      const bool longer = row == &line.cells && header.size() > best.size();
      if (sizes_in(header) < sizes_in(best) || (sizes_in(header) == sizes_in(best) && !longer))
        continue;
      best = std::move(header);
      indented = line.indented;
    }
  }
  if (!best.empty() && lacks_first_heading(best, indented, first))
    best.insert(best.begin(), {{}, "", best[0].where});
  return best;
}

// A column that is headed as a name, one of words before one of numbers. Or else the first column,
// or another one of words.
std::optional<std::size_t> name_column(const Header& header, const Row& first) {
  const auto is_word = [&](std::size_t i) {
    return i < first.size() && first[i].is_scalar() && !is_number(first[i]);
  };
  const auto rank = [&](std::size_t i) {
    const Heading::Kind kind = header[i].kind;
    if (kind == Heading::Kind::name) return is_word(i) ? 5 : 4;
    if (kind == Heading::Kind::sizes) return 0;
    if (i == 0) return is_word(i) ? 3 : 1;
    const bool after_label = i == 1 && header[0].kind != Heading::Kind::sizes;
    return after_label && is_word(i) && !header[i].text.empty() ? 2 : 0;
  };
  std::size_t best = 0;
  for (std::size_t i = 1; i < header.size(); ++i) best = rank(i) > rank(best) ? i : best;
  return rank(best) > 0 ? std::optional(best) : std::nullopt;
}

// ---- By position ----

// One of SCALE-Sim's own files heads both sides of the map "IFMAP Width". And under a line of
// merged cells, map and kernel both have a mere "Height".
bool repeats_a_side(std::span<const Column> columns, const Form& form, std::size_t i) {
  constexpr Sizes kSides = kMap | kKernel;
  if ((form.order[i] & kSides) == 0) return false;
  for (std::size_t twin = 0; twin < form.order.size(); ++twin) {
    if (twin != i && (columns[twin].reach() & form.order[twin] & kSides) != 0 &&
        lower_case(columns[twin].text) == lower_case(columns[i].text))
      return true;
  }
  return false;
}

// If no heading speaks against SCALE-Sim's order from column `start` on, that settles the meaning
// of those that say too little.
void settle_by_position(Header& header, std::size_t start, const Form& form, const Row& first,
                        std::vector<std::string>& notes) {
  const std::span<Column> columns(header.data() + start, form.order.size());
  const auto is_named = [&](Sizes sizes) {
    return std::ranges::any_of(
        header, [&](const Column& column) { return (certain_in(column, form) & sizes) != 0; });
  };
  std::vector<std::size_t> settled;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const Sizes usual = form.order[i];
    const bool silent =
        columns[i].kind == Heading::Kind::empty || columns[i].kind == Heading::Kind::unknown;
    if (usual == kStride) {
      // The last column may be any other, or none.
      const bool absent =
          start + i >= first.size() && columns[i].text.empty() && sizes_in(header) > 0;
      if (silent && !absent && !is_named(usual)) settled.push_back(i);
    } else if (silent ? !is_named(usual)
                      : std::ranges::count(columns[i].readings, usual) > 0 ||
                            repeats_a_side(columns, form, i)) {
      settled.push_back(i);
    } else {
      return;
    }
  }
  for (const std::size_t i : settled) {
    if (columns[i].kind == Heading::Kind::unknown && notes.empty()) {
      notes.push_back(
          fmt::format("{}: the heading '{:.60}' is not known, so its column is read by its place, "
                      "as the {}; so is any other such",
                      columns[i].where.text(), columns[i].text, name_of_sizes(form.order[i])));
    }
    static_cast<Heading&>(columns[i]) = {Heading::Kind::sizes, {form.order[i]}};
  }
}

// Where the headings do not tell, the first row does, so that a later one with a cell too few is an
// error and no product.
bool is_as_wide_as_a_convolution(const Row& first, std::size_t start, std::size_t headings) {
  const auto sizes = first.begin() + static_cast<Index>(std::min(start, first.size()));
  const auto end = std::find_if(sizes, first.end(), [](const Node& cell) {
    return cell.scalar.empty() || cell.scalar.find(':') != std::string::npos;
  });
  return end - sizes >= 6 || headings >= start + 7;
}

// ---- By heading ----

// Of the sizes that `given` needs beside it.
Sizes lacking(Sizes given, const Form& form) {
  Sizes needed = form.required;
  for (const Sizes whole : {kStride, kDilation, kPadding})
    needed |= (given & whole) != 0 ? whole : 0;
  return needed & ~given;
}

// Every way to give each column one of its readings, such that each size is given once.
std::vector<Reading> readings_of(const Header& header, const Form& form) {
  std::vector<std::pair<Sizes, Reading>> ways{{0, Reading(header.size())}};
  for (std::size_t i = 0; i < header.size(); ++i) {
    const std::vector<Sizes> own = readings_in(header[i], form);
    if (own.empty()) continue;
    for (const auto& [given, reading] : std::exchange(ways, {})) {
      for (const Sizes sizes : own) {
        if ((given & sizes) == 0) ways.emplace_back(given | sizes, reading).second[i] = sizes;
      }
    }
  }
  std::vector<Reading> complete;
  for (const auto& [given, reading] : ways) {
    if (lacking(given, form) == 0) complete.push_back(reading);
  }
  return complete;
}

[[noreturn]] void refuse_as_ambiguous(const Column& column, Sizes one, Sizes other) {
  column.where.fail(
      fmt::format("the heading '{:.60}' may mean the {} or the {}; write it out as one of them",
                  column.text, name_of_sizes(one), name_of_sizes(other)));
}

// Says why a header has no reading.
[[noreturn]] void refuse_header(const Header& header, const Form& form) {
  Sizes reached = 0;
  std::vector<std::pair<Sizes, const Column*>> earlier;
  for (const Column& column : header) {
    const Sizes certain = certain_in(column, form);
    reached |= column.reach() & form.all();
    for (const auto& [sizes, other] : earlier) {
      if ((sizes & certain) == 0) continue;
      column.where.fail(fmt::format("'{:.60}' and '{:.60}' both give the {}; rename or remove one",
                                    other->text, column.text, name_of_sizes(sizes & certain)));
    }
    if (certain != 0) earlier.emplace_back(certain, &column);
  }
  if (const Sizes missing = lacking(reached, form); missing != 0) {
    const auto unknown = std::ranges::find(header, Heading::Kind::unknown, &Heading::kind);
    const bool named = unknown != header.end();
    (named ? *unknown : header[0])
        .where.fail(fmt::format(
            "no heading gives the {}{}; add one, or use those of SCALE-Sim: {}",
            name_of_sizes(missing),
            named ? fmt::format(", and '{:.60}' is not known", unknown->text) : "", form.example));
  }
  header[0].where.fail(
      fmt::format("however these headings are read, a size is missing or given twice; use those of "
                  "SCALE-Sim: {}",
                  form.example));
}

Reading only_reading(const Header& header, const Form& form) {
  const std::vector<Reading> all = readings_of(header, form);
  if (all.empty()) refuse_header(header, form);
  if (all.size() > 1) {
    const auto [one, other] = std::ranges::mismatch(all[0], all[1]);
    refuse_as_ambiguous(header[one - all[0].begin()], *one, *other);
  }
  return all[0];
}

// Of the headings, those that mean something in this form and nothing in the other.
Index votes_for(const Header& header, const Form& form, const Form& other) {
  return std::ranges::count_if(header, [&](const Column& column) {
    return (column.reach() & form.all()) != 0 && (column.reach() & other.all()) == 0;
  });
}

// M, N and K beside a convolution's sizes are those of its product, or of other rows. But they may
// also be its own letters.
void read_headings(Header header, Columns& columns) {
  const bool has_product = !readings_of(header, kProduct).empty();
  const Index votes = votes_for(header, kConvolution, kProduct);
  if (has_product && votes >= 3 && readings_of(header, kConvolution).empty()) {
    const Reading product = only_reading(header, kProduct);
    for (std::size_t i = 0; i < header.size(); ++i) {
      if ((product[i] & kProduct.required) != 0) header[i].readings.clear();
    }
    columns.product = product;
  }
  if (votes >= (has_product ? 3 : 2)) {
    columns.convolution = only_reading(header, kConvolution);
  } else {
    columns.product = only_reading(header, kProduct);
  }
}

// A convolution without a stride has one of 1, unless a column might be it.
void refuse_unknown_stride(const Header& header, const Columns& columns, const Row& first) {
  if (!columns.convolution ||
      std::ranges::any_of(*columns.convolution, [](Sizes sizes) { return (sizes & kStride) != 0; }))
    return;
  for (std::size_t i = 0; i < first.size(); ++i) {
    if (i == columns.name || header[i].kind != Heading::Kind::unknown || !is_number(first[i]))
      continue;
    header[i].where.fail(
        fmt::format("no heading gives the stride, and '{:.60}' is not known; rename it, or add a "
                    "column 'Strides'",
                    header[i].text));
  }
}

}  // namespace

bool looks_like_header(const Row& row) {
  return std::ranges::count_if(row, &Node::is_scalar) >= 4 || sizes_in(header_of(row)) >= 3;
}

Columns columns_of(std::span<const Line> above, const Row& first) {
  Header header = find_header(above, first);
  const std::size_t headings = header.size();
  const Where where = header.empty() ? first[0].where : header[0].where;
  header.resize(std::max(headings, first.size()) + kConvolution.order.size() + 1, {{}, "", where});

  Columns columns{.name = name_column(header, first)};
  for (std::size_t i = 0; i < header.size(); ++i) {
    const Heading::Kind kind = header[i].kind;
    if (i == columns.name || kind == Heading::Kind::name || kind == Heading::Kind::index ||
        (i == 0 && kind == Heading::Kind::empty)) {
      columns.labels.insert(i);
      header[i].kind = Heading::Kind::name;
    } else if (kind == Heading::Kind::sparsity) {
      columns.sparsity.insert(i);
    } else if (kind == Heading::Kind::unclear) {
      header[i].where.fail(
          fmt::format("the heading '{:.60}' is unclear; call it Strides, Padding, Dilation, Groups "
                      "or Batch, or remove its column",
                      header[i].text));
    }
  }

  const std::size_t start = columns.name ? *columns.name + 1 : 0;
  const bool wide = is_as_wide_as_a_convolution(first, start, headings);
  settle_by_position(header, start, wide ? kConvolution : kProduct, first, columns.notes);
  read_headings(header, columns);
  refuse_unknown_stride(header, columns, first);
  return columns;
}

}  // namespace packsim::scalesim
