#include "sim/formats/workload/lengths_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>

#include "models/workload/lengths.h"
#include "sim/document/spelling.h"

namespace packsim {
namespace {

constexpr Index kMostSequences = Index{1} << 22;

std::vector<std::string> words_of(std::string line) {
  line = line.substr(0, (line + " ").find("# "));  // "#N/A" is a value that is missing
  for (std::size_t at = 0; (at = line.find("\xc2\xa0")) != std::string::npos;)
    line.replace(at, 2, " ");
  std::replace_if(
      line.begin(), line.end(),
      [](char c) { return std::string_view(",;\"[]").find(c) != std::string_view::npos; }, ' ');
  std::vector<std::string> words;
  std::istringstream stream(line);
  for (std::string word; stream >> word;) words.push_back(word);
  return words;
}

// Of any script, in a word in lower case. Beyond ASCII that is all but the signs and the full-width
// digits.
bool begins_with_letter(std::string_view word) {
  if (word.empty()) return false;
  const auto first = static_cast<unsigned char>(word[0]);
  if (first < 0x80) return (first >= 'a' && first <= 'z') || first == '_';
  return first != 0xc2 && first != 0xe2 && !word.starts_with("\xef\xbc");
}

// Words, and neither a number nor what a program writes for a missing one.
bool is_header(const std::vector<std::string>& words) {
  constexpr std::array kMissing{"nan", "na", "n/a", "nv", "inf", "infinity", "none", "null"};
  std::string first = lower_case(words[0]);
  if (first.starts_with('#')) {
    if (first.find_first_of("/!?") != std::string::npos) return false;  // as "#DIV/0!"
    first.erase(0, 1);
  }
  return begins_with_letter(first) &&
         std::find(kMissing.begin(), kMissing.end(), first) == kMissing.end() &&
         std::none_of(words.begin(), words.end(),
                      [](const std::string& word) { return parse_number(word).has_value(); });
}

// One length a line under an optional header, or all on one line.
std::vector<Index> lengths_in(InputFiles& files, const std::filesystem::path& path) {
  std::istringstream lines(files.text(path));
  Where where{std::make_shared<std::string>(path.string()), 0, 1};
  std::optional<Where> several;
  bool header = false;
  std::vector<Index> lengths;
  for (std::string line; std::getline(lines, line);) {
    ++where.line;
    const std::vector<std::string> words = words_of(line);
    if (words.empty()) continue;
    if (lengths.empty() && is_header(words)) {
      header = true;
      continue;
    }
    // Under a header several values are columns, and "1,200" may be one number.
    const bool thousands = words.size() == 2 && words[1].size() == 3 &&
                           line.find(words[0] + "," + words[1]) != std::string::npos;
    if (several || (words.size() > 1 && (header || thousands || !lengths.empty()))) {
      several.value_or(where).fail(
          "this line has several values, and which is the length is unclear; write one length a "
          "line");
    }
    if (words.size() > 1) several = where;
    for (const std::string& word : words) {
      const Node value{
          .kind = Node::Kind::scalar, .scalar = word, .key = "lengths", .where = where};
      lengths.push_back(value.integer(0, kLongestSequence));
    }
  }
  return lengths;
}

// A count of 0 takes the rest.
std::vector<Index> some_of(const OptionNames& names, const Node& node, const Node& source,
                           const std::vector<Index>& all, Index skip, Index count) {
  const Index wanted = skip + std::max<Index>(count, 1);
  if (std::ssize(all) < wanted) {
    node.fail(
        fmt::format("{} has {} lengths, but {} are needed; lower the count or the skip (in a "
                    "shipped workload, {} batch=N and skip=N)",
                    source.is_list() ? "the list" : source.path().string(), all.size(), wanted,
                    names.parameters));
  }
  return {all.begin() + skip, count > 0 ? all.begin() + wanted : all.end()};
}

std::vector<Index> lengths_of(ReadContext& context, const Node& node, std::uint64_t seed) {
  if (node.is_list()) return node.integers(0, kLongestSequence);
  if (!node.is_map()) node.expected("a list, {file, count, skip} or {min, mean, max, count}");
  const Node* file = node.find("file");
  const Node* source = file != nullptr ? file : node.find("from");
  node.allow(source != nullptr ? std::vector<std::string_view>{source->key, "count", "skip"}
                               : std::vector<std::string_view>{"file", "from", "min", "mean", "max",
                                                               "count", "skip"});
  const Index skip = node.find("skip") != nullptr ? node.require("skip").integer(0, INT32_MAX) : 0;
  const auto count = [&] { return node.require("count").integer(1, kMostSequences); };
  const auto draw = [&](const LengthStatistics& statistics) {
    return draw_lengths(statistics, count(), skip, RandomStream(seed).branch("lengths"));
  };
  if (source == nullptr) {
    const Index min = node.require("min").integer(0, kLongestSequence);
    const Index max = node.require("max").integer(min, kLongestSequence);
    return draw({min,
                 node.require("mean").number(static_cast<double>(min), static_cast<double>(max)),
                 max});
  }

  const Index some = node.find("count") != nullptr ? count() : 0;
  if (file == nullptr && source->is_list()) {
    return some_of(context.names, node, *source, source->integers(0, kLongestSequence), skip, some);
  }
  if (std::error_code error; file == nullptr && parse_number(source->text()) &&
                             !std::filesystem::exists(source->path(), error)) {
    std::vector<Index> alike(count(), source->integer(0, kLongestSequence));
    return alike;
  }
  std::vector<std::string_view> names;
  for (const DataSet& set : kDataSets) {
    if (file == nullptr && set.name == lower_case(source->text())) return draw(set.lengths);
    names.push_back(set.name);
  }
  if (std::error_code error; !std::filesystem::exists(source->path(), error)) {
    source->fail(file != nullptr
                     ? fmt::format("{} does not exist; check the path", source->path().string())
                     : fmt::format("'{}' is neither a file nor a data set; {}", source->text(),
                                   suggest(source->text(), names)));
  }
  return some_of(context.names, node, *source, lengths_in(context.files, source->path()), skip,
                 some);
}

}  // namespace

Ragged read_lengths(ReadContext& context, const Node& node, std::uint64_t seed) {
  Ragged batch(lengths_of(context, node, seed));
  if (batch.tokens() > INT32_MAX)
    node.fail("the batch's offsets overflow int32; give it fewer than 2^31 tokens");
  return batch;
}

}  // namespace packsim
