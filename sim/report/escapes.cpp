#include "sim/report/escapes.h"

#include "sim/report/json.h"
#include "sim/report/text_table.h"

namespace packsim {

std::string markup_text(std::string_view text) {
  std::string safe;
  for (const char c : printable(text)) {
    const bool special = std::string_view("&<>\"'").find(c) != std::string_view::npos;
    safe += special ? "&#" + std::to_string(c) + ";" : std::string(1, c);
  }
  return safe;
}

std::string csv_text(std::string text) {
  if (text.find_first_of("=+-@\t\r") == 0) text.insert(0, "'");
  if (text.find_first_of(",\"\r\n") == std::string::npos) return text;
  std::string quoted = "\"";
  for (const char c : text) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

std::string json_text(const std::string& text) { return compact(text); }

}  // namespace packsim
