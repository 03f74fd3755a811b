#include "sim/formats/config_file.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "models/tensor/errors.h"
#include "models/tensor/overloaded.h"
#include "sim/arch/keys.h"
#include "sim/formats/compose.h"
#include "sim/formats/files.h"
#include "sim/formats/scalesim.h"
#include "sim/formats/shipped.h"
#include "sim/formats/spelling.h"
#include "sim/formats/yaml.h"

namespace packsim {
namespace {

namespace fs = std::filesystem;

void assign(const Key& key, const Node& node) {
  const auto min = static_cast<Index>(key.min);
  const auto max = static_cast<Index>(key.max);
  std::visit(Overloaded{
                 [&](Index* field) { *field = node.integer(min, max); },
                 [&](double* field) { *field = node.number(key.min, key.max); },
                 [&](bool* field) { *field = node.boolean(); },
                 [&](std::string* field) {
                   *field = key.choices.empty()
                                ? node.text()
                                : std::string(key.choices[node.choice(key.choices)]);
                 },
                 [&](std::span<Index> field) {
                   if (!node.is_list() || node.items.size() != field.size()) {
                     node.expected(fmt::format("a list of {} whole numbers", field.size()));
                   }
                   std::ranges::copy(node.integers(min, max), field.begin());
                 },
             },
             key.field);
}

// Fills a table of keys from nested maps, and remembers where each value came from.
class Form {
 public:
  explicit Form(std::vector<Key> keys) : keys_(std::move(keys)) {}

  void set(const Node& node, const std::string& prefix = "") {
    const std::string path = prefix + node.key;
    const auto key =
        std::find_if(keys_.begin(), keys_.end(), [&](const Key& k) { return k.path == path; });
    if (key != keys_.end()) {
      assign(*key, node);
      places_[path] = last_ = node.where;
    } else if (names_under(path + ".").empty()) {
      refuse(node, path);
    } else if (!node.is_map()) {
      node.expected("a map; " + suggest("", names_under(path + ".")));
    } else {
      for (const Node& item : node.items) set(item, path + ".");
    }
  }

  bool has(std::string_view path) const { return places_.contains(std::string(path)); }
  // Where the key was set, or else the last thing that was.
  const Where& place_of(const std::string& path) const {
    return has(path) ? places_.at(path) : last_;
  }
  void forget_places() { places_.clear(); }
  const std::vector<Key>& keys() const { return keys_; }

 private:
  std::vector<std::string_view> names_under(const std::string& prefix) const {
    std::vector<std::string_view> names;
    for (const Key& key : keys_) {
      if (!key.path.starts_with(prefix)) continue;
      const std::string_view name =
          key.path.substr(0, key.path.find('.', prefix.size())).substr(prefix.size());
      if (names.empty() || names.back() != name) names.push_back(name);
    }
    return names;
  }

  [[noreturn]] void refuse(const Node& node, const std::string& path) const {
    const std::size_t leaf = path.rfind('.') + 1;
    std::string mend = suggest(path.substr(leaf), names_under(path.substr(0, leaf)));
    if (names_under(path.substr(0, leaf)).empty())
      mend = suggest(path.substr(0, path.find('.')), names_under(""));
    for (const Key& key : keys_) {
      if (key.path.ends_with("." + path.substr(leaf)))
        mend = fmt::format("did you mean '{}'?", key.path);
    }
    if (path == "batch" || path == "lengths")
      mend = "it is a workload's parameter, which --param sets";
    node.key_where.fail(fmt::format("unknown key '{:.60}'; {}", path, mend));
  }

  std::vector<Key> keys_;
  std::map<std::string, Where> places_;
  Where last_;
};

// The file's base first, then its own keys.
void apply_file(Form& form, const fs::path& path, std::vector<fs::path> chain,
                std::vector<std::string>& notes) {
  const Node document = read_config_document(path);
  document.check_version();
  if (const Node* layers = document.find("layers")) {
    layers->key_where.fail("this is a workload; give a config here");
  }
  chain.push_back(fs::weakly_canonical(path));
  if (const Node* base = document.find("base")) {
    const fs::path found = locate_at(base->where, base->text(), "configs", "config");
    if (std::find(chain.begin(), chain.end(), fs::weakly_canonical(found)) != chain.end()) {
      base->fail("this config is its own base; name another");
    }
    apply_file(form, found, chain, notes);
  }
  form.set({.kind = Node::Kind::scalar,
            .scalar = path.stem().string(),
            .key = "name",
            .where = document.where});
  for (const Node& item : document.items) {
    if (item.key == "notes") {
      notes = item.texts();
    } else if (item.key != "version" && item.key != "base") {
      form.set(item);
    }
  }
}

// A table all of whose keys are required.
template <class Table>
Table load_table(const fs::path& path) {
  const Node document = read_yaml(path);
  document.check_version();
  Table table;
  Form form(keys_of(table));
  for (const Node& item : document.items) {
    if (item.key != "version") form.set(item);
  }
  for (const Key& key : form.keys()) {
    if (!form.has(key.path))
      document.fail(fmt::format("the key '{}' is missing; add it", key.path));
  }
  try {
    if constexpr (std::is_same_v<Table, DramDevice>) check(table);
  } catch (const KeyError& error) {
    form.place_of(error.key()).fail(error.what());
  }
  return table;
}

// Also makes `name` the shipped name, or else a path from the current folder.
fs::path resolve(std::string& name, const Where& where, const std::string& folder,
                 const std::string& kind) {
  fs::path path = locate_at(where, name, folder, kind);
  name = path.parent_path() == data_folder() / folder ? path.stem().string() : path.string();
  return path;
}

void resolve_dram(DramConfig& dram, const Where& where) {
  if (const std::string word = lower_case(dram.model); word == "ideal" || word == "fixed") {
    dram.model = word;
    return;
  }
  dram.device = load_device(
      resolve(dram.model, where, "configs/dram", "DRAM device, nor 'ideal' or 'fixed'"));
}

}  // namespace

Node read_config_document(const fs::path& path) {
  const Format format = format_of(path);
  if (format == Format::onnx || format == Format::topology)
    throw InputError(path.string() + " is a workload; give a config here");
  return format == Format::yaml ? read_yaml(path) : read_scalesim_config(path);
}

DramDevice load_device(const fs::path& path) { return load_table<DramDevice>(path); }
Technology load_technology(const fs::path& path) { return load_table<Technology>(path); }

Config load_config(const std::string& name, const std::vector<std::string>& settings) {
  Config config;
  Form form(keys_of(config));
  apply_file(form, data_folder() / "configs" / (std::string(kDefaultConfig) + ".yaml"), {},
             config.notes);
  const Where defaults = form.place_of("dram.model");
  form.forget_places();
  apply_file(form, locate(name, "configs", "config"), {}, config.notes);
  for (const std::string& setting : settings) form.set(parse_assignment("--set", setting));

  const auto place = [&](const char* key) { return form.has(key) ? form.place_of(key) : defaults; };
  resolve_dram(config.dram, place("dram.model"));
  config.technology = load_technology(
      resolve(config.technology_name, place("technology"), "configs/technology", "technology"));
  try {
    complete(config);
  } catch (const KeyError& error) {
    form.place_of(error.key()).fail(error.what());
  }
  return config;
}

Node describe(const Config& config) {
  Config copy = config;
  return describe(keys_of(copy));
}

Node describe(const std::vector<Key>& keys) {
  Node document;
  set(document, "version", 1);
  for (const Key& key : keys) {
    Node value = std::visit(Overloaded{[](const auto* field) { return node_of(*field); },
                                       [](std::span<Index> field) { return node_of(field); }},
                            key.field);
    const std::size_t dot = key.path.find('.');
    value.key = key.path.substr(dot + 1);
    if (dot != std::string_view::npos && document.items.back().key != key.path.substr(0, dot)) {
      document.items.push_back(
          {.kind = Node::Kind::map, .key = std::string(key.path.substr(0, dot))});
    }
    (dot == std::string_view::npos ? document : document.items.back())
        .items.push_back(std::move(value));
  }
  return document;
}

}  // namespace packsim
