// A heading is cut into words, each word gives way to its usual synonym, and the set of those is
// looked up among the phrases. So "IFMAP Height", "in_h" and "HeightOfInput (px)" are all one.
#include "sim/formats/scalesim/headings.h"

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <sstream>

#include "sim/document/spelling.h"

namespace packsim::scalesim {
namespace {

using Words = std::multiset<std::string>;
using Meaning = Heading::Kind;

constexpr std::size_t kLongestHeading = 80;

std::vector<std::string> split(const std::string& text, char separator) {
  std::vector<std::string> parts;
  std::istringstream stream(text);
  for (std::string part; std::getline(stream, part, separator);) {
    if (!part.empty()) parts.push_back(part);
  }
  return parts;
}

// What each known word stands for: none, one or two of the words that phrases are made of.
const std::map<std::string, std::string>& vocabulary() {
  static const auto kVocabulary = [] {
    std::map<std::string, std::string> all;
    for (const auto& [usual, spellings] :
         std::initializer_list<std::pair<const char*, const char*>>{
             {"",
              "of the px pixel pixels element elements unit units value conv gemm matrix map maps"},
             {"input", "input inputs in i ifmap ifmaps ifm image img activation activations fmap"},
             {"output", "output outputs out o ofmap ofmaps ofm"},
             {"kernel", "kernel filter filt flt kern weight window"},
             {"num kernel", "kernels filters"},
             {"height", "height heigth hight hieght ht h y row rows vertical"},
             {"width", "width widht witdh wd w x col cols column columns horizontal"},
             {"channel", "channel channels chanel chanels chan chans ch c"},
             {"depth", "depth"},
             {"feature", "feature features feat"},
             {"num", "num number no nr nb count total"},
             {"size", "size sizes sz dim dims dimension shape resolution len length"},
             {"stride", "stride strides strid step"},
             {"padding", "padding paddings pad pads"},
             {"dilation", "dilation dilations dilate dil"},
             {"group", "group groups"},
             {"batch", "batch batches minibatch bs bsz"},
             {"head", "head heads"},
             {"token", "token tokens seq sequence"},
             {"inner", "inner reduction"},
             {"name", "name names layer layers label"},
             {"index", "index idx id"},
             {"top", "top"},
             {"left", "left"},
             {"bottom", "bottom"},
             {"right", "right"},
             {"mode", "mode type"},
             {"rate", "rate factor"},
             {"zero", "zero"},
             {"f", "f"},
             {"k", "k"},
             {"m", "m"},
             {"n", "n"},
             {"p", "p"},
             {"s", "s"}}) {
      for (const std::string& spelling : split(spellings, ' ')) all[spelling] = usual;
    }
    return all;
  }();
  return kVocabulary;
}

// Phrases are separated by "|".
struct Phrases {
  const char* text;
  Heading heading;
};

Heading giving(std::vector<Sizes> readings) { return {Meaning::sizes, std::move(readings)}; }

// Headings that mean something else alone than as one word of several.
std::vector<Phrases> whole_headings() {
  return {{"i|row", {Meaning::index}},
          {"l|op|operator|node", {Meaning::name}},
          {"e|q|eh|ew|count|type|total", {Meaning::spare}},
          {"rows", giving({kHeight, kM})},
          {"cols|columns", giving({kWidth, kN})},
          {"r", giving({kKernelHeight})},
          {"u", giving({kStride})},
          {"b", giving({kBatch})},
          {"d", giving({kDilation})},
          {"g", giving({kGroups})}};
}

std::vector<Phrases> phrases() {
  return {{"name|name name", {Meaning::name}},
          {"index|num|name index|name num", {Meaning::index}},
          {"output height|output width|name mode", {Meaning::spare}},
          {"group size", {Meaning::unclear}},
          {"height|input height", giving({kHeight})},
          {"width|input width", giving({kWidth})},
          {"size|height width|input height width", giving({kMap})},
          {"input|input size", giving({kMap, kK})},
          {"kernel height|k height|f height", giving({kKernelHeight})},
          {"kernel width|k width|f width", giving({kKernelWidth})},
          {"kernel size|k size|f size|kernel height width", giving({kKernel})},
          {"kernel|f", giving({kKernel, kFilters})},
          {"channel|input channel|n channel|n input channel|input depth|kernel depth",
           giving({kChannels})},
          {"depth|input feature|num input", giving({kChannels, kK})},
          {"num kernel|n num kernel|n kernel|n f|num output kernel|output channel|n output "
           "channel|output depth",
           giving({kFilters})},
          {"output feature|num output", giving({kFilters, kN})},
          {"output|output size", giving({kN})},
          {"stride", giving({kStride, kStrideHeight})},
          {"stride height|s height", giving({kStrideHeight})},
          {"stride width|s width", giving({kStrideWidth})},
          {"stride height width", giving({kStride})},
          {"s", giving({kKernelWidth, kStride})},
          {"dilation", giving({kDilation})},
          {"dilation height", giving({kDilationHeight})},
          {"dilation width", giving({kDilationWidth})},
          {"padding|padding mode|zero padding|input padding|p", giving({kPadding})},
          {"padding height|p height", giving({kTop | kBottom})},
          {"padding width|p width", giving({kLeft | kRight})},
          {"padding top", giving({kTop})},
          {"padding left", giving({kLeft})},
          {"padding bottom", giving({kBottom})},
          {"padding right", giving({kRight})},
          {"group|n group", giving({kGroups})},
          {"batch|n batch|input batch", giving({kBatch})},
          {"head|n head", giving({kHeads})},
          {"token|token token", giving({kM})},
          {"inner", giving({kK})},
          {"m", giving({kM, kFilters})},
          {"n", giving({kN, kBatch, kFilters})},
          {"k", giving({kK, kFilters, kKernel})}};
}

// A run of letters as at most so many known words, the longest first: "numfilter", "cout".
bool add_words(const std::string& letters, int most, Words& words) {
  if (letters.empty()) return true;
  for (std::size_t length = letters.size(); length > 0 && most > 0; --length) {
    const auto known = vocabulary().find(letters.substr(0, length));
    if (known == vocabulary().end() || !add_words(letters.substr(length), most - 1, words))
      continue;
    for (const std::string& word : split(known->second, ' ')) words.insert(word);
    return true;
  }
  return false;
}

// Of a text in lower case. Unknown words stay as they are.
Words words_in(const std::string& text) {
  constexpr int kMostJoined = 4;
  std::string spaced;
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    spaced += c == '#'
                  ? " num "
                  : std::string(1, std::ispunct(byte) != 0 || std::isspace(byte) != 0 ? ' ' : c);
  }
  Words words;
  for (const std::string& letters : split(spaced, ' ')) {
    if (!add_words(letters, kMostJoined, words)) words.insert(letters);
  }
  return words;
}

std::optional<Heading> look_up(const std::string& text) {
  static const auto kWhole = whole_headings();
  static const auto kPhrases = [] {
    std::map<Words, Heading> all;
    for (const Phrases& row : phrases()) {
      for (const std::string& phrase : split(row.text, '|')) {
        const std::vector<std::string> words = split(phrase, ' ');
        all[Words(words.begin(), words.end())] = row.heading;
      }
    }
    return all;
  }();
  for (const Phrases& row : kWhole) {
    if (std::ranges::count(split(row.text, '|'), text) > 0) return row.heading;
  }
  // Some words only matter where a phrase has them.
  Words words = words_in(text);
  for (const char* filler : {"", "size", "rate", "num", "feature"}) {
    words.erase(filler);
    if (const auto found = kPhrases.find(words); found != kPhrases.end()) return found->second;
  }
  return std::nullopt;
}

// Of a heading that is no phrase.
Meaning kind_by_parts(const std::string& text) {
  const auto has = [&](const char* parts) {
    return std::ranges::any_of(split(parts, ' '), [&](const std::string& part) {
      return text.find(part) != std::string::npos;
    });
  };
  if (text.starts_with("unnamed")) return Meaning::index;
  if (has("spars")) return Meaning::sparsity;
  if (has("mac flop param cycle time latency byte note comment remark descr norm bias"))
    return Meaning::spare;
  return has("strid pad dilat group batch") ? Meaning::unclear : Meaning::unknown;
}

}  // namespace

Sizes Heading::reach() const {
  Sizes all = 0;
  for (const Sizes reading : readings) all |= reading;
  return all;
}

// Brackets may hold a part of the meaning, a unit, or a letter for an unknown word.
Heading heading_of(const std::string& text) {
  if (text.empty()) return {};
  const std::string all = lower_case(text.substr(0, kLongestHeading));
  // Before a comment, or after the "#" that makes the whole header one.
  const std::string bare =
      trimmed(all.starts_with('#') ? all.substr(1) : all.substr(0, all.find('#')));
  const std::size_t open = std::min(bare.find_first_of("(["), bare.size());
  const std::string outside = trimmed(bare.substr(0, open));
  for (const std::string& part : {all, bare, outside}) {
    if (const std::optional<Heading> heading = look_up(part)) return *heading;
  }
  const Meaning kind = kind_by_parts(bare);
  if (kind != Meaning::unknown) return {kind};
  return look_up(bare.substr(open)).value_or(Heading{kind});
}

}  // namespace packsim::scalesim
