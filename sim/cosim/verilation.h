// Builds the RTL for one engine geometry with Verilator, and caches the result by content.
#pragma once

#include <filesystem>

#include "sim/arch/config.h"

namespace packsim {

// In the folder of SystemVerilog. A config of macros has the first top, and an ideal one the
// second.
inline constexpr const char* kEngineTopFile = "engine/engine_top.sv";
inline constexpr const char* kPackTopFile = "pack_top.sv";

inline constexpr const char* kCoreFile = "core/pack_core.sv";

// The units of an engine, which C++ drives, or the whole core.
enum class RtlScope { units, core };

struct RtlSources {
  std::filesystem::path rtl;   // the folder of SystemVerilog
  std::filesystem::path shim;  // the folder of shim.cpp
};

// Either kind makes the RTL much slower.
enum class RtlProbes { none, waves, coverage };

// The path of the shared library, which the newest Verilator on the PATH builds. The cache is
// $PACKSIM_CACHE, or else packsim in the user's cache folder. An entry appears whole or not at all,
// so runs may build side by side.
std::filesystem::path verilate(const Config& config, const RtlSources& sources,
                               RtlProbes probes = RtlProbes::none,
                               RtlScope scope = RtlScope::units);

}  // namespace packsim
