// Configs, DRAM devices and technologies from YAML.
#pragma once

#include "sim/arch/keys.h"
#include "sim/formats/read_context.h"
#include "sim/formats/requests.h"

namespace packsim {

Config read_config(ReadContext& context, const ConfigRequest& request);
// YAML, or a .cfg of SCALE-Sim's, as it stands.
Node read_config_document(ReadContext& context, const std::filesystem::path& path);
DramDevice read_device(ReadContext& context, const std::filesystem::path& path);
Technology read_technology(ReadContext& context, const std::filesystem::path& path);
// Every key with its value, as a document that loads to the same config.
Node describe(const Config& config);
Node describe(const std::vector<Key>& keys);

}  // namespace packsim
