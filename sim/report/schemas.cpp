#include "sim/report/schemas.h"

#include "models/ops/operation.h"
#include "models/tensor/overloaded.h"
#include "models/workload/workload.h"
#include "sim/arch/keys.h"
#include "sim/explore/measures.h"
#include "sim/report/json.h"

namespace packsim {
namespace {

Json of_type(const char* type) { return {{"type", type}}; }
Json one_of(const Json& choices) { return {{"enum", choices}}; }
Json list_of(const Json& item) { return {{"type", "array"}, {"items", item}}; }
Json either(const Json& a, const Json& b) { return {{"anyOf", Json::array({a, b})}}; }
Json closed(const Json& properties) {
  return {{"type", "object"}, {"properties", properties}, {"additionalProperties", false}};
}

Json config_schema() {
  Config config;
  Json all{
      {"version", one_of({1})}, {"base", of_type("string")}, {"notes", list_of(of_type("string"))}};
  for (const Key& key : keys_of(config)) {
    const auto number = [&](const char* type) {
      return Json{{"type", type}, {"minimum", key.min}, {"maximum", key.max}};
    };
    const Json value = std::visit(Overloaded{[&](Index*) { return number("integer"); },
                                             [&](double*) { return number("number"); },
                                             [](bool*) { return of_type("boolean"); },
                                             [&](std::string*) {
                                               return key.choices.empty() ? of_type("string")
                                                                          : one_of(key.choices);
                                             },
                                             [&](std::span<Index> field) {
                                               Json list = list_of(number("integer"));
                                               list["minItems"] = list["maxItems"] = field.size();
                                               return list;
                                             }},
                                  key.field);
    const std::size_t dot = key.path.find('.');
    const std::string group(key.path.substr(0, dot));
    if (!all.contains(group))
      all[group] = dot == std::string_view::npos ? value : closed(Json::object());
    if (dot != std::string_view::npos)
      all[group]["properties"][std::string(key.path.substr(dot + 1))] = value;
  }
  return closed(all);
}

// By the type of a layer's key. What is nested is left to the reader, and so allows anything.
struct ValueSchema {
  Json operator()(const key::Whole& /*k*/) const { return or_parameter(of_type("integer")); }
  Json operator()(const key::Flag& /*k*/) const { return or_parameter(of_type("boolean")); }
  Json operator()(const key::Choice& k) const { return or_parameter(one_of(k.names)); }
  Json operator()(const key::Function& /*k*/) const {
    return or_parameter(either(one_of(kActivationNames), of_type("object")));
  }
  Json operator()(const key::Algorithm& /*k*/) const {
    return or_parameter(one_of(kAlgorithmNames));
  }
  Json operator()(const key::Pair& /*k*/) const { return or_parameter(sizes()); }
  Json operator()(const key::PoolKernel& /*k*/) const {
    return or_parameter(either(sizes(), one_of({"global"})));
  }
  Json operator()(const key::Padding& /*k*/) const {
    return or_parameter(either(sizes(), one_of(key::Padding::kWords)));
  }
  template <class Key>
  Json operator()(const Key& /*k*/) const {
    return Json::object();
  }

  static Json sizes() { return either(of_type("integer"), list_of(of_type("integer"))); }
  static Json or_parameter(const Json& value) {
    return either(value, {{"type", "string"}, {"pattern", "^\\$"}});
  }
};

Json layer_properties(LayerKind kind) {
  Json properties;
  for (const std::string_view name : key_names(kind))
    properties[std::string(name)] = Json::object();
  StepSettings settings;
  for (const LayerKey& key : keys_of(kind, settings))
    properties[std::string(key.name)] = std::visit(ValueSchema(), key.value);
  return properties;
}

Json output_schema() {
  // A layer's name may be a number.
  const Json name = either(of_type("string"), of_type("number"));
  return either(name, closed({{"name", name},
                              {"layer", name},
                              {"shape", ValueSchema::or_parameter(list_of(
                                            ValueSchema::or_parameter(of_type("integer"))))},
                              {"type", ValueSchema::or_parameter(one_of(kOutputTypeNames))},
                              {"host", of_type("boolean")}}));
}

Json workload_schema() {
  Json layer{{"type", "object"}, {"required", {"op"}}};
  for (const LayerKind& kind : layer_kinds()) {
    layer["properties"]["op"]["enum"].push_back(name_of(kind));
    layer["allOf"].push_back({{"if", {{"properties", {{"op", {{"const", name_of(kind)}}}}}}},
                              {"then", closed(layer_properties(kind))}});
  }
  Json schema = closed({{"version", one_of({1})},
                        {"name", of_type("string")},
                        {"seed", Json::object()},
                        {"params", of_type("object")},
                        {"notes", list_of(of_type("string"))},
                        {"skipped", of_type("array")},
                        {"values", one_of(kFidelityNames)},
                        {"guessed_scales", of_type("array")},
                        {"outputs", list_of(output_schema())},
                        {"layers", list_of(layer)}});
  schema["required"] = {"layers"};
  return schema;
}

Json sweep_schema() {
  Json names;
  Json limits;
  for (const Metric& metric : metrics()) {
    names.push_back(metric.name);
    limits[metric.name] =
        either(of_type("number"), closed({{"min", of_type("number")}, {"max", of_type("number")}}));
  }
  Json schema = closed(
      {{"version", one_of({1})},
       {"name", of_type("string")},
       {"workloads", list_of(of_type("string"))},
       {"config", of_type("string")},
       {"vary", of_type("object")},
       {"objectives", list_of(one_of(names))},
       {"limits", closed(limits)},
       {"exact", of_type("boolean")},
       {"skip_unsupported", of_type("boolean")},
       {"shapes", {{"type", "object"}, {"additionalProperties", list_of(of_type("integer"))}}},
       {"search", closed({{"budget", of_type("integer")}, {"seed", of_type("integer")}})}});
  schema["required"] = {"workloads", "vary"};
  return schema;
}

}  // namespace

void write_schema(std::ostream& out, const std::string& kind) {
  Json schema{{"$schema", "http://json-schema.org/draft-07/schema#"}, {"title", "packsim " + kind}};
  schema.update(kind == "config"  ? config_schema()
                : kind == "sweep" ? sweep_schema()
                                  : workload_schema());
  print_json(out, schema);
}

}  // namespace packsim
