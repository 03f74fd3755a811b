// What every reader needs of its caller.
#pragma once

#include "sim/document/node.h"
#include "sim/document/option_names.h"
#include "sim/document/yaml.h"
#include "sim/formats/shipped.h"
#include "sim/system/files.h"

namespace packsim {

struct ReadContext {
  ShippedFiles shipped;
  OptionNames names;
  InputFiles files;

  Node yaml(const std::filesystem::path& path) {
    return parse_yaml(files.text(path), path.string());
  }
};

}  // namespace packsim
