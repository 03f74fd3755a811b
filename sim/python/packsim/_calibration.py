"""A Transformer in float, which notes what passes along each of its edges."""

from __future__ import annotations

from functools import partial
from typing import TypeAlias

import torch
from torch import Tensor
from torch.nn import functional

from ._families import Part, Transformer

#: A part of a copy; the outer parts have no number.
Place: TypeAlias = tuple[int | None, str]

_FUNCTIONS = {
    "gelu": functional.gelu,
    "gelu_tanh": partial(functional.gelu, approximate="tanh"),
    "relu": functional.relu,
    "silu": functional.silu,
    "tanh": torch.tanh,
}


class Edge:
    """Of the rows that a part has given, by column."""

    def __init__(self, columns: int) -> None:
        self._lows, self._highs, self._sums, self._squares = torch.zeros(4, columns)
        self._rows = 0

    def add(self, rows: Tensor) -> None:
        """A text's first row counts only for the range: it is often far from all others."""
        self._lows = self._lows.minimum(rows.amin(0))
        self._highs = self._highs.maximum(rows.amax(0))
        typical = rows[1:]
        self._rows += len(typical)
        self._sums = self._sums + typical.sum(0)
        self._squares = self._squares + typical.square().sum(0)

    def divide(self, factors: Tensor) -> None:
        self._lows, self._highs = self._lows / factors, self._highs / factors
        self._sums, self._squares = self._sums / factors, self._squares / factors.square()

    @property
    def ends(self) -> tuple[float, float]:
        return float(self._lows.min()), float(self._highs.max())

    @property
    def peaks(self) -> Tensor:
        return self._highs.maximum(-self._lows)

    @property
    def largest(self) -> float:
        return float(self.peaks.max())

    @property
    def means(self) -> Tensor:
        return self._sums / max(self._rows, 1)

    @property
    def energies(self) -> Tensor:
        """The mean squares. Without a typical row, those of the peaks."""
        return self._squares / self._rows if self._rows else self.peaks.square()


class Calibration:
    """Its steps are those of models/ops/decoder.h and encoder.h, under the same names."""

    def __init__(self, model: Transformer) -> None:
        self.edges: dict[Place, Edge] = {}
        #: By product, the edge that it reads.
        self.sources: dict[Place, Place] = {}
        self._model = model
        self._keys = model.keys
        self._copy: int | None = None
        self._results: dict[Place, Tensor] = {}  # of the text in hand

    def take(self, tokens: list[int]) -> Tensor:
        """Run one text, and return its logits or its last hidden states."""
        outer = self._model.outer
        self._copy = None
        x = self._note("embedding", outer["embedding"].weight[tokens])
        if "positions" in outer:
            places = self._note("positions", outer["positions"].weight[: len(tokens)])
            x = self._note("add0", self._results[x] + self._results[places])
        x = self._decoder(x) if self._model.is_decoder else self._encoder(x)
        return self._results[x]

    def _decoder(self, x: Place) -> Place:
        activation = self._keys["activation"]
        for copy, parts in enumerate(self._model.copies):
            self._copy = copy
            x = self._add("add1", self._attend(self._norm("norm1", x)), x)
            normal = self._norm("norm2", x)
            if "gate" in parts:
                gate, up = self._product("gate", normal, activation), self._product("up", normal)
                inner = self._note("product", self._results[gate] * self._results[up])
            else:
                inner = self._product("up", normal, activation)
            x = self._add("add2", self._product("down", inner), x)
            self._results = {x: self._results[x]}
        self._copy = None
        return self._product("head", self._norm("norm", x))

    def _encoder(self, x: Place) -> Place:
        x = self._norm("norm", x)
        for copy in range(len(self._model.copies)):
            self._copy = copy
            x = self._norm("norm1", self._add("add1", self._attend(x), x))
            inner = self._product("ffn1", x, self._keys["activation"])
            x = self._norm("norm2", self._add("add2", self._product("ffn2", inner), x))
            self._results = {x: self._results[x]}
        self._copy = None
        if "pooler" in self._model.outer:
            self._results[x] = self._results[x][:1]
            x = self._product("pooler", x, self._model.pooler_activation)
        return self._product("head", x) if "head" in self._model.outer else x

    def _attend(self, x: Place) -> Place:
        q, k, v = (self._product(name, x) for name in "qkv")
        size = self._results[q].shape[1] // self._keys["heads"]
        if "frequencies" in self._keys:
            q, k = self._rotate("rotate_q", q, size), self._rotate("rotate_k", k, size)
        by_head = (self._results[p].unflatten(1, (-1, size)).transpose(0, 1) for p in (q, k, v))
        mixed = functional.scaled_dot_product_attention(
            *by_head, is_causal=self._model.is_decoder, enable_gqa=True
        )
        return self._product(
            "projection", self._note("attention", mixed.transpose(0, 1).flatten(1))
        )

    def _rotate(self, name: str, x: Place, size: int) -> Place:
        one, other = self._results[x].unflatten(1, (-1, size)).chunk(2, dim=2)
        angles = torch.arange(len(one))[:, None, None] * torch.tensor(self._keys["frequencies"])
        cos, sin = angles.cos(), angles.sin()
        turned = torch.cat([one * cos - other * sin, other * cos + one * sin], dim=2)
        return self._note(name, turned.flatten(1))

    def _norm(self, name: str, x: Place) -> Place:
        part, rows, epsilon = self._part(name), self._results[x], self._keys["epsilon"]
        if self._model.is_decoder and self._keys.get("norm") != "layer":
            return self._note(name, functional.rms_norm(rows, rows.shape[1:], part.weight, epsilon))
        normal = functional.layer_norm(rows, rows.shape[1:], part.weight, part.bias, epsilon)
        return self._note(name, normal)

    def _product(self, name: str, x: Place, activation: str = "") -> Place:
        part = self._part(name)
        self.sources[self._copy, name] = x
        sums = functional.linear(self._results[x], part.weight, part.bias)
        return self._note(name, _FUNCTIONS[activation](sums) if activation else sums)

    def _add(self, name: str, a: Place, b: Place) -> Place:
        return self._note(name, self._results[a] + self._results[b])

    def _part(self, name: str) -> Part:
        return (self._model.outer if self._copy is None else self._model.copies[self._copy])[name]

    def _note(self, name: str, rows: Tensor) -> Place:
        place = (self._copy, name)
        self.edges.setdefault(place, Edge(rows.shape[1])).add(rows)
        self._results[place] = rows
        return place
