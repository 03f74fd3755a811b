// A YAML document as a tree in which every value knows where it was written. Each accessor either
// returns a valid value or throws an InputError that names file, line, cause and mend.
#pragma once

#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "models/tensor/units.h"

namespace packsim {

class Tensor;

struct Where {
  std::shared_ptr<const std::string> source;  // a file's path, or an option and its value
  int line = 0;                               // from 1; 0 for an option
  int column = 0;

  std::string text() const;
  // What a path written here is relative to.
  std::filesystem::path folder() const;
  [[noreturn]] void fail(const std::string& message) const;
};

struct Node {
  enum class Kind { null, scalar, list, map };

  Kind kind = Kind::null;
  std::string scalar;
  std::vector<Node> items;  // a list's items, or a map's values
  std::string key;          // that it, or its list, stands under; in lower case
  Where where;
  Where key_where;
  std::shared_ptr<const Tensor> tensor;  // of a `file` that an importer holds in memory
  std::string written_key;               // in a parsed map: `key` in its own letter case

  bool is_list() const { return kind == Kind::list; }
  bool is_map() const { return kind == Kind::map; }
  bool is_scalar() const { return kind == Kind::scalar; }
  [[noreturn]] void fail(const std::string& message) const { where.fail(message); }
  // "'key' must be <wanted>, but is <this>"
  [[noreturn]] void expected(const std::string& wanted) const;

  const std::string& text() const;
  Index integer(Index min, Index max) const;
  double number(double min, double max) const;
  bool boolean() const;
  // The index of this word among the choices, in any letter case.
  std::size_t choice(std::span<const std::string_view> choices) const;
  // Of a list, or of one text.
  std::vector<std::string> texts() const;
  std::vector<Index> integers(Index min, Index max) const;
  std::filesystem::path path() const { return where.folder() / text(); }

  // For a map.
  const Node* find(std::string_view name) const;
  const Node& require(std::string_view name) const;
  // Refuses anything but a map whose keys are all among these.
  void allow(const std::vector<std::string_view>& keys) const;
  // Refuses a `version` that this release does not read.
  void check_version() const;
};

}  // namespace packsim
