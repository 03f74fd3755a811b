#include "sim/report/document.h"

#include "models/tensor/overloaded.h"
#include "models/workload/count.h"
#include "sim/arch/clock_limit.h"
#include "sim/arch/keys.h"
#include "sim/run/energy.h"
#include "sim/run/limit.h"

namespace packsim {
namespace {

Json heading_of(const std::string& workload, const std::vector<std::string>& notes,
                const std::vector<Skipped>& skipped, Fidelity fidelity,
                const std::vector<std::string>& guessed_scales) {
  Json all = heading();
  all["workload"] = workload;
  if (!notes.empty()) all["notes"] = notes;
  for (const auto& [name, op] : skipped) all["skipped"].push_back({{"name", name}, {"op", op}});
  all["values"] = name_of(fidelity);
  if (!guessed_scales.empty()) all["guessed_scales"] = guessed_scales;
  return all;
}

Json heading_of(const Result& result) {
  return heading_of(result.workload, result.notes, result.skipped, result.fidelity,
                    result.guessed_scales);
}

Json identity(const std::string& name, std::string_view op, const Shape& shape,
              const Quantization& q) {
  return {{"name", name},
          {"op", op},
          {"output",
           {{"shape", shape},
            {"type", name_of(q.type)},
            {"scale", q.scale},
            {"zero_point", q.zero_point}}}};
}

Json resolved(Config config) {
  Json all{{"version", 1}};
  for (const Key& key : keys_of(config)) {
    const std::size_t dot = key.path.find('.');
    Json& group = dot == std::string_view::npos ? all : all[std::string(key.path.substr(0, dot))];
    group[std::string(key.path.substr(dot + 1))] = std::visit(
        Overloaded{[](const auto* field) { return Json(*field); },
                   [](std::span<Index> field) { return Json(Shape(field.begin(), field.end())); }},
        key.field);
  }
  return all;
}

Json fields_of(const Mapping& m, bool pool) {
  Json all;
  for (const MappingSize& size : kMappingSizes) {
    if (!pool || applies_to_pools(size.key)) all[std::string(size.key)] = m.*size.field;
  }
  if (!pool) all["lanes"] = kLanesNames[static_cast<int>(m.lanes)];
  all["keep"] = kKeepNames[static_cast<int>(m.keep)];
  all["result"] = kResultNames[static_cast<int>(m.result)];
  return all;
}

Json fields_of(const Shares& shares) {
  Json all;
  for (const Share& share : shares) all[share.part] = share.value;
  return all;
}

Json fields_of(const BufferCounters& b) {
  return {
      {"read_bytes", b.read_bytes}, {"write_bytes", b.write_bytes}, {"peak_bytes", b.peak_bytes}};
}

Json fields_of(const WhatIf& w) {
  return {{"key", w.key},
          {"value", Json::parse(w.value)},
          {"cycles", w.cycles},
          {"area_mm2", w.area_mm2},
          {"energy_pj", w.energy_pj}};
}

Json fields_of(const Figures& f, Index tokens, const std::string& limit, const Result& result) {
  const Config& config = result.config;
  Json all{{"macs", f.macs}};
  if (result.ragged()) all["padded_macs"] = f.padded_macs;
  all["issued_macs"] = f.issued_macs;
  if (result.ragged()) all["token_padding_macs"] = f.token_padding_macs;
  all["packs"] = f.packs;
  all["cycles"] = f.cycles;
  if (result.rtl) all["model_cycles"] = f.model_cycles;
  all["seconds"] = f.seconds(config);
  if (tokens > 0) all["tokens"] = tokens;
  if (tokens > 0 && f.cycles > 0)
    all["tokens_per_second"] = static_cast<double>(tokens) / f.seconds(config);
  all["utilization"] = f.utilization(config);
  all["peak_activation_bytes"] = f.peak_activation_bytes;
  for (std::size_t i = 0; i < kCauseNames.size(); ++i)
    all["breakdown"][kCauseNames[i]] = f.breakdown.cycles[i];
  for (std::size_t i = 0; i < kBusyNames.size(); ++i) all["busy_cycles"][kBusyNames[i]] = f.busy[i];
  all["bounds"] = {{"compute_cycles", f.compute_bound(config)},
                   {"dram_bytes", f.compulsory_bytes},
                   {"dram_cycles", f.dram_bound(config)}};
  all["limit"] = limit;
  all["dram"] = {{"read_bytes", f.dram.read_bytes},
                 {"write_bytes", f.dram.write_bytes},
                 {"gb_per_second", f.dram_bytes_per_cycle() * config.clock_mhz / 1000}};
  if (config.dram.has_device()) {
    all["dram"]["bursts"] = f.dram.bursts;
    all["dram"]["row_hits"] = f.dram.row_hits;
  }
  for (const Buffer buffer : kBuffers)
    all["buffers"][kBufferNames[static_cast<int>(buffer)]] = fields_of(f.buffers[buffer]);
  if (config.shared_buffer.present()) all["buffers"]["shared"] = fields_of(f.shared_buffer);
  const Shares energy = energy_pj(f, config);
  all["energy_pj"] = sum_of(energy);
  all["energy_breakdown_pj"] = fields_of(energy);
  all["tops_per_watt"] = tops_per_watt(f.macs, sum_of(energy));
  all["conflict_cycles"] = f.conflict_cycles();
  all["command_bytes"] = f.dram.command_bytes;
  return all;
}

Json fields_of(const Entry& entry, const Result& result) {
  Json all = identity(entry.name, entry.op, entry.shape, entry.quantization);
  if (entry.has_algorithm)
    all["algorithm"] = kAlgorithmNames[static_cast<int>(entry.mapping.value().algorithm)];
  if (entry.fused) all["fused"] = true;
  if (entry.extrapolated) all["extrapolated"] = true;
  const Index tokens = entry.sequences ? entry.sequences->tokens() : 0;
  all.update(fields_of(entry.figures, tokens, limit_of(entry, result.config), result));
  if (entry.saturated) all["saturated"] = *entry.saturated;
  if (is_left_to_host(entry.op)) all["host"] = true;
  if (!entry.chain.empty()) all["chain"] = entry.chain;
  if (entry.mapping) all["mapping"] = fields_of(*entry.mapping, !entry.on_engine);
  for (const Entry& step : entry.steps) all["steps"].push_back(fields_of(step, result));
  return all;
}

Json fields_of(const Count& count) {
  return {{"macs", count.macs},
          {"padded_macs", count.padded_macs},
          {"input_bytes", count.input_bytes},
          {"weight_bytes", count.weight_bytes},
          {"output_bytes", count.output_bytes}};
}

// One layer of every run, or with no layer their totals.
Json side_by_side(const Comparison& comparison, std::optional<std::size_t> layer) {
  const auto figures = [&](const Result& run) -> const Figures& {
    return layer ? run.layers[*layer].figures : run.total;
  };
  Json all;
  for (std::size_t i = 0; i < comparison.runs().size(); ++i) {
    const Result& run = comparison.runs()[i];
    const std::optional<double> ratio = cycle_ratio(figures(run), figures(comparison.runs()[0]));
    const std::string limit = layer ? limit_of(run.layers[*layer], run.config) : limit_of(run);
    all[comparison.labels()[i]] = {{"cycles", figures(run).cycles},
                                   {"ratio", ratio ? Json(*ratio) : Json()},
                                   {"utilization", figures(run).utilization(run.config)},
                                   {"dram_bytes", dram_bytes(figures(run))},
                                   {"buffer_bytes", buffer_bytes(figures(run))},
                                   {"energy_pj", sum_of(energy_pj(figures(run), run.config))},
                                   {"limit", limit}};
  }
  return all;
}

Json fields_of(const Difference& d) {
  Json causes = Json::array();
  for (const Part& part : d.causes)
    causes.push_back({{"cause", part.cause}, {"cycles", part.cycles}});
  return {{"layer", d.layer},
          {"slower", d.slower},
          {"faster", d.faster},
          {"cycles", d.cycles},
          {"causes", causes}};
}

}  // namespace

Json total_of(const Result& result) {
  Json total = fields_of(result.total, result.tokens(), limit_of(result), result);
  if (result.frames_per_second() > 0) total["frames_per_second"] = result.frames_per_second();
  if (const std::optional<DecoderStep>& step = result.decoding) {
    if (step->prefill) total["time_to_first_token_seconds"] = total["seconds"];
    total["energy_per_token_pj"] = total["energy_pj"].get<double>() / to_real(result.tokens());
    total["cache_bytes"] = step->cache_bytes;
  }
  return total;
}

Json document_of(const Result& result) {
  Json all = heading_of(result);
  all["config"] = result.config.name;
  all["resolved_config"] = resolved(result.config);
  const Shares area = area_mm2(result.config);
  all["hardware"] = {{"mac_units", result.config.mac_units()},
                     {"area_mm2", sum_of(area)},
                     {"area_breakdown_mm2", fields_of(area)},
                     {"max_clock_mhz", max_clock_mhz(result.config)},
                     {"supply_volts", supply_volts(result.config)}};
  all["estimates"] = {"area_mm2", "energy_pj", "tops_per_watt", "max_clock_mhz", "supply_volts"};
  all["check"] = result.verdict();
  if (const auto& m = result.mismatch) {
    all["mismatch"] = {{"layer", m->tensor},
                       {"element", m->element},
                       {"expected", m->expected},
                       {"got", m->found},
                       {"differing", m->differing}};
  }
  if (const auto& wrong = result.wrong_command) {
    all["wrong_command"] = {{"layer", wrong->layer},
                            {"command", wrong->name},
                            {"kind", wrong->value.kind_name()},
                            {"engine", wrong->engine},
                            {"buffer", wrong->value.space_name()},
                            {"address", wrong->value.address},
                            {"expected", wrong->value.expected},
                            {"got", wrong->value.found}};
  }
  all["total"] = total_of(result);
  for (const WhatIf& doubling : result.what_if) all["what_if"].push_back(fields_of(doubling));
  for (const Entry& layer : result.layers) all["layers"].push_back(fields_of(layer, result));
  return all;
}

Json document_of(const Comparison& comparison) {
  const Result& first = comparison.runs()[0];
  Json all = heading_of(first);
  for (const Result& run : std::span(comparison.runs()).subspan(1)) {
    if (clock_is_out_of_reach(run.config)) all["notes"].push_back(note_on_the_clock(run.config));
  }
  all["configs"] = comparison.labels();
  all["total"]["on"] = side_by_side(comparison, std::nullopt);
  for (std::size_t i = 0; i < first.layers.size(); ++i) {
    all["layers"].push_back({{"name", first.layers[i].name},
                             {"op", first.layers[i].op},
                             {"on", side_by_side(comparison, i)}});
    if (is_left_to_host(first.layers[i].op)) all["layers"].back()["host"] = true;
  }
  all["differences"] = Json::array();
  for (std::size_t run = 1; run < comparison.runs().size(); ++run) {
    for (const Difference& d : comparison.largest_differences(run))
      all["differences"].push_back(fields_of(d));
  }
  for (const Result& run : comparison.runs()) all["runs"].push_back(document_of(run));
  return all;
}

Json document_of(const Workload& workload) {
  Count total;
  Json layers;
  for (const Layer& layer : workload.layers) {
    const Operand& output = workload.output(layer);
    const Count size = count(workload, layer);
    total += size;
    layers.push_back(identity(layer.name, layer.op, output.shape, output.quantization));
    layers.back().update(fields_of(size));
    if (is_left_to_host(layer.op)) layers.back()["host"] = true;
  }
  Json all = heading_of(workload.name, notes_of(workload), workload.skipped, fidelity_of(workload),
                        guessed_scales_of(workload));
  all["total"] = fields_of(total);
  all["layers"] = std::move(layers);
  return all;
}

}  // namespace packsim
