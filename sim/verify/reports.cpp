#include "sim/verify/reports.h"

#include <fmt/ranges.h>

#include "sim/report/escapes.h"
#include "sim/report/json.h"
#include "sim/report/text_table.h"

namespace packsim {
namespace {

constexpr std::array<std::pair<const char*, Coverage::Kind>, 3> kKinds{
    {{"plan", Coverage::Kind::plan},
     {"line", Coverage::Kind::line},
     {"toggle", Coverage::Kind::toggle}}};

struct Tally {
  Index seeds = 0;
  Index stalled = 0;
  Index commands = 0;
  Index failed = 0;

  Tally(const Regression& regression, std::size_t config) {
    for (const Verdict& v : regression.verdicts()) {
      if (v.config != config) continue;
      ++seeds;
      stalled += v.stalled ? 1 : 0;
      commands += v.commands;
      failed += v.failure.empty() ? 0 : 1;
    }
  }
};

double percent(const Coverage::Share& share) {
  return 100 * static_cast<double>(share.hit) / static_cast<double>(share.points);
}

}  // namespace

void write_table(std::ostream& out, const Regression& regression) {
  TextTable table("lrrrrr");
  table.add({"config", "seeds", "stalled", "commands", "passed", "failed"});
  for (std::size_t i = 0; i < regression.configs().size(); ++i) {
    const Tally t(regression, i);
    table.add({regression.configs()[i].name, grouped(t.seeds), grouped(t.stalled),
               grouped(t.commands), grouped(t.seeds - t.failed), grouped(t.failed)});
  }
  table.print(out);
  out << '\n';
  for (const auto& [name, kind] : kKinds) {
    const Coverage::Share share = regression.coverage().share(kind);
    if (share.points == 0) continue;
    out << fmt::format("{} coverage: {} of {} points, {:.1f}%\n", name, grouped(share.hit),
                       grouped(share.points), percent(share));
    if (kind == Coverage::Kind::plan && !share.missed.empty())
      out << fmt::format("  not hit: {}\n", fmt::join(share.missed, ", "));
  }
}

void write_json(std::ostream& out, const Regression& regression) {
  Json all = heading();
  all["passed"] = std::ssize(regression.verdicts()) - regression.failed();
  all["failed"] = regression.failed();
  for (const auto& [name, kind] : kKinds) {
    const Coverage::Share share = regression.coverage().share(kind);
    if (share.points == 0) continue;
    all["coverage"][name] = {{"hit", share.hit},
                             {"points", share.points},
                             {"percent", percent(share)},
                             {"missed", share.missed}};
    if (kind == Coverage::Kind::plan)
      all["coverage"][name]["counts"] = regression.coverage().counts(kind);
  }
  for (const Verdict& v : regression.verdicts()) {
    Json seed{{"config", regression.configs()[v.config].name},
              {"seed", v.seed},
              {"stalled", v.stalled},
              {"commands", v.commands},
              {"passed", v.failure.empty()}};
    if (!v.failure.empty()) seed.update({{"failure", v.failure}, {"replay", v.replay}});
    for (const SkippedTest& test : v.skipped)
      seed["skipped"].push_back({{"test", test.name}, {"reason", test.reason}});
    all["seeds"].push_back(seed);
  }
  print_json(out, all);
}

void write_junit(std::ostream& out, const Regression& regression) {
  out << "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
      << fmt::format("<testsuites tests=\"{}\" failures=\"{}\">\n", regression.verdicts().size(),
                     regression.failed());
  for (std::size_t i = 0; i < regression.configs().size(); ++i) {
    const std::string name = markup_text(regression.configs()[i].name);
    const Tally t(regression, i);
    out << fmt::format("  <testsuite name=\"{}\" tests=\"{}\" failures=\"{}\" errors=\"0\">\n",
                       name, t.seeds, t.failed);
    for (const Verdict& v : regression.verdicts()) {
      if (v.config != i) continue;
      out << fmt::format(R"(    <testcase classname="{}" name="seed {}" time="{:.3f}">)", name,
                         v.seed, v.seconds);
      if (!v.failure.empty())
        out << fmt::format(R"(<failure message="{}">{}</failure>)", markup_text(v.failure),
                           markup_text(v.replay));
      std::string skipped;
      for (const SkippedTest& test : v.skipped)
        skipped += fmt::format("skipped '{}': {}. ", test.name, test.reason);
      if (!skipped.empty()) out << "<system-err>" << markup_text(skipped) << "</system-err>";
      out << "</testcase>\n";
    }
    out << "  </testsuite>\n";
  }
  out << "</testsuites>\n";
}

}  // namespace packsim
