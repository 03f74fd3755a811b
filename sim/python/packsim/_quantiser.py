"""ONNX Runtime quantises a float model, and runs it to say how far the simulator is from it."""

from __future__ import annotations

import logging
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING

from ._arrays import NumpyArray
from ._errors import InputError, optional_module
from ._samples import Sample

if TYPE_CHECKING:
    import onnx

_FIRST_OPSET_WITH_SCALES_BY_CHANNEL = 13
_QUANTISED_OPERATORS = ("QuantizeLinear", "DequantizeLinear", "QLinear", "DynamicQuantize")
_ONLY_ERRORS = 3


def _module(name: str) -> ModuleType:
    return optional_module(name, "calibration", "onnx")


def load_model(path: str) -> onnx.ModelProto:
    """With its external data."""
    load: Callable[..., onnx.ModelProto] = _module("onnx").load
    try:
        return load(path, format="protobuf")
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}; check the path") from error
    except Exception as error:
        raise InputError(
            f"{path} is no ONNX model, or is cut short ({error}); export or download it again"
        ) from error


def input_declarations(model: onnx.ModelProto) -> list[onnx.ValueInfoProto]:
    """Old models list their weights among the inputs too."""
    weights = {tensor.name for tensor in model.graph.initializer}
    return [value for value in model.graph.input if value.name not in weights]


def as_declared(model: onnx.ModelProto, sample: Sample) -> Sample:
    """Floats of another width are cast to the input's."""
    type_of = _module("onnx").helper.tensor_dtype_to_np_dtype
    types = {v.name: type_of(v.type.tensor_type.elem_type) for v in input_declarations(model)}
    return {
        name: array.astype(types[name]) if array.dtype.kind == types[name].kind == "f" else array
        for name, array in sample.items()
    }


def with_input_shapes(model: onnx.ModelProto, example: Sample) -> onnx.ModelProto:
    """A copy, in which all other shapes are left to inference."""
    copy = type(model)()
    copy.CopyFrom(model)
    for value in input_declarations(copy):
        dimensions = value.type.tensor_type.shape.dim
        del dimensions[:]
        for size in example[value.name].shape:
            dimensions.add().dim_value = size
    del copy.graph.value_info[:]
    for value in copy.graph.output:
        for dimension in value.type.tensor_type.shape.dim:
            dimension.Clear()
    return copy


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
    proto = _module("onnx").TensorProto
    types = {tensor.data_type for tensor in model.graph.initializer if len(tensor.dims) > 1}
    types |= {value.type.tensor_type.elem_type for value in input_declarations(model)}
    if other := types & {proto.DOUBLE, proto.FLOAT16, proto.BFLOAT16}:
        raise InputError(
            f"{name} computes in {proto.DataType.Name(min(other)).lower()}, and calibration needs "
            "float32; convert it and its inputs, as `.float()` does in PyTorch"
        )


def _folded(model: onnx.ModelProto, name: str, example: Sample, folder: Path) -> onnx.ModelProto:
    """Batch norms go into the weights before those are rounded."""
    onnx, quantization = _module("onnx"), _module("onnxruntime.quantization")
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
    quantization = _module("onnxruntime.quantization")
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


def float_outputs(model: onnx.ModelProto, name: str, inputs: Sample) -> dict[str, NumpyArray]:
    """By name."""
    runtime = _module("onnxruntime")
    options = runtime.SessionOptions()
    options.log_severity_level = _ONLY_ERRORS
    options.graph_optimization_level = runtime.GraphOptimizationLevel.ORT_DISABLE_ALL
    try:
        session = runtime.InferenceSession(
            with_input_shapes(model, inputs).SerializeToString(), options, ["CPUExecutionProvider"]
        )
        arrays = session.run(None, as_declared(model, inputs))
    except Exception as error:
        raise InputError(f"ONNX Runtime cannot run {name} on these inputs: {error}") from error
    return dict(zip((output.name for output in session.get_outputs()), arrays, strict=True))


def distances(
    outputs: Mapping[str, NumpyArray], exact: dict[str, NumpyArray]
) -> dict[str, dict[str, float]]:
    """For `Result.accuracy`. Each output counts as one vector."""
    from numpy.linalg import norm

    found = {}
    for name, output in outputs.items():
        ours, theirs = output.astype(float).ravel(), exact[name].astype(float).ravel()
        error, lengths = float(norm(ours - theirs)), float(norm(ours) * norm(theirs))
        found[name] = {
            "cosine": float(ours @ theirs) / lengths if lengths else float(error == 0),
            "relative_error": error / float(norm(theirs))
            if theirs.any()
            else error and float("inf"),
            "max_error": float(abs(ours - theirs).max()),
        }
    return found
