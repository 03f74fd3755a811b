// A Hugging Face config.json as a workload, on generated weights.
#pragma once

#include "sim/document/node.h"

namespace packsim {

inline bool is_model_config(const Node& document) {
  return document.is_map() && document.find("layers") == nullptr &&
         document.find("model_type") != nullptr;
}

// Its document, with the parameters of the shipped language models still open. Refuses a family, or
// an option, that would make the network another one.
Node workload_of_model_config(const Node& config);

}  // namespace packsim
