"""Decides whether packsim computes a graph within the steps that each operator is allowed.

An end-to-end bound cannot: one step early on may rightly become many later. So the graph runs with
every integer tensor as an output, and each is held against the reference fed packsim's own values
of the tensors before it. Outputs hinder fusion, so the graph then runs as it is, and must give the
same results to the bit.
"""

import contextlib
from dataclasses import dataclass, field

import numpy as np
import onnx
from comparison import Outcome, difference, resembles, wrong_form
from random_graph import needed_nodes
from runners import (
    Crashed,
    NoReference,
    Refused,
    make_model,
    run_onnx_reference,
    run_onnxruntime,
)

FED = " as fed"
# A few times float32's rounding. A result that this moves is not pinned down by the graph.
NUDGE = 2.0**-20


@dataclass
class Verdict:
    """`culprit` is the operator at fault, if one is known. `resembling` is of approximate runs."""

    outcome: Outcome
    cause: str = ""
    culprit: str | None = None
    resembling: dict = field(default_factory=dict)


def cut(graph, ours, names, nudge=0.0):
    """The model and inputs that compute `names`, each from packsim's values of its operands."""
    nodes, constants = [], dict(graph.constants)
    fed = {name: ours[name] for name in graph.edges if name in ours}
    for original in graph.nodes:
        node = onnx.NodeProto()
        node.CopyFrom(original)
        node.input[:] = [name + FED if name in fed else name for name in node.input]
        if nudge and node.op_type == "DequantizeLinear":
            constants["nudge"] = np.asarray(1 + nudge, np.float32)
            scale = f"{node.output[0]} scale"
            nodes.append(onnx.helper.make_node("Mul", [node.input[1], "nudge"], [scale]))
            node.input[1] = scale
        nodes.append(node)
    nodes = needed_nodes(nodes, names)
    read = {name for node in nodes for name in node.input}
    known = graph.inputs | {name + FED: values for name, values in fed.items()}
    inputs = {name: values for name, values in known.items() if name in read}
    outputs = [onnx.ValueInfoProto(name=name) for name in names]
    return make_model(nodes, inputs, outputs, constants, graph.opset), inputs


def operator_difference(graph, ours, name, theirs):
    allowed = graph.edges[name].steps if name in graph.edges else 0
    cause = difference(ours[name], theirs, allowed)
    if not cause:
        return None
    if allowed:
        nudged = [run_onnxruntime(*cut(graph, ours, [name], n))[name] for n in (NUDGE, -NUDGE)]
        cause = difference(ours[name], theirs, allowed, *nudged)
    model, inputs = cut(graph, ours, [name])
    # The two references round Resize's coordinates differently, and either is right. For other
    # operators ONNX's is no witness: it ignores some attributes, as a faulty importer would.
    if cause and any(node.op_type == "Resize" for node in model.graph.node):
        with contextlib.suppress(NoReference):
            standard = run_onnx_reference(model, inputs)[name]
            return difference(ours[name], standard, allowed) and cause
    return cause


def blame(graph, name, cause):
    culprit = graph.edges[name].operator if name in graph.edges else None
    return Verdict(Outcome.DIFFERENT, f"{name} {cause}", culprit)


def malformed(graph, run, names):
    """Even a run that admits to guessing has to write its outputs in their shapes and types."""
    for name in names:
        if name not in run.outputs:
            if not run.uses_host:
                return blame(graph, name, "is not written, though nothing is left to the host")
        elif cause := wrong_form(run.outputs[name], graph.values[name]):
            return blame(graph, name, cause)
    explained = run.report.get("guessed_scales") or run.report.get("notes")
    if run.report["values"] == "approximate" and not explained:
        return Verdict(Outcome.DIFFERENT, "values are approximate, but nothing says why")
    return None


def compare(graph, exposed, whole):
    for run, names in [(exposed, graph.exposed_outputs), (whole, graph.outputs)]:
        if verdict := malformed(graph, run, names):
            return verdict
    ours = exposed.outputs
    written = [name for name in graph.exposed_outputs if name in ours]
    theirs = run_onnxruntime(*cut(graph, ours, written)) if written else {}

    if exposed.given:
        for name in written:
            if cause := operator_difference(graph, ours, name, theirs[name]):
                return blame(graph, name, cause)
    if whole.given:
        if not exposed.given:
            return Verdict(Outcome.DIFFERENT, "values are given only with inner tensors hidden")
        for name in (name for name in graph.outputs if name in whole.outputs and name in ours):
            if cause := difference(whole.outputs[name], ours[name], 0):
                return Verdict(Outcome.DIFFERENT, f"with inner tensors hidden, {name} {cause}")

    if len(written) < len(graph.exposed_outputs) or set(graph.outputs) - set(whole.outputs):
        return Verdict(Outcome.HOST)
    if whole.given:
        return Verdict(Outcome.AGREED)
    resembling = {}
    if exposed.report["values"] == "approximate":
        for name, edge in graph.edges.items():
            close = resembles(ours[name], theirs[name])
            resembling[edge.operator] = resembling.get(edge.operator, True) and close
    guessed = whole.report.get("guessed_scales") or whole.report["values"]
    return Verdict(Outcome.APPROXIMATE, str(guessed), resembling=resembling)


def judge(graph, run):
    """`run` takes a model and its inputs to packsim."""
    try:
        exposed = run(graph.model(exposed=True), graph.inputs)
        hides = graph.exposed_outputs != graph.outputs
        whole = run(graph.model(), graph.inputs) if hides else exposed
    except Refused as refusal:
        return Verdict(Outcome.REFUSED, str(refusal))
    except Crashed as crash:
        return Verdict(Outcome.CRASHED, str(crash))
    return compare(graph, exposed, whole)
