#include "sim/cli/tensor_files.h"

#include "sim/formats/npy.h"
#include "sim/formats/output_array.h"

namespace packsim {
namespace {

constexpr std::size_t kLongestStem = 200;

std::string npy_path(const std::filesystem::path& folder, const std::string& name) {
  return folder / (file_name_of(name) + ".npy");
}

void write_npy(Outputs& outputs, const std::string& path, const std::string& header,
               const Byte* data, Bytes bytes) {
  outputs.write(path, [&](std::ostream& out) {
    (out << header).write(reinterpret_cast<const char*>(data), bytes);
  });
}

}  // namespace

void write_tensor(Outputs& outputs, const std::string& path, const Tensor& tensor) {
  write_npy(outputs, path, npy_header(tensor), tensor.data(), tensor.byte_count());
}

TensorSink tensor_sink(Outputs& outputs, const std::filesystem::path& base,
                       const std::string& folder) {
  return [&outputs, base, folder, used = std::set<std::string>()](const std::string& role,
                                                                  const Tensor& tensor) mutable {
    if (used.empty()) outputs.claim_folder(base / folder);
    std::string stem = file_name_of(role).substr(0, kLongestStem);
    while (!used.insert(stem).second) stem += "~" + std::to_string(used.size());
    std::string name = folder + "/" + stem + ".npy";
    outputs.claim(base / name);
    write_tensor(outputs, base / name, tensor);
    return name;
  };
}

OutputSink layer_saver(const std::filesystem::path& folder, const Workload& workload,
                       Outputs& outputs) {
  outputs.claim_folder(folder);
  for (const Layer& layer : workload.layers) outputs.claim(npy_path(folder, layer.name));
  return [folder, &outputs](const Layer& layer, const Tensor& tensor) {
    write_tensor(outputs, npy_path(folder, layer.name), tensor);
  };
}

OutputSink output_saver(const std::filesystem::path& folder, const Workload& workload,
                        Outputs& outputs) {
  outputs.claim_folder(folder);
  for (const Output& output : outputs_of(workload)) {
    if (output.layer) outputs.claim(npy_path(folder, output.name));
  }
  return output_array_sink(workload, [folder, &outputs](const Output& output,
                                                        const OutputArray& array) {
    write_npy(outputs, npy_path(folder, output.name), npy_header(array.description, array.shape),
              array.bytes.data(), std::ssize(array.bytes));
  });
}

}  // namespace packsim
