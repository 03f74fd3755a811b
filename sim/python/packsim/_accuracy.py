"""ONNX Runtime runs a float model, to say how far the simulator is from it."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

from ._arrays import NumpyArray
from ._errors import InputError
from ._onnx_model import as_declared, onnx_package, with_input_shapes
from ._samples import Sample

if TYPE_CHECKING:
    import onnx

_ONLY_ERRORS = 3


def float_outputs(model: onnx.ModelProto, name: str, inputs: Sample) -> dict[str, NumpyArray]:
    """By name."""
    runtime = onnx_package("onnxruntime")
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
