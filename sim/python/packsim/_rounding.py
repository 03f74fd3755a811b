"""From float weights to the tensors of a workload."""

from __future__ import annotations

from typing import Any, TypeAlias

import torch
from torch import Tensor

Spec: TypeAlias = dict[str, Any]

_GROUP = 32
_FINEST_SCALE = 1e-20
#: A stored bias stays within this.
LARGEST_BIAS = 2**30
# How a group's multiplier may lie from the one that just spans its weights. Clipping the ends can
# leave less error.
_MULTIPLIERS_TRIED = (-2, -1, 0, 1)
_ZERO_POINTS_TRIED = (-1, 0, 1)


def with_one_scale(values: Tensor, kind: torch.dtype) -> Spec:
    """For a norm's weights or its bias."""
    scale = max(float(values.abs().max()) / min(torch.iinfo(kind).max, LARGEST_BIAS), _FINEST_SCALE)
    return {"file": (values.double() / scale).round().to(kind).numpy(), "scale": scale}


def _row_scales(weights: Tensor, most: int, finest: Tensor | float) -> Tensor:
    return (weights.abs().amax(1) / most).clamp(min=finest).clamp(min=_FINEST_SCALE)[:, None]


def by_row(weights: Tensor, kind: torch.dtype, finest: Tensor | float = 0) -> tuple[Spec, Tensor]:
    """Symmetric, with a scale for each row. Also returns the weights that the integers mean."""
    scales = _row_scales(weights, torch.iinfo(kind).max, finest)
    stored = (weights / scales).round()
    spec = {"file": stored.to(kind).contiguous().numpy(), "scale": {"file": scales[:, 0].numpy()}}
    return spec, stored * scales


def _nibbles(lsbs: Tensor, multipliers: Tensor, zero_points: Tensor) -> Tensor:
    """The nearest that are int4, and expand to int8."""
    steps = (lsbs / multipliers).round()
    steps = steps.clamp((-128 / multipliers).ceil(), (127 / multipliers).floor())
    return (steps + zero_points).clamp(-8, 7)


def as_int4(weights: Tensor, importance: Tensor, finest: Tensor | float = 0) -> tuple[Spec, Tensor]:
    """As `by_row`. Each group takes the multiplier and the zero point with the least squared error,
    in which a column counts by its `importance`."""
    scales = _row_scales(weights, 127, finest)
    columns = weights.shape[1]

    def grouped(rows: Tensor) -> Tensor:
        return torch.nn.functional.pad(rows, (0, -columns % _GROUP)).unflatten(-1, (-1, _GROUP))

    lsbs, counts = grouped(weights / scales), grouped(importance)
    low, high = lsbs.amin(2, True).clamp(max=0), lsbs.amax(2, True).clamp(min=0)
    least = torch.full_like(low, torch.inf)
    multipliers, zero_points = torch.ones_like(low), torch.zeros_like(low)
    for more in _MULTIPLIERS_TRIED:
        multiplier = (((high - low) / 15).ceil() + more).clamp(1, 16)
        for shift in _ZERO_POINTS_TRIED:
            zero_point = ((-0.5 - (low + high) / 2 / multiplier).round() + shift).clamp(-8, 7)
            meant = (_nibbles(lsbs, multiplier, zero_point) - zero_point) * multiplier
            error = ((meant - lsbs).square() * counts).sum(2, True)
            multipliers = torch.where(error < least, multiplier, multipliers)
            zero_points = torch.where(error < least, zero_point, zero_points)
            least = torch.minimum(error, least)

    def stored(values: Tensor) -> Spec:
        return {"file": values.flatten(1)[:, :columns].to(torch.int8).contiguous().numpy()}

    nibbles = _nibbles(lsbs, multipliers, zero_points)
    groups = {
        "size": _GROUP,
        "multipliers": stored(multipliers),
        "zero_points": stored(zero_points),
    }
    spec = stored(nibbles) | {
        "type": "int4",
        "scale": {"file": scales[:, 0].numpy()},
        "groups": groups,
    }
    return spec, ((nibbles - zero_points) * multipliers).flatten(1)[:, :columns] * scales
