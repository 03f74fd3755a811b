"""Runs a model on packsim, on ONNX Runtime and on ONNX's own reference."""

import json
import re
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote

import numpy as np
import onnx
import onnxruntime
from onnx.reference import ReferenceEvaluator
from onnx.reference.op_run import OpRun

REFUSAL = 2


class Refused(Exception):
    pass


class Crashed(Exception):
    """Also a run that hangs, fails packsim's own check or leaves something unreadable."""


class NoReference(Exception):
    """ONNX Runtime, or ONNX's reference, cannot run the model."""


@dataclass
class Run:
    report: dict
    outputs: dict

    @property
    def given(self):
        return self.report["values"] == "given"

    @property
    def uses_host(self):
        return any(layer.get("host") for layer in self.report["layers"])


def run_file(program, path, *options, timeout=120):
    with tempfile.TemporaryDirectory() as folder:
        command = [program, "run", path, *options, "--save-outputs", folder, "--json", "-"]
        try:
            done = subprocess.run(
                command, capture_output=True, text=True, errors="replace", timeout=timeout
            )
        except subprocess.TimeoutExpired:
            raise Crashed(f"no end after {timeout} s") from None
        message = " ".join(done.stderr.replace(f"{path}: ", "").split())
        if done.returncode == REFUSAL:
            raise Refused(message)
        if done.returncode != 0:
            raise Crashed(f"exit {done.returncode}: {message[-300:]}")
        try:
            report = json.loads(done.stdout)
            outputs = {unquote(file.stem): np.load(file) for file in Path(folder).glob("*.npy")}
        except (ValueError, EOFError) as error:
            raise Crashed(f"unreadable result: {error}") from None
    if report.get("check") != "passed":
        raise Crashed(f"check: {report.get('check')}")
    if report.get("values") not in ("given", "approximate", "generated"):
        raise Crashed(f"values: {report.get('values')}")
    return Run(report, outputs)


def save(model, inputs, folder):
    """Returns the model's path, and the options that give it its inputs."""
    folder = Path(folder)
    folder.mkdir(parents=True, exist_ok=True)
    onnx.save(model, folder / "model.onnx")
    options = []
    for name, values in inputs.items():
        file = folder / (re.sub(r"\W", "_", name) + ".npy")
        np.save(file, np.array(values, order="C"))
        options += ["--input", f"{name}={file}"]
    return folder / "model.onnx", options


def run_packsim(program, model, inputs, config):
    with tempfile.TemporaryDirectory() as folder:
        path, options = save(model, inputs, folder)
        return run_file(program, path, *options, "-c", config)


def output_names(model):
    return [output.name for output in model.graph.output]


def run_onnxruntime(model, inputs):
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.intra_op_num_threads = 1
    options.log_severity_level = 4
    try:
        session = onnxruntime.InferenceSession(
            model.SerializeToString(), options, ["CPUExecutionProvider"], enable_fallback=False
        )
        return dict(zip(output_names(model), session.run(None, inputs), strict=True))
    except Exception as error:  # Its exceptions have no other base.
        raise NoReference(str(error)) from None


class DequantizeLinear(OpRun):
    """ONNX's reference has none for opsets before 19."""

    op_domain = ""

    def _run(self, x, scale, zero=None, axis=1, **_later_attributes):
        shape = [-1 if scale.ndim and a == axis % x.ndim else 1 for a in range(x.ndim)]
        offset = 0 if zero is None else zero.reshape(shape)
        return ((x.astype(np.float32) - offset).astype(np.float32) * scale.reshape(shape),)


def run_onnx_reference(model, inputs):
    missing = [DequantizeLinear] if model.opset_import[0].version < 19 else []
    try:
        with np.errstate(all="ignore"):
            results = ReferenceEvaluator(model, new_ops=missing).run(None, inputs)
    except Exception as error:  # It passes on whatever numpy raises.
        raise NoReference(str(error)) from None
    return dict(zip(output_names(model), map(np.asarray, results), strict=True))


def describe(name, values):
    element = onnx.helper.np_dtype_to_tensor_dtype(values.dtype)
    return onnx.helper.make_tensor_value_info(name, element, values.shape)


def make_model(nodes, inputs, outputs, constants, opset):
    """`inputs` and `constants` are arrays by name. Constants that no node reads are left out."""
    read = {name for node in nodes for name in node.input}
    graph = onnx.helper.make_graph(
        nodes,
        "test",
        [describe(name, values) for name, values in inputs.items()],
        outputs,
        [onnx.numpy_helper.from_array(v, name) for name, v in constants.items() if name in read],
    )
    opsets = [onnx.helper.make_opsetid("", opset)]
    version = max(7, onnx.helper.find_min_ir_version_for(opsets))
    opsets += [onnx.helper.make_opsetid(d, 1) for d in {node.domain for node in nodes} if d]
    return onnx.helper.make_model(graph, opset_imports=opsets, ir_version=version)
