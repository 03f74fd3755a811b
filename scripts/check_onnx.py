#!/usr/bin/env python3
"""Holds packsim's ONNX reader against real exports, and against ONNX Runtime.

It needs torch, torchvision, timm, onnx, onnxscript and onnxruntime, and downloads two public
models from Hugging Face. Usage: check_onnx.py WORK_FOLDER [exports] [quantised] [published]
"""

import json
import subprocess
import sys
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
import timm
import torch
import torchvision
from huggingface_hub import hf_hub_download
from onnxruntime import quantization

PACKSIM = Path(__file__).resolve().parent / "run.sh"


def packsim(*arguments: str | Path) -> dict[str, Any]:
    command = [PACKSIM, *arguments, "--json", "-"]
    return dict(json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout))


def report(claim: str, holds: bool) -> bool:
    print(f"{'ok    ' if holds else 'FAILED'} {claim}", flush=True)
    return holds


def export(model: torch.nn.Module, example: torch.Tensor, path: Path, opset: int) -> Path:
    """Opsets from 18 on go through the new exporter, and the others through TorchScript's."""
    if not path.exists():
        options = {"opset_version": opset, "dynamo": opset >= 18, "verbose": False}
        torch.onnx.export(model.eval(), (example,), path, input_names=["x"], **options)
    return path


def matches(path: Path, macs: int, *options: str) -> bool:
    run = packsim("run", path, *options)
    claim = f"{path.name} {' '.join(options)}: {run['total']['macs']:,} MACs, check {run['check']}"
    return report(claim, run["total"]["macs"] == macs and run["check"] == "passed")


def exports(work: Path) -> list[bool]:
    results = []
    for name in ["resnet18", "resnet50", "mobilenet_v2"]:
        macs = packsim("count", name)["total"]["macs"]
        for opset in [10, 21]:
            model, image = torchvision.models.get_model(name), torch.zeros(1, 3, 224, 224)
            results.append(
                matches(export(model, image, work / f"{name}_{opset}.onnx", opset), macs)
            )
    for opset in [14, 17, 21]:
        layer = torch.nn.TransformerEncoderLayer(512, 8, 2048, batch_first=opset != 14)
        tokens = torch.zeros((20, 3, 512) if opset == 14 else (3, 20, 512))
        path = export(torch.nn.Sequential(layer), tokens, work / f"encoder_{opset}.onnx", opset)
        for lengths in ["[20,20,20]", "[5,41,17]"]:
            option = f"--param=lengths={lengths}"
            macs = packsim("count", "encoder", option, "--param=batch=3")["total"]["macs"]
            results.append(matches(path, macs, *([] if "20" in lengths else [option])))
    return results


def picture(seed: int) -> np.ndarray:
    """Coloured structure at every scale, so that different seeds give different logits."""
    torch.manual_seed(seed)
    sizes = [2, 4, 8, 16, 32, 64]
    weights = torch.rand(len(sizes)) ** 3
    layers = [torch.nn.functional.interpolate(torch.randn(1, 3, n, n), 224) for n in sizes]
    image = torch.einsum("i,i...->...", weights / weights.norm(), torch.stack(layers))
    return image.clamp(-2.1, 2.6).numpy()


class Calibration:
    def __init__(self) -> None:
        self.feeds = iter([{"x": picture(seed)} for seed in range(100, 124)])

    def get_next(self) -> dict[str, np.ndarray] | None:
        return next(self.feeds, None)


def cosine(a: np.ndarray, b: np.ndarray) -> float:
    a, b = a.ravel() - a.mean(), b.ravel() - b.mean()
    return float(a @ b / np.linalg.norm(a) / np.linalg.norm(b))


def quantised(work: Path) -> list[bool]:
    model = timm.create_model("resnet18.a1_in1k", pretrained=True)
    floats = export(model, torch.zeros(1, 3, 224, 224), work / "trained.onnx", 13)
    results = []
    for form, activations, weights in [
        ("QDQ", "QInt8", "QInt8"),
        ("QDQ", "QUInt8", "QInt8"),
        ("QDQ", "QUInt8", "QUInt8"),
        ("QOperator", "QUInt8", "QInt8"),
    ]:
        path = work / f"trained_{form}_{activations}_{weights}.onnx"
        if not path.exists():
            quantization.quantize_static(
                floats,
                path,
                Calibration(),
                quantization.QuantFormat[form],
                per_channel=True,
                activation_type=quantization.QuantType[activations],
                weight_type=quantization.QuantType[weights],
            )
        options = onnxruntime.SessionOptions()
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        session = onnxruntime.InferenceSession(path, options)
        ours, theirs = [], []
        for seed in range(8):
            np.save(work / "x.npy", picture(seed))
            run = packsim("run", path, f"--input=x={work}/x.npy", f"--save-tensors={work}/out")
            name = run["layers"][-1]["name"].replace("/", "%2F")
            ours.append(np.load(work / "out" / f"{name}.npy").astype(float))
            theirs.append(session.run(None, {"x": picture(seed)})[0])
        same = min(cosine(a, b) for a, b in zip(ours, theirs, strict=True))
        other = max(cosine(ours[i - 1], theirs[i]) for i in range(8))
        claim = f"{path.name}: cosine at least {same:.4f}; of mismatched inputs at most {other:.4f}"
        results.append(report(claim, same >= 0.99 and other < same))
    return results


def published(_work: Path) -> list[bool]:
    path = Path(hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx"))
    lengths = [7, 30, 1, 19]
    each = 12 * 384 * 384 * sum(lengths) + 2 * 384 * sum(n * n for n in lengths)
    return [matches(path, 6 * each, f"--param=lengths={lengths}")]


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    folder.mkdir(parents=True, exist_ok=True)
    checks = {check.__name__: check for check in [exports, quantised, published]}
    outcomes = [holds for name in sys.argv[2:] or checks for holds in checks[name](folder)]
    sys.exit(0 if all(outcomes) else 1)
