#include "sim/document/spelling.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <numeric>

namespace packsim {
namespace {

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j < row.size(); ++j) {
      const std::size_t replaced = diagonal + (letter == b[j - 1] ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

std::string bare_digits(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  std::string digits(text);
  if (!text.starts_with('_')) std::erase(digits, '_');
  return digits;
}

template <class T, class... Base>
std::optional<T> parse_all(std::string_view text, Base... base) {
  T value{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value, base...);
  return error == std::errc() && end == text.end() ? std::optional(value) : std::nullopt;
}

}  // namespace

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return lower;
}

std::string trimmed(std::string text) {
  // A non-breaking space, in UTF-8; or alone in Latin-1, where it is no part of a longer character.
  for (std::size_t at = 0; (at = text.find("\xc2\xa0", at)) != std::string::npos;)
    text.replace(at, 2, " ");
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '\xa0' && (i == 0 || static_cast<unsigned char>(text[i - 1]) < 0x80))
      text[i] = ' ';
  }
  text.erase(text.find_last_not_of(" \t") + 1);
  return text.erase(0, text.find_first_not_of(" \t"));
}

std::string suggest(std::string_view word, const std::vector<std::string_view>& known) {
  constexpr std::size_t kMostListed = 24;
  if (known.empty()) return "there is none to choose from";
  const std::string lower = lower_case(word.substr(0, 100));
  std::string_view closest;
  std::size_t fewest = std::max<std::size_t>(word.size() / 3, 1) + 1;
  for (const std::string_view candidate : known) {
    const std::size_t distance = edit_distance(lower, lower_case(candidate));
    if (distance >= fewest) continue;
    fewest = distance;
    closest = candidate;
  }
  if (!closest.empty()) return fmt::format("did you mean '{}'?", closest);
  const auto end = known.begin() + static_cast<std::ptrdiff_t>(std::min(known.size(), kMostListed));
  return fmt::format("use one of: {}{}", fmt::join(known.begin(), end, ", "),
                     end == known.end() ? "" : ", ...");
}

std::optional<Index> parse_integer(std::string_view text) {
  const std::string digits = bare_digits(text);
  if (digits.starts_with("0x")) return parse_all<Index>(std::string_view(digits).substr(2), 16);
  if (const auto exact = parse_all<Index>(digits)) return exact;
  const std::optional<double> number = parse_number(text);
  if (!number || *number != std::floor(*number) || std::abs(*number) > 0x1p53) return std::nullopt;
  return static_cast<Index>(*number);
}

std::optional<double> parse_number(std::string_view text) {
  const auto number = parse_all<double>(bare_digits(text));
  return number && std::isfinite(*number) ? number : std::nullopt;
}

}  // namespace packsim
