// The library through its one door, as a program that links it would use it.
#include <sstream>
#include <thread>

#include "models/golden/golden.h"
#include "models/operand/values.h"
#include "models/tensor/interruption.h"
#include "sim/document/compose.h"
#include "tests/support/folder.h"
#include "tests/support/runs.h"

namespace packsim {
namespace {

Node two_layers() {
  return parse_yaml(R"(layers:
  - {name: fc, op: linear, features: 2, input: {shape: [1, 3], scale: 1}, weights: {scale: 1},
     output: {scale: 1}}
  - {name: twice, op: add, input: [fc, fc], output: {scale: 1}})",
                    "net");
}

Tensor tensor_of(const Shape& shape, const std::vector<int>& values) {
  Tensor tensor(shape, Type::int8);
  for (Index i = 0; i < tensor.size(); ++i) tensor.set(i, values.at(i));
  return tensor;
}

template <class Found>
std::string report_of(const Session& api, ReportFormat format, const Found& found) {
  std::ostringstream text;
  api.report(text, format, found);
  return text.str();
}

TEST(Api, TensorsGoInAndComeOutInMemory) {
  Session api;
  const LoadedWorkload net =
      api.load_workload({.source = two_layers(),
                         .tensors = {{"fc", tensor_of({1, 3}, {1, 2, 3})},
                                     {"fc/weights", tensor_of({2, 3}, {1, 0, -1, 4, 5, 6})}}});
  const Result result = api.compile(net, api.load_config({"tiny"})).run({.keep_outputs = true});
  EXPECT_STREQ(result.verdict(), "passed");
  EXPECT_EQ(elements(result.outputs.at("fc")), (std::vector{-2, 32}));
  EXPECT_EQ(elements(result.outputs.at("twice")), (std::vector{-4, 64}));
}

TEST(Api, AChosenLayerTakesATensorInThePlaceOfTheLayerBefore) {
  Session api;
  const LoadedWorkload net = api.load_workload({.source = two_layers(),
                                                .tensors = {{"twice", tensor_of({1, 2}, {5, -7})}},
                                                .layers = {"twice"}});
  const Result result = api.compile(net, api.load_config({})).run({.keep_outputs = true});
  EXPECT_EQ(elements(result.outputs.at("twice")), (std::vector{10, -14}));
}

TEST(Api, ATensorThatFitsNothingIsRefused) {
  const auto refused = [](const std::string& name, const Tensor& tensor) {
    return refusal([&] {
      Session().load_workload({.source = two_layers(), .tensors = {{name, tensor}}});
    });
  };
  EXPECT_TRUE(contains(refused("fc", tensor_of({3}, {1, 2, 3})),
                       "'fc': it is int8 [3], but the workload has int8 [1,3]"));
  EXPECT_TRUE(contains(refused("fc", Tensor({1, 3}, Type::uint8)), "it is uint8 [1,3]"));
  EXPECT_TRUE(contains(refused("fc/weight", Tensor()), "did you mean 'fc/weights'?"));
  EXPECT_TRUE(contains(refused("twice", Tensor()), "has no such input"));
}

TEST(Api, AnInterruptedRunThrowsWhatItsCallerThrewAndTheNextIsAsEver) {
  struct Stop {};
  Session api;
  const LoadedWorkload net = api.load_workload({.source = two_layers()});
  const Simulation simulation = api.compile(net, api.load_config({"tiny"}));
  const Result before = simulation.run();
  {
    const Interruptible interruptible([] { throw Stop(); });
    std::this_thread::sleep_for(kBetweenInterruptions);
    EXPECT_THROW(simulation.run(), Stop);
    EXPECT_THROW(api.compile(net, api.load_config({})).run(), Stop);
  }
  EXPECT_TRUE(simulation.run().total == before.total);
}

TEST(Api, TheGoldenModelsLongLoopsCanBeInterrupted) {
  struct Stop {};
  for (const char* layer :
       {"{op: conv, input: {shape: [1, 2, 3, 3]}, filters: 2, kernel: 1}",
        "{op: linear, input: {shape: [2, 3]}, features: 2}",
        "{op: matmul, input: [{shape: [2, 3]}, {shape: [3, 2]}]}",
        "{op: vgemm, sizes: [[2, 3, 2]]}", "{op: attention, lengths: [2], heads: 1, hidden: 2}"}) {
    const Workload workload = layers(layer);
    std::vector<Tensor> zeros;
    zeros.reserve(workload.operands.size());
    for (const Operand& operand : workload.operands)
      zeros.emplace_back(operand.shape, operand.quantization.type);
    const auto value = [&](OperandId id) -> const Tensor& { return zeros.at(id); };
    const Interruptible interruptible([] { throw Stop(); });
    std::this_thread::sleep_for(kBetweenInterruptions);
    EXPECT_THROW(golden::evaluate(workload, workload.steps.back(), value), Stop) << layer;
  }
}

TEST(Api, ItsReportsAreThoseOfTheCommands) {
  Session api;
  const Folder folder;
  const LoadedWorkload net = api.load_workload({"article", {"batch=2"}});
  const std::vector configs{api.load_config({"tiny"}), api.load_config({"matrix48"})};
  const Result result = api.compile(net, configs[0]).run({.keep_timeline = true});
  const auto printed = [&](std::vector<std::string> words, const char* format) {
    words.insert(words.end(), {"article", "--param", "batch=2", format, "-"});
    return folder.packsim(words).out;
  };
  EXPECT_EQ(report_of(api, ReportFormat::json, result), printed({"run", "-c", "tiny"}, "--json"));
  EXPECT_EQ(report_of(api, ReportFormat::html, result), printed({"run", "-c", "tiny"}, "--html"));
  EXPECT_EQ(report_of(api, ReportFormat::csv, *net), printed({"count"}, "--csv"));
  EXPECT_EQ(report_of(api, ReportFormat::json, api.compare(net, configs)),
            printed({"compare", "-c", "tiny", "-c", "matrix48"}, "--json"));

  const Sweep sweep =
      api.load_sweep(folder.write("s.yaml", "workloads: [article]\nvary: {engines: [1, 2]}"));
  const SweepResults results = api.sweep(sweep, api.open_sweep_folder(folder.path("a")));
  EXPECT_EQ(results.simulations(), 2);
  folder.packsim({"sweep", "s.yaml", "-o", "b"});
  EXPECT_EQ(report_of(api, ReportFormat::csv, results), folder.read("b/results.csv"));
}

TEST(Api, ASimulationOutlivesWhatItWasMadeFromAndRunsAgain) {
  const Simulation simulation = [] {
    Session api;
    return api.compile(api.load_workload({"article"}), api.load_config({"tiny"}));
  }();
  EXPECT_TRUE(simulation.run().total ==
              simulation.run({.mode = RunOptions::Mode::timing_only}).total);
  EXPECT_TRUE(contains(refusal([&] {
                         simulation.run(
                             {.mode = RunOptions::Mode::timing_only, .keep_outputs = true});
                       }),
                       "computes no tensors"));
}

TEST(Api, ItsMessagesNameItsOwnFieldsAndNoFlag) {
  Session api;
  const Config config = api.load_config({});
  const auto run_layer = [&](const std::string& layer, const RunOptions& options) {
    return api.compile(api.load_workload({parse_yaml("layers: [" + layer + "]", "net")}), config)
        .run(options);
  };
  const std::vector<std::pair<std::string, std::string>> messages{
      {refusal([&] {
         api.load_workload({"article", {"bach=1"}});
       }),
       "`parameters`"},
      {refusal([&] { api.load_workload({.source = "article", .inputs = {"x"}}); }), "`inputs`"},
      {refusal([&] { api.load_workload({.source = "article", .layers = {"x"}}); }), "`layers`"},
      {refusal([&] {
         api.load_config({"tiny", {"engines=0"}});
       }),
       "`settings`"},
      {refusal([&] { run_layer("{op: gelu, input: {shape: [999999, 999999]}}", {}); }),
       "`timing_only`"},
      {run_layer("{op: linear, features: 4096, input: {shape: [40000, 1024]}}",
                 {.mode = RunOptions::Mode::timing_only, .most_effort = 1000})
           .notes.at(0),
       "`exact`"}};
  for (const auto& [message, field] : messages) {
    EXPECT_TRUE(contains(message, field));
    EXPECT_FALSE(contains(message, "--"));
  }
}

TEST(Api, SessionsShareNothing) {
  const Folder folder;
  std::filesystem::create_directories(folder.path("configs"));
  std::filesystem::create_directories(folder.path("workloads"));
  const std::string file = folder.write("workloads/article.yaml", to_yaml(two_layers()));
  Session own({.data_folder = folder.path()});
  Session usual;
  EXPECT_EQ(own.load_workload({"article"})->layers.back().name, "twice");
  EXPECT_NE(usual.load_workload({"article"})->layers.back().name, "twice");
  EXPECT_TRUE(own.reader().files.was_read(file));
  EXPECT_FALSE(usual.reader().files.was_read(file));
}

}  // namespace
}  // namespace packsim
