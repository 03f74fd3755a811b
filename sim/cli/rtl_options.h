// What the options about the RTL ask for, in `run` and `verify`.
#pragma once

#include "sim/cli/commands.h"
#include "sim/cli/outputs.h"
#include "sim/cosim/ideal/vectors.h"

namespace packsim {

// The config, but with ideal SRAM if the RTL or the vectors that are asked for have no macros.
Config config_for_rtl(Session& session, const std::string& name, const Arguments& arguments);

// Throws an InputError for standard output: Verilator writes a waveform only to a file.
void claim_waves(const std::string& path, Outputs& outputs);

// The files of --vectors.
class VectorFolder {
 public:
  VectorFolder(const std::filesystem::path& folder, const Config& config, Outputs& outputs);

  Witness& witness() { return *writer_; }
  void finish();

 private:
  std::unique_ptr<OutputStream> stimulus_;
  std::unique_ptr<OutputStream> expected_;
  std::unique_ptr<VectorWriter> writer_;
};

}  // namespace packsim
