// The kinds of file that hold a workload or a config.
#pragma once

#include <filesystem>

#include "sim/document/spelling.h"

namespace packsim {

enum class Format { yaml, onnx, topology, scalesim_config };

// By the name's extension.
inline Format format_of(const std::filesystem::path& path) {
  const std::string extension = lower_case(path.extension().string());
  if (extension == ".onnx") return Format::onnx;
  if (extension == ".csv" || extension == ".tsv") return Format::topology;
  return extension == ".cfg" ? Format::scalesim_config : Format::yaml;
}

}  // namespace packsim
