#include "sim/document/node.h"

#include <fmt/format.h>

#include <algorithm>

#include "models/tensor/errors.h"
#include "sim/document/spelling.h"

namespace packsim {

std::string Where::text() const {
  return line == 0 ? *source : fmt::format("{}:{}:{}", *source, line, column);
}

std::filesystem::path Where::folder() const {
  return line == 0 ? "" : std::filesystem::path(*source).parent_path();
}

void Where::fail(const std::string& message) const { throw InputError(text() + ": " + message); }

void Node::expected(const std::string& wanted) const {
  std::string found = "empty";
  if (is_scalar()) found = fmt::format("'{:.60}'", scalar);
  if (is_list()) found = fmt::format("a list of {}", items.size());
  if (is_map()) found = "a map";
  fail(fmt::format("{} must be {}, but is {}", key.empty() ? "the document" : "'" + key + "'",
                   wanted, found));
}

const std::string& Node::text() const {
  if (!is_scalar() || scalar.empty()) expected("text");
  return scalar;
}

Index Node::integer(Index min, Index max) const {
  const std::optional<Index> value = is_scalar() ? parse_integer(scalar) : std::nullopt;
  if (!value || *value < min || *value > max) {
    expected(min == max ? std::to_string(min)
                        : fmt::format("a whole number from {} to {}", min, max));
  }
  return value.value_or(0);
}

double Node::number(double min, double max) const {
  const std::optional<double> value = is_scalar() ? parse_number(scalar) : std::nullopt;
  if (!value || *value < min || *value > max)
    expected(fmt::format("a number from {} to {}", min, max));
  return value.value_or(0);
}

bool Node::boolean() const {
  const std::string word = lower_case(scalar);
  if (word == "true" || word == "yes" || word == "on") return true;
  if (word != "false" && word != "no" && word != "off") expected("true or false");
  return false;
}

std::size_t Node::choice(std::span<const std::string_view> choices) const {
  const auto found = std::find(choices.begin(), choices.end(), lower_case(text()));
  if (found == choices.end()) {
    fail(fmt::format("'{:.60}' is no choice of '{}'; {}", scalar, key,
                     suggest(scalar, {choices.begin(), choices.end()})));
  }
  return found - choices.begin();
}

std::vector<Index> Node::integers(Index min, Index max) const {
  if (!is_list()) expected("a list of whole numbers, such as [1, 2]");
  std::vector<Index> values;
  values.reserve(items.size());
  for (const Node& item : items) values.push_back(item.integer(min, max));
  return values;
}

const Node* Node::find(std::string_view name) const {
  if (!is_map()) expected("a map of keys and values");
  const auto found =
      std::find_if(items.begin(), items.end(), [&](const Node& n) { return n.key == name; });
  return found == items.end() ? nullptr : &*found;
}

const Node& Node::require(std::string_view name) const {
  const Node* found = find(name);
  if (found == nullptr) fail(fmt::format("the key '{}' is missing; add it", name));
  return *found;
}

void Node::allow(const std::vector<std::string_view>& keys) const {
  if (!is_map()) expected("a map of keys and values");
  for (const Node& item : items) {
    if (std::find(keys.begin(), keys.end(), item.key) != keys.end()) continue;
    item.key_where.fail(fmt::format("unknown key '{:.60}'; {}", item.key, suggest(item.key, keys)));
  }
}

void Node::check_version() const {
  const Node* version = find("version");
  if (version != nullptr && version->integer(1, INT32_MAX) > 1) {
    version->fail(fmt::format(
        "this is format version {}, and this packsim reads version 1; use a newer packsim",
        version->scalar));
  }
}

std::vector<std::string> Node::texts() const {
  if (!is_list()) return {text()};
  std::vector<std::string> all;
  all.reserve(items.size());
  for (const Node& item : items) all.push_back(item.text());
  return all;
}

}  // namespace packsim
