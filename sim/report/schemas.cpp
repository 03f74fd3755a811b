#include "sim/report/schemas.h"

#include "models/tensor/overloaded.h"
#include "sim/arch/keys.h"
#include "sim/explore/measures.h"
#include "sim/formats/layer_reader.h"
#include "sim/report/document.h"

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

// Any value may also be a parameter.
Json layer_value(std::string_view key) {
  const Json whole = of_type("integer");
  const Json sizes = either(whole, list_of(whole));
  const std::map<std::string_view, Json> known{
      {"filters", whole},
      {"groups", whole},
      {"features", whole},
      {"heads", whole},
      {"hidden", whole},
      {"ffn", whole},
      {"repeat", whole},
      {"rows", whole},
      {"cols", whole},
      {"offset", whole},
      {"axis", whole},
      {"stride", sizes},
      {"dilation", sizes},
      {"kernel", either(sizes, one_of({"global"}))},
      {"padding", either(sizes, one_of({"valid", "same"}))},
      {"activation", one_of(kActivationNames)},
      {"algorithm", one_of(kAlgorithmNames)},
      {"triangle", one_of(kSideNames)},
      {"mask", one_of({"none", "causal"})},
      {"batching", one_of({"ragged", "padded"})},
      {"norm", one_of({"post", "pre"})},
      {"ceil", of_type("boolean")},
      {"count_padding", of_type("boolean")},
      {"affine", of_type("boolean")}};
  return known.contains(key) ? either(known.at(key), {{"type", "string"}, {"pattern", "^\\$"}})
                             : Json::object();
}

Json workload_schema() {
  Json layer{{"type", "object"}, {"required", {"op"}}};
  for (const auto& [op, keys] : layer_keys()) {
    layer["properties"]["op"]["enum"].push_back(op);
    Json properties;
    for (const std::string_view key : keys) properties[std::string(key)] = layer_value(key);
    layer["allOf"].push_back(
        {{"if", {{"properties", {{"op", {{"const", op}}}}}}}, {"then", closed(properties)}});
  }
  Json schema = closed({{"version", one_of({1})},
                        {"name", of_type("string")},
                        {"seed", Json::object()},
                        {"params", of_type("object")},
                        {"notes", list_of(of_type("string"))},
                        {"skipped", of_type("array")},
                        {"layers", list_of(layer)}});
  schema["required"] = {"layers"};
  return schema;
}

Json sweep_schema() {
  Json names;
  Json limits;
  for (const Metric& metric : metrics()) {
    names.push_back(metric.name);
    limits[metric.name] = of_type("number");
  }
  Json schema =
      closed({{"version", one_of({1})},
              {"name", of_type("string")},
              {"workloads", list_of(of_type("string"))},
              {"config", of_type("string")},
              {"vary", of_type("object")},
              {"objectives", list_of(one_of(names))},
              {"limits", closed(limits)},
              {"exact", of_type("boolean")},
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
