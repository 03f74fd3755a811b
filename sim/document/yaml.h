// YAML text to a Node tree and back. yaml-cpp only supplies the events: its own tree would let a
// repeated key, a second document or an unclosed quote pass. Aliases and merge keys are expanded.
#pragma once

#include "sim/document/node.h"

namespace packsim {

// `source` names the text in messages, and paths in the text are relative to its folder.
Node parse_yaml(const std::string& text, const std::string& source);
// From an option's NAME=VALUE; the node's key is NAME. A VALUE that is no list, map or quoted text
// is taken as it stands, so that any path can be one.
Node parse_assignment(const std::string& option, const std::string& assignment);

// The top map a key to a line, a list of maps an item to a line, and all else inline.
std::string to_yaml(const Node& document);

// On one line.
std::string to_inline_yaml(const Node& value);

// The items of a list go by its key, in messages.
void set_key(Node& node, std::string_view key);

}  // namespace packsim
