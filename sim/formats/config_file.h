// Configs from YAML.
#pragma once

#include "sim/arch/keys.h"
#include "sim/formats/node.h"

namespace packsim {

inline constexpr const char* kDefaultConfig = "pack2304";

// `name` is a path or a shipped name, and each setting is KEY=VALUE.
Config load_config(const std::string& name, const std::vector<std::string>& settings = {});
// YAML, or a .cfg of SCALE-Sim's.
Node read_config_document(const std::filesystem::path& path);
DramDevice load_device(const std::filesystem::path& path);
Technology load_technology(const std::filesystem::path& path);
// Every key with its value, as a document that loads to the same config.
Node describe(const Config& config);
Node describe(const std::vector<Key>& keys);

}  // namespace packsim
