#include "sim/cosim/verilation.h"

#include <fmt/format.h>

#include <fstream>
#include <map>
#include <set>
#include <sstream>

#include "models/tensor/errors.h"
#include "sim/cosim/parameters.h"
#include "sim/stream/core_sizes.h"
#include "sim/system/digest.h"
#include "sim/system/files.h"
#include "sim/system/process.h"
#include "sim/system/temporary_folder.h"

namespace packsim {
namespace {

namespace fs = std::filesystem;
using Files = std::map<std::string, std::string>;  // contents by relative path

struct Top {
  const char* package;
  const char* file;
  int instances;  // see RtlModel
};
constexpr Top kEngineTop{"engine/engine_pkg.sv", kEngineTopFile, 2};
constexpr Top kCoreTop{"engine/engine_pkg.sv", kCoreFile, 1};
constexpr Top kPackTop{"pack_pkg.sv", kPackTopFile, 1};

// Those of the folder, and of the folders directly in it.
void add_files(const fs::path& folder, Files& files, const fs::path& below = {}) {
  std::error_code error;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder / below, error)) {
    const std::string name = entry.path().filename().string();
    const fs::path extension = entry.path().extension();
    if (name.starts_with('.')) continue;
    if (below.empty() && entry.is_directory(error)) add_files(folder, files, name);
    const bool source = extension == ".sv" || extension == ".svh" || name.starts_with("shim.");
    if (source && entry.is_regular_file(error)) files[below / name] = read_bytes(entry.path());
  }
}

std::vector<std::string> verilator_command(const Config& config, const Top& top, const Files& files,
                                           RtlProbes probes) {
  std::vector<std::string> words{
      "verilator", "-CFLAGS",
      fmt::format("-fPIC -fno-gnu-unique -fno-semantic-interposition -DINSTANCES={} "
                  R"(-DVL_VERILATED_INCLUDE='"../shim.h"')",
                  top.instances),
      "-LDFLAGS", "-shared -Wl,-Bsymbolic"};
  // With its loop rerolling, Verilator 5.006 writes C++ that does not compile for the large
  // engines.
  std::istringstream plain(fmt::format(
      "--cc --exe --assert --coverage-user -Wno-fatal --unroll-count 8192 --x-assign fast "
      "-fno-reloop --expand-limit 256 --output-split 40000 --output-split-cfuncs 1000 --Mdir obj "
      "-o rtl.so "
      "--top-module {} --prefix Vtop {} {} shim.cpp {} {}",
      fs::path(top.file).stem().string(), top.package, top.file,
      probes == RtlProbes::waves ? "--trace-fst --trace-structs" : "",
      probes == RtlProbes::coverage ? "--coverage-line --coverage-toggle" : ""));
  for (std::string word; plain >> word;) words.push_back(word);
  std::set<fs::path> folders;
  for (const auto& [name, contents] : files) folders.insert(("." / fs::path(name)).parent_path());
  for (const fs::path& folder : folders) words.insert(words.end(), {"-y", folder});
  for (const RtlParameter& parameter : top_parameters(config)) words.push_back(parameter.option());
  return words;
}

fs::path cache_folder() {
  for (const auto& [variable, below] : {std::pair{"PACKSIM_CACHE", ""},
                                        {"XDG_CACHE_HOME", "packsim"},
                                        {"HOME", ".cache/packsim"}}) {
    const char* value = std::getenv(variable);
    if (value != nullptr && *value != 0) return fs::absolute(value) / below;
  }
  throw EnvironmentError("there is no folder to keep the built RTL in; set PACKSIM_CACHE");
}

Outcome run_tool(const std::vector<std::string>& words, const fs::path& folder) {
  const std::optional<Outcome> outcome = run_process(words, folder);
  if (!outcome) {
    throw EnvironmentError(fmt::format(
        "the RTL needs {0}, which is not on the PATH; install the package '{0}'", words[0]));
  }
  return *outcome;
}

// Its path, and what it says of its version: "Verilator 5.006 ...", which sorts as it should.
std::pair<std::string, std::string> newest_verilator() {
  std::pair<std::string, std::string> newest{"verilator",
                                             run_tool({"verilator", "--version"}, "/").output};
  const char* path = std::getenv("PATH");
  std::istringstream folders(path != nullptr ? path : "");
  for (std::string folder; std::getline(folders, folder, ':');) {
    const std::string program = fs::path(folder) / "verilator";
    if (std::error_code error; !folder.starts_with('/') || !fs::exists(program, error)) continue;
    const std::optional<Outcome> asked = run_process({program, "--version"});
    if (asked && asked->succeeded && asked->output > newest.second)
      newest = {program, asked->output};
  }
  return newest;
}

// The shim's list, from Verilator's lines such as VL_INW(&product_i,605,0,19);
std::string ports_in(const fs::path& header) {
  std::string ports;
  std::ifstream file(header);
  for (std::string line; std::getline(file, line);) {
    const std::size_t name = line.find("(&");
    if (name == std::string::npos || (line.find("VL_IN") > name && line.find("VL_OUT") > name))
      continue;
    const std::size_t comma = line.find(',');
    ports += fmt::format("PORT({}, {})\n", line.substr(name + 2, comma - name - 2),
                         std::stol(line.substr(comma + 1)) + 1);
  }
  return ports;
}

void build(const std::vector<std::string>& command, const Files& files, const fs::path& rtl,
           const fs::path& library, RtlProbes probes) {
  const TemporaryFolder folder;
  for (const auto& [name, contents] : files) {
    fs::create_directories((folder.path() / name).parent_path());
    write_whole_file(folder.path() / name, contents);
  }
  if (const Outcome outcome = run_tool(command, folder.path()); !outcome.succeeded) {
    throw InputError(
        fmt::format("the RTL in {} does not compile:\n{:.4000}", rtl.string(), outcome.output));
  }
  write_whole_file(folder.path() / "ports.h", ports_in(folder.path() / "obj/Vtop.h"));
  // The code for waveforms and for coverage is large, and is run briefly.
  const char* level = probes == RtlProbes::waves      ? "OPT_FAST=-O0"
                      : probes == RtlProbes::coverage ? "OPT_FAST=-O1"
                                                      : "OPT_FAST=-O3";
  // A Verilator may come with a compiler of its own, whose libraries this process could not load.
  const Outcome outcome =
      run_tool({"make", "-s", fmt::format("-j{}", host_cores()), "-f", "Vtop.mk", level,
                "OPT_GLOBAL=-O1", "CXX=g++", "LINK=g++", "AR=ar",
                run_process({"ccache", "--version"}) ? "OBJCACHE=ccache" : "OBJCACHE="},
               folder.path() / "obj");
  if (!outcome.succeeded) {
    throw EnvironmentError(
        fmt::format("the Verilated RTL does not build:\n{:.4000}", outcome.output));
  }
  const fs::path partial = library.string() + folder.path().filename().string();
  std::error_code error;
  if (fs::copy_file(folder.path() / "obj/rtl.so", partial, error))
    fs::rename(partial, library, error);
  if (!error) return;
  const std::string cause = error.message();
  fs::remove(partial, error);
  throw EnvironmentError(fmt::format("cannot write {}: {}; set PACKSIM_CACHE to another folder",
                                     library.string(), cause));
}

}  // namespace

fs::path verilate(const Config& config, const RtlSources& sources, RtlProbes probes,
                  RtlScope scope) {
  if (scope == RtlScope::core) check_has_core(config);
  check_has_rtl(config);
  const Top& top = scope == RtlScope::core ? kCoreTop : config.has_macros() ? kEngineTop : kPackTop;
  std::error_code error;
  if (!fs::exists(sources.rtl / top.file, error)) {
    throw InputError(fmt::format("{} holds no {}; name a copy of the rtl folder",
                                 sources.rtl.string(), top.file));
  }
  Files files;
  add_files(sources.rtl, files);
  add_files(sources.shim, files);
  std::vector<std::string> command = verilator_command(config, top, files, probes);

  Digest digest;
  const auto [verilator, version] = newest_verilator();
  digest.add(version);
  for (const std::string& word : command) digest.add(word);
  for (const auto& [name, contents] : files) digest.add(name).add(contents);
  fs::path library = cache_folder() / fmt::format("rtl-{:016x}.so", digest.value());

  if (fs::exists(library, error)) return library;
  if (fs::create_directories(library.parent_path(), error); error) {
    throw EnvironmentError(fmt::format("cannot create {}: {}; set PACKSIM_CACHE to another folder",
                                       library.parent_path().string(), error.message()));
  }
  command[0] = verilator;
  build(command, files, sources.rtl, library, probes);
  return library;
}

}  // namespace packsim
