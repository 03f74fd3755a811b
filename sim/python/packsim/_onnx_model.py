"""Reading an ONNX model, and its inputs' names, types and shapes."""

from __future__ import annotations

from collections.abc import Callable
from types import ModuleType
from typing import TYPE_CHECKING

from ._errors import InputError, optional_module
from ._samples import Sample

if TYPE_CHECKING:
    import onnx


def onnx_package(name: str) -> ModuleType:
    """ONNX or ONNX Runtime, which only an extra brings."""
    return optional_module(name, "calibration", "onnx")


def load_model(path: str) -> onnx.ModelProto:
    """With its external data."""
    load: Callable[..., onnx.ModelProto] = onnx_package("onnx").load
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
    type_of = onnx_package("onnx").helper.tensor_dtype_to_np_dtype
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
