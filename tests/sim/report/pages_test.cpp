// The HTML reports as headless Chromium shows them, and the trace.
#include <nlohmann/json.hpp>

#include "sim/system/process.h"
#include "tests/support/folder.h"
#include "tests/support/runs.h"

namespace packsim {
namespace {

using Json = nlohmann::json;

// Sorts the last table by its first column, downwards, and reports what the page then holds.
constexpr const char* kProbe = R"(<script>
  const last = [...document.querySelectorAll('table')].at(-1);
  last.querySelector('th').click();
  last.querySelector('th').click();
  const inked = canvas => canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height).data.some(byte => byte > 0);
  document.documentElement.textContent = encodeURIComponent(JSON.stringify({
    charts: [...document.querySelectorAll('canvas')].filter(inked).length,
    column: [...last.querySelectorAll('td:first-child')].map(cell => cell.textContent),
    injected: document.querySelectorAll('b:not(.cards b), [src], [href]').length,
    text: document.querySelector('main').innerText}));
</script>)";

class Pages : public testing::Test, protected Folder {
 protected:
  Pages() {
    write("net.yaml", R"(name: "</title><b>y"
layers:
  - {name: "</script><b>x", op: conv, input: {shape: [1, 8, 30, 30]}, filters: 16, kernel: 3}
  - {name: "z<!--", op: attention, lengths: [3, 9, 20], heads: 2, hidden: 16}
)");
  }
  void SetUp() override {
    if (!run_process({"chromium", "--version"})) GTEST_SKIP() << "Chromium is not installed";
  }
  Json shown(const std::vector<std::string>& arguments, const std::string& page) const {
    const Exit exit = packsim(arguments);
    EXPECT_EQ(exit.status, 0) << exit.err;
    write("probed.html", read(page) + kProbe);
    const std::string dom =
        run_process({"chromium", "--headless", "--no-sandbox", "--disable-gpu",
                     "--disable-background-networking", "--user-data-dir=" + path("profile"),
                     "--dump-dom", "file://" + path("probed.html")})
            .value()
            .output;
    std::string text;
    for (std::size_t i = dom.find("%7B%22charts"); dom.at(i) != '<'; ++i) {
      text +=
          dom[i] == '%' ? static_cast<char>(std::stoi(dom.substr(i + 1, 2), nullptr, 16)) : dom[i];
      i += dom[i] == '%' ? 2 : 0;
    }
    Json found = Json::parse(text);
    EXPECT_EQ(found["injected"], 0);
    for (const char* wrong : {"undefined", "NaN"}) EXPECT_FALSE(contains(found["text"], wrong));
    return found;
  }
};

TEST_F(Pages, ARunDrawsItsChartsAndKeepsNamesAsText) {
  const Json page = shown({"run", "net.yaml", "-c", "tiny", "--html", "r.html"}, "r.html");
  EXPECT_EQ(page["charts"], 6);
  EXPECT_EQ(page["column"], Json({"z<!--/offsets", "z<!--/attention", "</script><b>x"}));
  EXPECT_TRUE(contains(page["text"], "</title><b>y on tiny"));
  for (const char* part : {"not against yours). Values: generated: ", "Saturation"})
    EXPECT_TRUE(contains(page["text"], part));
}

TEST_F(Pages, ARunShowsWhatEachDoublingGains) {
  const Json page =
      shown({"run", "net.yaml", "-c", "tiny", "--what-if", "--html", "r.html"}, "r.html");
  for (const char* part : {"What if", "dram.channels", "vector.elements_per_cycle"})
    EXPECT_TRUE(contains(page["text"], part));
}

TEST_F(Pages, AComparisonNamesTheFastest) {
  const Json page =
      shown({"compare", "net.yaml", "-c", "tiny", "-c", "pack2304", "--html", "c.html"}, "c.html");
  EXPECT_EQ(page["charts"], 4);
  EXPECT_TRUE(contains(page["text"], "pack2304 is the fastest"));
  EXPECT_TRUE(contains(page["text"], "not against yours). Values: generated: "));
}

TEST_F(Pages, ASweepGivesTheCommandOfAPoint) {
  write("s.yaml", "workloads: [article]\nvary: {engine.lanes: [2, 10, 0]}");
  const Json page = shown({"sweep", "s.yaml", "-o", "out"}, "out/report.html");
  EXPECT_EQ(page["charts"], 1);
  EXPECT_EQ(page["column"], Json({"10", "2", "0"}));
  EXPECT_TRUE(contains(page["text"], "packsim run article -c pack2304 --set engine.lanes="));
  EXPECT_TRUE(contains(page["text"], "Values of article: generated: "));
}

TEST(Trace, ItsBusyTimesAreTheReportsAndNoTrackOverlapsItself) {
  for (const int engines : {1, 3}) {
    const Folder folder;
    const Json report =
        Json::parse(folder
                        .packsim({"run", "resnet18", "--timing-only", "--set", "clock_mhz=700",
                                  "--set", fmt::format("engines={}", engines), "--set",
                                  "shared_buffer.kib=512", "--trace", "t.json", "--json", "-"})
                        .out);
    const Json trace = Json::parse(folder.read("t.json"));
    std::map<Json, std::string> names;
    std::map<Json, std::int64_t> ends;
    std::map<std::string, Cycles> busy;
    for (const Json& event : trace["traceEvents"]) {
      const Json track{event["pid"], event.value("tid", 0)};
      if (event["name"] == "thread_name") names[track] = event["args"]["name"];
      if (event["ph"] != "X") continue;
      // Perfetto rounds each of the two to nanoseconds.
      const std::int64_t begin = std::llround(1000 * event["ts"].get<double>());
      const std::int64_t length = std::llround(1000 * event["dur"].get<double>());
      const Cycles cycles = event["args"]["cycles"];
      ASSERT_GE(begin, ends[track]);
      ASSERT_NEAR(length, cycles / 0.7, 1);
      ends[track] = begin + length;
      busy[names.at(track)] += cycles;
    }
    EXPECT_EQ(busy.size(), kTrackNames.size());
    EXPECT_EQ(names.size(), engines * (kTrackNames.size() - 1) + 1);  // one engine prefetches
    const Json& total = report["total"];
    for (const char* unit : kBusyNames) EXPECT_EQ(busy[unit], total["busy_cycles"][unit]) << unit;
    if (engines > 1) continue;
    const Json& spent = total["breakdown"];
    // Beyond its work, it is busy only while another unit holds it up.
    const Cycles work = spent["compute"].get<Cycles>() + spent["weight_load"].get<Cycles>() +
                        spent["fill_drain"].get<Cycles>();
    EXPECT_GE(busy["engine"], work);
    EXPECT_LE(busy["engine"], work + total["conflict_cycles"].get<Cycles>());
  }
}

}  // namespace
}  // namespace packsim
