// The decoder: its caches, and the figures of docs/language_models.md.
#include <nlohmann/json.hpp>
#include <regex>
#include <sstream>

#include "sim/api/decoding.h"
#include "sim/document/compose.h"
#include "tests/support/folder.h"
#include "tests/support/runs.h"

namespace packsim {
namespace {

constexpr Index kVocabulary = 50;
using Logits = std::vector<int>;  // of a sequence, token after token

std::string small_decoder(const std::string& keys) {
  return fmt::format(
      "{{name: y, op: decoder, vocabulary: {}, context: 100, hidden: 48, heads: 6, "
      "ffn: 72, repeat: 2, {}}}",
      kVocabulary, keys);
}

Shape some_tokens(Index count, Index stride) {
  Shape tokens(count);
  for (Index i = 0; i < count; ++i) tokens[i] = (i * i + i * stride) % kVocabulary;
  return tokens;
}

// In each step, each sequence gets up to so many more of its tokens.
std::vector<Logits> decoded(const std::string& keys, const std::vector<Shape>& sequences,
                            const Shape& at_a_time, const Config& config) {
  const std::string yaml = "layers: [" + small_decoder("lengths: [1], logits: all, " + keys) + "]";
  Decoding decoding(session(), {.source = parse_yaml(yaml, "test.yaml")},
                    Shape(sequences.size(), 80));
  std::vector<Logits> logits(sequences.size());
  for (Index step = 0;; ++step) {
    std::vector<Shape> fresh;
    for (std::size_t s = 0; s < sequences.size(); ++s) {
      const auto place = [&](Index steps) {
        return sequences[s].begin() + std::min(steps * at_a_time[s], std::ssize(sequences[s]));
      };
      fresh.emplace_back(place(step), place(step + 1));
    }
    if (std::ranges::all_of(fresh, &Shape::empty)) return logits;
    const Result result = decoding.run(decoding.next(fresh), config, {.keep_outputs = true});
    EXPECT_STREQ(result.verdict(), "passed");
    const std::vector<int> rows = elements(result.outputs.at("y"));
    auto row = rows.begin();
    for (std::size_t s = 0; s < sequences.size(); ++s) {
      const Index count = std::ssize(fresh[s]) * kVocabulary;
      logits[s].insert(logits[s].end(), row, row + count);
      row += count;
    }
  }
}

class Decoders : public testing::TestWithParam<const char*> {};

TEST_P(Decoders, GiveThePrefillsLogitsTokenByTokenInAnyBatchOnAnyHardware) {
  const Shape tokens = some_tokens(37, 3);
  const Logits prefill = decoded(GetParam(), {tokens}, {37}, pack2304())[0];
  ASSERT_EQ(std::ssize(prefill), 37 * kVocabulary);
  Shape other_start = tokens;
  ++other_start[0];
  ASSERT_NE(decoded(GetParam(), {other_start}, {37}, pack2304())[0].back(), prefill.back());

  EXPECT_EQ(decoded(GetParam(), {tokens}, {1}, pack2304())[0], prefill);
  const std::vector<Shape> batch{some_tokens(80, 5), tokens, some_tokens(3, 7)};
  for (const Config& config :
       {tiny(), load_config("pack9216"), load_config("pack576w"), pack2304({"fuse_layers=false"})})
    EXPECT_EQ(decoded(GetParam(), batch, {33, 4, 1}, config)[1], prefill) << config.name;
  for (const char* keys :
       {"batching: padded", "techniques: {fused_tokens: false, split_tails: false}"})
    EXPECT_EQ(decoded(fmt::format("{}, {}", GetParam(), keys), batch, {33, 4, 1}, pack2304())[1],
              prefill)
        << keys;
}

INSTANTIATE_TEST_SUITE_P(
    Of, Decoders,
    testing::Values(
        "kv_heads: 2", "kv_heads: 1, head_size: 16, weight_type: int4",
        "norm: layer, positions: learned, gated: false, activation: gelu_tanh, bias: true"));

TEST(Decoder, ACachePastItsLimitIsRefused) {
  const auto refused = [](const char* keys) {
    return refusal([&] { layers(small_decoder(keys)); });
  };
  EXPECT_TRUE(
      contains(refused("lengths: [1, 2], past: [5, 99]"),
               "sequence 2 has 99 cached and 2 new tokens, but the model's context holds 100"));
  EXPECT_TRUE(
      contains(refused("lengths: [2], past: [5], capacity: [6]"), "its cache has room for 6"));
  EXPECT_TRUE(
      contains(refusal([] { load_workload("llama3_1b", {"past=32768"}); }), "but a cache holds"));
}

TEST(Decoder, AGivenCacheMustHaveTheRowsOfEverySequence) {
  const Folder folder;
  const auto with_rows = [&](Index rows) {
    return layers(small_decoder(
        fmt::format(R"(lengths: [1, 1], past: [2, 3], cache: {{keys: {{file: "{}"}}}})",
                    folder.save("k.npy", {rows, 48}, {5}))));
  };
  EXPECT_NE(checked(with_rows(7), tiny()).outputs,
            checked(layers(small_decoder("lengths: [1, 1], past: [2, 3]")), tiny()).outputs);
  EXPECT_TRUE(contains(refusal([&] { with_rows(5); }), "'keys' must be int8 [7,48]"));
}

TEST(Decoder, ARunTooLargeForTheHostIsRefusedBeforeItStarts) {
  const Folder folder;
  const Exit exit =
      folder.packsim({"run", "llama3_8b", "--param", "batch=2048", "--param", "past=8000"});
  EXPECT_EQ(exit.status, 2);
  EXPECT_TRUE(contains(exit.err, "--timing-only"));
}

TEST(Decoder, AStepOfOneSequenceTakesLittleMoreThanItsBytesAtDramsPeakRate) {
  const Config config = pack2304();
  for (const auto& [name, weights] :
       {std::pair("smollm2_135m", 134e6), std::pair("llama3_1b", 1235e6)}) {
    const Figures total = timed(load_workload(name), config).total;
    EXPECT_NEAR(to_real(total.compulsory_bytes) / weights, 1, 0.03) << name;
    EXPECT_LE(to_real(total.cycles), 1.22 * to_real(total.dram_bound(config))) << name;
  }
}

TEST(Decoder, ABatchSharesOneReadOfTheWeights) {
  const auto reads = [](const char* batch) {
    return timed(load_workload("smollm2_135m", {batch, "past=0"}), pack2304())
        .total.dram.read_bytes;
  };
  EXPECT_LT(to_real(reads("batch=8")), 1.1 * to_real(reads("batch=1")));
}

TEST(Decoder, AttentionReadsEachCachedByteOnceForAllHeadsOfItsGroup) {
  const Shape past{700, 35, 260, 0, 411};
  const auto reads = [&](const char* batching) {
    const Result result =
        timed(layers(fmt::format(
                  "{{op: decoder, lengths: [1,1,1,1,1], past: {}, vocabulary: 9, hidden: 576, "
                  "heads: 9, kv_heads: 3, ffn: 64, batching: {}}}",
                  to_text(past), batching)),
              pack2304());
    const Bytes cache = result.decoding.value().cache_bytes;
    EXPECT_EQ(cache, (700 + 35 + 260 + 411 + 5) * 2 * 3 * 64);
    const std::vector<Entry>& steps = result.layers[0].steps;
    return to_real(std::ranges::find(steps, "attention", &Entry::name)->figures.dram.read_bytes) /
           to_real(cache);
  };
  EXPECT_NEAR(reads("ragged"), 1.025, 0.025);
  EXPECT_GT(reads("padded"), 2.4);
}

TEST(Decoder, TheTableHasARowForEachPartOfAllCopies) {
  std::ostringstream text;
  session().report(text, ReportFormat::table, timed(layers(small_decoder("lengths: [1]")), tiny()));
  EXPECT_TRUE(std::regex_search(text.str(), std::regex(R"(\n  \*/q +linear +1x48 +4,608 )")))
      << text.str();
  EXPECT_FALSE(contains(text.str(), "1/q"));
}

TEST(Decoder, OnlyAPrefillHasATimeToTheFirstToken) {
  const auto total = [](const char* keys) {
    std::ostringstream text;
    session().report(text, ReportFormat::json, timed(layers(small_decoder(keys)), tiny()));
    return nlohmann::json::parse(text.str()).at("total");
  };
  const nlohmann::json mixed = total("lengths: [7, 1], past: [0, 30]");
  EXPECT_EQ(mixed.at("time_to_first_token_seconds"), mixed.at("seconds"));
  EXPECT_EQ(mixed.at("cache_bytes"), 38 * 2 * 2 * 48);
  EXPECT_DOUBLE_EQ(mixed.at("energy_per_token_pj"), mixed.at("energy_pj").get<double>() / 8);
  EXPECT_FALSE(total("lengths: [1], past: [30]").contains("time_to_first_token_seconds"));
}

}  // namespace
}  // namespace packsim
