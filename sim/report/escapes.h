// Users' text, made safe to stand in another language.
#pragma once

#include <string>

namespace packsim {

// For HTML and XML, in an element or an attribute. Control characters are made visible.
std::string markup_text(std::string_view text);
// Quoted as in RFC 4180. Text that a spreadsheet would take for a formula gets an apostrophe.
std::string csv_text(std::string text);

// A JSON string, with its quotes.
std::string json_text(const std::string& text);

}  // namespace packsim
