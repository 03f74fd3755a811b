"""The ONNX project's own tests of single nodes, in forms that an int8 accelerator can run."""

import math
import re
import warnings
from dataclasses import dataclass

import numpy as np
import onnx
from builder import floats, to_integers
from onnx.backend.test.case import node as generators
from runners import describe, make_model, run_onnx_reference

TWO_STEPS = """Softmax LogSoftmax LayerNormalization RMSNormalization GroupNormalization
    InstanceNormalization LRN LpNormalization LSTM GRU""".split()
# All operands of these are data. Of the others only the first is, and the rest are constants.
ALL_DATA = "Add Sub Mul Div Max Min Sum Mean Concat MatMul Einsum".split()
WEIGHTS = {
    "Conv": [1],
    "ConvTranspose": [1],
    "Gemm": [1],
    "PRelu": [1],
    "LayerNormalization": [1],
    "RMSNormalization": [1],
    "GroupNormalization": [1],
    "InstanceNormalization": [1],
    "LSTM": [1, 2],
    "GRU": [1, 2],
}
QUANTISED = "QuantizeLinear DequantizeLinear QLinearConv QLinearMatMul".split()
OTHERS = """ConvInteger MatMulInteger MaxPool AveragePool GlobalMaxPool GlobalAveragePool
    Relu LeakyRelu ThresholdedRelu Elu Selu Celu Gelu Sigmoid HardSigmoid HardSwish Swish Mish Tanh
    Softplus Softsign Shrink Erf Abs Neg Sign Floor Ceil Round Exp Log Sqrt Reciprocal Pow Clip
    Sin Cos Tan Asin Acos Atan Sinh Cosh Asinh Acosh Atanh Where BatchNormalization
    Slice Split Gather Pad Expand Tile DepthToSpace SpaceToDepth Transpose Resize
    Reshape Flatten Squeeze Unsqueeze Identity Dropout ArgMax ArgMin RotaryEmbedding
    ReduceSum ReduceMean ReduceMax ReduceMin ReduceProd ReduceL1 ReduceL2 ReduceSumSquare
    ReduceLogSum ReduceLogSumExp""".split()
OPERATORS = {*TWO_STEPS, *ALL_DATA, *WEIGHTS, *QUANTISED, *OTHERS}
FIRST_OPSET_WITH_QDQ = 10


class Inapplicable(Exception):
    """The case has no int8 form."""


@dataclass
class Trial:
    """`faithful`: quantising left `expected` close to what the case itself expects."""

    model: onnx.ModelProto
    inputs: dict
    expected: dict
    steps: dict
    faithful: bool = True


def cases():
    """Each case of OPERATORS with its node. An expanded case has that of the case it expands."""
    np.random.seed(0)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        found = sorted(generators.collect_testcases(None), key=lambda case: case.name)
    graphs = {case.name: case.model.graph for case in found}
    for case in found:
        graph = graphs.get(re.sub("_expanded.*", "", case.name))
        if graph and len(graph.node) == 1 and graph.node[0].op_type in OPERATORS:
            yield case, graph.node[0]


def named_arrays(descriptions, data):
    arrays = {}
    for description, values in zip(descriptions, data, strict=True):
        if not description.type.HasField("tensor_type"):
            raise Inapplicable("a sequence or an optional")
        is_proto = isinstance(values, onnx.TensorProto)
        values = onnx.numpy_helper.to_array(values) if is_proto else np.asarray(values)
        if values.dtype.kind not in "iubf" or values.dtype.isbuiltin != 1:
            raise Inapplicable("a type that .npy files lack")
        arrays[description.name] = values
    return arrays


def fitted(values, exact=False):
    """An int8 scale and zero point. `exact` makes it a power of two, which no side has to round."""
    if values.size == 0 or not np.isfinite(values).all():
        raise Inapplicable("an empty tensor, or values that are not finite")
    low, high = min(float(values.min()), 0), max(float(values.max()), 0)
    scale = max(high - low, 1e-3) / 254
    if exact:
        scale = 2.0 ** math.ceil(math.log2(scale))
    return floats(scale), np.asarray(-128 + math.ceil(-low / scale), np.int8)


def on_grid(values, scale):
    """Rounds, though not to zero, where a quotient or a logarithm would have no value."""
    steps = np.rint(values / scale)
    return floats(np.where(steps == 0, np.sign(values), steps) * scale)


def roles(node):
    """The names of a node's data and of its weights."""
    count = len(node.input) if node.op_type in ALL_DATA else 1
    data = node.input[1:] if node.op_type == "Where" else node.input[:count]
    return list(data), [node.input[index] for index in WEIGHTS.get(node.op_type, [])]


def quantiser(kind, source, target, constants, scale, zero):
    constants |= {f"{target}_scale": scale, f"{target}_zero": zero}
    return onnx.helper.make_node(kind, [source, f"{target}_scale", f"{target}_zero"], [target])


def is_faithful(got, own):
    """Most elements are within a tenth of the range; a jump or a pole may take the rest further."""
    span = max(float(own.max()), 0) - min(float(own.min()), 0)
    return got.shape == own.shape and np.mean(np.abs(got - own) <= span / 10 + 1e-3) >= 0.75


def wrapped(case, node, operands, own):
    data, weights = roles(node)
    nodes, inputs, constants = [], {}, {}
    for name, values in operands.items():
        if name not in data + weights:
            constants[name] = values
            continue
        scale, zero = fitted(values, exact=True)
        values, stored = on_grid(values, scale), f"{name}_stored"
        if name in weights:
            constants[stored] = to_integers(values, scale, zero)
        else:
            inputs[f"{name}_real"] = values
            nodes.append(
                quantiser("QuantizeLinear", f"{name}_real", stored, constants, scale, zero)
            )
        nodes.append(quantiser("DequantizeLinear", stored, name, constants, scale, zero))
    nodes += case.model.graph.node
    opset = max(FIRST_OPSET_WITH_QDQ, *(entry.version for entry in case.model.opset_import))

    def model(outputs):
        return make_model(nodes, inputs, outputs, constants, opset)

    # A layer norm's other outputs are statistics that only training reads.
    wanted = case.model.graph.output[: 1 if node.op_type == "LayerNormalization" else None]
    unrounded = run_onnx_reference(model(wanted), inputs)
    steps, faithful = {}, True
    for name, values in unrounded.items():
        if own[name].dtype.kind != "f":
            steps[name] = 0
        else:
            stored = f"{name}_stored"
            nodes.append(quantiser("QuantizeLinear", name, stored, constants, *fitted(values)))
            steps[stored] = 2 if node.op_type in TWO_STEPS else 1
        faithful &= is_faithful(values.astype(float), own[name].astype(float))
    expected = run_onnx_reference(model([onnx.ValueInfoProto(name=n) for n in steps]), inputs)
    outputs = [describe(name, values) for name, values in expected.items()]
    return Trial(model(outputs), inputs, expected, steps, faithful)


def trial(case, node):
    graph, (given, results) = case.model.graph, case.data_sets[0]
    operands, own = named_arrays(graph.input, given), named_arrays(graph.output, results)
    types = {operands[name].dtype for name in roles(node)[0]}
    if any(values.size == 0 for values in own.values()):
        raise Inapplicable("an empty tensor, or values that are not finite")
    if "training" in case.name:
        raise Inapplicable("training")
    if node.op_type in QUANTISED or all(dtype.kind != "f" for dtype in types):
        steps = int(node.op_type.startswith("QLinear"))
        return Trial(case.model, operands, own, dict.fromkeys(own, steps))
    if types != {np.dtype(np.float32)}:
        raise Inapplicable("floats other than float32")
    return wrapped(case, node, operands, own)
