#include "sim/cosim/verilation.h"

#include <fmt/core.h>
#include <unistd.h>

#include <cstring>
#include <fstream>
#include <map>
#include <sstream>

#include "models/tensor/errors.h"
#include "models/tensor/random.h"
#include "sim/cosim/process.h"

namespace packsim {
namespace {

namespace fs = std::filesystem;
using Files = std::map<std::string, std::string>;  // contents by name

// Verilating takes minutes and gigabytes beyond this.
constexpr Index kMostRtlUnits = 1 << 16;

void add_files(const fs::path& folder, Files& files) {
  std::error_code error;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, error)) {
    const std::string name = entry.path().filename().string();
    const fs::path extension = entry.path().extension();
    if (name.starts_with('.') || !entry.is_regular_file()) continue;
    if (extension != ".sv" && extension != ".svh" && !name.starts_with("shim.")) continue;
    std::ostringstream contents;
    contents << std::ifstream(entry.path(), std::ios::binary).rdbuf();
    files[name] = contents.str();
  }
}

std::vector<std::string> verilator_command(const Config& config) {
  const EngineConfig& engine = config.engine;
  std::vector<std::string> words{"verilator",
                                 "--cc",
                                 "--exe",
                                 "--assert",
                                 "-Wno-fatal",
                                 "--unroll-count",
                                 "8192",
                                 "--x-assign",
                                 "fast",
                                 "--output-split",
                                 "20000",
                                 "--output-split-cfuncs",
                                 "1000",
                                 "--Mdir",
                                 "obj",
                                 "-o",
                                 "engine.so",
                                 "-CFLAGS",
                                 "-fPIC -fno-gnu-unique -include ../shim.h",
                                 "-LDFLAGS",
                                 "-shared -Wl,-Bsymbolic",
                                 "-y",
                                 ".",
                                 "pack_engine.sv",
                                 "shim.cpp"};
  for (const auto& [name, value] :
       {std::pair{"ROWS", engine.rows()},
        {"COLUMNS", engine.columns()},
        {"TAPS", engine.taps},
        {"LANES", engine.lanes},
        {"TILE", engine.winograd_tile()},
        {"AHEAD", engine.transforms_ahead() ? 1 : 0},
        {"INPUT_PORT_BYTES", config.ports[Buffer::input]},
        {"WEIGHT_PORT_BYTES", config.ports[Buffer::weight]},
        {"ACCUMULATOR_PORT_BYTES", config.ports[Buffer::accumulator]}}) {
    words.push_back(fmt::format("-G{}={}", name, value));
  }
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
        "--rtl needs {0}, which is not on the PATH; install the package '{0}'", words[0]));
  }
  return *outcome;
}

// Verilator's makefiles cannot work in a path with spaces, so the build is not done in the cache.
class BuildFolder {
 public:
  BuildFolder() {
    std::string name = (fs::temp_directory_path() / "packsim-rtl-XXXXXX").string();
    if (name.find(' ') != std::string::npos) name = "/tmp/packsim-rtl-XXXXXX";
    if (mkdtemp(name.data()) == nullptr) {
      throw EnvironmentError(fmt::format("cannot create {}: {}", name, std::strerror(errno)));
    }
    path_ = name;
  }
  BuildFolder(const BuildFolder&) = delete;
  BuildFolder& operator=(const BuildFolder&) = delete;
  ~BuildFolder() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
  }
  const fs::path& path() const { return path_; }

 private:
  fs::path path_;
};

void build(const std::vector<std::string>& command, const Files& files, const fs::path& rtl,
           const fs::path& library) {
  const BuildFolder folder;
  for (const auto& [name, contents] : files) {
    if (!(std::ofstream(folder.path() / name, std::ios::binary) << contents << std::flush)) {
      throw EnvironmentError(
          fmt::format("cannot write in {}: {}", folder.path().string(), std::strerror(errno)));
    }
  }
  if (const Outcome outcome = run_tool(command, folder.path()); !outcome.succeeded) {
    throw InputError(
        fmt::format("the RTL in {} does not compile:\n{:.4000}", rtl.string(), outcome.output));
  }
  const std::string jobs = fmt::format("-j{}", std::max(sysconf(_SC_NPROCESSORS_ONLN), 1L));
  const Outcome outcome =
      run_tool({"make", "-s", jobs, "-f", "Vpack_engine.mk", "OPT_FAST=-O1", "OPT_GLOBAL=-O1"},
               folder.path() / "obj");
  if (!outcome.succeeded) {
    throw EnvironmentError(
        fmt::format("the Verilated RTL does not build:\n{:.4000}", outcome.output));
  }
  const fs::path partial = library.string() + folder.path().filename().string();
  std::error_code error;
  if (fs::copy_file(folder.path() / "obj/engine.so", partial, error))
    fs::rename(partial, library, error);
  if (!error) return;
  const std::string cause = error.message();
  fs::remove(partial, error);
  throw EnvironmentError(fmt::format("cannot write {}: {}; set PACKSIM_CACHE to another folder",
                                     library.string(), cause));
}

}  // namespace

fs::path verilate(const Config& config, const RtlSources& sources) {
  if (config.engine.matrix()) {
    throw InputError(
        fmt::format("{} has a matrix engine, and only pack engines have RTL; run it without --rtl",
                    config.name));
  }
  if (config.engine.mac_units() > kMostRtlUnits) {
    throw InputError(fmt::format(
        "--rtl builds engines of up to {} MAC units, and this one has {}; run it without --rtl",
        kMostRtlUnits, config.engine.mac_units()));
  }
  Files files;
  add_files(sources.rtl, files);
  if (!files.contains("pack_engine.sv")) {
    throw InputError(fmt::format("{} holds no pack_engine.sv; name a copy of the rtl folder",
                                 sources.rtl.string()));
  }
  add_files(sources.shim, files);
  const std::vector<std::string> command = verilator_command(config);

  RandomStream hash = RandomStream().branch(run_tool({"verilator", "--version"}, "/").output);
  for (const std::string& word : command) hash = hash.branch(word);
  for (const auto& [name, contents] : files) hash = hash.branch(name).branch(contents);
  fs::path library = cache_folder() / fmt::format("engine-{:016x}.so", hash.word(0));

  std::error_code error;
  if (fs::exists(library, error)) return library;
  if (fs::create_directories(library.parent_path(), error); error) {
    throw EnvironmentError(fmt::format("cannot create {}: {}; set PACKSIM_CACHE to another folder",
                                       library.parent_path().string(), error.message()));
  }
  build(command, files, sources.rtl, library);
  return library;
}

}  // namespace packsim
