#include <fmt/ranges.h>

#include "models/tensor/errors.h"
#include "models/tensor/limits.h"
#include "sim/arch/keys.h"
#include "sim/document/compose.h"
#include "sim/document/spelling.h"
#include "sim/document/yaml.h"
#include "sim/explore/sweep.h"
#include "sim/formats/config_file.h"
#include "sim/formats/format.h"
#include "sim/formats/shipped.h"
#include "sim/formats/workload/workload_file.h"

namespace packsim {
namespace {

namespace fs = std::filesystem;

constexpr Index kMostPoints = Index{1} << 60;
constexpr Index kMostGridPoints = 10'000'000;

// One value stands for a list of it.
std::span<const Node> items_of(const Node& node) {
  if (node.kind == Node::Kind::null || (node.is_list() && node.items.empty()))
    node.expected("a list of one or more values");
  return node.is_list() ? std::span(node.items) : std::span(&node, 1);
}

// So that the value means the same in any folder.
void anchor(Node& node) {
  for (Node& item : node.items) anchor(item);
  if (std::error_code error; node.is_scalar() && !parse_number(node.scalar) &&
                             fs::is_regular_file(node.where.folder() / node.scalar, error))
    node.scalar = fs::absolute(node.path()).lexically_normal().string();
}

std::string text_of(const Node& value) {
  return value.is_scalar() ? value.scalar : to_inline_yaml(value);
}

std::string argument_of(Node value) {
  anchor(value);
  return text_of(value);
}

fs::path locate_from(const ReadContext& context, const Node& node, const std::string& kind) {
  return context.shipped.locate_at(node.where, node.text(), kind + "s", kind);
}

void read_workloads(ReadContext& context, const Node& list, Sweep& sweep) {
  for (const Node& item : items_of(list)) {
    const bool twice = std::ranges::count(sweep.workloads, item.text(), &SweepWorkload::name) > 0;
    if (twice || (item.text() == "all" && list.items.size() > 1))
      item.fail(fmt::format(
          "the results have other rows named '{}'; remove or rename this workload", item.text()));
    const fs::path path = locate_from(context, item, "workload");
    sweep.workloads.push_back({item.text(), argument_of(item), parameter_names(context, path),
                               format_of(path) == Format::onnx});
  }
}

void read_import_options(const Node& document, Sweep& sweep) {
  if (const Node* skip = document.find("skip_unsupported"))
    sweep.skip_unsupported = skip->boolean();
  const Node* shapes = document.find("shapes");
  if (shapes == nullptr) return;
  if (!shapes->is_map())
    shapes->expected("a map of inputs to shapes, such as {x: [1, 3, 224, 224]}");
  if (std::ranges::none_of(sweep.workloads, &SweepWorkload::onnx))
    shapes->key_where.fail("'shapes' is for ONNX models, and no workload is one; remove it");
  for (const Node& shape : shapes->items) {
    sweep.shapes.push_back(
        fmt::format("{}={}", shape.written_key, fmt::join(shape.integers(1, kLongestAxis), ",")));
  }
}

std::vector<std::string> variable_keys(const Sweep& sweep) {
  Config config;
  std::vector<std::string> all;
  for (const Key& key : keys_of(config)) {
    all.emplace_back(key.path);
    all.emplace_back(key.path.substr(0, key.path.find('.')));
  }
  for (const SweepWorkload& workload : sweep.workloads) {
    for (const std::string& parameter : workload.parameters) all.push_back("params." + parameter);
  }
  std::ranges::sort(all);
  all.erase(std::unique(all.begin(), all.end()), all.end());
  return all;
}

// A nested map is the same as dotted keys.
void read_axes(const Node& vary, const std::string& prefix, Sweep& sweep) {
  if (!vary.is_map()) vary.expected("a map of keys to lists, such as {engines: [1, 2]}");
  const std::vector<std::string> known = variable_keys(sweep);
  for (const Node& list : vary.items) {
    SweepAxis axis{prefix + list.key};
    if (list.is_map()) {
      read_axes(list, axis.key + ".", sweep);
      continue;
    }
    if (std::ranges::binary_search(known, "params." + axis.key) &&
        !std::ranges::binary_search(known, axis.key))
      list.key_where.fail(
          fmt::format("'{0}' is a workload's parameter; write params.{0}", axis.key));
    if (!std::ranges::binary_search(known, axis.key))
      list.key_where.fail(fmt::format("'{}' is no config key, and no parameter of a workload; {}",
                                      axis.key, suggest(axis.key, {known.begin(), known.end()})));
    if (std::ranges::count(sweep.axes, axis.key, &SweepAxis::key) > 0)
      list.key_where.fail(fmt::format("'{}' is varied twice; remove one", axis.key));
    for (const Node& value : items_of(list)) {
      if (std::ranges::count(axis.values, text_of(value)) > 0)
        value.fail("this value is in the list twice; remove one");
      axis.values.push_back(text_of(value));
      axis.arguments.push_back(argument_of(value));
    }
    if (sweep.points() > kMostPoints / std::ssize(axis.values))
      list.fail("the space has over 2^60 points; vary less");
    sweep.axes.push_back(std::move(axis));
  }
}

// A number alone is a maximum.
SweepLimit read_limit(const Metric* metric, const Node& node) {
  constexpr double kLargest = 1e300;
  if (!node.is_map()) return {.metric = metric, .max = node.number(0, kLargest)};
  node.allow({"min", "max"});
  if (node.items.empty()) node.fail("this limit is empty; give min, max or both");
  SweepLimit limit{.metric = metric};
  if (const Node* min = node.find("min")) limit.min = min->number(0, kLargest);
  if (const Node* max = node.find("max")) limit.max = max->number(0, kLargest);
  if (limit.min > limit.max) {
    node.fail(fmt::format("no point can meet a min of {} and a max of {}; swap them", limit.min,
                          limit.max));
  }
  return limit;
}

void read_goals(const Node& document, Sweep& sweep) {
  std::vector<std::string_view> names;
  for (const Metric& metric : metrics()) names.emplace_back(metric.name);
  const auto named = [&](std::string_view name) {
    return &metrics()[std::ranges::find(names, name) - names.begin()];
  };
  if (const Node* objectives = document.find("objectives")) {
    for (const Node& item : items_of(*objectives))
      sweep.objectives.push_back(&metrics()[item.choice(names)]);
  } else {
    // Cycles of different clocks cannot be compared.
    const bool clocks = std::ranges::count(sweep.axes, "clock_mhz", &SweepAxis::key) > 0;
    sweep.objectives = {named(clocks ? "seconds" : "cycles"), named("energy_pj"),
                        named("area_mm2")};
  }
  if (const Node* limits = document.find("limits")) {
    limits->allow(names);
    for (const Node& item : limits->items)
      sweep.limits.push_back(read_limit(named(item.key), item));
  }
}

}  // namespace

Sweep read_sweep(ReadContext& context, const NameOrDocument& source) {
  const auto* path = std::get_if<std::string>(&source);
  const Node document =
      path != nullptr ? context.yaml(*path) : placed(std::get<Node>(source), "sweep");
  document.check_version();
  if (document.find("layers") != nullptr)
    document.fail("this is a workload; give a sweep, which names it under 'workloads'");
  document.allow({"version", "name", "workloads", "config", "vary", "objectives", "limits",
                  "search", "exact", "skip_unsupported", "shapes"});
  const Node* name = document.find("name");
  Sweep sweep{
      .name = name != nullptr ? name->text() : fs::path(*document.where.source).stem().string(),
      .config = kDefaultConfig};
  read_workloads(context, document.require("workloads"), sweep);
  read_import_options(document, sweep);
  if (const Node* config = document.find("config")) {
    read_config(context, {locate_from(context, *config, "config").string()});
    sweep.config = argument_of(*config);
  }
  const Node& vary = document.require("vary");
  read_axes(vary, "", sweep);
  read_goals(document, sweep);
  if (const Node* exact = document.find("exact")) sweep.exact = exact->boolean();
  if (const Node* search = document.find("search")) {
    search->allow({"budget", "seed"});
    const Node* seed = search->find("seed");
    const Sweep::Search wanted{
        search->require("budget").integer(1, kMostGridPoints),
        static_cast<std::uint64_t>(seed != nullptr ? seed->integer(0, INT64_MAX) : 1)};
    if (wanted.budget < sweep.points()) sweep.search = wanted;
  } else if (sweep.points() > kMostGridPoints) {
    vary.key_where.fail(fmt::format(
        "the grid has {} points; vary less, or add search: {{budget: 1000}}", sweep.points()));
  }
  return sweep;
}

}  // namespace packsim
