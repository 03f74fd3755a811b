"""Operators that only move values, and Resize."""

import math

import numpy as np
from builder import Tensor, Unfit, floats, ints
from catalogue import operator

FAR = np.iinfo(np.int64).max


def movement(*names, ranks=(), since=11):
    """Registers `move(g, kind, x, source)`, which reads `source`: x's floats, or its integers.

    The result keeps x's scale and must be exact; or it gets another scale, or none.
    """

    def register(move):
        @operator(*names, since=since)
        def add(g, kind):
            x = g.take(*ranks)
            form = "bare" if x.bare else g.pick("integers", "same", "same", "other", "bare")
            results = move(g, kind, x, x.name if form == "integers" else g.real(x))
            finish = {
                "integers": lambda name: g.result(name, x.scale, x.zero, 0),
                "same": lambda name: g.quantise(name, 0, x),
                "other": g.quantise,
                "bare": lambda name: Tensor(name, g.usable(name).shape, steps=x.steps),
            }[form]
            return [finish(name) for name in ([results] if isinstance(results, str) else results)]

        return move

    return register


@movement("Slice")
def slice_(g, kind, x, source):
    implicit = g.chance(0.2)
    axes = list(range(g.between(1, x.rank))) if implicit else g.axes(x.rank)
    starts, ends, steps = [], [], []
    for size in (x.shape[axis] for axis in axes):
        first, last = sorted([g.between(0, size - 1), g.between(0, size - 1)])
        step = g.pick(1, 1, 1, 2, 3, -1, -1, -2)
        start, end = (first, last + 1) if step > 0 else (last, first - 1)
        beyond = g.pick(size, size + 5, FAR) if step > 0 else g.pick(-size - 1, -FAR)
        starts.append(g.spell(start, size))
        ends.append(g.spell(end, size) if 0 <= end < size and g.chance(0.7) else beyond)
        steps.append(step)
    strides = None if set(steps) == {1} and g.chance(0.5) else ints(steps)
    return g.node(kind, source, ints(starts), ints(ends), None if implicit else ints(axes), strides)


@movement("Split")
def split(g, kind, x, source):
    axis = g.axis(x.rank)
    size, attributes, sizes = x.shape[axis], {"axis": axis}, None
    parts = min(size, g.between(2, 3))
    if g.chance(0.6) or (g.opset < 18 and size % parts):
        cuts = sorted(1 + g.random.permutation(size - 1)[: parts - 1])
        sizes = np.diff([0, *cuts, size]).tolist()
    elif g.opset >= 18:
        attributes["num_outputs"] = parts
    return g.moved_attributes(13, kind, source, parts, attributes, split=sizes)


@movement("Gather")
def gather(g, kind, x, source):
    axis = g.axis(x.rank)
    shape = g.pick((), (g.between(1, 6),), (g.between(1, 6),), (2, g.between(1, 3)))
    indices = g.random.integers(-x.shape[axis], x.shape[axis], shape)
    return g.node(kind, source, np.asarray(indices, g.pick(np.int64, np.int32)), axis=axis)


def pad_operands(g, x, mode):
    axes = g.axes(x.rank) if g.opset >= 18 and g.chance(0.4) else None
    before, after = [], []
    for size in x.shape if axes is None else (x.shape[axis] for axis in axes):
        cuts = [g.between(0, (size - 1) // 2) if g.chance(0.15) else 0 for _ in range(2)]
        most = min(3, size - sum(cuts) - 1) if mode in ("reflect", "wrap") else 3
        for pads, cut in zip((before, after), cuts, strict=True):
            pads.append(-cut if cut else g.pick(0, g.between(0, most)))
    return ints(before + after), None if axes is None else ints(axes)


@movement("Pad")
def pad(g, kind, x, source):
    mode = g.pick(None, "constant", "edge", "reflect", *["wrap"] * (g.opset >= 19))
    pads, axes = pad_operands(g, x, mode)
    on_integers = not x.bare and source == x.name
    return g.node(kind, source, pads, g.maybe(x.zero) if on_integers else None, axes, mode=mode)


@operator("Pad with a value")
def pad_with_value(g, kind):
    x = g.take()
    pads, axes = pad_operands(g, x, "constant")
    return g.node("Pad", x, pads, floats(g.uniform(-4, 4)), axes)


@movement("Expand")
def expand(g, kind, x, source):
    shape = [g.between(1, 4) if size == 1 else g.pick(1, size) for size in x.shape]
    return g.node(kind, source, ints([g.between(1, 3)] * g.pick(0, 1) + shape))


@movement("Tile")
def tile(g, kind, x, source):
    return g.node(kind, source, ints([g.pick(1, 1, 2, 3) for _ in x.shape]))


def repeated_to_fit(g, x, source, multiples):
    repeats = [m // math.gcd(m, size) for m, size in zip(multiples, x.shape, strict=True)]
    return source if max(repeats) == 1 else g.node("Tile", source, ints(repeats))


@movement("DepthToSpace", ranks=[4])
def depth_to_space(g, kind, x, source):
    block = g.pick(2, 2, 3)
    source = repeated_to_fit(g, x, source, (1, block * block, 1, 1))
    return g.node(kind, source, blocksize=block, mode=g.pick(None, "DCR", "CRD"))


@movement("SpaceToDepth", ranks=[4])
def space_to_depth(g, kind, x, source):
    block = g.pick(2, 2, 3)
    return g.node(kind, repeated_to_fit(g, x, source, (1, 1, block, block)), blocksize=block)


@movement("Transpose", ranks=[2, 3, 4, 4, 5])
def transpose(g, kind, x, source):
    return g.node(kind, source, perm=g.maybe(g.random.permutation(x.rank).tolist(), 0.9))


@movement("Reshape")
def reshape(g, kind, x, source):
    shape = g.factors(x, g.between(1, 5))
    shape = [0 if x.shape[i : i + 1] == (n,) and g.chance(0.5) else n for i, n in enumerate(shape)]
    if g.chance(0.5):
        shape[g.between(0, len(shape) - 1)] = -1
    if g.chance(0.25):
        leading = g.node("Gather", g.node("Shape", source), ints([0]))
        return g.node(kind, source, g.node("Concat", leading, ints([-1]), axis=0))
    return g.node(kind, source, ints(shape))


@movement("Flatten")
def flatten(g, kind, x, source):
    return g.node(kind, source, axis=g.maybe(g.between(-x.rank, x.rank), 0.8))


@movement("Squeeze")
def squeeze(g, kind, x, source):
    ones = [g.spell(axis, x.rank) for axis, size in enumerate(x.shape) if size == 1]
    if not ones:
        raise Unfit("nothing to squeeze")
    return g.moved_attributes(13, kind, source, axes=g.maybe(ones[: g.between(1, len(ones))], 0.7))


@movement("Unsqueeze", ranks=[1, 2, 3, 4])
def unsqueeze(g, kind, x, source):
    rank = x.rank + g.between(1, 2)
    axes = [g.spell(int(axis), rank) for axis in g.random.permutation(rank)[x.rank :]]
    return g.moved_attributes(13, kind, source, axes=axes)


@movement("Identity", "Dropout")
def identity(g, kind, x, source):
    return g.node(kind, source)


@operator("Concat")
def concat(g, kind):
    x = g.take()
    axis, parts = g.axis(x.rank), [x]
    for _ in range(g.pick(0, 1, 1, 1, 2, 3)):
        shape = list(x.shape)
        shape[axis] = g.pick(shape[axis], g.between(1, 5))
        part = g.constant(g.normal(shape)) if g.chance(0.2) else g.partner(shape)
        parts.insert(g.between(0, len(parts)), part)
    return g.node(kind, *parts, axis=axis)


def resized(g, x, source, **attributes):
    modes = [None, "half_pixel", "pytorch_half_pixel", "align_corners", "asymmetric"]
    modes += ["half_pixel_symmetric"] * (g.opset >= 19) + ["tf_half_pixel_for_nn"] * (g.opset < 13)
    mode = g.pick(*modes) if g.chance(0.95) else "tf_crop_and_resize"
    axes = list(range(2, x.rank))
    named = g.opset >= 18 and g.chance(0.3)
    if named:
        attributes["axes"] = axes = axes[:: g.pick(1, -1)]
    kept = [] if named else x.shape[:2]
    # Before opset 13, an operand that is not used has to be there, and empty.
    region = scales = floats([]) if g.opset < 13 else None
    sizes = None
    if mode == "tf_crop_and_resize":
        g.may_refuse = True
        starts, ends = ([g.uniform(low, low + 0.4) for _ in axes] for low in (0, 0.6))
        region = floats([0] * len(kept) + starts + [1] * len(kept) + ends)
    if g.chance(0.5):
        factors = [g.pick(2, 2, 3, 1, 1.5, 0.5, 0.75, g.uniform(0.4, 2.5)) for _ in axes]
        scales = floats([1] * len(kept) + factors)
    else:
        sizes = ints([*kept, *(g.between(1, 2 * x.shape[axis] + 1) for axis in axes)])
        if named:
            attributes["keep_aspect_ratio_policy"] = g.pick(None, "not_larger", "not_smaller")
    attributes["coordinate_transformation_mode"] = mode
    return g.node("Resize", source, region, scales, sizes, **attributes)


@movement("Resize nearest", ranks=[3, 4, 4, 4])
def resize_nearest(g, kind, x, source):
    rounding = g.pick(None, "round_prefer_floor", "round_prefer_ceil", "floor", "ceil")
    return resized(g, x, source, mode=g.maybe("nearest"), nearest_mode=rounding)


@operator("Resize linear")
def resize_linear(g, kind):
    x = g.take(3, 4, 4, 4)
    return resized(g, x, x, mode="linear")
