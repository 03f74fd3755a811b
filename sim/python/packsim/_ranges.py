"""Two places where the range that ONNX Runtime's quantiser gives a tensor would ruin it."""

from __future__ import annotations

import math

import numpy
import onnx
from onnx import helper, numpy_helper

_PRODUCTS = ("MatMul", "Gemm", "Conv", "Einsum")
_KEEPS_VALUES = ("Reshape", "Transpose", "Squeeze", "Unsqueeze", "Flatten", "Identity")
_LEAST_MASK = -64.0  # a score that is lowered by this much is meant to be hidden
_FINITE_MASK = -1e4
#: How far below every visible score a hidden one stays: its weight is at most e^-10 of theirs.
_MASK_MARGIN = 10.0


def separate_outputs(graph: onnx.GraphProto) -> None:
    """A tensor that only a ReLU reads gets the ReLU's range, even if it is an output too."""
    read = {name for node in graph.node for name in node.input}
    for output in graph.output:
        if output.name not in read:
            continue
        inner = f"{output.name}/inner"
        for node in graph.node:
            for names in (node.input, node.output):
                names[:] = [inner if name == output.name else name for name in names]
        graph.node.append(helper.make_node("Identity", [inner], [output.name], inner))


def _downstream_of_products(graph: onnx.GraphProto) -> set[str]:
    """Attention's scores are, and its mask is not. The nodes may be in any order."""
    found = {name for node in graph.node if node.op_type in _PRODUCTS for name in node.output}
    count = 0
    while count < len(found):
        count = len(found)
        for node in graph.node:
            if found.intersection(node.input):
                found.update(node.output)
    return found


def make_masks_finite(graph: onnx.GraphProto) -> None:
    """Before calibration: no scale spans minus infinity."""
    producers = {name: node for node in graph.node for name in node.output}
    before_softmax: set[str] = set()
    waiting = [node.input[0] for node in graph.node if node.op_type == "Softmax"]
    while waiting:
        name = waiting.pop()
        if name not in before_softmax and name in producers:
            waiting += [] if producers[name].op_type in _PRODUCTS else producers[name].input
        before_softmax.add(name)
    for tensor in graph.initializer:
        if tensor.name in before_softmax and tensor.data_type == onnx.TensorProto.FLOAT:
            values = numpy.maximum(numpy_helper.to_array(tensor), numpy.float32(_FINITE_MASK))
            tensor.CopyFrom(numpy_helper.from_array(values, tensor.name))


class _MaskedScores:
    """Walks back from a softmax, through the nodes that apply its mask."""

    def __init__(self, graph: onnx.GraphProto) -> None:
        self._producers = {name: node for node in graph.node for name in node.output}
        self._constants = {tensor.name: tensor for tensor in graph.initializer}
        self._scores = _downstream_of_products(graph)

    def narrow(self, name: str) -> tuple[float, float]:
        """Gives the range of the values that are not hidden."""
        node = self._producers.get(name)
        dequantiser = node if node and node.op_type == "DequantizeLinear" else None
        low, high = self._range(dequantiser) if dequantiser else (-math.inf, math.inf)
        if name not in self._scores:
            if name in self._constants:
                values = numpy_helper.to_array(self._constants[name])
                low, high = float(values.min()), float(values.max())
            return (low, high) if low > _LEAST_MASK else (0.0, 0.0)
        if dequantiser:
            node = self._producers[self._producers[dequantiser.input[0]].input[0]]
        assert node is not None
        if node.op_type == "Add":
            lows, highs = zip(*map(self.narrow, node.input), strict=True)
            visible = sum(lows), sum(highs)
        elif node.op_type == "Where":
            lows, highs = zip(*map(self.narrow, node.input[1:]), strict=True)
            visible = min(lows), max(highs)
        elif node.op_type in _KEEPS_VALUES:
            visible = self.narrow(node.input[0])
        else:
            return low, high
        if dequantiser and low < visible[0] + _LEAST_MASK / 2:
            self._set_range(dequantiser, visible[0] - _MASK_MARGIN, max(visible[1], 0))
            return visible
        return max(low, visible[0]), min(high, visible[1])

    def _range(self, dequantiser: onnx.NodeProto) -> tuple[float, float]:
        scale, zero = (numpy_helper.to_array(self._constants[n]) for n in dequantiser.input[1:])
        return float((scale * (-128.0 - zero)).min()), float((scale * (127.0 - zero)).max())

    def _set_range(self, dequantiser: onnx.NodeProto, low: float, high: float) -> None:
        scale = (high - low) / 255
        values = (numpy.array(scale, "f4"), numpy.array(round(-128 - low / scale), "i1"))
        for name, value in zip(dequantiser.input[1:], values, strict=True):
            self._constants[name].CopyFrom(numpy_helper.from_array(value, name))


def narrow_masked_scores(graph: onnx.GraphProto) -> None:
    """After calibration, whose range spans the mask too, and so rounds all scores to one value.

    A hidden score saturates instead.
    """
    walk = _MaskedScores(graph)
    for node in graph.node:
        if node.op_type == "Softmax":
            walk.narrow(node.input[0])
