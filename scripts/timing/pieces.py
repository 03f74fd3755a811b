"""Cuts pieces of combinational logic from a netlist, for the tools to map.

A piece starts at registers, macros and ports; with `within`, at the edge of that instance. Its text
names no signal, so equal pieces have equal texts, and only one of them has to be mapped.
"""

import json
from collections.abc import Iterable
from dataclasses import dataclass

from netlist import Cell, Instance, Json, Net, Netlist, output_pin


@dataclass
class Piece:
    text: str  # a module `piece` with the ports `i` and `o`, in Yosys's JSON
    inputs: list[Net]
    outputs: list[Net]
    has_logic: bool


def equal_parts(
    netlist: Netlist, ends: Iterable[Net], within: Instance | None = None
) -> list[list[Piece]]:
    """The logic of `ends` in parts that share no cell, with a list for each kind of part."""
    kinds: dict[str, list[Piece]] = {}
    for group in _connected_ends(netlist, list(ends), within):
        part = _cut(netlist, group, within)
        kinds.setdefault(part.text, []).append(part)
    return list(kinds.values())


def joined(netlist: Netlist, parts: list[Piece], within: Instance | None = None) -> Piece:
    if len(parts) == 1:
        return parts[0]
    return _cut(netlist, [net for part in parts for net in part.outputs], within)


def _driver(netlist: Netlist, net: Net, within: Instance | None) -> tuple[Cell, int] | None:
    driver = netlist.drivers.get(net)
    return driver if driver and within in (None, driver[0].owner) else None


def _connected_ends(netlist: Netlist, ends: list[Net], within: Instance | None) -> list[list[Net]]:
    """The ends in groups whose logic shares cells. Those without logic make one group."""
    leaders = list(range(len(ends)))  # a forest of the ends' indices, with a tree for each group
    first_reader: dict[Cell, int] = {}
    seen: set[Net] = set()

    def root(index: int) -> int:
        while leaders[index] != index:
            leaders[index] = leaders[leaders[index]]
            index = leaders[index]
        return index

    for index, end in enumerate(ends):
        stack = [end]
        while stack:
            net = stack.pop()
            if (driver := _driver(netlist, net, within)) is None:
                continue
            cell, bit = driver
            if cell not in first_reader or (cell.bitwise and net not in seen):
                stack += cell.inputs_of(bit)
            seen.add(net)
            leaders[root(index)] = root(first_reader.setdefault(cell, index))

    groups: dict[int | None, list[Net]] = {}
    for index, end in enumerate(ends):
        groups.setdefault(root(index) if end in seen else None, []).append(end)
    return list(groups.values())


def _cut(netlist: Netlist, outputs: list[Net], within: Instance | None) -> Piece:
    numbers: dict[Net, int | str] = {0: "0", 1: "1"}  # in the piece
    inputs: list[Net] = []
    needed: dict[Cell, list[int]] = {}  # the bits of each cell's output
    stack = outputs[::-1]
    while stack:
        net = stack.pop()
        if net in numbers:
            continue
        numbers[net] = len(numbers)
        if (driver := _driver(netlist, net, within)) is None:
            inputs.append(net)
            continue
        cell, bit = driver
        if cell.bitwise or cell not in needed:
            stack += reversed(cell.inputs_of(bit))
        needed.setdefault(cell, []).append(bit)

    def numbered(nets: Iterable[Net]) -> list[int | str]:
        return [numbers.setdefault(net, len(numbers)) for net in nets]

    cells: Json = {}
    for cell, bits in needed.items():
        pins, parameters = cell.inputs | {output_pin(cell.kind): cell.output}, cell.parameters
        if cell.bitwise:
            pins = {p: nets if p == "S" else [nets[b] for b in bits] for p, nets in pins.items()}
            parameters = {k: len(bits) if "WIDTH" in k else v for k, v in parameters.items()}
        cells[f"$c{len(cells)}"] = {
            "type": cell.kind,
            "parameters": parameters,
            "connections": {port: numbered(nets) for port, nets in pins.items()},
        }
    ports = {
        "i": {"direction": "input", "bits": numbered(inputs)},
        "o": {"direction": "output", "bits": numbered(outputs)},
    }
    text = json.dumps({"modules": {"piece": {"ports": ports, "cells": cells}}})
    return Piece(text, inputs, outputs, bool(cells))
