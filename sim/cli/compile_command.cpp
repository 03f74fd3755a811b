// `compile`: a memory image for pack_core.
#include <fmt/format.h>

#include "sim/cli/commands.h"
#include "sim/cli/outputs.h"
#include "sim/cli/tensor_files.h"
#include "sim/report/escapes.h"
#include "sim/report/manifest.h"
#include "sim/report/text_table.h"

namespace packsim {

ExitStatus compile_command(Session& session, const Arguments& a) {
  const LoadedWorkload workload = session.load_workload(a.request());
  tell_notes(notes_of(*workload));
  const Config config = session.load_config({a.config, a.settings});
  tell_notes(config.notes);
  session.check_fits_core(*workload, config);

  const std::filesystem::path folder = a.output;
  const auto expected = [](const std::string& output) {
    return "expected/" + file_name_of(output);
  };
  Outputs outputs(session.reader().files);
  outputs.claim_folder(folder / "expected");
  outputs.claim(folder / "memory.bin");
  outputs.claim(folder / "manifest.json");
  if (!a.program.empty()) outputs.claim(a.program);
  for (const Output& output : outputs_of(*workload)) {
    for (const char* ending : {".bin", ".npy"}) {
      if (output.layer) outputs.claim(folder / (expected(output.name) + ending));
    }
  }

  const Simulation simulation = session.compile(workload, config);
  Image image = simulation.image();
  outputs.write(folder / "memory.bin", [&](std::ostream& out) { image.write_memory(out); });
  outputs.write(folder / "manifest.json",
                [&](std::ostream& out) { write_manifest(out, image, expected); });
  for (const ImageTensor& output : image.outputs()) {
    const std::string stem = folder / expected(output.name);
    write_tensor(outputs, stem + ".npy", output.expected);
    outputs.write(stem + ".bin", [&](std::ostream& out) {
      out.write(reinterpret_cast<const char*>(output.expected_bytes.data()),
                std::ssize(output.expected_bytes));
    });
  }
  if (!a.program.empty())
    outputs.write(a.program, [&](std::ostream& out) { image.list_records(out); });
  outputs.commit_with_table([&](std::ostream& out) {
    out << fmt::format("{}: {} bytes of tensors, and a program of {} bytes\n",
                       printable((folder / "memory.bin").string()),
                       grouped(image.program_address()), grouped(std::ssize(image.program())));
  });
  return kDone;
}

}  // namespace packsim
