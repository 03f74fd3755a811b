"""Transformers as ONNX Runtime's tools leave them: fused, quantised dynamically, or in part."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import onnx
import torch
from claims import Claim, Packsim, Verdict, cosine, has_macs
from making import Example, Feed, cached, counted_macs, export, quantise, run_onnx
from onnxruntime import quantization
from onnxruntime.transformers import optimizer
from parts import Net, tokens
from sequence_nets import MASKED_MACS, TOKENS, WIDTH, transformer
from shipped import minilm


def masked_model(kind: str) -> Example:
    def forward(m: Net, ids: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
        return m.body(ids, attention_mask=mask).last_hidden_state

    settings = {"bert": {}, "gpt2": {"use_cache": False}}[kind]
    body = transformer(kind, **settings)
    if kind == "bert":
        body.pooler = None
    # The exporter merges equal constants and drops zero biases, which would hide the patterns.
    for parameter in body.parameters():
        torch.nn.init.normal_(parameter, std=0.1)
    return Net(forward, body=body), (tokens(TOKENS), torch.ones(1, TOKENS, dtype=torch.int64))


def write_fused(floats: Path, kind: str, file: Path) -> None:
    model = optimizer.optimize_model(str(floats), kind, num_heads=4, hidden_size=WIDTH, opt_level=0)
    model.save_model_to_file(str(file))


def write_dynamic(floats: Path, file: Path) -> None:
    options = {"DefaultTensorType": onnx.TensorProto.FLOAT}
    quantization.quantize_dynamic(floats, file, extra_options=options)


def containing(path: Path, *operators: str) -> Path:
    """The tools leave what they do not recognise as it is, and such a model would test nothing."""
    if missing := set(operators) - {node.op_type for node in onnx.load(path).graph.node}:
        raise RuntimeError(f"ONNX Runtime put no {', '.join(sorted(missing))} into {path}")
    return path


def sentence(seed: int) -> Feed:
    words = np.random.default_rng(seed).integers(2000, 12000, 22)
    ids = np.array([[101, *words, 102]], np.int64)
    return {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": 0 * ids}


def says_approximate(path: Path) -> Claim:
    def test(packsim: Packsim) -> Verdict:
        run, ours = packsim.outputs(path, sentence(0))
        ((name, theirs),) = run_onnx(path, [sentence(0)])[0].items()
        if name not in ours or ours[name].shape != theirs.shape:
            return False, f"{name} is absent, or has the wrong shape"
        guessed = run.get("guessed_scales", [])
        evidence = (
            f"values {run.get('values')}, {len(guessed)} guessed scales, check {run['check']}, "
            f"cosine {cosine(ours[name], theirs):.4f}"
        )
        admitted = run.get("values") == "approximate" and bool(guessed)
        return admitted and run["check"] == "passed", evidence

    return Claim(path.name, test)


def claims(work: Path) -> Iterator[Claim]:
    for kind, masked, fusions in [
        ("bert", 0, ["Attention", "BiasGelu"]),
        ("gpt2", MASKED_MACS, ["FastGelu"]),
    ]:
        build = partial(masked_model, kind)
        macs = counted_macs(build, work / f"{kind}.macs")
        floats = export(build, work / f"{kind}.onnx", 17, ["input_ids", "attention_mask"])
        fused = cached(work / f"{kind}_fused.onnx", partial(write_fused, floats, kind))
        yield has_macs(containing(fused, "SkipLayerNormalization", *fusions), macs, masked)
        for source in [floats, fused]:
            path = cached(work / f"{source.stem}_dynamic.onnx", partial(write_dynamic, source))
            yield has_macs(containing(path, "DynamicQuantizeLinear"), macs, masked)
    path = work / "minilm_matmul_qdq.onnx"
    if not path.exists():
        feeds = map(sentence, range(100, 108))
        quantise(minilm(), path, feeds, operators=["MatMul"], per_channel=False)
    yield says_approximate(path)
