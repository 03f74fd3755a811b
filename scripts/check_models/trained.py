"""`from_pretrained`, with its default calibration, on a text that this has not seen."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Literal

import huggingface_hub
import numpy as np
import packsim
import torch
import transformers
from figure import Figure, Figures, must_hold
from packsim._arrays import NumpyArray

SMOLLM2 = "HuggingFaceTB/SmolLM2-135M-Instruct"
GPT2 = "openai-community/gpt2"
MINILM = "sentence-transformers/all-MiniLM-L6-v2"
SST2 = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
TEXT = (Path(__file__).parents[2] / "tests/python/unseen.txt").read_text(encoding="utf-8")
SENTENCES = re.split(r"(?<=[.?])\s+", TEXT.strip())


def in_float(kind: type[transformers.AutoModel], name: str) -> Callable[[list[int]], torch.Tensor]:
    model = kind.from_pretrained(name, dtype=torch.float32).requires_grad_(False)
    return lambda tokens: model(torch.tensor([tokens]))[0][0]


def cosine(a: NumpyArray, b: NumpyArray) -> float:
    return float(np.vdot(a, b) / np.linalg.norm(a) / np.linalg.norm(b))


def language_model(name: str, weight_type: Literal["int8", "int4"]) -> Figures:
    model = packsim.from_pretrained(name, weight_type=weight_type)
    tokens = model.tokenizer(TEXT)["input_ids"][:1024]
    result = model.run([tokens])
    ours = torch.tensor(result.outputs[0]).log_softmax(1)
    exact = in_float(transformers.AutoModelForCausalLM, name)(tokens).log_softmax(1)
    following = (range(len(tokens) - 1), tokens[1:])
    perplexity = float((exact[following] - ours[following]).mean().exp())
    divergence = float((exact.exp() * (exact - ours)).sum(1).mean())
    agreement = float((exact.argmax(1) == ours.argmax(1)).float().mean())
    label, lossy = f"{name}, {weight_type}", weight_type == "int4"
    yield Figure(f"{label}: tokens", len(tokens), least=1000)
    yield Figure(f"{label}: perplexity / float's", perplexity, most=1.25 if lossy else 1.03)
    yield Figure(f"{label}: KL divergence", divergence, most=np.inf if lossy else 0.03)
    yield Figure(f"{label}: top-1 agreement", agreement, least=-np.inf if lossy else 0.9)
    if lossy:
        yield must_hold(f"{label}: called lossy", "lossy" in str(result))


def language_models() -> Figures:
    yield from language_model(SMOLLM2, "int8")
    yield from language_model(GPT2, "int8")
    yield from language_model(SMOLLM2, "int4")


def sentence_pairs(
    kind: type[transformers.AutoModel], name: str
) -> list[tuple[NumpyArray, NumpyArray]]:
    """Each sentence's output in one ragged batch, and in float."""
    model, exact = packsim.from_pretrained(name), in_float(kind, name)
    batch = model.tokenizer(SENTENCES)["input_ids"]
    return [*zip(model.run(batch).outputs, (exact(t).numpy() for t in batch), strict=True)]


def encoders() -> Figures:
    pairs = sentence_pairs(transformers.AutoModel, MINILM)
    yield Figure(
        f"MiniLM: tokens in {len(pairs)} sentences", sum(len(a) for a, _ in pairs), least=1000
    )
    worst = min(cosine(a.mean(0), b.mean(0)) for a, b in pairs)
    yield Figure("MiniLM: the least cosine of an embedding", worst, least=0.995)
    pairs = sentence_pairs(transformers.AutoModelForSequenceClassification, SST2)
    worst = max(float(abs(a - b).max()) for a, b in pairs)
    yield Figure("DistilBERT on SST-2: the largest error of a logit", worst, most=0.5)


def decoding() -> Figures:
    model = packsim.from_pretrained(SMOLLM2)
    prompts = model.tokenizer(SENTENCES[:3])["input_ids"]
    for config, batch in (
        ("pack2304", prompts[:1]),
        ("pack9216", prompts),
        ("matrix48", prompts[:2]),
    ):
        generation = model.generate(batch, 8, config)
        [prefill] = model.run([prompts[0] + generation.tokens[0][:-1]], mode="no_check").outputs
        differing = np.count_nonzero(prefill[len(prompts[0]) - 1 :] != generation.logits[0])
        yield Figure(
            f"logits unlike the prefill's, at batch {len(batch)} on {config}",
            int(differing),
            most=0,
        )
    question = ["generate", SMOLLM2, "What is the capital of France?", "--chat"]
    printed = subprocess.check_output([sys.executable, "-m", "packsim", *question], text=True)
    print(printed)
    yield must_hold(
        "the command gives answer, cycles and energy",
        all(word in printed for word in ("Paris", "cycles", "mJ")),
    )


def refusal(name: str, cause: str, call: Callable[[], object]) -> Figures:
    start, message = time.monotonic(), ""
    try:
        call()
    except packsim.InputError as error:
        message = str(error)
    yield must_hold(f"{name} is refused, after {time.monotonic() - start:.1f} s", cause in message)
    print(f"    {message}")


def refusals() -> Figures:
    yield from refusal(
        "a cache past its limit",
        "context holds 8192",
        lambda: packsim.run("smollm2_135m", params={"past": 8192}),
    )
    yield from refusal(
        "a run too large for the host",
        "memory",
        lambda: packsim.run("llama3_8b", params={"batch": 4096, "past": 8000}),
    )
    with tempfile.TemporaryDirectory() as folder:
        for file in ("config.json", "model.safetensors"):
            shutil.copyfile(huggingface_hub.hf_hub_download(MINILM, file), Path(folder, file))
        os.truncate(Path(folder, "model.safetensors"), 50_000_000)
        yield from refusal(
            "a truncated checkpoint", "truncated", lambda: packsim.from_pretrained(folder)
        )
