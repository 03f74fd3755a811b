"""ONNX models with 16-bit edges, 4-bit weights, or edges left in float, against ONNX Runtime."""

import re
import warnings

import numpy as np
import onnx
import onnxruntime
import packsim
import pytest
from onnx import TensorProto, helper, numpy_helper, parser
from onnxruntime.quantization import QuantType, quantize_static

RANDOM = np.random.default_rng(0)
HEADER = '<ir_version: 10, opset_import: ["" : 21, "com.microsoft" : 1]>'


def model_of(graph, **constants):
    model = parser.parse_model(HEADER + graph)
    for name, value in constants.items():
        if isinstance(value, TensorProto):
            value.name = name
        else:
            value = np.asarray(value)
            value = numpy_helper.from_array(
                value.astype("f") if value.dtype == "d" else value, name
            )
        model.graph.initializer.append(value)
    return model


def nibbles(values, signed):
    kind = TensorProto.INT4 if signed else TensorProto.UINT4
    return helper.make_tensor("", kind, values.shape, values.ravel().tolist())


def reference(model, x):
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    return onnxruntime.InferenceSession(model.SerializeToString(), options).run(None, {"x": x})[0]


def simulated(model, x):
    with warnings.catch_warnings(action="ignore", category=packsim.PacksimWarning):
        result = packsim.run(model, "tiny", inputs={"x": x})
    assert result.check == "passed"
    return result


def error_of(result, model, x):
    ours, exact = result.outputs["y"], reference(model, x)
    assert (ours.shape, ours.dtype) == (exact.shape, exact.dtype)
    return np.linalg.norm(ours - exact) / np.linalg.norm(exact)


def notes_of(result):
    return " ".join(result.to_dict().get("notes", []))


def quantised(model, x, **options):
    class Samples:
        left = iter([{"x": x}])

        def get_next(self):
            return next(self.left, None)

    onnx.save(model, "float.onnx")
    quantize_static("float.onnx", "quantised.onnx", Samples(), per_channel=True, **options)
    return onnx.load("quantised.onnx")


def convolutional():
    graph = """net (float[2, 3, 12, 12] x) => (float[2, 10] y) {
        c = Conv<pads = [1, 1, 1, 1]>(x, w, b)
        r = Relu(c)
        d = Conv(r, u)
        s = Add(d, r)
        p = MaxPool<kernel_shape = [2, 2], strides = [2, 2]>(s)
        a = AveragePool<kernel_shape = [2, 2], strides = [2, 2]>(p)
        f = Flatten(a)
        y = Gemm<transB = 1>(f, v)
    }"""
    shapes = {"w": (8, 3, 3, 3), "b": (8,), "u": (8, 8, 1, 1), "v": (10, 72)}
    constants = {name: RANDOM.normal(size=shape) / 4 for name, shape in shapes.items()}
    return model_of(graph, **constants), RANDOM.normal(size=(2, 3, 12, 12)).astype("f")


def feed_forward():
    """One channel is 30 times the others, as in a trained transformer."""
    graph = """net (float[1, 9, 64] x) => (float[1, 9, 64] y) {
        n = LayerNormalization(x, gain, shift)
        up = MatMul(n, w)
        biased = Add(up, b)
        g = Gelu(biased)
        down = MatMul(g, v)
        s = Add(down, x)
        y = LayerNormalization(s, gain, shift)
    }"""
    shapes = {"shift": (64,), "w": (64, 96), "b": (96,), "v": (96, 64)}
    constants = {name: RANDOM.normal(size=shape) / 8 for name, shape in shapes.items()}
    constants["v"][:, 5] *= 30
    model = model_of(graph, gain=RANDOM.uniform(0.5, 2, 64), **constants)
    return model, RANDOM.normal(size=(1, 9, 64)).astype("f")


@pytest.mark.parametrize("network", [convolutional, feed_forward])
@pytest.mark.parametrize("edges", [QuantType.QInt16, QuantType.QUInt16])
def test_16_bit_edges_keep_far_more_than_8_bits_could(network, edges):
    model, x = network()
    model = quantised(model, x, activation_type=edges, weight_type=QuantType.QInt8)
    result = simulated(model, x)
    assert result.values == "given", notes_of(result)
    assert error_of(result, model, x) < 1e-3


@pytest.mark.parametrize("kind", [np.int16, np.uint16])
def test_a_product_of_16_bit_integers_is_within_one_step(kind):
    name, limits = np.dtype(kind).name, np.iinfo(kind)
    graph = f"""net ({name}[7, 40] x) => ({name}[7, 9] y) {{
        a = DequantizeLinear(x, sx, zx)
        b = DequantizeLinear<axis = 1>(w, sw)
        p = MatMul(a, b)
        y = QuantizeLinear(p, sy, zy)
    }}"""
    model = model_of(
        graph,
        sx=0.001,
        zx=kind(limits.min + 30000),
        w=RANDOM.integers(-128, 128, (40, 9), np.int8),
        sw=RANDOM.uniform(0.01, 0.02, 9),
        sy=0.01,
        zy=kind(limits.min + 33000),
    )
    x = RANDOM.integers(limits.min, limits.max, (7, 40), kind, endpoint=True)
    result, exact = simulated(model, x), reference(model, x)
    assert (result.values, result.outputs["y"].dtype) == ("given", kind)
    assert abs(result.outputs["y"].astype(int) - exact).max() <= 1
    assert np.ptp(exact.astype(int)) > 30000


@pytest.mark.parametrize("function", ["Reciprocal", "Log", "Sin", "Sqrt", "HardSwish", "Tanh"])
@pytest.mark.parametrize("zero_point", [np.int16(0), np.uint16(0)])
def test_a_function_of_16_bits_is_close_and_within_what_its_note_owns_up_to(function, zero_point):
    graph = f"""net (float[500] x) => (float[500] y) {{
        q = QuantizeLinear(x, s, z)
        a = DequantizeLinear(q, s, z)
        f = {function}(a)
        r = QuantizeLinear(f, s, middle)
        y = DequantizeLinear(r, s, middle)
    }}"""
    model = model_of(graph, s=4 / 32767, z=zero_point, middle=np.int16(0))
    x = np.linspace(0.5, 3.9, 500, dtype="f")
    result = simulated(model, x)
    assert error_of(result, model, x) < 0.002
    owned = re.search(r"by up to (\d+) steps", notes_of(result))
    assert (result.values == "approximate") == bool(owned)
    steps = abs(result.outputs["y"] - reference(model, x)).max() * 32767 / 4
    assert round(steps) <= (int(owned[1]) if owned else 1)


def test_edges_left_in_float_neither_clip_nor_lose_their_small_values():
    model, x = feed_forward()
    only_products = {"OpTypesToExcludeOutputQuantization": ["MatMul"]}
    model = quantised(model, x, op_types_to_quantize=["MatMul"], extra_options=only_products)
    result = simulated(model, x)
    assert result.values == "approximate"
    assert error_of(result, model, x) < 0.01


def product_with(weights, attributes, **constants):
    """Of int8 inputs, whose sums stay in float."""
    graph = f"""net (float[5, 256] x) => (float[5, 12] y) {{
        q = QuantizeLinear(x, sx, zx)
        a = DequantizeLinear(q, sx, zx)
        b = DequantizeLinear<{attributes}>(w, scales, zero_points)
        y = MatMul(a, b)
    }}"""
    return model_of(graph, sx=1 / 32, zx=np.int8(0), w=weights, **constants)


def int4_product(scales, attributes, signed):
    lowest = -8 if signed else 0
    return product_with(
        nibbles(RANDOM.integers(lowest, lowest + 16, (256, 12)), signed),
        attributes,
        scales=scales,
        zero_points=nibbles(RANDOM.integers(lowest + 6, lowest + 10, scales.shape), signed),
    )


ROWS = RANDOM.normal(size=(5, 256)).astype("f")


def read_bytes(result):
    return result.total["dram"]["read_bytes"]


@pytest.mark.parametrize("signed", [True, False])
def test_int4_weights_by_filter_are_exact_and_packed(signed):
    model = int4_product(RANDOM.uniform(0.01, 0.1, 12), "axis = 1", signed)
    result = simulated(model, ROWS)
    assert error_of(result, model, ROWS) < 1e-5
    zeros = np.zeros(12, np.int8)
    bytes_ = product_with(
        np.ones((256, 12), np.int8), "axis = 1", scales=zeros + 0.1, zero_points=zeros
    )
    assert read_bytes(simulated(bytes_, ROWS)) - read_bytes(result) > 0.4 * 256 * 12


@pytest.mark.parametrize("signed", [True, False])
@pytest.mark.parametrize("block", [32, 64, 96, 256])
def test_blocks_whose_scales_are_whole_multiples_are_exact(block, signed):
    multiples = RANDOM.choice([-8, -3, 1, 2, 5, 8], (-(-256 // block), 12))
    model = int4_product(multiples / 64, f"axis = 0, block_size = {block}", signed)
    result = simulated(model, ROWS)
    assert error_of(result, model, ROWS) < 1e-5
    assert "are rounded" not in notes_of(result)


def test_other_scales_of_blocks_are_rounded_and_the_report_says_so():
    model = int4_product(RANDOM.uniform(0.04, 0.1, (8, 12)), "axis = 0, block_size = 32", True)
    result = simulated(model, ROWS)
    assert result.values == "approximate" and "blocks are rounded" in notes_of(result)
    assert 1e-4 < error_of(result, model, ROWS) < 0.04


def test_blocks_smaller_than_a_group_take_a_byte_for_each_weight():
    model = int4_product(RANDOM.uniform(0.04, 0.1, (16, 12)), "axis = 0, block_size = 16", True)
    result = simulated(model, ROWS)
    assert result.values == "approximate" and "take a byte each" in notes_of(result)
    assert error_of(result, model, ROWS) < 0.02


@pytest.mark.parametrize("operands", ["x, w, s", "x, w, s, z"])
def test_matmulnbits_is_a_product_with_such_blocks(operands):
    graph = f"""net (float[5, 256] x) => (float[5, 12] y) {{
        y = com.microsoft.MatMulNBits<K = 256, N = 12, bits = 4, block_size = 32>({operands})
    }}"""
    model = model_of(
        graph,
        w=RANDOM.integers(0, 256, (12, 8, 16), np.uint8),
        s=RANDOM.choice([1, 2, 4, 8], 12 * 8) / 64,
        z=RANDOM.choice([0x77, 0x78, 0x89], 12 * 4).astype(np.uint8),
    )
    result = simulated(model, ROWS)
    assert error_of(result, model, ROWS) < 1e-3
    assert "int4 weights are lossy" in notes_of(result)


def test_4_bits_of_a_computed_tensor_are_refused_by_name():
    graph = """net (float[5, 256] x) => (float[5, 256] y) {
        q = QuantizeLinear(x, s, z)
        y = DequantizeLinear(q, s, z)
    }"""
    model = model_of(graph, s=0.5, z=nibbles(np.array(0), True))
    with pytest.raises(packsim.InputError, match="QuantizeLinear to 4 bits"):
        packsim.run(model, inputs={"x": ROWS})
