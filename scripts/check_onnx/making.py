"""Exports, quantises and runs models with other people's tools, and keeps the results."""

import tempfile
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
import torch
from claims import Array
from onnxruntime import quantization
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.utils.flop_counter import FlopCounterMode

Feed = Mapping[str, Array]
# A network, and an example of each of its inputs.
Example = tuple[Any, tuple[Any, ...]]


def cached(path: Path, write: Callable[[Path], object]) -> Path:
    """The file appears only once it is whole."""
    if not path.exists():
        with tempfile.TemporaryDirectory(dir=path.parent) as folder:
            write(Path(folder, path.name))
            Path(folder, path.name).rename(path)
    return path


def cached_arrays(path: Path, compute: Callable[[], Feed]) -> Path:
    return cached(path, lambda file: np.savez(file, **compute()))


def seeded(build: Callable[[], Example]) -> Example:
    torch.manual_seed(0)
    model, inputs = build()
    return model.eval(), inputs


def export(
    build: Callable[[], Example], path: Path, opset: int, names: Sequence[str] = ("x",)
) -> Path:
    """Opsets from 18 on go through the new exporter, and the others through TorchScript's."""

    def write(file: Path) -> None:
        options = {"opset_version": opset, "dynamo": opset >= 18, "external_data": False}
        torch.onnx.export(*seeded(build), file, input_names=list(names), verbose=False, **options)

    return cached(path, write)


def counted_macs(build: Callable[[], Example], path: Path) -> int:
    """PyTorch's FLOPs ÷ 2. Its counter does not see into fused CPU kernels, so those are off."""

    def write(file: Path) -> None:
        model, inputs = seeded(build)
        with (
            torch.backends.mkldnn.flags(enabled=False),
            sdpa_kernel(SDPBackend.MATH),
            FlopCounterMode(display=False) as counter,
        ):
            model(*inputs)
        file.write_text(f"{counter.get_total_flops() // 2}\n")

    return int(cached(path, write).read_text())


class Calibration:
    def __init__(self, feeds: Iterable[Feed]) -> None:
        self.feeds = iter(feeds)

    def get_next(self) -> Feed | None:
        return next(self.feeds, None)


def quantise(
    floats: Path,
    path: Path,
    feeds: Iterable[Feed],
    form: str = "QDQ",
    activations: str = "QInt8",
    weights: str = "QInt8",
    operators: list[str] | None = None,
    per_channel: bool = True,
) -> Path:
    def write(file: Path) -> None:
        quantization.quantize_static(
            floats,
            file,
            Calibration(feeds),
            quantization.QuantFormat[form],
            op_types_to_quantize=operators,
            per_channel=per_channel,
            # Without VNNI, ONNX Runtime's own u8 × s8 products saturate unless weights have 7 bits.
            reduce_range=form == "QOperator",
            activation_type=quantization.QuantType[activations],
            weight_type=quantization.QuantType[weights],
        )

    return cached(path, write)


def run_onnx(model: Path | bytes, feeds: Iterable[Feed], optimise: bool = False) -> list[Feed]:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 3
    if optimise:
        # Without this, u8 × s8 products saturate on CPUs that lack VNNI, which would lower the bar.
        options.add_session_config_entry("session.x64quantprecision", "1")
    else:
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    session = onnxruntime.InferenceSession(model, options)
    names = [output.name for output in session.get_outputs()]
    return [dict(zip(names, session.run(None, dict(feed)), strict=True)) for feed in feeds]


def picture(seed: int, size: int = 224) -> Array:
    """Coloured structure at every scale, so that different seeds give different logits."""
    torch.manual_seed(seed)
    sizes = [2, 4, 8, 16, 32, 64]
    weights = torch.rand(len(sizes)) ** 3
    layers = [torch.nn.functional.interpolate(torch.randn(1, 3, n, n), size) for n in sizes]
    image = torch.einsum("i,i...->...", weights / weights.norm(), torch.stack(layers))
    return image.clamp(-2.1, 2.6).numpy()
