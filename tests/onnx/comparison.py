"""How far apart two tensors are, and what can become of a test."""

from enum import Enum

import numpy as np


class Outcome(Enum):
    AGREED = "agreed"
    APPROXIMATE = "approximate"
    HOST = "host"
    REFUSED = "refused"
    DIFFERENT = "different"
    CRASHED = "crashed"

    @property
    def fails(self):
        return self in (Outcome.DIFFERENT, Outcome.CRASHED)


def wrong_form(ours, theirs):
    if (ours.dtype, ours.shape) == (theirs.dtype, theirs.shape):
        return None
    return f"is {ours.dtype}{list(ours.shape)}, not {theirs.dtype}{list(theirs.shape)}"


def difference(ours, theirs, allowed, *as_right):
    """Says how `ours` is wrong, or returns None.

    Each element may lie `allowed` beyond the span of `theirs` and `as_right`. A float may also be
    off by its own rounding.
    """
    if form := wrong_form(ours, theirs):
        return form
    right = np.stack([theirs, *as_right]).astype(float)
    values = ours.astype(float)
    distance = np.maximum(right.min(0) - values, values - right.max(0))
    rounding = 1e-6 * np.abs(right[0]) if theirs.dtype.kind == "f" else 0
    wrong = ~(distance <= allowed + rounding)
    if not wrong.any():
        return None
    worst = np.unravel_index(np.argmax(np.where(wrong, distance, 0)), ours.shape)
    return (
        f"has {wrong.sum()} of {ours.size} elements off by more than {allowed:g}: "
        f"{ours[worst]}, not {theirs[worst]}, at {[int(i) for i in worst]}"
    )


def resembles(ours, theirs):
    """Whether integers are as close as a sensible guess at an inner scale would leave them."""
    error = np.sqrt(np.mean(np.square(ours.astype(float) - theirs)))
    return error <= 2 + theirs.std() / 4
