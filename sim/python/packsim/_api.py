"""`run`, `count`, `compare` and `sweep`."""

import numbers
import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias, TypedDict, Unpack

from . import _accuracy
from ._arrays import packed, to_numpy
from ._errors import InputError, warn
from ._export import is_module
from ._files import AnyPath, ScratchFolder
from ._network import Network, convert, inputs_for, is_model_in_memory, is_onnx_file
from ._progress import Progress
from ._requests import (
    Config,
    Mode,
    Options,
    SweepRequest,
    WorkloadRequest,
    assignments,
    config_request,
    entries,
    source_of,
)
from ._results import Comparison, Count, Result, Sweep, concluded
from ._samples import Sample
from ._simulator import call
from ._sweep_files import SweepFiles

if TYPE_CHECKING:
    import onnx
    import torch

Workload: TypeAlias = "AnyPath | Mapping[str, Any] | Network | torch.nn.Module | onnx.ModelProto"

_CLOSE_TO_FLOAT = 0.1  # a relative error; above it a run warns
_MOST_JOBS = 4096


class WorkloadKeywords(TypedDict, total=False):
    """What `run`, `count` and `compare` all take. `run` describes them."""

    params: Mapping[str, Any] | None
    inputs: Mapping[str, Any] | None
    shapes: Mapping[str, Sequence[int]] | None
    layers: str | Sequence[str] | None
    skip_unsupported: bool
    example_inputs: object
    calibration: object


def _request(
    workload: Workload, keywords: WorkloadKeywords
) -> tuple[WorkloadRequest, Network | None, Sample]:
    """Also the Network, if the workload is or becomes one, and all the arrays that it runs on."""
    if unknown := keywords.keys() - WorkloadKeywords.__annotations__.keys():
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
    inputs = {
        name: to_numpy(value, f"the tensor '{name}'")
        for name, value in entries(keywords.get("inputs"), "inputs")
    }
    example, calibration = keywords.get("example_inputs"), keywords.get("calibration")
    if example is None and inputs and (is_module(workload) or calibration is not None):
        example = inputs
    if is_model_in_memory(workload) or example is not None or calibration is not None:
        workload = convert(workload, example, calibration)
    network = workload if isinstance(workload, Network) else None
    if network:
        parameters = dict(entries(keywords.get("params"), "params"))
        is_ragged = "lengths" in parameters and not network.float_model
        if network.inputs and not is_ragged and (parameters or keywords.get("shapes")):
            raise InputError(
                f"the shapes of {network.name} are those of its `example_inputs`; give other "
                "ones, in the place of `params` and `shapes`"
            )
        if not is_ragged:
            inputs = inputs_for(network, inputs)
        request = WorkloadRequest(f"{network.name}.onnx", network.model)
    else:
        request = WorkloadRequest(source_of(workload, "workload"))
    request.parameters = assignments(keywords.get("params"), "params")
    request.shapes = assignments(keywords.get("shapes"), "shapes")
    request.tensors = {name: packed(array, name) for name, array in inputs.items()}
    request.skip_unsupported = bool(keywords.get("skip_unsupported"))
    if (layers := keywords.get("layers")) is not None:
        if not isinstance(layers, Iterable):
            raise InputError(f"`layers` must be a name or a list of names, but is {layers!r}")
        request.layers = [layers] if isinstance(layers, str) else [*map(str, layers)]
        if not request.layers:
            raise InputError("`layers` names no layer; name one, or leave it out")
    return request, network, inputs


def run(
    workload: Workload,
    config: Config = "pack2304",
    *,
    set: Mapping[str, Any] | None = None,
    mode: Mode = "check",
    exact: bool = False,
    what_if: bool = False,
    rtl: bool = False,
    tensors: bool = False,
    progress: Progress = None,
    **keywords: Unpack[WorkloadKeywords],
) -> Result:
    """Simulate a workload, and check it against the golden model.

    Args:
        workload: A shipped name; a YAML, ONNX or SCALE-Sim file; a dict with a YAML file's keys,
            where an array may stand for a tensor's `file`; a PyTorch module; or a `Network`.
        config: A shipped name, a file or a dict.
        set: Config keys to change, by their dotted paths: `{"engine.lanes": 8}`.
        mode: "no_check" skips the golden model, and "timing_only" computes no values.
        exact: Never extrapolate a timing-only run from a sample.
        what_if: Also time it with each resource doubled; see `to_dict()["what_if"]`.
        rtl: Run the Verilated RTL in the place of the units that it implements.
        tensors: Keep every layer's result, in `Result.tensors`.
        progress: A function of what is being done and the share that is; or True or False for a
            bar. By default that appears after a second, in a terminal or a notebook.
        params: The workload's parameters, or an ONNX model's symbolic dimensions.
        inputs: Arrays by name: an ONNX model's inputs; or stored values for a layer's input, or
            for an operand such as "fc/weights".
        shapes: Whole shapes for an ONNX model's inputs.
        layers: Run only these.
        skip_unsupported: Leave out the ONNX operators that packsim cannot run.
        example_inputs: What a module runs on. See `convert`.
        calibration: Typical inputs, from which a module or a float ONNX model is quantised with
            its trained weights. `Result.accuracy` then says how far it is from float.

    Raises:
        InputError: A file or an argument is wrong.
        CheckError: The check failed. Its `result` has the report.
        HostError: A tool is missing, or a disk is full.
    """
    options = Options(mode, bool(exact), bool(what_if), bool(rtl), bool(tensors))
    hardware = config_request(config, set)
    request, network, inputs = _request(workload, keywords)
    findings = call(
        lambda simulator, tick: simulator.run(request, hardware, options, tick), progress
    )
    result = Result(findings, is_users_model=network is not None or is_onnx_file(workload))
    concluded(result, findings)
    if network and network.float_model and findings.outputs and not request.layers:
        in_float = _accuracy.float_outputs(network.float_model, network.name, inputs)
        result.accuracy = _accuracy.distances(result.outputs, in_float)
    for name, distance in result.accuracy.items():
        if not distance["relative_error"] <= _CLOSE_TO_FLOAT:
            warn(
                f"in 8 bits, '{name}' is {distance['relative_error']:.0%} off the float model's; "
                "see that `calibration` is like the inputs, and each layer's `saturated`"
            )
    return result


def count(workload: Workload, **keywords: Unpack[WorkloadKeywords]) -> Count:
    """Give the shapes, MACs and bytes of each layer, with no hardware.

    The arguments are those of `run`.
    """
    request, _, _ = _request(workload, keywords)
    findings = call(lambda simulator, tick: simulator.count(request, tick), progress=False)
    return concluded(Count(findings), findings)


def compare(
    workload: Workload,
    configs: Sequence[Config],
    *,
    set: Mapping[str, Any] | None = None,
    mode: Mode = "check",
    exact: bool = False,
    progress: Progress = None,
    **keywords: Unpack[WorkloadKeywords],
) -> Comparison:
    """Run a workload on two or more configs, and say why they differ.

    Ratios are to the first config, and `set` changes all. The other arguments are those of `run`.
    """
    if isinstance(configs, str) or not isinstance(configs, Sequence) or len(configs) < 2:
        raise InputError("there is nothing to compare; give a list of two configs or more")
    options = Options(mode, bool(exact))
    hardware = [config_request(config, set) for config in configs]
    request, _, _ = _request(workload, keywords)
    findings = call(
        lambda simulator, tick: simulator.compare(request, hardware, options, tick), progress
    )
    return concluded(Comparison(findings), findings)


def sweep(
    space: AnyPath | Mapping[str, Any] | None = None,
    folder: AnyPath | None = None,
    *,
    jobs: int | None = None,
    check_front: bool = False,
    progress: Progress = None,
    **keys: object,
) -> Sweep:
    """Explore a design space, timing only, and find its Pareto front.

    >>> sweep(workloads=["resnet18"], vary={"engines": [1, 2], "dram.channels": [1, 2, 4]})

    Args:
        space: A sweep's file, or a dict with its keys.
        folder: Keeps each point as it ends, and gets results.csv and report.html. A later sweep,
            also the command's, goes on from it. By default a temporary one.
        jobs: Processes at once; by default one for each core.
        check_front: Also run the front's points with values and the golden model.
        progress: As for `run`.
        keys: The keys of a sweep's file, such as `workloads`, `config`, `vary`, `objectives`,
            `limits` and `search`. A workload may be a dict or a `Network`, and the config a dict.

    Raises:
        InputError: The space is wrong. A bad value only makes its own points illegal.
        CheckError: A point of the front failed its check. Its `result` has the sweep.
    """
    if jobs is None:
        jobs = len(os.sched_getaffinity(0))
    if not isinstance(jobs, numbers.Integral) or not 1 <= jobs <= _MOST_JOBS:
        raise InputError(f"`jobs` must be a whole number from 1 to {_MOST_JOBS}, but is {jobs!r}")
    scratch = None
    if folder is None:
        scratch = ScratchFolder()
        folder = scratch.path
    place = Path(folder)
    files = SweepFiles(place)
    if space is None or isinstance(space, Mapping):
        space = files.space_with_files({**(space or {}), **keys})
    elif keys:
        raise InputError(
            f"the first argument is a sweep's file, which has all its keys; remove `{min(keys)}`, "
            "or give `workloads=[...]` in the file's place"
        )
    request = SweepRequest(
        source_of(space, "sweep"), files.names, str(place.absolute()), int(jobs), bool(check_front)
    )
    findings = call(lambda simulator, tick: simulator.sweep(request, tick), progress)
    results = Sweep(findings, scratch)
    if scratch is None:
        results.save(place / "results.csv")
        results.save(place / "report.html")
    if not results.front:
        warn(f"no point is legal and within the limits; the first is {results.rows[0]['status']}")
    return concluded(results, findings)
