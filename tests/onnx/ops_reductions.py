"""Reductions, softmax and norms, also as exporters decompose them."""

from builder import floats, ints
from catalogue import operator

REDUCTIONS = "Sum Mean Max Min Prod L1 L2 SumSquare LogSum LogSumExp".split()


@operator(*(f"Reduce{name}" for name in REDUCTIONS))
def reduce(g, kind):
    x = g.take()
    axes, attributes = g.maybe(g.axes(x.rank), 0.9), {"keepdims": g.pick(None, 0, 1)}
    if axes is None and g.opset >= 18:
        attributes["noop_with_empty_axes"] = g.pick(None, 0, 1)
    if kind in ("ReduceMax", "ReduceMin") and not x.bare and g.opset >= 12 and g.chance(0.3):
        return g.result(g.reduce(kind, x.name, axes, **attributes), x.scale, x.zero, 0)
    g.may_guess |= kind == "ReduceLogSumExp"  # it takes two layers, with no scale between
    if kind == "ReduceLogSum":
        x = g.quantise(g.node("Add", g.node("Abs", x), floats(0.5)))
    return g.reduce(kind, x, axes, **attributes)


@operator("ArgMax", "ArgMin")
def arg_extreme(g, kind):
    x = g.take(stored=True)
    indices = g.node(
        kind,
        x.name if g.chance(0.3) else x,
        axis=g.maybe(g.axis(x.rank), 0.9),
        keepdims=g.pick(None, 0, 1),
        select_last_index=g.pick(None, 0, 1) if g.opset >= 12 else None,
    )
    g.usable(indices)
    g.record(indices, 0)


@operator("Softmax", "LogSoftmax", steps=2)
def softmax(g, kind):
    x = g.take()
    return g.node(kind, x, axis=g.maybe(g.axis(x.rank), 0.8))


@operator("decomposed Softmax", steps=2)
def decomposed_softmax(g, kind):
    tensor = g.take()
    x, axes = g.real(tensor), [g.axis(tensor.rank)]
    if g.chance(0.7):
        x = g.node("Sub", x, g.reduce("ReduceMax", x, axes))
    powers = g.node("Exp", x)
    total = g.reduce("ReduceSum", powers, axes)
    if g.chance(0.3):
        return g.node("Sub", x, g.node("Log", total))
    return g.node("Div", powers, total)


def gain_and_bias(g, shape):
    """A bias needs no scale. A gain has 8 bits, so one without a scale is guessed."""
    gain, bias = g.normal(shape, 1, 0.5), g.normal(shape, 0, 0.5)
    return [g.constant(gain), g.quantised_constant(bias)[0] if g.chance(0.4) else bias]


def epsilon(g):
    return g.pick(1e-5, 1e-5, 1e-3, 0.3)


def trailing_axes(g, x):
    return list(range(g.pick(x.rank - 1, g.between(0, x.rank - 1)), x.rank))


@operator("LayerNormalization", steps=2, since=17)
@operator("RMSNormalization", steps=2, since=23)
def layer_norm(g, kind):
    x = g.take()
    first = trailing_axes(g, x)[0]
    gain, bias = gain_and_bias(g, x.shape[first:])
    bias = g.maybe(bias, 0.7) if kind == "LayerNormalization" else None
    return g.node(kind, x, gain, bias, axis=g.spell(first, x.rank), epsilon=g.maybe(epsilon(g)))


@operator("InstanceNormalization", steps=2)
@operator("GroupNormalization", steps=2, since=21)
def channel_norm(g, kind):
    x = g.take(3, 4, 4, 5)
    groups = g.divisor(x.shape[1]) if kind == "GroupNormalization" else None
    parameters = gain_and_bias(g, [x.shape[1]])
    return g.node(kind, x, *parameters, num_groups=groups, epsilon=g.maybe(epsilon(g)))


@operator("decomposed GroupNorm", steps=2)
def decomposed_group_norm(g, kind):
    x = g.take(3, 4, 4)
    groups = g.divisor(x.shape[1])
    inner = [floats([1] * groups), floats([0] * groups)]
    if g.chance(0.2):
        g.may_guess, inner = True, gain_and_bias(g, [groups])
    grouped = g.node("Reshape", x, ints([0, groups, -1]))
    normed = g.node("InstanceNormalization", grouped, *inner, epsilon=epsilon(g))
    gain, bias = gain_and_bias(g, [x.shape[1]] + [1] * (x.rank - 2))
    return g.node("Add", g.node("Mul", g.node("Reshape", normed, ints(x.shape)), gain), bias)


def written_out(g, centred, flaw=None):
    """LayerNorm or RMSNorm node by node. A flaw makes it another function that looks like one."""
    tensor = g.take(2, 3, 3, 4)
    x, axes = g.real(tensor), trailing_axes(g, tensor)

    def mean(of, unless):
        over = [g.pick(*range(tensor.rank - 1))] if flaw == unless else axes
        kind = "ReduceMax" if flaw == "maximum" else "ReduceMean"
        return g.reduce(kind, of, [g.spell(axis, tensor.rank) for axis in over])

    deviation = x
    if centred:
        of = g.partner(tensor.shape) if flaw == "another tensor" else x
        operands = [x, mean(of, "mean's axes")][:: -1 if flaw == "reversed" else 1]
        deviation = g.node("Add" if flaw == "added" else "Sub", *operands)
    if flaw == "power" or g.chance(0.6):
        squares = g.node("Pow", deviation, floats(4 if flaw == "power" else 2))
    else:
        squares = g.node("Mul", deviation, deviation)
    variance = mean(squares, "variance's axes")
    if flaw == "epsilon outside":
        root = g.node("Add", g.node("Sqrt", variance), floats(0.3))
    else:
        root = g.node("Add", variance, floats(0.3 if flaw else epsilon(g)))
        root = root if flaw == "no root" else g.node("Sqrt", root)
    above = x if flaw == "uncentred" else deviation
    if g.chance(0.6):
        y = g.node("Div", above, root)
    else:
        inverse = g.node("Reciprocal", root) if g.chance(0.5) else g.node("Div", floats(1), root)
        y = g.node("Mul", above, inverse)
    shape = tensor.shape[axes[0] :]
    gain, bias = gain_and_bias(g, (tensor.shape[-2], 1) if flaw == "gain's axis" else shape)
    if flaw == "gain's axis" or g.chance(0.8):
        y = g.node("Mul", *[y, gain][:: g.pick(1, -1)])
        y = g.node("Add", y, bias) if centred and g.chance(0.8) else y
    return [y, variance] if flaw == "variance is read" else y


@operator("decomposed LayerNorm", "decomposed RMSNorm", steps=2)
def decomposed_norm(g, kind):
    return written_out(g, centred="Layer" in kind)


@operator("nearly LayerNorm", "nearly RMSNorm", steps=2)
def near_miss(g, kind):
    g.may_guess = g.may_refuse = True
    flaws = ["power", "variance's axes", "maximum", "epsilon outside", "no root", "gain's axis"]
    flaws.append("variance is read")
    if "Layer" in kind:
        flaws += ["mean's axes", "another tensor", "reversed", "added", "uncentred"]
    return written_out(g, "Layer" in kind, g.pick(*flaws))


@operator("LRN", steps=2)
def local_response_norm(g, kind):
    spans = {"alpha": (0.01, 1), "beta": (0.3, 1), "bias": (0.5, 2)}
    attributes = {name: g.maybe(g.uniform(*span), 0.8) for name, span in spans.items()}
    return g.node(kind, g.take(4), size=g.pick(1, 3, 5, 7), **attributes)


@operator("LpNormalization", steps=2)
def lp_norm(g, kind):
    x = g.take()
    axis, p = g.maybe(g.axis(x.rank), 0.8), g.pick(None, 1, 2)
    g.may_guess |= p == 1  # the divisor has 8 bits, and no scale
    return g.node(kind, x, axis=axis, p=p)
