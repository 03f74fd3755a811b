#include "sim/document/yaml.h"

#include <fmt/format.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/yaml.h>

#include <map>
#include <optional>
#include <regex>
#include <sstream>
#include <utility>

#include "sim/document/spelling.h"

namespace packsim {
namespace {

constexpr std::size_t kDeepest = 64;
constexpr Index kMostAliasedNodes = 1'000'000;

Index size_of(const Node& node) {
  Index size = 1;
  for (const Node& item : node.items) size += size_of(item);
  return size;
}

class TreeBuilder final : public YAML::EventHandler {
 public:
  TreeBuilder(const std::string& text, const std::string& source, bool is_file)
      : text_(text), source_(std::make_shared<std::string>(source)), is_file_(is_file) {}

  Where where(const YAML::Mark& mark) const {
    return {source_, is_file_ ? std::max(mark.line, 0) + 1 : 0, std::max(mark.column, 0) + 1};
  }
  Node take() { return root_ ? std::move(*root_) : Node{.where = where({})}; }

  void OnDocumentStart(const YAML::Mark& mark) override {
    if (text_[mark.pos] == ',') where(mark).fail("a comma stands on its own; remove it");
  }
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    // An empty document, as after a closing "---", is no second one.
    if (!open_.empty()) add({.where = where(mark)}, anchor);
  }
  void OnScalar(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                const std::string& value) override {
    check_quotes(mark);
    add({.kind = Node::Kind::scalar, .scalar = value, .where = where(mark)}, anchor);
  }
  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto found = anchors_.find(anchor);
    if (found == anchors_.end())
      where(mark).fail("this alias is inside what it names; move it out");
    aliased_ += size_of(found->second);
    if (aliased_ > kMostAliasedNodes) {
      where(mark).fail(
          fmt::format("aliases expand to over {} values; nest fewer", kMostAliasedNodes));
    }
    add(found->second, YAML::NullAnchor);
  }
  void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    open(Node::Kind::list, mark, anchor);
  }
  void OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    open(Node::Kind::map, mark, anchor);
  }
  void OnSequenceEnd() override { close(); }
  void OnMapEnd() override { close(); }

 private:
  struct Open {
    Node node;
    YAML::anchor_t anchor = YAML::NullAnchor;
    std::optional<Node> key;  // read, and waiting for its value
    std::map<std::string, int> lines;
    std::vector<Node> merged;
  };

  // No value of ours runs over a line, and one that does has nearly always lost its closing quote.
  void check_quotes(const YAML::Mark& mark) const {
    const char quote = text_[mark.pos];
    if (quote != '"' && quote != '\'') return;
    for (std::size_t i = mark.pos + 1; i < text_.size() && text_[i] != '\n'; ++i) {
      const bool escape = quote == '"' ? text_[i] == '\\' : text_.compare(i, 2, "''") == 0;
      if (escape) {
        ++i;
      } else if (text_[i] == quote) {
        return;
      }
    }
    where(mark).fail(
        fmt::format("this quote is not closed on its line; add the closing {}", quote));
  }

  void open(Node::Kind kind, const YAML::Mark& mark, YAML::anchor_t anchor) {
    if (open_.size() == kDeepest) {
      where(mark).fail(fmt::format("lists and maps nest over {} deep; close a bracket", kDeepest));
    }
    open_.push_back({.node = {.kind = kind, .where = where(mark)}, .anchor = anchor});
  }

  void close() {
    Open done = std::move(open_.back());
    open_.pop_back();
    for (Node& source : done.merged) {
      if (!source.is_map()) source.expected("a map, or a list of maps");
      for (Node& item : source.items) {
        if (done.lines.emplace(item.key, 0).second) done.node.items.push_back(std::move(item));
      }
    }
    add(std::move(done.node), done.anchor);
  }

  void add(Node node, YAML::anchor_t anchor) {
    if (anchor != YAML::NullAnchor) anchors_[anchor] = node;
    if (open_.empty()) {
      if (root_) node.fail("a second document begins here; keep one to a file");
      root_ = std::move(node);
    } else if (Open& parent = open_.back(); parent.node.is_list()) {
      parent.node.items.push_back(std::move(node));
    } else if (!parent.key) {
      if (!node.is_scalar())
        node.fail("a key is missing here; write 'key: value', and no comma on its own");
      parent.key = std::move(node);
    } else {
      add_value(parent, *std::exchange(parent.key, std::nullopt), std::move(node));
    }
  }

  static void add_value(Open& map, const Node& key, Node value) {
    set_key(value, lower_case(key.scalar));
    value.written_key = key.scalar;
    value.key_where = key.where;
    if (value.kind == Node::Kind::null) value.where = key.where;
    if (const auto [first, fresh] = map.lines.emplace(value.key, key.where.line); !fresh) {
      key.fail(fmt::format("the key '{}' is given twice, first on line {}; keep one", key.scalar,
                           first->second));
    }
    if (value.key != "<<") {
      map.node.items.push_back(std::move(value));
    } else {
      map.merged = value.is_list() ? std::move(value.items) : std::vector{std::move(value)};
    }
  }

  const std::string& text_;
  std::shared_ptr<const std::string> source_;
  bool is_file_;
  std::vector<Open> open_;
  std::map<YAML::anchor_t, Node> anchors_;
  Index aliased_ = 0;
  std::optional<Node> root_;
};

// JSON may write a character as two escapes of UTF-16, where YAML has only one of 32 bits.
std::string with_surrogates_joined(const std::string& json) {
  static const std::regex kPair(R"(\\u(d[89ab][0-9a-f]{2})\\u(d[c-f][0-9a-f]{2}))",
                                std::regex::icase);
  std::string joined;
  auto rest = json.begin();
  for (std::smatch pair; std::regex_search(rest, json.end(), pair, kPair); rest = pair[0].second) {
    const auto bits = [&](int half) { return std::stoi(pair[half], nullptr, 16) & 0x3ff; };
    joined += fmt::format("{}\\U{:08x}", pair.prefix().str(), 0x10000 + (bits(1) << 10 | bits(2)));
  }
  return joined.append(rest, json.end());
}

Node parse(const std::string& text, const std::string& source, bool is_file) {
  TreeBuilder builder(text, source, is_file);
  std::istringstream stream(text);
  try {
    YAML::Parser parser(stream);
    // The parser can report empty documents without ever moving on.
    for (int documents = 0; parser.HandleNextDocument(builder); ++documents) {
      if (documents == 8) builder.where({}).fail("this is no valid YAML; remove the stray marks");
    }
  } catch (const YAML::Exception& error) {
    const std::size_t at = std::min<std::size_t>(std::max(error.mark.pos, 0), text.size());
    const std::size_t begin = at == 0 ? 0 : text.rfind('\n', at - 1) + 1;
    const std::string line = text.substr(begin, text.find('\n', at) - begin);
    std::string mend = "check the indentation, brackets and quotes up to here";
    if (line.find('\t') != std::string::npos) mend = "this line has a tab, so use spaces";
    if (line.find("\xc2\xa0") != std::string::npos)
      mend = "this line has a non-breaking space, so use plain ones";
    builder.where(error.mark).fail(fmt::format("this is no valid YAML ({}); {}", error.msg, mend));
  }
  return builder.take();
}

void emit(YAML::Emitter& out, const Node& node, int depth) {
  const bool block =
      depth == 0 || (depth == 1 && node.is_list() && !node.items.empty() && node.items[0].is_map());
  if (node.is_scalar()) out << node.scalar;
  if (node.kind == Node::Kind::null) out << YAML::Null;
  if (!node.is_list() && !node.is_map()) return;
  out << (block ? YAML::Block : YAML::Flow) << (node.is_map() ? YAML::BeginMap : YAML::BeginSeq);
  for (const Node& item : node.items) {
    if (node.is_map()) out << YAML::Key << item.key << YAML::Value;
    emit(out, item, depth + 1);
  }
  out << (node.is_map() ? YAML::EndMap : YAML::EndSeq);
}

}  // namespace

void set_key(Node& node, std::string_view key) {
  node.key = key;
  if (!node.is_list()) return;
  for (Node& item : node.items) set_key(item, key);
}

Node parse_yaml(const std::string& text, const std::string& source) {
  return parse(source.ends_with(".json") ? with_surrogates_joined(text) : text, source, true);
}

Node parse_assignment(const std::string& option, const std::string& assignment) {
  const Where where{std::make_shared<std::string>(option + " " + assignment)};
  const std::size_t equals = assignment.find('=');
  if (equals == std::string::npos || equals == 0) where.fail("write it as NAME=VALUE");
  const std::string value = assignment.substr(equals + 1);
  Node node{.kind = value.empty() ? Node::Kind::null : Node::Kind::scalar,
            .scalar = value,
            .where = where};
  if (value.find_first_of("[{\"'") == 0) node = parse(value, *where.source, false);
  set_key(node, lower_case(assignment.substr(0, equals)));
  node.key_where = where;
  return node;
}

std::string to_yaml(const Node& document) {
  YAML::Emitter out;
  emit(out, document, 0);
  return std::string(out.c_str()) + "\n";
}

std::string to_inline_yaml(const Node& value) {
  YAML::Emitter out;
  emit(out, value, 3);
  return out.c_str();
}

}  // namespace packsim
