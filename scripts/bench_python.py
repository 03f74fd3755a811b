"""What a call of the Python package costs beside the command, and what many calls leave behind.

It measures the packsim that this Python imports.
"""

import argparse
import contextlib
import gc
import resource
import statistics
import subprocess
from collections.abc import Callable
from functools import partial
from pathlib import Path

import packsim
from packsim._requests import Mode

PROGRAM = Path(packsim.__file__).with_name("bin") / "packsim"
FLAGS: dict[Mode, list[str]] = {"check": [], "timing_only": ["--timing-only"]}


def cpu_seconds(work: Callable[[], object]) -> float:
    def so_far() -> float:
        usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
        return sum(usage.ru_utime + usage.ru_stime for usage in usages)

    before = so_far()
    work()
    return so_far() - before


def resident_megabytes() -> float:
    gc.collect()
    return int(Path("/proc/self/statm").read_text().split()[1]) * resource.getpagesize() / 1e6


def call(workload: str, mode: Mode) -> None:
    packsim.run(workload, mode=mode).to_dict()


def refused_call() -> None:
    with contextlib.suppress(packsim.InputError):
        packsim.run("resnet18", layers=["no such layer"])


def compare_costs(workload: str, mode: Mode, rounds: int) -> None:
    """In turn, so that a slow spell of the host falls on both alike."""
    words = [str(PROGRAM), "run", workload, *FLAGS[mode], "--json", "-"]
    ways = (partial(call, workload, mode), partial(subprocess.check_output, words))
    pairs = [[cpu_seconds(way) for way in ways] for _ in range(rounds)]
    ours, theirs = (statistics.median(costs) for costs in zip(*pairs, strict=True))
    print(
        f"{workload:10}{mode:13}{1000 * ours:7.1f} ms of CPU a call, {1000 * theirs:7.1f} the "
        f"command: {ours / theirs:.2f} times",
        flush=True,
    )


def measure_growth(name: str, work: Callable[[], object], calls: int) -> None:
    """From the end of the first call, which brings in the code and the allocator's reserves."""
    work()
    before = resident_megabytes()
    for _ in range(calls):
        work()
    print(f"{calls:,} of {name}: {resident_megabytes() - before:+.1f} MB resident", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--calls", type=int, default=1000, help="for the growth of memory")
    parser.add_argument("--rounds", type=int, default=21, help="for the median CPU time")
    arguments = parser.parse_args()
    measure_growth("article", partial(call, "article", "check"), arguments.calls)
    measure_growth("a refused call", refused_call, arguments.calls)
    measure_growth("resnet18", partial(call, "resnet18", "check"), arguments.calls)
    for workload in ("article", "resnet18", "resnet50"):
        for mode in FLAGS:
            compare_costs(workload, mode, arguments.rounds)


if __name__ == "__main__":
    main()
