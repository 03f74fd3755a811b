"""ONNX Runtime quantises a float model."""

from __future__ import annotations

import logging
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from ._errors import InputError
from ._onnx_model import input_declarations, load_model, onnx_package, with_input_shapes
from ._samples import Sample

if TYPE_CHECKING:
    import onnx

_FIRST_OPSET_WITH_SCALES_BY_CHANNEL = 13
_QUANTISED_OPERATORS = ("QuantizeLinear", "DequantizeLinear", "QLinear", "DynamicQuantize")


@contextmanager
def _quiet_quantiser() -> Iterator[None]:
    """It chatters through the root logger, and sets that up if the program has not yet done so."""

    def is_not_chatter(record: logging.LogRecord) -> bool:
        return record.levelno >= logging.ERROR or "onnxruntime" not in Path(record.pathname).parts

    placeholder = logging.NullHandler()
    logging.root.addHandler(placeholder)
    logging.root.addFilter(is_not_chatter)
    try:
        yield
    finally:
        logging.root.removeFilter(is_not_chatter)
        logging.root.removeHandler(placeholder)


def _check_can_be_calibrated(model: onnx.ModelProto, name: str) -> None:
    if any(node.op_type.startswith(_QUANTISED_OPERATORS) for node in model.graph.node):
        raise InputError(f"{name} is quantised already; leave out `calibration`")
    proto = onnx_package("onnx").TensorProto
    types = {tensor.data_type for tensor in model.graph.initializer if len(tensor.dims) > 1}
    types |= {value.type.tensor_type.elem_type for value in input_declarations(model)}
    if other := types & {proto.DOUBLE, proto.FLOAT16, proto.BFLOAT16}:
        raise InputError(
            f"{name} computes in {proto.DataType.Name(min(other)).lower()}, and calibration needs "
            "float32; convert it and its inputs, as `.float()` does in PyTorch"
        )


def _folded(model: onnx.ModelProto, name: str, example: Sample, folder: Path) -> onnx.ModelProto:
    """Batch norms go into the weights before those are rounded."""
    onnx, quantization = onnx_package("onnx"), onnx_package("onnxruntime.quantization")
    opset = max((s.version for s in model.opset_import if s.domain in ("", "ai.onnx")), default=0)
    try:
        model = with_input_shapes(model, example)
        if opset < _FIRST_OPSET_WITH_SCALES_BY_CHANNEL:
            model = onnx.version_converter.convert_version(
                model, _FIRST_OPSET_WITH_SCALES_BY_CHANNEL
            )
        onnx.save(model, folder / "given.onnx")
        quantization.quant_pre_process(
            folder / "given.onnx", folder / "folded.onnx", skip_symbolic_shape=True
        )
    except (OSError, MemoryError):
        raise
    except Exception as error:
        raise InputError(f"ONNX Runtime cannot load {name}: {error}") from error
    return load_model(str(folder / "folded.onnx"))


class _Reader:
    """Hands out the samples. What the user's own iterator raises stays the user's."""

    def __init__(self, samples: Iterator[Sample]) -> None:
        self._samples = samples
        self.raised: Exception | None = None

    def get_next(self) -> Sample | None:
        try:
            return next(self._samples, None)
        except Exception as error:
            self.raised = error
            raise


def quantised(
    model: onnx.ModelProto, name: str, example: Sample, samples: Iterator[Sample]
) -> bytes:
    """In QDQ form: int8 weights by channel, and int8 tensors that span what the samples reach."""
    quantization = onnx_package("onnxruntime.quantization")
    _check_can_be_calibrated(model, name)
    from . import _ranges  # which imports ONNX

    reader = _Reader(samples)
    with tempfile.TemporaryDirectory(prefix="packsim-") as folder, _quiet_quantiser():
        model = _folded(model, name, example, Path(folder))
        _ranges.separate_outputs(model.graph)
        _ranges.make_masks_finite(model.graph)
        given, result = Path(folder, "prepared.onnx"), Path(folder, "quantised.onnx")
        given.write_bytes(model.SerializeToString())
        # Left to itself it passes over many operators, whose scales would then be guesses.
        operators = sorted({node.op_type for node in model.graph.node})
        try:
            quantization.quantize_static(
                given, result, reader, per_channel=True, op_types_to_quantize=operators
            )
        except Exception as error:
            if error is reader.raised or isinstance(error, OSError | MemoryError):
                raise
            raise InputError(f"ONNX Runtime cannot quantise {name}: {error}") from error
        model = load_model(str(result))
    _ranges.narrow_masked_scores(model.graph)
    contents: bytes = model.SerializeToString()
    return contents
