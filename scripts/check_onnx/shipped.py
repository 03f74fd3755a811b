"""Exports of the shipped workloads, and a published encoder, must have exactly their MACs."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import torch
import torchvision
from claims import Claim, Packsim, Verdict
from huggingface_hub import hf_hub_download
from making import Example, export


def matches(path: Path, macs: int | Sequence[str], *options: str) -> Claim:
    """`macs` is a number, or the arguments with which `packsim count` gives it."""

    def test(packsim: Packsim) -> Verdict:
        right = macs if isinstance(macs, int) else packsim.report("count", *macs)["total"]["macs"]
        run = packsim.report("run", path, *options)
        evidence = f"{run['total']['macs']:,} MACs of {right:,}, check {run['check']}"
        return run["total"]["macs"] == right and run["check"] == "passed", evidence

    return Claim(" ".join([path.name, *options]), test)


def classifier(name: str) -> Example:
    return torchvision.models.get_model(name), (torch.zeros(1, 3, 224, 224),)


def encoder(batch_first: bool) -> Example:
    layer = torch.nn.TransformerEncoderLayer(512, 8, 2048, batch_first=batch_first)
    return torch.nn.Sequential(layer), (torch.zeros((3, 20, 512) if batch_first else (20, 3, 512)),)


def exports(work: Path) -> Iterator[Claim]:
    for name in ["resnet18", "resnet50", "mobilenet_v2"]:
        for opset in [10, 21]:
            path = export(partial(classifier, name), work / f"{name}_{opset}.onnx", opset)
            yield matches(path, [name])
    for opset in [14, 17, 21]:
        path = export(partial(encoder, opset != 14), work / f"encoder_{opset}.onnx", opset)
        dense, ragged = "--param=lengths=[20,20,20]", "--param=lengths=[5,41,17]"
        yield matches(path, ["encoder", dense, "--param=batch=3"])
        yield matches(path, ["encoder", ragged, "--param=batch=3"], ragged)


def minilm() -> Path:
    return Path(hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx"))


def published(_work: Path) -> Iterator[Claim]:
    lengths = [7, 30, 1, 19]
    each = 12 * 384 * 384 * sum(lengths) + 2 * 384 * sum(n * n for n in lengths)
    yield matches(minilm(), 6 * each, f"--param=lengths={lengths}")
