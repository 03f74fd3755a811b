"""Functions of one tensor, and arithmetic between tensors."""

import math

import numpy as np
from builder import floats
from catalogue import operator

# The opset from which a function exists, and the ranges of its attributes.
SMOOTH = {
    **dict.fromkeys("Relu Sigmoid Tanh Erf Abs Neg Exp Softplus Softsign".split(), (11, {})),
    **dict.fromkeys("Sin Cos Atan Sinh Cosh Asinh".split(), (11, {})),
    "LeakyRelu": (11, {"alpha": (-0.5, 1.5)}),
    "Elu": (11, {"alpha": (0.2, 2)}),
    "Selu": (11, {"alpha": (0.5, 2), "gamma": (0.5, 2)}),
    "HardSigmoid": (11, {"alpha": (0.1, 1), "beta": (0, 1)}),
    "Celu": (12, {"alpha": (0.2, 2)}),
    "HardSwish": (14, {}),
    "Mish": (18, {}),
    "Gelu": (20, {}),
    "Swish": (24, {"alpha": (0.5, 2)}),
}
# These jump, so they only get operands that are the same to the bit on both sides.
STEPPED = {
    **dict.fromkeys("Floor Ceil Round Sign".split(), {}),
    "ThresholdedRelu": {"alpha": (-1, 1)},
    "Shrink": {"bias": (0, 1), "lambd": (0, 1)},
}
# The operand is clipped to where these are defined.
DOMAINS = {
    **dict.fromkeys(["Log", "Sqrt", "Reciprocal"], (0.1, 50)),
    **dict.fromkeys(["Asin", "Acos", "Atanh", "Tan"], (-0.95, 0.95)),
    "Acosh": (1.05, 50),
}


def drawn(g, ranges):
    return {name: g.maybe(g.uniform(*span), 0.7) for name, span in ranges.items()}


def smooth(g, kind, x):
    extra = {"approximate": g.pick(None, "none", "tanh")} if kind == "Gelu" else {}
    return g.node(kind, x, **drawn(g, SMOOTH[kind][1]), **extra)


for name, (since, _) in SMOOTH.items():
    operator(name, since=since, family="smooth")(lambda g, kind: smooth(g, kind, g.take()))


@operator(*STEPPED)
def stepped(g, kind):
    return g.node(kind, g.take(stored=True), **drawn(g, STEPPED[kind]))


@operator(*DOMAINS)
def partly_defined(g, kind):
    return g.node(kind, g.node("Clip", g.take(), *map(floats, DOMAINS[kind])))


def clipped(g, x):
    low, high = g.pick((0, 6), (-1, 1), (g.uniform(-2, 0.5), g.uniform(0.5, 3)))
    return g.node("Clip", x, g.maybe(floats(low), 0.8), g.maybe(floats(high), 0.8))


@operator("Clip")
def clip(g, kind):
    return clipped(g, g.take())


@operator("Pow")
def power(g, kind):
    exponent = g.pick(2, 3, 1, 0.5, -1, 1.7)
    x = g.take() if exponent in (1, 2, 3) else g.node("Clip", g.take(), floats(0.1))
    return g.node(kind, x, floats(exponent))


def with_scalar(g, x):
    kind, scalar = g.pick("Add", "Sub", "Mul", "Div", "Max", "Min"), g.uniform(0.3, 2)
    operands = [x, floats(scalar * g.pick(1, -1))]
    return g.node(kind, *operands[:: 1 if kind == "Div" else g.pick(1, -1)])


def written_out(g, x):
    """An activation as exporters decompose it. A constant or two may differ from the usual."""

    def about(constant):
        return floats(constant if g.chance(0.85) else constant * g.uniform(0.5, 1.5))

    form = g.pick("silu", "hardswish", "mish", "gelu", "tanh gelu")
    if form == "silu":
        gate = g.node("Sigmoid", g.pick(x, g.node("Mul", x, about(1.702))))
    elif form == "hardswish":
        shifted = g.node("Clip", g.node("Add", x, about(3)), floats(0), about(6))
        gate = g.node("Div", shifted, about(6))
    elif form == "mish":
        gate = g.node("Tanh", g.node("Softplus", x))
    else:
        if form == "gelu":
            curve = g.node("Erf", g.node("Div", x, about(math.sqrt(2))))
        else:
            cubic = g.node("Add", x, g.node("Mul", g.node("Pow", x, floats(3)), about(0.044715)))
            curve = g.node("Tanh", g.node("Mul", cubic, about(math.sqrt(2 / math.pi))))
        gate = g.node("Mul", g.node("Add", curve, about(1)), about(0.5))
    return g.node("Mul", *[x, gate][:: g.pick(1, -1)])


def activation(g, x):
    """What follows a product with no scale between. Only a clamp is sure to need none."""
    if g.chance(0.6):
        return g.node("Relu", x) if g.chance(0.5) else clipped(g, x)
    g.may_guess = True
    return link(g, x)


def link(g, x):
    kind = g.pick(*(name for name, (since, _) in SMOOTH.items() if since <= g.opset))
    other = g.pick(None, None, clipped, with_scalar, written_out)
    return other(g, x) if other else smooth(g, kind, x)


@operator("decomposed activation")
def decomposed(g, kind):
    return written_out(g, g.real(g.take()))


@operator("chain")
def chain(g, kind):
    """However long it is, it is one function of one tensor, and so has one step."""
    results = [g.real(g.take())]
    for _ in range(g.between(2, 4)):
        results.append(link(g, results[-1]))
        g.usable(results[-1])
    if g.chance(0.3):
        return g.node(g.pick("Add", "Sub", "Mul", "Max"), results[-1], g.pick(*results[:-1]))
    return results[-1]


@operator("requantise")
def requantise(g, kind):
    x = g.take(stored=True)
    return g.quantise(g.real(x), 0, x) if g.chance(0.4) else g.quantise(g.real(x))


@operator("on integers", since=14)
def on_integers(g, kind):
    """These act on the stored values, whatever the zero point is."""
    x = g.take(stored=True)
    dtype, limits = x.zero.dtype, np.iinfo(x.zero.dtype)
    low, high = (np.asarray(v, dtype) for v in sorted(g.random.integers(limits.min, limits.max, 2)))
    kind = g.pick("Clip", "Max", "Min", "Cast", *["Relu"] * (dtype == np.int8))
    if kind == "Cast":
        widened = g.node("Sub", g.node("Cast", x.name, to=1), floats(x.zero))
        return g.node("Mul", widened, x.scale)
    other = g.partner(x.shape, dtype.type).name if g.chance(0.5) else low
    operands = {"Clip": [low, high], "Relu": []}.get(kind, [other])
    return g.result(g.node(kind, x.name, *operands), x.scale, x.zero, 0)


@operator("PRelu")
def prelu(g, kind):
    x = g.take()
    by_channel = (*x.shape[1:2], *[1] * (x.rank - 2))
    shape = g.pick(by_channel, by_channel, g.broadcast_shape(x.shape))
    return g.node(kind, x, g.constant(g.normal(shape, 0.2, 0.4)))


def second_operand(g, x, positive=False):
    shape = g.pick(x.shape, g.broadcast_shape(x.shape))
    if g.chance(0.15):
        shape = tuple(g.between(2, 3) if size == 1 else g.pick(1, size) for size in x.shape)
    if g.chance(0.4) or not shape:
        values = g.normal(shape)
        return g.constant(floats(np.copysign(np.abs(values) + 0.5, values)))
    return g.new_input(shape, positive=True) if positive else g.partner(shape)


@operator("Add", "Sub", "Mul")
def binary(g, kind):
    x = g.take()
    return g.node(kind, *[x, second_operand(g, x)][:: g.pick(1, -1)])


@operator("Div")
def divide(g, kind):
    x = g.take()
    return g.node(kind, x, second_operand(g, x, positive=True))


@operator("Max", "Min", "Sum", "Mean")
def variadic(g, kind):
    x = g.take()
    others = [second_operand(g, x) for _ in range(g.pick(0, 1, 1, 1, 2))]
    g.may_guess |= len(others) > 1 and kind in ("Sum", "Mean")
    return g.node(kind, *[x, *others][:: g.pick(1, -1)])


@operator("Where")
def where(g, kind):
    x = g.take()
    mask = np.asarray(g.random.random(g.broadcast_shape(x.shape)) < 0.5)
    return g.node(kind, mask, *[x, second_operand(g, x)][:: g.pick(1, -1)])


@operator("BatchNormalization")
def batch_norm(g, kind):
    x = g.take(2, 3, 4, 4, 5)
    gain, bias, mean, spread = (g.normal([x.shape[1]]) for _ in range(4))
    return g.node(kind, x, gain, bias, mean, spread**2 + 0.3, epsilon=g.pick(None, 1e-3, 0.5))
