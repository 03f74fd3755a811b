// A Hugging Face config.json as a workload.
#include "tests/support/folder.h"
#include "tests/support/runs.h"

namespace packsim {
namespace {

Workload of_model_config(const std::string& json, const Settings& parameters = {}) {
  const Folder folder;
  return load_workload(folder.write("config.json", json), parameters);
}

Macs macs_of_a_run(const Workload& workload) { return checked(workload, pack2304()).total.macs; }

TEST(ModelConfig, OneWithSmolLm2sSizesIsTheShippedWorkload) {
  const Workload read = of_model_config(
      R"({"model_type": "llama", "vocab_size": 49152, "num_hidden_layers": 30, "hidden_size": 576,
          "num_attention_heads": 9, "num_key_value_heads": 3, "intermediate_size": 1536,
          "rope_scaling": null, "rope_theta": 100000, "rms_norm_eps": 1e-05})",
      {"batch=3"});
  EXPECT_EQ(timed(read, pack2304()).total,
            timed(load_workload("smollm2_135m", {"batch=3"}), pack2304()).total);
}

TEST(ModelConfig, EachFamilyRunsWithItsOwnMacs) {
  const Macs products = 4 * 32 * 32 + 2 * 32 * 128;  // of a token in a copy
  EXPECT_EQ(macs_of_a_run(of_model_config(
                R"({"model_type": "gpt2", "vocab_size": 99, "n_layer": 2, "n_embd": 32, "n_head": 4,
                    "n_positions": 64, "n_inner": null})",
                {"past=9"})),
            2 * (products + 2 * 10 * 32) + 99 * 32);
  for (
      const char* json :
      {R"({"model_type": "bert", "num_hidden_layers": 2, "hidden_size": 32, "num_attention_heads": 4, "intermediate_size": 128})",
       R"({"model_type": "distilbert", "n_layers": 2, "dim": 32, "n_heads": 4, "hidden_dim": 128})"})
    EXPECT_EQ(macs_of_a_run(of_model_config(json, {"lengths=5"})), 2 * 5 * (products + 2 * 5 * 32));
}

TEST(ModelConfig, ItsFolderIsShownAndRunsWithinAShortContextThoughALabelIsAnEmoji) {
  const Folder folder;
  folder.write("config.json", R"({"model_type": "gpt2", "vocab_size": 9, "n_layer": 1, "n_embd": 8,
      "n_head": 1, "n_positions": 16, "id2label": {"0": "\ud83d\ude0d"}})");
  const Exit shown = folder.packsim({"show", "."});
  EXPECT_TRUE(contains(shown.out, "from: 15")) << shown.err;
  EXPECT_EQ(folder.packsim({"run", folder.write("shown.yaml", shown.out)}).status, 0);
}

TEST(ModelConfig, ItIsNamedAfterItsFolderHoweverThePathIsWritten) {
  const Folder folder;
  std::filesystem::create_directories(folder.path("mini/inner"));
  folder.write("mini/config.json", R"({"model_type": "distilbert", "n_layers": 1, "dim": 8,
      "n_heads": 1, "hidden_dim": 8})");
  for (const char* path : {"mini", "mini/.", "mini/./config.json", "mini/inner/.."})
    EXPECT_EQ(load_workload(folder.path(path)).name, "mini") << path;
}

TEST(ModelConfig, AnotherFamilyOrOptionIsRefusedByNameAndLine) {
  const auto refused = [](const char* json) { return refusal([&] { of_model_config(json); }); };
  EXPECT_TRUE(contains(refused(R"({"model_type": "mamba"})"), "no family 'mamba'"));
  const std::string message = refused(
      "{\"model_type\": \"distilbert\", \"n_layers\": 1, \"dim\": 8, \"n_heads\": 1, "
      "\"hidden_dim\": 8,\n\"activation\": \"tanh\"}");
  EXPECT_TRUE(contains(message, "config.json:2:"));
  EXPECT_TRUE(contains(message, "no distilbert with activation = tanh"));
}

}  // namespace
}  // namespace packsim
