#include "sim/verify/coverage.h"

#include <fstream>

namespace packsim {
namespace {

// A line is C '<1>key<2>value<1>key<2>value...' count.
std::string field(const std::string& line, const std::string& key) {
  const std::size_t at = line.find('\1' + key + '\2');
  if (at == std::string::npos) return "";
  const std::size_t first = at + key.size() + 2;
  return line.substr(first, std::min(line.find('\1', first), line.rfind('\'')) - first);
}

}  // namespace

// Verilator counts combinational code that is under no condition only once, as the model starts. So
// blocks count from there. Branches, toggles and the plan do not, since noise could reach them.
void Coverage::take(const std::filesystem::path& file) {
  take(file.string() + ".start", /*blocks_only=*/true);
  take(file, /*blocks_only=*/false);
}

void Coverage::take(const std::filesystem::path& file, bool blocks_only) {
  std::ifstream stream(file);
  for (std::string line; std::getline(stream, line);) {
    if (!line.starts_with("C '")) continue;
    // In the core, some of the engine's points are out of reach. Its own regression has them all.
    // Macros lie on both sides, and only the engine's have several strobes.
    if (field(line, "h").find("pack_core.u_engine") != std::string::npos &&
        !field(line, "f").ends_with("sram_macro.sv"))
      continue;
    const std::string page = field(line, "page");
    if (blocks_only && (!page.starts_with("v_line") || field(line, "o") != "block")) continue;
    const std::filesystem::path source = field(line, "f");
    std::string name = source.filename().string() + ":" + field(line, "l") + " " + field(line, "o");
    Kind kind = page.starts_with("v_toggle") ? Kind::toggle : Kind::line;
    if (page.starts_with("v_user")) {
      kind = Kind::plan;
      name = source.stem().string() + "." + field(line, "o");
    }
    counts_[static_cast<int>(kind)][name] += std::stoll(line.substr(line.rfind(' ')));
  }
  std::filesystem::remove(file);
}

Coverage::Share Coverage::share(Kind kind) const {
  Share share;
  for (const auto& [name, count] : counts(kind)) {
    ++share.points;
    if (count > 0) ++share.hit;
    if (count == 0) share.missed.push_back(name);
  }
  return share;
}

}  // namespace packsim
