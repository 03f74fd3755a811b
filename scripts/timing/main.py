"""Times the RTL block by block against the reference cell, and checks its memories' ports.

Exit status 1 says that a block is too slow or that a check failed, 2 that the input is wrong, and 3
that a tool failed. docs/timing.md has the method.
"""

import argparse
import dataclasses
import gc
import hashlib
import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from blocks import Allowance, Measurement, Meter, blocks_of
from memories import check_memories
from model import compare, model_gates
from netlist import DesignError, Netlist
from tools import Delays, ToolError, Tools

ROOT = Path(__file__).resolve().parents[2]
TOP = "pack_core"
TECHNOLOGY = ROOT / "configs/technology/45nm.yaml"
LIMIT = 1.15
# Shares of the plain reference cell's path.
MACRO_ACCESS = 0.5
MACRO_SET_UP = 0.15
REFERENCE = ROOT / "rtl/array/pack_cell.sv"
REFERENCE_SHA256 = "03a3c730a5b77c41f9a32888790ba29cd5a5169095ad46793e4b962825bfe1b7"
# INPUT_BITS, WEIGHT_BITS and the most SUM_BITS of the reference, for each Winograd tile.
CELL_BITS = {0: (9, 9, 64), 2: (11, 13, 34), 4: (16, 15, 38)}
NOT_IN_THE_ENGINE = {"bench", "formal", "ideal"}


class UsageError(Exception):
    """The command line cannot be followed."""


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="timing.sh", description=__doc__)
    add = parser.add_argument
    add("config", nargs="?", default="pack2304")
    add("--set", action="append", default=[], metavar="KEY=VALUE", help="changes the config")
    add("--block", action="append", default=[], metavar="NAME", help="only blocks with this text "
        "in their name or module's")  # fmt: skip
    add("--top", default=TOP, metavar="MODULE", help="times this module alone")
    add("-G", action="append", default=[], metavar="NAME=VALUE", help="a parameter of the top")
    add("-D", action="append", default=[], metavar="NAME=VALUE", help="a size; with any of these, "
        "none comes from a config")  # fmt: skip
    add("--rtl-dir", type=Path, default=ROOT / "rtl", metavar="DIR")
    add("--no-area", action="store_true", help="takes about half the time")
    add("--check-model", action="store_true", help="also fails if the model's area differs from "
        "the mapped one")  # fmt: skip
    add("--paths", action="store_true", help="prints every path's ends, and a failing one's gates")
    add("--json", type=Path, metavar="FILE")
    add("--jobs", type=int, default=1, metavar="N")
    arguments = parser.parse_args()
    if arguments.check_model and not maps_a_whole_config(arguments):
        parser.error("--check-model needs a whole config: no -D, --top, --block or --no-area")
    return arguments


def maps_a_whole_config(arguments: argparse.Namespace) -> bool:
    return arguments.top == TOP and not (arguments.D or arguments.block or arguments.no_area)


def packsim(*words: str) -> str:
    """Its output. If it fails, it has said why, and its status is ours."""
    program = os.environ.get("PACKSIM", ROOT / "scripts/run.sh")
    done = subprocess.run([program, *words], text=True, stdout=subprocess.PIPE)
    if done.returncode != 0:
        sys.exit(done.returncode)
    return done.stdout


def config_words(arguments: argparse.Namespace) -> list[str]:
    return [arguments.config, *(word for setting in arguments.set for word in ("--set", setting))]


def sizes_of(arguments: argparse.Namespace) -> dict[str, str]:
    defines = arguments.D
    if not defines:
        shown = packsim("show", *config_words(arguments), "--set", "buffers.sram=macros", "--rtl")
        defines = [word[2:] for word in shown.split() if word.startswith("-D")]
    return dict(define.partition("=")[::2] for define in defines)


def sources(rtl: Path) -> list[Path]:
    """Packages first."""
    files = [file for file in rtl.glob("*/*.sv") if file.parent.name not in NOT_IN_THE_ENGINE]
    return sorted(files, key=lambda file: (not file.stem.endswith("_pkg"), file))


def reference_cell(tools: Tools, delays: Delays, sizes: dict[str, str], tile: int) -> Measurement:
    if hashlib.sha256(REFERENCE.read_bytes()).hexdigest() != REFERENCE_SHA256:
        raise DesignError(f"{REFERENCE} is the reference, and has changed; use --rtl-dir for that")
    inputs, weights, most = CELL_BITS[tile]
    sums = min(inputs + weights + (int(sizes["ROWS"]) - 1).bit_length(), most)
    slots = -(-((tile + 2) ** 2) // int(sizes["TAPS"])) if tile else 1
    values = {"INPUT_BITS": inputs, "WEIGHT_BITS": weights, "SLOTS": slots, "SUM_BITS": sums}
    options = [f"-G{name}={value}" for name, value in values.items()]
    modules, _ = tools.elaborate(REFERENCE.parent, [REFERENCE], REFERENCE.stem, options)
    netlist = Netlist(modules, REFERENCE.stem)
    [block] = blocks_of(netlist)
    return Meter(netlist, tools, delays, Allowance(0, 0)).measure(block, with_area=True)


def print_row(row: Measurement, reference_ns: float, width: int, paths: bool) -> None:
    ratio = row.ns / reference_ns
    if not (row.ns or row.gates):  # it only wires other blocks together
        return
    print(
        f"{row.block:{width}} {row.count:6} {row.ns:6.2f} {ratio:6.2f} {row.gates:10.0f} "
        f"{row.flip_flops:10}{'  TOO SLOW' if ratio > LIMIT else ''}"
    )
    if row.ns and (paths or ratio > LIMIT):
        print(f"    from {row.start}\n    to   {row.end}")
    if paths and ratio > LIMIT:
        print(row.report)
    sys.stdout.flush()


def run(arguments: argparse.Namespace) -> bool:
    sizes = sizes_of(arguments)
    if missing := {"ROWS", "TAPS", "TILE"} - sizes.keys():
        raise UsageError(f"the reference cell needs -D for {', '.join(sorted(missing))}")
    tools = Tools(Path(os.environ.get("PACKSIM_CACHE", Path.home() / ".cache/packsim")) / "timing")
    rtl, top = arguments.rtl_dir.resolve(), arguments.top
    options = [f"-D{name}={value}" for name, value in sizes.items()]
    options += [f"-G{parameter}" for parameter in arguments.G]
    modules, memories = tools.elaborate(rtl, sources(rtl), top, options)
    print(f"{check_memories(memories)} kinds of memory, each with one address a port")

    delays = tools.delays()
    plain = reference_cell(tools, delays, sizes, 0)
    reference = reference_cell(tools, delays, sizes, int(sizes["TILE"]))
    macro = Allowance(MACRO_ACCESS * plain.ns, MACRO_SET_UP * plain.ns)
    print(f"reference cell: {reference.ns:.2f} ns, {reference.gates:.0f} gates")
    print(f"macros: {macro.access:.2f} ns of access, {macro.set_up:.2f} ns of set-up")
    print(f"broadcasts: {delays.fan_out_of_four:.3f} ns for each fan-out of four\n", flush=True)

    netlist = Netlist(modules, top)
    blocks = [
        block
        for block in blocks_of(netlist)
        if any(text in block.name or text in block.module for text in arguments.block or [""])
    ]
    if not blocks:
        raise UsageError(f"no block of {top} matches {arguments.block}")
    meter = Meter(netlist, tools, delays, macro)
    width = max(len(block.name) for block in blocks)
    print(f"{'block':{width}}  count     ns  ratio      gates flip-flops")
    rows = []
    with ThreadPoolExecutor(arguments.jobs) as pool:
        for row in pool.map(lambda block: meter.measure(block, not arguments.no_area), blocks):
            print_row(row, reference.ns, width, arguments.paths)
            rows.append(row)

    slowest = max(rows, key=lambda row: row.ns)
    ratio = slowest.ns / reference.ns
    print(f"\nlongest: {slowest.block}, {ratio:.3f} times the reference; the limit is {LIMIT}")
    if arguments.json:
        results = {
            "plain_cell": dataclasses.asdict(plain),
            "reference": dataclasses.asdict(reference),
            "blocks": [dataclasses.asdict(row) for row in rows],
        }
        arguments.json.write_text(json.dumps(results, indent=2) + "\n")
    if maps_a_whole_config(arguments):
        agrees = compare(rows, model_gates(packsim, TECHNOLOGY, config_words(arguments)))
        if arguments.check_model and not agrees:
            return False
    return ratio <= LIMIT


def main() -> int:
    gc.disable()  # it would scan the netlist's millions of objects again and again
    try:
        return 0 if run(parse_arguments()) else 1
    except (DesignError, UsageError, ToolError) as error:
        print(f"timing.sh: {error}", file=sys.stderr)
        return {DesignError: 1, UsageError: 2, ToolError: 3}[type(error)]


if __name__ == "__main__":
    sys.exit(main())
