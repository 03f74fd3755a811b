"""Grows a quantised graph node by node, with scales calibrated on ONNX Runtime's values."""

import copy
import math
from dataclasses import dataclass

import numpy as np
import onnx
from runners import make_model, run_onnxruntime

MOST_ELEMENTS = 4096
LARGEST_VALUE = 200
# Below this range, a step would be so fine that float32's own rounding showed.
SMALLEST_RANGE = 0.05


class Unfit(Exception):
    """What was drawn makes no usable graph. The caller draws again."""


def floats(values):
    return np.asarray(values, np.float32)


def ints(values):
    return np.asarray(values, np.int64)


@dataclass(frozen=True)
class Tensor:
    """Integers with a scale and a zero point; or bare floats, where Q and DQ are left out.

    Bare floats have passed operators that are allowed `steps` in all.
    """

    name: str
    shape: tuple
    scale: np.ndarray | None = None
    zero: np.ndarray | None = None
    steps: int = 0

    @property
    def bare(self):
        return self.scale is None

    @property
    def rank(self):
        return len(self.shape)

    @property
    def stored(self):
        """As a QOperator node takes it."""
        return self.name, self.scale, self.zero


@dataclass(frozen=True)
class Edge:
    """An integer result: the operator that made it, and the steps by which it may be off."""

    operator: str
    steps: int


class Builder:
    def __init__(self, random, opset):
        self.random = random
        self.opset = opset
        self.usual_type = self.pick(np.int8, np.uint8)
        self.nodes, self.evaluated = [], 0
        self.inputs, self.constants, self.values = {}, {}, {}
        self.tensors, self.dequantised = [], {}
        self.edges = {}
        self.operator = None
        self.carried_steps = 0
        self.may_guess = False
        self.may_refuse = False

    def fork(self):
        """A copy to try an operator on. It draws from the same random numbers."""
        other = copy.copy(self)
        for name, member in vars(self).items():
            if isinstance(member, list | dict):
                setattr(other, name, member.copy())
        return other

    def chance(self, probability):
        return self.random.random() < probability

    def pick(self, *options):
        return options[self.random.integers(len(options))]

    def between(self, low, high):
        """Both ends are included."""
        return int(self.random.integers(low, high + 1))

    def uniform(self, low, high):
        return float(np.float32(self.random.uniform(low, high)))

    def normal(self, shape, mean=0.0, deviation=1.0):
        return floats(self.random.normal(mean, deviation, shape))

    def maybe(self, value, probability=0.5):
        """None leaves an operand or an attribute out."""
        return value if self.chance(probability) else None

    def spell(self, axis, rank):
        return axis - rank if self.chance(0.4) else axis

    def axis(self, rank):
        return self.spell(self.between(0, rank - 1), rank)

    def axes(self, rank):
        chosen = self.random.permutation(rank)[: self.between(1, rank)]
        return [self.spell(int(axis), rank) for axis in chosen]

    def divisor(self, number):
        return self.pick(*(d for d in range(1, number + 1) if number % d == 0))

    def broadcast_shape(self, shape):
        """A shape that broadcasts to this one."""
        kept = shape[self.pick(0, 0, self.between(0, len(shape))) :]
        return tuple(size if self.chance(0.6) else 1 for size in kept)

    def node(self, kind, *operands, outputs=1, domain=None, **attributes):
        """An operand is a name, an array, None, or a Tensor, which is read as floats."""
        names = [self.operand(operand) for operand in operands]
        while names and not names[-1]:
            names.pop()
        stem = f"{kind}_{len(self.nodes)}"
        results = [stem] if outputs == 1 else [f"{stem}:{i}" for i in range(outputs)]
        self.nodes.append(onnx.helper.make_node(kind, names, results, domain=domain, **attributes))
        return stem if outputs == 1 else results

    def moved_attributes(self, since, kind, x, outputs=1, attributes=None, **lists):
        """A node whose `lists` were attributes before opset `since`, and are operands since."""
        attributes = {"outputs": outputs, **(attributes or {})}
        if self.opset < since:
            return self.node(kind, x, **lists, **attributes)
        operands = [None if values is None else ints(values) for values in lists.values()]
        return self.node(kind, x, *operands, **attributes)

    def reduce(self, kind, x, axes, **attributes):
        since = 13 if kind == "ReduceSum" else 18
        return self.moved_attributes(since, kind, x, attributes=attributes, axes=axes)

    def operand(self, operand):
        if operand is None or isinstance(operand, str):
            return operand or ""
        if isinstance(operand, Tensor):
            return self.real(operand)
        if self.chance(0.05):
            return self.node("Constant", value=onnx.numpy_helper.from_array(np.asarray(operand)))
        name = f"constant_{len(self.constants)}"
        self.constants[name] = np.asarray(operand)
        return name

    def real(self, tensor):
        if tensor.bare:
            self.carried_steps = max(self.carried_steps, tensor.steps)
            self.may_guess |= tensor.steps > 0
            return tensor.name
        if tensor.name not in self.dequantised or self.chance(0.3):
            zero = None if tensor.zero == 0 and self.chance(0.3) else tensor.zero
            name = self.node("DequantizeLinear", tensor.name, tensor.scale, zero)
            self.dequantised[tensor.name] = name
        return self.dequantised[tensor.name]

    def value(self, name):
        if name not in self.values:
            nodes = self.nodes[self.evaluated :]
            known = {n: self.values[n] for node in nodes for n in node.input if n in self.values}
            results = [onnx.ValueInfoProto(name=n) for node in nodes for n in node.output]
            model = make_model(nodes, known, results, self.constants, self.opset)
            self.values.update(run_onnxruntime(model, known))
            self.evaluated = len(self.nodes)
        return self.values[name]

    def usable(self, name):
        values = self.value(name)
        if values.ndim == 0 or not 0 < values.size <= MOST_ELEMENTS:
            raise Unfit(f"a result of shape {values.shape}")
        if values.dtype.kind == "f" and not np.abs(values).max() <= LARGEST_VALUE:
            raise Unfit("a result that is too large, or not a number")
        return values

    def calibrate(self, values, dtype=None):
        """A slack under 1 saturates some values. A power of two makes ties, which must round."""
        dtype = dtype or (self.usual_type if self.chance(0.85) else self.pick(np.int8, np.uint8))
        low, high = min(float(values.min()), 0), max(float(values.max()), 0)
        if dtype == np.int8 and self.chance(0.4):
            span, zero = 2 * max(-low, high, SMALLEST_RANGE), 0
        else:
            span = max(high - low, SMALLEST_RANGE)
            zero = np.iinfo(dtype).min + round(-low / span * 255)
        scale = span / 255 * self.uniform(0.7, 1.4)
        if self.chance(0.1):
            scale = 2.0 ** round(math.log2(scale))
        return floats(scale), np.asarray(zero, dtype)

    def record(self, name, steps):
        self.edges[name] = Edge(self.operator, steps + self.carried_steps)
        self.carried_steps = 0

    def result(self, name, scale, zero, steps):
        """Declares a node's integer output."""
        self.record(name, steps)
        return Tensor(name, self.usable(name).shape, scale, zero)

    def quantise(self, name, steps=1, like=None, dtype=None):
        values = self.usable(name)
        scale, zero = (like.scale, like.zero) if like else self.calibrate(values, dtype)
        if zero == 0 and zero.dtype == np.uint8 and self.chance(0.3):
            stored = self.node("QuantizeLinear", name, scale)
        elif zero == 0 and self.opset >= 21 and self.chance(0.3):
            element = onnx.helper.np_dtype_to_tensor_dtype(zero.dtype)
            stored = self.node("QuantizeLinear", name, scale, output_dtype=element)
        else:
            stored = self.node("QuantizeLinear", name, scale, zero)
        self.record(stored, steps)
        return Tensor(stored, values.shape, scale, zero)

    def leave_bare(self, name, steps):
        steps, self.carried_steps = steps + self.carried_steps, 0
        return Tensor(name, self.usable(name).shape, steps=steps)

    def settle(self, tensor):
        return self.quantise(tensor.name, max(tensor.steps, 1)) if tensor.bare else tensor

    def new_input(self, shape, positive=False, dtype=None):
        if math.prod(shape) > MOST_ELEMENTS:
            raise Unfit(f"an input of shape {shape}")
        name = f"x{len(self.inputs)}"
        values = self.normal(shape, self.pick(0, 0, 0.5, -1), self.uniform(0.5, 2))
        if positive:
            values = floats(np.abs(values) + 0.5)
        if self.chance(0.7):
            self.inputs[name] = self.values[name] = values
            operator, self.operator = self.operator, "QuantizeLinear"
            carried, self.carried_steps = self.carried_steps, 0
            tensor = self.quantise(name, dtype=dtype)
            self.operator, self.carried_steps = operator, carried
            return tensor
        scale, zero = self.calibrate(values, dtype)
        self.inputs[name] = self.values[name] = to_integers(values, scale, zero)
        return Tensor(name, tuple(shape), scale, zero)

    def new_shape(self, rank):
        longest = {1: 70, 2: 24, 3: 12, 4: 9, 5: 5}[rank]
        sizes = [self.between(1 if self.chance(0.15) else 2, longest) for _ in range(rank)]
        return (self.pick(1, 1, 2, 3), *sizes[1:]) if rank >= 3 else tuple(sizes)

    def take(self, *ranks, stored=False):
        """An operator's main operand: mostly the latest result, reshaped if it has no such rank."""
        ranks = ranks or (1, 2, 3, 4, 4, 5)
        if not self.tensors:
            self.tensors.append(self.new_input(self.new_shape(self.pick(*ranks))))
        tensor = self.tensors[-1] if self.chance(0.8) else self.pick(*self.tensors)
        if tensor.rank not in ranks:
            tensor = self.reshaped(tensor, self.factors(tensor, self.pick(*ranks)))
        return self.settle(tensor) if stored else tensor

    def factors(self, tensor, rank):
        """A shape of this rank with as many elements."""
        shape, left = [1] * rank, math.prod(tensor.shape)
        for factor in range(2, left + 1):
            while left % factor == 0:
                shape[self.between(1 if rank > 2 else 0, rank - 1)] *= factor
                left //= factor
        return shape

    def reshaped(self, tensor, shape):
        moved = self.node("Reshape", tensor, ints(shape))
        return self.leave_bare(moved, 0) if tensor.bare else self.quantise(moved, 0, tensor)

    def partner(self, shape, dtype=None):
        """A further computed operand: an earlier tensor if one fits, or else a new input."""
        fitting = [
            tensor
            for tensor in self.tensors
            if tensor.shape == tuple(shape) and not tensor.bare
            if dtype is None or tensor.zero.dtype == dtype
        ]
        if fitting and self.chance(0.6):
            return self.pick(*fitting)
        return self.new_input(shape, dtype=dtype)

    def weights(self, values, axis=None, dtype=None, seven_bits=False):
        """Integers, scale and zero point, for each slice along `axis` if there is one."""
        dtype = dtype or self.pick(np.int8, np.int8, np.uint8)
        others = tuple(a for a in range(values.ndim) if a != axis)
        largest = np.maximum(np.abs(values).max(others, keepdims=True), SMALLEST_RANGE)
        offsets = self.random.integers(-9, 10, largest.shape) * self.pick(0, 0, 1)
        reach = (63 if seven_bits and dtype == np.int8 else 127) - np.abs(offsets)
        scale = floats(largest / reach)
        zero = np.asarray(offsets + (128 if dtype == np.uint8 else 0), dtype)
        shape = () if axis is None else (-1,)
        return to_integers(values, scale, zero), scale.reshape(shape), zero.reshape(shape)

    def quantised_constant(self, values, axis=None):
        """Returns the name of its floats, and its scale."""
        if self.opset < 13 or self.chance(0.4):
            axis = None
        stored, scale, zero = self.weights(values, axis)
        spelled = None if axis is None else self.spell(axis, values.ndim)
        if self.chance(0.15):
            stored = self.node("QuantizeLinear", values, scale, zero, axis=spelled)
        return self.node("DequantizeLinear", stored, scale, zero, axis=spelled), scale

    def constant(self, values):
        """An operand that is quantised, or else is left as floats, which have no scale."""
        if self.chance(0.7):
            return self.quantised_constant(values)[0]
        self.may_guess |= values.size > 1
        return values


def to_integers(values, scale, zero):
    limits = np.iinfo(zero.dtype)
    return np.asarray(np.clip(np.rint(values / scale) + zero, limits.min, limits.max), zero.dtype)
