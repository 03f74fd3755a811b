"""`from_pretrained`: the smallest trained model, and a made-up one of each family."""

import json
import os
import re
from pathlib import Path

import numpy as np
import packsim
import pytest
import tokenizers
import torch
import transformers

WORDS = ["[UNK]", *(f"w{i}" for i in range(1, 60))]
RANDOM = np.random.default_rng(0)
CALIBRATION = RANDOM.integers(1, 60, (12, 40)).tolist()
BATCH = [RANDOM.integers(1, 60, length).tolist() for length in (23, 1, 9)]
SIZES = {"vocab_size": 60, "num_hidden_layers": 2, "hidden_size": 64, "num_attention_heads": 4}
WIDTHS = {"intermediate_size": 96, "max_position_embeddings": 48}
NO_END = {"bos_token_id": None, "eos_token_id": None}
LLAMA3_ANGLES = {
    "rope_type": "llama3",
    "rope_theta": 100.0,
    "factor": 8.0,
    "low_freq_factor": 1.0,
    "high_freq_factor": 4.0,
    "original_max_position_embeddings": 16,
}
OPTIONS = {
    "LlamaForCausalLM": WIDTHS
    | NO_END
    | {"num_key_value_heads": 2, "attention_bias": True, "rope_parameters": LLAMA3_ANGLES},
    "GPT2LMHeadModel": NO_END | {"n_positions": 48},
    "BertModel": WIDTHS,
    "BertForSequenceClassification": WIDTHS | {"num_labels": 9},
    "BertForTokenClassification": WIDTHS | {"num_labels": 9},
    "DistilBertForSequenceClassification": {"hidden_dim": 96, "num_labels": 9},
}


def made_up(architecture="LlamaForCausalLM"):
    """Saves it in the folder `model`. No norm or bias is left at its neutral start."""
    torch.manual_seed(0)
    kind = getattr(transformers, architecture)
    model = kind(kind.config_class(**SIZES, **OPTIONS[architecture])).eval().requires_grad_(False)
    for tensor in model.parameters():
        tensor += 0.1 * torch.randn_like(tensor)
    model.save_pretrained("model")
    words = tokenizers.Tokenizer(
        tokenizers.models.WordLevel({word: i for i, word in enumerate(WORDS)}, WORDS[0])
    )
    words.pre_tokenizer = tokenizers.pre_tokenizers.Whitespace()
    transformers.PreTrainedTokenizerFast(tokenizer_object=words).save_pretrained("model")
    return model


def change_config(**options):
    path = Path("model/config.json")
    path.write_text(json.dumps(json.loads(path.read_text()) | options))


def error_of(outputs, model):
    exact = np.concatenate([model(torch.tensor([tokens]))[0].numpy().ravel() for tokens in BATCH])
    ours = np.concatenate([rows.ravel() for rows in outputs])
    return np.linalg.norm(ours - exact) / np.linalg.norm(exact)


@pytest.fixture
def llama():
    made_up()
    return packsim.from_pretrained("model", CALIBRATION)


def test_minilm_gives_each_text_of_a_ragged_batch_its_float_embedding():
    name = "sentence-transformers/all-MiniLM-L6-v2"
    texts = re.split(r"(?<=[.?])\s+", Path(__file__).with_name("unseen.txt").read_text().strip())
    model, in_float = packsim.from_pretrained(name), transformers.AutoModel.from_pretrained(name)
    result = model.run(texts)
    assert (result.check, result.values) == ("passed", "given") and result.total["tokens"] > 1000
    for text, states in zip(texts, result.outputs, strict=True):
        exact = in_float(**model.tokenizer(text, return_tensors="pt"))[0][0].detach().mean(0)
        assert torch.cosine_similarity(torch.tensor(states.mean(0)), exact, 0) > 0.995


@pytest.mark.parametrize("architecture", OPTIONS)
def test_each_family_is_close_to_float(architecture):
    model = made_up(architecture)
    result = packsim.from_pretrained("model", CALIBRATION).run(BATCH, "tiny")
    assert (result.check, result.values) == ("passed", "given")
    assert error_of(result.outputs, model) < 0.03


def test_int4_is_further_off_reads_less_and_says_that_it_is_lossy(llama):
    with pytest.warns(packsim.PacksimWarning, match="int4 weights are lossy"):
        lossy = packsim.from_pretrained("model", CALIBRATION, weight_type="int4").run(BATCH)
    model, usual = made_up(), llama.run(BATCH)
    assert error_of(usual.outputs, model) < error_of(lossy.outputs, model) < 0.3
    assert lossy.total["dram"]["read_bytes"] < usual.total["dram"]["read_bytes"]


@pytest.mark.parametrize("architecture", ["LlamaForCausalLM", "GPT2LMHeadModel"])
def test_generating_gives_the_logits_of_a_prefill_bit_for_bit(architecture):
    made_up(architecture)
    model = packsim.from_pretrained("model", CALIBRATION)
    pieces = ["", "", ""]

    def on_text(index, piece):
        pieces[index] += piece

    generation = model.generate(BATCH, 6, "tiny", on_text=on_text)
    assert generation.check == "passed" and pieces == generation.texts
    for prompt, new, logits in zip(BATCH, generation.tokens, generation.logits, strict=True):
        [prefill] = model.run([prompt + new[:-1]], "pack9216").outputs
        assert np.array_equal(prefill[-6:], logits)
        assert new == prefill[-6:].argmax(1).tolist()
    total = generation.total
    assert (total["prompt_tokens"], total["tokens"], len(generation.steps)) == (33, 18, 6)
    assert total["cache_bytes"] == (33 + 15) * 2 * 2 * (64 if "GPT2" in architecture else 32)
    assert generation.steps[0].keys() == model.run(BATCH, "tiny").total.keys()


def test_a_sequence_ends_at_its_end_of_text_token_while_the_others_go_on(llama):
    free = llama.generate(BATCH, 5).tokens
    end = free[0][1]
    Path("model/generation_config.json").write_text(json.dumps({"eos_token_id": end}))
    ended = packsim.from_pretrained("model", CALIBRATION).generate(BATCH, 5).tokens
    assert ended == [tokens[: [*tokens, end].index(end) + 1] for tokens in free]
    assert max(map(len, ended)) > len(ended[0])


def test_a_saved_model_runs_without_python_and_replaces_only_another(llama, command):
    llama.save("saved")
    llama.save("saved", BATCH)
    ended = command("run", "saved", "--save-outputs", "out", "--json", "report.json")
    assert ended.returncode == 0, ended.stderr
    result = llama.run(BATCH)
    assert np.array_equal(np.load("out/outputs.npy"), np.concatenate(result.outputs))
    assert json.loads(Path("report.json").read_text())["total"] == result.total
    Path("saved/workload.yaml").write_text("layers: []")
    with pytest.raises(packsim.InputError, match="is in the way"):
        llama.save("saved")


def test_the_command_prints_the_text_and_its_cost(llama, command):
    Path("calibration.txt").write_text(" ".join(WORDS[1:] * 3))
    options = ["-n", "4", "--calibration", "calibration.txt", "--json", "report.json"]
    ended = command("generate", "model", "w3 w4", *options)
    assert (ended.returncode, ended.stderr) == (0, "")
    report = json.loads(Path("report.json").read_text())
    assert len(report["tokens"]) == 4 and ended.stdout.startswith(report["text"] + "\n")
    assert f"{report['total']['cycles']:,} cycles" in ended.stdout and " mJ" in ended.stdout
    assert command("generate", "no such folder", "w3").returncode == 2


def test_the_commands_json_goes_to_standard_output_and_replaces_no_input(llama, command):
    ended = command("generate", "model", "w3", "-n", "2", "--json", "-")
    assert len(json.loads(ended.stdout)["tokens"]) == 2
    ended = command("generate", "model", "w3", "--json", "model/config.json")
    assert ended.returncode == 2 and "is an input" in ended.stderr


def test_a_tiny_calibration_warns():
    made_up()
    with pytest.warns(packsim.PacksimWarning, match="only 2 tokens"):
        packsim.from_pretrained("model", "w1 w2")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda model: model.generate(BATCH, 27), "23 tokens, and 26 more are to be cached"),
        (lambda model: model.run([[1] * 49]), "the context of model holds 48"),
        (lambda model: model.run(["w1", ""]), "text 2 is empty"),
        (lambda model: model.run([[60]]), "tokens from 0 to 59"),
        (lambda model: model.run(model.tokenizer(["w1"])), "not a BatchEncoding"),
        (lambda model: model.generate("w1", chat=True), "chat template"),
    ],
)
def test_a_text_that_cannot_run_is_refused(llama, call, message):
    with pytest.raises(packsim.InputError, match=message):
        call(llama)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda: os.truncate("model/model.safetensors", 100000), "truncated or damaged"),
        (lambda: os.rename("model/model.safetensors", "model/pytorch_model.bin"), "no pickled"),
        (lambda: os.truncate("model/config.json", 50), r"config\.json:\d+:\d+: "),
        (lambda: change_config(num_hidden_layers=3), "lacks 13 tensors"),
        (lambda: change_config(model_type="mamba"), "no family 'mamba'"),
        (lambda: change_config(hidden_act="tanh"), "no llama with hidden_act = 'tanh'"),
        (lambda: change_config(rope_scaling={"type": "yarn"}, rope_parameters=None), "'yarn'"),
        (lambda: change_config(auto_map={"AutoModel": "own.Model"}), "with auto_map"),
        (lambda: change_config(intermediate_size=2**34), "GiB of memory, and this host has"),
    ],
)
def test_a_model_that_cannot_run_is_refused_by_its_cause(damage, message):
    made_up()
    damage()
    with pytest.raises(packsim.InputError, match=message):
        packsim.from_pretrained("model")


def test_no_code_of_a_models_folder_runs():
    made_up()
    Path("model/own.py").write_text("open('ran', 'w')")
    path = Path("model/tokenizer_config.json")
    own = {"auto_map": {"AutoTokenizer": ["own.Words", "own.Words"]}}
    path.write_text(json.dumps(json.loads(path.read_text()) | own))
    assert packsim.from_pretrained("model", CALIBRATION).run("w1 w2").total["tokens"] == 2
    assert not Path("ran").exists()
