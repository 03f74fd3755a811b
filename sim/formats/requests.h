// How a caller asks for a workload or a config.
#pragma once

#include <map>
#include <variant>

#include "models/tensor/tensor.h"
#include "sim/document/node.h"
#include "sim/formats/npy.h"

namespace packsim {

inline constexpr const char* kDefaultConfig = "pack2304";

// A path or a shipped name; or else a document that the caller has made.
using NameOrDocument = std::variant<std::string, Node>;

struct WorkloadRequest {
  NameOrDocument source;
  std::vector<std::string> parameters;  // each NAME=VALUE
  std::vector<std::string> inputs;      // files for an ONNX model's inputs, each NAME=FILE
  // Values from memory. For an ONNX model, by the input's name. For any other workload, by a
  // layer's name for its first input, or by an operand's, such as "add/input1" or "fc/weights".
  // Only an ONNX model takes other types than a Tensor's.
  std::map<std::string, std::variant<Tensor, NpyNumbers>> tensors;
  std::vector<std::string> shapes;  // for an ONNX model's inputs, each NAME=1,3,224,224
  bool skip_unsupported = false;
  // If there are any, only these layers run. Each is one name, or several with commas between.
  std::vector<std::string> layers;
  // The contents of an ONNX file. `source` is then only the model's name.
  std::string_view model_bytes;

  bool is_model_in_memory() const { return !model_bytes.empty(); }
};

struct ConfigRequest {
  NameOrDocument source = kDefaultConfig;
  std::vector<std::string> settings;  // each KEY=VALUE
};

}  // namespace packsim
