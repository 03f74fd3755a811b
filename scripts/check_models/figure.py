"""A measured figure, and the bounds that it is held to."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import inf


@dataclass
class Figure:
    name: str
    value: float
    least: float = -inf
    most: float = inf

    @property
    def misses(self) -> bool:
        return not self.least <= self.value <= self.most

    def __str__(self) -> str:
        bounds = [f"at least {self.least:g}"] * (self.least > -inf)
        bounds += [f"at most {self.most:g}"] * (self.most < inf)
        value = f"{self.value:,}" if isinstance(self.value, int) else f"{self.value:.4f}"
        return f"{self.name:<72} {value:>14}  {', '.join(bounds)}{'  MISSED' * self.misses}"


Figures = Iterator[Figure]


def must_hold(name: str, holds: bool) -> Figure:
    return Figure(name, int(holds), least=1)
