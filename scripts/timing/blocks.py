"""The longest path and the area of each block of a netlist. docs/timing.md has the method."""

import math
import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field

from netlist import Instance, Net, Netlist
from pieces import Piece, equal_parts, joined
from tools import FLIP_FLOP_AREA, NAND2_AREA, Delays, Tools

# These count as part of the module that holds them.
PARTS = {"delay_line", "transform_pass", "table_macro", "clock_gate", "leading_one"}
# A buffer's columns differ only in the number that they answer to, and in its being odd or even.
COLUMN = "macro_column"
COLUMNS_TIMED = 2


@dataclass(frozen=True)
class Allowance:
    """For a macro, in ns."""

    access: float
    set_up: float


@dataclass
class Cone:
    """Equal cones of one block, with the latest start that any has for each input."""

    piece: Piece
    instance: Instance
    arrivals: list[float]
    set_ups: list[float]


@dataclass
class Block:
    """All instances that have one path from the top, but for their indices."""

    name: str
    module: str
    instances: list[Instance] = field(default_factory=list)


@dataclass
class Measurement:
    block: str
    module: str
    count: int
    gates: float = 0  # of all instances, without the blocks that they hold
    flip_flops: int = 0
    macro_bits: int = 0
    ns: float = 0
    start: str = ""
    end: str = ""
    report: str = ""


def blocks_of(netlist: Netlist) -> list[Block]:
    blocks: dict[str, Block] = {}
    for instance in netlist.instances:
        holder = instance
        while holder.module in PARTS and holder.parent:
            holder = holder.parent
        labels = [part for part in holder.path.split(".") if not re.match(r"g_|genblk", part)]
        name = ".".join(re.sub(r"^u_|\[\d+\]", "", label) for label in labels) or holder.module
        blocks.setdefault(name, Block(name, holder.module)).instances.append(instance)
    return sorted(blocks.values(), key=lambda block: block.name)


class Meter:
    def __init__(self, netlist: Netlist, tools: Tools, delays: Delays, macro: Allowance) -> None:
        self._netlist = netlist
        self._tools = tools
        self._delays = delays
        self._macro = macro
        # For each instance, every path that ends in it, from its start, through whatever modules.
        self._parts = {i: equal_parts(netlist, i.ends()) for i in netlist.instances}
        # A piece holds one of several equal parts, so the others count as further readers.
        self._readers: Counter[Net] = Counter()
        for kinds in self._parts.values():
            self._readers.update({net for first, *_ in kinds for net in first.inputs})
            self._readers.update(net for _, *rest in kinds for part in rest for net in part.inputs)

    def measure(self, block: Block, with_area: bool) -> Measurement:
        count = sum(instance.module == block.module for instance in block.instances)
        result = Measurement(block.name, block.module, count)
        for cone in self._distinct_cones(block):
            path = self._tools.longest_path(cone.piece, cone.arrivals, cone.set_ups)
            if path and path.ns > result.ns:
                result.ns, result.report = path.ns, path.report
                result.start = self._start_name(cone.piece.inputs[path.start])
                end = cone.instance.ends()[cone.piece.outputs[path.end]]
                result.end = cone.instance.signal(end)
        result.flip_flops = sum(len(instance.registers) for instance in block.instances)
        result.macro_bits = sum(self._netlist.macro_bits.get(i, 0) for i in block.instances)
        if with_area:
            result.gates = (
                self._logic_gates(block) + result.flip_flops * FLIP_FLOP_AREA / NAND2_AREA
            )
        return result

    def _logic_gates(self, block: Block) -> float:
        """An instance's parts that it has equally often are mapped together."""
        gates: dict[str, float] = {}
        total = 0.0
        for instance in block.instances:
            ends = instance.ends()
            outputs = [*ends, *sorted(instance.exports - ends.keys())]
            kinds = equal_parts(self._netlist, outputs, instance)
            for copies in {len(kind) for kind in kinds}:
                parts = [kind[0] for kind in kinds if len(kind) == copies]
                piece = joined(self._netlist, parts, instance)
                if piece.text not in gates:
                    gates[piece.text] = self._tools.gates(piece)
                total += copies * gates[piece.text]
        return total

    def _distinct_cones(self, block: Block) -> list[Cone]:
        cones: dict[str, Cone] = {}
        for instance in block.instances[-COLUMNS_TIMED if block.module == COLUMN else 0 :]:
            kinds = self._parts[instance]
            piece = joined(self._netlist, [kind[0] for kind in kinds])
            if not piece.inputs:
                continue
            # One part stands for all of its kind, so each of its pins takes the worst of theirs.
            worst: dict[tuple[str, Net], float] = defaultdict(float)
            for kind in kinds:
                for part in kind:
                    for pin, net in zip(kind[0].inputs, part.inputs, strict=True):
                        worst["i", pin] = max(worst["i", pin], self._arrival(net))
                    for pin, net in zip(kind[0].outputs, part.outputs, strict=True):
                        worst["o", pin] = max(worst["o", pin], self._set_up(instance, net))
            arrivals = [worst["i", net] for net in piece.inputs]
            set_ups = [worst["o", net] for net in piece.outputs]
            cone = cones.setdefault(piece.text, Cone(piece, instance, arrivals, set_ups))
            cone.arrivals = [max(both) for both in zip(cone.arrivals, arrivals, strict=True)]
            cone.set_ups = [max(both) for both in zip(cone.set_ups, set_ups, strict=True)]
        return list(cones.values())

    def _arrival(self, net: Net) -> float:
        """A signal that n cones read reaches them through a tree of log4(n) inverters."""
        start = self._netlist.starts.get(net)
        own = self._macro.access if start and start.is_macro else self._delays.clock_to_output
        return own + self._delays.fan_out_of_four * math.log(self._readers[net], 4)

    def _set_up(self, instance: Instance, net: Net) -> float:
        return max(self._delays.set_up, self._macro.set_up if net in instance.macro_pins else 0)

    def _start_name(self, net: Net) -> str:
        start = self._netlist.starts.get(net)
        return start.owner.signal(start.bit) if start else "an undriven wire"
