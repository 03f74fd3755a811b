"""Narrows the range of a gated product, without changing what the model computes.

A few of its channels reach thousands on a text's first token, while most values are under 0.1, and
one int16 scale serves neither. Dividing such a channel's row of `up` by a factor, and multiplying
its column of `down` by the same, moves some of that range into the weights.
"""

from __future__ import annotations

from torch import Tensor

from ._calibration import Calibration, Edge
from ._families import Part, Transformer

_NARROWINGS = (1, 2, 4, 8, 16, 32, 64)


def _noise(
    product: Edge, down: Tensor, factors: Tensor, input_lsbs: float, weight_lsbs: int
) -> float:
    """In proportion to the variance that rounding both operands adds to the results of `down`."""
    weights = down * factors
    input_step = (product.peaks / factors).max() / input_lsbs
    weight_steps = weights.abs().amax(1) / weight_lsbs
    energy = (product.energies / factors.square()).sum()
    return float(input_step**2 * weights.square().sum() + weight_steps.square().sum() * energy)


def balance(
    model: Transformer, calibration: Calibration, input_lsbs: float, weight_lsbs: int
) -> None:
    """Change both, with the least noise for operands that have so many steps up to their peak."""
    for copy, parts in enumerate(model.copies):
        if "gate" not in parts or calibration.edges[copy, "product"].largest == 0:
            continue
        product, up, down = calibration.edges[copy, "product"], parts["up"], parts["down"]
        choices = [(product.peaks * times / product.largest).clamp(min=1) for times in _NARROWINGS]
        noises = [_noise(product, down.weight, f, input_lsbs, weight_lsbs) for f in choices]
        factors = choices[noises.index(min(noises))]
        parts["up"] = Part(
            up.weight / factors[:, None], None if up.bias is None else up.bias / factors
        )
        parts["down"] = Part(down.weight * factors, down.bias)
        product.divide(factors)
        calibration.edges[copy, "up"].divide(factors)
