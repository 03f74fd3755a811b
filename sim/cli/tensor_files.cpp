#include "sim/cli/tensor_files.h"

#include "sim/formats/npy.h"

namespace packsim {
namespace {

constexpr std::size_t kLongestStem = 200;

}  // namespace

void write_tensor(Outputs& outputs, const std::string& path, const Tensor& tensor) {
  outputs.write(path, [&](std::ostream& out) {
    (out << npy_header(tensor))
        .write(reinterpret_cast<const char*>(tensor.data()), tensor.byte_count());
  });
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

}  // namespace packsim
