#include "sim/cli/rtl_options.h"

#include "models/tensor/errors.h"
#include "sim/cosim/ideal/needs.h"

namespace packsim {

Config config_for_rtl(Session& session, const std::string& name, const Arguments& arguments) {
  Config config = session.load_config({name, arguments.settings});
  const std::optional<std::string> need =
      need_for_ideal_sram(arguments.rtl_folder, !arguments.vector_folder.empty());
  if (!need || arguments.core || !config.has_macros()) return config;
  config.sram = "ideal";
  config.notes.push_back(*need);
  return config;
}

void claim_waves(const std::string& path, Outputs& outputs) {
  if (path == "-") throw InputError("a waveform cannot go to standard output; name a file");
  if (!path.empty()) outputs.claim(path);
}

VectorFolder::VectorFolder(const std::filesystem::path& folder, const Config& config,
                           Outputs& outputs) {
  outputs.claim_folder(folder);
  for (const char* name : {"parameters.svh", "stimulus.hex", "expected.hex"})
    outputs.claim(folder / name);
  outputs.write(folder / "parameters.svh",
                [&](std::ostream& out) { write_rtl_macros(out, config); });
  stimulus_ = outputs.open(folder / "stimulus.hex");
  expected_ = outputs.open(folder / "expected.hex");
  writer_ = std::make_unique<VectorWriter>(config, *stimulus_, *expected_);
}

void VectorFolder::finish() {
  writer_->finish();
  stimulus_->finish();
  expected_->finish();
}

}  // namespace packsim
