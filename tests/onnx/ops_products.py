"""Convolutions, matrix products, pools, recurrent layers and attention."""

import math

import numpy as np
from builder import Unfit, floats, ints
from catalogue import operator
from ops_elementwise import activation

MICROSOFT = "com.microsoft"


def window(g, sizes, dilate=True):
    """The attributes of a window that fits these sizes."""
    mode = g.pick(None, None, None, "NOTSET", "VALID", "SAME_UPPER", "SAME_LOWER")
    explicit, same = mode in (None, "NOTSET"), mode in ("SAME_UPPER", "SAME_LOWER")
    kernel, strides, dilations, before, after = [], [], [], [], []
    for size in sizes:
        taps = g.pick(1, 2, 3, 3, 3, 4, 5)
        dilation = g.pick(1, 1, 1, 2, 3) if dilate and not same else 1
        pads = [g.between(0, taps - 1) if explicit else 0 for _ in range(2)]
        while (taps - 1) * dilation >= size + sum(pads):
            taps -= 1
            pads = [min(pad, taps - 1) for pad in pads]
        kernel.append(taps)
        # A longer stride would ask for negative padding, which ONNX leaves undefined.
        strides.append(min(g.pick(1, 1, 2, 2, 3), taps if same else 3))
        dilations.append(dilation)
        before.append(pads[0])
        after.append(pads[1])
    return {
        "auto_pad": mode,
        "kernel_shape": kernel,
        "strides": strides if max(strides) > 1 else g.maybe(strides),
        "dilations": dilations if max(dilations) > 1 else None,
        "pads": before + after if explicit else None,
    }


def random_weights(g, shape, depth):
    return g.normal(shape, deviation=depth**-0.5)


def weights_and_bias(g, x, values, axis, filters):
    """The operands of a QDQ product. Either may be floats."""
    bias = g.normal([filters], deviation=0.5)
    if g.chance(0.04):
        g.may_guess = True
        return values, g.maybe(bias)
    weights, scale = g.quantised_constant(values, axis)
    if x.bare or scale.size not in (1, filters) or g.chance(0.25):
        return weights, g.maybe(bias)
    scale = floats(scale * x.scale)
    stored = np.rint(bias / scale).astype(np.int32)
    zero, along = g.maybe(np.zeros(scale.shape, np.int32)), 0 if scale.ndim else None
    return weights, g.maybe(g.node("DequantizeLinear", stored, scale, zero, axis=along), 0.8)


def filters_for(g, x):
    """A convolution's weights and attributes."""
    attributes, groups = window(g, x.shape[2:]), g.pick(1, 1, g.divisor(x.shape[1]), x.shape[1])
    filters = groups * g.between(1, 10 if groups == 1 else 3)
    shape = (filters, x.shape[1] // groups, *attributes["kernel_shape"])
    attributes |= {"group": groups, "kernel_shape": g.maybe(attributes["kernel_shape"])}
    return random_weights(g, shape, math.prod(shape[1:])), attributes


@operator("Conv1d", "Conv2d", "Conv3d")
def conv(g, kind):
    x = g.take(2 + int(kind[4]))
    values, attributes = filters_for(g, x)
    return g.node("Conv", x, *weights_and_bias(g, x, values, 0, len(values)), **attributes)


@operator("Conv+activation", steps=2)
def conv_activation(g, kind):
    return activation(g, conv(g, "Conv2d"))


@operator("Pad+Conv")
def padded_conv(g, kind):
    x = g.take(4, stored=True)
    pads = [pad for _ in range(2) for pad in (0, 0, g.between(0, 2), g.between(0, 2))]
    padded = g.node("Pad", x, ints(pads), mode=g.pick(None, None, "edge"))
    x = g.quantise(padded, 0, x) if g.chance(0.5) else g.leave_bare(padded, 0)
    values, attributes = filters_for(g, x)
    return g.node("Conv", x, *weights_and_bias(g, x, values, 0, len(values)), **attributes)


@operator("ConvTranspose1d", "ConvTranspose2d")
def conv_transpose(g, kind):
    x = g.take(2 + int(kind[-2]))
    sizes, groups = x.shape[2:], g.pick(1, 1, g.divisor(x.shape[1]))
    kernel = [g.between(1, 4) for _ in sizes]
    strides = [g.pick(1, 2, 2, 3) for _ in sizes]
    dilations = [g.pick(1, 1, 1, 2) for _ in sizes]
    spans = [(taps - 1) * dilation + 1 for taps, dilation in zip(kernel, dilations, strict=True)]
    form = g.pick("pads", "pads", "output_shape", "auto_pad")
    attributes = {}
    if form == "pads":
        attributes["pads"] = g.maybe([g.between(0, span // 2) for span in spans * 2], 0.8)
        attributes["output_padding"] = g.maybe([g.between(0, stride - 1) for stride in strides])
    elif form == "output_shape":
        attributes["output_shape"] = [
            max(1, (size - 1) * stride + span - g.between(0, span - 1))
            for size, stride, span in zip(sizes, strides, spans, strict=True)
        ]
        attributes["auto_pad"] = g.pick(None, "SAME_UPPER", "SAME_LOWER")
    else:
        strides = list(map(min, strides, spans))
        attributes["auto_pad"] = g.pick("VALID", "SAME_UPPER", "SAME_LOWER")
    values = random_weights(g, (x.shape[1], g.between(1, 4), *kernel), x.shape[1] // groups)
    return g.node(
        "ConvTranspose",
        x,
        *weights_and_bias(g, x, values, 1, values.shape[1] * groups),
        group=groups,
        kernel_shape=g.maybe(kernel),
        strides=strides,
        dilations=dilations,
        **attributes,
    )


@operator("Gemm")
def gemm(g, kind):
    x, flip_a, flip_b, columns = g.take(2), g.pick(0, 0, 1), g.pick(0, 1), g.between(1, 20)
    rows, depth = x.shape[::-1] if flip_a else x.shape
    shape = (columns, depth) if flip_b else (depth, columns)
    if g.chance(0.2):
        b, c = g.partner(shape), None
    else:
        b, c = weights_and_bias(g, x, random_weights(g, shape, depth), 1 - flip_b, columns)
    if g.chance(0.2):
        c = g.constant(g.normal(g.broadcast_shape((rows, columns))))
        g.may_guess = True
    alpha, beta = (g.maybe(g.uniform(-2, 2), 0.3) for _ in range(2))
    return g.node(kind, x, b, c, transA=flip_a, transB=flip_b, alpha=alpha, beta=beta)


@operator("MatMul")
def matmul(g, kind):
    x, columns = g.take(1, 2, 2, 3, 3, 4), g.between(1, 20)
    depth = x.shape[-1]
    batched = (*g.broadcast_shape(x.shape[:-2]), depth, columns)
    form = g.pick("weights", "weights", "computed", "computed", "batched", "vector", "left")
    if form == "computed":
        return g.node(kind, x, g.partner(batched))
    if form == "left":
        depth = x.shape[-min(2, x.rank)]
        return g.node(kind, g.quantised_constant(random_weights(g, (columns, depth), depth))[0], x)
    shape = {"weights": (depth, columns), "batched": batched, "vector": (depth,)}[form]
    axis = 1 if form == "weights" else None
    return g.node(kind, x, g.quantised_constant(random_weights(g, shape, depth), axis)[0])


@operator("MatMul+Add", steps=2)
def linear(g, kind):
    x, columns = g.take(2, 3, 4), g.between(1, 20)
    values = random_weights(g, (x.shape[-1], columns), x.shape[-1])
    product = g.node("MatMul", x, g.quantised_constant(values, 1)[0])
    return g.node("Add", *[product, g.constant(g.normal([columns]))][:: g.pick(1, -1)])


@operator("Einsum", since=12)
def einsum(g, kind):
    equation = g.pick(
        *"ij,jk->ik ij,kj->ik ij,jk bij,bjk->bik bij,jk->bki bhid,bhjd->bhij".split(),
        *"bhij,bhjd->bihd bchw,oc->bohw i,j->ij bij,bij->b ...ij,...jk->...ik".split(),
        *"ijk->kij ijk->ik bihd,hdo->bio".split(),
    )
    first, *others = equation.replace("...", "yz").split("->")[0].split(",")
    x = g.take(len(first))
    sizes, operands = dict(zip(first, x.shape, strict=True)), [x]
    for term in others:
        shape = [sizes.setdefault(letter, g.between(1, 8)) for letter in term]
        constant = g.chance(0.5)
        operands.append(g.quantised_constant(g.normal(shape))[0] if constant else g.partner(shape))
    return g.node(kind, *operands, equation=equation)


def integer_weights(g, x, values, axis):
    """ONNX Runtime's 16-bit pair sums overflow without VNNI unless int8 weights have seven bits."""
    dtype = np.int8 if x.zero.dtype == np.int8 else None
    stored, scale, zero = g.weights(values, g.maybe(axis), dtype, seven_bits=True)
    along = None if scale.ndim == 0 else axis
    shape = [-1 if a == along else 1 for a in range(values.ndim)]
    return (stored, scale, zero), floats(
        (stored - floats(zero).reshape(shape)) * scale.reshape(shape)
    )


def integer_bias(g, x, weights, filters):
    return np.rint(g.normal([filters], deviation=0.5) / (x.scale * weights[1])).astype(np.int32)


def calibrated(g, x, twin):
    """A QOperator node's output scale and zero point, from a float twin that is later pruned."""
    return g.calibrate(g.usable(twin), x.zero.dtype.type)


@operator("QLinearConv")
def qlinear_conv(g, kind):
    x = g.take(3, 4, 4, 5, stored=True)
    values, attributes = filters_for(g, x)
    weights, values = integer_weights(g, x, values, 0)
    y = calibrated(g, x, g.node("Conv", x, values, **attributes))
    bias = g.maybe(integer_bias(g, x, weights, len(values)))
    return g.result(g.node(kind, *x.stored, *weights, *y, bias, **attributes), *y, 1)


@operator("QLinearMatMul", "QGemm")
def qlinear_matmul(g, kind):
    x, columns = g.take(*([2] if kind == "QGemm" else [2, 3, 4]), stored=True), g.between(1, 20)
    values = random_weights(g, (x.shape[-1], columns), x.shape[-1])
    weights, values = integer_weights(g, x, values, 1)
    y = calibrated(g, x, g.node("MatMul", x, values))
    if kind == "QLinearMatMul":
        return g.result(g.node(kind, *x.stored, *weights, *y), *y, 1)
    flip = g.pick(0, 1)
    operands = [*x.stored, weights[0].T if flip else weights[0], *weights[1:]]
    operands.append(g.maybe(integer_bias(g, x, weights, columns)))
    attributes = {"domain": MICROSOFT, "transB": flip, "alpha": g.maybe(g.uniform(0.5, 1.5), 0.3)}
    if g.chance(0.3):
        return g.node(kind, *operands, **attributes)
    return g.result(g.node(kind, *operands, *y, **attributes), *y, 1)


@operator("ConvInteger", "MatMulInteger")
def integer_product(g, kind):
    x = g.take(*([4] if kind == "ConvInteger" else [2, 3]), stored=True)
    if kind == "ConvInteger":
        values, attributes = filters_for(g, x)
    else:
        values, attributes = random_weights(g, (x.shape[-1], g.between(1, 20)), x.shape[-1]), {}
    (stored, scale, zero), _ = integer_weights(g, x, values, None)
    sums = g.node(kind, x.name, stored, x.zero, zero, **attributes)
    return g.node("Mul", g.node("Cast", sums, to=1), floats(x.scale * scale))


@operator("QLinearAdd", "QLinearMul")
def qlinear_binary(g, kind):
    a = g.take(stored=True)
    b = g.partner(g.pick(a.shape, g.broadcast_shape(a.shape) or (1,)), a.zero.dtype.type)
    y = calibrated(g, a, g.node(kind.removeprefix("QLinear"), a, b))
    return g.result(g.node(kind, *a.stored, *b.stored, *y, domain=MICROSOFT), *y, 1)


@operator("QLinearSigmoid", "QLinearLeakyRelu", "QLinearGlobalAveragePool", "QLinearAveragePool")
def qlinear_unary(g, kind):
    x, attributes = g.take(*([3, 4, 4] if "Pool" in kind else []), stored=True), {}
    if kind == "QLinearLeakyRelu":
        attributes = {"alpha": g.uniform(0, 0.5)}
    elif kind == "QLinearAveragePool":
        attributes = window(g, x.shape[2:], dilate=False) | {"count_include_pad": g.pick(0, 1)}
    y = calibrated(g, x, g.node(kind.removeprefix("QLinear"), x, **attributes))
    return g.result(g.node(kind, *x.stored, *y, domain=MICROSOFT, **attributes), *y, 1)


@operator("QLinearConcat")
def qlinear_concat(g, kind):
    a = g.take(stored=True)
    b, axis = g.partner(a.shape, a.zero.dtype.type), g.axis(a.rank)
    y = calibrated(g, a, g.node("Concat", a, b, axis=axis))
    return g.result(g.node(kind, *y, *a.stored, *b.stored, domain=MICROSOFT, axis=axis), *y, 1)


@operator("QLinearSoftmax")
def qlinear_softmax(g, kind):
    x = g.take(stored=True)
    y = floats(1 / 256), np.asarray(np.iinfo(x.zero.dtype).min, x.zero.dtype)
    attributes = {"domain": MICROSOFT, "axis": g.axis(x.rank), "opset": g.opset}
    return g.result(g.node(kind, *x.stored, *y, **attributes), *y, 2)


def ends_in_padding(sizes, attributes):
    """Whether rounding the output's size up adds a window that starts beyond the input."""
    before, after = np.reshape(attributes["pads"], (2, -1))
    strides, dilations = (ints(attributes[name] or 1) for name in ("strides", "dilations"))
    spans = (ints(attributes["kernel_shape"]) - 1) * dilations + 1
    last_starts = np.ceil((before + sizes + after - spans) / strides) * strides
    return (last_starts >= before + sizes).any()


@operator("MaxPool", "AveragePool")
def pool(g, kind):
    x = g.take(3, 4, 4, 5)
    attributes = window(g, x.shape[2:], dilate=kind == "MaxPool" or g.opset >= 19)
    attributes["ceil_mode"] = g.pick(None, 0, 1) if attributes["pads"] else None
    if attributes["ceil_mode"] and g.opset < 22 and ends_in_padding(x.shape[2:], attributes):
        raise Unfit("before opset 22, ONNX counts a last window that ONNX Runtime drops")
    if kind == "AveragePool":
        return g.node(kind, x, count_include_pad=g.pick(None, 0, 1), **attributes)
    if not x.bare and g.opset >= 12 and g.chance(0.3):
        return g.result(g.node(kind, x.name, **attributes), x.scale, x.zero, 0)
    pooled = g.node(kind, x, **attributes)
    return g.quantise(pooled, 0, x) if not x.bare and g.chance(0.6) else pooled


@operator("GlobalMaxPool", "GlobalAveragePool")
def global_pool(g, kind):
    return g.node(kind, g.take(3, 4, 4, 5))


@operator("LSTM", "GRU", steps=2)
def recurrent(g, kind):
    """ONNX has no place for the scales of the gates and the state, so they may be guessed."""
    g.may_guess = True
    x, hidden, gates = g.take(3), g.between(1, 8), 4 if kind == "LSTM" else 3
    if x.shape[0] < 3:
        x = g.leave_bare(g.node("Transpose", x, perm=[1, 0, 2]), 0)
    (length, batch, width), direction = x.shape, g.pick(None, "forward", "reverse", "bidirectional")
    ways = 2 if direction == "bidirectional" else 1

    def matrix(depth):
        return g.quantised_constant(random_weights(g, (ways, gates * hidden, depth), depth))[0]

    def state():
        shape = (ways, batch, hidden)
        return g.pick(lambda: None, lambda: floats(np.zeros(shape)), lambda: g.partner(shape))()

    bias = g.maybe(g.normal((ways, 2 * gates * hidden), deviation=0.3), 0.8)
    operands = [x, matrix(width), matrix(hidden), bias, None, state()]
    attributes = {"hidden_size": hidden, "direction": direction}
    if kind == "LSTM":
        operands += [state(), None]
    else:
        attributes["linear_before_reset"] = g.pick(None, 0, 1, 1)
    if g.chance(0.2):
        g.may_refuse = True
        rare = g.pick("lengths", "clip", "activations", *["peepholes", "coupled"] * (gates - 3))
        if rare == "lengths":
            operands[4] = g.random.integers(1, length + 1, batch).astype(np.int32)
        elif rare == "clip":
            attributes["clip"] = 0.5
        elif rare == "activations":
            attributes["activations"] = ["HardSigmoid", "Softsign", "Tanh"][: gates - 1] * ways
        elif rare == "peepholes":
            operands[7] = g.normal((ways, 3 * hidden))
        else:
            attributes["input_forget"] = 1
    return g.node(kind, *operands, outputs=g.between(1, gates - 1), **attributes)


@operator("RotaryEmbedding", since=23)
def rotary(g, kind):
    x = g.take(3, 4) if g.tensors else g.new_input(g.pick((1, 2, 5, 8), (2, 4, 12)))
    if x.shape[-1] % 2:
        raise Unfit("an odd head size")
    heads = g.divisor(x.shape[-1] // 2) if x.rank == 3 else None
    batch, length, size = x.shape[0], x.shape[-2], x.shape[-1] // (heads or 1)
    turned = g.maybe(2 * g.between(1, size // 2), 0.3)
    positions = g.maybe(g.random.integers(0, length + 3, (batch, length)))
    rows = (batch, length) if positions is None else (length + 3,)
    angles = g.normal((*rows, (turned or size) // 2), deviation=2)
    attributes = {"num_heads": heads, "rotary_embedding_dim": turned, "interleaved": g.pick(0, 1)}
    return g.node(kind, x, np.cos(angles), np.sin(angles), positions, **attributes)


def attention_mask(g, scores, shape):
    queries, keys = shape[-2:]
    form = g.pick("none", "causal", "causal", "anticausal", "padding", "scattered", "bias", "input")
    if form == "none":
        return scores
    if form in ("bias", "input"):
        size = g.broadcast_shape(shape) or (1,)
        return g.node("Add", scores, g.normal(size) if form == "bias" else g.partner(size))
    seen = {
        "causal": np.tri(queries, keys, g.pick(0, max(0, keys - queries), 1), bool),
        "anticausal": np.tri(keys, queries, max(0, queries - keys), bool).T,
        "padding": np.arange(keys) < g.between(1, keys),
        "scattered": (g.random.random((queries, keys)) < 0.6) | (np.arange(keys) == 0),
    }[form]
    hidden = floats(g.pick(-1e4, -1e9, -np.inf, np.finfo(np.float32).min, -2))
    if g.chance(0.3):
        return g.node("Where", seen, scores, hidden)
    return g.node("Add", scores, floats(np.where(seen, 0, hidden)))


@operator("attention")
def attention(g, kind):
    """Decomposed. The scores and the probabilities may each have a scale, or be left bare."""
    x = g.take(3, stored=True)
    batch, queries, width = x.shape
    heads, keys = g.divisor(width), g.pick(queries, queries, g.between(1, 12))
    size = width // heads

    def split(tensor, order):
        parted = g.node("Reshape", tensor, ints([batch, -1, heads, size]))
        moved = g.node("Transpose", parted, perm=order)
        return g.quantise(moved, 0, tensor) if g.chance(0.5) else moved

    def stage(name, steps):
        return g.quantise(name, steps) if g.chance(0.6) else g.leave_bare(name, steps)

    q = split(x, [0, 2, 1, 3])
    k = split(g.partner((batch, keys, width)), [0, 2, 3, 1])
    v = split(g.partner((batch, keys, width)), [0, 2, 1, 3])
    scores = stage(g.node("MatMul", q, k), 1)
    scaling = g.pick(("Div", size**0.5), ("Mul", size**-0.5), ("Mul", g.uniform(0.1, 1)))
    scaled = g.node(scaling[0], scores, floats(scaling[1]))
    masked = attention_mask(g, scaled, scores.shape)
    g.may_guess |= masked != scaled
    weights = stage(g.node("Softmax", masked, axis=3), 3 + (masked != scaled))
    mixed = g.node("Transpose", g.node("MatMul", weights, v), perm=[0, 2, 1, 3])
    return g.node("Reshape", mixed, ints([batch, queries, width]))
