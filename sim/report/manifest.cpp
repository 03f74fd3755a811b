#include "sim/report/manifest.h"

#include "commands/fields.h"
#include "sim/report/json.h"
#include "sim/stream/core_sizes.h"

namespace packsim {
namespace {

Json manifest_entry(const ImageTensor& tensor) {
  const Operand& operand = *tensor.operand;
  Json entry{{"name", tensor.name},
             {"address", tensor.stored.base},
             {"bytes", operand.bytes()},
             {"shape", operand.shape},
             {"type", name_of(operand.quantization.type)},
             {"scale", operand.quantization.scale},
             {"zero_point", operand.quantization.zero_point},
             {"layout", tensor.stored.blocked() ? "blocked" : "row_major"}};
  if (tensor.stored.blocked())
    entry["block"] = std::vector(tensor.stored.block.begin() + 1, tensor.stored.block.end());
  return entry;
}

}  // namespace

void write_manifest(std::ostream& out, const Image& image,
                    const std::function<std::string(const std::string&)>& expected) {
  Json all = heading();
  all["workload"] = image.workload().name;
  all["config"] = image.config().name;
  all["stream_version"] = static_cast<int>(VersionCode::current);
  all["signature"] = core_signature(image.config());
  for (const CoreSize& size : core_sizes(image.config())) all["defines"][size.name] = size.value;
  all["memory_bytes"] = image.memory_bytes();
  all["program"] = {{"address", image.program_address()}, {"bytes", image.program().size()}};
  all["inputs"] = all["outputs"] = Json::array();
  for (const ImageTensor& input : image.inputs()) all["inputs"].push_back(manifest_entry(input));
  for (const ImageTensor& output : image.outputs()) {
    Json entry = manifest_entry(output);
    entry["expected"] = expected(output.name) + ".bin";
    entry["expected_npy"] = expected(output.name) + ".npy";
    all["outputs"].push_back(entry);
  }
  print_json(out, all);
}

}  // namespace packsim
