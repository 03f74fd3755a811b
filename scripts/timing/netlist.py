"""A design as one flat graph of Yosys's word-level cells."""

import re
from dataclasses import dataclass, field
from typing import Any

Json = dict[str, Any]
Net = int  # 0 and 1 are the constants

MACRO = "sram_macro"
ROM = "function_rom"  # it is logic, but stays one cell until it is mapped
CLOCKS = {"clk_i", "write_clk_i"}
# Each bit of these depends only on the same bit of A and B, and on S.
BITWISE = {"$and", "$or", "$xor", "$xnor", "$not", "$mux"}
STORAGE = re.compile(r"ff|latch|^\$sr$|^\$mem")


class DesignError(Exception):
    """The design breaks a rule."""


def module_name(name: str, module: Json) -> str:
    """The name in the source, without the parameters that Yosys adds."""
    return str(module["attributes"].get("hdlname", name)).lstrip("\\")


def output_pin(kind: str) -> str:
    return "RD_DATA" if kind == "$mem_v2" else "Y"


@dataclass(eq=False)
class Instance:
    path: str
    module: str
    source: Json
    nets: list[Net]  # for each of the source's bits
    parent: "Instance | None"
    # Where paths end: the inputs of its registers, of its macros, and the top's outputs. Each with
    # the source's bit that names it.
    registers: dict[Net, int] = field(default_factory=dict)
    macro_pins: dict[Net, int] = field(default_factory=dict)
    outputs: dict[Net, int] = field(default_factory=dict)
    # What its logic gives to other instances.
    exports: set[Net] = field(default_factory=set)

    def ends(self) -> dict[Net, int]:
        return self.registers | self.macro_pins | self.outputs

    def signal(self, bit: int) -> str:
        """A name for one of the source's bits; a register's own, if it has one."""
        names = [
            (wire["hide_name"], not name.endswith("_q"), len(name), name, wire["bits"].index(bit))
            for name, wire in self.source["netnames"].items()
            if bit in wire["bits"]
        ]
        *_, name, index = min(names)
        return f"{self.path}.{name}[{index}]".lstrip(".")


@dataclass(eq=False, slots=True)
class Cell:
    owner: Instance
    kind: str
    parameters: Json
    inputs: dict[str, list[Net]]
    output: list[Net]
    bitwise: bool

    def inputs_of(self, bit: int) -> list[Net]:
        if self.bitwise:
            return [nets[0 if port == "S" else bit] for port, nets in self.inputs.items()]
        return [net for nets in self.inputs.values() for net in nets]


@dataclass(slots=True)
class Start:
    """Where paths begin: the output of a register or of a macro, or an input of the top."""

    owner: Instance
    bit: int
    is_macro: bool = False
    stored: Net | None = None  # a register's input


class Netlist:
    """Holds only what can reach an output of the top, or a macro."""

    def __init__(self, modules: Json, top: str) -> None:
        self.instances: list[Instance] = []
        self.starts: dict[Net, Start] = {}
        self.macro_bits: dict[Instance, int] = {}
        self.drivers: dict[Net, tuple[Cell, int]] = {}
        self._modules = modules
        self._bit_counts = {name: _bit_count(module) for name, module in modules.items()}
        self._aliases: dict[Net, Net] = {}
        self._net_count = 2

        root = self._instantiate(top, "", None, {})
        for instance in self.instances:
            instance.nets = [self._resolve(net) for net in instance.nets]
            self._add_cells(instance)
        for port in root.source["ports"].values():
            for net, bit in zip(_nets(root, port["bits"]), port["bits"], strict=True):
                if port["direction"] == "input":
                    self.starts[net] = Start(root, bit)
                elif net > 1:
                    root.outputs[net] = bit
        self._find_what_is_used()

    def _instantiate(
        self, name: str, path: str, parent: Instance | None, given: dict[int, Net]
    ) -> Instance:
        source = self._modules[name]
        nets = list(range(self._net_count, self._net_count + self._bit_counts[name]))
        self._net_count += len(nets)
        for bit, net in given.items():
            nets[bit] = net
        instance = Instance(path, module_name(name, source), source, nets, parent)
        self.instances.append(instance)
        for label, cell in source["cells"].items():
            inner = self._modules.get(cell["type"])
            if inner is None or module_name(cell["type"], inner) == MACRO:
                continue
            wired: dict[str, list[tuple[Any, Net]]] = {"input": [], "output": []}
            for port, bits in cell["connections"].items():
                declared = inner["ports"][port]
                wired[declared["direction"]] += zip(
                    declared["bits"], _nets(instance, bits), strict=False
                )
            child_path = f"{path}.{label}".lstrip(".")
            child = self._instantiate(cell["type"], child_path, instance, dict(wired["input"]))
            for bit, net in wired["output"]:
                self._aliases[net] = _nets(child, [bit])[0]
        return instance

    def _resolve(self, net: Net) -> Net:
        while net in self._aliases:
            net = self._aliases[net]
        return net

    def _add_cells(self, owner: Instance) -> None:
        for source in owner.source["cells"].values():
            kind, bits = source["type"], source["connections"]
            if kind in self._modules:
                if module_name(kind, self._modules[kind]) == MACRO:
                    self._add_macro(owner, self._modules[kind], bits)
                continue
            pins = {port: _nets(owner, bits[port]) for port in bits}
            if kind == "$dff":
                for stored, net, bit in zip(pins["D"], pins["Q"], bits["Q"], strict=True):
                    self.starts[net] = Start(owner, bit, stored=stored)
            elif STORAGE.search(kind) and owner.module != ROM:
                raise DesignError(f"{owner.module} has a {kind}; only plain flip-flops are allowed")
            else:
                output = pins.pop(output_pin(kind))
                bitwise = kind in BITWISE and all(
                    len(nets) == len(output) for port, nets in pins.items() if port != "S"
                )
                cell = Cell(owner, kind, source["parameters"], pins, output, bitwise)
                self.drivers.update((net, (cell, bit)) for bit, net in enumerate(output))

    def _add_macro(self, owner: Instance, macro: Json, connections: Json) -> None:
        sizes = {name: int(value, 2) for name, value in macro["parameter_default_values"].items()}
        stored = sizes["UNIT"] * sizes["WORD"] * sizes["DEPTH"]
        self.macro_bits[owner] = self.macro_bits.get(owner, 0) + stored
        for port, bits in connections.items():
            if port in CLOCKS or (port == "write_row_i" and not sizes["TWO_PORT"]):
                continue
            for net, bit in zip(_nets(owner, bits), bits, strict=True):
                if macro["ports"][port]["direction"] == "output":
                    self.starts[net] = Start(owner, bit, is_macro=True)
                elif net > 1:
                    owner.macro_pins[net] = bit

    def _find_what_is_used(self) -> None:
        """Fills in each instance's registers and exports."""
        seen: set[Net] = set()
        whole: set[Cell] = set()
        stack = [(net, instance) for instance in self.instances for net in instance.ends()]
        while stack:
            net, reader = stack.pop()
            driver = self.drivers.get(net)
            if driver and driver[0].owner is not reader:
                driver[0].owner.exports.add(net)
            if net in seen:
                continue
            seen.add(net)
            if driver:
                cell, bit = driver
                if cell.bitwise or cell not in whole:
                    whole.add(cell)
                    stack += [(source, cell.owner) for source in cell.inputs_of(bit)]
            elif (start := self.starts.get(net)) and start.stored is not None and start.stored > 1:
                start.owner.registers[start.stored] = start.bit
                stack.append((start.stored, start.owner))
        for instance in self.instances:
            instance.registers = dict(sorted(instance.registers.items(), key=lambda end: end[1]))


def _bit_count(module: Json) -> int:
    bits = (bit for wire in module["netnames"].values() for bit in wire["bits"])
    return 1 + max((bit for bit in bits if isinstance(bit, int)), default=1)


def _nets(instance: Instance, bits: list[int | str]) -> list[Net]:
    return [instance.nets[bit] if isinstance(bit, int) else int(bit == "1") for bit in bits]
