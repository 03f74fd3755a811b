"""PyTorch modules and ONNX models in memory, with or without calibration."""

from __future__ import annotations

import os
import sys
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, TypeGuard

from . import _export, _onnx_model, _quantiser
from ._errors import InputError
from ._examples import example_for, exported_with_example
from ._files import AnyPath, write_whole_file
from ._samples import Sample, first_and_all, samples_of
from ._simulator import turn

if TYPE_CHECKING:
    import onnx


@dataclass(frozen=True, eq=False)
class Network:
    """An ONNX model in memory, from `convert`. It may stand wherever a workload may."""

    #: What reports call it.
    name: str
    #: The contents of its .onnx file.
    model: bytes = field(repr=False)
    #: The arrays that it runs on, by input, unless a run's `inputs` has others.
    inputs: Sample = field(repr=False)
    #: If it was calibrated, the model that it was made from.
    float_model: onnx.ModelProto | None = field(default=None, repr=False)

    def save(self, path: AnyPath) -> None:
        """Write it as an .onnx file, which the command runs too."""
        write_whole_file(path, self.model)


def inputs_for(network: Network, given: Sample) -> Sample:
    """All that it runs on: these in the place of its own."""
    for name, array in given.items():
        if name in network.inputs and array.shape != network.inputs[name].shape:
            raise InputError(
                f"the input '{name}' is {list(array.shape)}, but {network.name} was converted for "
                f"{list(network.inputs[name].shape)}; give `example_inputs` of the new shape"
            )
    inputs = {**network.inputs, **given}
    for name, array in inputs.items():
        if network.float_model and (array != array).any():
            raise InputError(f"the input '{name}' has a NaN, which 8 bits cannot hold")
    return inputs


def is_onnx_file(value: object) -> TypeGuard[AnyPath]:
    return isinstance(value, str | os.PathLike) and Path(value).suffix.lower() == ".onnx"


def _is_proto(value: object) -> TypeGuard[onnx.ModelProto]:
    return "onnx" in sys.modules and isinstance(value, sys.modules["onnx"].ModelProto)


def is_model_in_memory(value: object) -> bool:
    return _is_proto(value) or _export.is_module(value)


def convert(
    network: object,
    example_inputs: object = None,
    calibration: object = None,
    *,
    name: str | None = None,
) -> Network:
    """Export and quantise a network once, for any number of runs, comparisons and sweeps.

    Args:
        network: A `torch.nn.Module`, a float .onnx file, or an `onnx.ModelProto`. A module is
            exported in evaluation mode, and left as it was.
        example_inputs: An array, a tuple of them, or a dict by name. They fix the shapes, and are
            what a run computes on. By default, the first sample of `calibration`.
        calibration: Typical inputs: one array, or any iterable of batches, such as a DataLoader.
            A batch is like `example_inputs`, but its first axis may have any size. With it the
            network keeps its trained weights; without it, only its shapes.
        name: For the reports. By default the module's class, or the file's name.

    Raises:
        InputError: The network cannot be exported or quantised, or the arrays do not fit it.
        ModuleNotFoundError: An optional package is missing. The message names it.
    """
    first_batch, batches = (None, None) if calibration is None else first_and_all(calibration)
    with turn:  # PyTorch's exporter too has global state
        if _export.is_module(network):
            name = name or type(network).__name__
            model, example = exported_with_example(network, example_inputs, first_batch)
        elif is_onnx_file(network):
            name = name or Path(network).stem
            model = _onnx_model.load_model(os.fspath(network))
            example = example_for(model, example_inputs, first_batch)
        elif _is_proto(network):
            name, model = name or network.graph.name or "model", network
            example = example_for(model, example_inputs, first_batch)
        else:
            raise InputError(
                "`example_inputs` and `calibration` are for a PyTorch module or an ONNX model; a "
                "workload of packsim's own takes `inputs`"
            )
        if model.ByteSize() == 0:
            raise InputError(f"{name} has no graph; export or download it again")
        example = {key: array.copy() for key, array in example.items()}
        if batches is None:
            if example and not _export.is_module(network):
                model = _onnx_model.with_input_shapes(model, example)
            return Network(name, model.SerializeToString(), example)
        samples = samples_of(batches, example)
        return Network(name, _quantiser.quantised(model, name, example, samples), example, model)
