"""Yosys and OpenSTA on the osu018 library. Their results are kept by the content of their input."""

import hashlib
import json
import re
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from netlist import MACRO, ROM, Json
from pieces import Piece

LIBRARY = "/usr/share/qflow/tech/osu018/osu018_stdcells.lib"
NAND2_AREA = 24
FLIP_FLOP_AREA = 96
FLIP_FLOP_LOAD = 0.0088  # pF, at D

# Each pass over a whole engine takes seconds, so the rest of the optimisation is left to MAP.
ELABORATE = f"""
proc -noopt; opt_expr; opt_clean -purge; opt_merge; opt_dff -nodffe -nosdff; opt_expr; wreduce
memory_share -nosat -nowiden; memory_collect
json -o memories.json t:$mem_v2 %m
memory_map * *{MACRO}* %d *{ROM}* %d; opt_clean -purge
write_json design.json
"""
MAP = f"""
read_json piece.json
memory_map
opt -fast; wreduce; peepopt; opt_clean; alumacc; opt -fast -full; techmap; opt_clean
check -assert
abc -liberty {LIBRARY} -constr drive -script map.abc
opt_clean -purge
tee -o area stat -liberty {LIBRARY}
write_verilog -noattr -noexpr -simple-lhs piece.v
"""
ABC = "strash; dch; map -G 250; topo; buffer -p -N 10; upsize; dnsize\n"
DRIVE = f"set_driving_cell INVX2\nset_load {FLIP_FLOP_LOAD * 1000:.1f}\n"

# A register into a register, and a chain of inverters of which each drives four.
RULER = """
module piece(clk, i, o);
  input clk, i;
  output o;
  wire q, n0, n1, n2, n3;
  DFFPOSX1 first(.CLK(clk), .D(i), .Q(q));
  DFFPOSX1 second(.CLK(clk), .D(q), .Q(n0));
  INVX1 a(.A(n0), .Y(n1));
  INVX4 b(.A(n1), .Y(n2));
  INVX8 c0(.A(n2), .Y(n3));
  INVX8 c1(.A(n2), .Y(o));
endmodule
"""


class ToolError(Exception):
    """Yosys or OpenSTA gave no result."""


@dataclass(frozen=True)
class Delays:
    """Of the library, in ns."""

    clock_to_output: float
    set_up: float
    fan_out_of_four: float


@dataclass(frozen=True)
class LongestPath:
    ns: float
    start: int  # an input of the piece
    end: int  # an output
    report: str


class Tools:
    def __init__(self, cache: Path) -> None:
        self._cache = cache
        cache.mkdir(parents=True, exist_ok=True)
        versions = _run(["yosys", "-V"], cache) + _run(["sta", "-version"], cache)
        self._identity = versions + Path(LIBRARY).read_text()

    def elaborate(self, rtl: Path, files: list[Path], top: str, options: list[str]) -> list[Json]:
        """The design's modules at word level, and those with memories before these are mapped."""
        defines = " ".join(option for option in options if option.startswith("-D"))
        sizes = " ".join(
            "-chparam " + option[2:].replace("=", " ") for option in options if option[1] == "G"
        )
        sources = {str(file.relative_to(rtl)): file.read_text() for file in files}
        headers = {str(file.relative_to(rtl)): file.read_text() for file in rtl.rglob("*.svh")}
        script = (
            f"read_verilog -sv -defer -I. {defines} {' '.join(sources)}\n"
            f"hierarchy -check -top {top} {sizes}; rename -top {top}{ELABORATE}"
        )
        results = self._yosys(script, sources | headers, ["design.json", "memories.json"])
        return [json.loads(text)["modules"] for text in results]

    def gates(self, piece: Piece) -> float:
        """Its mapped area, in NAND2s."""
        if not piece.has_logic:
            return 0
        area = re.search(r"Chip area.*: ([\d.]+)", self._map(piece)[0])
        return float(area[1]) / NAND2_AREA if area else 0

    def longest_path(
        self, piece: Piece, arrivals: list[float], set_ups: list[float]
    ) -> LongestPath | None:
        """From the clock's edge to the end of the set-up time. None if all outputs are constant."""
        if not piece.has_logic:
            start = max(range(len(arrivals)), key=arrivals.__getitem__)
            end = piece.outputs.index(piece.inputs[start])
            return LongestPath(arrivals[start] + max(set_ups), start, end, "")
        script = [
            "create_clock -name clk -period 0",
            "set_driving_cell -lib_cell INVX2 [all_inputs]",
            f"set_load {FLIP_FLOP_LOAD} [all_outputs]",
            "proc bit {port} { regexp {\\d+} [get_full_name $port] n; "
            "expr {[info exists n] ? $n : 0} }",
        ]
        for side, delays in (("input", arrivals), ("output", set_ups)):
            script += [
                f"set delays {{{' '.join(f'{delay:.3f}' for delay in delays)}}}",
                f"foreach port [all_{side}s] "
                f"{{ set_{side}_delay -clock clk [lindex $delays [bit $port]] $port }}",
            ]
        report = self._sta(self._map(piece)[1], [*script, "report_checks -digits 3"])
        if "No paths found" in report:
            return None
        start, end = (
            int(_find(rf"{point}: [io]\[?(\d*)", report) or 0)
            for point in ("Startpoint", "Endpoint")
        )
        return LongestPath(-float(_find(r"(\S+) +slack", report)), start, end, report)

    def delays(self) -> Delays:
        report = self._sta(
            RULER,
            [
                "create_clock -name clk -period 0 clk",
                "set_output_delay -clock clk 0 o",
                "report_checks -digits 3 -to second/D",
                "report_checks -digits 3 -rise_to o",
                "report_checks -digits 3 -fall_to o",
            ],
        )
        edges = [float(ns) for ns in re.findall(r"(\S+) +\S+ [v^] b/Y", report)]
        return Delays(
            float(_find(r"(\S+) +\S+ [v^] first/Q", report)),
            -float(_find(r"(\S+) +\S+ +library setup time", report)),
            sum(edges) / len(edges),
        )

    def _map(self, piece: Piece) -> list[str]:
        files = {"piece.json": piece.text, "map.abc": ABC, "drive": DRIVE}
        return self._yosys(MAP, files, ["area", "piece.v"])

    def _yosys(self, script: str, files: dict[str, str], results: list[str]) -> list[str]:
        return self._cached(["yosys", "-q", "-s", "script"], files | {"script": script}, results)

    def _sta(self, verilog: str, commands: list[str]) -> str:
        script = [f"read_liberty {LIBRARY}", "read_verilog piece.v", "link_design piece", *commands]
        files = {"piece.v": verilog, "script": "\n".join(script) + "\n"}
        [report] = self._cached(["sta", "-no_splash", "-exit", "script"], files, ["log"])
        if re.search(r"^(Error|Warning)", report, re.MULTILINE):
            raise ToolError(f"OpenSTA says:\n{report}")
        return report

    def _cached(self, command: list[str], files: dict[str, str], results: list[str]) -> list[str]:
        """Runs a command in a folder of `files`, and gives the texts of `results`."""
        key = json.dumps([self._identity, command, sorted(files.items()), results])
        entry = self._cache / hashlib.sha256(key.encode()).hexdigest()
        if not entry.exists():
            with tempfile.TemporaryDirectory(dir=self._cache) as name:
                work = Path(name)
                for file, text in files.items():
                    (work / file).parent.mkdir(parents=True, exist_ok=True)
                    (work / file).write_text(text)
                (work / "log").write_text(_run(command, work))
                (work / "entry").write_text("\0".join((work / r).read_text() for r in results))
                (work / "entry").rename(entry)
        return entry.read_text().split("\0")


def _run(command: list[str], folder: Path) -> str:
    done = subprocess.run(
        command, cwd=folder, text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    )
    if done.returncode != 0:
        raise ToolError(f"{command[0]} failed:\n{done.stdout[-2000:]}")
    return done.stdout


def _find(pattern: str, report: str) -> str:
    found = re.search(pattern, report)
    if found is None:
        raise ToolError(f"OpenSTA's report lacks /{pattern}/:\n{report}")
    return found[1]
