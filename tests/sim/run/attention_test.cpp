// Attention with `kv_heads` and `key_lengths`: grouped, cross and cached.
#include "models/workload/count.h"
#include "tests/support/folder.h"
#include "tests/support/runs.h"

namespace packsim {
namespace {

Workload attention_of(const std::string& keys) {
  return layers("{name: y, op: attention, " + keys + "}");
}

class SharedKeys : public testing::Test {
 protected:
  static constexpr Index kHeadSize = 8;

  // The YAML of these tokens of q, k or v (0, 1 or 2), with each head there `copies` times.
  std::string tensor(Index input, Range tokens, Index heads, Index copies = 1) {
    std::vector<int> values;
    for (Index token = tokens.first; token < tokens.end(); ++token) {
      for (Index column = 0; column < heads * copies * kHeadSize; ++column) {
        const Index i = input * 5000 + token * 97 + column / kHeadSize / copies * kHeadSize +
                        column % kHeadSize;
        values.push_back(static_cast<int>(i * i % 251) - 125);
      }
    }
    const Shape shape{tokens.count, heads * copies * kHeadSize};
    return fmt::format(R"({{file: "{}", scale: 0.02}})",
                       folder_.save(fmt::format("{}.npy", files_++), shape, values));
  }
  static std::vector<int> result(const std::string& keys, const std::string& q,
                                 const std::string& k, const std::string& v, const Config& config) {
    const Workload workload = attention_of(fmt::format("{}, input: [{}, {}, {}]", keys, q, k, v));
    return elements(checked(workload, config).outputs.at("y"));
  }

 private:
  Folder folder_;
  int files_ = 0;
};

TEST_F(SharedKeys, GroupedHeadsEqualPlainOnesOnRepeatedKeysAndValues) {
  const Range all{0, 47};
  for (const Config& config : {tiny(), pack2304()}) {
    for (const char* mask : {"none", "causal"}) {
      const std::string keys = fmt::format("lengths: [40,0,1,6], heads: 6, mask: {}", mask);
      const std::string q = tensor(0, all, 6);
      EXPECT_EQ(result(keys + ", kv_heads: 2", q, tensor(1, all, 2), tensor(2, all, 2), config),
                result(keys, q, tensor(1, all, 2, 3), tensor(2, all, 2, 3), config));
    }
  }
}

TEST_F(SharedKeys, CachedQueriesEqualTheLastRowsOfACausalPrefill) {
  const std::string keys = "heads: 4, kv_heads: 2, mask: causal, ";
  const std::string k = tensor(1, {0, 50}, 2);
  const std::string v = tensor(2, {0, 50}, 2);
  for (const Config& config : {tiny(), pack2304()}) {
    const std::vector<int> prefill =
        result(keys + "lengths: [50]", tensor(0, {0, 50}, 4), k, v, config);
    for (const Index fresh : {1, 3, 30}) {
      EXPECT_EQ(result(keys + fmt::format("lengths: [{}], key_lengths: [50]", fresh),
                       tensor(0, {50 - fresh, fresh}, 4), k, v, config),
                std::vector(prefill.end() - fresh * 4 * kHeadSize, prefill.end()));
    }
  }
}

TEST(KeyLengths, NeitherPaddingNorAnyTechniqueNorTheHardwareChangesAValue) {
  for (const char* shape :
       {"key_lengths: [70,4,1,9,0,66], mask: causal", "key_lengths: [5,4,70,1,0,3]"}) {
    const std::string keys =
        fmt::format("lengths: [17,0,1,3,0,2], heads: 6, kv_heads: 2, hidden: 30, {}", shape);
    const auto output = [&](const std::string& more, const Config& config) {
      return checked(attention_of(keys + more), config).outputs.at("y");
    };
    const Tensor plain = output("", pack2304());
    for (const char* name : {"tiny", "matrix48", "pack9216"}) {
      SCOPED_TRACE(name);
      const Config config = load_config(name);
      EXPECT_TRUE(output(", batching: padded", config) == plain);
      for (const TechniqueKey& technique : kTechniqueKeys) {
        EXPECT_TRUE(output(fmt::format(", techniques: {{{}: false}}", technique.key), config) ==
                    plain)
            << technique.key;
      }
    }
  }
}

TEST(KeyLengths, MacsCountThePairsThatAttend) {
  const auto macs = [](const std::string& mask) {
    const Workload workload = attention_of(
        "lengths: [3,0,1], key_lengths: [5,2,7], heads: 4, kv_heads: 1, hidden: 8, mask: " + mask);
    const Count size = count(workload, workload.layers[0]);
    return std::array{size.macs, size.padded_macs};
  };
  using Two = std::array<Macs, 2>;
  EXPECT_EQ(macs("none"), (Two{16 * (15 + 7), 16 * 3 * 21}));
  EXPECT_EQ(macs("causal"), (Two{16 * (3 + 4 + 5 + 7), 16 * 3 * (5 + 6 + 7)}));
}

TEST(KeyLengths, WhatCannotAttendIsRefusedByName) {
  for (const auto& [keys, cause] :
       {std::pair{"key_lengths: [3]", "there are 2 lengths, but 1 key_lengths"},
        {"key_lengths: [3,0]", "sequence 2 has queries, but no key"},
        {"key_lengths: [2,2], mask: causal", "sequence 1 has 3 queries, but only 2 keys"},
        {"kv_heads: 3", "4 heads cannot share 3 kv_heads"},
        {"kv_heads: 8", "4 heads cannot share 8 kv_heads"},
        {"kv_heads: 2, input: [x, x, x]", "k and v must have 4 columns"},
        {"key_lengths: [3,3], input: [x, x, x]", "the key_lengths add up to 6 tokens"}}) {
    const std::string yaml = fmt::format(
        "{{name: x, op: gelu, input: {{shape: [5,8]}}}}, "
        "{{op: attention, lengths: [3,2], heads: 4, hidden: 8, {}}}",
        keys);
    EXPECT_TRUE(contains(refusal([&] { layers(yaml); }), cause));
  }
  for (const std::string key : {"kv_heads: 1", "key_lengths: [3]"}) {
    const std::string yaml =
        "{op: encoder, lengths: [3], heads: 2, hidden: 8, ffn: 8, " + key + "}";
    EXPECT_TRUE(contains(refusal([&] { layers(yaml); }), "unknown key"));
  }
}

TEST(KeyLengths, ASnapshotHasThemAsAList) {
  const Folder folder;
  folder.write("keys.txt", "9\n4\n");
  folder.write("w.yaml",
               "layers: [{name: y, op: attention, lengths: [2,1], key_lengths: {file: keys.txt}, "
               "heads: 2, kv_heads: 1, hidden: 8, batching: padded}]");
  const Exit original = folder.packsim({"run", "w.yaml", "--save-tensors", "out", "--csv", "-"});
  EXPECT_EQ(original.status, 0);
  std::filesystem::remove(folder.path("keys.txt"));
  EXPECT_EQ(folder.packsim({"run", "out/workload.yaml", "--csv", "-"}).out, original.out);
}

TEST(Decode, KeysAndValuesCrossDramOnceAndSetThePace) {
  for (const char* name : {"pack2304", "pack9216", "matrix48"}) {
    SCOPED_TRACE(name);
    const Config config = load_config(name, {"dram={model: fixed, bytes_per_cycle: 32}"});
    const Result result = checked(attention_of("lengths: [1], key_lengths: [256], heads: 32, "
                                               "kv_heads: 8, hidden: 2048, mask: causal"),
                                  config);
    const Figures& step = result.layers[0].steps.back().figures;
    EXPECT_EQ(tensor_reads(step), 2048 + 2 * 256 * 512);
    EXPECT_LT(step.cycles, tensor_reads(step) / 32 * 3 / 2);
  }
}

TEST(Prefill, SharersUseTheKeysAndValuesThatAreOnChip) {
  const auto step = [](Index kv_heads) {
    const std::string keys =
        fmt::format("lengths: [300], heads: 8, kv_heads: {}, hidden: 512, mask: causal", kv_heads);
    return timed(attention_of(keys), pack2304({"dram.model=fixed"})).layers[0].steps.back().figures;
  };
  const Figures grouped = step(2);
  EXPECT_EQ(tensor_reads(grouped), 300 * (512 + 2 * 128));
  EXPECT_LE(grouped.cycles, step(8).cycles);
}

}  // namespace
}  // namespace packsim
