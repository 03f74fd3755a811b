#!/usr/bin/env python3
"""Mutation testing of the RTL: how many small faults does `packsim verify` catch?

A mutant changes one operator or constant of an assignment, a condition or an input connection.
All mutants go into one copy of rtl/, each behind a switch that an environment variable sets, so
that Verilator builds each config once. A survivor counts as missed unless
tests/rtl/equivalent_mutants.txt says why it cannot differ.

The design is engine_top. With --core it is what pack_core has around that, and with --ideal the
first release's pack_top.
"""

import argparse
import os
import random
import re
import shutil
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
GOAL = 0.98
SWITCH = r"""  int mutant = $c32("std::atoi(std::getenv(\"PACKSIM_MUTANT\"))");"""
ANY_ENUM_VALUE = "/* verilator lint_off ENUMVALUE */ "
SWAPS = {
    "+": "-", "-": "+", "*": "+", "/": "*", "%": "/", "&&": "||", "||": "&&", "&": "|", "|": "&",
    "^": "|", "==": "!=", "!=": "==", "<": "<=", "<=": "<", ">": ">=", ">=": ">", "<<": ">>",
    ">>": "<<", ">>>": ">>", "!": "", "~": "", "'0": "'1", "'1": "'0", "1'b0": "1'b1",
    "1'b1": "1'b0", "0": "1", "1": "0",
}  # fmt: skip
TOKEN = re.compile(r"\d*'s?[bdh]?[0-9a-f]+|[\w$]+|>>>|<<|>>|&&|\|\||[<>=!]=|\S")
WIDTH_ENDS = re.compile(r"'\(|[\w +*-]*(\)'|(?<! )\{)")  # of a cast or a replication
NESTED = r"(?:[^()]|\((?:[^()]|\([^()]*\))*\))+"
TARGET = r"[\w.]+(?:\[[^;=]+\])*|\{[^;=]+\}"  # of an assignment
# What is not simulated, comments, checks, constants, Winograd's matrices, and a loop's head, whose
# <= is no assignment.
NO_SITES = re.compile(
    r"`ifdef (?:SYNTHESIS|FORMAL)[^`]*|"
    rf"//.*|`.*|\b(?:localparam|parameter)\b[^;]*;|\brow = \{{.*|\bfor \({NESTED}\)"
)
SITES = [
    r"\bassign (?!unused)[^=;]+=\s*([^;]+);",
    rf"(?m)(?:^|\)|else|always_comb) +(?:{TARGET}) +<?= ([^;]+);",
    rf"\bif \(({NESTED})\)(?! begin :)",
    rf"\.(?!clk_i|rounding_i)\w+_i *\(({NESTED})\)",
]


@dataclass(frozen=True)
class Design:
    options: list[str]  # of verify
    package: str  # the file that gets the switch
    files: set[Path]
    configs: list[Path]


def sources(*patterns: str) -> set[Path]:
    return {path for pattern in patterns for path in (ROOT / "rtl").glob(f"{pattern}.sv")}


SMALL = [ROOT / "configs/tiny.yaml", *sorted((ROOT / "tests/rtl").glob("*.yaml"))]
CORE_PARTS = sources(
    "common/clock_gate", "common/leading_one", "memory/macro_fifo", "memory/table_macro"
)
CORE = Design(
    ["--core"],
    "engine/engine_pkg.sv",
    sources("core/*", "dma/*", "lanes/*", "sequencer/*", "vector/*") | CORE_PARTS,
    [path for path in SMALL if path.stem in ("tiny", "odd", "winograd2")]
    + [ROOT / "tests/rtl/core/wide.yaml"],
)
ENGINE_TOP = Design(
    ["--set", "buffers.sram=macros"],
    "engine/engine_pkg.sv",
    sources(
        "array/*", "common/*", "engine/*", "memory/*", "product/*", "requantiser/*", "transposer/*"
    )
    - CORE_PARTS,
    SMALL,
)
PACK_TOP = Design(
    ["--set", "buffers.sram=ideal"],
    "pack_pkg.sv",
    sources("*", "array/*", "common/*", "ideal/*") - CORE_PARTS,
    SMALL,
)


@dataclass(frozen=True)
class Mutant:
    file: str  # below rtl/
    line: int
    span: tuple[int, int]
    original: str
    changed: str

    def name(self) -> str:
        return f"{Path(self.file).name}: {' '.join(self.changed.split())}"


def variants(expression: str) -> Iterator[str]:
    """Bit selects and widths are left alone, as they must stay constants in range."""
    depth = 0
    found = False
    for token in TOKEN.finditer(expression):
        depth += (token[0] == "[") - (token[0] == "]")
        before, after = expression[: token.start()], expression[token.end() :]
        if depth == 0 and token[0] in SWAPS and not WIDTH_ENDS.match(after):
            found = True
            yield before + SWAPS[token[0]] + after
    if not found:
        yield f"({expression}) ^ 1"


def mutants_of(path: Path) -> list[Mutant]:
    text = path.read_text()
    code = NO_SITES.sub(lambda skipped: " " * len(skipped[0]), text)
    file = str(path.relative_to(ROOT / "rtl"))
    spans: list[tuple[int, int]] = []
    for site in SITES:
        for match in re.finditer(site, code):
            start, end = match.span(1)
            if all(end <= first or start >= last for first, last in spans):
                spans.append((start, end))
    return [
        Mutant(file, text.count("\n", 0, start) + 1, (start, end), code[start:end], changed)
        for start, end in sorted(spans)
        for changed in variants(code[start:end])
    ]


def draw(design: Design, count: int, seed: int) -> list[Mutant]:
    """Three of every module, and the rest evenly from all that there are."""
    chance = random.Random(seed)
    chosen: list[Mutant] = []
    rest: list[Mutant] = []
    # The package's functions run at elaboration, before the switch is set.
    for path in sorted(design.files - {ROOT / "rtl" / design.package}):
        mutants = mutants_of(path)
        chance.shuffle(mutants)
        chosen += mutants[:3]
        rest += mutants[3:]
    chance.shuffle(rest)
    return (chosen + rest)[:count]


def write_copy(design: Design, folder: Path, mutants: list[Mutant]) -> None:
    package = folder / design.package
    shutil.copytree(ROOT / "rtl", folder)
    sites: dict[tuple[str, tuple[int, int]], str] = defaultdict(str)
    for number, mutant in enumerate(mutants, 1):
        sites[mutant.file, mutant.span] += (
            f"{package.stem}::mutant == {number} ? ({mutant.changed}) : "
        )
    for (file, (start, end)), switches in sorted(sites.items(), reverse=True):
        text = (folder / file).read_text()
        (folder / file).write_text(f"{text[:start]}{switches}({text[start:end]}){text[end:]}")
    for file in {mutant.file for mutant in mutants}:
        (folder / file).write_text(ANY_ENUM_VALUE + (folder / file).read_text())
    package.write_text(package.read_text().replace("endpackage", SWITCH + "\nendpackage"))


def passes(design: Design, folder: Path, number: int, file: str, seeds: int) -> bool:
    configs = design.configs[:: -1 if "winograd" in file or "transform" in file else 1]
    command = [str(ROOT / "build/bin/packsim"), "verify", "--fail-fast", "--rtl-dir", str(folder)]
    command += ["--seeds", str(seeds), *(f"--config={config}" for config in configs)]
    command += design.options
    command += ["-j1"] if number else []
    environment = {**os.environ, "PACKSIM_MUTANT": str(number)}
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    if done.returncode > 1 or (number == 0 and done.returncode != 0):
        sys.exit(f"verify failed with mutant {number}:\n{done.stderr}")
    return done.returncode == 0


def known_equivalents() -> dict[str, str]:
    text = (ROOT / "tests/rtl/equivalent_mutants.txt").read_text()
    return dict(re.findall(r"^(\w+\.sv: .*)\n +(.+)$", text, re.MULTILINE))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mutants", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1, help="of the draw")
    parser.add_argument("--seeds", type=int, default=20, help="of verify, on each small config")
    designs = parser.add_mutually_exclusive_group()
    designs.add_argument("--core", action="store_true", help="mutates the rest of pack_core")
    designs.add_argument("--ideal", action="store_true", help="mutates pack_top")
    options = parser.parse_args()
    design = CORE if options.core else PACK_TOP if options.ideal else ENGINE_TOP
    subprocess.run([ROOT / "scripts/run.sh", "--version"], check=True)
    mutants = draw(design, options.mutants, options.seed)
    equivalents = known_equivalents()
    tally = {"caught": 0, "equivalent": 0, "MISSED": 0}
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(os.cpu_count()) as pool:
        folder = Path(scratch) / "rtl"
        write_copy(design, folder, mutants)
        passes(design, folder, 0, "", options.seeds)
        runs = [
            pool.submit(passes, design, folder, n, m.file, options.seeds)
            for n, m in enumerate(mutants, 1)
        ]
        for mutant, run in zip(mutants, runs, strict=True):
            verdict = "caught"
            if run.result():
                verdict = "equivalent" if mutant.name() in equivalents else "MISSED"
                print(f"{verdict}, line {mutant.line} of {mutant.name()}")
                print(f"  was: {' '.join(mutant.original.split())}", flush=True)
            tally[verdict] += 1
    share = tally["caught"] / (tally["caught"] + tally["MISSED"])
    print(f"{len(mutants)} mutants: {tally}; {share:.1%} of those that can differ are caught")
    return 0 if share >= GOAL else 1


if __name__ == "__main__":
    sys.exit(main())
