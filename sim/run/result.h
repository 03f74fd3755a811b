// All that a run found out. Reports only present it.
#pragma once

#include <map>

#include "models/workload/workload.h"
#include "sim/cosim/scoreboard.h"
#include "sim/hardware/counters.h"
#include "sim/hardware/timeline.h"

namespace packsim {

struct Figures : Counters {
  Macs macs = 0;
  Macs padded_macs = 0;
  Index packs = 0;
  Bytes compulsory_bytes = 0;
  Bytes peak_activation_bytes = 0;
  double multiplies = 0;    // that the MACs need: fewer under Winograd, twice as many of int16
  Cycles model_cycles = 0;  // in a run with RTL

  Figures& operator+=(const Figures& other);
  bool operator==(const Figures&) const = default;

  double seconds(const Config& config) const;
  double utilization(const Config& config) const;
  // No mapping of these multiplies, or of these bytes, takes fewer cycles.
  Cycles compute_bound(const Config& config) const;
  Cycles dram_bound(const Config& config) const;
  double dram_bytes_per_cycle() const;
  // The cause, other than compute, with the most cycles.
  Cause main_wait() const;
};

// A layer; or of a layer that has several steps, all those of one name.
struct Entry {
  std::string name;
  std::string op;
  Shape shape;
  Quantization quantization;
  bool ragged = false;
  std::shared_ptr<const Ragged> sequences;
  bool fused = false;         // its work is counted with the entry before
  bool extrapolated = false;  // its counters, from a sample
  std::optional<Mapping> mapping;
  bool on_engine = false;      // the mapping has filters and lanes, which a pool's lacks
  bool has_algorithm = false;  // to choose from
  std::string idleness;        // where its blocks leave multipliers idle
  Figures figures;
  std::vector<Entry> steps;
  std::size_t first_stage = 0;
  std::optional<double> saturated;  // of a layer with results of 8 or 16 bits, in a run with values
  std::string chain;  // the first layer of the fused chain that it ran in; empty if in none
};

// Whether a layer of this `op` is one that the accelerator leaves to the host.
inline bool is_left_to_host(std::string_view op) { return op == "host"; }

struct Mismatch {
  std::string tensor;
  Shape element;
  std::int64_t expected = 0;
  std::int64_t found = 0;
  Index differing = 0;
};

// A command of the RTL whose values differ from the model's.
struct WrongCommand {
  std::string layer;
  std::string name;  // in the listing, as "e0.compute#12"
  int engine = 0;    // a load may serve others than its own
  WrongValue value;
};

// The same workload on the same config, but for one resource that is doubled.
struct WhatIf {
  std::string key;
  std::string value;  // a number or a list, as both YAML and JSON spell it
  Cycles cycles = 0;
  double area_mm2 = 0;
  double energy_pj = 0;
};

// Of a workload with a decoder.
struct DecoderStep {
  bool prefill = false;   // a sequence has its first token, or several new ones
  Bytes cache_bytes = 0;  // that hold keys and values, after the step
};

// By stage, its first spans on the first engine.
using TimelineExcerpt = std::vector<std::vector<Span>>;

struct Result {
  std::string workload;
  std::uint64_t seed = 0;
  Index frames = 0;  // 0 if it has no feature maps
  std::vector<std::string> notes;
  std::vector<Skipped> skipped;
  Fidelity fidelity = Fidelity::generated;
  std::vector<std::string> guessed_scales;
  Config config;
  bool checked = false;
  bool rtl = false;
  bool on_core = false;                       // the RTL was the whole core
  std::optional<Mismatch> mismatch;           // the first
  std::optional<WrongCommand> wrong_command;  // likewise, in a checked run with RTL
  Figures total;
  std::vector<Entry> layers;
  std::optional<DecoderStep> decoding;
  // Only if the run was asked to keep them.
  std::map<std::string, Tensor> outputs;  // by layer
  TimelineExcerpt timeline;
  std::vector<WhatIf> what_if;  // only if it was asked for; the fewest cycles first

  bool ragged() const;
  // The last of the notes then says so.
  bool extrapolated() const;
  // Puts it before that one.
  void add_note(const std::string& note);
  // Of all the different batches.
  Index tokens() const;
  // 0 without frames or cycles.
  double frames_per_second() const;
  bool failed() const { return mismatch || wrong_command; }
  const char* verdict() const {
    if (failed()) return "failed";
    return checked ? "passed" : "skipped";
  }
};

// As "seed 417, layer conv2, [0,5,3,3]: expected -7, got 0". Of a result that has failed, against
// the golden model, the scoreboard or both.
std::string describe_mismatch(const Result& result);
// The same after the config's name, and what it differs from.
std::string describe_failure(const Result& result);

}  // namespace packsim
