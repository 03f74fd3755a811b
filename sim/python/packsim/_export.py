"""A PyTorch module as a float ONNX model."""

from __future__ import annotations

import ast
import copy
import inspect
import logging
import sys
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any, TypeGuard

from ._arrays import is_array
from ._errors import InputError, optional_module

if TYPE_CHECKING:
    import onnx
    import onnx_ir
    import torch


def is_module(value: object) -> TypeGuard[torch.nn.Module]:
    """Whoever has a module has imported PyTorch."""
    return "torch" in sys.modules and isinstance(value, sys.modules["torch"].nn.Module)


def argument_names(module: torch.nn.Module, count: int) -> list[str]:
    """Of the first arguments of `forward`."""
    named = [
        parameter.name
        for parameter in inspect.signature(module.forward).parameters.values()
        if parameter.kind in (parameter.POSITIONAL_ONLY, parameter.POSITIONAL_OR_KEYWORD)
    ]
    return [named[i] if i < len(named) else f"input_{i}" for i in range(count)]


def required_arguments(module: torch.nn.Module) -> int:
    """How many a batch must give. What it has after those, such as labels, is not used."""
    parameters = inspect.signature(module.forward).parameters.values()
    return max(
        1, sum(p.default is p.empty and p.kind <= p.POSITIONAL_OR_KEYWORD for p in parameters)
    )


def in_forwards_order(module: torch.nn.Module, keys: list[str]) -> tuple[list[str], list[str]]:
    """Those that `forward` takes, and the rest."""
    parameters = inspect.signature(module.forward).parameters
    named = [name for name in parameters if name in keys]
    rest = [key for key in keys if key not in parameters]
    takes_any = any(parameter.kind == parameter.VAR_KEYWORD for parameter in parameters.values())
    return (named + rest, []) if takes_any else (named, rest)


@contextmanager
def _for_inference(module: torch.nn.Module) -> Iterator[None]:
    """Afterwards the module is as it was, even if `forward` changes its buffers."""
    import torch

    training = {part: part.training for part in module.modules()}
    buffers = {name: buffer.clone() for name, buffer in module.named_buffers()}
    try:
        with suppress(NotImplementedError):  # one from torch.export has no modes
            module.eval()
        yield
    finally:
        for part, was_training in training.items():
            part.training = was_training
        with torch.no_grad():
            for name, buffer in module.named_buffers():
                if name in buffers and not torch.equal(buffer, buffers[name]):
                    buffer.resize_as_(buffers[name]).copy_(buffers[name])


@contextmanager
def _quiet_exporter() -> Iterator[None]:
    """It speaks of packages that the model does not use, and of its own deprecations."""
    logger = logging.getLogger("torch.onnx")
    level = logger.level
    try:
        logger.setLevel(logging.ERROR)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", FutureWarning)
            yield
    finally:
        logger.setLevel(level)


def _layer_name(node: onnx_ir.Node, parameters: set[str]) -> str:
    """The module that the node came from. A batch norm's goes by the product that took it in."""
    weights = [value.name for value in node.inputs[1:2] if value is not None]
    if weights and weights[0] in parameters and weights[0].endswith(".weight"):
        return str(weights[0].removesuffix(".weight"))
    scopes = ast.literal_eval(node.metadata_props.get("pkg.torch.onnx.name_scopes", "[]"))
    classes = ast.literal_eval(node.metadata_props.get("pkg.torch.onnx.class_hierarchy", "[]"))
    if len(scopes) < 2 or not scopes[-2]:
        return str(node.op_type.lower())
    is_layer = len(classes) >= 2 and classes[-2].startswith("torch.nn.modules.")
    return str(scopes[-2] if is_layer else f"{scopes[-2]}.{node.op_type.lower()}")


def _name_layers(graph: onnx_ir.Graph, module: torch.nn.Module) -> None:
    parameters = {name for name, _ in module.named_parameters()}
    uses: dict[str, int] = {}
    for node in graph:
        name = _layer_name(node, parameters)
        uses[name] = uses.get(name, 0) + 1
        node.name = name if uses[name] == 1 else f"{name}#{uses[name]}"


def _output_names(result: object, name: str, tensor_type: type) -> list[str]:
    """`output`; `output_0` and so on for a tuple; and a dict's keys."""
    if isinstance(result, tensor_type):
        return [name]
    parts: list[tuple[str, object]] = []
    if isinstance(result, Mapping):
        parts = [
            (str(key) if name == "output" else f"{name}_{key}", part)
            for key, part in result.items()
        ]
    elif isinstance(result, Sequence) and not isinstance(result, str):
        parts = [(f"{name}_{i}", part) for i, part in enumerate(result)]
    return [leaf for key, part in parts for leaf in _output_names(part, key, tensor_type)]


def exported(
    module: torch.nn.Module, given: Mapping[str, Any], by_keyword: bool
) -> onnx.ModelProto:
    """The module in evaluation mode. The NumPy arrays among `given` become its inputs."""
    import torch

    for package in ("onnx", "onnxscript"):
        optional_module(package, "a PyTorch module", "torch")
    device = next((parameter.device for parameter in module.parameters()), "cpu")
    inputs = {key: value for key, value in given.items() if is_array(value)}
    values = {**given, **{key: torch.tensor(a.copy(), device=device) for key, a in inputs.items()}}
    arguments, keywords = ((), values) if by_keyword else (tuple(values.values()), {})
    name = type(module).__name__
    try:
        with _for_inference(module), torch.no_grad():
            result = module(*copy.deepcopy(arguments), **copy.deepcopy(keywords))
    except Exception as error:
        shapes = ", ".join(f"{key} of {list(array.shape)}" for key, array in inputs.items())
        raise InputError(
            f"{name} does not run on the example inputs ({shapes}): {error}"
        ) from error
    outputs = _output_names(result, "output", torch.Tensor)
    if not outputs:
        raise InputError(f"{name} returns no tensor, nor a tuple or a dict of them")
    try:
        with _for_inference(module), _quiet_exporter():
            program = torch.onnx.export(
                module,
                arguments,
                kwargs=keywords,
                input_names=list(inputs),
                output_names=[f"output_{key}" if key in inputs else key for key in outputs],
                verbose=False,
            )
    except torch.onnx.OnnxExporterError as error:
        cause = str(error.__cause__ or error).partition("\n")[0]
        raise InputError(f"PyTorch cannot export {name} to ONNX: {cause}") from error
    assert program is not None
    _name_layers(program.model.graph, module)
    model: onnx.ModelProto = program.model_proto
    return model
