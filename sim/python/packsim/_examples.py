"""The arrays that fix a network's shapes: `example_inputs`, or else the first of `calibration`."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

from . import _export, _onnx_model
from ._arrays import is_array, to_numpy
from ._errors import InputError
from ._samples import Sample, by_name

if TYPE_CHECKING:
    import onnx
    import torch


def _first_rows(sample: Sample, rows: Mapping[str, int]) -> Sample:
    return {
        name: array.take(range(rows.get(name, 1)), 0, mode="wrap")
        if array.ndim and array.size
        else array
        for name, array in sample.items()
    }


def _arguments_in(module: torch.nn.Module, example_inputs: object) -> dict[str, object]:
    """By name, in the order of `forward`."""
    if isinstance(example_inputs, Mapping):
        taken, rest = _export.in_forwards_order(module, list(example_inputs))
        return {name: example_inputs[name] for name in taken + rest}
    values = example_inputs if isinstance(example_inputs, tuple | list) else [example_inputs]
    return dict(zip(_export.argument_names(module, len(values)), values, strict=True))


def _first_sample(module: torch.nn.Module, batch: object) -> Sample:
    """Without what `forward` does not ask for, such as labels."""
    names = _export.argument_names(module, _export.required_arguments(module))
    if isinstance(batch, Mapping):
        names = _export.in_forwards_order(module, list(batch))[0] or names
    return _first_rows(by_name(batch, names, "batch 0 of `calibration`"), {})


def exported_with_example(
    module: torch.nn.Module, example_inputs: object, first_batch: object
) -> tuple[onnx.ModelProto, Sample]:
    """The module's float ONNX model, and the arrays that it was exported on."""
    given = first_batch if example_inputs is None else example_inputs
    if given is None:
        raise InputError("a PyTorch module has no shapes of its own; give `example_inputs`")
    arguments: Mapping[str, object]
    if example_inputs is None:
        arguments = _first_sample(module, first_batch)
    else:
        arguments = _arguments_in(module, example_inputs)
    example = {}
    for name, value in arguments.items():
        place = f"`example_inputs`, input '{name}'"
        if is_array(value):
            example[name] = to_numpy(value, place)
        elif not isinstance(value, bool | int | float | str | None):
            raise InputError(
                f"{place}: a {type(value).__name__} is no array, number or text; wrap the module "
                "in one whose `forward` takes each tensor as an argument of its own"
            )
    by_keyword = isinstance(given, Mapping)
    return _export.exported(module, {**arguments, **example}, by_keyword), example


def _check_fits(shape: list[int], declared: list[int], place: str) -> None:
    """A declared size that is not positive is free, as the batch always is."""
    sizes = zip(shape[1:], declared[1:], strict=False)
    if declared and (
        len(shape) != len(declared) or any(0 < fixed != size for size, fixed in sizes)
    ):
        wanted = ", ".join(str(size) if size > 0 else "any" for size in declared)
        raise InputError(f"{place} is {shape}, but the model's is [{wanted}]")


def example_for(model: onnx.ModelProto, example_inputs: object, first_batch: object) -> Sample:
    """Empty if neither is given."""
    declared = _onnx_model.input_declarations(model)
    names = [value.name for value in declared]
    shapes = {v.name: [d.dim_value for d in v.type.tensor_type.shape.dim] for v in declared}
    if example_inputs is not None:
        place = "the given inputs"
        sample = by_name(example_inputs, names, place)
    elif first_batch is not None:
        place = "batch 0 of `calibration`"
        rows = {name: max(shape[0], 1) for name, shape in shapes.items() if shape}
        sample = _first_rows(by_name(first_batch, names, place), rows)
    else:
        return {}
    for name, shape in shapes.items():
        _check_fits(list(sample[name].shape), shape, f"{place}: the input '{name}'")
    return _onnx_model.as_declared(model, sample)
