// The reports for people.
#include <fmt/ranges.h>

#include <utility>

#include <cmath>
#include "models/workload/count.h"
#include "sim/arch/clock_limit.h"
#include "sim/report/reports.h"
#include "sim/report/text_table.h"
#include "sim/report/value_lines.h"
#include "sim/run/energy.h"
#include "sim/run/limit.h"

namespace packsim {
namespace {

std::string dimensions(const Shape& shape) { return fmt::format("{}", fmt::join(shape, "x")); }
double percent(Index part, Index whole) {
  return 100 * static_cast<double>(part) / static_cast<double>(std::max<Index>(whole, 1));
}

TextTable::Row row_of(const std::string& name, const Entry& entry, const Config& config) {
  const Figures& f = entry.figures;
  const bool winograd = entry.mapping && entry.mapping->algorithm == Mapping::Algorithm::winograd;
  TextTable::Row row{name, winograd ? "winograd" : entry.op, dimensions(entry.shape),
                     grouped(f.macs), grouped(f.cycles)};
  const bool host = is_left_to_host(entry.op);
  if (f.cycles == 0 || host) {
    const bool fused = entry.fused || !entry.chain.empty();
    row.insert(row.end(), {"", "", host ? "(host)" : fused ? "(fused)" : ""});
    return row;
  }
  const Cause wait = f.main_wait();
  row.push_back(f.macs > 0 ? fmt::format("{:.1f}%", 100 * f.utilization(config)) : "");
  row.push_back(fmt::format("{} {:.0f}%", kCauseNames[static_cast<int>(wait)],
                            percent(f.breakdown[wait], f.cycles)));
  row.push_back(limit_of(entry, config));
  return row;
}

// A decoder has hundreds of steps. Those of its copies, such as "0/q" and "1/q", become one, "*/q".
std::vector<Entry> by_part(const std::vector<Entry>& steps) {
  std::vector<Entry> parts;
  for (const Entry& step : steps) {
    const std::size_t slash = step.name.find('/');
    const std::string name = slash == std::string::npos ? step.name : "*" + step.name.substr(slash);
    auto part = std::ranges::find(parts, name, &Entry::name);
    if (part == parts.end())
      part = parts.insert(part, {.name = name, .op = step.op, .shape = step.shape, .fused = true});
    part->figures += step.figures;
    part->fused = part->fused && step.fused;
    part->steps.push_back(step);
  }
  return parts;
}

std::string dram_name(const DramConfig& dram) {
  if (dram.ideal()) return "ideal DRAM";
  if (dram.fixed()) return fmt::format("DRAM of {} bytes a cycle", dram.bytes_per_cycle);
  return fmt::format("{} x {}", dram.channels, printable(dram.model));
}

// Those of a twentieth or more, largest first.
std::string main_parts(Shares shares) {
  const double sum = sum_of(shares);
  std::ranges::stable_sort(shares, std::greater(), &Share::value);
  std::string text;
  for (const Share& share : shares) {
    if (share.value > sum / 20)
      text += fmt::format("{} {} {:.0f}%", text.empty() ? ";" : ",", share.part,
                          100 * share.value / sum);
  }
  return text;
}

void write_estimates(std::ostream& out, const Result& result) {
  const Shares energy = energy_pj(result.total, result.config);
  const Shares area = area_mm2(result.config);
  out << fmt::format("\nenergy: {:.4g} mJ (an estimate), {:.3g} TOPS/W{}", sum_of(energy) / 1e9,
                     tops_per_watt(result.total.macs, sum_of(energy)), main_parts(energy));
  out << fmt::format("\narea:   {:.3g} mm2 (an estimate, {}){}", sum_of(area),
                     printable(result.config.technology_name), main_parts(area));
  const Config& config = result.config;
  out << fmt::format("\nclock:  at most {} MHz at {} V (an estimate); {} MHz ",
                     max_clock_mhz(config), config.technology.nominal_volts, config.clock_mhz);
  out << (clock_is_out_of_reach(config) ? "is out of reach"
                                        : fmt::format("needs {:.2f} V", supply_volts(config)));
}

// As "+12.5%".
std::string change(double before, double after) {
  return before > 0 ? fmt::format("{:+.1f}%", 100 * (after / before - 1)) : "";
}

void write_what_if(std::ostream& out, const Result& result) {
  if (result.what_if.empty()) return;
  const double energy = sum_of(energy_pj(result.total, result.config));
  const double area = sum_of(area_mm2(result.config));
  TextTable table("lrrrrr");
  table.add({"what if", "were", "cycles", "time", "energy", "area"});
  for (const WhatIf& w : result.what_if) {
    table.add({w.key, w.value, grouped(w.cycles),
               change(to_real(result.total.cycles), to_real(w.cycles)), change(energy, w.energy_pj),
               change(area, w.area_mm2)});
  }
  table.print(out << '\n');
  out << '\n';
}

void write_summary(std::ostream& out, const Result& result) {
  const Figures& f = result.total;
  const Config& config = result.config;
  out << (f.seconds(config) < 1 ? fmt::format("\ntime:   {:.4g} ms", 1000 * f.seconds(config))
                                : fmt::format("\ntime:   {:.3f} s", f.seconds(config)));
  if (result.frames_per_second() >= 0.1)
    out << fmt::format(", {:.1f} frames a second", result.frames_per_second());
  const char* separator = "; ";
  for (std::size_t i = 0; i < kCauseNames.size(); ++i) {
    if (f.breakdown.cycles[i] == 0) continue;
    out << fmt::format("{}{} {:.1f}%", std::exchange(separator, ", "), kCauseNames[i],
                       percent(f.breakdown.cycles[i], f.cycles));
  }
  if (f.conflict_cycles() > 0)
    out << fmt::format("; within those, macro conflicts {:.1f}%",
                       percent(f.conflict_cycles(), f.cycles));
  out << fmt::format("\nDRAM:   {} bytes read, {} written, {:.1f} GB/s", grouped(f.dram.read_bytes),
                     grouped(f.dram.write_bytes),
                     f.dram_bytes_per_cycle() * config.clock_mhz / 1000);
  if (f.dram.bursts > 0)
    out << fmt::format(", {:.1f}% row hits", percent(f.dram.row_hits, f.dram.bursts));
  if (config.shared_buffer.present()) {
    const BufferCounters& shared = f.shared_buffer;
    out << fmt::format("\nshared: {} bytes read, {} written; at most {} of its {} bytes in use",
                       grouped(shared.read_bytes), grouped(shared.write_bytes),
                       grouped(shared.peak_bytes), grouped(config.shared_buffer.bytes()));
  }
  write_estimates(out, result);
  if (result.ragged()) {
    out << fmt::format("\nragged: padding to the longest would take {} MACs, {:.2f} times as many",
                       grouped(f.padded_macs), percent(f.padded_macs, f.macs) / 100);
    out << fmt::format("; absent tokens and masked pairs add {:.2f}%",
                       percent(f.token_padding_macs, f.macs));
  }
  if (const Index tokens = result.tokens(); tokens > 0) {
    out << fmt::format("\ntokens: {}, at {} a second; activations peak at {} bytes",
                       grouped(tokens),
                       grouped(std::llround(static_cast<double>(tokens) / f.seconds(config))),
                       grouped(f.peak_activation_bytes));
  }
  if (const std::optional<DecoderStep>& step = result.decoding) {
    out << fmt::format("\ndecode: {:.4g} mJ a token; the caches hold {} bytes",
                       sum_of(energy_pj(f, config)) / 1e9 / to_real(result.tokens()),
                       grouped(step->cache_bytes));
    if (step->prefill)
      out << fmt::format("; the first token after {:.4g} ms", 1e3 * f.seconds(config));
  }
  if (result.rtl) {
    out << fmt::format("\nRTL:    {}{} cycles; the model alone predicts {}",
                       result.on_core ? "the whole core takes " : "", grouped(f.cycles),
                       grouped(f.model_cycles));
  }
  out << '\n';
}

void write_verdicts(std::ostream& out, const Result& result) {
  write_notes(out, result.notes);
  write_saturation(out, result);
  out << "check:  ";
  if (result.failed()) {
    out << "FAILED: " << printable(describe_mismatch(result)) << '\n';
  } else if (result.checked) {
    out << "passed: every layer equals the golden model (" << kWhatTheCheckCompares << ")\n";
  } else {
    out << "skipped\n";
  }
  write_fidelity(out, result.fidelity);
}

}  // namespace

void write_table(std::ostream& out, const Result& result) {
  const Config& config = result.config;
  out << fmt::format("{} on {}: {} MAC units at {} MHz, {}\n\n", printable(result.workload),
                     printable(config.name), grouped(config.mac_units()), config.clock_mhz,
                     dram_name(config.dram));
  TextTable table("lllrrrll");
  table.add({"layer", "op", "output", "MACs", "cycles", "util", "main wait", "limit"});
  for (const Entry& layer : result.layers) {
    table.add(row_of(layer.name, layer, config));
    for (const Entry& step : layer.op == Decoder::kName ? by_part(layer.steps) : layer.steps)
      table.add(row_of("  " + step.name, step, config));
  }
  table.add(row_of("total", {.figures = result.total, .steps = result.layers}, config));
  table.print(out);
  write_summary(out, result);
  write_what_if(out, result);
  write_verdicts(out, result);
}

void write_table(std::ostream& out, const Workload& workload) {
  TextTable table("lllrrrrr");
  table.add({"layer", "op", "output", "MACs", "padded MACs", "input bytes", "weight bytes",
             "output bytes"});
  const auto add = [&](const std::string& name, const std::string& op, const Shape& shape,
                       const Count& c) {
    table.add({name, op, dimensions(shape), grouped(c.macs), grouped(c.padded_macs),
               grouped(c.input_bytes), grouped(c.weight_bytes), grouped(c.output_bytes)});
  };
  Count total;
  for (const Layer& layer : workload.layers) {
    const Count size = count(workload, layer);
    add(layer.name, is_left_to_host(layer.op) ? "(host)" : layer.op, workload.output(layer).shape,
        size);
    total += size;
  }
  add("total", "", {}, total);
  table.print(out);
  write_notes(out << '\n', notes_of(workload));
  write_fidelity(out, fidelity_of(workload));
}

}  // namespace packsim
