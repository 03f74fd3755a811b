// `import`.
#include "models/tensor/errors.h"
#include "sim/cli/commands.h"
#include "sim/cli/tensor_files.h"
#include "sim/document/yaml.h"
#include "sim/formats/config_file.h"
#include "sim/formats/format.h"

namespace packsim {

ExitStatus import_command(Session& session, const Arguments& a) {
  const Format format = format_of(a.name);
  if (format == Format::yaml)
    throw InputError(
        a.name + " is not named .onnx, .csv or .cfg; rename it, or for YAML use `packsim show`");
  Outputs outputs(session.reader().files);
  std::string text;
  if (format == Format::scalesim_config) {
    tell_notes(session.load_config({a.name}).notes);
    outputs.claim(a.output);
    text = to_yaml(read_config_document(session.reader(), a.name));
  } else {
    auto [workload, document] = session.load_workload(a.request());
    tell_notes(notes_of(*workload));
    outputs.claim(a.output);
    const std::filesystem::path file = a.output;
    const TensorSink files =
        tensor_sink(outputs, file.parent_path(), file.stem().string() + "_tensors");
    for (Node& layer : std::ranges::find(document.items, "layers", &Node::key)->items) {
      take_tensors(layer, [&](const std::string& role, const Tensor& tensor) {
        if (a.output == "-")
          throw InputError("the model's tensors go into a folder beside the YAML; give -o a file");
        return files(role, tensor);
      });
    }
    text = workload_text(std::move(document));
  }
  outputs.write(a.output, [&](std::ostream& out) { out << text; });
  outputs.commit();
  return kDone;
}

}  // namespace packsim
