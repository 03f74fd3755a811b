"""The operators that random graphs are made of.

Each is a function that adds its nodes to a Builder. It returns the name of its float result, a
Tensor if it has quantised that itself, a list of either, or None if its result is no operand.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

OPERATORS = {}


@dataclass(frozen=True)
class Operator:
    name: str
    add: Callable
    steps: int
    since: int
    family: str


def operator(*names, steps=1, since=11, family=None):
    """Registers a function under each name. It is called with the Builder and that name.

    Names that are registered together are a family, unless `family` says otherwise.
    """

    def register(function):
        for name in names:
            add = partial(function, kind=name)
            OPERATORS[name] = Operator(name, add, steps, since, family or names[0])
        return function

    return register
