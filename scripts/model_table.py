#!/usr/bin/env python3
"""Rewrites docs/model.csv: the cycles, energy and area of each shipped workload on each config.

A test fails while that file is stale, so every change of the model shows in a diff.
"""

import argparse
import difflib
import itertools
import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
TABLE = ROOT / "docs/model.csv"


def shipped(folder: str) -> list[Path]:
    return sorted((ROOT / folder).glob("*.yaml"))


def row(program: str, workload: Path, config: Path) -> str:
    command = [program, "run", str(workload), "-c", str(config), "--timing-only", "--json", "-"]
    report = json.loads(subprocess.check_output(command))
    total = report["total"]
    return (
        f"{workload.stem},{config.stem},{total['cycles']},{total['utilization']:.4f},"
        f"{total['dram']['read_bytes'] + total['dram']['write_bytes']},"
        f"{total['energy_pj'] / 1e6:.3f},{report['hardware']['area_mm2']:.4f}\n"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--program", default=str(ROOT / "scripts/run.sh"), help="by default, a fresh build"
    )
    parser.add_argument("--check", action="store_true", help="write nothing; fail if it is stale")
    arguments = parser.parse_args()

    subprocess.run([arguments.program, "--version"], check=True)  # builds, once for all rows
    pairs = itertools.product(shipped("workloads"), shipped("configs"))
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        rows = list(pool.map(lambda pair: row(arguments.program, *pair), pairs))
    lines = ["workload,config,cycles,utilization,dram_bytes,energy_uj,area_mm2\n", *rows]
    if not arguments.check:
        TABLE.write_text("".join(lines))
        return
    committed = TABLE.read_text().splitlines(keepends=True)
    if change := "".join(difflib.unified_diff(committed, lines, "docs/model.csv", "now", n=0)):
        sys.exit(f"{change}The model has changed. If that is meant, run scripts/model_table.py.")


if __name__ == "__main__":
    main()
